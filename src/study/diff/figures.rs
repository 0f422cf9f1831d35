//! The figures that a change is judged by, and whether each moved by more than chance.

use super::Version;
use crate::error::Result;
use crate::metrics::result::RunResult;
use crate::plan::Plan;
use crate::scenario::write_path;
use crate::study::design::Design;
use crate::study::saved::diff::*;
use crate::study::saved::headroom::LoadHeadroom;
use crate::study::traffic::{Traffic, nearest_limit};
use crate::study::trial::Detail;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

/// Figures within this ratio are the same, however sure the difference is.
const SAME_WITHIN: f64 = 1.02;
/// Each side's age of failure is found to within a quarter.
const SAME_AGE_WITHIN: f64 = 1.25 * 1.25;
/// Where a figure differs, each side is run on this many more seeds, to see how far chance moves it.
const MORE_SEEDS: u64 = 2;
/// Less than these is not worth a row.
const LEAST_THROTTLED_SHARE: f64 = 0.001;
const LEAST_STORAGE_USD: f64 = 1.0;
/// A setting has a part in a figure's move if undoing it shifts the figure by this share of that move.
const LEAST_SHARE_UNDONE: f64 = 0.25;

/// By their paths in the result. Those of a workload that sent nothing are NaN, which differs from no figure.
fn of_run(run: &RunResult) -> IndexMap<String, f64> {
    let cost = &run.cost;
    let bill = cost.month_usd.map_or((WHOLE_LOAD_PATH, cost.run_usd), |usd| (MONTH_PATH, usd));
    let storage = cost.storage.year_month_usd.map(|usd| (STORAGE_PATH, usd));
    let of_cost = [bill, (ONCE_PATH, cost.once_usd)].into_iter().chain(storage);
    let mut figures: IndexMap<String, f64> = of_cost.map(|(path, usd)| (path.to_owned(), usd)).collect();
    for (name, load) in &run.workloads {
        let of_load = [
            ("requests_per_op", Some(load.requests_per_op)),
            ("read_units_per_op", Some(load.read_units_per_op)),
            ("write_units_per_op", Some(load.write_units_per_op)),
            ("throttled_share", Some(load.throttled_share)),
            ("finished_s", load.finished_s.filter(|_| load.is_bulk_load && load.has_sent_all())),
        ];
        for (key, figure) in of_load {
            let figure = figure.map(|figure| if load.offered > 0 { figure } else { f64::NAN });
            figures.extend(figure.map(|figure| (write_path(&["workloads", name, key]), figure)));
        }
    }
    figures
}

fn are_apart(path: &str, before: f64, after: f64) -> bool {
    let least = match path {
        STORAGE_PATH => LEAST_STORAGE_USD,
        _ if path.ends_with(".throttled_share") => LEAST_THROTTLED_SHARE,
        _ => 0.0,
    };
    (before - after).abs() > least && before.max(after) > SAME_WITHIN * before.min(after)
}

/// The run as it is reported, but for the table's life unless `follows_life`.
pub(super) fn run_of(design: &Design, seed_offset: u64, follows_life: bool) -> Result<RunResult> {
    let seed = design.plan.seed.wrapping_add(seed_offset);
    let horizon_ns = if follows_life { design.plan.horizon_ns } else { 0 };
    let plan = Plan { seed, horizon_ns, expectations: Vec::new(), ..design.plan.clone() };
    let report = |done| design.scenario.watcher.report("finding what moved, and why", done);
    Ok(design.run(&plan, Detail::Whole, follows_life, &report)?.result)
}

/// Headroom first, then the age of failure, the bill and each workload.
pub(super) fn moved(before: &Version, after: &Version) -> Result<Vec<FigureChange>> {
    let [earlier, later] = [&before.run, &after.run].map(of_run);
    let paths: IndexSet<&String> = later.keys().chain(earlier.keys()).collect();
    let change = |path: &String| FigureChange {
        path: path.clone(),
        before: earlier.get(path).copied(),
        after: later.get(path).copied(),
    };
    let mut changes: Vec<FigureChange> = paths.into_iter().map(change).collect();
    changes.retain(|it| are_apart(&it.path, it.before.unwrap_or(0.0), it.after.unwrap_or(0.0)));

    let is_in_doubt = |change: &FigureChange| change.before.is_some() && change.after.is_some();
    if changes.iter().any(is_in_doubt) {
        let on_more_seeds = |version: &Version| {
            let runs = (1..=MORE_SEEDS).into_par_iter().map(|offset| run_of(&version.design, offset, false));
            runs.map(|run| Ok(of_run(&run?))).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()
        };
        let (more_earlier, more_later) = rayon::join(|| on_more_seeds(before), || on_more_seeds(after));
        let sides = [[vec![earlier], more_earlier?].concat(), [vec![later], more_later?].concat()];
        let values = |side: &Vec<IndexMap<String, f64>>, path: &str| {
            Vec::from_iter(side.iter().filter_map(|figures| figures.get(path).copied()))
        };
        changes.retain(|it| !is_in_doubt(it) || is_past_chance(sides.each_ref().map(|side| values(side, &it.path))));
    }
    Ok(headroom_change(before, after).into_iter().chain(life_change(&before.run, &after.run)).chain(changes).collect())
}

