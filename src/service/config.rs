//! How tables are set up, and how many partitions they start with.

use super::parameters::{DOCUMENTED_READ_CEILING, WRITE_CEILING};
use crate::engine::{IndexKeep, TableSchema};
use crate::metrics::result::CapacityResult;
pub(crate) use crate::metrics::result::LimitKind;

/// Auto scaling's target, where a scenario has none. It is the console's default.
pub(crate) const DEFAULT_TARGET: f64 = 0.7;
const NEW_ON_DEMAND_PARTITIONS: u64 = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Scaling {
    pub least_units_per_s: u64,
    pub most_units_per_s: u64,
    pub target: f64,
}

/// Auto scaling's bounds from some time of the run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub at_s: u64,
    pub least_units_per_s: u64,
    pub most_units_per_s: u64,
}

/// A resource's capacity in one direction.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limit {
    pub kind: LimitKind,
    pub units_per_s: u64,
    pub scaling: Option<Scaling>,
}

/// A table, or a global index.
#[derive(Debug, Clone)]
pub(crate) struct ResourceConfig {
    /// Writes, then reads.
    pub limits: [Limit; 2],
    /// In order of time.
    pub schedules: [Vec<Bounds>; 2],
    pub partitions: u64,
    /// The scenario gives the count, so no data raises it.
    pub has_stated_partitions: bool,
    /// Where they had been split before the run: a place, and sort bytes.
    pub earlier_cuts: Vec<(u64, Vec<u8>)>,
    /// Data that is there at the start and is not preloaded.
    pub stored_bytes: u64,
    /// The warm throughput: what it can serve at once.
    pub warm_units: [u64; 2],
    /// The part of that which `warm` added, and which is paid for.
    pub prewarmed_units: [u64; 2],
    /// The share of its burst capacity that it can have saved. It is under 1 where a limit has only just been raised.
    pub saved_shares: [f64; 2],
    /// It refuses nothing, so that a search can see the whole of its demand.
    pub is_unlimited: bool,
    /// For an index: when it is created, if that is in the run.
    pub added_ns: Option<u64>,
}

#[derive(Debug, Clone)]
pub(crate) struct TableConfig {
    pub schema: TableSchema,
    pub resource: ResourceConfig,
    /// None for a local index.
    pub indexes: Vec<Option<ResourceConfig>>,
    /// From an item's last write until it is removed, which is `ttl_delay` after it expires.
    pub ttl_ns: Option<u64>,
    /// A workload consumes its changes.
    pub has_stream: bool,
    pub is_infrequent_access: bool,
    /// Other regions that hold a copy.
    pub replicas: u64,
    pub warnings: Vec<Warning>,
}

/// About a table's definition.
#[derive(Debug, Clone)]
pub(crate) enum Warning {
    /// What AWS would reject, as an error's cause.
    Rejected(String),
    Remark(String),
}

/// What a table must keep for the operations that will reach it.
#[derive(Debug, Clone)]
pub(crate) struct Keeping {
    /// Whether it keeps any. How much of each, the step that writes it says.
    pub keeps_items: bool,
    pub indexes: Vec<IndexKeep>,
    /// The indexes that are added in the run, whose builds need a sample of their entries.
    pub added_indexes: Vec<usize>,
    /// False where it keeps nothing though a key may be written twice, so that its size is not known.
    pub counts_overwrites: bool,
    /// Whether partitions' sizes are followed. Without keys, every write counts as growth, which is an upper bound.
    pub tracks_growth: bool,
    /// For writes and for reads: whether several workloads make them, and one of those is evenly paced.
    pub has_rivals: [bool; 2],
    /// Whether a write must be able to tell that its item has changed since it was read.
    pub tracks_versions: bool,
    /// The size that its items are presumed not to pass, so that it can keep nothing.
    pub presumed_item_bytes: u32,
}

impl CapacityResult {
    pub(crate) fn is_set_by(&self, kind: LimitKind) -> bool {
        self.limit == kind.as_str()
    }
}

impl Scaling {
    pub fn within(self, units_per_s: u64) -> u64 {
        units_per_s.clamp(self.least_units_per_s, self.most_units_per_s)
    }
}

impl ResourceConfig {
    /// What `partitions` serve together, by AWS's documents.
    pub fn carried_by(partitions: u64) -> [u64; 2] {
        [WRITE_CEILING, DOCUMENTED_READ_CEILING].map(|ceiling| ceiling * partitions)
    }

    /// Raises the starting partitions to hold `stored` and this much more. Those need no pre-warming.
    pub fn make_room_for(&mut self, preloaded_bytes: u64, partition_bytes: u64) {
        if self.has_stated_partitions {
            return;
        }
        let needed = self.stored_bytes.saturating_add(preloaded_bytes).div_ceil(partition_bytes);
        self.partitions = self.partitions.max(needed);
        for (at, carried) in Self::carried_by(if self.is_provisioned() { 0 } else { needed }).into_iter().enumerate() {
            self.prewarmed_units[at] = self.prewarmed_units[at].min(self.warm_units[at].saturating_sub(carried));
            self.warm_units[at] = self.warm_units[at].max(carried);
        }
    }

    pub fn is_provisioned(&self) -> bool {
        self.limits[0].kind == LimitKind::Provisioned
    }
}

impl TableConfig {
    /// The table, and then each global index with its position.
    pub fn resources(&self) -> impl Iterator<Item = (Option<usize>, &ResourceConfig)> {
        let globals = self.indexes.iter().enumerate().filter_map(|(index, own)| Some((Some(index), own.as_ref()?)));
        std::iter::once((None, &self.resource)).chain(globals)
    }

    pub fn resources_mut(&mut self) -> impl Iterator<Item = (String, &mut ResourceConfig)> {
        let names = Vec::from_iter(self.resources().map(|(index, _)| self.resource_name(index)));
        names.into_iter().zip(std::iter::once(&mut self.resource).chain(self.indexes.iter_mut().flatten()))
    }

    pub fn resource_name(&self, index: Option<usize>) -> String {
        let table = &self.schema.name;
        index.map_or_else(|| table.clone(), |index| format!("{table}/{}", self.schema.indexes[index].name))
    }
}

/// ceil(write / 1,000 + read / 3,000)
pub(super) fn provisioned_partitions([write, read]: [u64; 2]) -> u64 {
    (write * DOCUMENTED_READ_CEILING + read * WRITE_CEILING).div_ceil(WRITE_CEILING * DOCUMENTED_READ_CEILING).max(1)
}

pub(super) fn partitions_to_carry([write, read]: [u64; 2]) -> u64 {
    write.div_ceil(WRITE_CEILING).max(read.div_ceil(DOCUMENTED_READ_CEILING))
}

/// The count for a new resource, doubled until it carries the warm throughput.
pub(crate) fn starting_partitions(provisioned: Option<[u64; 2]>, warm_units: [u64; 2]) -> u64 {
    let mut count = provisioned.map_or(NEW_ON_DEMAND_PARTITIONS, provisioned_partitions);
    while count < partitions_to_carry(warm_units) {
        count *= 2;
    }
    count
}
