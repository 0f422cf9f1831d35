//! Each finding: a case where it fires, a near case where it stays silent, and what it measures.

use crate::workspace::Workspace;
use serde_json::Value;

/// One key takes 2,000 writes a second, on a partition that serves 1,000.
const ONE_KEY: &str = r#"
duration = "10s"
tables.T = { partition_key = "pk", sort_key = "sk" }
fields.id = { kind = "uuid" }
fields.n = { kind = "sequence" }
workloads.w = { op = "put", item = { pk = "2026-12-25", sk = "{id}" }, rate = 2000, retry = "none" }
"#;

/// Every write has a key of its own.
const SPREAD: &str = r#"
duration = "20s"
tables.T = { partition_key = "pk" }
fields.id = { kind = "uuid" }
workloads.w = { op = "put", item = { pk = "{id}" }, rate = 500, retry = "none" }
"#;

const INDEXED: &str = r#"
duration = "20s"
tables.T = { partition_key = "pk", indexes.i = { partition_key = "topic", sort_key = "pk" } }
fields.id = { kind = "uuid" }
workloads.w = { op = "put", item = { pk = "{id}", topic = "orders" }, rate = 1500, retry = "none" }
"#;

const BULK_LOAD: &str = r#"
tables.T = { partition_key = "pk", sort_key = { name = "sk", type = "N" } }
fields.user = { kind = "sequence", count = 12 }
fields.n = { kind = "sequence", per = "user" }

[workloads.w]
op = "put"
item = { pk = "USER#{user}", sk = "{n}" }
count = 48000
workers = 8
batch = 25
retry = { attempts = "unlimited", base = "50ms", cap = "200ms" }
"#;

/// 1,000 items of 500 B under one key, one in fifty of them open.
const STORED: &str = r#"
tables.T = { partition_key = "pk", sort_key = "sk" }
fields.id = { kind = "uuid" }
fields.state = { kind = "sequence", count = 50 }

[workloads.items]
op = "put"
item = { pk = "a", sk = "{id}", state = "s{state}" }
size = "500B"
count = 1000
preload = true
"#;

struct Case {
    workspace: Workspace,
    flags: String,
    findings: Vec<Value>,
}

fn run(scenario: &str, flags: &str) -> Case {
    Case::of(Workspace::with(scenario), flags.to_owned())
}

fn reading(read: &str, flags: &str) -> Case {
    run(&format!("{STORED}\n[workloads.r]\nrate = 5\ncount = 20\n{read}"), flags)
}

impl Case {
    fn of(workspace: Workspace, flags: String) -> Self {
        let findings =
            workspace.json(&format!("run s.toml {flags}"))["runs"][0]["findings"].as_array().unwrap().clone();
        Self { workspace, flags, findings }
    }

    fn codes(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect()
    }

    #[track_caller]
    fn finds(self, codes: &[&str]) -> Self {
        assert_eq!(self.codes(), codes, "{:#?}", self.findings);
        self
    }

    #[track_caller]
    fn figure_is_near(self, position: usize, name: &str, expected: f64, within: f64) -> Self {
        let actual = self.findings[position]["figures"][name].as_f64().unwrap();
        assert!((actual / expected - 1.0).abs() <= within, "{name} is {actual}, not {expected}");
        self
    }

    #[track_caller]
    fn says(self, position: usize, words: &str) -> Self {
        let finding = &self.findings[position];
        assert!(format!("{} {}", finding["message"], finding["advice"]).contains(words), "{finding:#}");
        self
    }

    #[track_caller]
    fn blames(self, position: usize, expected: &[(&str, f64)]) -> Self {
        let shares = self.findings[position]["workloads"].as_object().unwrap();
        let is_near = |&(name, share): &(&str, f64)| (shares[name].as_f64().unwrap() - share).abs() < 0.04;
        assert!(shares.len() == expected.len() && expected.iter().all(is_near), "{shares:?}");
        self
    }
}

#[test]
fn a_healthy_design_gets_none() {
    let reads = r#"
        workloads.get = { op = "get", pick = "w", key = { pk = "2026-12-25", sk = "{id}" }, rate = 50 }
        workloads.newest = { op = "query", key = { pk = "2026-12-25" }, limit = 10, rate = 5 }
    "#;
    run(&format!("{ONE_KEY}{reads}"), "--strategy computed-suffix:100").finds(&[]);
    run(SPREAD, "").finds(&[]);
}

