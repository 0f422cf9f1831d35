//! Answers the service's questions about one table's estimated items, and settles which writes are stored.

use super::population::Origin;
use super::populations::{EFFORT_FOR_REQUEST, Populations, RowId, populations_of};
use super::queries::Collections;
use super::scans::Scanner;
use super::stored::StoredData;
use crate::engine::{Change, ItemView, Listing, Prepared, Table, fingerprint};
use crate::plan::{FilterTest, Op, Setting, Step, uses_of};
use crate::service::{EstimatedItems, Estimates, Page, ScanPage, Writer};
use crate::workload::NUMBER_SLOT;
use rustc_hash::FxHashSet;

/// A step that has stored less than this share of the budget goes on being stored.
const SMALL_SHARE: f64 = 0.02;
/// Past this many estimated items that were updated and stored, an update that no read could notice is not stored.
const MOST_ADOPTED: usize = 1_000_000;

/// What is known of one step of a workload.
#[derive(Debug, Default, Clone)]
struct StepLog {
    /// The one that can take its items.
    population: Option<usize>,
    /// One more than the highest number of its rows that has been written.
    next_number: u64,
    added_count: u64,
    /// Its items are no longer stored, from its population's first row on.
    is_estimated: bool,
    /// It is an update that changes nothing which a read looks at.
    is_unnoticed: bool,
}

#[derive(Debug)]
pub(super) struct Estimator {
    populations: Populations,
    /// Until any item is estimated, there is nothing to look for.
    is_in_use: bool,
    collections: Collections,
    scanner: Scanner,
    /// By workload, and by the step's number.
    logs: Vec<Vec<StepLog>>,
    /// The fingerprint of the key that was last looked for, and its row.
    found: Option<(u128, RowId)>,
    /// The fingerprints of the estimated items that have been stored.
    adopted: FxHashSet<u128>,
    adoption: Prepared,
    has_forgotten: bool,
}

impl Estimator {
    /// `estimated` has the preloads that were not stored.
    pub fn new(setting: &Setting<'_>, table: usize, estimated: &[usize]) -> Self {
        let (config, uses) = (&setting.tables[table], uses_of(setting.workloads, table));
        let is_scanned =
            |position: usize| uses.iter().any(|(_, it)| it.op == Op::Scan && it.index == position.checked_sub(1));
        let is_scanned = Vec::from_iter((0..=config.indexes.len()).map(is_scanned));
        let mut all = StoredData::new(setting, table).into_populations(setting, table, &is_scanned);
        all.extend(estimated.iter().flat_map(|&number| populations_of(setting, number, table)));
        let is_in_use = !all.is_empty();
        let is_looked_at = |name: &String| {
            let is_tested = |test: &FilterTest| match test {
                FilterTest::Equal(it) => it.name == *name,
                FilterTest::Exists(it, _) => it == name,
            };
            config.schema.all_keys().any(|key| key.name == *name)
                || uses.iter().any(|(_, it)| {
                    it.filter.iter().any(is_tested) || it.then.as_ref().is_some_and(|it| it.needs.contains(name))
                })
        };
        let log = |step: &Step| {
            let is_same_size = step.op == Op::Update && step.grow_bytes == 0 && step.padding.is_none();
            let is_unnoticed = is_same_size
                && config.ttl_ns.is_none()
                && !step.set.iter().map(|it| &it.name).chain(&step.remove).any(is_looked_at);
            StepLog { is_unnoticed, ..StepLog::default() }
        };
        let mut logs: Vec<Vec<StepLog>> = setting.workloads.iter().map(|it| it.step.all().map(log).collect()).collect();
        for (number, workload) in setting.workloads.iter().enumerate() {
            if !workload.is_preload && !workload.is_made_whole() && setting.is_listable(number) {
                for population in
                    populations_of(setting, number, table).into_iter().filter(|it| it.can_find_keys(&config.schema))
                {
                    logs[number][population.maker.step.number].population = Some(all.len());
                    all.push(population);
                }
            }
        }
        Self {
            populations: Populations::new(setting, table, all),
            is_in_use,
            collections: Collections::default(),
            scanner: Scanner::new(is_scanned.into_iter()),
            logs,
            found: None,
            adopted: FxHashSet::default(),
            adoption: Prepared::default(),
            has_forgotten: false,
        }
    }

    /// The row that has, or would have, the item which a write meets.
    fn row_under(&mut self, now_ns: u64, write: &Prepared, engine: &Table) -> Option<RowId> {
        let key = fingerprint(write.hash, &write.sort);
        let found = self.found.take().filter(|&(found, _)| found == key).map(|(_, row)| row);
        let (partition, sort) = engine.schema.key_of(write.item.view()).ok()?;
        found.or_else(|| self.populations.find(now_ns, [partition, sort]))
    }

    /// Leaves a written item to its step's population, if that can make the same one. Returns whether it did.
    fn leave_to_population(&mut self, now_ns: u64, writer: Writer<'_>, write: &Prepared, old: Option<RowId>) -> bool {
        let (log, number) = (&self.logs[writer.workload][writer.step_number], writer.row[NUMBER_SLOT]);
        let Some(at) = log.population.filter(|_| log.is_estimated) else { return false };
        let population = &mut self.populations.all[at];
        let step = &population.maker.step;
        let is_from_row_alone =
            step.op == Op::Put || old.is_none_or(|old| old.population == at && step.grow_bytes == 0);
        is_from_row_alone
            && number >= population.numbers.start
            && (self.adopted.is_empty() || !self.adopted.contains(&fingerprint(write.hash, &write.sort)))
            && population.add(writer.row, number, now_ns)
    }

