//! What `design` found, as plain data. Its JSON form is part of the result format.

use super::advice::PlannedChange;
use super::headroom::Break;
use crate::design::shown::{Doubt, EntityKey, SampleItem, ServedPattern};
use crate::metrics::declare::figures;
use indexmap::IndexMap;

figures! {
    /// Tables, keys and indexes for a model.
    struct KeyDesign {
        /// Its name, which its run has as its strategy.
        pub name: String,
        /// The text of a whole scenario.
        pub scenario: String,
        /// Whether it held in every trial at the margin. Where none did, the nearest is given.
        pub holds: bool,
        /// How many tables it has.
        pub tables: u64,
        /// How many global indexes.
        pub gsis: u64,
        /// How many local ones.
        pub lsis: u64,
        /// A month on demand, with storage; absent where a rate varies.
        pub month_usd: Option<f64>,
        /// The largest multiple of the load that was seen to hold.
        pub load_factor: f64,
        /// What gives way beyond that.
        pub first_limit: Option<Break>,
        /// What it has in place of what the first design has.
        pub differences: Vec<String>,
        /// The shards and the throughput that its keys need.
        pub changes: Vec<PlannedChange>,
        /// Each entity's key in its table, and then in each index.
        pub keys: Vec<EntityKey>,
        /// Each pattern's requests.
        pub patterns: IndexMap<String, ServedPattern>,
        /// A few items of each table and index.
        pub samples: Vec<SampleItem>,
    }

    /// What else `design` found.
    struct DesignSearch {
        /// The multiple of the load at which a design must hold.
        pub margin: f64,
        /// What the simulation showed of the alternatives to the first design, the weightiest first.
        pub reasons: Vec<String>,
        /// What no design serves.
        pub unserved: Vec<Unserved>,
        /// Why an index of the first design may take more writes than were simulated.
        pub doubt: Option<Doubt>,
    }

    /// Patterns that no design was found for.
    struct Unserved {
        /// Their names.
        pub patterns: Vec<String>,
        /// Why, and what would have to give.
        pub message: String,
    }
}
