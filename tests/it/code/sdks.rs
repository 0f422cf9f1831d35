//! The modules, run with the real SDKs against a dynalite on this machine.

use super::design::{self, STRATEGIES, TABLE, TENANT, TENANTS};
use super::drivers::{self, Driver, call, case};
use crate::dynalite::client::Dynalite;
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[test]
#[ignore = "needs dynalite, and python3 with boto3 and mypy"]
fn the_python_module_is_typed_and_agrees_with_the_simulator() {
    exercise(Driver::Python);
}

#[test]
#[ignore = "needs dynalite, and node with tests/node's packages"]
fn the_typescript_module_is_typed_and_agrees_with_the_simulator() {
    exercise(Driver::TypeScript);
}

/// Each read, as the modules take it and as DynamoDB does.
fn queries() -> Vec<(Value, Value, &'static str)> {
    let (whale, open) = (json!({ TENANT: TENANTS[0] }), json!({ "status": "open" }));
    vec![
        (whale.clone(), json!({ "limit": 10, "pageSize": 10 }), ""),
        (whale.clone(), json!({ "pageSize": 4 }), ""),
        (whale.clone(), json!({ "limit": 25, "pageSize": 2, "descending": true, "consistent": true }), ""),
        (whale.clone(), json!({ "sort": ["begins_with", "ORDER#🔥"], "limit": 7 }), " AND begins_with(#s, :0)"),
        (whale, json!({ "sort": [">=", "ORDER#é"], "descending": true }), " AND #s >= :0"),
        (json!({ TENANT: TENANTS[1] }), json!({}), ""),
        (json!({ TENANT: "nobody" }), json!({ "limit": 3 }), ""),
        (open.clone(), json!({ "index": "by-status", "limit": 30, "pageSize": 3 }), ""),
        (
            open,
            json!({ "index": "by-status", "sort": ["between", 8, 101], "descending": true }),
            " AND #s BETWEEN :0 AND :1",
        ),
        (json!({ "id": "ORDER#a0" }), json!({ "index": "inverted" }), ""),
    ]
}

fn exercise(driver: Driver) {
    let workspace = &design::workspace();
    driver.lint(workspace, &driver.prepare(workspace, &STRATEGIES.map(|(strategy, _)| strategy)));
    let (dynalite, rows) = (Dynalite::from_environment(), design::rows());
    let table_of = |name: &str| format!("{driver:?}-{}-{name}", std::process::id());
    let unsharded = table_of("unsharded");
    create(&dynalite, &unsharded);
    for (item, _) in &rows {
        dynalite.call("PutItem", &json!({ "TableName": unsharded, "Item": each(item, typed) }));
    }
    let (item, batch) = &rows[2];
    let key = json!({ TENANT: item[TENANT], "id": item["id"] });
    let mut calls: Vec<Value> =
        rows.iter().map(|(item, batch)| call("put", item, json!({ "fields": { "batch": batch } }))).collect();
    calls.extend([
        call("get", &key, json!({})),
        call("get", &key, json!({ "fields": { "batch": batch } })),
        call("get", &json!({ TENANT: TENANTS[0], "id": "ORDER#none" }), json!({})),
        call("storedKey", &key, json!({})),
    ]);
    calls.extend(queries().into_iter().map(|(key, options, _)| call("query", &key, options)));
    let cases = STRATEGIES.iter().enumerate().map(|(number, (strategy, _))| {
        create(&dynalite, &table_of(strategy));
        case(number, TABLE, &table_of(strategy), calls.clone())
    });
    let answers = driver.run(workspace, cases);

    assert_eq!(answers.len(), STRATEGIES.len());
    for ((strategy, get_requests), answers) in STRATEGIES.into_iter().zip(answers) {
        let (table, run) =
            (table_of(strategy), workspace.json(&format!("run s.toml --strategy {strategy}"))["runs"][0].take());
        assert_placed_as_simulated(&dynalite, &table, &run);
        let [blind, knowing, missing, stored_key, read @ ..] = &answers[rows.len()..] else { panic!("{answers:?}") };
        assert_eq!(
            [&blind["result"], &knowing["result"], &missing["result"]],
            [item, item, &Value::Null],
            "{strategy}"
        );
        assert_eq!(blind["requests"], get_requests, "{strategy}");
        assert_eq!(knowing["requests"], if strategy == "from-outside" { 1 } else { get_requests }, "{strategy}");
        let found = dynalite.call("GetItem", &json!({ "TableName": table, "Key": each(&stored_key["result"], typed) }));
        assert_eq!(found["Item"]["id"]["S"], item["id"], "{strategy}");

        assert_eq!(read.len(), queries().len());
        for ((key, options, test), answer) in queries().into_iter().zip(read) {
            assert_eq!(answer["result"], query(&dynalite, &unsharded, &key, &options, test), "{strategy}: {options}");
        }
        // No shard can run out of its first page of ten before ten items are merged.
        let shards = run["shards"].as_array().unwrap().iter().find(|shard| shard["on"] == TABLE);
        assert_eq!(read[0]["requests"], shards.map_or(json!(1), |shard| shard["count"].clone()), "{strategy}");
        dynalite.call("DeleteTable", &json!({ "TableName": table }));
    }
    dynalite.call("DeleteTable", &json!({ "TableName": unsharded }));
}

