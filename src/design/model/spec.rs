//! The model format, key by key. The doc comments here are the JSON Schema's descriptions.

use crate::either::OneOr;
use crate::quantity::{Size, Span};
use crate::scenario::spec::{LimitsSpec, PricesSpec, RateSpec};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// A hotshard model: what the data is, and what the application asks of it.
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelSpec {
    /// The format's version: 1.
    pub version: Option<u32>,
    /// A title for reports, and the table's name.
    pub name: Option<String>,
    /// How long the design's scenario runs; "20s" by default.
    pub duration: Option<Span>,
    /// The clock at time 0, such as "2026-12-25T00:00:00Z".
    pub start: Option<String>,
    /// The same seed gives the same result.
    pub seed: Option<u64>,
    /// Multiplies every `rate`.
    pub scale: Option<f64>,
    /// The kinds of thing that are stored.
    pub entities: IndexMap<String, EntitySpec>,
    /// What the application does with them.
    pub patterns: IndexMap<String, PatternSpec>,
    /// The simulator's parameters.
    #[serde(default)]
    pub service: IndexMap<String, serde_json::Value>,
    /// Prices in US dollars, in place of the built-in ones.
    pub prices: Option<PricesSpec>,
    /// Guards against runs too large to finish.
    pub limits: Option<LimitsSpec>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EntitySpec {
    /// How many to design for.
    pub count: u64,
    /// Each one's size, with its keys.
    pub size: Size,
    /// The span in which they were made, up to now; "365d" by default.
    pub over: Option<Span>,
    /// The attributes that identify one. By default it has a random `id` of its own.
    pub id: Option<Vec<String>>,
    /// Those that a pattern uses.
    #[serde(default)]
    pub attributes: IndexMap<String, AttributeSpec>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum AttributeKind {
    Ref,
    Time,
    Uuid,
    Choice,
    Uniform,
    Zipf,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AttributeSpec {
    pub kind: AttributeKind,
    /// ref: the entity that it points to.
    pub to: Option<String>,
    /// ref, zipf: the share that the busiest value has.
    pub top_share: Option<f64>,
    /// uniform, zipf: how many values.
    pub count: Option<u64>,
    /// zipf: in place of `top_share`; 0 is even.
    pub exponent: Option<f64>,
    /// choice: each name with its weight.
    pub weights: Option<IndexMap<String, f64>>,
    /// choice: names of equal weight.
    pub values: Option<Vec<serde_json::Value>>,
    /// The share of stored ones that have it. A `create` leaves it out, and an `update` that sets it adds it.
    pub present: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(in crate::design) enum Action {
    Create,
    Get,
    List,
    Update,
    Delete,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PatternSpec {
    pub op: Action,
    /// What it is of.
    pub entity: String,
    /// Operations a second: a number, or a list of `{ at, rate }`.
    pub rate: RateSpec,
    /// The attributes whose values the caller has; by default the `id`. A list with none is of the whole entity.
    pub by: Option<Vec<String>>,
    /// get, update: the share that goes to the hottest one.
    pub top_share: Option<f64>,
    /// list: attributes with a fixed value.
    #[serde(rename = "where")]
    pub fixed: Option<IndexMap<String, serde_json::Value>>,
    /// list: the attribute to sort by.
    pub order: Option<String>,
    /// list: the highest first.
    pub descending: Option<bool>,
    /// list: how many are wanted.
    pub limit: Option<u64>,
    /// list, in the order of a time: how far back to go.
    pub within: Option<Span>,
    /// list: a `ref` attribute. The caller wants the items that it points to, as well.
    pub returns: Option<String>,
    /// update: the attributes that change. Without it, only the payload does.
    pub set: Option<Vec<String>>,
    /// create, update: for a `choice`, the value that is written, or a list of values that are each written as often.
    /// By default it is drawn from the attribute's weights.
    pub writes: Option<IndexMap<String, OneOr<serde_json::Value>>>,
    /// get, list: a strong read, which no GSI serves.
    pub consistent: Option<bool>,
}
