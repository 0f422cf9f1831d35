//! What both tools must be told about a table.

use super::schedule::{Action, actions};
use crate::engine::{IndexSchema, KeyAttribute, KeyType, Projection};
use crate::error::{Error, Result, Under};
use crate::metrics::{DIRECTIONS, Direction};
use crate::plan::Plan;
use crate::scenario::spec::{TableSpec, ThroughputSpec};
use crate::service::{LimitKind, ResourceConfig, TableConfig, Warning};
use indexmap::IndexMap;

/// A scenario says how long items live, and not where they keep the time.
pub(super) const TTL_ATTRIBUTE: &str = "expires_at";
/// What a consumer of `{item.NAME}` reads, and what replicas need.
pub(super) const STREAM_VIEW: &str = "NEW_AND_OLD_IMAGES";
const SHORTEST_NAME_BYTES: usize = 3;

pub(super) struct Table<'a> {
    pub config: &'a TableConfig,
    pub own: Resource<'a>,
    pub global_indexes: Vec<Resource<'a>>,
}

/// A table or a global index. Each pair is for writes, then reads.
pub(super) struct Resource<'a> {
    pub index: Option<&'a IndexSchema>,
    pub provisioned_units: [Option<u64>; 2],
    pub most_units: [Option<u64>; 2],
    pub warm_units: [Option<u64>; 2],
    pub policies: [Option<Policy>; 2],
}

pub(super) struct Policy {
    pub direction: Direction,
    pub least_units: u64,
    pub most_units: u64,
    pub target_percent: f64,
    pub actions: Vec<Action>,
}

impl<'a> Table<'a> {
    pub fn new(config: &'a TableConfig, spec: &TableSpec, plan: &Plan) -> Result<Self> {
        if let Some(Warning::Rejected(cause)) = config.warnings.iter().find(|it| matches!(it, Warning::Rejected(_))) {
            return Err(Error::new(cause).fix("change it, since the definition could not be deployed"));
        }
        if let Some(index) = config.schema.indexes.iter().find(|index| index.name.len() < SHORTEST_NAME_BYTES) {
            let cause = format!("AWS would reject this name: an index's has {SHORTEST_NAME_BYTES} characters or more");
            return Err(Error::new(cause).fix("rename it").under(&["indexes", &index.name]));
        }
        let indexes = config.schema.indexes.iter().zip(&config.indexes).filter_map(|(index, own)| {
            let warm = spec.indexes[&index.name].warm.as_ref();
            Some(Resource::new(Some(index), own.as_ref()?, warm, plan).under(&["indexes", &index.name]))
        });
        let own = Resource::new(None, &config.resource, spec.warm.as_ref(), plan)?;
        Ok(Self { config, own, global_indexes: indexes.collect::<Result<_>>()? })
    }

    pub fn name(&self) -> &'a str {
        &self.config.schema.name
    }

    /// A name of one or two letters stands in for a real one, and AWS would reject it.
    pub fn has_short_name(&self) -> bool {
        self.name().len() < SHORTEST_NAME_BYTES
    }

    pub fn billing_mode(&self) -> &'static str {
        if self.config.resource.is_provisioned() { "PROVISIONED" } else { "PAY_PER_REQUEST" }
    }

    pub fn class(&self) -> Option<&'static str> {
        self.config.is_infrequent_access.then_some("STANDARD_INFREQUENT_ACCESS")
    }

    pub fn has_stream(&self) -> bool {
        self.config.has_stream || self.config.replicas > 0
    }

    /// Each key attribute once, with the letter of its type.
    pub fn attributes(&self) -> IndexMap<&'a str, &'static str> {
        let letter = |key_type| match key_type {
            KeyType::String => "S",
            KeyType::Number => "N",
            KeyType::Binary => "B",
        };
        self.config.schema.all_keys().map(|key| (key.name.as_str(), letter(key.key_type))).collect()
    }

    pub fn local_indexes(&self) -> impl Iterator<Item = &'a IndexSchema> {
        self.config.schema.indexes.iter().filter(|index| index.is_local)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource<'a>> {
        std::iter::once(&self.own).chain(&self.global_indexes)
    }

    /// Each policy of auto scaling, with the name of its index.
    pub fn policies(&self) -> impl Iterator<Item = (Option<&'a str>, &Policy)> {
        self.resources().flat_map(|it| it.policies.iter().flatten().map(|policy| (it.index_name(), policy)))
    }
}

impl<'a> Resource<'a> {
    fn new(
        index: Option<&'a IndexSchema>,
        config: &ResourceConfig,
        warm: Option<&ThroughputSpec>,
        plan: &Plan,
    ) -> Result<Self> {
        let units = |kind| config.limits.map(|limit| (limit.kind == kind).then_some(limit.units_per_s));
        let [write, read] = DIRECTIONS.map(|direction| {
            let scaling = config.limits[direction as usize].scaling?;
            let actions = actions(scaling, &config.schedules[direction as usize], plan);
            Some(actions.under(&["autoscale", direction.name(), "schedule"]).map(|actions| Policy {
                direction,
                least_units: scaling.least_units_per_s,
                most_units: scaling.most_units_per_s,
                // 100 times 0.55 is not 55 in binary.
                target_percent: (scaling.target * 1e8).round() / 1e6,
                actions,
            }))
        });
        Ok(Self {
            index,
            provisioned_units: units(LimitKind::Provisioned),
            most_units: units(LimitKind::Maximum),
            warm_units: warm.map_or([None; 2], |warm| [warm.write, warm.read]),
            policies: [write.transpose()?, read.transpose()?],
        })
    }

    pub fn index_name(&self) -> Option<&'a str> {
        self.index.map(|index| index.name.as_str())
    }
}

impl Policy {
    pub fn side(&self) -> &'static str {
        self.direction.choose("Write", "Read")
    }

    pub fn dimension(&self, index: Option<&str>) -> String {
        format!("dynamodb:{}:{}CapacityUnits", index.map_or("table", |_| "index"), self.side())
    }

    pub fn metric(&self) -> String {
        format!("DynamoDB{}CapacityUtilization", self.side())
    }
}

/// What Application Auto Scaling calls a table or index. `table` is an expression for the table's name.
pub(super) fn resource_id(table: &str, index: Option<&str>) -> String {
    format!("table/${{{table}}}{}", index.map_or(String::new(), |index| format!("/index/{index}")))
}

/// Each attribute's name, and its `KeyType`.
pub(super) fn key_schema<'a>(
    partition_key: &'a [KeyAttribute],
    sort_key: &'a [KeyAttribute],
) -> impl Iterator<Item = (&'a str, &'static str)> {
    let roles = partition_key.iter().map(|key| (key, "HASH")).chain(sort_key.iter().map(|key| (key, "RANGE")));
    roles.map(|(key, role)| (key.name.as_str(), role))
}

/// Its `ProjectionType`, and the attributes that it lists.
pub(super) fn projection(index: &IndexSchema) -> (&'static str, &[String]) {
    match &index.projection {
        Projection::All => ("ALL", &[]),
        Projection::KeysOnly => ("KEYS_ONLY", &[]),
        Projection::Include(names) => ("INCLUDE", names),
    }
}
