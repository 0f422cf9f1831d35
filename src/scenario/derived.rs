//! Strategies made from other strategies, and written out to be pasted.

use super::document;
use super::path::{parse_path, resource_path, write_path};
use super::spec::{ShardSpec, StrategySpec};
use super::toml_text::{inline, key_text};
use super::{Scenario, Strategy};
use crate::either::OneOr;
use crate::error::Result;
use toml::{Table, Value};

/// These say how one run of a design is made, so a pasted strategy leaves them to the command that runs it.
const NOT_OF_THE_DESIGN: [&str; 4] = ["seed", "start", "scale", "strategies"];

/// A setting's new value, or its removal.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Edit {
    pub path: Vec<String>,
    pub value: Option<Value>,
}

impl Edit {
    pub fn apply_to(&self, settings: &mut Table) -> Result<()> {
        match &self.value {
            Some(value) => document::set(settings, &self.path, value.clone())?,
            None => drop(document::remove(settings, &self.path)),
        }
        Ok(())
    }
}

impl Scenario {
    /// `strategy`, with a `set` and an `unset` that also make these edits.
    pub(crate) fn edited(&self, strategy: &Strategy, edits: &[Edit]) -> Result<Strategy> {
        let mut wanted = self.document_under(strategy)?.0;
        edits.iter().try_for_each(|edit| edit.apply_to(&mut wanted))?;
        let spec = reaching(&self.document_under(&Strategy::as_written())?.0, &wanted, &strategy.spec);
        Ok(Strategy { name: strategy.name.clone(), spec })
    }

    /// `name`, or the like of it that the scenario does not use yet.
    pub(crate) fn unused_strategy_name(&self, name: &str, also_taken: &[String]) -> String {
        let is_free = |name: &String| {
            !also_taken.contains(name) && self.document.get("strategies").and_then(|all| all.get(name)).is_none()
        };
        let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
        names.find(is_free).expect("the numbers never end")
    }

    /// A `[strategies.NAME]` table that makes the file's design this one: `strategy`, on top of [`Self::set`] and
    /// [`Self::unset`].
    pub(crate) fn paste(&self, name: &str, strategy: &Strategy) -> Result<String> {
        let mut wanted = self.document_under(strategy)?.0;
        let as_in_the_file = Self::from_text(self.file.clone(), &self.text)?;
        let mut written = as_in_the_file.document_under(&Strategy::as_written())?.0;
        // A `duration` from outside the file only shortened the search, unless the file needs one.
        let is_shortened = written.contains_key("duration") && !strategy.spec.set.contains_key("duration");
        for document in [&mut wanted, &mut written] {
            document.retain(|key, _| !(NOT_OF_THE_DESIGN.contains(&key) || is_shortened && key == "duration"));
        }
        Ok(table_text(name, &reaching(&written, &wanted, &strategy.spec)))
    }

    /// False where the file has `strategies = { ... }`, to which TOML lets nothing be added from outside.
    pub(crate) fn can_append(&self, paste: &str) -> bool {
        document::parse(&format!("{}\n{paste}", self.text)).is_ok()
    }
}

/// `spec`, with the `unset` and `set` that turn `from` into `to`.
fn reaching(from: &Table, to: &Table, spec: &StrategySpec) -> StrategySpec {
    let mut spec = StrategySpec { unset: Vec::new(), set: Default::default(), ..spec.clone() };
    add_differences(&[], Some(&from.clone().into()), &to.clone().into(), &mut spec);
    spec
}

fn add_differences(path: &[&str], from: Option<&Value>, to: &Value, spec: &mut StrategySpec) {
    match (from, to) {
        (Some(from), to) if from == to => {}
        (Some(Value::Table(from)), Value::Table(to)) => {
            let removed = from.keys().filter(|key| !to.contains_key(*key));
            spec.unset.extend(removed.map(|key| write_path(&[path, &[key.as_str()]].concat())));
            for (key, value) in to {
                add_differences(&[path, &[key.as_str()]].concat(), from.get(key), value, spec);
            }
        }
        (Some(Value::Array(from)), Value::Array(to)) if from.len() == to.len() && to.iter().all(Value::is_table) => {
            for (at, value) in to.iter().enumerate() {
                add_differences(&[path, &[at.to_string().as_str()]].concat(), from.get(at), value, spec);
            }
        }
        _ => drop(spec.set.insert(write_path(path), serde_json::to_value(to).expect("TOML is plain data"))),
    }
}

/// Makes a strategy's changes in the settings themselves, with each suffix on its table or index.
pub(crate) fn write_in(settings: &mut Table, spec: &StrategySpec) -> Result<()> {
    for path in &spec.unset {
        document::remove(settings, &parse_path(path)?);
    }
    spec.set.iter().try_for_each(|(path, value)| document::overlay(settings, path, value))?;
    for shard in spec.shard.iter().flat_map(OneOr::as_slice) {
        let only_table = || settings.get("tables")?.as_table()?.keys().next().cloned();
        let on = shard.on.clone().or_else(only_table).unwrap_or_default();
        let value = Value::try_from(ShardSpec { on: None, ..shard.clone() }).expect("a suffix is plain data");
        document::set(settings, &resource_path(&on, &["shard"]), value)?;
    }
    Ok(())
}

pub(super) fn table_text(name: &str, spec: &StrategySpec) -> String {
    fn line(key: &[&str], value: impl serde::Serialize) -> String {
        let key = Vec::from_iter(key.iter().map(|step| key_text(step))).join(".");
        format!("{key} = {}\n", inline(&Value::try_from(value).expect("a strategy is plain data")))
    }
    let mut text = format!("[{}]\n", write_path(&["strategies", name]));
    text.extend(spec.order.map(|order| line(&["order"], order)));
    text.extend(spec.shard.as_ref().map(|shard| line(&["shard"], shard)));
    text.extend((!spec.unset.is_empty()).then(|| line(&["unset"], &spec.unset)));
    text.extend(spec.set.iter().map(|(path, value)| line(&["set", path], value)));
    text.extend(spec.expect.iter().map(|(path, bounds)| line(&["expect", path], bounds)));
    text
}
