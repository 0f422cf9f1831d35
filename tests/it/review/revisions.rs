//! `diff --base`.

use super::{HOT_INDEX, SCENARIO, terraform};
use crate::workspace::{BINARY, Ran, Workspace};

#[test]
fn a_hot_index_in_the_terraform_gets_the_failing_comment_and_the_working_tree_stays() {
    let workspace = Workspace::repository();
    let same = workspace.stdout("diff design/orders.toml --base main --markdown");
    assert!(
        same.starts_with("**Orders:** Nothing changed: it still holds to 4.") && same.lines().count() == 1,
        "{same}"
    );

    workspace.write("infra/main.tf", &terraform(HOT_INDEX));
    let status = workspace.git("status --porcelain");
    let ran = workspace.run("diff design/orders.toml --base main --markdown");
    assert_eq!(ran.code, Some(1), "{}", ran.stderr);
    for passage in [
        "**Headroom falls from 4.",
        " to 1.",
        "Regression: headroom is under the margin of 1.25",
        "Regression: the bill rises by 100%",
        "The new index `Orders/by-state` on `state` lowers headroom, and raises the monthly bill (by",
        "| place: WCU each | 1 | 2 |",
    ] {
        assert!(ran.stdout.contains(passage), "{passage} is not in\n{}", ran.stdout);
    }
    assert_eq!((workspace.git("status --porcelain"), workspace.read("infra/main.tf")), (status, terraform(HOT_INDEX)));
}

#[test]
#[cfg(unix)]
fn folders_links_and_data_files_are_those_of_the_revision_from_any_working_folder() {
    let workspace = Workspace::repository();
    let sampled = SCENARIO.replace("../infra/main.tf", "../current").replace("\"500B\"", "\"{bytes}\"");
    workspace
        .write("design/orders.toml", &format!("{sampled}fields.bytes = {{ kind = 'sample', file = 'sizes.csv' }}"));
    workspace.write("design/sizes.csv", "bytes\n500\n600\n");
    std::os::unix::fs::symlink("infra", workspace.path("current")).unwrap();
    workspace.commit();
    // Twice the WCU, and a folder that git has never seen.
    workspace.write("design/sizes.csv", "bytes\n1500\n1600\n");
    workspace.write("other/main.tf", &terraform(""));
    std::fs::remove_dir_all(workspace.path("infra")).unwrap();
    std::fs::remove_file(workspace.path("current")).unwrap();
    std::os::unix::fs::symlink("other", workspace.path("current")).unwrap();

    let arguments = ["diff", "orders.toml", "--base", "HEAD", "--markdown"];
    let ran = Ran::of(workspace.command(BINARY).current_dir(workspace.path("design")).args(arguments));
    assert!(ran.stdout.contains("| place: WCU each | 1 | 2 |"), "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stdout.contains("the cause is in a data file"), "{}", ran.stdout);
}

#[test]
fn a_new_scenario_is_judged_by_itself_and_may_be_tight() {
    let workspace = Workspace::repository();
    workspace.write("infra/main.tf", &terraform(HOT_INDEX));
    workspace.write("design/new.toml", SCENARIO);
    let tight = workspace.json("diff design/new.toml --base main");
    assert_eq!((&tight["diff"]["is_new"], tight["runs"].as_array().unwrap().len()), (&true.into(), 1));
    assert!(tight["diff"]["load_factor"]["before"].is_null());
    let failing = workspace.run("diff design/new.toml --base main --scale 2");
    assert!(failing.code == Some(1) && failing.stdout.contains("This scenario is new, and it does not hold"));
}

#[test]
fn what_is_missing_is_named() {
    let refusal = |workspace: &Workspace, arguments: &str| {
        let ran = workspace.run(arguments);
        assert_eq!((ran.code, &*ran.stdout), (Some(2), ""), "{}", ran.stderr);
        ran.stderr
    };
    let workspace = Workspace::repository();
    for revision in ["nope", "--output=x", "main:infra"] {
        let text = refusal(&workspace, &format!("diff design/orders.toml --base={revision}"));
        assert!(text.contains(&format!("no revision `{revision}`")) && text.contains("git fetch"), "{text}");
    }
    // The working tree's copy of a generated file would hide every change to it.
    workspace.git("rm --quiet --cached infra/main.tf");
    workspace.write(".gitignore", "infra");
    workspace.commit();
    let text = refusal(&workspace, "diff design/orders.toml --base HEAD");
    assert!(text.contains("HEAD:") && text.contains("main.tf") && text.contains("not in that revision"), "{text}");

    std::fs::remove_dir_all(workspace.path(".git")).unwrap();
    assert!(refusal(&workspace, "diff design/orders.toml --base main").contains("no git repository"));
}
