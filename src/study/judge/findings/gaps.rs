//! What the scenario is known to lack.

use super::words::finding;
use crate::format::{all_of, uncapitalised, whole};
use crate::metrics::result::{Finding, FindingCode};
use crate::plan::{Plan, Workload};

/// A fit that has fewer of CloudWatch's throttles has not found their cause.
const LEAST_FITTED_SHARE: f64 = 0.5;

pub(super) fn find(plan: &Plan) -> Vec<Finding> {
    left_out(plan)
        .into_iter()
        .chain(untested_indexes(plan))
        .chain(plan.workloads.iter().filter_map(missing_throttles))
        .collect()
}

fn left_out(plan: &Plan) -> Option<Finding> {
    let (first, others) = plan.left_out.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(" (and {} more under `left_out`)", others.len()) };
    let message = format!("The scenario is not whole: {}{more}.", uncapitalised(first.trim_end_matches('.')));
    let found = finding(FindingCode::LeftOut, message, "Add what is missing, and take it out of `left_out`.", &[]);
    Some(Finding { subject: plan.scenario.clone(), ..found })
}

fn untested_indexes(plan: &Plan) -> Option<Finding> {
    let indexes = plan.unwritten_indexes();
    let message = match &indexes[..] {
        [only] => only.sentence(),
        all => {
            let names = Vec::from_iter(all.iter().map(|index| format!("`{}`", index.name)));
            format!("The indexes {} were not tested, since no workload writes their keys.", all_of(&names))
        }
    };
    let advice = "Give the index's key attributes to the puts and updates that will write them.";
    Some(Finding {
        subject: indexes.first()?.name.clone(),
        ..finding(FindingCode::UntestedIndex, message, advice, &[])
    })
}

fn missing_throttles(workload: &Workload) -> Option<Finding> {
    let (name, recording) = (&workload.name, workload.recording.as_ref().filter(|it| it.is_consumed)?);
    let (message, advice) = match recording.put_back {
        None => (
            format!("`{name}` follows consumed units, which cannot show any demand that was throttled."),
            "The throttle events of the same time, under `[observed]`.",
        ),
        Some(fit) if fit.simulated < LEAST_FITTED_SHARE * fit.measured => (
            format!(
                "CloudWatch counted {} throttles where `{name}` has {}, so the scenario lacks their cause.",
                whole(fit.measured),
                whole(fit.simulated)
            ),
            "The real skew of the keys, from Contributor Insights; the capacity of that day; or bursts within a minute.",
        ),
        Some(_) => return None,
    };
    Some(Finding { subject: name.clone(), ..finding(FindingCode::ThrottlesMissing, message, advice, &[]) })
}
