//! Whether a change makes a design worse. What was already wrong with it is no regression.

use super::{DiffOptions, Version};
use crate::format::{number, uncapitalised, whole};
use crate::metrics::problem::{Problem, ProblemCode};
use crate::metrics::result::Expectation;
use crate::scenario::write_path;
use crate::study::saved::diff::{Diff, HEADROOM_PATH, LIFE_PATH, Regression, RegressionCode};

/// A workload that already failed is worse off with this many times the share throttled.
const MUCH_MORE_THROTTLED: f64 = 1.25;

pub(super) fn all(diff: &Diff, before: Option<&Version>, after: &Version, options: &DiffOptions) -> Vec<Regression> {
    let found = [
        (
            RegressionCode::StopsHolding,
            Vec::from_iter(new_failure(diff, before, after).or_else(|| new_miss(before, after))),
        ),
        (RegressionCode::Headroom, Vec::from_iter(lost_headroom(diff, options.margin))),
        (RegressionCode::Cost, Vec::from_iter(dearer(diff, options.max_cost_rise))),
        (RegressionCode::UntestedIndex, before.map_or(Vec::new(), |before| newly_untested(before, after))),
    ];
    found.into_iter().flat_map(|(code, all)| all.into_iter().map(move |message| Regression { code, message })).collect()
}

/// A design that already fails in one place must not hide a failure in another, nor one that comes sooner.
fn new_failure(diff: &Diff, before: Option<&Version>, after: &Version) -> Option<String> {
    let earlier = before.map_or(&[][..], |before| &before.run.problems);
    if let Some(later) = after.run.later_failure() {
        let is_sooner = diff.change_at(LIFE_PATH).is_some_and(|it| it.before.is_none() || it.after < it.before);
        return (earlier.is_empty() || is_sooner)
            .then(|| format!("It holds today, but {}", uncapitalised(&later.message)));
    }
    let today = || earlier.iter().filter(|was| was.code != ProblemCode::FailsLater);
    let is_worse = |problem: &&Problem| {
        let throttled = diff.change_at(&write_path(&["workloads", &problem.subject, "throttled_share"]));
        today().all(|was| was.subject != problem.subject)
            || throttled.is_some_and(|it| it.after > it.before.map(|share| MUCH_MORE_THROTTLED * share))
    };
    let problem = after.run.problems.iter().find(is_worse)?;
    let lead = if today().next().is_none() { "It does not hold" } else { "It fails worse than before" };
    Some(format!("{lead}: {}", uncapitalised(&problem.message)))
}

fn new_miss(before: Option<&Version>, after: &Version) -> Option<String> {
    let earlier = before.map_or(&[][..], |before| &before.run.expectations);
    let is_new = |line: &&Expectation| earlier.iter().all(|was| was.met || was.path != line.path);
    let missed = after.run.expectations.iter().filter(|line| !line.met).find(is_new)?;
    Some(format!("It misses `[expect]`: {}.", missed.miss_in_words()))
}

fn lost_headroom(diff: &Diff, margin: f64) -> Option<String> {
    let change = diff.change_at(HEADROOM_PATH)?;
    let is_lost = change.after? < margin.min(change.before.unwrap_or(f64::INFINITY));
    is_lost.then(|| format!("Headroom is under the margin of {} times the load.", number(margin)))
}

fn dearer(diff: &Diff, most_rise: f64) -> Option<String> {
    let (_, before, after) = diff.bill_change()?;
    let rise =
        if before > 0.0 { format!("by {}%", whole(100.0 * (after / before - 1.0))) } else { "from nothing".into() };
    (after > (1.0 + most_rise) * before)
        .then(|| format!("The bill rises {rise}, and {}% is allowed.", number(100.0 * most_rise)))
}

/// An index whose last writer has gone is as untested as a new one.
fn newly_untested(before: &Version, after: &Version) -> Vec<String> {
    let earlier = before.design.plan.unwritten_indexes();
    let later = after.design.plan.unwritten_indexes().into_iter();
    later.filter(|index| earlier.iter().all(|was| was.name != index.name)).map(|index| index.sentence()).collect()
}
