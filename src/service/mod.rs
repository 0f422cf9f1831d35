//! What DynamoDB adds around the engine: partitions, admission, splits, index backlogs and capacity modes.

mod admission;
mod assumptions;
mod attempt;
mod autoscale;
mod backlog;
mod bucket;
mod build_turns;
mod changes;
mod config;
mod conflicts;
mod contents;
mod door;
mod entry_sample;
mod estimated;
mod expiry;
mod gets;
mod growth;
mod index_build;
mod index_writes;
mod items;
mod keys;
mod map;
mod pages;
mod parameters;
mod partition;
mod preloaded;
mod pricing;
mod request;
mod resource;
mod scans;
mod splits;
mod splitter;
mod table;
mod throughput;
mod transactions;
mod watch;
mod writes;

pub(crate) use attempt::{KeyDetails, aside};
pub(crate) use autoscale::{Autoscaler, LONGEST_ALARM_S};
pub(crate) use changes::Record;
pub(crate) use config::{
    Bounds, DEFAULT_TARGET, Keeping, Limit, LimitKind, ResourceConfig, Scaling, TableConfig, Warning,
    starting_partitions,
};
pub(crate) use estimated::{EstimatedItems, Estimates, ScanPage, Writer};
pub(crate) use keys::key_text;
pub(crate) use map::{place_of, starting_partition_of};
pub(crate) use parameters::{MOST_UNITS_PER_S, PARAMETERS, Parameters, Profile};
pub(crate) use preloaded::{PreloadBuffers, PreloadedTable};
pub(crate) use request::{
    Action, Address, Answer, Content, Found, ItemRequest, Origin, Page, Refusal, Request, Returned, Returns, Try,
};
pub(crate) use resource::EMPTY_BANK_SHARE;
pub(crate) use table::Kept;

use crate::engine::{Expected, Prepared};
use crate::metrics::{MeasuredResource, WriteLog};
use crate::workload::StreamPace;
use conflicts::Conflicts;
use indexmap::IndexMap;
use pricing::Scratch;
use table::ServedTable;
use writes::Route;

/// Every table of a run.
#[derive(Debug)]
pub(crate) struct Service {
    tables: Vec<ServedTable>,
    conflicts: Conflicts,
    pub write_log: WriteLog,
    // Buffers for the request in hand.
    writes: Vec<Prepared>,
    routes: Vec<Route>,
    scratch: Scratch,
}

impl Service {
    pub fn new(configs: &[TableConfig], kept: Vec<Kept>, parameters: &Parameters, seed: u64) -> Self {
        let table = |(config, kept)| ServedTable::new(config, kept, parameters, seed);
        let tables = configs.iter().zip(kept).map(table).collect();
        Self {
            tables,
            conflicts: Conflicts::new(parameters.transaction_hold_ns),
            write_log: WriteLog::default(),
            writes: vec![Prepared::default()],
            routes: vec![Route::default()],
            scratch: Scratch::default(),
        }
    }

    /// Whether a put to this table is answered from its hash and its size alone.
    #[inline(always)]
    pub fn needs_only_sizes(&self, table: usize) -> bool {
        self.tables[table].engine.keeps_nothing()
            && self.tables[table].indexes.is_empty()
            && self.tables[table].stream.is_none()
    }

    pub fn add_consumer(&mut self, workload: usize, pace: StreamPace) {
        for (number, stream) in
            self.tables.iter_mut().enumerate().filter_map(|(at, it)| Some((at, it.stream.as_mut()?)))
        {
            stream.consumers.push((workload, pace));
            stream.waiting.extend((number == pace.table).then(|| (workload, pace, Vec::new())));
        }
    }

    /// The records that have come for a consumer since it last asked.
    pub fn take_records(&mut self, workload: usize, table: usize, now_ns: u64) -> Vec<Record> {
        self.tables[table].catch_up(now_ns);
        let mut waiting = self.tables[table].stream.iter_mut().flat_map(|stream| &mut stream.waiting);
        waiting.find(|it| it.0 == workload).map(|it| std::mem::take(&mut it.2)).unwrap_or_default()
    }