#[test]
fn hot_key() {
    run(ONE_KEY, "").finds(&["hot-key"]).figure_is_near(0, "peak_units_per_s", 2000.0, 0.1);
    run(ONE_KEY, "--set workloads.w.rate=900").finds(&[]);
}

#[test]
fn a_late_spike_on_one_key_is_not_averaged_away() {
    // Steps are 32 s long by then, and each of twenty other keys has more demand in all: 7,200 against 6,000.
    let scenario = r#"
        duration = "1h"
        tables.T = { partition_key = "pk", sort_key = "sk" }
        fields.id = { kind = "uuid" }
        fields.user = { kind = "uniform", count = 20 }
        workloads.usual = { op = "put", item = { pk = "u{user}", sk = "{id}" }, rate = 40 }
        [workloads.spike]
        op = "put"
        item = { pk = "sale", sk = "{id}" }
        rate = 2000
        arrivals = "even"
        start_at = "3000s"
        stop_at = "3003s"
        retry = "none"
    "#;
    let case = run(scenario, "").finds(&["hot-key", "bursts"]).blames(1, &[("spike", 1.0)]);
    let case = case.figure_is_near(0, "peak_units_per_s", 2000.0, 0.01);
    assert_eq!(
        case.workspace.json("sweep s.toml --shards 8 --trials 1")["sweep"]["textbook"]["write_units_per_s"],
        2000.0
    );
}

#[test]
fn hot_writes_and_hot_reads_are_both_reported() {
    let get = r#"workloads.r = { op = "get", key = { pk = "config", sk = "a" }, consistent = true, rate = 9000, retry = "none" }"#;
    let scenario = format!("{ONE_KEY}{get}");
    // Two thirds of the reads are refused, and half of the writes.
    run(&scenario, "").finds(&["hot-item", "hot-key", "empty-reads"]);
    // A suffix moves the item, and leaves it one item.
    run(&scenario, "--strategy computed-suffix:100 --set tables.T.partitions=64").finds(&["hot-item", "empty-reads"]);
}

#[test]
fn a_suffix_is_advised_only_for_reads_that_it_would_spread() {
    let hot = |read: &str| {
        let scenario = format!("duration = '3s'\n{STORED}\n[workloads.r]\nretry = 'none'\nconsistent = true\n{read}");
        run(&scenario, "").finds(&["hot-key"]).blames(0, &[("r", 1.0)])
    };
    let query = "op = 'query'\nkey = { pk = 'a' }\n";
    hot(&format!("{query}limit = 20\nrate = 2000")).says(0, "every shard would get the whole query");
    hot(&format!("{query}rate = 50")).says(0, "a suffix");
    hot("op = 'get'\npick = 'items'\nkey = { pk = 'a', sk = '{id}' }\nrate = 6000").says(0, "computed suffix");
}

#[test]
fn blame_goes_to_the_workloads_on_the_key_by_their_units() {
    let others = r#"
        workloads.large = { op = "put", item = { pk = "2026-12-25", sk = "{id}" }, size = "5KB", rate = 100 }
        workloads.elsewhere = { op = "put", item = { pk = "{id}", sk = "a" }, rate = 5000 }
    "#;
    let case = run(&format!("{ONE_KEY}{others}"), "--set tables.T.partitions=64");
    case.finds(&["hot-key"]).blames(0, &[("w", 0.8), ("large", 0.2)]);
}

#[test]
fn an_item_is_named_with_its_sort_key_and_its_own_load() {
    let total =
        r#"workloads.total = { op = "put", item = { pk = "2026-12-25", sk = "TOTAL" }, rate = 1500, retry = "none" }"#;
    let case = run(&format!("{ONE_KEY}{total}"), "").finds(&["hot-item"]).says(0, "`2026-12-25` / `TOTAL`");
    case.figure_is_near(0, "peak_units_per_s", 1500.0, 0.15).blames(0, &[("total", 1.0)]);
}

#[test]
fn a_key_that_is_spelt_like_a_shard_is_not_one() {
    let only = r#"--set 'tables.T.shard={ suffix = "random", count = 30, only = ["other"] }'"#;
    run(ONE_KEY, only).finds(&["hot-key"]).says(0, "The key `2026-12-25`");
    run(ONE_KEY, "--strategy random-suffix:2 --set workloads.w.rate=3000").says(0, "The shard `2026-12-25-");
}

