//! What moved, what moved it, and what fails.

use crate::workspace::Workspace;
use serde_json::{Value, json};

/// 500 writes and 250 read units a second, on four partitions.
const BEFORE: &str = r#"
duration = "10s"
horizon = "0s"
tables.T = { partition_key = "pk", sort_key = "sk" }
fields.id = { kind = "uuid" }
fields.user = { kind = "uniform", count = 5000 }

[workloads.write]
op = "put"
item = { pk = "U#{user}", sk = "{id}", state = "new" }
size = { min = "200B", max = "1500B" }
rate = 350

[workloads.read]
op = "get"
pick = "write"
key = { pk = "U#{user}", sk = "{id}" }
rate = 500
"#;

/// The exit status, and the short result.
fn diff(before: &str, after: &str, flags: &str) -> (i32, Value) {
    let workspace = Workspace::with(before);
    workspace.write("after.toml", after);
    let ran = workspace.run(&format!("diff s.toml after.toml --json --short {flags}"));
    (ran.code.unwrap(), serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr)))
}

fn all(result: &Value, list: &str, key: &str) -> Value {
    result["diff"][list].as_array().unwrap_or_else(|| panic!("{result}")).iter().map(|it| it[key].clone()).collect()
}

fn lowers(path: &str) -> Value {
    json!({ "path": path, "raises": false, "by": null })
}

fn with_index(scenario: &str, key: &str) -> String {
    scenario.replace("sort_key = \"sk\" }", &format!("sort_key = \"sk\", indexes.g.partition_key = \"{key}\" }}"))
}

#[test]
fn other_random_numbers_change_nothing() {
    // A field's name seeds its values.
    let renamed = BEFORE.replace("user", "member").replace("{id}", "{key}").replace("fields.id", "fields.key");
    for after in [format!("seed = 7\n{BEFORE}"), renamed] {
        let (status, result) = diff(BEFORE, &after, "");
        assert_eq!((status, all(&result, "changes", "path")), (0, json!([])), "{result}");
    }
}

#[test]
fn of_several_edits_only_the_one_that_did_it_is_named() {
    let harmless =
        BEFORE.replace("count = 5000", "count = 6000").replace("op = \"get\"", "op = \"get\"\nretry = \"none\"");
    let (status, result) = diff(BEFORE, &harmless.replace("op = \"get\"", "op = \"get\"\nconsistent = true"), "");
    let edits = result["diff"]["edits"].as_array().unwrap();
    let causes = Vec::from_iter(edits.iter().filter(|edit| edit["effects"] != json!([])).map(|edit| &edit["path"]));
    assert_eq!((status, edits.len(), causes), (0, 3, vec![&json!("workloads.read.consistent")]), "{result}");
    let units = json!({ "path": "workloads.read.read_units_per_op", "before": 0.5, "after": 1.0 });
    assert!(result["diff"]["changes"].as_array().unwrap().contains(&units), "{result}");
}

#[test]
fn an_index_is_named_though_a_new_workload_depends_on_it() {
    let reader = "[workloads.list]\nop = 'query'\nindex = 'g'\nkey.state = 'new'\nlimit = 1\nrate = 5";
    let (status, result) = diff(BEFORE, &format!("{}{reader}", with_index(BEFORE, "state")), "--max-cost-rise 1.5");
    // 500 WCU a second on one key leave twice the load, which is over the margin.
    let after = result["diff"]["load_factor"]["after"].as_f64().unwrap();
    assert!(status == 0 && (1.8..2.3).contains(&after), "{result}");
    let index = &result["diff"]["edits"][0];
    assert_eq!((&index["path"], &index["effects"][0]), (&json!("tables.T.indexes.g"), &lowers("headroom.load_factor")));
}

#[test]
fn only_what_gets_worse_fails() {
    let hot = with_index(BEFORE, "state");
    let at = |rate: u32| hot.replace("rate = 350", &format!("rate = {rate}"));
    // A write is 1.37 WCU on average, so the one key of the index serves 730 a second.
    for (before, after, codes) in [
        (at(650), at(650), json!([])),
        (at(2000), at(2000), json!([])),
        (at(2000), at(650), json!([])),
        (at(520), at(650), json!(["headroom"])),
        (at(650), at(1200), json!(["stops-holding", "headroom", "cost"])),
        (BEFORE.to_owned(), with_index(BEFORE, "unwritten"), json!(["untested-index"])),
        (with_index(BEFORE, "unwritten"), with_index(BEFORE, "unwritten"), json!([])),
        (BEFORE.to_owned(), format!("{BEFORE}[expect]\n'cost.month_usd' = {{ max = 1 }}"), json!(["stops-holding"])),
    ] {
        let (status, result) = diff(&before, &after, "");
        assert_eq!((status == 0, all(&result, "regressions", "code")), (codes == json!([]), codes), "{result}");
    }
}

