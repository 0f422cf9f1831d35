//! Commands, flags and exit codes.

use crate::workspace::{BINARY, HOT_KEY, Ran, Workspace};
use std::path::{Path, PathBuf};

#[test]
fn json_is_alone_on_standard_output_and_writes_no_files() {
    let workspace = Workspace::with(HOT_KEY);
    let result = workspace.json("run s.toml --strategy random --seed 7 --set workloads.write.rate=500");
    assert_eq!((&result["runs"][0]["strategy"], &result["runs"][0]["seed"]), (&"random".into(), &7.into()));
    assert_eq!(result["runs"][0]["workloads"]["write"]["offered"], 5000);
    workspace.stdout("run s.toml --markdown");
    assert!(!workspace.path("output").exists());
}

#[test]
fn the_thread_count_and_the_folder_change_no_file() {
    let workspace = Workspace::with(HOT_KEY);
    let printed = workspace.stdout("compare s.toml --threads 1 --out one --json");
    workspace.stdout("compare s.toml --threads=3");
    assert!(workspace.files("one") == workspace.files("output/s"));
    assert_eq!(printed, workspace.read("one/result.json"));
    assert!(workspace.read("one/report.html").contains("<pre>hotshard compare s.toml</pre>"));
}

#[test]
fn the_portable_path_gives_the_same_bytes() {
    let (workspace, arguments) = (Workspace::with(HOT_KEY), ["compare", "s.toml", "--json"]);
    let portable = Ran::of(workspace.command(BINARY).env("HOTSHARD_PORTABLE", "1").args(arguments));
    assert!(portable.stdout == workspace.stdout(&arguments.join(" ")));
}

#[test]
fn a_saved_result_is_reported_as_it_first_was() {
    let workspace = Workspace::with(HOT_KEY);
    let first = workspace.stdout("compare s.toml --markdown --out first");
    assert_eq!(workspace.stdout("compare first/result.json --markdown"), first);
    let both = workspace.stdout("compare first/result.json s.toml --strategy random --markdown");
    assert!(both.contains("| random |") && both.contains("| random (2) |"), "{both}");
}

#[test]
fn a_missed_expectation_exits_with_1_and_is_named_in_every_form() {
    let workspace = Workspace::with(&format!("{HOT_KEY}\n[expect]\n\"workloads.write.offered\" = {{ max = 10 }}"));
    let miss = "`workloads.write.offered` is 30000, expected at most 10";
    for flag in ["", "--markdown", "--json"] {
        let ran = workspace.run(&format!("run s.toml {flag}"));
        assert_eq!(ran.code, Some(1));
        let words: Vec<&str> = if flag == "--json" { &ran.stderr } else { &ran.stdout }.split_whitespace().collect();
        assert!(words.join(" ").contains(miss), "{}", ran.stdout);
    }
}

#[test]
fn a_sweep_with_nothing_that_passes_exits_with_1() {
    // Two shards of 1,500 writes a second each are over the ceiling wherever they land.
    let ran = Workspace::with(HOT_KEY).run("sweep s.toml --strategy random --shards 2 --trials 2 --json");
    assert_eq!(ran.code, Some(1));
    assert!(ran.stdout.contains("\"recommendation\":null") && ran.stderr.contains("not passed"));
}

