//! Each partition's demand against its ceiling, over time.

use super::axis::Axis;
use super::drawing::{Rect, Shape};
use super::events::Events;
use super::heat_cells::{Cell, Cells, THINNEST_BAND_PIXELS, lane_count};
use super::sheet::{Grid, Panel, PanelTitle, Plot, Sheet, Width};
use super::style::{HEAT, Mark, PALE_GREY, PAPER};
use super::subject::{Subject, longest_s};
use crate::format::number;
use crate::metrics::result::SeriesRow;
use crate::report::labels::partition_labels;
use crate::report::runs::Run;
use crate::study::traffic::Traffic;

/// What each of [`HEAT`] stands for.
const SHADES: [&str; HEAT.len()] = [
    "idle",
    "up to 25%",
    "25–50%",
    "50–75%",
    "75–100% of the ceiling",
    "within the ceiling, but refusing",
    "over it: 100–150%",
    "150–200%",
    "200–400%",
    "over 400%",
];
const FIRST_WARM_SHADE: usize = 5;
/// The plot grows to hold this many rows. Past it, neighbouring partitions share one.
const MOST_BANDS: usize = 40;
/// Rows thinner than this are not ruled off, or the rules would hide them.
const THINNEST_RULED_ROW: i32 = 7;

fn shade(cell: &Cell, ceiling: f64) -> usize {
    let load = cell.demand / ceiling;
    let past = |bounds: [f64; 4]| bounds.iter().filter(|&&bound| load > bound).count();
    if cell.is_warm(ceiling) { FIRST_WARM_SHADE + past([1.0, 1.5, 2.0, 4.0]) } else { past([0.0, 0.25, 0.5, 0.75]) }
}

pub(super) fn draw(runs: &[Run], subject: &Subject, most_cells_a_panel: usize, width: Width) -> Sheet {
    let ceiling = format!("{} {} units a second", number(subject.first.ceiling()), subject.first.direction.name());
    let caption =
        format!("A cell shows its busiest second against the ceiling of {ceiling}. Demand counts first attempts only.");
    let mut sheet = Sheet::new(format!("{}: demand on each partition", subject.first.label()), &caption, width);
    explain_surprises(&mut sheet, runs, subject);
    let events = Events::of_subject(subject);
    let swatches = Vec::from_iter(HEAT.map(|(colour, _)| Mark::Patch(colour)).into_iter().zip(SHADES));
    sheet.legend(swatches[..FIRST_WARM_SHADE].to_vec());
    sheet.legend(swatches[FIRST_WARM_SHADE..].to_vec());

    let panel = |(run, traffic): (&Run, &Option<Traffic>)| Panel {
        title: PanelTitle::of_run(run, runs),
        x: Axis::of_run(run.result, longest_s(runs)),
        y: partition_axis(traffic.as_ref()),
    };
    let lanes = subject.by_run.iter().flatten().map(|it| lane_count(&it.resource.series.rows)).fold(1, usize::max);
    let bands = lanes.div_ceil(lanes.div_ceil(MOST_BANDS)) as i32;
    let grid = Grid::of(runs.len());
    let grid = Grid { plot_height: grid.plot_height.max(bands * THINNEST_BAND_PIXELS), ..grid };
    let plots = events.plots_in(grid, &mut sheet, runs.iter().zip(&subject.by_run).map(panel).collect());
    for (position, ((plot, run), traffic)) in plots.iter().zip(runs).zip(&subject.by_run).enumerate() {
        let Some(traffic) = traffic else {
            sheet.remark(plot, "no demand");
            continue;
        };
        let cells = Cells::new(traffic, run.result.elapsed_s, plot, most_cells_a_panel);
        // Grid lines would run on past the end of a run that is shorter than the others.
        sheet.shapes.push(Shape::Rect(plot.area, PAPER));
        sheet.shapes.extend(patches(&cells, traffic.ceiling()));
        sheet.shapes.extend(rules(traffic, plot, plot.x(run.result.elapsed_s.max(1.0))));
        sheet.tiles[position].reading = cells.worst_in_words(traffic, run.result);
        sheet.tiles[position].hover = Some(cells.hover(traffic, run.result));
    }
    events.draw(&mut sheet, &plots);
    sheet
}

