//! The shortcuts that make a run quicker, and must change none of its figures.
//!
//! Each stands beside a plain way to do the same. Only a test can turn one off, and `sim/tests` compares whole results
//! with and without. `docs/performance.md` has what each gains.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FastPath {
    /// An operation that is one call skips the client's stages.
    SingleCall,
    /// A workload handles its arrivals in a loop of its own while nothing else is due.
    ArrivalsInARow,
    /// Keys and suffixes are hashed for many operations before any is sent.
    HashesAhead,
    /// MD5 runs over many keys side by side.
    HashLanes,
    /// A key that a few small fields decide is hashed once.
    RememberedHashes,
    /// A put whose attributes nothing looks at is sent as its size.
    PutBySize,
    /// What an operation will look up is fetched from memory a few operations ahead.
    Prefetch,
    /// Edits to sorted collections are searched for side by side, and wait for as long as nothing reads them.
    BatchedEdits,
    /// Events of the next few seconds, such as retries, wait on a wheel and not in the heap.
    TimingWheel,
    /// A page is priced from running sums, with its entries unread.
    PageSums,
}

impl FastPath {
    /// Ask this last, once all else allows the shortcut, so that a test can tell that it was really taken.
    #[inline(always)]
    pub fn is_taken(self) -> bool {
        #[cfg(test)]
        return switch::note(self);
        #[cfg(not(test))]
        true
    }
}

#[cfg(test)]
pub(crate) mod switch {
    use super::FastPath;
    use std::cell::Cell;

    thread_local! {
        static ARE_ON: Cell<bool> = const { Cell::new(true) };
        /// A bit for each.
        static TAKEN: Cell<u32> = const { Cell::new(0) };
    }

    /// `PageSums` is the last.
    pub const ALL_TAKEN: u32 = (bit(FastPath::PageSums) << 1) - 1;

    pub const fn bit(path: FastPath) -> u32 {
        1 << path as u32
    }

    pub(super) fn note(path: FastPath) -> bool {
        TAKEN.set(TAKEN.get() | bit(path));
        ARE_ON.get()
    }

    /// Does some work on this thread with every fast path off.
    pub fn without<T>(work: impl FnOnce() -> T) -> T {
        ARE_ON.set(false);
        let outcome = work();
        ARE_ON.set(true);
        outcome
    }

    /// Does some work on this thread, and says which fast paths it took.
    pub fn watching<T>(work: impl FnOnce() -> T) -> (T, u32) {
        TAKEN.set(0);
        (work(), TAKEN.get())
    }
}