#[test]
fn bursts_are_told_from_the_mean() {
    let points = [(0, 100), (10, 100), (11, 3000), (13, 3000), (14, 100)]
        .map(|(at, rate)| format!("{{ at = \"{at}s\", rate = {rate} }}"));
    let case = run(ONE_KEY, &format!("--set duration=30s --set 'workloads.w.rate=[{}]'", points.join(", ")));
    // 100 a second, and 2,900 more for three seconds of thirty.
    case.finds(&["hot-key", "bursts"]).figure_is_near(1, "mean_units_per_s", 390.0, 0.05);
}

#[test]
fn a_short_run_does_not_hide_a_slight_overload() {
    let flags = "--set workloads.w.arrivals=even --set workloads.w.rate";
    run(ONE_KEY, &format!("{flags}=1050")).finds(&["hot-key"]).figure_is_near(0, "peak_units_per_s", 1050.0, 0.01);
    run(ONE_KEY, &format!("{flags}=990")).finds(&[]);
}

#[test]
fn conditions_that_nearly_all_fail() {
    let update = r#"--set 'workloads.w={ op = "update", key = { pk = "{id}" }, set = { n = 1 }, rate = 50 }'"#;
    run(SPREAD, &format!("{update} --set workloads.w.condition=exists")).finds(&["conditions-fail"]);
    run(SPREAD, &format!("{update} --set workloads.w.condition=not-exists")).finds(&[]);
}

#[test]
fn hot_item() {
    let counter = "--set workloads.w.item.pk=total";
    run(SPREAD, &format!("{counter} --set workloads.w.rate=2000")).finds(&["hot-item"]);
    run(ONE_KEY, "--set workloads.w.item.sk=total").finds(&["hot-item"]);
    run(SPREAD, &format!("{counter} --set workloads.w.rate=900")).finds(&[]);
}

#[test]
fn a_hot_counter_is_not_sent_to_a_suffix() {
    let counter = r#"--set 'workloads.w={ op = "update", key = { pk = "total" }, set = { n = "{id}" }, rate = 1500, retry = "none" }'"#;
    for strategy in ["as-written", "random-suffix:2"] {
        let case = run(SPREAD, &format!("{counter} --strategy {strategy}"));
        assert_eq!(case.codes()[0], "hot-item");
        assert!(case.findings[0]["advice"].as_str().unwrap().contains("A suffix cannot spread updates"));
    }
    let several = r#"--set 'fields.part={ kind = "uniform", count = 50 }' --set 'workloads.w.key.pk="total#{part}"'"#;
    run(SPREAD, &format!("{counter} {several}")).finds(&[]);
}

#[test]
fn hot_index_and_its_backlog() {
    // 500 entries a second, less the second saved up, are 9,000 of 120,000.
    let case = run(INDEXED, "--set service.splits=false").finds(&["hot-index", "living-on-backlog"]);
    case.figure_is_near(1, "full_share", 0.075, 0.1);
    run(INDEXED, "--set workloads.w.rate=900").finds(&[]);
}

#[test]
fn a_backlog_of_large_entries_is_seen_to_grow() {
    // A partition applies fifty entries of 20 units a second, so ten of sixty are left over.
    let large = "--set workloads.w.size=20KB --set duration=60s --set service.splits=false";
    let case = run(INDEXED, &format!("{large} --set workloads.w.rate=60 --set workloads.w.arrivals=even"));
    case.finds(&["hot-index", "living-on-backlog"]).figure_is_near(1, "entries_per_s", 10.0, 0.05);
    run(INDEXED, &format!("{large} --set workloads.w.rate=40")).finds(&[]);
}

#[test]
fn large_items_do_not_drain_a_bank_by_chance() {
    // Eight items of 100 units a second are four fifths of the capacity.
    let flags = "--set 'tables.T.capacity={ write = 1000, read = 1 }' --set workloads.w.size=100KB \
                 --set workloads.w.rate=8 --set tables.T.partitions=16";
    (1..=20).for_each(|seed| _ = run(SPREAD, &format!("{flags} --seed {seed}")).finds(&[]));
}

#[test]
fn a_backlog_that_has_drained_is_no_finding() {
    run(INDEXED, "--set workloads.w.count=15000").finds(&[]);
}

#[test]
fn an_index_whose_bank_has_just_run_out_lives_on_its_backlog() {
    // 300 s of 26 units last 16.5 s at 474 a second over.
    let flags = "--set 'tables.T.capacity={ write = 800, read = 1 }' --set workloads.w.rate=500 \
                 --set 'tables.T.indexes.i.capacity={ write = 26, read = 1 }' --set workloads.w.arrivals=even";
    run(INDEXED, flags).finds(&["table-limit", "living-on-backlog"]).figure_is_near(1, "entries_per_s", 474.0, 0.02);
}