/// Why a panel may look better or worse than its run's judgement.
fn explain_surprises(sheet: &mut Sheet, runs: &[Run], subject: &Subject) {
    let is_warm = |traffic: Traffic| {
        traffic.skew().peak_utilisation > 1.0 || traffic.direction.refusals(traffic.resource) != (0, 0)
    };
    let has = |holds: bool, warm: bool| {
        runs.iter().zip(&subject.by_run).any(|(run, it)| (run.result.holds, it.is_some_and(is_warm)) == (holds, warm))
    };
    if has(true, true) {
        sheet.caption(
            "A run that holds can have warm cells: a brief peak, or a bulk load that pushes until it is refused.",
        );
    }
    if runs.len() > 1 && has(false, false) {
        sheet.caption("A run with no warm cell that does not hold has its problem elsewhere.");
    }
}

/// Lanes run down from the top. Each is labelled where there is room, and otherwise each starting partition is, across
/// the lanes that it later split into.
fn partition_axis(traffic: Option<&Traffic>) -> Axis {
    const MOST_LABELLED_LANES: usize = 10;
    let rows = traffic.map_or(&[][..], |traffic| &traffic.resource.series.rows);
    let (lanes, labels) = (lane_count(rows), traffic.map(|it| partition_labels(it.resource)).unwrap_or_default());
    let is_labelled =
        |row: &&SeriesRow| if lanes <= MOST_LABELLED_LANES { row.until_s.is_none() } else { row.from_s == 0.0 };
    let tick =
        |row: &SeriesRow| Some((row.lane as f64 + row.lanes as f64 / 2.0, labels.get(row.first_partition)?.clone()));
    Axis::new("Partition", lanes as f64, 0.0, rows.iter().filter(is_labelled).filter_map(tick).collect())
}

/// Equal neighbours become one rectangle: along each band first, then down through equal stretches.
fn patches(cells: &Cells, ceiling: f64) -> Vec<Shape> {
    let mut done: Vec<(Rect, usize)> = Vec::new();
    let mut above: Vec<(Rect, usize)> = Vec::new();
    for (band, edges) in cells.bands().zip(cells.ys.windows(2)) {
        let shades: Vec<usize> = band.iter().map(|cell| shade(cell, ceiling)).collect();
        let mut here = Vec::new();
        let mut column = 0;
        for stretch in shades.chunk_by(|a, b| a == b) {
            let (left, right) = (cells.xs[column], cells.xs[column + stretch.len()]);
            let same =
                above.iter().position(|(rect, shade)| (rect.left, rect.right, *shade) == (left, right, stretch[0]));
            let top = same.map_or(edges[0], |position| above.swap_remove(position).0.top);
            here.push((Rect { left, top, right, bottom: edges[1] }, stretch[0]));
            column += stretch.len();
        }
        done.extend(std::mem::replace(&mut above, here));
    }
    done.extend(above);
    // Where cells share a pixel, the hotter one shows.
    done.sort_by_key(|&(_, shade)| shade);
    done.into_iter().map(|(rect, shade)| Shape::Rect(rect, HEAT[shade].0)).collect()
}

/// A line under each row for as long as it lives, so that a split shows as a new line starting.
fn rules(traffic: &Traffic, plot: &Plot, end_x: i32) -> Vec<Shape> {
    let mut rules = Vec::new();
    for row in &traffic.resource.series.rows {
        let (top, bottom) = (plot.y(row.lane as f64), plot.y(row.lane as f64 + row.lanes as f64));
        if bottom - top >= THINNEST_RULED_ROW {
            let (left, right) = (plot.x(row.from_s), row.until_s.map_or(end_x, |until_s| plot.x(until_s)));
            rules.push(Shape::Rect(Rect { left, top: bottom, right, bottom: bottom + 1 }, PALE_GREY));
            rules.push(Shape::Rect(Rect { left, top, right, bottom: top + 1 }, PALE_GREY));
        }
    }
    rules.push(plot.level(plot.area.bottom, PALE_GREY, 1));
    rules
}
