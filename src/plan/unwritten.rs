//! Indexes that stay empty. One whose key is misspelt, or that the scenario has not caught up with, is valid and free.

use super::{Op, Plan, Step, uses_of};
use crate::engine::KeyAttribute;

pub(crate) struct UnwrittenIndex {
    /// As `Table/index`.
    pub name: String,
    /// One of its key attributes that nothing writes.
    pub attribute: String,
}

impl UnwrittenIndex {
    /// Before a run.
    pub fn warning(&self) -> String {
        format!(
            "No workload writes `{}`, so the index `{}` stays empty and costs nothing here.",
            self.attribute, self.name
        )
    }

    /// After one.
    pub fn sentence(&self) -> String {
        format!("The index `{}` was not tested, since no workload writes `{}`.", self.name, self.attribute)
    }
}

impl Plan {
    /// In a table that is only read, an index that is read too is taken as tested.
    pub fn unwritten_indexes(&self) -> Vec<UnwrittenIndex> {
        let mut found = Vec::new();
        for (table, config) in self.tables.iter().enumerate() {
            let uses = uses_of(&self.workloads, table);
            let steps = || uses.iter().map(|&(_, step)| step);
            let writes = || steps().filter(|step| matches!(step.op, Op::Put | Op::Update));
            let is_written = |key: &KeyAttribute| {
                writes().any(|step: &Step| step.attributes.iter().chain(&step.set).any(|it| it.name == key.name))
            };
            for (position, index) in config.schema.indexes.iter().enumerate() {
                let is_only_read = writes().next().is_none() && steps().any(|step| step.index == Some(position));
                let missing = index.keys().find(|key| !is_written(key)).filter(|_| !is_only_read);
                let name = config.resource_name(Some(position));
                found.extend(missing.map(|key| UnwrittenIndex { name, attribute: key.name.clone() }));
            }
        }
        found
    }
}
