//! The rules of batches and transactions, for [`Database`](super::Database) and the simulator alike.

use super::error::{Result, reject};
use super::limits::{
    BATCH_GET_BYTES, BATCH_GET_KEYS, BATCH_GET_PARTITION_BYTES, BATCH_WRITE_ITEMS, TRANSACTION_BYTES, TRANSACTION_ITEMS,
};
use super::units::Units;
use super::write::Prepared;
use smallvec::SmallVec;

/// One item of a group: its table's number, its key's hash and its sort bytes.
pub(crate) type ItemId<'a> = (usize, u128, &'a [u8]);

/// The items of a batch or a transaction must be distinct.
pub(crate) fn are_distinct<'a>(items: impl Iterator<Item = ItemId<'a>>) -> bool {
    let mut items: SmallVec<[ItemId<'a>; 8]> = items.collect();
    items.sort_unstable();
    items.windows(2).all(|pair| pair[0] != pair[1])
}

/// `are_plain` says of each write whether it is a put or a delete, with no condition.
pub(crate) fn check_batch_write(mut are_plain: impl ExactSizeIterator<Item = bool>) -> Result<()> {
    if !(1..=BATCH_WRITE_ITEMS).contains(&are_plain.len()) {
        reject!("a batch has {} writes; it must have 1 to {BATCH_WRITE_ITEMS}", are_plain.len());
    }
    if !are_plain.all(|is_plain| is_plain) {
        reject!("a batch takes only puts and deletes: no update, and no condition");
    }
    Ok(())
}

/// What is left of a batch get's 16 MB, and of its 1 MB from each partition.
pub(crate) struct BatchGetRoom<Partition> {
    /// None once the batch has stopped.
    bytes: Option<u64>,
    taken_bytes: SmallVec<[(Partition, u64); 8]>,
}

impl<Partition: PartialEq> BatchGetRoom<Partition> {
    pub fn for_keys(count: usize) -> Result<Self> {
        if !(1..=BATCH_GET_KEYS).contains(&count) {
            reject!("a batch has {count} keys; it must have 1 to {BATCH_GET_KEYS}");
        }
        Ok(Self { bytes: Some(BATCH_GET_BYTES), taken_bytes: SmallVec::new() })
    }

    /// Whether the next item fits. Once one passes the 16 MB, none does.
    pub fn fits(&mut self, partition: Partition, item_bytes: u32) -> bool {
        let taken = self.taken_bytes.iter().find(|(other, _)| *other == partition).map_or(0, |&(_, bytes)| bytes);
        if taken + u64::from(item_bytes) > BATCH_GET_PARTITION_BYTES {
            return false;
        }
        self.bytes = self.bytes.filter(|&bytes| bytes >= u64::from(item_bytes));
        self.bytes.is_some()
    }

    pub fn take(&mut self, partition: Partition, item_bytes: u32) {
        self.bytes = self.bytes.map(|bytes| bytes - u64::from(item_bytes));
        match self.taken_bytes.iter_mut().find(|(other, _)| *other == partition) {
            Some((_, bytes)) => *bytes += u64::from(item_bytes),
            None => self.taken_bytes.push((partition, item_bytes.into())),
        }
    }
}

/// Checks a transaction's limits, given the size of each item.
pub(crate) fn check_transaction(sizes_bytes: impl ExactSizeIterator<Item = u32>) -> Result<()> {
    if !(1..=TRANSACTION_ITEMS).contains(&sizes_bytes.len()) {
        reject!("a transaction has {} items; it must have 1 to {TRANSACTION_ITEMS}", sizes_bytes.len());
    }
    let total_bytes: u64 = sizes_bytes.map(u64::from).sum();
    if total_bytes > TRANSACTION_BYTES {
        reject!("a transaction's items have {total_bytes} bytes; the limit is 4 MB");
    }
    Ok(())
}

/// Makes priced writes one transaction: twice the cost on the tables, and nothing to apply if any condition failed.
pub(crate) fn join_in_transaction(writes: &mut [Prepared]) -> Result<()> {
    check_transaction(writes.iter().map(|write| write.item.size_bytes()))?;
    let is_cancelled = writes.iter().any(|write| !write.is_allowed);
    for write in writes {
        write.units = write.units.doubled();
        if is_cancelled {
            write.cancel();
        }
    }
    Ok(())
}

/// One item's cost in a transaction of gets.
pub(crate) fn transact_get_units(item_bytes: u32) -> Units {
    Units::to_read(item_bytes.into(), true).doubled()
}