/// Whether the gap between two sides' values is wider than either side's own range.
fn is_past_chance(sides: [Vec<f64>; 2]) -> bool {
    let [(a_least, a_most), (b_least, b_most)] = sides.map(|values| {
        (values.iter().copied().fold(f64::INFINITY, f64::min), values.iter().copied().fold(0.0, f64::max))
    });
    (b_least - a_most).max(a_least - b_most) > (a_most - a_least).max(b_most - b_least)
}

/// One side must have failed at a load that the other was seen to hold.
fn headroom_change(before: &Version, after: &Version) -> Option<FigureChange> {
    let is_under = |low: &LoadHeadroom, high: &LoadHeadroom| {
        low.fails_at.is_some_and(|fails_at| SAME_WITHIN * fails_at < high.load_factor)
    };
    let has_moved = match (&before.headroom, &after.headroom) {
        (Some(before), Some(after)) => is_under(before, after) || is_under(after, before),
        (before, after) => before.is_some() || after.is_some(),
    };
    let path = HEADROOM_PATH.to_owned();
    has_moved.then(|| FigureChange { path, before: before.load_factor(), after: after.load_factor() })
}

/// 0 for a run that fails today.
fn failing_age_s(run: &RunResult) -> Option<f64> {
    run.life.as_ref().and_then(|life| life.fails_after_s).or((!run.holds).then_some(0.0))
}

fn life_change(before: &RunResult, after: &RunResult) -> Option<FigureChange> {
    let (before, after) = (failing_age_s(before), failing_age_s(after));
    let has_moved = match (before, after) {
        (Some(before), Some(after)) => before.max(after) > SAME_AGE_WITHIN * before.min(after),
        _ => before != after,
    };
    has_moved.then(|| FigureChange { path: LIFE_PATH.to_owned(), before, after })
}

/// Whether only a run that follows the table's life can show this change undone.
pub(super) fn is_later_failure(change: &FigureChange) -> bool {
    change.path == LIFE_PATH && [change.before, change.after].into_iter().flatten().any(|age_s| age_s > 0.0)
}

/// What one setting does to the figures that moved. `undone` is a run of the later design with that setting as it was.
pub(super) fn effects(changes: &[FigureChange], before: &Version, after: &Version, undone: &RunResult) -> Vec<Effect> {
    // It may work against the change as a whole, as a saving does beside a larger cost.
    let part_in = |[before, after, undone]: [f64; 3]| {
        let is_large = (after - undone).abs() >= LEAST_SHARE_UNDONE * (after - before).abs();
        (is_large && are_apart("", undone, after)).then_some(after - undone)
    };
    let lasts_longer = life_change(undone, &after.run)
        .map(|it| it.after.unwrap_or(f64::INFINITY) > it.before.unwrap_or(f64::INFINITY));
    // A search for each setting would take too long. So headroom goes by the load on whatever gives way on its tighter side.
    let relieves = || {
        let tighter = if before.load_factor() < after.load_factor() { before } else { after };
        let subject = &tighter.headroom.as_ref()?.breaks.first()?.subject;
        let load = |run| nearest_limit(Traffic::all(run).filter(|it| it.name == subject), run).unwrap_or(0.0);
        let loads = [&before.run, &after.run, undone].map(load);
        part_in(loads).filter(|_| are_apart("", loads[0], loads[1])).map(|rise| rise < 0.0)
    };
    let figures = of_run(undone);
    let effect = |change: &FigureChange| {
        let (raises, by) = match &*change.path {
            LIFE_PATH => (lasts_longer?, None),
            HEADROOM_PATH => (relieves().or(lasts_longer.filter(|_| changes.iter().any(is_later_failure)))?, None),
            path => {
                let rise =
                    part_in([change.before, change.after, figures.get(path).copied()].map(|it| it.unwrap_or(0.0)))?;
                (rise > 0.0, Some(rise.abs()))
            }
        };
        Some(Effect { path: change.path.clone(), raises, by })
    };
    changes.iter().filter_map(effect).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_must_be_wider_than_either_sides_own_range() {
        assert!(is_past_chance([vec![1.0; 3], vec![1.5; 3]]));
        assert!(is_past_chance([vec![20.0, 21.0, 22.0], vec![10.0, 11.0, 13.0]]));
        assert!(!is_past_chance([vec![10.0, 11.0, 13.0], vec![15.0, 16.0, 17.0]]));
        assert!(!is_past_chance([vec![10.0, 14.0, 12.0], vec![11.0, 12.0, 13.0]]));
    }
}
