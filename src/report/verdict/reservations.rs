//! What a reader has to know of a run that holds. Each is a clause to follow "It holds, but".

use crate::format::{self, counted, roughly, uncapitalised};
use crate::metrics::problem::BottleneckKind;
use crate::metrics::result::{Finding, FindingCode, RunResult, WorkloadResult};
use crate::report::faults::Site;
use crate::study::judge::problems::MOST_THROTTLED_SHARE;

/// Users notice a GSI that is this far behind, or an operation that takes this long.
const NOTICEABLE_S: f64 = 2.0;

pub(super) struct Reservation<'a> {
    clause: String,
    /// What a chart could show it on, with the kind of limit there.
    pub site: Option<(Site<'a>, Option<BottleneckKind>)>,
}

impl<'a> Reservation<'a> {
    /// About a workload or an index.
    fn on(name: &'a str, run: &RunResult, clause: String) -> Self {
        Self { clause, site: Some((Site::named(name, run), None)) }
    }

    fn of_finding(finding: &'a Finding, run: &RunResult) -> Self {
        let site = match finding.direction {
            Some(direction) if run.resources.contains_key(&finding.subject) => {
                Some((Site::Resource(&finding.subject, direction), Some(BottleneckKind::Partition)))
            }
            Some(_) => Some((Site::Workload(&finding.subject), None)),
            None => None,
        };
        Self { clause: as_clause(finding), site }
    }
}

/// The weightiest first.
pub(super) fn of(run: &RunResult) -> Vec<String> {
    with_sites(run).into_iter().map(|it| it.clause).collect()
}

pub(super) fn with_sites(run: &RunResult) -> Vec<Reservation<'_>> {
    use FindingCode::{IndexBuild, LeftOut, ThrottlesMissing, UntestedIndex};
    let of_finding = |finding| Reservation::of_finding(finding, run);
    let (mut gaps, others): (Vec<_>, Vec<_>) =
        run.doubts().partition(|it| matches!(it.code, LeftOut | UntestedIndex | ThrottlesMissing));
    gaps.dedup_by_key(|it| it.code);
    let build = run.findings.iter().find(|it| it.code == IndexBuild).map(of_finding);
    let doubt = others.first().copied().map(of_finding);
    let rest = [harm(run), build, unfinished_load(run), lag(run), slow_operation(run), doubt];
    gaps.into_iter().map(of_finding).chain(rest.into_iter().flatten()).collect()
}

/// A finding's first sentence.
pub(super) fn as_clause(Finding { message, .. }: &Finding) -> String {
    let ends = |&(at, _): &(usize, &str)| message[..at].matches('`').count().is_multiple_of(2);
    let end = message.match_indices(". ").find(ends).map_or(message.trim_end_matches('.').len(), |(at, _)| at);
    uncapitalised(&message[..end])
}

/// Failures or throttling that a line of `[expect]` allows, or that are too few to be a problem.
fn harm(run: &RunResult) -> Option<Reservation<'_>> {
    let throttled_share = |load: &WorkloadResult| if load.is_bulk_load { 0.0 } else { load.throttled_share };
    let share = |load: &WorkloadResult| load.failed_share.max(throttled_share(load));
    let rank = |load: &WorkloadResult| (share(load) > MOST_THROTTLED_SHARE, load.failed > 0);
    let harmed = run.workloads.iter().rev().filter(|(_, load)| share(load) > 0.0);
    let (name, load) = harmed.max_by(|(_, a), (_, b)| rank(a).cmp(&rank(b)).then(share(a).total_cmp(&share(b))))?;
    if share(load) > MOST_THROTTLED_SHARE {
        let (throttled, failed) = (format::share(load.throttled_share), format::share(load.failed_share));
        let clause =
            format!("only by what `[expect]` allows: {throttled} of `{name}` is throttled, and {failed} fails");
        return Some(Reservation::on(name, run, clause));
    }
    let what = match load.failed {
        0 => format!("has {} throttled", counted((load.throttled_share * load.offered as f64).round(), "operation")),
        failed => format!("loses {}", counted(failed as f64, "operation")),
    };
    let (offered, allowed) = (format::count(load.offered), format::number(100.0 * MOST_THROTTLED_SHARE));
    Some(Reservation::on(name, run, format!("`{name}` {what} of {offered}, which is within the {allowed}% allowed")))
}

fn unfinished_load(run: &RunResult) -> Option<Reservation<'_>> {
    let is_cut_off = |load: &WorkloadResult| match load.is_bulk_load {
        true => !load.has_sent_all(),
        false => load.projected_s.is_some() && load.load_share_sent.is_some_and(|share| share < 1.0),
    };
    let (name, load) = run.workloads.iter().find(|(_, load)| is_cut_off(load))?;
    let whole_time =
        load.projected_s.map_or(String::new(), |it| format!(": at its latest pace it takes {}", roughly(it)));
    Some(Reservation::on(name, run, format!("`{name}` had not finished when the run ended{whole_time}")))
}

fn lag(run: &RunResult) -> Option<Reservation<'_>> {
    let lags = run.resources.iter().filter_map(|(name, index)| Some((name, index.backlog.as_ref()?.peak_lag_s)));
    let lags = lags.chain(run.workloads.iter().filter_map(|(name, consumer)| Some((name, consumer.peak_lag_s?))));
    let (name, lag_s) = lags.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let clause = format!("`{name}` falls up to {} behind its table", roughly(lag_s));
    (lag_s >= NOTICEABLE_S).then(|| Reservation::on(name, run, clause))
}

/// One that is slow because of its many requests, and not from any wait.
fn slow_operation(run: &RunResult) -> Option<Reservation<'_>> {
    let is_slow = |load: &WorkloadResult| {
        !load.is_closed_loop()
            && load.peak_lag_s.is_none()
            && load.requests_per_op >= 2.0
            && load.latency_ms.p50 >= 1000.0 * NOTICEABLE_S
    };
    let (name, load) = run.workloads.iter().find(|(_, load)| is_slow(load))?;
    let (took, requests) = (roughly(load.latency_ms.p50 / 1000.0), counted(load.requests_per_op, "request"));
    Some(Reservation::on(name, run, format!("one `{name}` takes {took} and {requests}")))
}
