//! Updates, deletes, cursors, hot keys and the asking of all shards at once, in both languages.

use super::drivers::{self, DRIVERS, Driver, call, case};
use crate::dynalite::client::Dynalite;
use crate::workspace::Workspace;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

const SCENARIO: &str = r#"
duration = "1s"
fields = { id = { kind = "uuid" }, n = { kind = "zipf", count = 9, top_share = 0.5 } }
workloads.w = { op = "put", item = { pk = "BIG#{n}", sk = "{id}", status = "open", rank = "{n}", owner = "{n}" }, rate = 1 }

[tables.Orders]
partition_key = "pk"
sort_key = { name = "sk", type = "B" }
indexes.by-status = { partition_key = "status", sort_key = { name = "rank", type = "N" } }

[strategies]
random.shard = [{ suffix = "random", count = 4 }, { suffix = "random", count = 4, on = "Orders/by-status" }]
computed.shard = [{ suffix = "computed", count = 4 }, { suffix = "computed", count = 4, on = "Orders/by-status" }]
short.shard = [{ suffix = "random", count = 8, short_pages = true }, { suffix = "random", count = 8, short_pages = true, on = "Orders/by-status" }]
wide.shard = { suffix = "random", count = 256 }
hot.shard = { suffix = "computed", count = 4, only = ["BIG#1", "ORDER#*"] }
"#;

fn workspace(strategies: &[&str]) -> Workspace {
    let workspace = Workspace::with(SCENARIO);
    DRIVERS.into_iter().for_each(|driver| drop(driver.prepare(&workspace, strategies)));
    workspace
}

/// A new table, and its name.
fn table(dynalite: &Dynalite, purpose: &str) -> String {
    let name = format!("{purpose}-{}", std::process::id());
    let key = |hash, range| json!([{ "AttributeName": hash, "KeyType": "HASH" }, { "AttributeName": range, "KeyType": "RANGE" }]);
    let attributes = [("pk", "S"), ("sk", "B"), ("status", "S"), ("rank", "N")];
    let request = json!({
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": attributes.map(|(name, kind)| json!({ "AttributeName": name, "AttributeType": kind })),
        "KeySchema": key("pk", "sk"),
        "GlobalSecondaryIndexes": [{ "IndexName": "by-status", "KeySchema": key("status", "rank"), "Projection": { "ProjectionType": "ALL" } }],
    });
    drivers::create(dynalite, &request);
    name
}

/// Its sort key is not UTF-8.
fn key(number: u8) -> Value {
    json!({ "pk": "acme", "sk": { "B": BASE64_STANDARD.encode([0xff, number]) } })
}

fn with(item: &Value, more: Value) -> Value {
    [item, &more].into_iter().flat_map(|it| it.as_object().unwrap().clone()).collect()
}

/// Makes calls through one module, and holds each to its result or to a part of its error.
fn assert_answers(driver: Driver, workspace: &Workspace, case: Value, steps: &[(Value, Result<Value, &str>)]) {
    let case = with(&case, json!({ "calls": Vec::from_iter(steps.iter().map(|step| &step.0)) }));
    let answers = driver.run(workspace, [case.clone()]).remove(0);
    assert_eq!(answers.len(), steps.len(), "{driver:?}: {answers:?}");
    for ((call, expected), answer) in steps.iter().zip(answers) {
        let is_right = match expected {
            Ok(result) => answer.get("result") == Some(result),
            Err(cause) => answer["error"].as_str().is_some_and(|error| error.contains(cause)),
        };
        assert!(is_right, "{driver:?}, {}: {call} gave {answer}, not {expected:?}", case["module"]);
    }
}

