//! The result's closed sets, which are saved as words.

use super::declare::words;

words! {
    /// Where a figure in the model comes from.
    enum Basis {
        /// Chosen by this project.
        Assumed,
        /// Measured by someone on the real service, or fitted to such a measurement.
        Measured,
        /// Documented by AWS.
        Documented,
    }

    /// What happened to a resource.
    enum EventKind {
        /// A partition split because it was busy.
        SplitForHeat,
        /// A partition split because it was full.
        SplitForSize,
        /// Every partition split because capacity was raised.
        SplitForCapacity,
        /// Auto scaling changed the write capacity.
        WriteScaled,
        /// Auto scaling changed the read capacity.
        ReadScaled,
        /// Burst capacity for writes ran out.
        WriteBankEmptied,
        /// Burst capacity for reads ran out.
        ReadBankEmptied,
        /// An index partition's backlog filled.
        BacklogFull,
    }

    /// Why a busy partition could not be split.
    enum SplitObstacle {
        /// One item takes too much of its traffic.
        SingleItem,
        /// Its traffic follows an ever-rising or ever-falling key.
        MovingSortKey,
        /// A local index keeps its busiest collection whole.
        LocalIndex,
    }

    /// What a workload does.
    enum Op {
        /// PutItem.
        Put,
        /// UpdateItem.
        Update,
        /// DeleteItem.
        Delete,
        /// A condition check, in a transaction.
        Check,
        /// GetItem.
        Get,
        /// Query.
        Query,
        /// Scan.
        Scan,
        /// TransactWriteItems.
        TransactWrite,
        /// TransactGetItems.
        TransactGet,
    }

    /// What sets a workload's pace.
    enum PaceKind {
        /// Its `rate`.
        Rate,
        /// The times in its file.
        Trace,
        /// Its workers, each of which starts an operation as its last one ends.
        Workers,
        /// The changes to a table.
        Stream,
    }

    /// The order in which a load that ends is sent.
    enum Order {
        /// As its rows come.
        AsGiven,
        /// One partition key after another.
        Sequential,
        /// One item of each partition key in turn.
        #[serde(rename = "sort-key-interleaved")]
        Interleaved,
        /// At random.
        Shuffled,
        /// As a scan returns it.
        #[serde(rename = "scan-order")]
        ByHash,
    }

    /// What a resource is.
    enum ResourceKind {
        /// A table.
        Table,
        /// A GSI.
        GlobalIndex,
        /// An LSI, which uses its table's partitions.
        LocalIndex,
    }

    /// How a resource is billed.
    enum BillingMode {
        /// By the request.
        OnDemand,
        /// By the hour.
        Provisioned,
    }

    /// What sets a resource's own limit.
    enum LimitKind {
        /// Its provisioned capacity.
        Provisioned,
        /// Its on-demand maximum.
        Maximum,
        /// The account's quota.
        Quota,
        /// Twice an on-demand resource's previous peak. No setting gives it: it takes over as a cautious run starts.
        PreviousPeak,
    }

    /// How a write gets its suffix.
    enum SuffixSource {
        /// It is drawn at random.
        Random,
        /// It is worked out from a value.
        Computed,
    }

    /// How a computed suffix is worked out from its value.
    enum SuffixFunctionName {
        /// From its MD5.
        Hash,
        /// From the value as a whole number.
        Modulo,
        /// From the product of its code points.
        CodePoints,
        /// The value itself is the suffix.
        Value,
    }

    /// What a finding is about.
    enum FindingCode {
        /// One partition key is asked for more than a partition serves.
        HotKey,
        /// An index's key is hot while its table is not.
        HotIndex,
        /// One item is asked for more than a partition serves.
        HotItem,
        /// Several keys overload one partition together.
        HotPartition,
        /// Shards of one key share a partition, and overload it.
        ShardsCollide,
        /// A computed suffix takes too few of its values.
        SuffixCollapses,
        /// A load's order sends it to one partition at a time.
        LoadOrder,
        /// A load ends with only its largest key left.
        LargeKeyTail,
        /// Only in saved results: a partition was asked for more than it serves, and little was throttled.
        OverCeiling,
        /// Requests that arrive together are throttled.
        Bursts,
        /// A split relieves the hot partition.
        SplitWillHelp,
        /// No split can relieve the hot partition.
        SplitCannotHelp,
        /// A resource's own capacity, maximum or quota is too low.
        TableLimit,
        /// Burst capacity hides an overload.
        LivingOnBurst,
        /// An index's backlog hides an overload.
        LivingOnBacklog,
        /// The client holds a workload back.
        ClientBottleneck,
        /// Retries multiply the requests.
        RetryStorm,
        /// The application's own retries multiply the requests.
        RedoStorm,
        /// Writes of one item conflict.
        Conflicts,
        /// Items pass 400 KB.
        ItemTooLarge,
        /// A cache's misses overload the table.
        CacheMisses,
        /// Conditions fail, so the writes change nothing.
        ConditionsFail,
        /// Items are just over a step in their capacity units.
        SizeStep,
        /// Reads pay for many more items than they return.
        WastefulRead,
        /// Each item that a read returns needs a request of its own.
        NPlusOne,
        /// A read of one item must ask every shard.
        PointReadFanOut,
        /// Only in saved results: the run ended before its load's peak.
        PeakNotReached,
        /// On other dates, the keys would land less evenly.
        OtherDates,
        /// Only in saved results: demand was still rising at the end.
        RisingDemand,
        /// Reads found no items.
        EmptyReads,
        /// Under real names, the keys might land less evenly.
        OtherNames,
        /// Something grows until the design fails.
        Outgrown,
        /// Part of the table's life could not be simulated.
        LifeUntested,
        /// The scenario says that it lacks a part of the design.
        LeftOut,
        /// A rate follows consumed units, and what was throttled could not be put back.
        ThrottlesMissing,
        /// A new global index is being filled.
        IndexBuild,
        /// No workload writes an index's key, so it stays empty.
        UntestedIndex,
    }
}

impl Op {
    pub(crate) fn is_read(self) -> bool {
        matches!(self, Self::Get | Self::Query | Self::Scan | Self::TransactGet)
    }
}
