//! `hotshard code`.

#[cfg(unix)]
mod calls;
mod deployment;
mod design;
#[cfg(unix)]
mod drivers;
#[cfg(unix)]
mod keys;
mod migration;
#[cfg(unix)]
mod sdks;

use crate::workspace::{HOT_KEY, Workspace};

#[test]
fn a_strategy_with_no_suffix_is_refused_with_those_that_have_one() {
    let ran = Workspace::with(HOT_KEY).run("code s.toml --language python");
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(2), ""));
    assert!(ran.stderr.contains("no suffix") && ran.stderr.contains("`random`"), "{}", ran.stderr);
}

#[test]
fn a_field_is_read_from_an_attribute_only_where_every_put_holds_it_alike() {
    let has_source = |settings: &str| {
        let command = format!("code s.toml --strategy computed-suffix:8:id --language python {settings}");
        Workspace::with(HOT_KEY).stdout(&command).contains("source=(")
    };
    assert!(has_source("") && has_source("--set 'workloads.write.item.sk=ORDER#{id}'"));
    assert!(!has_source("--set 'workloads.write.item.sk={id}#{id}'"));
    assert!(!has_source(r#"--set 'workloads.pay={ op = "put", item = { pk = "today", sk = "PAY#{id}" }, rate = 1 }'"#));
}

#[test]
fn a_module_is_printable_ascii_whatever_the_scenario_holds() {
    let workspace = design::workspace();
    for language in ["python", "typescript"] {
        let module = workspace.stdout(&format!("code s.toml --strategy whale --language {language}"));
        assert!(module.bytes().all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)));
        assert!(module.contains(r#"\"\"\"\u000a*/ ${x}\\"#), "{module}");
    }
}

#[test]
fn a_cache_that_the_module_leaves_out_is_named_here_and_by_check() {
    let (workspace, cache) = (Workspace::with(HOT_KEY), "--set workloads.read.cache.ttl=2s");
    let ran = workspace.run(&format!("code s.toml --strategy random --language python {cache}"));
    assert!(ran.stderr.contains("`cache` on `read`"), "{}", ran.stderr);
    assert!(workspace.stdout(&format!("check s.toml {cache}")).contains("cached for 2s"));
}

#[test]
fn a_hot_key_that_the_scenario_makes_up_is_not_in_the_module() {
    let workspace = Workspace::with(
        r#"
        duration = "1s"
        tables.Orders = { partition_key = "pk", sort_key = "sk" }
        fields.big = { kind = "zipf", count = 100, top_share = 0.5 }
        fields.named = { kind = "choice", weights = { acme = 1, globex = 1 } }
        workloads.a = { op = "put", item = { pk = "BIG#{big}#{named}", sk = "a" }, rate = 1 }
        workloads.b = { op = "put", item = { pk = "{named}", sk = "a" }, rate = 1 }
        "#,
    );
    for (only, kinds, hot_keys) in [
        (r#"["BIG#1#acme"]"#, "()", "None"),
        (r#"["BIG#1#*", "acme"]"#, "()", "None"),
        (r#"["BIG#1#*", "BIG#*#acme"]"#, r#"("BIG#*#acme",)"#, "None"),
        (r#"["BIG#*", "acme"]"#, r#"("BIG#*",)"#, r#"("acme",)"#),
    ] {
        let shard = format!(r#"tables.Orders.shard={{ suffix = "random", count = 4, only = {only} }}"#);
        let ran = workspace.run(&format!("code s.toml --language python --set '{shard}'"));
        let settings = [format!(" only={kinds},"), format!(" hot_keys={hot_keys},")];
        assert!(
            settings.iter().all(|it| ran.stdout.contains(it)) && !ran.stdout.contains("BIG#1"),
            "{only}: {}",
            ran.stderr
        );
        assert_eq!(ran.stderr.contains("`BIG#1"), hot_keys == "None", "{only}: {}", ran.stderr);
    }
}

#[test]
fn the_simulator_hashes_a_number_in_its_plain_form_and_a_binary_as_its_bytes() {
    // The suffixes that docs/suffixes.md gives, from Python's hashlib.
    for (kind, value, suffix) in [("N", "1.50", 149), ("N", "15e-1", 149), ("N", "1e-7", 67), ("B", "/wA=", 39)] {
        let workspace = Workspace::with(&format!(
            r#"
            tables.T = {{ partition_key = "pk", sort_key = {{ name = "sk", type = "{kind}" }} }}
            workloads.w = {{ op = "put", file = "rows.jsonl", workers = 1 }}
            "#
        ));
        let row = serde_json::json!({ "Item": { "pk": { "S": "k" }, "sk": { kind: value } } });
        workspace.write("rows.jsonl", &format!("{row}\n"));
        for strategy in ["computed-suffix:200", "computed-suffix:200:sk"] {
            let result = workspace.json(&format!("run s.toml --strategy {strategy}"));
            assert_eq!(
                result["runs"][0]["resources"]["T"]["hot_keys"]["write"][0]["key"],
                format!("k-{suffix}"),
                "{value}"
            );
        }
    }
}
