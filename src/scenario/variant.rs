//! For a front end with controls: a strategy's settings, and a strategy that differs from it in a few.

use super::derived::{Edit, table_text, write_in};
use super::path::{parse_path, resource_path};
use super::spec::ShardSpec;
use super::{Scenario, document};
use crate::error::Result;

impl Scenario {
    /// The names of the file's strategies, or else `as-written`.
    pub fn strategy_names(&self) -> Result<Vec<String>> {
        Ok(self.default_strategies(false)?.into_iter().map(|strategy| strategy.name).collect())
    }

    /// The settings in force under a strategy, in the shape of the file. Definitions are read in, and each suffix is
    /// the `shard` of its table or index. A model has no strategies, and gives its own settings.
    pub fn settings(&self, strategy: &str) -> Result<serde_json::Value> {
        let mut settings = self.document()?;
        if !self.is_model() {
            let mut strategy = self.strategy(strategy)?;
            settings = self.document_under(&strategy).map_err(|error| self.locate_under(error, &strategy))?.0;
            (strategy.spec.set, strategy.spec.unset) = Default::default();
            write_in(&mut settings, &strategy.spec)?;
        }
        Ok(serde_json::to_value(settings).expect("TOML is plain data"))
    }

    /// A `[strategies.NAME]` table: `strategy` with some of its [`settings`](Self::settings) changed. Each change is a
    /// path and a value as for [`Self::set`], or no value to remove it. Under a new name it has no expectations.
    pub fn variant(&self, strategy: &str, name: &str, changes: &[(String, Option<String>)]) -> Result<String> {
        let mut base = self.strategy(strategy)?;
        if name != strategy {
            base.spec.expect.clear();
        }
        let tables = self.spec_under(&base)?.tables;
        let resources = Vec::from_iter(tables.iter().flat_map(|(name, table)| {
            std::iter::once(name.clone()).chain(table.indexes.keys().map(move |index| format!("{name}/{index}")))
        }));
        let mut shards = base.shards().to_vec();
        let mut edits = Vec::new();
        for (path, value) in changes {
            let (path, value) = (parse_path(path)?, value.as_deref().map(document::parse_value));
            let sharded = resources.iter().find(|name| resource_path(name, &["shard"]) == path);
            shards.retain(|shard| shard.on.as_ref().or(resources.first()) != sharded);
            match (sharded, value) {
                (Some(resource), Some(toml::Value::Table(shard))) => {
                    let on = (resources.len() > 1).then(|| resource.clone());
                    shards.push(ShardSpec { on, ..document::read(shard)? });
                }
                (_, value) => edits.push(Edit { path, value }),
            }
        }
        base.set_shards(shards);
        Ok(table_text(name, &self.edited(&base, &edits)?.spec))
    }
}

#[cfg(test)]
mod tests {
    use crate::Scenario;

    const TEXT: &str = r#"
        duration = "1s"
        tables.A = { partition_key = "id", shard = { suffix = "random", count = 4 } }
        tables.B = { partition_key = "id" }
        workloads.add = { op = "put", table = "A", item = { id = "1" }, rate = 1 }
        strategies.wide.shard = { suffix = "random", count = 8, on = "B" }
        strategies.wide.expect."workloads.add.throttled" = 0
    "#;

    #[test]
    fn a_variant_changes_only_what_it_is_given() {
        let changes = [("tables.A.shard".into(), None), ("tables.B.warm.write".into(), Some("9000".into()))];
        let paste = Scenario::parse(TEXT).unwrap().variant("wide", "mine", &changes).unwrap();
        assert!(!paste.contains("expect"), "{paste}");
        let tables = &Scenario::parse(&format!("{TEXT}\n{paste}")).unwrap().settings("mine").unwrap()["tables"];
        assert!(tables["A"]["shard"].is_null());
        assert_eq!(tables["B"]["shard"]["count"], 8);
        assert_eq!(tables["B"]["warm"]["write"], 9000);
    }

    #[test]
    fn a_new_suffix_takes_the_place_of_the_old_one() {
        let changes = [("tables.B.shard".into(), Some(r#"{ suffix = "random", count = 2 }"#.into()))];
        let paste = Scenario::parse(TEXT).unwrap().variant("wide", "mine", &changes).unwrap();
        assert_eq!(paste, "[strategies.mine]\nshard = { suffix = \"random\", count = 2, on = \"B\" }\n");
    }
}