#[test]
fn an_index_short_of_capacity_is_not_called_hot() {
    let flags = "--set 'tables.T.capacity={ write = 800, read = 1 }' --set workloads.w.rate=500 \
                 --set 'tables.T.indexes.i.capacity={ write = 10, read = 1 }'";
    run(INDEXED, flags).finds(&["table-limit", "living-on-backlog"]);
}

#[test]
fn shards_collide() {
    // This date's twenty shards fall 1, 7, 3 and 9 on four partitions: 9/20 of 3,000 is 1,350, and of 2,000 is 900.
    let case = run(ONE_KEY, "--strategy random-suffix:20 --set workloads.w.rate=3000").finds(&["shards-collide"]);
    case.figure_is_near(0, "partition_units_per_s", 1350.0, 0.1);
    run(ONE_KEY, "--strategy random-suffix:20").finds(&[]);
}

#[test]
fn too_few_partitions_for_an_even_load() {
    run(SPREAD, "--set workloads.w.rate=5000 --set duration=10s").finds(&["hot-partition"]);
    run(SPREAD, "--set workloads.w.rate=3500 --set duration=10s").finds(&[]);
}

#[test]
fn suffix_collapses() {
    let guide = r#"strategies.guide.shard = { suffix = "computed", count = 200, function = "code-points" }"#;
    let scenario = format!("{ONE_KEY}{guide}");
    let case = run(&scenario, "--strategy guide").finds(&["suffix-collapses"]);
    case.figure_is_near(0, "commonest_share", 1.0, 0.01);
    // Whole numbers in turn are as even as can be under a modulo.
    let modulo = "--strategy guide --set strategies.guide.shard.function=modulo --set 'workloads.w.item.sk=\"{n}\"'";
    run(&scenario, modulo).finds(&[]);
}

#[test]
fn load_order() {
    let case = run(BULK_LOAD, "--strategy sequential");
    assert_eq!(case.codes()[0], "load-order");
    assert!(!run(BULK_LOAD, "--strategy shuffled").codes().contains(&"load-order"));
}

#[test]
fn large_key_tail() {
    let unequal = r#"--set 'fields.user={ kind = "choice", weights = { "1" = 1, "2" = 3 } }'"#;
    let case = run(BULK_LOAD, &format!("{unequal} --set workloads.w.order=sort-key-interleaved"));
    assert_eq!(case.codes()[0], "large-key-tail");
    // The larger user has 24,000 more items, at 1,000 a second.
    case.figure_is_near(0, "tail_s", 24.0, 0.1);
    let equal = r#"--set 'fields.user={ kind = "sequence", count = 2 }' --strategy sort-key-interleaved"#;
    assert!(!run(BULK_LOAD, equal).codes().contains(&"large-key-tail"));
}

#[test]
fn table_limit() {
    // A bank of 3,000 units is gone within 7 s.
    let provisioned = "--set 'tables.T.capacity={ write = 10, read = 1 }'";
    run(SPREAD, provisioned).finds(&["table-limit"]);
    run(SPREAD, "--set tables.T.max.write=10").finds(&["table-limit"]);
    run(SPREAD, "--set service.write_quota=10").finds(&["table-limit"]);
}

#[test]
fn living_on_burst() {
    // 20 s at 100 a second, of 300 s of 400 units.
    let case = run(SPREAD, "--set 'tables.T.capacity={ write = 400, read = 1 }' --set workloads.w.arrivals=even");
    case.finds(&["living-on-burst"]).figure_is_near(0, "spent_share", 1.0 / 60.0, 0.05);
    run(SPREAD, "--set 'tables.T.capacity={ write = 520, read = 1 }'").finds(&[]);
}

#[test]
fn a_load_just_over_capacity_lives_on_burst_whatever_the_luck() {
    // Five units a second are lost in the chance of 20 s of arrivals.
    for seed in 1..=4 {
        let with = |units: u32| {
            run(SPREAD, &format!("--seed {seed} --set 'tables.T.capacity={{ write = {units}, read = 1 }}'"))
        };
        with(495).finds(&["living-on-burst"]).figure_is_near(0, "excess_units_per_s", 5.0, 0.02);
        with(510).finds(&[]);
    }
}

#[test]
fn a_draining_bank_allows_for_auto_scaling() {
    let scaled = |most: u32| {
        let autoscale = format!("{{ write = {{ min = 400, max = {most}, target = 0.7 }} }}");
        let flags =
            format!("--set 'tables.T.capacity={{ write = 400, read = 1 }}' --set 'tables.T.autoscale={autoscale}'");
        run(SPREAD, &flags).finds(&["living-on-burst"])
    };
    scaled(2000).says(0, "had not raised it");
    scaled(450).says(0, "stops at 450");
}