/// The same stored keys and, unless the suffix is random, the same number of items under each.
fn assert_placed_as_simulated(dynalite: &Dynalite, table: &str, run: &Value) {
    let items = dynalite.call("Scan", &json!({ "TableName": table }))["Items"].take();
    let items = items.as_array().unwrap();
    let is_random = run["shards"][0]["suffix"] == "random";
    for (resource, attribute) in [(TABLE.to_owned(), TENANT), (format!("{TABLE}/by-status"), "status")] {
        let mut stored = BTreeMap::new();
        items.iter().for_each(|item| *stored.entry(item[attribute]["S"].as_str().unwrap()).or_insert(0.0) += 1.0);
        let keys = run["resources"][&resource]["hot_keys"]["write"].as_array().unwrap().iter();
        let simulated: BTreeMap<&str, f64> = keys
            .map(|key| (key["key"].as_str().unwrap(), (key["share"].as_f64().unwrap() * items.len() as f64).round()))
            .collect();
        assert!(
            stored.keys().eq(simulated.keys()) && (is_random || stored == simulated),
            "{table}: {stored:?}, {simulated:?}"
        );
    }
}

fn create(dynalite: &Dynalite, table: &str) {
    let key = |hash, range| json!([{ "AttributeName": hash, "KeyType": "HASH" }, { "AttributeName": range, "KeyType": "RANGE" }]);
    let index = |name, key| json!({ "IndexName": name, "KeySchema": key, "Projection": { "ProjectionType": "ALL" } });
    let attributes = [(TENANT, "S"), ("id", "S"), ("status", "S"), ("rank", "N")];
    let request = json!({
        "TableName": table,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": attributes.map(|(name, kind)| json!({ "AttributeName": name, "AttributeType": kind })),
        "KeySchema": key(TENANT, "id"),
        "GlobalSecondaryIndexes": [index("by-status", key("status", "rank")), index("inverted", key("id", TENANT))],
    });
    drivers::create(dynalite, &request);
}

fn query(dynalite: &Dynalite, table: &str, key: &Value, options: &Value, test: &str) -> Value {
    let (name, value) = key.as_object().unwrap().iter().next().unwrap();
    let mut request = json!({
        "TableName": table,
        "KeyConditionExpression": format!("#k = :k{test}"),
        "ExpressionAttributeNames": { "#k": name },
        "ExpressionAttributeValues": { ":k": typed(value) },
        "ScanIndexForward": options["descending"] != true,
    });
    for (position, bound) in options["sort"].as_array().into_iter().flatten().skip(1).enumerate() {
        request["ExpressionAttributeNames"]["#s"] = json!(if options["index"].is_null() { "id" } else { "rank" });
        request["ExpressionAttributeValues"][format!(":{position}")] = typed(bound);
    }
    for (from, to) in
        [("index", "IndexName"), ("limit", "Limit")].into_iter().filter(|(from, _)| !options[from].is_null())
    {
        request[to] = options[from].clone();
    }
    dynalite.call("Query", &request)["Items"].as_array().unwrap().iter().map(|item| each(item, untyped)).collect()
}

fn each(item: &Value, change: fn(&Value) -> Value) -> Value {
    item.as_object().unwrap().iter().map(|(name, value)| (name, change(value))).collect()
}

fn typed(value: &Value) -> Value {
    if value.is_string() { json!({ "S": value }) } else { json!({ "N": value.to_string() }) }
}

fn untyped(value: &Value) -> Value {
    value["N"].as_str().map_or_else(|| value["S"].clone(), |number| number.parse().unwrap())
}
