//! A store's collections, found by hash.
//!
//! Nothing waits for an edit, so edits are held until they are read or a batch is full. A batch takes each step of its
//! searches for all of them in turn, and their waits for memory overlap where each would be paid in full.
//! New entries of a large collection that nothing has read are not sorted at all, until something does.

use super::collection::Collection;
use super::entry::{Handle, Probe};
use super::flat_map::{FlatKey, FlatMap};
use super::records::Records;
use crate::fast_path::FastPath;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::OnceLock;

const BATCH_EDITS: usize = 32;
/// A collection is large once it has more leaves than this.
const MOST_LEAVES_WHEN_SMALL: usize = 4;
/// A handle, with its share of the room left in its leaf.
const ENTRY_BYTES: u64 = 44;

/// The hash stands for the partition key. Two words pack tighter than a `u128`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Hash(u64, u64);

impl Hash {
    #[inline(always)]
    fn of(hash: u128) -> Self {
        Self((hash >> 64) as u64, hash as u64)
    }

    fn value(self) -> u128 {
        u128::from(self.0) << 64 | u128::from(self.1)
    }
}

impl FlatKey for Hash {
    /// The low word, since the items of a scan come in the order of the high one and would crowd together.
    #[inline(always)]
    fn random_bits(self) -> u64 {
        self.1
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Edit {
    Insert,
    /// An insert of sort bytes that no entry has.
    Add,
    /// Its handle has only the sort bytes to look for.
    Remove,
}

#[derive(Debug, Clone, Copy)]
struct Deferred {
    hash: Hash,
    edit: Edit,
    handle: Handle,
    likely_leaf: usize,
}

#[derive(Debug, Default, Clone)]
pub(super) struct Ordered {
    collections: FlatMap<Hash, Collection>,
    deferred: Vec<Deferred>,
    /// Built by the first scan, so that tables that are never scanned do not pay for it.
    hash_order: OnceLock<BTreeSet<u128>>,
    /// For each large collection that has not been read: its new entries, in the order of their writes.
    unsorted: FxHashMap<u128, Vec<Handle>>,
    unsorted_count: u64,
    /// Those that have been large and then read, whose entries never wait again.
    read: FxHashSet<u128>,
    settled_count: u64,
    /// Nearly all of the last batch went at the end of a leaf, as keys that rise with time do.
    is_appending: bool,
}

impl Ordered {
    /// Exact once it is settled.
    pub fn entry_count(&self) -> u64 {
        let deferred_count = self.deferred.iter().filter(|it| it.edit != Edit::Remove).count() as u64;
        self.settled_count + self.unsorted_count + deferred_count
    }

    pub fn held_bytes(&self) -> u64 {
        (self.entry_count() - self.collections.len() as u64) * ENTRY_BYTES + self.collections.held_bytes()
    }

    pub fn has_collection(&self, hash: u128) -> bool {
        self.collections.get(Hash::of(hash)).is_some()
    }

    #[inline(always)]
    pub fn prefetch_hash(&self, hash: u128) {
        self.collections.prefetch(Hash::of(hash));
    }

    #[inline(always)]
    pub fn prefetch_collection(&self, hash: u128, most_summed: u64) {
        match self.collections.get(Hash::of(hash)) {
            Some(collection @ Collection::Leaf(only)) if only.len() as u64 > most_summed => collection.prefetch_leaf(0),
            Some(collection) => collection.prefetch_top(),
            None => {}
        }
    }

    #[inline(always)]
    pub fn defer(&mut self, hash: u128, edit: Edit, handle: Handle, records: &mut Records) {
        if !self.unsorted.is_empty()
            && let Some(unsorted) = self.unsorted.get_mut(&hash)
        {
            if edit == Edit::Add {
                self.unsorted_count += 1;
                return unsorted.push(handle);
            }
            self.sort(hash, records);
        }
        self.add_to_batch(hash, edit, handle, records);
    }

    #[inline(never)]
    fn sort(&mut self, hash: u128, records: &mut Records) {
        self.read.insert(hash);
        for handle in self.unsorted.remove(&hash).unwrap_or_default() {
            self.unsorted_count -= 1;
            self.add_to_batch(hash, Edit::Insert, handle, records);
        }
    }

    #[inline(always)]
    fn add_to_batch(&mut self, hash: u128, edit: Edit, handle: Handle, records: &mut Records) {
        self.prefetch_hash(hash);
        self.deferred.push(Deferred { hash: Hash::of(hash), edit, handle, likely_leaf: 0 });
        if self.deferred.len() == BATCH_EDITS || !FastPath::BatchedEdits.is_taken() {
            self.apply_deferred(records);
        }
    }

    #[inline(always)]
    fn is_settled(&self, hash: Option<u128>) -> bool {
        self.deferred.iter().all(|it| hash.is_some_and(|hash| it.hash.1 != hash as u64))
    }

    #[inline(always)]
    pub fn settle(&mut self, hash: Option<u128>, records: &mut Records) {
        match hash {
            _ if self.unsorted_count == 0 => {}
            Some(hash) if self.unsorted.contains_key(&hash) => self.sort(hash, records),
            Some(_) => {}
            None => Vec::from_iter(self.unsorted.keys().copied()).into_iter().for_each(|hash| self.sort(hash, records)),
        }
        if !self.is_settled(hash) {
            self.apply_deferred(records);
        }
    }

    #[inline(never)]
    fn apply_deferred(&mut self, records: &mut Records) {
        let mut deferred = std::mem::take(&mut self.deferred);
        if deferred.len() > 1 {
            self.prefetch(&mut deferred, records);
        }
        let (count, mut appended_count) = (deferred.len(), 0);
        for it in deferred.drain(..) {
            appended_count += usize::from(self.apply(&it, records));
        }
        self.is_appending = 4 * appended_count > 3 * count;
        self.deferred = deferred;
    }

    #[inline(always)]
    fn prefetch(&self, deferred: &mut [Deferred], records: &Records) {
        let mut collections = [None; BATCH_EDITS];
        for (it, collection) in deferred.iter().zip(&mut collections) {
            *collection = self.collections.get(it.hash).inspect(|collection| collection.prefetch_top());
        }
        for (it, collection) in deferred.iter_mut().zip(&collections) {
            it.likely_leaf = collection.map_or(0, |collection| collection.prefetch_way_to(&it.handle.head));
        }
        let found = || deferred.iter().zip(&collections).filter_map(|(it, collection)| Some((it, (*collection)?)));
        for (it, collection) in found() {
            if self.is_appending {
                collection.prefetch_end_of(it.likely_leaf);
            } else {
                collection.prefetch_leaf(it.likely_leaf);
            }
        }
        for (it, collection) in found().filter(|(it, _)| it.edit == Edit::Remove) {
            let old = collection.with_head(it.likely_leaf, &it.handle.head);
            old.and_then(|old| old.locator.record()).into_iter().for_each(|record| records.prefetch_start(record));
        }
    }

    /// Returns whether its place was the end of a leaf.
    #[inline(always)]
    fn apply(&mut self, &Deferred { hash, edit, ref handle, likely_leaf }: &Deferred, records: &mut Records) -> bool {
        let mut is_at_end = true;
        match self.collections.get_mut(hash) {
            Some(collection) => {
                let (spot, is_found) = collection.search(&Probe::of(handle, records), likely_leaf);
                is_at_end = collection.is_end(spot);
                if is_found {
                    records.release(collection.at(spot).locator.record());
                }
                match (edit, is_found) {
                    (Edit::Insert | Edit::Add, true) => collection.replace(spot, *handle),
                    (Edit::Insert | Edit::Add, false) => collection.insert(spot, *handle),
                    (Edit::Remove, true) => collection.remove(spot),
                    (Edit::Remove, false) => {}
                }
                let is_newly_large = edit == Edit::Add && collection.last_leaf() == MOST_LEAVES_WHEN_SMALL;
                if is_newly_large && FastPath::BatchedEdits.is_taken() && !self.read.contains(&hash.value()) {
                    self.unsorted.entry(hash.value()).or_default();
                }
                if edit == Edit::Remove && collection.is_empty() {
                    self.collections.remove(hash);
                    self.hash_order.get_mut().map(|order| order.remove(&hash.value()));
                }
                self.settled_count -= u64::from(is_found);
            }
            None if edit != Edit::Remove => {
                self.collections.insert(hash, Collection::One(*handle));
                self.hash_order.get_mut().map(|order| order.insert(hash.value()));
            }
            None => {}
        }
        match edit {
            Edit::Insert | Edit::Add => self.settled_count += 1,
            Edit::Remove => records.release(handle.locator.record()),
        }
        is_at_end
    }

    /// As [`Collection::visit`].
    #[inline(always)]
    pub fn visit<'a>(
        &'a self,
        hash: u128,
        lower: &[u8],
        upper: Option<&[u8]>,
        descending: bool,
        records: &Records,
        visit: impl FnMut(&'a [Handle], Option<u64>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        debug_assert!(self.is_settled(Some(hash)));
        let Some(collection) = self.collections.get(Hash::of(hash)) else { return ControlFlow::Continue(()) };
        let probe = |sort| Probe::new(sort, records);
        collection.visit(
            [Some(lower).filter(|lower| !lower.is_empty()).map(probe), upper.map(probe)],
            descending,
            visit,
        )
    }

    pub fn hashes_in_order(&self, hashes: RangeInclusive<u128>) -> impl Iterator<Item = u128> {
        debug_assert!(self.is_settled(None));
        let order = self.hash_order.get_or_init(|| self.collections.keys().map(Hash::value).collect());
        (!hashes.is_empty()).then(|| order.range(hashes)).into_iter().flatten().copied()
    }
}
