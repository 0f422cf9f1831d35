//! A resource's demand and consumption against its own limit, over time.

use super::events::Events;
use super::over_time::{self, Layer, as_figures, per_second};
use super::sheet::{Sheet, Width};
use super::style::{INK, Mark, PALE_BLUE, VERMILION};
use super::subject::Subject;
use crate::metrics::result::LoadSeries;
use crate::report::at;
use crate::report::runs::Run;
use crate::service::LimitKind;
use crate::study::traffic::Traffic;

/// A verdict may warn of a load that is this near its limit.
const NEAR: f64 = 0.9;

/// None unless the limit was neared or moved: one that sits far above the load has nothing to show.
pub(super) fn draw(runs: &[Run], subject: &Subject, width: Width) -> Option<Sheet> {
    let matters = |traffic: &Traffic| {
        let capacity = traffic.capacity();
        let (limits, peak) = (&capacity.units_per_s, capacity.peak_consumed_per_s.max(capacity.peak_demand_per_s));
        limits.iter().any(|&limit| limit != limits[0] || peak > NEAR * limit as f64)
    };
    subject.by_run.iter().flatten().find(|traffic| matters(traffic))?;
    let mut sheet = Sheet::new(
        format!("{}: load against capacity", subject.first.label()),
        "What is served above the limit comes out of burst capacity. The account's quota is drawn only where it is reached.",
        width,
    );
    over_time::draw(&mut sheet, runs, Events::of_subject(subject), subject.unit(), "no demand", |run| {
        let traffic = Traffic::in_use(run.result).find(|traffic| traffic.label() == subject.first.label())?;
        let (series, capacity) = (&traffic.resource.series, traffic.capacity());
        let layer = |label, mark, values| Layer { label, mark, step_s: series.step_s, values };
        let total = |list: fn(&LoadSeries) -> &[f64]| {
            let sum = |step| series.rows.iter().map(|row| at(list(traffic.direction.series(row)), step)).sum();
            per_second((0..capacity.units_per_s.len()).map(sum), series.step_s, run.result.elapsed_s)
        };
        let mut layers = vec![
            layer("served", Mark::Patch(PALE_BLUE), total(|load| &load.consumed)),
            layer("demand", Mark::Stroke(INK, 1), total(|load| &load.demand)),
        ];
        if !capacity.is_set_by(LimitKind::Quota) || matters(&traffic) {
            layers.push(layer("limit", Mark::Stroke(VERMILION, 2), as_figures(&capacity.units_per_s).collect()));
        }
        Some(layers)
    });
    Some(sheet)
}
