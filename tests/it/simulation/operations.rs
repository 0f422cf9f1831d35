//! What operations cost and return when they are sent through a run.

use super::{assert_near, has_note, run};
use hotshard::results::WorkloadResult;

/// Runs one operation against 100 items of 1 KB under the key `a`, of which every tenth is of kind 1.
fn once(operation: &str, settings: &[&str]) -> WorkloadResult {
    let scenario = format!(
        r#"
        fields.kind = {{ kind = "sequence", count = 10 }}
        workloads.items = {{ op = "put", item = {{ pk = "a", sk = "{{n:03}}", kind = "{{kind}}", rank = "{{id}}" }}, size = "1KB", count = 100, preload = true }}
        workloads.op = {{ {operation}, workers = 1, count = 1 }}
        "#
    );
    run(&scenario, settings).workloads["op"].clone()
}

#[test]
fn every_sort_condition_returns_its_range() {
    for (condition, count) in [
        (r#"eq = "050""#, 1),
        (r#"lt = "050""#, 49),
        (r#"le = "050""#, 50),
        (r#"gt = "050""#, 50),
        (r#"ge = "050""#, 51),
        (r#"between = ["010", "019"]"#, 10),
        (r#"begins_with = "00""#, 9),
    ] {
        assert_eq!(
            once(&format!(r#"op = "query", key = {{ pk = "a" }}, sort = {{ {condition} }}"#), &[]).items_returned,
            count,
            "{condition}"
        );
    }
}

#[test]
fn a_limit_under_a_filter_is_the_items_wanted_in_all() {
    // The fifth match is item 41, on the ninth page of five; each page is 5 KB, or one unit.
    let read = once(r#"op = "query", key = { pk = "a" }, filter = { kind = "1" }, limit = 5"#, &[]);
    assert_eq!((read.items_returned, read.requests, read.items_read, read.read_units), (5, 9, 45, 9.0));
}

#[test]
fn a_local_index_pays_to_fetch_what_it_lacks() {
    let index = [r#"tables.T.indexes.l={ kind = "local", sort_key = "rank", projection = "keys-only" }"#];
    // 100 entries of 48 bytes are two blocks, and each item fetched is one more.
    assert_eq!(once(r#"op = "query", index = "l", key = { pk = "a" }, consistent = true"#, &index).read_units, 2.0);
    assert_eq!(
        once(r#"op = "query", index = "l", key = { pk = "a" }, consistent = true, filter = { kind = "1" }"#, &index)
            .read_units,
        102.0
    );
}

#[test]
fn an_index_with_several_key_attributes_is_queried_from_the_left() {
    let index = [
        r#"tables.T.indexes.m={ partition_key = ["pk", "other"], sort_key = ["kind", "sk"] }"#,
        "workloads.items.item.other=b",
    ];
    let count = |sort: &str| {
        once(&format!(r#"op = "query", index = "m", key = {{ pk = "a", other = "b" }}, sort = {{ {sort} }}"#), &index)
            .items_returned
    };
    assert_eq!([count(r#"eq = "1""#), count(r#"begins_with = "1""#), count(r#"gt = ["1", "050"]"#)], [10, 20, 5]);
}

#[test]
fn a_failed_condition_pays_and_counts_as_answered() {
    let put = once(r#"op = "put", item = { pk = "a", sk = "001" }, condition = "not-exists""#, &[]);
    assert_eq!((put.succeeded, put.conditions_failed, put.write_units, put.items_written), (1, 1, 1.0, 0));
}

#[test]
fn an_overwrite_pays_for_the_larger_item() {
    let scenario = r#"
        workloads.big = { op = "put", item = { pk = "{n}", sk = "s" }, size = "3KB", count = 10, preload = true }
        workloads.small = { op = "put", item = { pk = "{n}", sk = "s" }, size = "100B", count = 20, rate = 100 }
    "#;
    let workload = &run(scenario, &[]).workloads["small"];
    assert_eq!((workload.write_units, workload.overwrites), (10.0 * 3.0 + 10.0, Some(10)));
}

#[test]
fn a_repeated_put_costs_its_index_nothing_and_the_result_says_so() {
    let scenario = r#"workloads.w = { op = "put", item = { pk = "a", sk = "s", g = "x" }, count = 10, rate = 100 }"#;
    let result = run(scenario, &["tables.T.indexes.g.partition_key=g"]);
    assert_eq!(result.workloads["w"].write_units, 11.0);
    assert!(has_note(&result, "9 puts of `w` repeated an item exactly"));
}

#[test]
fn a_transaction_is_all_or_nothing_at_double_the_cost() {
    let scenario = r#"
        workloads.read = { op = "transact-get", actions = [{ op = "get", key = { pk = "a", sk = "s" } }, { op = "get", key = { pk = "b", sk = "s" } }], workers = 1, count = 1, after = "w" }
        [workloads.w]
        op = "transact-write"
        actions = [{ op = "put", item = { pk = "a", sk = "s" } }, { op = "check", key = { pk = "b", sk = "s" }, condition = "exists" }]
        workers = 1
        count = 1
    "#;
    for (condition, stored) in [("exists", 0), ("not-exists", 1)] {
        let workloads = run(scenario, &[&format!("workloads.w.actions.1.condition={condition}")]).workloads;
        assert_eq!(
            (workloads["w"].write_units, workloads["read"].read_units, workloads["read"].items_returned),
            (4.0, 4.0, stored)
        );
    }
    let twice = run(scenario, &["workloads.w.actions.1.key.pk=a"]);
    assert!(twice.workloads["w"].failed == 1 && has_note(&twice, "named one item twice"));
}

#[test]
fn one_refused_item_cancels_a_transaction_and_the_other_still_pays() {
    let scenario = r#"
        duration = "10s"
        workloads.w = { op = "transact-write", actions = [{ op = "put", item = { pk = "{id}", sk = "s" } }, { op = "put", table = "Hot", item = { pk = "hot" } }], table = "T", rate = 1000, arrivals = "even", retry = "none" }
    "#;
    let resources = run(scenario, &["tables.Hot.partition_key=pk"]).resources;
    assert_near(resources["Hot"].write_units, 11_000.0, 2.0);
    assert_eq!(resources["T"].write_units, 20_000.0);
}

#[test]
fn follow_ups_can_be_batched_and_nested() {
    let get = r#"op = "get", key = { pk = "{item.pk}", sk = "{item.sk}" }"#;
    let requests = |then: &str| {
        once(&format!(r#"op = "query", key = {{ pk = "a" }}, limit = 30, then = {{ {then} }}"#), &[]).requests
    };
    assert_eq!(requests(get), 1 + 30);
    assert_eq!(requests(&format!("{get}, batch = 20")), 1 + 2);
    assert_eq!(
        requests(&format!(
            r#"{get}, batch = 30, then = {{ op = "delete", key = {{ pk = "a", sk = "{{item.sk}}" }}, batch = 25 }}"#
        )),
        1 + 1 + 2
    );
}

#[test]
fn each_covers_every_combination() {
    let read =
        once(r#"op = "get", key = { pk = "{key}", sk = "{n:03}" }, each = { key = ["a", "b"], n = [1, 2, 500] }"#, &[]);
    assert_eq!((read.requests, read.items_returned), (6, 2));
}

#[test]
fn every_attribute_type_adds_its_size() {
    let item = r#"{ pk = "a", sk = "b", n = 123, t = true, z = { NULL = true }, l = ["xy", 1], m = { k = "v" }, ss = { SS = ["a", "bc"] }, ns = { NS = [1, "{n}00"] }, b = { B = "abc" } }"#;
    let sizes = [3, 3, 1 + 3, 1 + 1, 1 + 1, 1 + 3 + 3 + 3, 1 + 3 + 3, 2 + 3, 2 + 2 + 2, 1 + 3];
    assert_eq!(
        once(&format!(r#"op = "put", item = {item}"#), &[]).mean_written_bytes,
        f64::from(sizes.iter().sum::<i32>())
    );
}

#[test]
fn a_scans_cost_is_shared_among_the_partitions_that_it_crosses() {
    let scenario = r#"
        workloads.items = { op = "put", item = { pk = "{id}", sk = "s" }, size = "200B", count = 4096, preload = true }
        workloads.r = { op = "scan", workers = 1, count = 1 }
    "#;
    let table = &run(scenario, &[]).resources["T"];
    assert_eq!(table.read_units, 100.0);
    table.partitions.iter().for_each(|partition| assert_near(partition.read_units, 25.0, 3.0));
}

#[test]
fn an_index_that_nothing_writes_is_untested() {
    let scenario = r#"workloads.w = { op = "put", item = { pk = "{id}", sk = "s", tenant = "a" }, count = 5 }"#;
    let is_noted = |key: &str| {
        let run = run(scenario, &[&format!("tables.T.indexes.g.partition_key={key}")]);
        run.findings.iter().any(|it| it.code == "untested-index" && it.message.contains(&format!("`{key}`")))
    };
    assert!(is_noted("Tenant") && !is_noted("tenant"));
}

#[test]
fn an_update_that_sets_a_picked_time_is_noted() {
    let scenario = r#"
        tables.T.indexes.g = { partition_key = "pk", sort_key = "seen" }
        fields.then = { kind = "time", format = "%T%.3f" }
        fields.now = { kind = "time", format = "%T%.3f" }
        workloads.w = { op = "put", item = { pk = "{id}", sk = "s", seen = "{then}" }, count = 5 }
        workloads.u = { op = "update", pick = "w", after = "w", key = { pk = "{id}", sk = "s" }, count = 5 }
    "#;
    let table = r#"tables.T.partition_key = "pk"
        tables.T.sort_key = "sk"
        fields.id = { kind = "uuid" }"#;
    // A moved index entry is a delete and a put, beside the table's own unit.
    for (field, units, is_noted) in [("then", 1.0, true), ("now", 3.0, false)] {
        let set = format!(r#"workloads.u.set.seen="{{{field}}}""#);
        let run = super::run_with(&format!("{table}{scenario}"), "as-written", &[&set]);
        assert_eq!(
            (run.workloads["u"].write_units_per_op, super::has_note(&run, "picked operation")),
            (units, is_noted)
        );
    }
}
