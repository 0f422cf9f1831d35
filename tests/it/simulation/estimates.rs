//! The estimate against the exact store: each design is run as it is, and again with almost no memory.

#[path = "../../../benches/estimates/designs.rs"]
mod designs;

use super::{TABLE, assert_near, has_note, run, run_with, try_run};
use designs::{compare, design};
use hotshard::results::RunResult;

fn assert_agrees(design: &str) -> bool {
    let comparison = compare(design).unwrap();
    assert!(comparison.is_verdict_same && comparison.error <= 0.1, "{}\n{design}", comparison.worst);
    comparison.is_estimated
}

#[test]
fn varied_designs_have_the_exact_runs_verdict_and_figures() {
    let estimated_count = (0..24).filter(|&seed| assert_agrees(&design(seed))).count();
    assert!(estimated_count >= 20, "{estimated_count}");
}

#[test]
fn a_put_takes_the_item_that_it_replaces_out_of_an_index() {
    let design = r#"
        duration = "10s"
        fields.id = { kind = "uuid" }
        tables.T = { partition_key = "id", warm = { write = 40000 }, indexes.open = { partition_key = "state" } }
        [workloads]
        fill = { op = "put", item = { id = "{id}", state = "open" }, count = 5000, preload = true }
        close = { op = "put", pick = { from = "fill", mode = "once" }, item = { id = "{id}" }, rate = 500, count = 2000 }
        list = { op = "query", index = "open", key = { state = "open" }, after = "close", workers = 1, count = 1 }
    "#;
    let run = run_with(design, "as-written", &["limits.memory=100KB"]);
    assert!(run.is_estimated);
    assert_eq!(run.workloads["list"].items_read, 5000 - 2000);
}

#[test]
fn a_sample_stands_in_for_large_shards_but_not_for_a_narrow_range() {
    let design = r#"
        duration = "60s"
        horizon = "0s"
        fields.id = { kind = "uuid" }
        tables.T = { partition_key = "pk", sort_key = "id", warm = { read = 40000 }, shard = { suffix = "computed", count = 4 } }
        [workloads]
        fill = { op = "put", item = { pk = "all", id = "{id}" }, size = "100B", count = 200_000, preload = true }
        whole = { op = "query", key.pk = "all", workers = 1, count = 1 }
        half = { op = "query", key.pk = "all", sort = { lt = "8" }, descending = true, workers = 1, count = 1 }
        one = { op = "query", key.pk = "all", sort = { eq = "{id}" }, pick = "fill", workers = 1, count = 50 }
    "#;
    let run = run_with(design, "as-written", &["limits.memory=100KB"]);
    assert!(run.is_estimated);
    assert_near(run.workloads["whole"].items_read as f64, 200_000.0, 2000.0);
    assert_near(run.workloads["half"].items_read as f64, 100_000.0, 2000.0);
    assert_eq!(run.workloads["one"].items_read, 50);
}

fn estimated(workloads: &str) -> RunResult {
    let run = run(workloads, &["limits.memory=100KB"]);
    assert!(run.is_estimated && has_note(&run, "limits.memory"));
    run
}

#[test]
fn a_scan_reads_a_large_collection_on_its_own_partition() {
    let run = estimated(
        r#"
        fields.tenant = { kind = "choice", weights = { acme = 9, globex = 1 } }
        [workloads]
        fill = { op = "put", item = { pk = "{tenant}", sk = "{id}" }, size = "1KB", count = 20000, preload = true }
        export = { op = "scan", count = 1, workers = 1, retry = { attempts = "unlimited" } }
        "#,
    );
    assert_eq!(run.workloads["export"].items_read, 20_000);
    // Nine tenths of the items are under one key, and the rest may be on its partition too.
    assert!(run.resources[0].read_skew.hottest_share > 0.88, "{:?}", run.resources[0].read_skew);
}

#[test]
fn a_field_in_two_sort_keys_is_in_the_order_of_each() {
    let design = r#"
        fields.id = { kind = "uuid" }
        fields.score = { kind = "uniform", count = 100 }
        tables.T.partition_key = "id"
        tables.T.indexes.padded = { partition_key = "game", sort_key = "a" }
        tables.T.indexes.bare = { partition_key = "game", sort_key = "b" }
        [workloads]
        fill = { op = "put", item = { id = "{id}", game = "g", a = "{score:03}", b = "S#{score}" }, count = 20000, preload = true }
        low = { op = "query", index = "padded", key = { game = "g" }, sort = { lt = "011" }, workers = 1, count = 1 }
        ones = { op = "query", index = "bare", key = { game = "g" }, sort = { begins_with = "S#1" }, workers = 1, count = 1 }
    "#;
    let run = run_with(design, "as-written", &["limits.memory=100KB"]);
    assert!(run.is_estimated);
    // Each score has 200 items. Ten are under 11, and twelve begin with 1.
    assert_near(run.workloads["low"].items_returned as f64, 2000.0, 100.0);
    assert_near(run.workloads["ones"].items_returned as f64, 2400.0, 100.0);
}

#[test]
fn numbers_that_are_not_padded_sort_as_text() {
    let run = estimated(
        r#"
        fields.user = { kind = "uniform", count = 200 }
        fields.group = { kind = "bucket", of = "user", size = 100 }
        [workloads]
        messages = { op = "put", item = { pk = "chat", sk = "MSG#{n}" }, count = 50000, preload = true }
        members = { op = "put", item = { pk = "G#{group}", sk = "U#{user}#{id}" }, count = 40000, preload = true }
        twelves = { op = "query", key = { pk = "chat" }, sort = { begins_with = "MSG#12" }, workers = 1, count = 1 }
        ones = { op = "query", key = { pk = "G#1" }, sort = { begins_with = "U#1" }, workers = 1, count = 1 }
        "#,
    );
    // 12, 120 to 129, 1,200 to 1,299 and 12,000 to 12,999.
    assert_eq!(run.workloads["twelves"].items_returned, 1111);
    // Users 1, 10 to 19 and 100 have 200 items each.
    assert_near(run.workloads["ones"].items_returned as f64, 2400.0, 100.0);
}

