//! The runs' problems, gathered by where they come from.

use super::runs::Run;
use crate::metrics::Direction;
use crate::metrics::problem::{Bottleneck, BottleneckKind, Problem};
use crate::metrics::result::{Finding, RunResult};
use indexmap::IndexMap;

/// What can be at fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site<'a> {
    /// A table's or an index's writes, or its reads.
    Resource(&'a str, Direction),
    /// A workload's own client.
    Workload(&'a str),
}

impl<'a> Site<'a> {
    /// Where a problem comes from, by one of its bottlenecks if it has any.
    pub fn of(problem: &'a Problem, bottleneck: Option<&'a Bottleneck>, run: &RunResult) -> Self {
        match bottleneck {
            Some(Bottleneck { subject, direction: Some(direction), .. }) => Self::Resource(subject, *direction),
            Some(Bottleneck { subject, .. }) => Self::Workload(subject),
            None => Self::named(&problem.subject, run),
        }
    }

    /// A workload, or else a resource's writes.
    pub fn named(name: &'a str, run: &RunResult) -> Self {
        if run.workloads.contains_key(name) { Self::Workload(name) } else { Self::Resource(name, Direction::Write) }
    }

    /// Such as "Orders writes".
    pub fn label(self) -> String {
        match self {
            Self::Resource(name, direction) => format!("{name} {}s", direction.name()),
            Self::Workload(name) => name.to_owned(),
        }
    }
}

pub(super) struct Fault<'a> {
    pub site: Site<'a>,
    /// What gave way in its first harm.
    pub kind: Option<BottleneckKind>,
    /// Run by run, the worst first.
    pub harms: Vec<Harm<'a>>,
}

/// A problem, with the finding that lays it at one site's door.
pub(super) struct Harm<'a> {
    pub run: &'a Run<'a>,
    pub problem: &'a Problem,
    pub cause: Option<&'a Finding>,
}

impl<'a> Fault<'a> {
    /// The one that the verdict blames comes first, and those that only add to another's harm come last.
    pub fn all(runs: &'a [Run<'a>]) -> Vec<Self> {
        let problems = || runs.iter().flat_map(|run| run.result.problems.iter().map(move |problem| (run, problem)));
        let mut faults: IndexMap<Site, Fault> = IndexMap::new();
        for (run, problem) in problems() {
            let main = problem.bottlenecks.first();
            let site = Site::of(problem, main, run.result);
            faults.entry(site).or_insert(Fault { site, kind: main.map(|it| it.kind), harms: Vec::new() });
        }
        for (run, problem) in problems() {
            let others = problem.bottlenecks.iter().skip(1).map(Some);
            for bottleneck in std::iter::once(problem.bottlenecks.first()).chain(others) {
                let cause = bottleneck.and_then(|it| run.result.findings.get(it.finding?));
                let (site, kind) = (Site::of(problem, bottleneck, run.result), bottleneck.map(|it| it.kind));
                let fault = faults.entry(site).or_insert(Fault { site, kind, harms: Vec::new() });
                fault.harms.push(Harm { run, problem, cause });
            }
        }
        faults.into_values().collect()
    }
}
