//! The entries of one table or index: by their whole key for gets and writes, and in order for queries and scans.

use super::entry::{Handle, Held, Locator};
use super::flat_map::{FlatKey, FlatMap};
use super::item::ItemView;
use super::ordered::{Edit, Ordered};
use super::records::Records;
use crate::digest::Digest;
use crate::fast_path::FastPath;
use std::num::NonZeroU64;

/// Stands for a whole primary key. With 128 bits, no two keys of any table can be expected to share one.
#[inline]
pub(crate) fn fingerprint(hash: u128, sort: &[u8]) -> u128 {
    if sort.is_empty() { hash } else { hash ^ Digest::of(sort).0 }
}

/// How an item is kept. Less than all is only right where no later operation could tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Retention {
    pub by_key: bool,
    pub in_order: bool,
    /// Otherwise only its size is kept.
    pub has_attributes: bool,
    /// No item can have its key yet.
    pub is_new: bool,
    /// The item that is written may have an index's key attribute.
    pub may_be_indexed: bool,
}

impl Retention {
    /// Whether a put's key and size are all that could matter of it.
    #[inline(always)]
    pub fn needs_no_item(self) -> bool {
        self.is_new && !self.has_attributes && !self.may_be_indexed
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self { by_key: true, in_order: true, has_attributes: true, is_new: false, may_be_indexed: true }
    }
}

/// A fingerprint in two words, which leaves a slot of the map with no padding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Key(NonZeroU64, u64);

impl Key {
    #[inline(always)]
    fn of(fingerprint: u128) -> Self {
        Self(NonZeroU64::new(fingerprint as u64).unwrap_or(NonZeroU64::MIN), (fingerprint >> 64) as u64)
    }
}

