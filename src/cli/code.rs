//! `hotshard code`.

use super::{console, settings::Settings};
use hotshard::Result;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  hotshard code orders.toml --strategy computed-suffix:32:order_id --language python > shards.py
  hotshard code orders.toml --strategy recommended --language typescript > shards.ts
  hotshard code orders.toml --strategy recommended --language cloudformation > template.yaml
  hotshard code output/blog/scenario.toml --language terraform > tables.tf";

/// Print a module for a strategy's sharded keys, or a definition of its tables to deploy
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The scenario's TOML file
    scenario: PathBuf,
    /// A strategy in the file, such as a pasted plan, or a built-in: random-suffix[:N], computed-suffix[:N[:FIELD]]
    #[arg(long, value_name = "S", default_value = "as-written")]
    strategy: String,
    /// What to print
    #[arg(long, ignore_case = true)]
    language: Language,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// A module for the sharded keys, with boto3
    #[value(alias = "py")]
    Python,
    /// A module for the sharded keys, with the AWS SDK for JavaScript v3
    #[value(name = "typescript", alias = "ts")]
    TypeScript,
    /// The tables, as a template in YAML
    #[value(name = "cloudformation", alias = "cfn")]
    CloudFormation,
    /// The tables, as resources of the AWS provider
    #[value(alias = "tf")]
    Terraform,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let language = match self.language {
            Language::Python => hotshard::Language::Python,
            Language::TypeScript => hotshard::Language::TypeScript,
            Language::CloudFormation => hotshard::Language::CloudFormation,
            Language::Terraform => hotshard::Language::Terraform,
        };
        let code = hotshard::code(&self.settings.load(&self.scenario)?, &self.strategy, language)?;
        code.notes.iter().for_each(|note| console::note(note));
        console::print(&code.text)
    }
}
