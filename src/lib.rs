//! Find out whether a DynamoDB key design will throttle, why, and what each fix costs its readers.
//!
//! A [`Scenario`] describes tables and workloads, and runs them through a simulation of DynamoDB's partitions:
//!
//! ```
//! let scenario = hotshard::Scenario::parse(
//!     r#"
//!     duration = "10s"
//!     tables.Orders = { partition_key = "day", sort_key = "order" }
//!     fields.order = { kind = "uuid" }
//!     workloads.place = { op = "put", item = { day = "2026-12-25", order = "{order}" }, rate = 2000 }
//!     "#,
//! )?;
//! assert!(scenario.run("as-written")?.workloads["place"].throttled > 0);
//! assert_eq!(scenario.run("random-suffix:100")?.workloads["place"].throttled, 0);
//! # Ok::<(), hotshard::Error>(())
//! ```
//!
//! A [`report::Report`] gives a result as text, HTML, JSON, CSV or charts. Each of the command's other jobs is a call
//! too: [`init`], [`check`], [`code`], [`locate`] and [`schema`]. Nothing here prints. [`files`] says where input comes
//! from, and a [`Progress`] follows long work and can cancel it.
//!
//! The table [`engine`] underneath can be used alone, to see what requests return and what they cost.
//!
//! The default features are `cli` (the command), `import` (table definitions), `png` (charts as PNG) and `mimalloc`
//! (the command's allocator). The rest of the library needs none of them.

mod client;
mod design;
mod digest;
mod either;
pub mod engine;
mod error;
mod estimate;
mod fast_path;
pub mod files;
mod format;
mod generated;
#[cfg(feature = "import")]
mod import;
pub mod init;
mod limits;
mod metrics;
mod plan;
mod progress;
mod quantity;
mod queue;
mod random;
pub mod report;
mod retention;
mod scenario;
mod service;
mod sim;
mod study;
mod text;
mod workload;

pub use design::model_schema;
pub use error::{Error, Result};
pub use generated::Generated;
pub use progress::Progress;
pub use report::check::{Checked, check};
pub use report::code::{Language, code};
pub use report::locate::{LocatedKey, LocatedKeys, locate};
pub use scenario::{Scenario, schema, split_setting};
pub use study::advise::AdviseOptions;
pub use study::designer::DesignOptions;
pub use study::diff::DiffOptions;
pub use study::headroom::HeadroomOptions;
pub use study::sweep::Part as SweepPart;
pub use study::sweep::options::PartNumber as SweepPartNumber;
pub use study::{Compared, SweepOptions, compare};

/// What `hotshard guide` prints: one page of Markdown that is enough to write a scenario or a model, and to act on its answer.
pub const GUIDE: &str = include_str!("../docs/guide.md");

/// What runs and studies produce.
pub mod results {
    pub use crate::design::shown::*;
    pub use crate::metrics::cost::*;
    pub use crate::metrics::life::*;
    pub use crate::metrics::observed::*;
    pub use crate::metrics::problem::*;
    pub use crate::metrics::result::*;
    pub use crate::study::Results;
    pub use crate::study::saved::advice::*;
    pub use crate::study::saved::designs::*;
    pub use crate::study::saved::diff::*;
    pub use crate::study::saved::headroom::*;
    pub use crate::study::saved::sweep::*;
}
