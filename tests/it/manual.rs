//! The README and the scenario reference say what the tool really does.

use crate::workspace::Workspace;

const README: &str = include_str!("../../README.md");

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

#[test]
fn the_readmes_first_command_prints_and_draws_what_the_readme_shows() {
    let workspace = Workspace::with("");
    workspace.write("scenarios/orders-by-day.toml", include_str!("../../scenarios/orders-by-day.toml"));
    let printed = workspace.stdout(blocks(README, "sh")[0].strip_prefix("cargo run --release -- ").unwrap());
    for passage in blocks(README, "text")[0].split("...\n") {
        assert!(printed.contains(passage.trim()), "{passage}\nis not in\n{printed}");
    }
    let shown = concat!(env!("CARGO_MANIFEST_DIR"), "/output/readme/heat-map-orders-writes.svg");
    assert!(
        workspace.read("output/orders-by-day/heat-map-orders-writes.svg") == std::fs::read_to_string(shown).unwrap()
    );
}

#[test]
fn the_readmes_own_scenario_leads_to_a_plan() {
    let workspace = Workspace::with("");
    workspace.write("events.toml", blocks(README, "toml")[1]);
    // Shortened, since a search is many runs. 1,440 writes a second spend the saved second within three.
    let run = |line: &str| workspace.stdout(&format!("{} --set duration=5s", line.strip_prefix("hotshard ").unwrap()));
    let printed: Vec<String> = blocks(README, "sh")[1].lines().map(run).collect();
    assert!(printed[0].contains("`acme`") && printed[0].contains("hotshard advise events.toml"), "{}", printed[0]);
    assert!(printed[1].contains("[strategies."), "{}", printed[1]);
    assert!(workspace.path("output/events/report.html").exists());
}

#[test]
fn the_reference_has_a_scenario_that_runs_and_names_every_setting() {
    let reference = include_str!("../../docs/scenario.md");
    let workspace = Workspace::with(blocks(reference, "toml")[0]);
    assert_eq!(workspace.json("compare s.toml")["runs"].as_array().unwrap().len(), 2);
    let schema: serde_json::Value = serde_json::from_str(&workspace.stdout("schema")).unwrap();
    for table in ["TableSpec", "IndexSpec", "WorkloadSpec", "StrategySpec", "ShardSpec", "LimitsSpec"] {
        for key in schema["definitions"][table]["properties"].as_object().unwrap().keys() {
            assert!(reference.contains(&format!("`{key}`")) || key == "indexes", "{key} of {table}");
        }
    }
}
