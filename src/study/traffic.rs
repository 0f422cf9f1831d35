//! A resource's figures, read the same way for writes and for reads.

use crate::metrics::result::{
    BuildResult, CapacityResult, EventKind, HotKey, LoadSeries, ResourceResult, RunResult, SeriesRow, Skew,
    WorkloadResult,
};
use crate::metrics::{DIRECTIONS, Direction, Reason, ResourceKind};
use crate::service::EMPTY_BANK_SHARE;

/// A key this near the ceiling overloads a partition whatever shares it.
pub(super) const HOT_SHARE_OF_CEILING: f64 = 0.9;
const AT_ITS_LIMITER: f64 = 0.95;

impl Direction {
    pub(crate) fn capacity(self, resource: &ResourceResult) -> &CapacityResult {
        self.choose(&resource.write_capacity, &resource.read_capacity)
    }

    pub(crate) fn skew(self, resource: &ResourceResult) -> &Skew {
        self.choose(&resource.write_skew, &resource.read_skew)
    }

    pub(crate) fn ceiling(self, resource: &ResourceResult) -> f64 {
        self.choose(resource.write_ceiling, resource.read_ceiling)
    }

    pub(crate) fn series(self, row: &SeriesRow) -> &LoadSeries {
        self.choose(&row.write, &row.read)
    }

    /// The key whose demand peaked highest.
    pub(crate) fn hottest_key(self, resource: &ResourceResult) -> Option<&HotKey> {
        let keys = self.choose(&resource.hot_keys.write, &resource.hot_keys.read);
        keys.iter().rev().max_by(|a, b| a.peak_units_per_s.total_cmp(&b.peak_units_per_s))
    }

    /// Refusals by a partition's ceiling, then by the resource's own limit.
    pub(crate) fn refusals(self, resource: &ResourceResult) -> (u64, u64) {
        let count = |by_partition: bool| {
            let reasons = resource.throttles.iter().filter(|(reason, _)| self.is_refused_by(reason, by_partition));
            reasons.map(|(_, count)| count).sum()
        };
        (count(true), count(false))
    }

    /// The whole resource's demand in each step, in units a second.
    pub(crate) fn demand_per_s(self, resource: &ResourceResult) -> Vec<f64> {
        let mut total = Vec::new();
        for demand in resource.series.rows.iter().map(|row| &self.series(row).demand) {
            total.resize(total.len().max(demand.len()), 0.0);
            let step_s = resource.series.step_s.max(1) as f64;
            total.iter_mut().zip(demand).for_each(|(total, units)| *total += units / step_s);
        }
        total
    }

    /// Whether AWS's name for a refusal is about this direction, and about a partition or else the whole resource.
    pub(crate) fn is_refused_by(self, reason: &str, by_partition: bool) -> bool {
        Reason::named(reason).is_some_and(|it| it.direction == self && it.is_by_partition() == by_partition)
    }
}

/// One direction of one resource.
#[derive(Clone, Copy)]
pub(crate) struct Traffic<'a> {
    pub name: &'a str,
    pub resource: &'a ResourceResult,
    pub direction: Direction,
}

impl<'a> Traffic<'a> {
    pub fn of(run: &'a RunResult, name: &'a str, direction: Direction) -> Self {
        Self { name, resource: &run.resources[name], direction }
    }

    /// Those with partitions of their own.
    pub fn all(run: &'a RunResult) -> impl Iterator<Item = Self> {
        let resources = run.resources.iter().filter(|(_, resource)| resource.has_own_partitions());
        resources.flat_map(|(name, resource)| DIRECTIONS.map(|direction| Self { name, resource, direction }))
    }

