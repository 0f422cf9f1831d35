//! A CloudFormation template.

use super::labels::Labels;
use super::table::{Policy, Resource, STREAM_VIEW, TTL_ATTRIBUTE, Table, key_schema, projection, resource_id};
use super::{Tool, joined, yaml};
use crate::engine::{IndexSchema, KeyAttribute};
use crate::error::{Error, Result, Under};
use crate::generated::Generated;
use serde_json::{Value, json};

pub(super) fn write(tables: &[Table<'_>]) -> Result<Generated> {
    let mut labels = Labels::new(Tool::CloudFormation);
    let own_labels = Vec::from_iter(tables.iter().map(|table| labels.of_table(table)));
    let most_replicas = tables.iter().map(|table| table.config.replicas).max().unwrap_or(0);
    let regions = Vec::from_iter((1..=most_replicas).map(|number| labels.of(&["replica region", &number.to_string()])));
    let (mut resources, mut notes) = (json!({}), Vec::new());
    for (table, label) in tables.iter().zip(own_labels) {
        check(table).under(&["tables", table.name()])?;
        let is_global = table.config.replicas > 0;
        resources[&label] = json!({
            "Type": if is_global { "AWS::DynamoDB::GlobalTable" } else { "AWS::DynamoDB::Table" },
            // A change of key or name replaces a table, and would otherwise delete its items.
            "DeletionPolicy": "Retain",
            "UpdateReplacePolicy": "Retain",
            "Properties": if is_global { global_table(table, &regions) } else { regional_table(table) },
        });
        for (index, policy) in table.policies().filter(|_| !is_global) {
            let [target, tracker] =
                ["target", "policy"].map(|kind| labels.of(&[&label, index.unwrap_or(""), policy.side(), kind]));
            resources[&target] = scalable_target(&label, index, policy);
            resources[&tracker] = scaling_policy(&tracker, &target, policy);
        }
        notes.extend(table.has_short_name().then(|| {
            format!("`{}` is too short to be a table's name, so CloudFormation will make one up.", table.name())
        }));
    }
    let parameter = |label| (label, json!({ "Type": "String", "Description": "Another region that holds a replica" }));
    let template = json!({
        "AWSTemplateFormatVersion": "2010-09-09",
        "Parameters": Value::from_iter(regions.into_iter().map(parameter)),
        "Resources": resources,
    });
    Ok(Generated { text: yaml::write(&template), notes })
}

/// Refuses what DynamoDB allows and a template cannot say.
fn check(table: &Table<'_>) -> Result<()> {
    if table.config.replicas > 0 && table.policies().any(|(_, policy)| !policy.actions.is_empty()) {
        return Err(Error::new("a global table in CloudFormation cannot have scheduled scaling")
            .fix("remove `schedule` or `replicas`, or use `--language terraform`"));
    }
    let projected = table.config.schema.indexes.iter().flat_map(|index| projection(index).1).map(String::as_str);
    match table.attributes().into_keys().chain(projected).find(|name| name.contains("{{resolve:")) {
        Some(name) => {
            Err(Error::new(format!("CloudFormation would look `{name}` up, and not take it as a name"))
                .fix("rename it"))
        }
        None => Ok(()),
    }
}

fn regional_table(table: &Table<'_>) -> Value {
    let mut properties = shape(table, |resource| {
        let ([write, read], [most_write, most_read]) = (resource.provisioned_units, resource.most_units);
        json!({
            "ProvisionedThroughput": { "WriteCapacityUnits": write, "ReadCapacityUnits": read },
            "OnDemandThroughput": { "MaxWriteRequestUnits": most_write, "MaxReadRequestUnits": most_read },
        })
    });
    properties["TableClass"] = json!(table.class());
    properties
}

/// Writes are set for all regions, and reads for each.
fn global_table(table: &Table<'_>, regions: &[String]) -> Value {
    let mut properties = shape(table, |resource| global_capacity(resource, 0));
    let replica = |region: &str| {
        let index = |it| joined([json!({ "IndexName": Resource::index_name(it) }), global_capacity(it, 1)]);
        let indexes = Vec::from_iter(table.global_indexes.iter().map(index));
        joined([
            json!({ "Region": { "Ref": region }, "TableClass": table.class() }),
            global_capacity(&table.own, 1),
            json!({ "GlobalSecondaryIndexes": indexes }),
        ])
    };
    let others = regions.iter().take(table.config.replicas as usize).map(String::as_str);
    properties["Replicas"] = ["AWS::Region"].into_iter().chain(others).map(replica).collect();
    properties
}

fn global_capacity(resource: &Resource<'_>, at: usize) -> Value {
    let (side, units) = (["Write", "Read"][at], resource.provisioned_units[at]);
    let provisioned = match &resource.policies[at] {
        None => json!({ format!("{side}CapacityUnits"): units }),
        Some(policy) => json!({ format!("{side}CapacityAutoScalingSettings"): {
            "MinCapacity": policy.least_units,
            "MaxCapacity": policy.most_units,
            "SeedCapacity": units,
            "TargetTrackingScalingPolicyConfiguration": { "TargetValue": policy.target_percent },
        } }),
    };
    json!({
        format!("{side}ProvisionedThroughputSettings"): provisioned,
        format!("{side}OnDemandThroughputSettings"): { format!("Max{side}RequestUnits"): resource.most_units[at] },
    })
}

/// What both kinds of table have, with the `capacity` of the table and of each global index.
fn shape(table: &Table<'_>, capacity: impl Fn(&Resource<'_>) -> Value) -> Value {
    let throughput = |resource: &Resource<'_>| {
        let [write, read] = resource.warm_units;
        let warm = json!({ "WarmThroughput": { "WriteUnitsPerSecond": write, "ReadUnitsPerSecond": read } });
        joined([capacity(resource), warm])
    };
    let attribute = |(name, letter)| json!({ "AttributeName": name, "AttributeType": letter });
    let global_indexes = table.global_indexes.iter().filter_map(|it| Some(joined([index(it.index?), throughput(it)])));
    let (partition_key, sort_key) = table.config.schema.keys_of(None);
    joined([
        json!({
            "TableName": (!table.has_short_name()).then(|| table.name()),
            "AttributeDefinitions": Vec::from_iter(table.attributes().into_iter().map(attribute)),
            "KeySchema": keys(partition_key, sort_key),
            "BillingMode": table.billing_mode(),
        }),
        throughput(&table.own),
        json!({
            "GlobalSecondaryIndexes": Vec::from_iter(global_indexes),
            "LocalSecondaryIndexes": Vec::from_iter(table.local_indexes().map(index)),
            "StreamSpecification": { "StreamViewType": table.has_stream().then_some(STREAM_VIEW) },
            "TimeToLiveSpecification": table.config.ttl_ns.map(|_| json!({ "AttributeName": TTL_ATTRIBUTE, "Enabled": true })),
        }),
    ])
}