#[test]
fn a_limit_is_quoted_as_it_stood_when_it_refused_most() {
    // A bank of 3,000 is gone in 34 s, and the capacity then rises to its maximum.
    let flags = "--set 'tables.T.capacity={ write = 10, read = 1 }' --set duration=30m --set workloads.w.arrivals=even \
                 --set 'tables.T.autoscale={ write = { min = 10, max = 20, target = 0.7 } }' \
                 --set 'workloads.w.rate=[{ at = \"0s\", rate = 100 }, { at = \"15m\", rate = 100 }, { at = \"16m\", rate = 200 }]'";
    let case = run(SPREAD, flags).finds(&["table-limit"]).says(0, "stops at 20");
    case.figure_is_near(0, "limit_units_per_s", 20.0, 0.0).figure_is_near(0, "demand_units_per_s", 200.0, 0.01);
}

#[test]
fn a_rising_load_is_given_at_its_latest_pace() {
    // Over the last 6 s of 60 the rate averages 400 + 570 against a capacity of 400.
    let flags = "--set 'tables.T.capacity={ write = 400, read = 1 }' --set workloads.w.arrivals=even --set duration=60s \
                 --set 'workloads.w.rate=[{ at = \"0s\", rate = 400 }, { at = \"100s\", rate = 1400 }]'";
    run(SPREAD, flags).finds(&["living-on-burst"]).figure_is_near(0, "excess_units_per_s", 570.0, 0.02);
}

#[test]
fn a_split_is_said_to_help_only_once_it_has() {
    let quick = "--set workloads.w.rate=1500 --set service.split_window=5s --set service.split_delay=20s";
    // The partition is hot after 3 s, and a split's delay strays a fifth either way from its mean.
    let case = run(ONE_KEY, &format!("{quick} --set duration=40s")).finds(&["hot-key", "split-will-help"]);
    let told = case.workspace.stdout(&format!("run s.toml {} --details", case.flags));
    assert!(told.contains("after a split took it to 5 partitions"), "{told}");
    case.figure_is_near(1, "relief_s", 23.0, 0.25);
    run(ONE_KEY, &format!("{quick} --set duration=15s")).finds(&["hot-key"]);
}

#[test]
fn a_split_that_a_plausible_delay_would_have_brought_is_an_assumption() {
    let workspace = Workspace::with(ONE_KEY);
    let assumes_delay = |duration: &str| {
        let flags = format!("--set workloads.w.size=10KB --set workloads.w.rate=200 --set duration={duration}");
        workspace.json(&format!("run s.toml {flags}"))["runs"][0]["assumptions"].to_string().contains("split_delay")
    };
    // The shortest plausible delay is two minutes.
    assert_eq!(["1m", "3m"].map(assumes_delay), [false, true]);
}

#[test]
fn a_split_cannot_help() {
    let rising = "--set duration=60s --set 'workloads.w.item.sk=\"{n:09}\"'";
    run(ONE_KEY, rising).finds(&["hot-key", "split-cannot-help"]);
    let local =
        r#"--set duration=60s --set 'tables.T.indexes.l={ kind = "local", partition_key = "pk", sort_key = "r" }'"#;
    run(ONE_KEY, local).finds(&["hot-key", "split-cannot-help", "untested-index"]);
    run(ONE_KEY, &format!("{rising} --set workloads.w.rate=900")).finds(&[]);
}