    pub fn capacity(self) -> &'a CapacityResult {
        self.direction.capacity(self.resource)
    }

    pub fn skew(self) -> &'a Skew {
        self.direction.skew(self.resource)
    }

    pub fn ceiling(self) -> f64 {
        self.direction.ceiling(self.resource)
    }

    pub fn hot_keys(self) -> &'a [HotKey] {
        self.direction.choose(&self.resource.hot_keys.write, &self.resource.hot_keys.read)
    }

    /// A workload's share of the demand. One that addresses this resource, and that the sample missed, is given 1.
    pub fn share_of(self, name: &str, workload: &WorkloadResult) -> f64 {
        let has_units = self.direction.choose(workload.write_units, workload.read_units) > 0.0;
        self.capacity().workloads.get(name).copied().unwrap_or(f64::from(has_units && workload.resource == self.name))
    }

    /// The units a second that each partition was asked for, over the whole of its run.
    pub fn mean_demands(self, run: &RunResult) -> impl Iterator<Item = f64> + use<'a> {
        let elapsed_s = run.elapsed_s;
        self.resource
            .partitions
            .iter()
            .map(move |it| self.direction.choose(it.write_demand, it.read_demand) / elapsed_s)
    }

    /// Whether the whole resource was asked for more than it has, however evenly.
    pub fn is_over_capacity(self, run: &RunResult) -> bool {
        self.mean_demands(run).sum::<f64>() > self.most_capacity()
    }

    pub fn most_capacity(self) -> f64 {
        self.capacity().units_per_s.iter().copied().fold(1, u64::max) as f64
    }

    pub fn is_too_hot(self, key: &HotKey) -> bool {
        key.peak_units_per_s >= HOT_SHARE_OF_CEILING * self.ceiling()
    }

    /// Whether it is a shard on a partition that was asked for more than it serves.
    pub fn is_colliding_shard(self, key: &HotKey) -> bool {
        key.shard_of.is_some() && self.peak_on_partition_of(key) > self.ceiling()
    }

    /// The most asked in one second of the partition that holds this key, or of one that it split from.
    pub fn peak_on_partition_of(self, key: &HotKey) -> f64 {
        let partitions = &self.resource.partitions;
        let holders = std::iter::successors(partitions.get(key.partition), |half| partitions.get(half.parent?));
        holders.map(|it| self.direction.choose(it.peak_write_demand, it.peak_read_demand)).fold(0.0, f64::max)
    }

    /// For the writes of an index that is added in the run.
    pub fn build(self) -> Option<&'a BuildResult> {
        self.resource.build.as_ref().filter(|_| self.direction == Direction::Write)
    }

    pub fn is_global_index(self) -> bool {
        self.resource.is(ResourceKind::GlobalIndex)
    }

    /// Its demand over its own limit, in its busiest minute. Burst capacity smooths whatever is shorter.
    pub fn peak_use_of_limit(self) -> f64 {
        let (demand, limits) = (self.direction.demand_per_s(self.resource), &self.capacity().units_per_s);
        let uses: Vec<f64> = demand.iter().zip(limits).map(|(units, &limit)| units / limit.max(1) as f64).collect();
        let steps = (60 / self.resource.series.step_s.max(1) as usize).min(uses.len()).max(1);
        uses.windows(steps).map(|minute| minute.iter().sum::<f64>() / steps as f64).fold(0.0, f64::max)
    }

    /// When its burst capacity first ran out.
    pub fn bank_emptied_s(self) -> Option<f64> {
        let (capacity, kind) =
            (self.capacity(), self.direction.choose(EventKind::WriteBankEmptied, EventKind::ReadBankEmptied));
        let seen = self.resource.events.iter().find(|event| event.kind == kind).map(|event| event.at_s + 1.0);
        // Burst capacity that starts empty has no such event.
        let is_empty = |units: &f64| *units < EMPTY_BANK_SHARE * capacity.bank_size_units;
        seen.or(capacity.bank_units.first().filter(|units| is_empty(units)).map(|_| 0.0))
    }
}

impl WorkloadResult {
    pub(crate) fn is_read(&self) -> bool {
        self.op.is_read()
    }

    /// Whether its rate limiter held it back more than its workers did. A limiter with room to spare still makes an
    /// operation wait now and then.
    pub(crate) fn is_held_by_limiter(&self, most_units_per_s: Option<f64>) -> bool {
        let units_per_op = (self.read_units + self.write_units) / self.succeeded.max(1) as f64;
        let peak_per_s = self.series.succeeded.iter().copied().fold(0, u64::max) as f64 / self.series.step_s as f64;
        let is_reached = most_units_per_s.is_none_or(|most| peak_per_s * units_per_op >= AT_ITS_LIMITER * most);
        self.limiter_wait_s > 0.0 && (is_reached || self.workers.is_none())
    }

    /// How long it ran, and a second at least.
    pub(crate) fn busy_s(&self) -> f64 {
        (self.ended_s - self.started_s).max(1.0)
    }

    /// The units a second that it consumed while it ran, indexes included, as a limiter counts them.
    pub(crate) fn busy_units_per_s(&self, elapsed_s: f64) -> f64 {
        let until_s = if self.unfinished > 0 { elapsed_s } else { self.ended_s };
        (self.read_units + self.write_units) / (until_s - self.started_s).max(1.0)
    }

    /// How long a load that ends takes, even where the run ended first.
    pub(crate) fn whole_time_s(&self) -> Option<f64> {
        self.projected_s.or((self.is_finite && self.has_sent_all()).then_some(self.ended_s - self.started_s))
    }

    /// Whether nothing of its load was left when the run ended. One that never ends has no load to count.
    pub(crate) fn has_sent_all(&self) -> bool {
        self.unfinished == 0 && self.finished_s.is_some() && self.load_share_sent.is_none_or(|share| share >= 1.0)
    }
}

/// The busiest partition's peak demand over its ceiling, in either direction.
pub(crate) fn peak_utilisation(resource: &ResourceResult) -> f64 {
    resource.write_skew.peak_utilisation.max(resource.read_skew.peak_utilisation)
}

/// The table that a resource is, or is an index of.
pub(super) fn table_of(resource: &str) -> &str {
    resource.split_once('/').map_or(resource, |(table, _)| table)
}

/// Mean demand over the nearest limit: a partition's ceiling, or the capacity of a table or an index.
pub(super) fn nearest_limit<'a>(among: impl Iterator<Item = Traffic<'a>>, run: &RunResult) -> Option<f64> {
    let used = |traffic: Traffic| {
        let demands = || traffic.mean_demands(run);
        (demands().fold(0.0, f64::max) / traffic.ceiling()).max(demands().sum::<f64>() / traffic.most_capacity())
    };
    among.map(used).reduce(f64::max).filter(|&share| share > 0.0)
}
