//! Generated modules, and the programs that make calls through them with the real SDKs.
//!
//! In a call or an answer, `{ N }` is an exact number and `{ B }` is Base64. `{ double }` and `{ bigint }` are numbers
//! as JavaScript has them. The cursor `"last"` is the one that the last page gave.

use crate::dynalite::client::Dynalite;
use crate::workspace::{Ran, Workspace};
use serde_json::{Value, json};
use std::process::Command;

const NODE_MODULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node/node_modules");
const TSC_FLAGS: &str = "--strict --noUncheckedIndexedAccess --noUnusedLocals --skipLibCheck --module nodenext --target es2022 --types node";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Driver {
    Python,
    TypeScript,
}

pub const DRIVERS: [Driver; 2] = [Driver::Python, Driver::TypeScript];

pub fn succeeds(command: &mut Command) -> String {
    let ran = Ran::of(command);
    assert_eq!(ran.code, Some(0), "{command:?}\n{}{}", ran.stdout, ran.stderr);
    ran.stdout
}

pub fn call(method: &str, item: &Value, options: Value) -> Value {
    json!({ "method": method, "item": item, "options": options })
}

/// Calls on a table, through the module of the strategy at this position.
pub fn case(strategy: usize, name: &str, table: &str, calls: impl IntoIterator<Item = Value>) -> Value {
    json!({ "module": format!("shards{strategy}"), "name": name, "table": table, "calls": Value::from_iter(calls) })
}

pub fn create(dynalite: &Dynalite, request: &Value) {
    dynalite.call("CreateTable", request);
    let name = json!({ "TableName": request["TableName"] });
    assert!((0..1000).any(|_| dynalite.call("DescribeTable", &name)["Table"]["TableStatus"] == "ACTIVE"));
}

impl Driver {
    /// Writes a module for each strategy of `s.toml`, and returns the files' names.
    pub fn prepare(self, workspace: &Workspace, strategies: &[&str]) -> Vec<String> {
        let extension = if self == Self::Python { "py" } else { "mts" };
        let write = |(number, strategy)| {
            let file = format!("shards{number}.{extension}");
            workspace
                .write(&file, &workspace.stdout(&format!("code s.toml --strategy {strategy} --language {self:?}")));
            file
        };
        let files = Vec::from_iter(strategies.iter().enumerate().map(write));
        if self == Self::Python {
            workspace.write("driver.py", include_str!("driver.py"));
        } else {
            workspace.write("driver.mts", include_str!("driver.mts"));
            std::os::unix::fs::symlink(NODE_MODULES, workspace.path("node_modules")).unwrap();
            let mut tsc = workspace.command(&format!("{NODE_MODULES}/.bin/tsc"));
            succeeds(tsc.args(TSC_FLAGS.split(' ')).args(&files).arg("driver.mts"));
        }
        files
    }

    /// TypeScript's types are checked when it is prepared.
    pub fn lint(self, workspace: &Workspace, files: &[String]) {
        if self == Self::Python {
            succeeds(workspace.command("python3").args(["-m", "mypy", "--strict"]).args(files));
            succeeds(workspace.command("python3").args(["-m", "ruff", "check"]).args(files));
        } else {
            succeeds(workspace.command(&format!("{NODE_MODULES}/.bin/oxlint")).arg("--deny-warnings").args(files));
        }
    }

    /// For each case, the answer to each call, from dynalite.
    pub fn run(self, workspace: &Workspace, cases: impl IntoIterator<Item = Value>) -> Vec<Vec<Value>> {
        self.run_against(&std::env::var("HOTSHARD_DYNALITE").unwrap(), workspace, cases)
    }

    pub fn run_against(
        self,
        address: &str,
        workspace: &Workspace,
        cases: impl IntoIterator<Item = Value>,
    ) -> Vec<Vec<Value>> {
        workspace.write("calls.json", &Value::from_iter(cases).to_string());
        let (program, driver) = if self == Self::Python { ("python3", "driver.py") } else { ("node", "driver.mjs") };
        // The SDKs get a local endpoint and dummy credentials, and nothing of this machine's own set-up.
        let mut command = workspace.command(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", workspace.path(""));
        command.env("AWS_EC2_METADATA_DISABLED", "true").arg(driver).arg(format!("http://{address}"));
        serde_json::from_str(&succeeds(&mut command)).unwrap()
    }
}
