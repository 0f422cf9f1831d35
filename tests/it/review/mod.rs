//! A change to a design, as a pull request meets it: `diff`, git revisions and the GitHub Action.

mod action;
mod diff;
mod revisions;

use crate::workspace::{Ran, Workspace};

/// 850 writes a second of 1 WCU. Four partitions of 1,000 would take 4.7 times that.
const SCENARIO: &str = r#"
name = "Orders"
duration = "20s"
tables.Orders.from = "../infra/main.tf"
fields.id = { kind = "uuid" }
workloads.place = { op = "put", item = { id = "{id}", state = "new" }, size = "500B", rate = 850 }
"#;

fn terraform(more: &str) -> String {
    format!(
        r#"
resource "aws_dynamodb_table" "orders" {{
  name         = "Orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {{
    name = "id"
    type = "S"
  }}
  {more}
}}
"#
    )
}

/// Every write has the one key `new`, which serves 1,000 of them a second: 1.18 times the load, for twice the WCU.
const HOT_INDEX: &str = r#"
  attribute {
    name = "state"
    type = "S"
  }
  global_secondary_index {
    name            = "by-state"
    hash_key        = "state"
    projection_type = "ALL"
  }
"#;

impl Workspace {
    /// A repository whose branch `main` has the scenario and its Terraform.
    fn repository() -> Self {
        let workspace = Self::with("");
        workspace.write("design/orders.toml", SCENARIO);
        workspace.write("infra/main.tf", &terraform(""));
        workspace.git("init --quiet --initial-branch main");
        workspace.commit();
        workspace
    }

    fn git(&self, arguments: &str) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
        let ran = Ran::of(git.args(arguments.split(' ')));
        assert_eq!(ran.code, Some(0), "git {arguments}: {}", ran.stderr);
        ran.stdout.trim().to_owned()
    }

    /// Returns its hash.
    fn commit(&self) -> String {
        self.git("add --all");
        self.git("commit --quiet --message change");
        self.git("rev-parse HEAD")
    }
}