    /// Stores a row's item, which a write is about to change.
    fn adopt(&mut self, now_ns: u64, row: RowId, write: &Prepared, engine: &mut Table) {
        let (population, adoption) = (&mut self.populations.all[row.population], &mut self.adoption);
        let Ok(item) = population.make(row.number) else { return };
        adoption.item.copy_from(item);
        adoption.retention = write.retention;
        // The old item may be in an index that the write says nothing of.
        adoption.retention.may_be_indexed = true;
        if engine.prepare(Change::Put, None, Default::default(), adoption, |_, _| None).is_err() {
            return;
        }
        let key = fingerprint(write.hash, &write.sort);
        engine.keep_tie(key, population.shuffle.position_of(row.number));
        engine.commit_whole(adoption);
        self.adopted.insert(key);
        let entries = adoption.index_changes.iter().map(|it| (Some(it.index), it.hash)).chain([(None, write.hash)]);
        self.scanner.note_adoption(&mut self.populations, now_ns, row, key, entries);
    }
}

impl EstimatedItems for Estimator {
    fn find(&mut self, now_ns: u64, hash: u128, key: [&[u8]; 2]) -> Option<ItemView<'_>> {
        if !self.is_in_use {
            return None;
        }
        self.populations.earn_effort(EFFORT_FOR_REQUEST);
        self.found = self.populations.find(now_ns, key).map(|row| (fingerprint(hash, key[1]), row));
        let (_, row) = self.found?;
        self.populations.all[row.population].make(row.number).ok()
    }

    fn place_of(&self, workload: usize, hash: u128) -> u64 {
        self.scanner.place_of(workload, hash)
    }

    fn note_write(&mut self, now_ns: u64, writer: Writer<'_>, write: &mut Prepared, engine: &mut Table) {
        if !write.changes_table() {
            return;
        }
        let log = &mut self.logs[writer.workload][writer.step_number];
        log.next_number = log.next_number.max(writer.row[NUMBER_SLOT] + 1);
        log.added_count += u64::from(write.old_bytes.is_none());
        if !self.is_in_use {
            return;
        }
        if log.is_unnoticed && !writer.must_wait && write.is_old_estimated && self.adopted.len() > MOST_ADOPTED {
            self.has_forgotten = true;
            return write.forget();
        }
        let is_held = write.old_bytes.is_some() && !write.is_old_estimated;
        let is_removal = write.new_bytes.is_none();
        // A held preload's item hides the row that it replaced, which must not come back.
        let may_hide_row = is_held && is_removal && self.populations.has_held_rival.contains(&true);
        let old = (write.is_old_estimated || may_hide_row).then(|| self.row_under(now_ns, write, engine)).flatten();
        old.into_iter().for_each(|old| self.populations.all[old.population].strike_out(old.number));
        // Only an item that is held can wait in a backlog.
        if !is_held && !writer.must_wait && (is_removal || self.leave_to_population(now_ns, writer, write, old)) {
            write.forget();
        } else if let Some(old) = old.filter(|_| !is_held) {
            self.adopt(now_ns, old, write, engine);
        }
        self.scanner.change_count += u64::from(old.is_some() || !is_removal && !write.stores_item());
    }

    fn list(&mut self, now_ns: u64, page: &Page<'_>, engine: &Table, listing: &mut Listing) -> bool {
        self.is_in_use && self.collections.list(&mut self.populations, now_ns, page, engine, listing)
    }

    fn scan(&mut self, now_ns: u64, page: &Page<'_>, engine: &Table, last_place: u64) -> Option<ScanPage> {
        self.scanner.scan(&mut self.populations, now_ns, page, engine, last_place)
    }

    fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    fn stop_growing(&mut self, engine: &Table, budget_bytes: u64) {
        let item_bytes = engine.held_bytes() as f64 / engine.item_count().max(1) as f64;
        for log in self.logs.iter_mut().flatten().filter(|log| !log.is_estimated) {
            let is_large =
                log.added_count.min(engine.item_count()) as f64 * item_bytes > SMALL_SHARE * budget_bytes as f64;
            if let Some(at) = log.population.filter(|_| is_large) {
                self.populations.all[at].numbers = log.next_number..log.next_number;
                log.is_estimated = true;
                self.is_in_use = true;
            }
        }
    }

    fn held_bytes(&self) -> u64 {
        let rows: u64 = self.populations.all.iter().map(|population| population.held_bytes()).sum();
        rows + self.scanner.held_bytes() + 2 * size_of::<u128>() as u64 * self.adopted.len() as u64
    }

    fn estimates(&self) -> Estimates {
        let Populations { all, has_shown_stored, gave_up_on, .. } = &self.populations;
        let estimated = all.iter().filter(|it| it.origin != Origin::Stored && !it.numbers.is_empty());
        Estimates {
            workloads: estimated.map(|population| population.workload).collect(),
            has_forgotten: self.has_forgotten,
            has_shown_stored: *has_shown_stored,
            gave_up_on: gave_up_on.map(|at| Some(all[at].workload).filter(|_| all[at].origin != Origin::Stored)),
        }
    }
}