/// Another table, whose one key is asked for 2,000 WCU a second.
const FAILING_ELSEWHERE: &str =
    "[tables.U]\npartition_key = 'k'\n[workloads.ping]\nop = 'put'\ntable = 'U'\nitem.k = 'a'\nrate = 2000";

fn beside_a_failure(scenario: &str) -> String {
    format!("{}{FAILING_ELSEWHERE}", scenario.replace("\nop = ", "\ntable = 'T'\nop = "))
}

#[test]
fn an_old_failure_does_not_hide_a_new_one() {
    // 1,230 WCU a second on one key leave more headroom than the 2,000 do.
    let before = BEFORE.replace("rate = 350", "rate = 900");
    let (status, result) = diff(&beside_a_failure(&before), &beside_a_failure(&before.replace("U#{user}", "all")), "");
    assert_eq!((status, all(&result, "regressions", "code")), (1, json!(["stops-holding"])), "{result}");
    assert!(result["verdict"][0].as_str().unwrap().contains("it fails worse than before"), "{result}");
}

#[test]
fn edits_that_pull_both_ways_each_get_their_own_direction() {
    let before = beside_a_failure(BEFORE);
    let after =
        before.replace("rate = 2000", "rate = 1400").replace("\"200B\", max = \"1500B", "\"3200B\", max = \"3900B");
    let (_, result) = diff(&before, &after, "");
    let effect = |edit: &str, figure: &str| {
        let edit = result["diff"]["edits"].as_array().unwrap().iter().find(|it| it["path"] == edit).unwrap();
        edit["effects"].as_array().unwrap().iter().find(|it| it["path"] == figure).cloned().unwrap_or_default()
    };
    assert_eq!(effect("workloads.ping.rate", "headroom.load_factor")["raises"], true, "{result}");
    assert!(effect("workloads.write.size.max", "headroom.load_factor").is_null(), "{result}");
    // 600 writes a second for 730 hours, at $0.625 a million.
    let saving = effect("workloads.ping.rate", "cost.month_usd");
    assert!(saving["raises"] == false && (900.0..1070.0).contains(&saving["by"].as_f64().unwrap()), "{result}");
}

#[test]
fn a_read_that_loses_its_limit_fails_later() {
    let after = include_str!("../../../scenarios/order-history.toml");
    let after = after.split("[strategies").next().unwrap();
    let before = after.replace("op = \"query\"", "op = \"query\"\nlimit = 20");
    let (status, result) = diff(&before, after, "");
    let lead = result["verdict"][0].as_str().unwrap();
    assert!(status == 1 && lead.contains("it now fails after about 3 months"), "{lead}");
    let edit = &result["diff"]["edits"][0];
    assert!(edit["effects"].as_array().unwrap().contains(&lowers("life.fails_after_s")), "{edit}");
}

#[test]
fn a_load_that_ends_has_no_headroom_and_is_judged_by_its_whole_cost() {
    let load = "tables.T.partition_key = 'id'\nfields.id.kind = 'uuid'\n\
                workloads.load = { op = 'put', item.id = '{id}', size = '900B', count = 2000, workers = 4 }";
    let (status, result) = diff(load, &load.replace("900B", "1900B"), "");
    assert_eq!((status, all(&result, "regressions", "code")), (1, json!(["cost"])));
    assert!(result["diff"]["load_factor"]["after"].is_null());
    assert!(result["verdict"][0].as_str().unwrap().starts_with("It still holds, and the bill rises"), "{result}");
}

#[test]
fn a_change_may_add_the_strategy_that_it_is_judged_under() {
    let hot = BEFORE.replace("U#{user}", "all").replace("rate = 350", "rate = 900");
    let sharded = format!("{hot}[strategies.fix]\nshard = {{ suffix = 'computed', count = 200, from = 'id' }}");
    let (status, result) = diff(&hot, &sharded, "--strategy fix");
    let verdict = result["verdict"].to_string();
    assert!(status == 0 && verdict.contains("it now holds") && verdict.contains("The new strategy `fix`"), "{verdict}");
}
