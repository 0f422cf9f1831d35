//! A model file, checked and with every name resolved.

mod entities;
mod patterns;
mod spec;

pub(super) use entities::{Entity, Values, chance_of_same};
pub(super) use patterns::Pattern;
pub(super) use spec::Action;

use crate::error::{Error, Result, Under};
use crate::quantity::{SECOND_NS, Span};
use crate::scenario::{self, Scenario, Strategy};
use spec::ModelSpec;
use toml::{Table, toml};

const MOST_ENTITIES: usize = 50;
const MOST_PATTERNS: usize = 200;
const DEFAULT_DURATION_NS: u64 = 20 * SECOND_NS;

/// The model format's JSON Schema.
pub fn model_schema() -> serde_json::Value {
    scenario::schema_of::<ModelSpec>("hotshard model")
}

#[derive(Clone)]
pub(crate) struct Model {
    pub name: String,
    pub duration_ns: u64,
    /// Those that go into its scenarios as they are.
    pub(super) settings: Table,
    pub(super) entities: Vec<Entity>,
    pub(super) patterns: Vec<Pattern>,
    /// For a write and a read.
    pub(super) usd_per_unit: [f64; 2],
    pub(super) usd_per_gb_month: f64,
}

impl Model {
    pub fn read(file: &Scenario) -> Result<Self> {
        Self::of(file).map_err(|error| file.locate(error))
    }

    fn of(file: &Scenario) -> Result<Self> {
        if !file.is_model() {
            return Err(Error::new("this is not a model, which has `[entities]` and `[patterns]` and no tables")
                .fix("for a scenario, use `hotshard advise`; `hotshard init --example orders-model` prints a model"));
        }
        let document = file.document()?;
        patterns::refuse_what_cannot_be_said(&document)?;
        let spec: ModelSpec = scenario::read(document.clone())?;
        check_count("entities", spec.entities.len(), MOST_ENTITIES)?;
        check_count("patterns", spec.patterns.len(), MOST_PATTERNS)?;
        let entities = entities::all(&spec, &document["entities"]).under(&["entities"])?;
        let mut patterns = Vec::new();
        for (name, pattern) in &spec.patterns {
            let rate = document["patterns"][name]["rate"].clone();
            let pattern = Pattern::new(name, pattern, rate, spec.scale.unwrap_or(1.0), &entities);
            patterns.push(pattern.under(&["patterns", name])?);
        }
        let shortest_ns = patterns.iter().map(|it| it.varies_for_ns).fold(DEFAULT_DURATION_NS, u64::max);
        let duration_ns = spec.duration.map_or(shortest_ns, |it| it.ns);
        let mut settings = document;
        settings.retain(|key, _| !["entities", "patterns"].contains(&key));
        settings.entry("duration").or_insert(Span { ns: duration_ns }.to_string().into());
        // The least of scenarios shows any fault in those.
        let mut least = toml! {
            tables.Table.partition_key = "key"
            workloads.get = { op = "get", key = { key = "a" }, rate = 1 }
        };
        least.extend(settings.clone());
        let plan = file.with_document(least).plan(&Strategy::as_written())?;
        let prices = plan.prices.of(&plan.tables[0]);
        let (usd_per_unit, usd_per_gb_month) = (prices.per_unit, prices.per_gb_month);
        Ok(Self { name: plan.scenario, duration_ns, settings, entities, patterns, usd_per_unit, usd_per_gb_month })
    }

    /// Those of an entity, with their positions.
    pub(super) fn patterns_of(&self, entity: usize) -> impl Iterator<Item = (usize, &Pattern)> {
        self.patterns.iter().enumerate().filter(move |(_, it)| it.entity == entity)
    }

    /// Those that the file has.
    pub(super) fn own_patterns(&self) -> impl Iterator<Item = (usize, &Pattern)> {
        self.patterns.iter().enumerate().filter(|(_, it)| it.refreshes.is_none())
    }

    /// With the copies that it holds.
    pub(super) fn item_bytes(&self, entity: usize) -> u64 {
        let entity = &self.entities[entity];
        let copied = entity.copies.iter().filter_map(|&attribute| entity.attributes[attribute].target());
        entity.size_bytes + copied.map(|target| self.entities[target].size_bytes).sum::<u64>()
    }

    /// The attribute whose items a list must get after its query, and their entity.
    pub(super) fn fetched_by(&self, pattern: &Pattern) -> Option<(usize, usize)> {
        let entity = &self.entities[pattern.entity];
        let attribute = pattern.returns.filter(|it| !entity.copies.contains(it))?;
        Some((attribute, entity.attributes[attribute].target()?))
    }

    /// Whether some list wants the items of this entity that others point to.
    pub(super) fn is_returned(&self, entity: usize) -> bool {
        let target = |it: &Pattern| self.entities[it.entity].attributes[it.returns?].target();
        self.patterns.iter().any(|it| target(it) == Some(entity))
    }

    /// Its operations a second; none where a rate varies.
    pub fn steady_per_s(&self) -> Option<f64> {
        self.own_patterns().map(|(_, it)| (it.varies_for_ns == 0).then_some(it.mean_per_s)).sum()
    }
}

fn check_count(section: &str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    let fix = if count == 0 { "add one" } else { "design each group of related entities in a model of its own" };
    Err(Error::new(format!("a model has 1 to {most} {section}, not {count}")).fix(fix).under(&[section]))
}
