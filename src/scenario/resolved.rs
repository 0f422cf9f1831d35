//! A scenario's settings in one piece, so that two versions of it can be compared.

use super::{Scenario, Strategy};
use crate::error::Result;
use toml::{Table, Value};

impl Scenario {
    /// The settings in force under a strategy, with each `from` read in. Of the strategies, only the order and the suffixes
    /// of this one are left.
    pub(crate) fn resolved(&self, strategy: &Strategy) -> Result<Table> {
        let (mut document, _) = self.document_under(strategy).map_err(|error| self.locate_under(error, strategy))?;
        for table in entries(&mut document, "tables") {
            table.remove("from");
        }
        if let Some(Value::Table(strategies)) = document.get_mut("strategies") {
            strategies
                .retain(|name, _| strategy.name.split('+').any(|part| part.trim() == name) || name == strategy.name);
        }
        for own in entries(&mut document, "strategies") {
            own.retain(|key, _| !matches!(key, "set" | "unset"));
        }
        Ok(document)
    }
}

fn entries<'a>(document: &'a mut Table, section: &str) -> impl Iterator<Item = &'a mut Table> {
    let all = document.get_mut(section).and_then(Value::as_table_mut).into_iter().flatten();
    all.filter_map(|(_, entry)| entry.as_table_mut())
}
