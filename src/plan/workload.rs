//! A workload's settings.

use super::retry::{Backoff, RetryPolicy};
use super::step::Step;
use crate::error::Result;
use crate::quantity::MILLISECOND_NS;
use crate::random::Stream;
use crate::workload::{Order, Pace, Recipe, StreamPace, Timeline};

/// What a workload does, when, and how its client behaves.
#[derive(Debug, Clone)]
pub(crate) struct Workload {
    pub name: String,
    pub recipe: Recipe,
    pub step: Step,
    pub pace: Pace,
    pub order: Order,
    pub is_preload: bool,
    pub over_ns: Option<u64>,
    /// For a preload of an aged table: when its rows were written.
    pub written: Option<Timeline>,
    /// It is a preload that stands for what a workload did before the run.
    pub is_history: bool,
    /// Its rate is this series, which ends.
    pub recording: Option<Recording>,
    /// The application keeps an item out of a batch that has it already.
    pub deduplicates: bool,
    pub start_ns: u64,
    pub stop_ns: Option<u64>,
    pub after: Option<usize>,
    pub workers: Option<u64>,
    pub is_sliced: bool,
    pub linger_ns: u64,
    pub most_units_per_s: Option<f64>,
    pub retry: RetryPolicy,
    /// The application's own loop round what the SDK hands back.
    pub redo: Option<Backoff>,
    pub clients: u64,
    pub cache: Option<CacheSettings>,
    pub merge: Option<MergeSettings>,
}

#[derive(Debug, Clone)]
pub(crate) struct Recording {
    pub file: String,
    /// In nanoseconds since 1970.
    pub from_ns: i64,
    /// It is of consumed units, and so lacks what was throttled.
    pub is_consumed: bool,
    pub put_back: Option<PutBack>,
}

/// What was added to a series of consumed units, so that the run has the throttles that CloudWatch counted.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PutBack {
    /// Of the workload's operations.
    pub share: f64,
    /// CloudWatch's throttles, and those of the scenario as it was recorded.
    pub measured: f64,
    pub simulated: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct CacheSettings {
    pub ttl_ns: u64,
    pub copies: u64,
    pub is_single_flight: bool,
    pub usd_per_month: f64,
    pub is_dax: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct MergeSettings {
    pub window_ns: u64,
    pub copies: u64,
}

impl Workload {
    pub fn is_closed_loop(&self) -> bool {
        matches!(self.pace, Pace::Workers { .. })
    }

    pub fn stream(&self) -> Option<StreamPace> {
        if let Pace::Stream(stream) = self.pace { Some(stream) } else { None }
    }

    pub fn has_transaction(&self) -> bool {
        std::iter::successors(Some(&self.step), |step| step.then.as_deref()).any(|step| !step.actions.is_empty())
    }

    pub fn writes_to(&self, table: usize) -> bool {
        self.step.all().any(|step| step.table == table && !step.op.is_read())
    }

    /// Whether its time fields are fixed before it is sent.
    pub fn is_stamped(&self) -> bool {
        self.order != Order::AsGiven || self.over_ns.is_some()
    }

    /// The times that a preloaded or reordered load is stamped with, if it starts at `start_ns`.
    pub fn stamps(&self, start_ns: u64) -> Result<Timeline> {
        if let Some(written) = &self.written {
            return Ok(written.clone());
        }
        let Some(over_ns) = self.over_ns else { return Ok(Timeline::even(0, start_ns as i64, 1, MILLISECOND_NS)) };
        let mut count = self.recipe.count.unwrap_or(u64::MAX);
        if let Some(source) = &self.recipe.file {
            let (mut reader, most) = (source.file.rows(&[], false)?, std::mem::take(&mut count));
            while count < most && reader.advance()? {
                count += 1;
            }
        }
        Ok(Timeline::even(0, start_ns as i64 - over_ns as i64, count, over_ns))
    }

    /// Whether its load is put in order or shared out before any of it is sent.
    pub fn is_made_whole(&self) -> bool {
        !self.is_preload && (self.is_stamped() || self.is_sliced)
    }

    /// The random bits of each operation's suffixes.
    pub fn suffix_stream(&self, seed: u64) -> Stream {
        Stream::new(seed, &[&self.name, "suffix"])
    }

    /// Whether it has one rate from the start of a run, and never ends.
    pub fn is_steady(&self) -> bool {
        let is_level = matches!(&self.pace, Pace::Rate { points, .. } if points.len() == 1) || self.stream().is_some();
        is_level && !self.is_finite() && self.start_ns == 0 && self.stop_ns.is_none() && self.after.is_none()
    }

    /// Whether it is a scan on a timer. Those that come more often are users' requests, and may well overlap.
    pub fn is_job_at(&self, rate: f64) -> bool {
        const MOST_BY_CHANCE_PER_S: f64 = 1.0 / 60.0;
        let is_even = matches!(self.pace, Pace::Rate { is_poisson: false, .. });
        self.step.op == super::Op::Scan && (rate <= MOST_BY_CHANCE_PER_S || is_even && rate < 1.0)
    }

    /// Whether it is a preload with no row to store, which is there to be picked from.
    pub fn stores_nothing(&self) -> bool {
        self.recipe.count == Some(self.recipe.first_number)
    }

    /// Whether no arrival goes without an operation for want of something to pick.
    pub fn always_has_a_row(&self) -> bool {
        self.recipe.pick.is_none_or(|pick| pick.is_settled && !pick.is_once())
    }

    pub fn is_finite(&self) -> bool {
        self.recipe.count.is_some() || self.recipe.file.is_some()
    }
}

/// A step, and the workload that it is part of.
pub(crate) type Use<'a> = (&'a Workload, &'a Step);

pub(crate) fn uses_of(workloads: &[Workload], table: usize) -> Vec<Use<'_>> {
    let all = workloads.iter().flat_map(|workload| workload.step.all().map(move |step| (workload, step)));
    all.filter(|(_, step)| step.table == table).collect()
}
