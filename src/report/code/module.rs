//! A module that writes and reads every table with a suffix.
//!
//! Each language's is a whole source file beside this one, in which only `TABLES` is filled in.

use super::hot_keys::Selection;
use super::syntax::Syntax;
use super::tables;
use crate::error::{Error, Result};
use crate::format::all_of;
use crate::generated::Generated;
use crate::plan::Plan;
use crate::scenario::Scenario;

pub(super) fn write(scenario: &Scenario, plan: &Plan, syntax: Syntax) -> Result<Generated> {
    if plan.shards.is_empty() {
        let cause = format!("`{}` puts no suffix on any key, so there is no key code to write", plan.strategy);
        return Err(Error::new(cause).fix(strategies_with_suffixes(scenario)?));
    }
    let template = syntax.choose(include_str!("module.py"), include_str!("module.ts"));
    let text = template.replacen(&tables::ends(syntax).concat(), &tables::all(plan, syntax), 1);
    Ok(Generated { text, notes: stand_ins(plan, syntax).chain(left_out(plan)).collect() })
}

fn strategies_with_suffixes(scenario: &Scenario) -> Result<String> {
    let mut strategies = scenario.default_strategies(false)?;
    strategies.retain(|strategy| scenario.plan(strategy).is_ok_and(|plan| !plan.shards.is_empty()));
    let names: Vec<String> = strategies.iter().map(|strategy| format!("`{}`, ", strategy.name)).collect();
    let or = if names.is_empty() { "" } else { "or " };
    Ok(format!("give `--strategy` one that does: {}{or}a built-in such as `computed-suffix:20`", names.concat()))
}

/// A note for each suffix whose hot keys the application must name.
fn stand_ins(plan: &Plan, syntax: Syntax) -> impl Iterator<Item = String> {
    plan.shards.iter().filter_map(move |shard| {
        let selection = Selection::of(shard, plan).filter(|selection| selection.has_stand_in)?;
        let simulated = all_of(&Vec::from_iter(selection.hot_keys.iter().map(|key| format!("`{key}`"))));
        let argument = syntax.choose("as `hot_keys`", "as its last argument");
        Some(format!(
            "The scenario makes up the hot keys of `{}`, so the module leaves out {simulated}. Give `ShardedTable` your \
             real ones {argument}: `{{{}: [...]}}`.",
            shard.summary.on,
            syntax.text(&shard.attribute)
        ))
    })
}

/// A note for each part of the design that the application must still write itself.
fn left_out(plan: &Plan) -> impl Iterator<Item = String> {
    plan.workloads.iter().filter_map(|workload| {
        let stage = workload.cache.map(|_| "cache").or(workload.merge.map(|_| "merge"))?;
        Some(format!("The design also has a `{stage}` on `{}`, which is not in the module.", workload.name))
    })
}