fn index(index: &IndexSchema) -> Value {
    let (kind, names) = projection(index);
    json!({
        "IndexName": index.name,
        "KeySchema": keys(&index.partition_key, &index.sort_key),
        "Projection": { "ProjectionType": kind, "NonKeyAttributes": names },
    })
}

fn keys(partition_key: &[KeyAttribute], sort_key: &[KeyAttribute]) -> Value {
    key_schema(partition_key, sort_key).map(|(name, role)| json!({ "AttributeName": name, "KeyType": role })).collect()
}

fn scalable_target(table: &str, index: Option<&str>, policy: &Policy) -> Value {
    let actions = policy.actions.iter().zip(1..).map(|(action, number)| {
        json!({
            "ScheduledActionName": format!("{}-{number}", policy.direction.name()),
            "Schedule": action.cron,
            "ScalableTargetAction": { "MinCapacity": action.least_units, "MaxCapacity": action.most_units },
        })
    });
    json!({
        "Type": "AWS::ApplicationAutoScaling::ScalableTarget",
        "Properties": {
            "ServiceNamespace": "dynamodb",
            "ResourceId": { "Fn::Sub": resource_id(table, index) },
            "ScalableDimension": policy.dimension(index),
            "MinCapacity": policy.least_units,
            "MaxCapacity": policy.most_units,
            "ScheduledActions": Vec::from_iter(actions),
        },
    })
}

fn scaling_policy(name: &str, target: &str, policy: &Policy) -> Value {
    json!({
        "Type": "AWS::ApplicationAutoScaling::ScalingPolicy",
        "Properties": {
            "PolicyName": name,
            "PolicyType": "TargetTrackingScaling",
            "ScalingTargetId": { "Ref": target },
            "TargetTrackingScalingPolicyConfiguration": {
                "TargetValue": policy.target_percent,
                "PredefinedMetricSpecification": { "PredefinedMetricType": policy.metric() },
            },
        },
    })
}
