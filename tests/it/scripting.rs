//! What a script or an agent reads: the guide, errors and `check` as JSON, and the short result.

use crate::manual::blocks;
use crate::workspace::{HOT_KEY, SPREAD, Workspace};
use serde_json::{Value, json};

fn error(workspace: &Workspace, arguments: &str) -> Value {
    let ran = workspace.run(&format!("{arguments} --json"));
    assert!(ran.code == Some(2) && ran.stderr.starts_with("error: "), "{}", ran.stderr);
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["error"].take()
}

#[test]
fn every_command_of_the_guide_does_what_it_says() {
    let workspace = Workspace::with("");
    let guide = workspace.stdout("guide");
    let [scenario, plan, model] = blocks(&guide, "toml")[..] else { panic!("three files") };
    workspace.write("shop.toml", &format!("{scenario}{plan}"));
    workspace.write("blog.toml", model);
    let lines = blocks(&guide, "sh").into_iter().flat_map(str::lines);
    // Shortened, since a search is many runs.
    let run = |line: &str| {
        let command = line.strip_prefix("hotshard ").unwrap().split('#').next().unwrap();
        let is_search = command.starts_with("advise") || command.starts_with("headroom");
        workspace.stdout(&format!("{command}{}", if is_search { " --set duration=6s --set horizon=0s" } else { "" }))
    };
    let printed = Vec::from_iter(lines.map(run));
    let expected = [
        "valid",
        "The key `NEW` of the GSI `Orders/by-state`",
        "[strategies.",
        "It holds",
        "It holds to ",
        "def ",
        "AWS::DynamoDB::Table",
        "serve the 5 access patterns",
        "t holds",
        "\"verdict\":[\"It does not hold",
    ];
    assert_eq!(printed.len(), expected.len());
    printed.iter().zip(expected).for_each(|(text, passage)| assert!(text.contains(passage), "{passage}: {text}"));
}

#[test]
fn an_error_has_its_place_and_its_fix() {
    let workspace = Workspace::with(&SPREAD.replace("rate", "rat"));
    let expected = json!({
        "message": "unknown key `rat`", "file": "s.toml", "line": 5, "path": "workloads.w.rat", "fix": "did you mean `rate`?"
    });
    assert_eq!([error(&workspace, "check s.toml"), error(&workspace, "run s.toml")], [expected.clone(), expected]);
    assert!(error(&workspace, "run s.toml --sead 1")["message"].as_str().unwrap().contains("--sead"));
}

#[test]
fn a_file_of_another_kind_points_to_init() {
    let workspace = Workspace::with("");
    for (name, text) in [("main.tf", "resource \"a\" \"b\" {}"), ("t.YAML", "Resources:\n"), ("t.json", "{}")] {
        workspace.write(name, text);
        assert!(error(&workspace, &format!("run {name}"))["fix"].as_str().unwrap().contains("hotshard init"), "{name}");
    }
}

#[test]
fn check_describes_a_scenario() {
    let checked = Workspace::with(HOT_KEY).json("check s.toml");
    assert_eq!((&checked["valid"], &checked["name"]), (&json!(true), &json!("Hot key")));
    assert!(checked["description"]["Tables"][0].as_str().unwrap().starts_with("Orders: keyed by pk"), "{checked}");
}

#[test]
fn the_short_result_has_the_whole_ones_figures_at_the_same_paths() {
    let workspace = Workspace::with(HOT_KEY);
    let (whole, short) = (workspace.json("run s.toml"), workspace.json("run s.toml --short"));
    for path in
        ["holds", "problems/0/message", "workloads/write/failed_share", "resources/Orders/write_skew/peak_utilisation"]
    {
        let path = format!("/runs/0/{path}");
        assert_eq!(short.pointer(&path).unwrap(), whole.pointer(&path).unwrap());
    }
    assert!(short["verdict"][0].as_str().unwrap().starts_with("It does not hold"));
    assert!(short["runs"][0]["workloads"]["write"].get("series").is_none());
    workspace.write("short.json", &short.to_string());
    assert_eq!(error(&workspace, "compare short.json")["message"], "this is not a hotshard result");
}

#[test]
fn the_markdown_has_all_that_qualifies_the_verdict() {
    let indexes = "--set tables.T.indexes.a.partition_key=x --set tables.T.indexes.b.partition_key=y";
    let ran = Workspace::with(SPREAD).run(&format!("run s.toml --markdown --strategy random-suffix:4 {indexes}"));
    assert!(ran.stdout.contains("**It holds, but the indexes `T/a` and `T/b` were not tested"), "{}", ran.stdout);
    assert!(ran.stderr.contains("loses order") && ran.stdout.contains("loses order"), "{}", ran.stdout);
}
