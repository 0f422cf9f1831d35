//! Many runs and their judgement: comparisons, expectations, findings, cost and sweeps. Nothing here prints.

pub(crate) mod advise;
mod assess;
mod bisect;
mod compare;
mod consumers;
mod cost;
mod design;
pub(crate) mod designer;
pub(crate) mod diff;
pub(crate) mod headroom;
mod incident;
pub(crate) mod judge;
mod lasting;
mod levers;
mod life;
mod observed;
mod placement;
pub(crate) mod saved;
mod scan_progress;
pub(crate) mod spells;
pub(crate) mod sweep;
pub(crate) mod traffic;
mod trial;

pub(crate) use compare::check;
pub use compare::{Compared, compare};
pub use saved::Results;
pub use sweep::options::SweepOptions;