#[test]
fn bad_input_and_flags_with_no_effect_exit_with_2_and_write_nothing() {
    let workspace = Workspace::with(HOT_KEY);
    workspace.write("saved.json", &workspace.stdout("run s.toml --json"));
    for (arguments, named) in [
        ("run missing.toml", "missing.toml"),
        ("run saved.json", "hotshard compare"),
        ("run s.toml --set workloads.write.ratte=5", "`rate`"),
        ("run s.toml --set duration", "PATH=VALUE"),
        ("run s.toml --seed 1 --set seed=2", "both give the seed"),
        ("run s.toml --strategy randm", "random"),
        ("run s.toml --threads 0", "--threads"),
        ("run s.toml --json --markdown", "--markdown"),
        ("run s.toml --json --details", "--details"),
        ("run s.toml --json --png", "--out"),
        ("compare saved.json --seed 2", "no effect"),
        ("sweep s.toml --shards 5..2", "low to high"),
        ("check s.toml --set workloads.write.rate=-1", "rate"),
        ("init --example nonsense", "unknown example"),
        ("init --partition-key id", "FILE"),
        ("locate a --partitions 0", "--partitions"),
        ("locate a --partitions 4 --first 0", "--shards"),
        ("locate a --partitions 4 --type N", "`a` is not a key"),
        ("locate '' --partitions 4", "1 to 2048 bytes"),
        ("locate 1 --partitions 4 --type N --shards 2", "only a string"),
    ] {
        let ran = workspace.run(arguments);
        let printed = if arguments.contains("--json") { r#"{"error":"# } else { "" };
        assert_eq!((ran.code, &ran.stdout[..ran.stdout.len().min(9)]), (Some(2), printed), "{arguments}");
        assert!(ran.stderr.contains(named), "{arguments}: {}", ran.stderr);
    }
    assert!(!workspace.path("output").exists());
}

#[test]
fn a_scenario_that_is_too_large_is_not_told_to_lift_a_limit_that_cannot_help() {
    let ran = Workspace::with(&"# padding\n".repeat(500_000)).run("check s.toml");
    assert_eq!(ran.code, Some(2));
    assert!(ran.stderr.contains("s.toml: a scenario has at most 4 MB") && !ran.stderr.contains("limits."));
}

#[test]
fn check_describes_without_running() {
    // A month of this load would take far too long.
    let described = Workspace::with(HOT_KEY).stdout("check s.toml --set duration=30d");
    assert!(["valid", "Orders", "write", "random", "200"].iter().all(|word| described.contains(word)), "{described}");
}

#[test]
fn check_notes_an_index_that_only_one_strategy_leaves_unwritten() {
    let strategies = "[strategies.plain]\n[strategies.indexed]\nset.'tables.Orders.indexes.i.partition_key' = 'shop'";
    let checked = Workspace::with(&format!("{HOT_KEY}\n{strategies}")).json("check s.toml");
    let notes = checked["notes"].to_string();
    assert!(
        notes.contains("indexed") && notes.contains("No workload writes `shop`") && !notes.contains("plain"),
        "{notes}"
    );
}

#[test]
fn check_tells_a_writes_follow_up_from_a_reads() {
    let then = r#"then={ op = "update", key = { pk = "total", sk = "a" }, set = { n = 1 } }"#;
    let flags = format!("--set 'workloads.write.{then}' --set 'workloads.read.{then}'");
    let described = Workspace::with(HOT_KEY).stdout(&format!("check s.toml {flags}"));
    assert!(described.contains("put on Orders, then once it succeeds update"), "{described}");
    assert!(described.contains("get on Orders, then for each item update"), "{described}");
}

#[test]
fn a_partition_has_the_number_that_locate_gives_after_a_split_too() {
    let workspace = Workspace::with(HOT_KEY);
    let number = workspace.json("locate today --partitions 4")["keys"][0]["partition"].to_string();
    let label = |flags: &str| {
        let printed = workspace.stdout(&format!("run s.toml --details {flags}"));
        let row = printed.lines().find(|line| line.starts_with("Orders writes  today")).expect(&printed);
        row.split_whitespace().nth(5).unwrap().to_owned()
    };
    assert_eq!(label(""), number);
    assert!(label("--set service.split_window=2s --set service.split_delay=3s").starts_with(&format!("{number}a")));
}

#[test]
fn twenty_shards_of_christmas_day_fall_1_7_3_and_9() {
    let workspace = Workspace::with("");
    let placed = workspace.json("locate 2026-12-25 --shards 20 --partitions 4");
    let on =
        |partition: u64| placed["keys"].as_array().unwrap().iter().filter(|key| key["partition"] == partition).count();
    assert_eq!([0, 1, 2, 3].map(on), [1, 7, 3, 9]);
    assert!(workspace.stdout("locate 2026-12-25 --shards 20 --partitions 4").contains("The fullest has 45%"));
    let from_zero = workspace.json("locate a --shards 1 --first 0 --separator '#' --partitions 4");
    assert_eq!(from_zero["keys"][0]["key"], "a#0");
}

#[test]
fn a_key_is_hashed_as_its_type() {
    let workspace = Workspace::with("");
    let hash = |key: &str| workspace.json(&format!("locate {key} --partitions 4"))["keys"][0]["hash"].clone();
    // MD5("Outliersa"), and `a` in Base64.
    assert_eq!(hash("a"), "f6558e516275dee248591cc7cee85dae");
    assert_eq!(hash("YQ== --type B"), hash("a"));
    assert_eq!(hash("-1.50 --type n"), hash("-1.5 --type N"));
    assert_ne!(hash("1 --type N"), hash("1"));
}

#[test]
fn the_starter_runs_as_printed() {
    let workspace = Workspace::with("");
    workspace.write("s.toml", &workspace.stdout("init"));
    assert_eq!(workspace.json("compare s.toml --set duration=5s")["runs"].as_array().unwrap().len(), 3);
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn every_shipped_file_is_an_example_that_works_outside_the_checkout() {
    let shipped = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios"));
    let listed = Workspace::with("").run("init --example nonsense").stderr;
    for path in shipped.iter().filter(|path| path.extension().is_some_and(|extension| extension == "toml")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(listed.contains(name), "add {name} to src/init/examples.rs");
        let workspace = Workspace::with("");
        let printed = workspace.run(&format!("init --example {name}"));
        workspace.write("s.toml", &printed.stdout);
        for (arguments, file) in
            printed.stderr.lines().filter_map(|line| line.split_once("hotshard ")?.1.split_once(" > "))
        {
            workspace.write(file, &workspace.stdout(arguments));
        }
        workspace.stdout("check s.toml");
    }
}

#[test]
fn the_schema_and_completions_name_what_can_be_typed() {
    let workspace = Workspace::with("");
    let schema: serde_json::Value = serde_json::from_str(&workspace.stdout("schema")).unwrap();
    assert!(schema["properties"]["workloads"].is_object());
    for shell in ["bash", "zsh", "fish"] {
        assert!(workspace.stdout(&format!("completions {shell}")).contains("markdown"), "{shell}");
    }
}

#[test]
fn colour_is_left_out_of_pipes_and_under_no_color() {
    let workspace = Workspace::with(HOT_KEY);
    let has_colour = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Ran::of(workspace.command(BINARY).args(["check", "s.toml"]).envs(variables)).stdout.contains('\u{1b}')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[test]
fn a_closed_pipe_is_quiet_and_the_files_are_still_written() {
    let workspace = Workspace::with(HOT_KEY);
    for arguments in [&["schema"][..], &["completions", "bash"], &["run", "s.toml"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(workspace.command(BINARY).args(arguments).stdout(writer));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{arguments:?}");
    }
    assert!(workspace.path("output/s/report.html").exists());
}

#[test]
fn the_manuals_commands_run() {
    let workspace = Workspace::with("");
    let blocks = include_str!("../../docs/commands.md").split("```sh\n").skip(1);
    let lines: Vec<&str> = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```")).collect();
    assert!(lines.len() > 4);
    for line in lines {
        let (command, file) = line.split_once(" > ").unwrap_or((line, "printed.txt"));
        workspace.write(file, &workspace.stdout(command.strip_prefix("hotshard ").unwrap()));
    }
}
