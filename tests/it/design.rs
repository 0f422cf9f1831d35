//! `hotshard design`. That a design returns the right items is tested beside the code that makes it.

use crate::workspace::Workspace;
use serde_json::Value;

const SHOP: &str = r#"
duration = "3s"

[entities.customer]
count = 100_000
size = "200B"

[entities.order]
count = 5_000_000
size = "900B"
attributes.customer = { kind = "ref", to = "customer" }
attributes.state = { kind = "choice", weights = { done = 99, held = 1 } }
attributes.placed = { kind = "time" }

[patterns]
place = { op = "create", entity = "order", rate = 400 }
history = { op = "list", entity = "order", by = ["customer"], order = "placed", limit = 4, rate = 200 }
"#;

const ALL_ORDERS: &str =
    "newest = { op = 'list', entity = 'order', by = [], order = 'placed', descending = true, limit = 5, rate = 5 }";

fn shop(patterns: &str) -> Workspace {
    Workspace::with(&format!("{SHOP}{patterns}\n"))
}

fn figure(result: &Value, workload: &str, name: &str) -> f64 {
    result["runs"][0]["workloads"][workload][name].as_f64().unwrap()
}

/// The text on one line.
fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn a_list_is_served_by_the_tables_key_and_the_obvious_index_is_priced() {
    let result = shop("").json("design s.toml");
    let design = &result["designs"][0];
    assert_eq!((&design["tables"], &design["gsis"]), (&1.into(), &0.into()));
    assert_eq!(design["patterns"]["history"]["key_condition"], "pk = CUSTOMER#{customer} and begins_with(sk, ORDER#)");
    // 400 WCU and 100 RCU a second, and 4.7 GB.
    let month_usd = (400.0 * 0.625 + 100.0 * 0.125) * 2.628 + 4.7 * 0.25;
    assert!((design["month_usd"].as_f64().unwrap() / month_usd - 1.0).abs() < 0.01, "{}", design["month_usd"]);
    // The index takes as many writes again.
    let reason = result["design_search"]["reasons"][0].as_str().unwrap();
    assert!(
        reason.starts_with("`order` with the partition key `id` and a GSI on `customer` sorted by `placed` costs $65"),
        "{reason}"
    );
}

#[test]
fn a_sparse_index_pays_only_for_the_items_that_it_has() {
    let held = "held = { op = 'list', entity = 'order', by = [], where.state = 'held', order = 'placed', limit = 20, rate = 5 }\n\
        review = { op = 'update', entity = 'order', set = ['state'], rate = 500 }";
    let result = shop(held).json("design s.toml");
    // Each is written to the table and to the index for `history`, and one in a hundred enters or leaves the other.
    assert!((2.001..2.03).contains(&figure(&result, "place", "write_units_per_op")));
    assert!((2.005..2.05).contains(&(1.0 + figure(&result, "review", "write_units_per_op"))));
    assert_eq!(figure(&result, "held", "items_returned"), 20.0 * figure(&result, "held", "succeeded"));
}

#[test]
fn an_update_that_seldom_changes_a_key_is_named_in_the_first_sentence() {
    let workspace = shop(
        "mine = { op = 'list', entity = 'order', by = ['customer', 'state'], order = 'placed', limit = 4, rate = 900 }\n\
         held = { op = 'list', entity = 'order', by = [], where.state = 'held', order = 'placed', limit = 20, rate = 5 }\n\
         review = { op = 'update', entity = 'order', set = ['state'], rate = 100 }",
    );
    let printed = words(&workspace.stdout("design s.toml"));
    assert!(printed.contains("; but it costs more if `review` usually changes `state`."), "{printed}");
    // 0.99 * 0.99 + 0.01 * 0.01 of it.
    assert!(printed.contains("so 98% of it"), "{printed}");
}

#[test]
fn what_a_pattern_writes_decides_what_enters_a_sparse_index() {
    let held = "held = { op = 'list', entity = 'order', by = [], where.state = 'held', order = 'placed', limit = 20, rate = 5 }\n\
        close = { op = 'update', entity = 'order', set = ['state'], writes.state = 'done', rate = 500 }\n\
        review = { op = 'update', entity = 'order', set = ['state'], writes.state = ['held', 'done'], rate = 500 }";
    let result = shop(held).json("design s.toml --set patterns.place.writes.state=held");
    assert_eq!(result["design_search"]["doubt"]["pattern"], "place");
    // The table, the index for `history` and the sparse one.
    assert_eq!(figure(&result, "place", "write_units_per_op"), 3.0);
    // The table, and the sparse index for the one in a hundred that leaves it.
    assert!((1.001..1.03).contains(&figure(&result, "close", "write_units_per_op")));
    // The table, and the sparse index for half of them.
    assert!(
        (1.45..1.55).contains(&figure(&result, "review", "write_units_per_op")),
        "{}",
        result["runs"][0]["workloads"]["review"]
    );
}

