//! The compiled design: everything that one run needs, checked, with no names left to look up.

mod listing;
mod prices;
mod retry;
mod scale;
mod setting;
mod shard;
mod step;
mod trials;
mod unwritten;
mod workload;

pub(crate) use prices::{OwnPrices, Prices, TablePrices};
pub(crate) use retry::{Backoff, Jitter, PRESETS, RetryPolicy};
pub(crate) use setting::Setting;
pub(crate) use shard::{Chosen, Shard, Suffix, SuffixFunction, SuffixKind, SuffixLog, matches};
pub(crate) use step::{
    Assignment, Each, FilterTest, Knowledge, Op, Padding, SortPlan, Step, SuffixInput, SuffixRule, ValueForm,
};
pub(crate) use workload::{CacheSettings, MergeSettings, PutBack, Recording, Use, Workload, uses_of};

use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::metrics::result::{Expectation, ShardSummary};
use crate::service::{Parameters, ResourceConfig, TableConfig};
use crate::workload::Draw;
use jiff::Timestamp;
use std::sync::Arc;

/// Seconds since 1970. With the longest offsets and spans, instants in between fit an `i64` of nanoseconds.
const START_RANGE_S: std::ops::RangeInclusive<i64> = 0..=5_680_281_600;

/// Cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub scenario: String,
    pub strategy: String,
    pub seed: u64,
    pub start: Timestamp,
    pub duration_ns: Option<u64>,
    /// How long its workloads have gone on before `start`.
    pub age_ns: u64,
    /// How much longer it must hold.
    pub horizon_ns: u64,
    pub tables: Arc<[TableConfig]>,
    pub shards: Vec<Arc<Shard>>,
    pub workloads: Arc<Vec<Workload>>,
    pub parameters: Parameters,
    pub limits: Limits,
    /// The scenario's `[expect]` then the strategy's, not yet judged.
    pub expectations: Vec<Expectation>,
    pub prices: Prices,
    pub notes: Vec<String>,
    /// What the scenario says that it lacks.
    pub left_out: Vec<String>,
    /// It follows data that was recorded at these times.
    pub is_on_real_clock: bool,
    /// By workload: a search's trial is given up once more of its operations are throttled. Empty for a whole run.
    pub give_up_throttled: Vec<u64>,
    /// A bulk load must lose nothing, as under a plan of `advise`.
    pub keeps_every_row: bool,
    /// For a run that may end once it has seen enough of its load.
    pub sample: Option<Sample>,
    /// How far `start` must move for every dated partition key to change; none without such keys.
    pub key_period_ns: Option<u64>,
}

/// When a run has seen enough. Its work is counted in attempts, with more for those that read much.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub work: u64,
    pub operations_each: u64,
    pub least_ns: u64,
    /// With this much it ends at once, whatever it has seen.
    pub most_work: u64,
}

impl Plan {
    /// The settings of the table or global index with this name.
    pub fn resource(&self, name: &str) -> Option<&ResourceConfig> {
        self.tables.iter().find_map(|table| {
            let index = (0..table.indexes.len()).find(|&index| table.resource_name(Some(index)) == name);
            index.map_or((table.schema.name == name).then_some(&table.resource), |index| table.indexes[index].as_ref())
        })
    }

    /// How a slot's value was first drawn, where it is picked from another workload's.
    pub fn first_draw<'a>(&'a self, workload: &'a Workload, slot: usize) -> &'a Draw {
        match (&workload.recipe.slots[slot].draw, workload.recipe.pick) {
            (&Draw::Picked(source), Some(pick)) => self.first_draw(&self.workloads[pick.workload], source),
            (&Draw::Bucket { of, .. }, _) if matches!(self.first_draw(workload, of), Draw::Sequence { .. }) => {
                self.first_draw(workload, of)
            }
            (draw, _) => draw,
        }
    }

    /// The clock at time 0, in nanoseconds since 1970.
    pub fn start_ns(&self) -> Result<i64> {
        if !START_RANGE_S.contains(&self.start.as_second()) {
            return Err(Error::new(format!("a run cannot start at {}", self.start)).fix("start between 1970 and 2150"));
        }
        Ok(self.start.as_nanosecond() as i64)
    }

    /// The longest that its clock can be moved on.
    pub fn calendar_left_ns(&self) -> u64 {
        (START_RANGE_S.end() - self.start.as_second() - 1).max(0) as u64 * crate::quantity::SECOND_NS
    }

    pub fn setting(&self) -> Result<Setting<'_>> {
        Ok(Setting {
            seed: self.seed,
            start_ns: self.start_ns()?,
            age_ns: self.age_ns,
            end_ns: self.duration_ns.unwrap_or(u64::MAX),
            tables: &self.tables,
            shards: &self.shards,
            workloads: &self.workloads,
            parameters: &self.parameters,
            limits: &self.limits,
        })
    }

    pub fn shard_summaries(&self) -> Vec<ShardSummary> {
        self.shards.iter().map(|shard| shard.summary.clone()).collect()
    }
}
