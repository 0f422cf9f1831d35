//! A plan's tables, as CloudFormation or Terraform deploys them.

mod cloudformation;
mod hcl;
mod labels;
mod schedule;
mod table;
mod terraform;
mod yaml;

use crate::error::{Result, Under};
use crate::format::{counted, duration};
use crate::generated::Generated;
use crate::plan::Plan;
use crate::quantity::seconds;
use crate::scenario::spec::ScenarioSpec;
use serde_json::Value;
use table::{TTL_ATTRIBUTE, Table};

const HEADING: &str = "\
# Written by `hotshard code`. It has only what the scenario says of these tables, so add your own backups,
# encryption and tags.
";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    CloudFormation,
    Terraform,
}

pub(super) fn write(spec: &ScenarioSpec, plan: &Plan, tool: Tool) -> Result<Generated> {
    let tables = plan
        .tables
        .iter()
        .zip(&spec.tables)
        .map(|(config, (name, own))| Table::new(config, own, plan).under(&["tables", name]));
    let tables = tables.collect::<Result<Vec<_>>>()?;
    let Generated { text, mut notes } = match tool {
        Tool::CloudFormation => cloudformation::write(&tables)?,
        Tool::Terraform => terraform::write(&tables)?,
    };
    notes.extend(tables.iter().flat_map(|table| left_to_the_user(table, plan)));
    notes.extend((!plan.shards.is_empty()).then(|| {
        "The design also puts a suffix on a key, which is the application's work. `--language python` or `typescript` \
         prints that."
            .to_owned()
    }));
    Ok(Generated { text: format!("{HEADING}{text}"), notes })
}

/// What the simulation had, and the definition alone does not bring about.
fn left_to_the_user(table: &Table<'_>, plan: &Plan) -> Vec<String> {
    let (config, name) = (table.config, table.name());
    let mut notes = Vec::from_iter(config.ttl_ns.map(|ttl_ns| {
        let life = duration(seconds(ttl_ns - plan.parameters.ttl_delay_ns));
        format!("An item of `{name}` expires only if each write sets `{TTL_ATTRIBUTE}` to {life} from then, in seconds since 1970.")
    }));
    for (index, resource) in config.resources() {
        let name = config.resource_name(index);
        notes.extend(resource.has_stated_partitions.then(|| {
            let partitions = counted(resource.partitions as f64, "partition");
            format!(
                "The scenario gives `{name}` {partitions}, which no definition can ask for. A new one may have fewer."
            )
        }));
        notes.extend(resource.schedules.iter().any(|schedule| !schedule.is_empty()).then(|| {
            format!("The schedule of `{name}` repeats, in UTC, at the times that it has in a run from {}.", plan.start)
        }));
    }
    notes
}

/// The members that a writer prints: those that are not null, and hold more than nulls.
fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(_, member)| is_given(member))
}

fn is_given(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.values().any(is_given),
        Value::Array(elements) => elements.iter().any(is_given),
        _ => !value.is_null(),
    }
}

/// A string literal of YAML and of HCL alike. All but printable ASCII is escaped, as Python does it too.
fn quoted(text: &str) -> String {
    super::Syntax::Python.text(text)
}

/// One object, with the members of all of these.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().flat_map(members).map(|(name, member)| (name, member.clone())).collect()
}
