//! One candidate while the sweep runs: its trials so far, and how it ranks. Its design is made only when it is run.

use super::options::Settings;
use crate::metrics::result::{Assumption, RunResult, WorkloadResult};
use crate::study::saved::sweep::{Candidate, ReadCost, Spread, Tally, Trial};
use crate::study::traffic::{Traffic, peak_utilisation};
use crate::study::trial::TrialRun;
use indexmap::{IndexMap, IndexSet};

/// The further seeds on its first date that confirm a candidate: among many, some pass their first trial by luck.
pub(super) const FRESH_TRIALS: u64 = 3;
/// One of its other trials in this many may fail: 95% must pass.
pub(super) const TRIALS_PER_FAILURE: u64 = 20;
/// Figures within this multiple of the least count as equal to it, so that chance does not rank them.
pub(super) const SAME_WITHIN: f64 = 1.02;

/// A key or a partition with under this share of its ceiling is not what fails a trial.
pub(super) const COOL_SHARE_OF_CEILING: f64 = 0.5;

/// What is kept of one trial.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Outcome {
    pub trial: Trial,
    pub read_units: f64,
    pub reads: IndexMap<String, ReadCost>,
    pub assumptions: Vec<Assumption>,
    /// It fails later at the capacity of a whole table or index, which neither shards nor warming can lift.
    #[serde(skip)]
    pub outgrows_any_count: bool,
}

impl Outcome {
    pub fn of(trial @ TrialRun { run, missed, later, .. }: &TrialRun) -> Self {
        let problems = trial.problems().map(|problem| problem.clause().to_owned());
        let trial = Trial {
            seed: run.seed,
            start: run.start.clone(),
            throttled_share: run.workloads.values().map(|workload| workload.throttled_share).fold(0.0, f64::max),
            peak_utilisation: run.resources.values().map(peak_utilisation).fold(0.0, f64::max),
            failures: problems.chain(missed.iter().map(|line| line.miss_in_words())).collect(),
        };
        let assumptions = run.assumptions.iter().map(|it| Assumption { evidence: String::new(), ..it.clone() });
        let later = later.as_deref().map(|later| &later.run);
        Self {
            trial,
            read_units: read_units(run),
            reads: reads(run),
            assumptions: assumptions.collect(),
            outgrows_any_count: later.is_some_and(|run| Traffic::all(run).any(|it| it.is_over_capacity(run))),
        }
    }

    pub fn passed(&self) -> bool {
        self.trial.failures.is_empty()
    }
}

pub(super) fn read_units(run: &RunResult) -> f64 {
    run.workloads.values().fold(0.0, |total, workload| total + workload.read_units)
}

pub(super) fn reads(run: &RunResult) -> IndexMap<String, ReadCost> {
    let cost = |workload: &WorkloadResult| ReadCost {
        requests_per_op: workload.requests_per_op,
        read_units_per_op: workload.read_units_per_op,
        items_per_op: workload.items_returned as f64 / workload.succeeded.max(1) as f64,
        p99_ms: workload.latency_ms.p99,
    };
    let readers = run.workloads.iter().filter(|(_, workload)| workload.read_units > 0.0);
    readers.map(|(name, workload)| (name.clone(), cost(workload))).collect()
}

/// How trials went. The first must pass, and 95% of those that were `planned`.
pub(super) fn tally(outcomes: &[Outcome], planned: u64) -> Tally {
    let run = outcomes.len() as u64;
    let passed = outcomes.iter().filter(|outcome| outcome.passed()).count() as u64;
    let passes = outcomes.first().is_some_and(Outcome::passed) && run - passed <= planned / TRIALS_PER_FAILURE;
    Tally { run, passed, pass_rate: (passes || run == planned).then(|| passed as f64 / run as f64), passes }
}

#[derive(Default)]
pub(super) struct Contender {
    pub shards: u64,
    pub settings: Settings,
    /// The trials that it gets if it is next in line to be recommended.
    pub planned: u64,
    /// Whether the placement estimate may spare it its first trial.
    pub is_optional: bool,
    pub label: String,
    /// That of its first trial.
    pub date: u64,
    pub share_of_dates: Option<f64>,
    /// The busiest partition's on that date, by the placement estimate.
    pub load: Option<f64>,
    pub outcomes: Vec<Outcome>,
    pub fresh: Option<Vec<Outcome>>,
}

impl Contender {
    pub fn new(shards: u64, settings: &Settings, planned: u64) -> Self {
        Self { shards, settings: settings.clone(), planned, ..Self::default() }
    }

    /// Tells it from the others in a saved part.
    pub fn key(&self) -> String {
        self.settings.iter().fold(self.shards.to_string(), |key, (path, value)| format!("{key} {path}={value}"))
    }

