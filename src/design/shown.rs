//! A design's keys, requests and sample items, as plain data. Its JSON form is part of the result format.

use crate::metrics::declare::figures;

figures! {
    /// Why an index may take more writes than were simulated.
    struct Doubt {
        /// The pattern that it is about.
        pub pattern: String,
        /// In a clause.
        pub summary: String,
        /// The cause, and what to do.
        pub message: String,
    }

    /// How one entity is keyed in one table or index. A name in braces is one of its attributes.
    struct EntityKey {
        /// The entity.
        pub entity: String,
        /// The table, or `Table/index`.
        pub resource: String,
        /// The value of each attribute of the partition key.
        pub partition_key: Vec<String>,
        /// The same for the sort key, if there is one.
        pub sort_key: Vec<String>,
        /// Which of them a sparse index has, as a phrase such as "with `escalated_to`".
        pub only: Option<String>,
        /// Whether the index holds only keys.
        pub is_keys_only: bool,
    }

    /// How one access pattern is served.
    struct ServedPattern {
        /// The table, or `Table/index`.
        pub resource: String,
        /// The calls that it makes in turn, such as `Query` and `BatchGetItem`.
        pub calls: Vec<String>,
        /// The key condition of a query, or the key of any other call.
        pub key_condition: String,
        /// The same without the attributes' names. A `*` is any text.
        pub key: String,
    }

    /// An item that shows what a table or an index holds.
    struct SampleItem {
        /// The table, or `Table/index`.
        pub resource: String,
        /// Its entity.
        pub entity: String,
        /// Its partition key, with any suffix.
        pub partition_key: String,
        /// Its sort key; empty where there is none.
        pub sort_key: String,
    }
}