    pub fn has_records(&self) -> bool {
        self.tables.iter().flat_map(|table| &table.stream).flat_map(|stream| &stream.waiting).any(|it| !it.2.is_empty())
    }

    #[cfg(test)]
    pub fn engine(&mut self, table: usize) -> &crate::engine::Table {
        self.tables[table].engine.settle_all();
        &self.tables[table].engine
    }

    pub fn keeps_nothing(&self, table: usize) -> bool {
        self.tables[table].engine.keeps_nothing()
    }

    /// The largest item that the table has held.
    pub fn largest_item_bytes(&self, table: usize) -> u32 {
        self.tables[table].largest_item_bytes
    }

    pub fn counts_overwrites(&self, table: usize) -> bool {
        self.tables[table].counts_overwrites
    }

    /// Whether a table or an index holds anything under this hash.
    pub fn has_collection(&mut self, table: usize, index: Option<usize>, hash: u128) -> bool {
        self.tables[table].engine.has_collection(index, hash)
    }

    /// As [`Table::prefetch`](crate::engine::Table::prefetch).
    #[inline(always)]
    pub fn prefetch(&self, table: usize, expected: Expected) {
        self.tables[table].engine.prefetch(expected);
    }

    /// Closes the second that began at `second`; the run may have ended part-way through it.
    pub fn close_second(&mut self, second: u64, now_ns: u64) {
        self.tables.iter_mut().for_each(|table| table.close_second(second, now_ns));
        self.write_log.close_second(second);
    }

    /// Scales and splits, in the light of the second just closed.
    pub fn adapt(&mut self, now_s: u64) {
        self.tables.iter_mut().for_each(|table| table.adapt(now_s));
    }

    pub fn has_outgrown_presumption(&self) -> bool {
        self.tables.iter().any(ServedTable::has_outgrown_presumption)
    }

    pub fn held_count(&self) -> u64 {
        self.tables.iter().map(|table| table.engine.held_count()).sum()
    }

    pub fn held_bytes(&self) -> u64 {
        let estimated = self.tables.iter().flat_map(|table| &table.estimated).map(|estimated| estimated.held_bytes());
        self.tables.iter().map(|table| table.engine.held_bytes()).chain(estimated).sum()
    }

    /// The run has passed its memory budget.
    pub fn stop_growing(&mut self, budget_bytes: u64) {
        for ServedTable { estimated, engine, .. } in &mut self.tables {
            estimated.iter_mut().for_each(|estimated| estimated.stop_growing(engine, budget_bytes));
        }
    }

    pub fn estimates(&self, table: usize) -> Estimates {
        self.tables[table].estimated.as_ref().map(|estimated| estimated.estimates()).unwrap_or_default()
    }

    pub fn backlog_entries(&self) -> u64 {
        self.tables.iter().flat_map(ServedTable::resources).map(|resource| resource.backlog.entry_count).sum()
    }

    pub fn most_partitions(&self) -> u64 {
        self.tables.iter().flat_map(ServedTable::resources).map(|resource| resource.map.len() as u64).max().unwrap_or(0)
    }

    /// Serves the backlogs up to `now_ns`. If that empties them, returns when the last entry was applied.
    pub fn settle(&mut self, now_ns: u64) -> Option<u64> {
        self.tables.iter_mut().for_each(|table| table.catch_up(now_ns));
        (self.backlog_entries() == 0).then(|| self.tables.iter().map(|table| table.drained_ns).max().unwrap_or(0))
    }

    /// Every resource's result, and the names of the parameters that they rested on.
    pub fn finish(
        self,
        configs: &[TableConfig],
        partition_bytes: u64,
        last_second: u64,
    ) -> (IndexMap<String, MeasuredResource>, Vec<&'static str>) {
        let (mut resources, mut parameters) = (IndexMap::new(), Vec::new());
        for (table, config) in self.tables.into_iter().zip(configs) {
            for (position, measured) in table.finish(last_second).into_iter().enumerate() {
                let index = position.checked_sub(1);
                let is_sized_by_data = measured.result.preloaded_bytes >= partition_bytes / 2;
                parameters.extend(assumptions::parameters_behind(&measured.result, is_sized_by_data));
                resources.insert(config.resource_name(index), measured);
            }
        }
        (resources, parameters)
    }
}