#[test]
#[ignore = "needs dynalite, python3 with boto3, and node with tests/node's packages"]
fn an_update_or_a_delete_finds_its_item_and_keeps_its_index_entry_in_reach() {
    let (dynalite, workspace) = (Dynalite::from_environment(), workspace(&["random", "computed"]));
    let (none, one, two) = (Ok(Value::Null), key(1), key(2));
    let item = with(&one, json!({ "status": "open", "rank": 1, "note": "x" }));
    let changed = with(&one, json!({ "status": "done", "rank": 2, "total": 5 }));
    let update = |key, options| call("update", key, options);
    let in_index = |key| call("query", &key, json!({ "index": "by-status" }));
    for (driver, (number, is_random)) in DRIVERS.into_iter().flat_map(|it| [(it, (0, true)), (it, (1, false))]) {
        let mut steps = vec![
            (call("put", &item, json!({})), none.clone()),
            (update(&one, json!({ "add": { "total": 2 }, "mustExist": true })), Ok(with(&item, json!({ "total": 2 })))),
            (
                update(
                    &one,
                    json!({ "values": { "status": "done", "rank": 2 }, "add": { "total": 3 }, "remove": ["note"] }),
                ),
                Ok(changed.clone()),
            ),
            (in_index(json!({ "status": "open" })), Ok(json!([]))),
            (in_index(json!({ "status": "done", "rank": { "N": "2.0" } })), Ok(json!([changed]))),
            (update(&two, json!({ "values": { "total": 1 }, "mustExist": true })), none.clone()),
            (update(&two, json!({ "add": { "total": 1 } })), Ok(with(&two, json!({ "total": 1 })))),
            (update(&two, json!({ "add": { "total": 1 } })), Ok(with(&two, json!({ "total": 2 })))),
            (update(&one, json!({})), Err("changes nothing")),
            (update(&one, json!({ "remove": "status" })), Err("give a list")),
        ];
        for status in [Value::Null, json!(""), json!(7), json!(true)] {
            steps.push((call("put", &with(&item, json!({ "status": status })), json!({})), Err("must be a string")));
            steps.push((update(&one, json!({ "values": { "status": status, "rank": 3 } })), Err("must be a string")));
        }
        if is_random {
            // Some of these are copies on other shards.
            steps.extend(vec![(call("put", &two, json!({})), none.clone()); 12]);
        } else {
            steps.extend([
                (update(&one, json!({ "values": { "rank": 3 } })), Err("decides the suffix")),
                (update(&one, json!({ "add": { "rank": 1 } })), Err("decides the suffix")),
                (update(&one, json!({ "values": { "status": "open" } })), Err("as a string, number or binary")),
                (call("put", &with(&item, json!({ "rank": null })), json!({})), Err("as a string, number or binary")),
            ]);
        }
        let unlisted = with(&one, json!({ "rank": 9, "total": 5 }));
        steps.extend([
            (call("get", &one, json!({})), Ok(changed.clone())),
            (update(&one, json!({ "values": { "rank": 9 }, "remove": ["status"] })), Ok(unlisted.clone())),
            (call("delete", &two, json!({})), none.clone()),
            (call("delete", &key(3), json!({})), none.clone()),
            (call("query", &json!({ "pk": "acme" }), json!({})), Ok(json!([unlisted]))),
        ]);
        let table = table(&dynalite, &format!("changes-{driver:?}-{number}"));
        assert_answers(driver, &workspace, case(number, "Orders", &table, []), &steps);
        assert_eq!(dynalite.call("Scan", &json!({ "TableName": table }))["Count"], 1);
    }
}

