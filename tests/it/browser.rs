//! `report.html` in a real browser. It needs Chromium, pdftotext, Node.js, and `npm ci` in `tests/node`.

use crate::workspace::{AWKWARD_NAMES, HOT_KEY, Ran, SPREAD, Workspace};
use serde_json::{Value, json};

/// What a script of `tests/node` saw of the page that `command` writes. The page logs and fetches nothing.
fn visit(script: &str, workspace: &Workspace, command: &str) -> Value {
    workspace.stdout(&format!("{command} --out out"));
    let script = format!("{}/tests/node/{script}.mjs", env!("CARGO_MANIFEST_DIR"));
    let ran = Ran::of(workspace.command("node").arg(script).arg(workspace.path("out/report.html")));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    let seen: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(seen["surprises"], json!([]));
    seen
}

/// Reads a page wide and narrow, light and dark, and on paper, with axe-core. It must open with `picture`.
fn read(scenario: &str, command: &str, picture: &str) -> Value {
    let seen = visit("read-report", &Workspace::with(scenario), command);
    assert_eq!(seen["faults"], json!([]), "{command}");
    assert!(seen["order"][0].as_str().unwrap().starts_with("answer"), "{}", seen["order"]);
    assert_eq!(seen["order"].as_array().unwrap()[1..], [picture, "what-to-do", "nav"]);
    for part in ["What was simulated", "Assumptions", "The scenario's file"] {
        assert!(seen["contents"].as_array().unwrap().contains(&json!(part)), "{}", seen["contents"]);
    }
    seen
}

fn assert_shows(seen: &Value, passages: &[&str]) {
    let text = seen["openText"].as_str().unwrap();
    passages.iter().for_each(|passage| assert!(text.contains(passage), "`{passage}` is not in\n{text}"));
}

/// 1,500 writes a second on one key, which is quick to search.
fn warm_key() -> String {
    HOT_KEY.replace("10s", "4s").replace("3000", "1500")
}

#[test]
#[ignore = "needs chromium"]
fn a_run_says_what_was_simulated_and_twelve_workloads_read_as_quickly_as_two() {
    let mut twelve = HOT_KEY.to_owned();
    for number in 0..10 {
        twelve += &format!("[workloads.w{number}]\nop = \"get\"\nkey = {{ pk = \"{{id}}\", sk = \"a\" }}\nrate = 5\n");
    }
    let [two, twelve] = [HOT_KEY, &twelve].map(|scenario| read(scenario, "run s.toml", "heat-map-orders-writes"));
    assert_shows(&two, &["Orders: keyed by pk", "write: put on Orders", "The hash is unofficial", "partition_slack"]);
    assert_shows(&two, &["throttled writes from the start to the end of the run", "Orders reads: demand on"]);
    assert_eq!([&two["openCharts"], &twelve["openCharts"]], [&json!(["heat-map-orders-writes"]); 2]);
    let printed =
        ["heat-map-orders-writes", "load-orders-writes", "heat-map-orders-reads", "refusals-orders", "timeline-write"];
    assert_eq!([&two["printedCharts"], &twelve["printedCharts"]], [&json!(printed); 2]);
    assert!(twelve["printedOnceOpened"].as_array().unwrap().contains(&json!("timeline-w9")));
    assert_eq!(two["copied"], "hotshard advise s.toml\n");
    let text = two["openText"].as_str().unwrap();
    assert!(text.find("throttled writes from").unwrap() < text.find("Point at a cell").unwrap(), "{text}");
    let [short, long] = [two, twelve].map(|seen| seen["height"].as_f64().unwrap());
    assert!(long < 1.25 * short, "{long} pixels against {short}");
}