    pub fn is_confirmed(&self) -> bool {
        self.fresh.as_ref().is_some_and(|fresh| tally(fresh, FRESH_TRIALS).passes)
            && tally(&self.outcomes, self.planned).passes
    }

    pub fn fails_with_no_hot_partition(&self) -> bool {
        self.outcomes
            .first()
            .is_some_and(|first| !first.passed() && first.trial.peak_utilisation < COOL_SHARE_OF_CEILING)
    }

    pub fn outgrows_any_count(&self) -> bool {
        self.all_outcomes().any(|outcome| outcome.outgrows_any_count)
    }

    fn all_outcomes(&self) -> impl DoubleEndedIterator<Item = &Outcome> {
        self.outcomes.iter().chain(self.fresh.iter().flatten())
    }

    fn spread(&self, figure: impl Fn(&Outcome) -> Option<f64>) -> Spread {
        let figures: Vec<f64> = self.outcomes.iter().filter_map(figure).collect();
        Spread {
            min: figures.iter().copied().fold(f64::INFINITY, f64::min),
            mean: figures.iter().sum::<f64>() / figures.len() as f64,
            max: figures.iter().copied().fold(0.0, f64::max),
        }
    }

    pub fn summary(&self) -> Candidate {
        let mean_cost = |name: &String| {
            let mean = |figure: fn(&ReadCost) -> f64| self.spread(|outcome| outcome.reads.get(name).map(figure)).mean;
            ReadCost {
                requests_per_op: mean(|cost| cost.requests_per_op),
                read_units_per_op: mean(|cost| cost.read_units_per_op),
                items_per_op: mean(|cost| cost.items_per_op),
                p99_ms: mean(|cost| cost.p99_ms),
            }
        };
        let readers: IndexSet<&String> = self.outcomes.iter().flat_map(|outcome| outcome.reads.keys()).collect();
        let badness = |it: &Outcome| (!it.passed(), it.trial.throttled_share, it.trial.peak_utilisation);
        let worst =
            self.all_outcomes().reduce(|worst, other| if badness(other) > badness(worst) { other } else { worst });
        Candidate {
            label: self.label.clone(),
            shards: self.shards,
            settings: self.settings.clone(),
            trials: tally(&self.outcomes, self.planned),
            share_of_dates: self.share_of_dates,
            confirmation: self.fresh.as_ref().map(|fresh| tally(fresh, FRESH_TRIALS)),
            throttled_share: self.spread(|outcome| Some(outcome.trial.throttled_share)),
            peak_utilisation: self.spread(|outcome| Some(outcome.trial.peak_utilisation)),
            read_units: self.spread(|outcome| Some(outcome.read_units)),
            reads: readers.into_iter().map(|name| (name.clone(), mean_cost(name))).collect(),
            worst: worst.expect("every candidate has a trial").trial.clone(),
        }
    }
}

/// The position of the next to confirm: of those that passed, the cheapest to read, then with fewest shards.
pub(super) fn next_in_line(contenders: &[Contender]) -> Option<usize> {
    let is_waiting = |it: &Contender| it.fresh.is_none() && tally(&it.outcomes, it.planned).passes;
    lowest(contenders, is_waiting, |outcome| outcome.read_units).min_by_key(|&at| contenders[at].shards)
}

/// The one that is confirmed. Failing that: of those that passed most trials, the least throttled, with fewest shards.
pub(super) fn best(contenders: &[Contender]) -> Option<&Contender> {
    let passed = |it: &Contender| it.all_outcomes().filter(|outcome| outcome.passed()).count();
    let most = contenders.iter().map(passed).max()?;
    let is_among = |it: &Contender| !it.outcomes.is_empty() && passed(it) == most;
    let nearest = lowest(contenders, is_among, |outcome| outcome.trial.throttled_share).map(|at| &contenders[at]);
    // Where a table's limit throttles them all alike, one with no hot partition shows best what is left to fix.
    let is_hot = |it: &Contender| it.outcomes.iter().any(|outcome| outcome.trial.peak_utilisation > 1.0);
    contenders.iter().find(|it| it.is_confirmed()).or_else(|| nearest.min_by_key(|it| (is_hot(it), it.shards)))
}

/// The positions of those whose mean `figure` is as low as any.
fn lowest(
    contenders: &[Contender],
    is_among: impl Fn(&Contender) -> bool,
    figure: fn(&Outcome) -> f64,
) -> impl Iterator<Item = usize> {
    let among = contenders.iter().enumerate().filter(|(_, it)| is_among(it));
    let means: Vec<(usize, f64)> = among.map(|(at, it)| (at, it.spread(|one| Some(figure(one))).mean)).collect();
    let least = means.iter().map(|&(_, mean)| mean).fold(f64::INFINITY, f64::min);
    means.into_iter().filter(move |&(_, mean)| mean <= least * SAME_WITHIN).map(|(at, _)| at)
}
