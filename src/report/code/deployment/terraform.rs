//! Resources of Terraform's AWS provider.

use super::hcl::{block, expression};
use super::labels::Labels;
use super::table::{Policy, Resource, STREAM_VIEW, TTL_ATTRIBUTE, Table, key_schema, projection, resource_id};
use super::{Tool, joined};
use crate::engine::IndexSchema;
use crate::error::{Error, Result, Under};
use crate::generated::Generated;
use crate::metrics::DIRECTIONS;
use serde_json::{Value, json};

const TABLE: &str = "aws_dynamodb_table";
const TARGET: &str = "aws_appautoscaling_target";
/// The provider takes no lower warm throughput, even for provisioned capacity.
const LEAST_WARM_UNITS: [u64; 2] = [4000, 12_000];

pub(super) fn write(tables: &[Table<'_>]) -> Result<Generated> {
    let mut labels = Labels::new(Tool::Terraform);
    let own_labels = Vec::from_iter(tables.iter().map(|table| labels.of_table(table)));
    let most_replicas = tables.iter().map(|table| table.config.replicas).max().unwrap_or(0);
    let region = json!({ "description": "Another region that holds a replica", "type": expression("string") });
    let mut blocks =
        Vec::from_iter((1..=most_replicas).map(|it| block(&format!("variable \"{}\"", region_variable(it)), &region)));
    for (table, label) in tables.iter().zip(own_labels) {
        check_warmth(table).under(&["tables", table.name()])?;
        blocks.push(resource(TABLE, &label, &of_table(table)));
        for (index, policy) in table.policies() {
            let own_label = labels.of(&[&label, index.unwrap_or(""), policy.side()]);
            blocks.extend(scaling(&label, index, policy, &own_label, &mut labels));
        }
    }
    Ok(Generated { text: format!("\n{}", blocks.join("\n")), notes: tables.iter().flat_map(notes).collect() })
}

/// A figure that is too low for the provider is left out only where the capacity is as warm already.
fn check_warmth(table: &Table<'_>) -> Result<()> {
    for (resource, direction) in table.resources().flat_map(|it| DIRECTIONS.map(|direction| (it, direction))) {
        let (at, side) = (direction as usize, direction.name());
        let (warm, least) = (resource.warm_units[at], LEAST_WARM_UNITS[at]);
        if warm > resource.provisioned_units[at] && warm < Some(least) {
            let error = Error::new(format!("Terraform's provider takes no warm throughput under {least} {side} units"));
            let error = error.fix("raise it and run the scenario again, or use `--language cloudformation`");
            let index = resource.index_name().map_or(Vec::new(), |index| vec!["indexes", index]);
            return Err(error.under(&["warm", side]).under(&index));
        }
    }
    Ok(())
}

fn resource(kind: &str, label: &str, body: &Value) -> String {
    block(&format!("resource \"{kind}\" \"{label}\""), body)
}

fn region_variable(number: u64) -> String {
    format!("replica_region_{number}")
}

fn has_scaled_index(table: &Table<'_>) -> bool {
    table.policies().any(|(index, _)| index.is_some())
}

fn notes(table: &Table<'_>) -> impl Iterator<Item = String> {
    let name = table.name();
    let notes = [
        table.has_short_name().then(|| format!("`{name}` is too short to be a table's name, so the workspace's goes before it.")),
        has_scaled_index(table).then(|| {
            format!(
                "So that an apply does not undo auto scaling, `{name}` ignores changes to `global_secondary_index`. \
                 Take that out of `ignore_changes` while you change an index."
            )
        }),
        (table.config.replicas > 0 && table.config.resource.is_provisioned()).then(|| {
            format!("`{name}` needs its auto scaling before it can have replicas, so first apply it without its `replica` blocks.")
        }),
    ];
    notes.into_iter().flatten()
}

fn of_table(table: &Table<'_>) -> Value {
    let (schema, name) = (&table.config.schema, table.name());
    let global_index = |resource: &Resource<'_>| {
        let index = resource.index?;
        let key = |(name, role)| json!({ "attribute_name": name, "key_type": role });
        let keys = Vec::from_iter(key_schema(&index.partition_key, &index.sort_key).map(key));
        Some(joined([of_index(index), json!({ "key_schema": keys }), throughput(resource)]))
    };
    let local_index = |index| joined([of_index(index), json!({ "range_key": index.sort_key[0].name })]);
    let replica = |number| json!({ "region_name": expression(format!("var.{}", region_variable(number))) });
    let attribute = |(name, letter)| json!({ "name": name, "type": letter });
    let scaled = table.own.policies.iter().flatten().map(|policy| format!("{}_capacity", policy.direction.name()));
    let scaled = scaled.chain(has_scaled_index(table).then(|| "global_secondary_index".to_owned()));
    joined([
        json!({
            "name": if table.has_short_name() { expression(format!("\"${{terraform.workspace}}-{name}\"")) } else { name.into() },
            "hash_key": schema.partition_key.name,
            "range_key": schema.sort_key.as_ref().map(|key| &key.name),
            "attribute": Vec::from_iter(table.attributes().into_iter().map(attribute)),
            "billing_mode": table.billing_mode(),
        }),
        throughput(&table.own),
        json!({
            "table_class": table.class(),
            "stream_enabled": table.has_stream().then_some(true),
            "stream_view_type": table.has_stream().then_some(STREAM_VIEW),
            "global_secondary_index": Vec::from_iter(table.global_indexes.iter().filter_map(global_index)),
            "local_secondary_index": Vec::from_iter(table.local_indexes().map(local_index)),
            "ttl": table.config.ttl_ns.map(|_| json!({ "attribute_name": TTL_ATTRIBUTE, "enabled": true })),
            "replica": Vec::from_iter((1..=table.config.replicas).map(replica)),
            // A change of key or name replaces a table, and would otherwise delete its items.
            "lifecycle": { "prevent_destroy": true, "ignore_changes": Vec::from_iter(scaled.map(expression)) },
        }),
    ])
}