#[test]
#[ignore = "needs dynalite, python3 with boto3, and node with tests/node's packages"]
fn an_update_cannot_leave_an_item_on_the_wrong_shard() {
    let scenario = SCENARIO
        .replace(r#"owner = "{n}""#, r#"owner = "{owner}""#)
        .replace("fields = { ", r#"fields = { owner = { kind = "uuid" }, "#);
    let (dynalite, workspace) = (Dynalite::from_environment(), Workspace::with(&scenario));
    // With 7 shards, docs/suffixes.md gives `a` the suffix 7, and `12345` the suffix 3.
    let item = with(&key(1), json!({ "owner": "a" }));
    let steps = [
        (call("update", &key(1), json!({ "values": { "owner": "a" } })), Ok(item.clone())),
        (call("storedKey", &key(1), json!({})), Ok(with(&key(1), json!({ "pk": "acme-7" })))),
        (call("update", &key(1), json!({ "values": { "owner": "12345" } })), Err("another shard")),
        (call("get", &key(1), json!({ "fields": { "owner": "a" } })), Ok(item)),
    ];
    for driver in DRIVERS {
        driver.prepare(&workspace, &["computed-suffix:7:owner"]);
        assert_answers(
            driver,
            &workspace,
            case(0, "Orders", &table(&dynalite, &format!("moves-{driver:?}")), []),
            &steps,
        );
    }
}

#[test]
#[ignore = "needs dynalite, python3 with boto3, and node with tests/node's packages"]
fn pages_return_each_item_once_and_in_order_through_ties_and_across_languages() {
    let strategies = ["random", "computed", "short"];
    let (dynalite, workspace) = (Dynalite::from_environment(), workspace(&strategies));
    // A double cannot tell the last two apart.
    let ranks =
        [json!(-1), json!(7), json!({ "N": "7.00000000000000000001" }), json!({ "N": "7.00000000000000000002" })];
    let rank_of = |number: u8| [0, 1, 1, 3, 1, 2][usize::from(number) % 6];
    let items =
        Vec::from_iter((0..30).map(|it| with(&key(it), json!({ "status": "open", "rank": ranks[rank_of(it)] }))));
    let queries = [
        (json!({ "pk": "acme" }), json!({ "limit": 7 })),
        (json!({ "pk": "acme" }), json!({ "limit": 10, "descending": true, "sort": ["begins_with", { "B": "/w==" }] })),
        (json!({ "status": "open" }), json!({ "limit": 4, "index": "by-status" })),
        (json!({ "status": "open" }), json!({ "limit": 7, "index": "by-status", "descending": true, "pageSize": 2 })),
    ];
    let page_count = |options: &Value| 30 / options["limit"].as_u64().unwrap() as usize + 1;
    let calls = Vec::from_iter(queries.iter().flat_map(|(key, options)| {
        vec![call("page", key, with(options, json!({ "cursor": "last" }))); page_count(options)]
    }));
    let tables = strategies.map(|strategy| table(&dynalite, &format!("pages-{strategy}")));
    let each = |calls: &[Value]| {
        Vec::from_iter(
            tables
                .iter()
                .enumerate()
                .map(|(at, it)| with(&case(at, "Orders", it, calls.to_vec()), json!({ "wrapNumbers": true }))),
        )
    };
    Driver::Python.run(&workspace, each(&Vec::from_iter(items.iter().map(|item| call("put", item, json!({}))))));
    let [python, typescript] = DRIVERS.map(|driver| driver.run(&workspace, each(&calls)));
    // Equal cursors serve either language.
    assert_eq!(python, typescript);
    for (strategy, answers) in strategies.into_iter().zip(python) {
        let mut answers = answers.iter().map(|answer| &answer["result"]);
        for (_, options) in &queries {
            let pages = Vec::from_iter(answers.by_ref().take(page_count(options)));
            assert!(
                pages.iter().rev().enumerate().all(|(at, page)| page["cursor"].is_null() == (at == 0)),
                "{pages:?}"
            );
            let read = pages.iter().flat_map(|page| page["items"].as_array().unwrap());
            let mut numbers = Vec::from_iter(read.map(|item| items.iter().position(|it| it == item).unwrap() as u8));
            if options["descending"] == true {
                numbers.reverse();
            }
            let is_sorted = if options["index"].is_null() {
                numbers.is_sorted()
            } else {
                numbers.iter().is_sorted_by_key(|&it| rank_of(it))
            };
            assert!(is_sorted, "{strategy}, {options}: {numbers:?}");
            numbers.sort_unstable();
            assert_eq!(numbers, Vec::from_iter(0..30), "{strategy}, {options}");
        }
    }
}

#[test]
#[ignore = "needs dynalite, python3 with boto3, and node with tests/node's packages"]
fn a_cursor_passes_over_newer_items_and_serves_no_other_query() {
    let (dynalite, workspace) = (Dynalite::from_environment(), workspace(&["short"]));
    let put = |number| call("put", &key(number), json!({}));
    let page = |pk, cursor, descending| {
        call("page", &json!({ "pk": pk }), json!({ "limit": 2, "descending": descending, "cursor": cursor }))
    };
    let mut calls = Vec::from([10, 20, 30, 40, 50].map(put));
    calls.extend([page("acme", "last", true), put(45), put(60), put(61), put(62), put(35)]);
    calls.extend([page("acme", "last", true), page("other", "last", true), page("acme", "last", false)]);
    calls.extend(["", "e30", "W10", "bnVsbA", "?é"].map(|cursor| page("acme", cursor, true)));
    for driver in DRIVERS {
        let table = table(&dynalite, &format!("cursors-{driver:?}"));
        let answers = driver.run(&workspace, [case(0, "Orders", &table, calls.clone())]).remove(0);
        assert_eq!(answers[5]["result"]["items"], json!([key(50), key(40)]), "{driver:?}");
        assert_eq!(answers[11]["result"]["items"], json!([key(35), key(30)]), "{driver:?}");
        assert_eq!(answers[12..], vec![json!({ "error": "the cursor is not from this query" }); 7], "{driver:?}");
    }
}

#[test]
#[ignore = "needs python3 with boto3, and node with tests/node's packages"]
fn the_application_names_its_hot_keys() {
    let workspace = workspace(&["hot", "computed"]);
    // With 20 shards, docs/suffixes.md gives `a` the suffix 1, so it does with 4.
    let stored =
        |pk: &&str| call("stored", &json!({ "pk": pk, "sk": { "B": BASE64_STANDARD.encode("a") } }), json!({}));
    let keys = ["a.me", "acme", "T#7#2026", "ORDER#1", "BIG#1", "a.me-5", "a.me-4"];
    let given = |number, hot_keys| {
        with(&case(number, "Orders", "Orders", keys.iter().map(stored)), json!({ "hotKeys": hot_keys }))
    };
    let cases = [
        given(0, json!({ "pk": ["a.me", "T#7#*"] })),
        given(0, json!({})),
        given(0, json!({ "pk": "acme" })),
        given(0, json!({ "pk": [], "tenant": [] })),
        given(1, json!({ "pk": ["acme"] })),
    ];
    for driver in DRIVERS {
        // `stored` makes no request.
        let answers = driver.run_against("127.0.0.1:0", &workspace, cases.clone());
        let written = Vec::from_iter(answers[0][..6].iter().map(|answer| &answer["result"]["pk"]));
        assert_eq!(written, ["a.me-1", "acme", "T#7#2026-1", "ORDER#1-1", "BIG#1", "a.me-5"], "{driver:?}");
        let refused = [&answers[0][6]].into_iter().chain(answers[1..].iter().map(|it| &it[0]));
        let causes = ["also a shard of a hot key", "name the keys", "give a list", "no hot keys", "no hot keys"];
        for (answer, cause) in refused.zip(causes) {
            assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{driver:?}: {answer}");
        }
    }
}

/// Answers no request until it has `count` of them, or a minute has passed. Returns how many it had.
fn answer_together(listener: TcpListener, count: usize) -> usize {
    listener.set_nonblocking(true).unwrap();
    let (mut waiting, deadline) = (Vec::new(), Instant::now() + Duration::from_secs(60));
    while waiting.len() < count && Instant::now() < deadline {
        match listener.accept() {
            Ok((stream, _)) => waiting.push(stream),
            Err(_) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    for mut stream in &waiting {
        stream.set_nonblocking(false).unwrap();
        let mut reader = BufReader::new(stream);
        let headers = Vec::from_iter(
            reader.by_ref().lines().map(|line| line.unwrap().to_lowercase()).take_while(|line| !line.is_empty()),
        );
        let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        reader.read_exact(&mut vec![0; length.unwrap()]).unwrap();
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 12\r\nconnection: close\r\n\r\n{\"Items\":[]}").unwrap();
    }
    waiting.len()
}

#[test]
#[ignore = "needs python3 with boto3, and node with tests/node's packages"]
fn all_256_shards_are_asked_before_any_has_answered() {
    let workspace = workspace(&["wide"]);
    for driver in DRIVERS {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = std::thread::spawn(|| answer_together(listener, 256));
        let query = call("query", &json!({ "pk": "acme" }), json!({ "limit": 1 }));
        let answers = driver.run_against(&address, &workspace, [case(0, "Orders", "Orders", [query])]);
        assert_eq!(server.join().unwrap(), 256, "{driver:?}");
        assert_eq!(answers, [[json!({ "result": [], "requests": 256 })]], "{driver:?}");
    }
}