#[test]
fn a_split_between_two_keys_is_no_relief_where_one_alone_is_too_hot() {
    let other = |sk: &str, rate: u32| {
        let put = format!(r#"{{ op = "put", item = {{ pk = "other", sk = "{sk}" }}, rate = {rate}, retry = "none" }}"#);
        run(&format!("{ONE_KEY}workloads.other = {put}"), "--set duration=90s --set tables.T.partitions=1")
    };
    let is_blocked = |sk, rate| other(sk, rate).codes().contains(&"split-cannot-help");
    assert!(is_blocked("total", 1500) && is_blocked("{n:09}", 1500));
    assert!(!is_blocked("total", 700) && !is_blocked("{id}", 1500));
}

#[test]
fn a_hot_index_is_named_though_its_table_refuses_the_load_first() {
    // The table lets through 1,000 a second of the 1,500 that the index is asked for.
    run(INDEXED, "--set workloads.w.item.pk=a --set 'workloads.w.item.at=\"{id}\"'")
        .finds(&["hot-item", "hot-key"])
        .says(1, "`T/i`");
}

#[test]
fn a_partition_that_cannot_split_and_need_not_is_not_blamed() {
    let log = r#"workloads.log = { op = "put", item = { pk = "log", sk = "{n:09}" }, rate = 900, arrivals = "even" }"#;
    let case = run(&format!("{ONE_KEY}{log}"), "--set duration=90s --set tables.T.partitions=64");
    let table = &case.workspace.json(&format!("run s.toml {}", case.flags))["runs"][0]["resources"]["T"];
    assert_eq!(table["blocked_splits"][0]["key"], "log");
    case.finds(&["hot-key"]);
}

#[test]
fn retry_storm() {
    let eager = r#"--set 'workloads.w.retry={ attempts = 5, base = "10ms" }'"#;
    run(ONE_KEY, eager).finds(&["hot-key", "retry-storm"]);
    run(ONE_KEY, r#"--set 'workloads.w.retry={ attempts = 2, base = "10ms" }'"#).finds(&["hot-key"]);
}

#[test]
fn client_bottleneck() {
    // A call takes 5 ms, so a worker makes 200 a second.
    run(SPREAD, "--set workloads.w.workers=2").finds(&["client-bottleneck"]);
    run(SPREAD, "--set workloads.w.max_units_per_s=300").finds(&["client-bottleneck"]);
    run(SPREAD, "--set workloads.w.workers=4").finds(&[]);
    let slow = "--set workloads.w.workers=1 --set workloads.w.batch=2 --set workloads.w.count=6000";
    run(BULK_LOAD, slow).finds(&["client-bottleneck"]);
    // 48,000 units at 300 a second, where one partition alone serves 1,000.
    let limited = run(BULK_LOAD, "--set workloads.w.max_units_per_s=300").finds(&["client-bottleneck"]);
    assert!(limited.findings[0]["message"].as_str().unwrap().contains("its own rate limiter"));
}

#[test]
fn wasteful_read() {
    let query = "op = 'query'\nkey = { pk = 'a' }\n";
    let filtered = reading(&format!("{query}filter = {{ state = 's1' }}"), "").finds(&["wasteful-read"]);
    filtered.figure_is_near(0, "items_read", 1000.0, 0.0).figure_is_near(0, "items_returned", 20.0, 0.0);
    reading(query, "").finds(&[]);
    let first_page = reading(&format!("{query}limit = 100"), "--strategy random-suffix:10");
    first_page.finds(&["wasteful-read"]);
}

#[test]
fn n_plus_one() {
    let read =
        "op = 'query'\nkey = { pk = 'a' }\nlimit = 20\nthen = { op = 'get', key = { pk = 'a', sk = '{item.sk}' } }";
    reading(read, "").finds(&["n-plus-one"]).figure_is_near(0, "follow_up_requests", 20.0, 0.0);
    reading(read, "--set workloads.r.limit=2").finds(&[]);
}

#[test]
fn point_read_fan_out() {
    let get = "op = 'get'\npick = 'items'\nkey = { pk = 'a', sk = '{id}' }\n";
    let case = reading(get, "--strategy random-suffix:8").finds(&["point-read-fan-out"]);
    case.figure_is_near(0, "requests_per_op", 8.0, 0.0);
    let own = format!("{get}[strategies.own]\nshard = {{ suffix = 'random', count = 8 }}");
    reading(&own, "--strategy own").finds(&["point-read-fan-out"]);
}

#[test]
fn size_step() {
    let case = run(SPREAD, "--set workloads.w.size=1050B").finds(&["size-step"]);
    case.figure_is_near(0, "over_bytes", 26.0, 0.0);
    let by_suffix = "--set workloads.w.size=1KB --set workloads.w.rate=100 --strategy random-suffix:200";
    run(ONE_KEY, by_suffix).finds(&["size-step"]);
    run(SPREAD, "--set workloads.w.size=1500B").finds(&[]);
    run(SPREAD, r#"--set 'workloads.w.size={ min = "100B", max = "2000B" }'"#).finds(&[]);
}

#[test]
fn empty_reads() {
    let get = "op = 'get'\nkey = { pk = 'a', sk = 'no-{id}' }";
    reading(get, "").finds(&["empty-reads"]).figure_is_near(0, "empty_share", 1.0, 0.0);
    reading(get, "--set workloads.r.pick=items --set 'workloads.r.key.sk=\"{id}\"'").finds(&[]);
}

#[test]
fn a_collection_that_keeps_growing_is_named_with_what_would_bound_it() {
    let reader = format!("{ONE_KEY}workloads.r = {{ op = 'query', key = {{ pk = '2026-12-25' }}, rate = 10 }}");
    run(&reader, "--set workloads.w.rate=500").finds(&["outgrown"]).says(0, "a `limit` on `r`");
    run(&reader, "--set workloads.w.rate=500 --set workloads.r.limit=100").finds(&[]);
}

#[test]
fn local_indexes_are_named_for_their_part() {
    let local = r#"--set 'tables.T.indexes.l={ kind = "local", partition_key = "pk", sort_key = "r" }'"#;
    let case = run(ONE_KEY, &format!("{local} --set workloads.w.item.r=a --set workloads.w.rate=800"));
    case.finds(&["hot-key"]).figure_is_near(0, "peak_units_per_s", 1600.0, 0.1).says(0, "Local indexes take 50%");
}

#[test]
fn redos_are_blamed_where_first_attempts_fit() {
    // 150 transactions ask for 600 WCU a second. Most meet a conflict, and each try pays.
    let sell = r#"
        [workloads.sell]
        op = "transact-write"
        actions = [{ op = "update", key = { pk = "total" }, set = { n = "{id}" }, size = "2KB" }]
        rate = 150
        redo = { attempts = 10, base = "5ms", cap = "10ms" }
    "#;
    let case = run(&format!("{SPREAD}{sell}"), "--unset workloads.w");
    let position = case.codes().iter().position(|code| *code == "hot-partition").unwrap();
    assert!(!case.codes().contains(&"bursts"));
    case.says(position, "`redo` loop");
}

#[test]
fn figures_are_given_in_words_and_units() {
    let printed = Workspace::with(ONE_KEY).stdout("run s.toml --set workloads.w.arrivals=even --details");
    assert!(printed.contains("demand in its busiest second, 2,000 WCU/s") && !printed.contains("_per_s"), "{printed}");
}

#[test]
fn throttling_is_told_from_its_start_to_its_end() {
    // 1,900 a second from 10 s spend the saved second just after 11 s, and stop at 20 s.
    let steady = "workloads.steady = { op = 'put', item = { pk = '{id}', sk = 'a' }, rate = 10 }";
    let flags = "--set duration=60s --set workloads.w.start_at=10s --set workloads.w.stop_at=20s --set workloads.w.rate=1900 \
                 --set workloads.w.arrivals=even";
    let printed = Workspace::with(&format!("{ONE_KEY}{steady}")).stdout(&format!("run s.toml {flags}"));
    assert!(printed.contains("`T` throttled writes from 11 s to 20 s into the run, when the load fell."), "{printed}");
}

#[test]
fn blame_goes_to_those_who_were_there_when_it_was_too_much() {
    // `calm` asks for most in all, and has stopped before the trouble.
    let calm =
        r#"workloads.calm = { op = "put", item = { pk = "2026-12-25", sk = "{id}" }, rate = 500, stop_at = "50s" }"#;
    let late = "--set duration=60s --set workloads.w.start_at=55s";
    run(&format!("{ONE_KEY}{calm}"), late).blames(0, &[("w", 1.0)]);
    // On a table of 100 WCU, `steady` asks for 54,000 in all and `w` for 40,000; but for 90 and 2,000 a second.
    let steady = r#"workloads.steady = { op = "put", item = { pk = "{id}" }, rate = 90 }"#;
    let flags = "--set duration=10m --set 'tables.T.capacity={ write = 100, read = 1 }' --set tables.T.partitions=8 \
                 --set workloads.w.rate=2000 --set workloads.w.start_at=480s --set workloads.w.stop_at=500s";
    run(&format!("{SPREAD}{steady}"), flags).blames(0, &[("w", 0.957), ("steady", 0.043)]);
}

#[test]
fn a_full_partition_is_blamed_on_what_is_on_it() {
    // The key's partition gets its 750, and a quarter of 1,600.
    let even = r#"workloads.even = { op = "put", item = { pk = "{id}", sk = "a" }, rate = 1600, retry = "none" }"#;
    let case = run(&format!("{ONE_KEY}{even}"), "--set workloads.w.rate=750 --set duration=20s");
    case.finds(&["hot-partition"]).blames(0, &[("w", 0.652), ("even", 0.348)]).says(0, "holds `2026-12-25`");
}

#[test]
fn a_scan_that_fills_a_partition_is_told_to_slow_down() {
    let scan =
        "[workloads.export]\nop = 'scan'\nconsistent = true\nworkers = 1\ncount = 1\nretry.attempts = 'unlimited'";
    let spread = "--set 'workloads.items.item.pk=\"{id}\"' --set workloads.items.size=200KB";
    run(&format!("{STORED}{scan}"), spread).says(0, "The scan `export`").says(0, "rate limiter");
}

#[test]
fn a_lucky_date_is_no_all_clear() {
    // Three keys of 700 a second fit only on three partitions of the four: 3/4 x 2/4 of the time.
    let dated = r#"
        fields.day = { kind = "time", format = "%Y-%m-%d" }
        fields.region = { kind = "choice", values = ["eu", "us", "ap"] }
    "#;
    let with_key = |key: &str| {
        run(&format!("{ONE_KEY}{dated}"), &format!("--set workloads.w.rate=2100 --set 'workloads.w.item.pk=\"{key}\"'"))
    };
    with_key("{region}#{day}").finds(&["other-dates"]).figure_is_near(0, "overloaded_share", 0.625, 0.05);
    with_key("{region}#2026-01-01").finds(&[]);
}

#[test]
fn a_key_that_would_just_fit_alone_is_given_with_its_partition() {
    let flags = "--set workloads.w.rate=950 --set workloads.w.arrivals=even --set tables.T.partitions=1";
    let even = r#"workloads.even = { op = "put", item = { pk = "{id}", sk = "a" }, rate = 400, arrivals = "even", retry = "none" }"#;
    run(&format!("{ONE_KEY}{even}"), flags)
        .finds(&["hot-key"])
        .says(0, "950 WCU/s (1,350 with the rest of its partition)");
}

#[test]
fn a_hot_key_is_given_with_the_keys_that_add_much_to_its_partition() {
    let beside = |rate: u32| {
        let other = format!("{{ op = 'put', item = {{ pk = 'b', sk = '{{id}}' }}, rate = {rate}, arrivals = 'even' }}");
        let flags = "--set workloads.w.arrivals=even --set tables.T.partitions=1";
        run(&format!("{ONE_KEY}workloads.other = {other}"), flags)
    };
    beside(700).says(0, "2,000 WCU/s (2,700 with the rest of its partition)").says(0, "Its partition also holds `b`.");
    let alone = beside(100).says(0, "2,000 WCU/s, and one partition serves 1,000.");
    assert!(!alone.findings[0]["message"].to_string().contains("`b`"));
}

#[test]
fn follow_ups_are_counted_in_full_where_the_run_cuts_an_operation_off() {
    let scan = r#"
        op = "scan"
        page_size = 100
        then = { op = "get", key = { pk = "{item.pk}", sk = "{item.sk}" }, parallel = 1 }
    "#;
    // One get at a time, of 5 ms, reaches about 400 of the 1,000 items.
    let case = reading(
        scan,
        "--set workloads.r.count=1 --unset workloads.r.rate --set workloads.r.workers=1 --set duration=2s",
    );
    let position = case.codes().iter().position(|&code| code == "n-plus-one").unwrap();
    case.figure_is_near(position, "follow_up_requests", 1000.0, 0.01);
}

#[test]
fn a_backfill_that_crowds_out_live_traffic_calls_for_a_limiter() {
    // One worker sends 200 a second. Live traffic of 50 fits a capacity of 100 alone, and of 150 does not.
    let scenario = format!(
        r#"{SPREAD}workloads.fill = {{ op = "put", item = {{ pk = "F{{id}}" }}, count = 1000000, workers = 1 }}"#
    );
    let case = |rate| {
        run(
            &scenario,
            &format!("--set tables.T.capacity.write=100 --set tables.T.capacity.read=1 --set workloads.w.rate={rate}"),
        )
    };
    case(50).says(0, "A rate limiter on `fill`");
    case(150).says(0, "More capacity");
}

#[test]
fn a_narrower_projection_is_suggested_only_for_entries_over_one_unit() {
    for (size, is_suggested) in [("700B", false), ("1500B", true)] {
        let case = run(INDEXED, &format!("--set workloads.w.size={size}"));
        let advice = Vec::from_iter(case.findings.iter().map(|it| it["advice"].as_str().unwrap())).join(" ");
        assert!(advice.contains("A suffix on the GSI's key") && !advice.contains("more capacity"), "{advice}");
        assert_eq!(advice.contains("narrower projection"), is_suggested, "{advice}");
    }
}
