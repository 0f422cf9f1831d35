//! The result without its series, partitions and evidence, for a script or an agent to read whole.

use crate::study::Results;
use serde_json::{Map, Value, json};

/// What is kept of each run, by the same paths as in the whole result. `*` is every name or position.
const OF_A_RUN: [&str; 14] = [
    "scenario|strategy|holds|is_estimated|expectations|notes",
    "problems.*.code|subject|message",
    "life.horizon_s|fails_after_s",
    "findings.*.code|subject|message|advice|casts_doubt",
    "cost.run_usd|month_usd|once_usd|cheapest",
    "cost.storage.gb|year_gb|year_month_usd",
    "workloads.*.offered|failed_share|throttled_share|requests_per_op|read_units_per_op|write_units_per_op",
    "workloads.*.latency_ms.p99",
    "resources.*.partition_count",
    "resources.*.write_skew|read_skew.peak_utilisation",
    "shards.*.on|suffix|count|from|only",
    "assumptions.*.name|value",
    "workloads.*.finished_s",
    "resources.*.built_s",
];
/// A saved result has a `version`, and this is not one. A sweep's answer is its `recommendation`.
const LEFT_OUT: [&str; 3] = ["version", "runs", "sweep"];

pub(super) fn of(results: &Results, whole: Value) -> Value {
    let paths = OF_A_RUN.map(|path| Vec::from_iter(path.split('.')));
    let paths = Vec::from_iter(paths.iter().map(Vec::as_slice));
    let runs = whole["runs"].as_array().into_iter().flatten().map(|run| kept(run, &paths));
    let mut short =
        Map::from_iter([("verdict".to_owned(), json!(results.verdict())), ("runs".to_owned(), Value::from_iter(runs))]);
    let others = whole.as_object().into_iter().flatten().filter(|(key, _)| !LEFT_OUT.contains(&key.as_str()));
    short.extend(others.map(|(key, value)| (key.clone(), value.clone())));
    short.into()
}

fn kept(value: &Value, paths: &[&[&str]]) -> Value {
    if paths.iter().any(|path| path.is_empty()) {
        return value.clone();
    }
    let under = |key: &str| {
        let leading_there = paths.iter().filter(|path| path[0].split('|').any(|name| name == "*" || name == key));
        Vec::from_iter(leading_there.map(|path| &path[1..]))
    };
    match value {
        Value::Array(list) => list.iter().map(|entry| kept(entry, &under("*"))).collect(),
        Value::Object(members) => {
            let wanted = members.iter().map(|(key, member)| (key, member, under(key))).filter(|it| !it.2.is_empty());
            Value::Object(wanted.map(|(key, member, paths)| (key.clone(), kept(member, &paths))).collect())
        }
        other => other.clone(),
    }
}
