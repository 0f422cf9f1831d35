//! The names that resources have within a file.

use super::Tool;
use super::table::Table;
use crate::format::capitalised;
use std::collections::HashSet;

pub(super) struct Labels {
    tool: Tool,
    taken: HashSet<String>,
}

impl Labels {
    pub fn new(tool: Tool) -> Self {
        Self { tool, taken: HashSet::new() }
    }

    /// A table that cannot have its name has it as its label, which is then what `init` calls it.
    pub fn of_table(&mut self, table: &Table<'_>) -> String {
        let name = table.name();
        let is_label = name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric);
        if table.has_short_name() && is_label { self.take(name.to_owned()) } else { self.of(&[name]) }
    }

    /// `OrdersWriteTarget` or `orders_write_target`.
    pub fn of(&mut self, parts: &[&str]) -> String {
        let words = parts.iter().flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()));
        let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if words.first().is_none_or(|word| !word.starts_with(char::is_alphabetic)) {
            words.insert(0, "table");
        }
        self.take(match self.tool {
            Tool::CloudFormation => words.into_iter().map(capitalised).collect(),
            Tool::Terraform => words.join("_").to_lowercase(),
        })
    }

    fn take(&mut self, mut label: String) -> String {
        // CloudFormation allows 255 characters.
        label.truncate(240);
        let mut labels = std::iter::once(label.clone()).chain((2..).map(|number| format!("{label}{number}")));
        labels.find(|label| self.taken.insert(label.clone())).unwrap_or_default()
    }
}
