//! The code that applies a run's suffixes, whether they are random or computed.

use super::{Block, Section, search};
use crate::format::counted;
use crate::metrics::result::{RunResult, ShardSummary, SuffixSource};
use crate::report::code::{Syntax, key_function};
use crate::report::runs::Run;
use crate::study::Results;

/// The run that a search recommends, or else each that holds; of those, the ones with a suffix.
pub(in crate::report) fn runs_with_code<'a>(results: &Results, runs: &'a [Run<'a>]) -> Vec<&'a Run<'a>> {
    let is_wanted = |run: &RunResult| match search::recommended(results) {
        Some(name) => run.strategy == name,
        None => run.holds && results.sweep.is_none(),
    };
    runs.iter().filter(|run| is_wanted(run.result) && !run.result.shards.is_empty()).collect()
}

/// How each suffix is used, with its function in Python; and then the same functions in TypeScript.
pub(in crate::report) fn key_code(run: &RunResult) -> [Section; 2] {
    let in_python = |shard| Block::code(usage(shard), key_function(shard, Syntax::Python));
    let in_typescript = |shard| Block::Code(key_function(shard, Syntax::TypeScript));
    [
        Section::new("", run.shards.iter().flat_map(in_python)),
        Section::new("In TypeScript", run.shards.iter().map(in_typescript)),
    ]
}

fn usage(shard: &ShardSummary) -> String {
    let shards =
        shard.count.map_or("every shard".to_owned(), |count| format!("all {}", counted(count as f64, "shard")));
    let reading = match (shard.suffix, &shard.from) {
        (SuffixSource::Random, _) => format!("The suffix is random, so a read asks {shards} and merges them."),
        (SuffixSource::Computed, from) => format!(
            "`value` is {}. A read that knows it asks one shard; any other asks {shards} and merges them.",
            from.as_ref().map_or("the sort key".to_owned(), |field| format!("the item's `{field}`"))
        ),
    };
    format!("Write each item of `{}` under this partition key. {reading}", shard.on)
}