#[test]
fn a_hot_key_is_sharded_and_the_scenario_is_taken_over_by_other_commands() {
    let workspace = shop(ALL_ORDERS);
    let printed = workspace.stdout("design s.toml --set patterns.place.rate=1500 --out out");
    assert!(
        printed.lines().count() <= 40
            && words(&printed).contains("With no shards or added throughput, the key `ORDER`"),
        "{printed}"
    );
    assert!(
        workspace.read("out/scenario.toml").contains("shard = {")
            && workspace.read("out/report.html").contains("class=\"collection\"")
    );
    workspace.stdout("run out/scenario.toml --scale 1.25 --seed 77 --strict");
    workspace.stdout("code out/scenario.toml --language python");
    workspace.stdout("compare out/result.json");
}

#[test]
fn a_small_item_that_never_changes_is_copied_and_one_that_often_does_is_not() {
    let with_customers =
        "both = { op = 'list', entity = 'order', by = ['state'], limit = 20, returns = 'customer', rate = 100 }";
    let calls = |more: &str| {
        let result = shop(&format!("{with_customers}\n{more}")).json("design s.toml --set entities.order.size=300B");
        result["designs"][0]["patterns"]["both"]["calls"].as_array().unwrap().len()
    };
    assert_eq!((calls(""), calls("rename = { op = 'update', entity = 'customer', rate = 10 }")), (1, 2));
}

#[test]
fn what_no_design_serves_is_named_with_what_would_have_to_give() {
    let hot = "count = { op = 'update', entity = 'customer', top_share = 0.5, rate = 3000 }";
    let strong = "edit = { op = 'update', entity = 'order', rate = 5 }";
    for (patterns, flags, expected) in [
        (hot, "", ["serves `count` at 1.25 times", "merging writes"]),
        (strong, " --set patterns.history.consistent=true", ["serves `history`.", "without `consistent`"]),
    ] {
        let ran = shop(patterns).run(&format!("design s.toml{flags}"));
        assert!(
            ran.code == Some(1) && expected.iter().all(|it| words(&ran.stdout).contains(it)),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
    }
}

#[test]
fn a_fault_in_a_model_is_refused_at_its_line() {
    for (pattern, expected) in [
        ("op = 'transact-write', entity = 'order'", "cannot yet have a transaction"),
        ("op = 'list', entity = 'order', by = ['customer.city']", "more than one link"),
        ("op = 'list', entity = 'ordre', by = []", "did you mean `order`"),
        ("op = 'list', entity = 'order'", "`by` is missing"),
        ("op = 'list', entity = 'order', by = []", "about 5,000,000 items"),
        ("op = 'list', entity = 'order', by = ['placed']", "is a time"),
        ("op = 'list', entity = 'order', by = [], where.state = 'hold'", "did you mean `held`"),
        ("op = 'list', entity = 'order', by = [], order = 'state', within = '1d'", "order of a time"),
        ("op = 'list', entity = 'order', by = [], returns = 'state'", "not a `ref`"),
        ("op = 'get', entity = 'order', by = ['customer']", "do not identify one"),
        ("op = 'get', entity = 'order', limit = 3", "does not apply to `get`"),
        ("op = 'update', entity = 'order', set = ['id']", "cannot change"),
        ("op = 'update', entity = 'order', writes.state = 'held'", "not in `set`"),
        ("op = 'create', entity = 'order', writes.state = 'hold'", "did you mean `held`"),
        ("op = 'create', entity = 'order', writes.state = []", "the list is empty"),
        ("op = 'create', entity = 'order', writes.customer = 1", "not a `choice`"),
    ] {
        let ran = shop(&format!("bad = {{ {pattern}, rate = 1 }}")).run("check s.toml");
        let line = format!("s.toml:{}:", SHOP.lines().count() + 1);
        assert!(
            ran.code == Some(2) && ran.stderr.contains(&line) && words(&ran.stderr).contains(expected),
            "{}",
            ran.stderr
        );
    }
    let many = String::from_iter((0..199).map(|at| format!("p{at} = {{ op = 'get', entity = 'order', rate = 1 }}\n")));
    assert!(shop(&many).run("design s.toml").stderr.contains("1 to 200 patterns, not 201"));
    assert!(shop("").run("run s.toml").stderr.contains("give it to `hotshard design`"));
    assert!(shop("").run("design s.toml --set service.latancy=1ms").stderr.contains("did you mean `latency`"));
}

#[test]
fn the_manual_and_the_readme_show_what_it_does() {
    let (manual, readme) = (include_str!("../../docs/design.md"), include_str!("../../README.md"));
    let block = |start: &str| readme.split("```").find(|it| it.starts_with(start)).unwrap().split_once('\n').unwrap().1;
    let workspace = Workspace::with("");
    workspace.write("blog.toml", block("toml\n[entities"));
    let printed = workspace.stdout("design blog.toml");
    for passage in block("text\nblog").split("...\n") {
        assert!(printed.contains(passage.trim()), "{passage}\nis not in\n{printed}");
    }
    let schema: Value = serde_json::from_str(&workspace.stdout("schema --model")).unwrap();
    for table in ["EntitySpec", "AttributeSpec", "PatternSpec"] {
        for key in schema["definitions"][table]["properties"].as_object().unwrap().keys() {
            assert!(manual.contains(&format!("`{key}`")) || key == "attributes", "{key} of {table}");
        }
    }
}
