//! From entities and access patterns to scenarios. It lists keys by rule and prunes them by arithmetic; `study/` lets the
//! simulator choose among what is left.

mod arithmetic;
mod arrangement;
mod candidates;
mod key;
mod layout;
mod model;
mod outline;
mod rank;
mod samples;
pub(crate) mod shown;
mod spelling;
mod states;
mod text;
mod words;
mod workloads;

#[cfg(test)]
mod tests;

pub(crate) use arrangement::Arrangement;
pub(crate) use model::Model;
pub use model::model_schema;
pub(crate) use outline::{Outline, Outlines};
pub(crate) use rank::{Score, best_first};
