//! Splits, scaling steps, spent burst capacity and full backlogs, marked in a strip above a plot of time.

use super::sheet::{Grid, Panel, Plot, Sheet};
use super::style::{INK, Mark};
use super::subject::Subject;
use crate::metrics::Direction;
use crate::metrics::result::{Event, EventKind};
use crate::report::runs::Run;
use crate::study::traffic::Traffic;

const ROW_HEIGHT: i32 = 11;

const KINDS: [(Mark, &str); 4] = [
    (Mark::Triangle, "partition split"),
    (Mark::Diamond, "auto scaling step"),
    (Mark::Square, "burst capacity spent"),
    (Mark::Ring(INK), "index backlog full"),
];

fn mark(event: &Event) -> Mark {
    let position = match event.kind {
        EventKind::SplitForHeat | EventKind::SplitForSize | EventKind::SplitForCapacity => 0,
        EventKind::WriteScaled | EventKind::ReadScaled => 1,
        EventKind::WriteBankEmptied | EventKind::ReadBankEmptied => 2,
        EventKind::BacklogFull => 3,
    };
    KINDS[position].0
}

/// The events that bear on one resource's writes, or its reads.
fn of_traffic(traffic: Option<Traffic<'_>>) -> Vec<&Event> {
    let Some(Traffic { resource, direction, .. }) = traffic else { return Vec::new() };
    let bears = |event: &&Event| match event.kind {
        EventKind::SplitForHeat | EventKind::SplitForSize | EventKind::SplitForCapacity => true,
        EventKind::WriteScaled | EventKind::WriteBankEmptied | EventKind::BacklogFull => direction == Direction::Write,
        EventKind::ReadScaled | EventKind::ReadBankEmptied => direction == Direction::Read,
    };
    resource.events.iter().filter(bears).collect()
}

/// Each panel's events. Every kind that occurs has a row of the strip, so kinds never hide one another.
pub(super) struct Events<'a> {
    by_panel: Vec<Vec<&'a Event>>,
    kinds: Vec<(Mark, &'static str)>,
}

impl<'a> Events<'a> {
    pub fn of_runs(runs: &[Run<'a>]) -> Self {
        Self::new(runs.iter().map(|run| run.result.resources.values().flat_map(|it| &it.events).collect()).collect())
    }

    pub fn of_subject(subject: &Subject<'a>) -> Self {
        Self::new(subject.by_run.iter().copied().map(of_traffic).collect())
    }

    fn new(by_panel: Vec<Vec<&'a Event>>) -> Self {
        let occurs = |(kind, _): &(Mark, &str)| by_panel.iter().flatten().any(|event| mark(event) == *kind);
        Self { kinds: KINDS.into_iter().filter(occurs).collect(), by_panel }
    }

    /// Adds its kinds to the legend, and places the panels with room for the strip.
    pub fn plots(&self, sheet: &mut Sheet, panels: Vec<Panel>) -> Vec<Plot> {
        self.plots_in(Grid::of(panels.len()), sheet, panels)
    }

    pub fn plots_in(&self, grid: Grid, sheet: &mut Sheet, panels: Vec<Panel>) -> Vec<Plot> {
        sheet.legend(self.kinds.clone());
        sheet.plots(panels, Grid { strip_height: ROW_HEIGHT * self.kinds.len() as i32, ..grid })
    }

    pub fn draw(&self, sheet: &mut Sheet, plots: &[Plot]) {
        for (plot, events) in plots.iter().zip(&self.by_panel) {
            for (row, &(kind, _)) in self.kinds.iter().enumerate() {
                let of_kind = events.iter().filter(|event| mark(event) == kind);
                let mut places: Vec<i32> = of_kind.map(|event| plot.x(event.at_s)).collect();
                places.sort_unstable();
                places.dedup_by(|next, kept| *next - *kept < 5);
                places.into_iter().for_each(|x| sheet.mark(kind, (x, plot.area.top - 7 - ROW_HEIGHT * row as i32)));
            }
        }
    }
}
