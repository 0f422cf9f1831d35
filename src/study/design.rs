//! One scenario under one strategy, ready to be run and judged.

use crate::either::OneOr;
use crate::error::Result;
use crate::plan::Plan;
use crate::scenario::spec::{ScenarioSpec, ShardSpec};
use crate::scenario::{Scenario, Strategy};

#[derive(Clone)]
pub(super) struct Design {
    pub scenario: Scenario,
    pub strategy: Strategy,
    /// The settings in force under the strategy.
    pub spec: ScenarioSpec,
    pub plan: Plan,
}

impl Design {
    /// Each suffix that it ends up with, with its `on` filled in.
    pub fn shards_in_force(&self) -> Vec<ShardSpec> {
        let only_table = &self.plan.tables[0].schema.name;
        let own = self.strategy.shards().iter().map(|shard| on_or(shard, only_table));
        let all: Vec<ShardSpec> = written_shards(&self.spec).into_iter().chain(own).collect();
        let last_on = |resource: &String| all.iter().rfind(|shard| shard.on.as_ref() == Some(resource)).cloned();
        self.plan.shards.iter().filter_map(|shard| last_on(&shard.summary.on)).collect()
    }

    /// The same design with each key in one piece.
    pub fn with_one_shard(&self) -> Result<Self> {
        let single = |shard: ShardSpec| ShardSpec { count: shard.count.map(|_| 1), ..shard };
        let mut strategy = self.strategy.clone();
        strategy.set_shards(self.shards_in_force().into_iter().map(single).collect());
        Self::new(&self.scenario, strategy)
    }
}

/// The `shard` settings of tables and indexes, with their `on` filled in.
pub(super) fn written_shards(spec: &ScenarioSpec) -> Vec<ShardSpec> {
    let mut found = Vec::new();
    for (name, table) in &spec.tables {
        let of_indexes = table.indexes.iter().map(|(index, settings)| (format!("{name}/{index}"), &settings.shard));
        for (resource, shards) in [(name.clone(), &table.shard)].into_iter().chain(of_indexes) {
            found.extend(shards.iter().flat_map(OneOr::as_slice).map(|shard| on_or(shard, &resource)));
        }
    }
    found
}

fn on_or(shard: &ShardSpec, resource: &str) -> ShardSpec {
    ShardSpec { on: shard.on.clone().or_else(|| Some(resource.to_owned())), ..shard.clone() }
}