#[test]
fn the_last_bucket_has_no_values_past_its_fields_count() {
    let run = estimated(
        r#"
        fields.user = { kind = "uniform", count = 150 }
        fields.group = { kind = "bucket", of = "user", size = 100 }
        [workloads]
        fill = { op = "put", item = { pk = "G#{group}", sk = "{user:03}#{id}" }, count = 30000, preload = true }
        within = { op = "query", key = { pk = "G#2" }, sort = { lt = "151" }, workers = 1, count = 1 }
        past = { op = "query", key = { pk = "G#2" }, sort = { ge = "151" }, workers = 1, count = 1 }
        "#,
    );
    // Users 101 to 150 have 200 items each.
    assert_near(run.workloads["within"].items_returned as f64, 10_000.0, 200.0);
    assert_eq!(run.workloads["past"].items_returned, 0);
}

#[test]
fn a_pick_and_a_query_meet_on_one_item() {
    let run = estimated(
        r#"
        fields.at = { kind = "time", format = "%Y-%m-%dT%H:%M:%S%.3f" }
        [workloads]
        old = { op = "put", item = { pk = "feed", sk = "{at}#{id}" }, count = 400000000, preload = true, over = "30d" }
        oldest = { op = "query", key = { pk = "feed" }, limit = 50, count = 1, then = { op = "delete", key = { pk = "feed", sk = "{item.sk}" } } }
        first = { op = "get", pick = { from = "old", mode = "once" }, key = { pk = "feed", sk = "{at}#{id}" }, count = 80, after = "oldest" }
        "#,
    );
    assert_eq!(run.workloads["first"].items_returned, 80 - 50);
}

#[test]
fn an_item_that_is_changed_while_it_is_read_is_met_once() {
    let design = r#"
        fields.id = { kind = "uuid" }
        tables.T = { partition_key = "id", warm = { write = 40000 }, indexes.open = { partition_key = "state", warm = { write = 40000 } } }
        workloads.fill = { op = "put", item = { id = "{id}", state = "open" }, count = 3000, preload = true }
        workloads.touch = { op = "update", pick = "fill", key = { id = "{id}" }, set = { a = "x" }, rate = 900, count = 2000 }
    "#;
    let then = r#"page_size = 10, count = 1, then = { op = "update", key = { id = "{item.id}" }, set = { b = "x" }, parallel = 4 }"#;
    for read in [
        "op = 'scan', segments = 3",
        "op = 'scan', index = 'open'",
        "op = 'query', index = 'open', key = { state = 'open' }",
    ] {
        let run =
            run_with(&format!("{design}workloads.read = {{ {read}, {then} }}"), "as-written", &["limits.memory=100KB"]);
        assert!(run.is_estimated);
        assert_eq!(run.workloads["read"].items_returned, 3000, "{read}");
    }
}

#[test]
fn a_scans_follow_ups_land_on_the_partition_that_it_is_reading() {
    assert!(assert_agrees(
        r#"
        duration = "6s"
        fields.id = { kind = "uuid" }
        tables.T = { partition_key = "id", partitions = 4, warm = { write = 40000 } }
        [workloads]
        fill = { op = "put", item = { id = "{id}" }, size = "900B", count = 40000, preload = true }
        backfill = { op = "scan", page_size = 200, count = 1, then = { op = "update", key = { id = "{item.id}" }, set = { a = "x" }, parallel = 50 }, retry = { attempts = "unlimited", cap = "50ms" } }
        "#
    ));
}

#[test]
fn a_rare_filter_is_met_as_often_as_its_weight_says() {
    let run = estimated(
        r#"
        fields.s = { kind = "choice", weights = { ok = 9999, stuck = 1 } }
        [workloads]
        old = { op = "put", item = { pk = "{id}", sk = "x", s = "{s}" }, size = "100B", count = 20000000, preload = true }
        purge = { op = "scan", filter = { s = "stuck" }, count = 1, max_units_per_s = 2000, then = { op = "delete", key = { pk = "{item.pk}", sk = "x" } } }
        again = { op = "scan", filter = { s = "stuck" }, count = 1, max_units_per_s = 2000, after = "purge" }
        "#,
    );
    // 2,000, give or take three standard deviations.
    assert_near(run.workloads["purge"].items_returned as f64, 2000.0, 135.0);
    assert_near(run.workloads["again"].items_read as f64, 20e6, 20e3);
    assert_eq!(run.workloads["again"].items_returned, 0);
}

#[test]
fn reads_that_cannot_be_estimated_get_no_verdict() {
    // Nothing orders the comments by the ID of the post that each one picks.
    let design = r#"
        fields.post = { kind = "uuid" }
        workloads.posts = { op = "put", item = { pk = "{post}", sk = "post" }, count = 100000000, preload = true }
        workloads.comments = { op = "put", pick = "posts", item = { pk = "all", sk = "{post}#{id}" }, count = 100000000, preload = true }
        workloads.read = { op = "query", key = { pk = "all" }, limit = 10, count = 1 }
    "#;
    let refusal = try_run(&format!("{TABLE}{design}"), "as-written", &[]).unwrap_err().to_string();
    assert!(refusal.contains("workloads.comments") && refusal.contains("limits.memory"), "{refusal}");
}
