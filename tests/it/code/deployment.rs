//! Tables as CloudFormation and Terraform.

use crate::workspace::{HOT_KEY, Ran, Workspace};
use hotshard::files::Memory;
use hotshard::init::{self, InitOptions};
use hotshard::{Language, Scenario};
use std::sync::Arc;

const TABLES: &str = include_str!("tables.toml");
const DAY_OF_WRITES: &str = r#"
duration = "1d"
workloads.w = { op = "put", table = "t", item = { id = "a" }, rate = 1 }
"#;
const LANGUAGES: [(Language, &str); 2] =
    [(Language::CloudFormation, "tables.yaml"), (Language::Terraform, "tables.tf")];
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios");

fn every_setting() -> String {
    format!("{DAY_OF_WRITES}{TABLES}")
}

fn definition(scenario: &Scenario, language: Language) -> String {
    hotshard::code(scenario, "as-written", language).unwrap().text
}

/// The scenario that `init` makes of a definition.
fn read_back(file: &str, text: &str) -> String {
    init::from_file(Arc::new(Memory::default().with(file, text)), file, &InitOptions::default()).unwrap().text
}

fn examples() -> impl Iterator<Item = (String, Scenario)> {
    let files = std::fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), Scenario::load(path).unwrap()))
}

#[test]
fn init_reads_every_setting_back() {
    let tables = |scenario: &str| toml::from_str::<serde_json::Value>(scenario).unwrap()["tables"].take();
    for (language, file) in LANGUAGES {
        let text = definition(&Scenario::parse(&every_setting()).unwrap(), language);
        let (read, written) = (tables(&read_back(file, &text)), tables(TABLES));
        for (name, table) in written.as_object().unwrap() {
            assert_eq!(read[name], *table, "{text}");
        }
        assert_eq!(read, written);
    }
}

#[test]
fn each_example_read_back_gives_the_same_definition() {
    // A definition does not say how long items live, or what reads its stream.
    let has_more = |text: &str| text.contains("expires_at") || text.contains("NEW_AND_OLD_IMAGES");
    let mut compared = 0;
    for ((name, scenario), (language, file)) in
        examples().flat_map(|it| LANGUAGES.map(|language| (it.clone(), language)))
    {
        let text = definition(&scenario, language);
        if !has_more(&text) {
            assert_eq!(definition(&Scenario::parse(&read_back(file, &text)).unwrap(), language), text, "{name}");
            compared += 1;
        }
    }
    assert!(compared > 20);
}

#[test]
fn a_plan_is_applied_and_what_is_left_to_the_application_is_named() {
    let plan = r#"
        [strategies.plan]
        shard = { suffix = "random", count = 20 }
        set = { "tables.Orders.warm.write" = 32000, "tables.Orders.ttl" = "30d", "tables.Orders.partitions" = 40 }
    "#;
    let workspace = Workspace::with(&format!("{HOT_KEY}{plan}"));
    for language in ["cloudformation", "terraform"] {
        let ran = workspace.run(&format!("code s.toml --strategy plan --language {language}"));
        assert!(ran.stdout.contains(" 32000\n") && ran.stdout.contains("\"expires_at\""), "{}", ran.stdout);
        let notes = Vec::from_iter(ran.stderr.split_whitespace()).join(" ");
        assert!(
            ["`expires_at` to 30 days", "40 partitions", "a suffix"].iter().all(|it| notes.contains(it)),
            "{notes}"
        );
        assert!(!workspace.stdout(&format!("code s.toml --language {language}")).contains("32000"));
    }
}

#[test]
fn a_schedule_is_on_the_clock_and_goes_back_to_its_first_bounds() {
    let mut scenario = Scenario::parse(&every_setting()).unwrap();
    scenario.set("start", "\"2026-03-01T22:30:00Z\"").unwrap();
    scenario.set("tables.Orders_V2.autoscale.write.schedule", r#"[{ at = "2h", min = 500 }]"#).unwrap();
    let text = Vec::from_iter(definition(&scenario, Language::CloudFormation).split_whitespace()).join(" ");
    for (cron, least) in [("30 22", 100), ("30 0", 500)] {
        let action = format!("\"cron({cron} * * ? *)\" ScalableTargetAction: MinCapacity: {least} MaxCapacity: 4000");
        assert!(text.contains(&action), "{text}");
    }
}

#[test]
fn what_could_not_be_deployed_is_refused() {
    let workspace = Workspace::with(&every_setting());
    for (setting, cause) in [
        ("tables.t.indexes.g1.partition_key=a", "3 characters"),
        ("'tables.\"a b\".partition_key=a'", "the name `a b`"),
        ("tables.t.autoscale.write.target=0.95", "target of 0.95"),
        (
            "'tables.Orders_V2.sort_key=\"{{resolve:ssm:x}}\"' --set tables.t.sort_key=id2 --set workloads.w.item.id2=a",
            "look `{{resolve",
        ),
        ("tables.Orders_V2.replicas=1", "scheduled scaling"),
        ("duration=2d", "cannot repeat every"),
    ] {
        let ran = workspace.run(&format!("code s.toml --language cloudformation --set {setting}"));
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(2), ""), "{setting}");
        assert!(Vec::from_iter(ran.stderr.split_whitespace()).join(" ").contains(cause), "{setting}: {}", ran.stderr);
    }
}

#[test]
fn warmth_that_terraform_cannot_ask_for_is_refused_unless_the_capacity_gives_it() {
    let workspace = Workspace::with(&every_setting());
    let with_warmth =
        |units| workspace.run(&format!("code s.toml --language terraform --set tables.t.warm.write={units}"));
    assert_eq!(with_warmth(5).stdout, workspace.stdout("code s.toml --language terraform"));
    assert!(with_warmth(3999).stderr.contains("tables.t.warm.write"));
    assert!(with_warmth(4000).stdout.contains("write_units_per_second = 4000\n"));
}

#[test]
fn a_name_is_never_a_terraform_expression() {
    let mut scenario = Scenario::parse(&every_setting()).unwrap();
    scenario.set("tables.Orders_V2.sort_key", r#"'${file("x")}%{ if a }'"#).unwrap();
    assert!(definition(&scenario, Language::Terraform).contains(r#"= "$${file(\"x\")}%%{ if a }""#));
}

#[test]
#[ignore = "needs cfn-lint"]
fn cfn_lint_passes_every_setting_each_example_and_a_design() {
    let workspace = Workspace::with(&every_setting());
    let model = r#"
        duration = "2s"
        entities.user = { count = 1000, size = "1KB", attributes.email = { kind = "uuid" } }
        patterns.join = { op = "create", entity = "user", rate = 500 }
        patterns.by-id = { op = "get", entity = "user", rate = 500 }
        patterns.by-email = { op = "get", entity = "user", by = ["email"], rate = 500 }
    "#;
    workspace.write("model.toml", model);
    workspace.stdout("design model.toml --out design");
    let own = [("every-setting", "s.toml"), ("design", "design/scenario.toml")];
    let own = own.map(|(name, file)| (name.to_owned(), Scenario::load(workspace.path(file)).unwrap()));
    let mut command = workspace.command("cfn-lint");
    for (name, scenario) in examples().chain(own) {
        workspace.write(&format!("{name}.yaml"), &definition(&scenario, Language::CloudFormation));
        command.arg(format!("{name}.yaml"));
    }
    let ran = Ran::of(command.env("AWS_EC2_METADATA_DISABLED", "true").args(["--include-checks", "I"]));
    assert_eq!(ran.code, Some(0), "{}{}", ran.stdout, ran.stderr);
}
