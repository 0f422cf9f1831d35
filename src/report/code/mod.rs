//! Code in users' languages: modules that apply a strategy's suffixes, and definitions of its tables.

mod deployment;
mod hot_keys;
mod key_function;
mod module;
mod source;
mod syntax;
mod tables;

pub(crate) use key_function::key_function;
pub(crate) use syntax::Syntax;

use crate::error::Result;
use crate::generated::Generated;
use crate::scenario::Scenario;
use deployment::Tool;

/// A language that [`code`] writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A module for the sharded keys, with boto3.
    Python,
    /// A module for the sharded keys, with the AWS SDK for JavaScript v3.
    TypeScript,
    /// The tables, as a template in YAML.
    CloudFormation,
    /// The tables, as resources of the AWS provider.
    Terraform,
}

/// A module that writes and reads a strategy's sharded keys, or a definition of its tables to deploy.
pub fn code(scenario: &Scenario, strategy: &str, language: Language) -> Result<Generated> {
    let (spec, plan) = scenario.compile(&scenario.strategy(strategy)?)?;
    let written = match language {
        Language::Python => module::write(scenario, &plan, Syntax::Python),
        Language::TypeScript => module::write(scenario, &plan, Syntax::TypeScript),
        Language::CloudFormation => deployment::write(&spec, &plan, Tool::CloudFormation),
        Language::Terraform => deployment::write(&spec, &plan, Tool::Terraform),
    };
    let Generated { text, notes } = written.map_err(|error| scenario.locate(error))?;
    Ok(Generated { text, notes: [plan.notes, notes].concat() })
}