impl FlatKey for Key {
    #[inline(always)]
    fn random_bits(self) -> u64 {
        self.0.get().wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

#[derive(Debug, Default, Clone)]
pub(super) struct Store {
    by_key: FlatMap<Key, Locator>,
    /// A new key joins the map only at the next write, by when its slot has been fetched from memory.
    newest: Option<(Key, Locator)>,
    pub ordered: Ordered,
    /// An entry that is in order has its record released from there.
    pub records: Records,
}

impl Store {
    pub fn entry_count(&self) -> u64 {
        self.ordered.entry_count().max(self.by_key.len() as u64 + u64::from(self.newest.is_some()))
    }

    /// The memory that it takes, nearly.
    pub fn held_bytes(&self) -> u64 {
        self.records.held_bytes + self.by_key.held_bytes() + self.ordered.held_bytes()
    }

    #[inline(always)]
    pub fn get(&self, fingerprint: u128) -> Option<Held<'_>> {
        let key = Key::of(fingerprint);
        let newest = self.newest.as_ref().filter(|(own, _)| *own == key).map(|(_, locator)| locator);
        newest.or_else(|| self.by_key.get(key)).map(|locator| Held { locator, records: &self.records })
    }

    #[inline(always)]
    pub fn prefetch_key(&self, fingerprint: u128) {
        self.by_key.prefetch(Key::of(fingerprint));
    }

    #[inline(always)]
    pub fn prefetch_item(&self, fingerprint: u128) {
        if let Some(record) = self.by_key.get(Key::of(fingerprint)).and_then(|locator| locator.record()) {
            self.records.prefetch(record);
        }
    }

    /// Adds or replaces an entry. All writes to one key must agree on whether it is by key and in order.
    #[inline]
    pub fn insert(&mut self, hash: u128, sort: &[u8], item: ItemView<'_>, size_bytes: u32, retention: Retention) {
        let item = retention.has_attributes.then_some(item);
        let handle = retention.in_order.then(|| Handle::store(sort, item, size_bytes, &mut self.records));
        if retention.by_key {
            let locator = match handle {
                Some(handle) => handle.locator,
                None => Locator::new(self.records.add(&[], item), None, size_bytes),
            };
            self.add_newest();
            self.newest = Some((Key::of(fingerprint(hash, sort)), locator));
            if !retention.is_new || !FastPath::BatchedEdits.is_taken() {
                self.add_newest();
            }
        }
        if let Some(handle) = handle {
            self.ordered.defer(
                hash,
                if retention.is_new { Edit::Add } else { Edit::Insert },
                handle,
                &mut self.records,
            );
        }
    }

    #[inline(always)]
    fn add_newest(&mut self) {
        if let Some((key, locator)) = self.newest.take() {
            let old = self.by_key.insert(key, locator);
            self.records.release(old.filter(|old| !old.is_in_order()).and_then(Locator::record));
        }
    }

    /// Removes an entry that was kept by its key.
    pub fn remove_by_key(&mut self, hash: u128, sort: &[u8]) {
        self.add_newest();
        match self.by_key.remove(Key::of(fingerprint(hash, sort))) {
            Some(old) if old.is_in_order() => self.remove_in_order(hash, sort),
            old => self.records.release(old.and_then(Locator::record)),
        }
    }

    #[inline]
    pub fn remove_in_order(&mut self, hash: u128, sort: &[u8]) {
        let handle = Handle::store(sort, None, 0, &mut self.records);
        self.ordered.defer(hash, Edit::Remove, handle, &mut self.records);
    }

    /// Must come before the collection with this hash, or with none every collection, is read.
    #[inline(always)]
    pub fn settle(&mut self, hash: Option<u128>) {
        self.ordered.settle(hash, &mut self.records);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Entry;
    use crate::random::Stream;
    use std::collections::BTreeMap;
    use std::ops::ControlFlow;

    fn check(store: &mut Store, map: &BTreeMap<Vec<u8>, u32>) {
        store.settle(Some(1));
        let (mut all, records) = (Vec::new(), &store.records);
        let _ = store.ordered.visit(1, &[], None, false, records, |run, bytes| {
            let entries = run.iter().map(|handle| Entry { handle, records });
            assert_eq!(bytes, Some(entries.clone().map(|entry| u64::from(entry.size_bytes())).sum()));
            all.extend(entries.map(|entry| (entry.sort().to_vec(), entry.size_bytes())));
            ControlFlow::Continue(())
        });
        assert_eq!(all, Vec::from_iter(map.clone()));
        assert_eq!(store.entry_count(), map.len() as u64);
        assert!(map.iter().all(|(sort, &size)| store.get(fingerprint(1, sort)).unwrap().size_bytes() == size));
    }

    #[test]
    fn entries_that_waited_unsorted_are_there_for_a_read_and_for_a_removal() {
        for is_removal_first in [false, true] {
            let (mut store, mut map) = (Store::default(), BTreeMap::new());
            let key = |number| Stream::new(1, &[]).at(number).to_be_bytes().to_vec();
            for number in 0..2000 {
                store.insert(1, &key(number), ItemView::EMPTY, 10, Retention { is_new: true, ..Retention::default() });
                map.insert(key(number), 10);
            }
            assert_eq!(store.entry_count(), 2000);
            if is_removal_first {
                store.remove_by_key(1, &key(1999));
                map.remove(&key(1999));
            }
            check(&mut store, &map);
        }
    }

    #[test]
    fn a_store_and_its_clone_each_agree_with_a_sorted_map() {
        let random = Stream::new(1, &[]);
        // Lengths on both sides of a head's, with zeros and long shared prefixes.
        let key =
            |bits: u64| [&vec![0; bits as usize % 4 * 11][..], &[(bits >> 8) as u8, (bits >> 16) as u8 % 2]].concat();
        let change = |store: &mut Store, map: &mut BTreeMap<Vec<u8>, u32>, steps: std::ops::Range<u64>| {
            for step in steps {
                let sort = key(random.at(step));
                if step % 4 == 0 {
                    store.remove_by_key(1, &sort);
                    map.remove(&sort);
                } else {
                    let is_new = !map.contains_key(&sort);
                    let retention = Retention { has_attributes: step % 2 == 0, is_new, ..Retention::default() };
                    store.insert(1, &sort, ItemView::EMPTY, step as u32, retention);
                    map.insert(sort, step as u32);
                }
            }
        };
        let (mut store, mut map) = (Store::default(), BTreeMap::new());
        change(&mut store, &mut map, 0..4000);
        store.records.freeze();
        let (mut clone, mut clone_map) = (store.clone(), map.clone());
        change(&mut clone, &mut clone_map, 4000..9000);
        check(&mut store, &map);
        check(&mut clone, &clone_map);
    }
}