fn of_index(index: &IndexSchema) -> Value {
    let (kind, names) = projection(index);
    json!({ "name": index.name, "projection_type": kind, "non_key_attributes": names })
}

fn throughput(resource: &Resource<'_>) -> Value {
    let Resource { provisioned_units: units, most_units: most, .. } = resource;
    let warm = [0, 1].map(|at| resource.warm_units[at].filter(|&warm| warm >= LEAST_WARM_UNITS[at]));
    json!({
        "write_capacity": units[0],
        "read_capacity": units[1],
        "on_demand_throughput": { "max_write_request_units": most[0], "max_read_request_units": most[1] },
        "warm_throughput": { "write_units_per_second": warm[0], "read_units_per_second": warm[1] },
    })
}

/// A target, its policy and its scheduled actions.
fn scaling(table: &str, index: Option<&str>, policy: &Policy, label: &str, labels: &mut Labels) -> Vec<String> {
    let scaled_bounds = ["min_capacity", "max_capacity"].map(expression);
    let target = json!({
        "service_namespace": "dynamodb",
        "resource_id": expression(format!("\"{}\"", resource_id(&format!("{TABLE}.{table}.name"), index))),
        "scalable_dimension": policy.dimension(index),
        "min_capacity": policy.least_units,
        "max_capacity": policy.most_units,
        "lifecycle": { "ignore_changes": (!policy.actions.is_empty()).then_some(scaled_bounds) },
    });
    let on_target = |name: &str, own: Value| {
        let shared = ["service_namespace", "resource_id", "scalable_dimension"];
        let shared = shared.map(|argument| (argument, expression(format!("{TARGET}.{label}.{argument}"))));
        joined([json!({ "name": name }), Value::from_iter(shared), own])
    };
    let tracking = json!({
        "policy_type": "TargetTrackingScaling",
        "target_tracking_scaling_policy_configuration": {
            "target_value": policy.target_percent,
            "predefined_metric_specification": { "predefined_metric_type": policy.metric() },
        },
    });
    let actions = policy.actions.iter().zip(1..).map(|(action, number): (_, u32)| {
        let name = labels.of(&[label, &number.to_string()]);
        let bounds = json!({ "min_capacity": action.least_units, "max_capacity": action.most_units });
        let own = json!({ "schedule": action.cron, "scalable_target_action": bounds });
        resource("aws_appautoscaling_scheduled_action", &name, &on_target(&name, own))
    });
    let both =
        [resource(TARGET, label, &target), resource("aws_appautoscaling_policy", label, &on_target(label, tracking))];
    both.into_iter().chain(actions).collect()
}
