//! Runs side by side: their labels, and the figures that tables and charts share.

use crate::metrics::result::{RunResult, WorkloadResult};
use crate::study::traffic::Traffic;
use indexmap::IndexSet;
use std::collections::HashMap;

/// A run, with a label that no other run has.
pub(super) struct Run<'a> {
    pub label: String,
    pub result: &'a RunResult,
}

impl Run<'_> {
    /// Empty for a lone run, which needs no label.
    pub fn label_among(&self, runs: &[Run]) -> &str {
        if runs.len() == 1 { "" } else { &self.label }
    }
}

pub(super) fn labelled<'a>(results: &'a [RunResult]) -> Vec<Run<'a>> {
    let one_scenario = results.iter().all(|result| result.scenario == results[0].scenario);
    let mut uses = HashMap::new();
    let run = |result: &'a RunResult| {
        let RunResult { scenario, strategy, .. } = result;
        let label = if one_scenario { strategy.clone() } else { format!("{scenario}: {strategy}") };
        let uses = uses.entry(label.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        Run { label: if *uses > 1 { format!("{label} ({uses})") } else { label }, result }
    };
    results.iter().map(run).collect()
}

/// The scenarios' names.
pub(super) fn title(runs: &[Run]) -> String {
    let names: IndexSet<&str> = runs.iter().map(|run| run.result.scenario.as_str()).collect();
    Vec::from_iter(names).join(", ")
}

/// Of the runs that pass, the one whose operations take the fewest requests in all.
pub(super) fn fewest_requests<'a>(runs: &'a [Run<'a>]) -> Option<&'a Run<'a>> {
    // A run that got through less of a load must not look the cheaper for it.
    let count = |name: &str| runs.iter().filter_map(|run| offered(run, name)).map(|load| load.offered).max();
    let of_load = |(name, load): (&String, &WorkloadResult)| load.requests_per_op * count(name).unwrap_or(0) as f64;
    let requests = |run: &Run| run.result.workloads.iter().map(of_load).sum::<f64>();
    runs.iter().filter(|run| run.result.passes()).min_by(|a, b| requests(a).total_cmp(&requests(b)))
}

/// The names of the workloads that are `wanted` in any run.
pub(super) fn workload_names<'a>(runs: &[Run<'a>], wanted: impl Fn(&WorkloadResult) -> bool) -> IndexSet<&'a str> {
    let workloads = runs.iter().flat_map(|run| &run.result.workloads);
    workloads.filter(|(_, workload)| wanted(workload)).map(|(name, _)| name.as_str()).collect()
}

/// None where the run had no operations of it.
pub(super) fn offered<'a>(run: &Run<'a>, workload: &str) -> Option<&'a WorkloadResult> {
    run.result.workloads.get(workload).filter(|workload| workload.offered > 0)
}

/// The most that a workload's figure is in any run, over the least that is not 0.
pub(super) fn spread(runs: &[Run], workload: &str, figure: fn(&WorkloadResult) -> f64) -> f64 {
    let values = || runs.iter().filter_map(|run| offered(run, workload)).map(figure).filter(|&value| value > 0.0);
    values().fold(0.0, f64::max) / values().fold(f64::INFINITY, f64::min)
}

/// Of the operations offered, the share refused at least once; none where nothing was offered.
pub(super) fn throttled_share<'a>(workloads: impl Iterator<Item = &'a WorkloadResult>) -> Option<f64> {
    let (throttled, offered) = workloads.fold((0.0, 0.0), |(throttled, offered), workload| {
        (throttled + workload.throttled_share * workload.offered as f64, offered + workload.offered as f64)
    });
    (offered > 0.0).then(|| throttled / offered)
}

/// The share that succeeded. A call that was merely in flight when the clock stopped is no loss, and is left out.
pub(super) fn served_share<'a>(workloads: impl Iterator<Item = &'a WorkloadResult>) -> Option<f64> {
    let (served, lost) = workloads.fold((0.0, 0.0), |(served, lost), workload| {
        (served + workload.succeeded as f64, lost + workload.failed as f64 + workload.queued as f64)
    });
    (served + lost > 0.0).then(|| served / (served + lost))
}

impl<'a> Traffic<'a> {
    /// Each that had any demand on partitions of its own.
    pub(super) fn in_use(run: &'a RunResult) -> impl Iterator<Item = Self> {
        Self::all(run).filter(|traffic| traffic.skew().peak_utilisation > 0.0)
    }

    /// The one whose busiest partition was asked for most of its ceiling; the first of equals.
    pub(super) fn busiest(run: &'a RunResult) -> Option<Self> {
        Self::in_use(run).min_by(|a, b| b.skew().peak_utilisation.total_cmp(&a.skew().peak_utilisation))
    }

    /// Such as "Orders writes".
    pub(super) fn label(self) -> String {
        format!("{} {}s", self.name, self.direction.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_read_counts_for_more_than_a_rare_one() {
        let run = |strategy: &str, common, rare| {
            let load = |offered, requests_per_op| WorkloadResult { offered, requests_per_op, ..Default::default() };
            let workloads = [("common".to_owned(), load(100, common)), ("rare".to_owned(), load(1, rare))].into();
            RunResult { strategy: strategy.to_owned(), holds: true, workloads, ..Default::default() }
        };
        // 404 requests against 108.
        let results = [run("random", 4.0, 4.0), run("computed", 1.0, 8.0)];
        assert_eq!(fewest_requests(&labelled(&results)).unwrap().label, "computed");
    }
}