#[test]
#[ignore = "needs chromium"]
fn a_comparison_of_long_names_and_many_reads_fits() {
    let long = "W".repeat(120);
    let mut scenario = warm_key().replace("Hot key", &long).replace("Orders", &long).replace("today", &long);
    for number in 0..6 {
        scenario += &format!("[workloads.r{number}{long}]\nop = \"query\"\nkey.pk = \"{long}\"\nlimit = 1\nrate = 2\n");
    }
    scenario += &format!("[strategies.{long}]\nshard = {{ suffix = \"random\", count = 2 }}\n");
    let stem = format!("heat-map-{}-{}-writes", "w".repeat(30), "w".repeat(22));
    let seen = read(&scenario, "compare s.toml", &stem);
    assert_eq!((&seen["title"], &seen["openCharts"][1]), (&json!(long), &json!("trade-off")));
    assert_shows(&seen, &[&format!("{long} writes: demand on each partition"), "more columns"]);
}

#[test]
#[ignore = "needs chromium"]
fn a_sweep_of_a_random_suffix_shows_its_code() {
    let seen = read(&warm_key(), "sweep s.toml --strategy random-suffix --shards 1,200 --trials 2", "sweep");
    assert_shows(&seen, &["count = 200", "def sharded_key(key: str)", "random.randrange(200)"]);
}

#[test]
#[ignore = "needs chromium"]
fn advice_opens_with_its_plan() {
    let seen = read(&warm_key(), "advise s.toml", "heat-map-orders-writes");
    let text = seen["openText"].as_str().unwrap();
    assert!(text.find("[strategies.").unwrap() < text.find("Contents").unwrap(), "{text}");
}

#[test]
#[ignore = "needs chromium"]
fn a_warning_opens_with_its_own_chart() {
    // 500 writes a second take 98% of the table's capacity, and an eighth of each partition.
    let flags = "--set workloads.w.arrivals=even --set tables.T.capacity={write=510,read=10000} --set horizon=0s";
    assert_shows(&read(SPREAD, &format!("run s.toml {flags}"), "capacity-t-writes"), &["little to spare"]);
}

#[test]
#[ignore = "needs chromium"]
fn headroom_is_drawn() {
    let seen = read(&warm_key().replace("1500", "400"), "headroom s.toml", "headroom");
    assert_shows(&seen, &["What gives way as the load grows", "the key today of Orders"]);
}

#[test]
#[ignore = "needs chromium"]
fn users_text_stays_text() {
    let seen = read(AWKWARD_NAMES, "compare s.toml", "heat-map-b-t-writes");
    assert_eq!((&seen["title"], &seen["injected"]), (&json!("<script>alert(1)</script>"), &json!(0)));
}

#[test]
#[ignore = "needs chromium"]
fn a_cell_describes_itself_to_the_keyboard_the_mouse_and_a_finger() {
    let workspace = Workspace::with(AWKWARD_NAMES);
    let seen = visit("use-heat-map", &workspace, "compare s.toml");
    let hot = workspace.json("locate '</script><img src=x>' --partitions 4")["keys"][0]["partition"].clone();
    let tip = |with: &str, step: &str| seen[with][step].as_str().unwrap();
    for tip in [tip("keyboard", "tab"), tip("mouse", "over"), tip("finger", "tap"), tip("finger", "again")] {
        // Eight in ten of 3,000 writes a second go to this key.
        assert!(tip.starts_with(&format!("Partition {hot}\n")) && tip.contains("Peak load: 2,"), "{tip}");
        assert!(tip.ends_with("Hottest key: </script><img src=x>"), "{tip}");
    }
    for (step, partition, from_s) in
        [("home", hot.clone(), 0), ("right", hot.clone(), 1), ("top", json!(0), 1), ("down", json!(1), 1)]
    {
        assert!(tip("keyboard", step).starts_with(&format!("Partition {partition}\nTime: {from_s} s")), "{seen}");
    }
    let closed = [("keyboard", "escape"), ("mouse", "away"), ("finger", "elsewhere"), ("finger", "escape")];
    assert_eq!(closed.map(|(with, step)| tip(with, step)), [""; 4]);
    assert!(seen["reading"].as_str().unwrap().starts_with(&format!("Worst cell: partition {hot} at")), "{seen}");
}
