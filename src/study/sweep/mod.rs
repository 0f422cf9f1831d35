//! The search for a shard count, and the recommendation that it ends in.

mod choose;
mod contender;
mod family;
mod margins;
pub(crate) mod options;
mod parts;
mod prewarm;
mod search;

pub use parts::Part;

use super::Results;
use crate::error::Result;
use crate::metrics::result::{RunResult, ShardSummary};
use crate::plan::SuffixFunction;
use crate::scenario::{AS_WRITTEN, Scenario};
use crate::study::saved::sweep::{
    RecipeFunction, Recommendation, ScreenedCount, SuffixRecipe, SuffixVector, Sweep, Textbook,
};
use contender::{Contender, best};
use options::{Settings, SweepOptions};
use search::{Search, textbook_count};

/// An unsharded design that is throttled more than this fails at either end of any uncertain parameter.
const THROTTLED_BEYOND_DOUBT: f64 = 0.4;

impl Scenario {
    /// Searches for the shard count that passes and is cheapest to read.
    pub fn sweep(&self, options: &SweepOptions) -> Result<Results> {
        self.sweep_from_parts(options, Vec::new())
    }

    /// Finishes a sweep from all of its parts, with the same result as [`Self::sweep`].
    pub fn sweep_from_parts(&self, options: &SweepOptions, parts: Vec<Part>) -> Result<Results> {
        let search = Search::new(self, options)?;
        let done = parts::join(self, &search, parts)?;
        let mut waves = search.waves();
        waves.iter_mut().flatten().for_each(|it| it.outcomes.extend(done.get(&it.key()).cloned()));
        let mut contenders = search.climb(waves)?;
        if !contenders.iter().any(|it| it.is_confirmed() || it.outgrows_any_count()) {
            search.check_estimate(&mut contenders)?;
        }
        let combinations = options.combinations();
        contenders.sort_by_cached_key(|it| (combinations.iter().position(|one| *one == it.settings), it.shards));
        let results = conclude(&search, &contenders)?;
        // A run that was cancelled may have been taken for one that cannot be made.
        self.watcher.go_on().map(|()| results)
    }
}

fn conclude(search: &Search, contenders: &[Contender]) -> Result<Results> {
    let chosen = best(contenders).expect("a sweep has a candidate");
    let (shown, textbook) = rayon::join(|| search.show(chosen), || textbook(search, contenders));
    let (design, run) = shown?;
    let (textbook, textbook_run) = textbook?.unzip();
    // The verdict also changes if sharding turns out not to be needed.
    let in_doubt = contenders.iter().filter(|it| it.label == search.unsharded.run.strategy && chosen.shards > 1);
    let in_doubt = in_doubt.filter(|it| it.outcomes[0].trial.throttled_share < THROTTLED_BEYOND_DOUBT);
    let sensitivity = || [chosen].into_iter().chain(in_doubt).map(|it| margins::sensitivity(search, it)).collect();
    let (prewarmed, (sensitivity, headroom)): (_, (Result<Vec<_>>, _)) = rayon::join(
        || prewarm::alternative(search, chosen, &design, &run),
        || rayon::join(sensitivity, || margins::headroom(search, chosen)),
    );
    let (prewarmed, prewarmed_run) = prewarmed?.unzip();

    let ruled_out = contenders.iter().filter(|it| it.outcomes.is_empty());
    let sweep = Sweep {
        strategy: search.family.name(),
        trials: search.trials,
        candidates: contenders.iter().filter(|it| !it.outcomes.is_empty()).map(Contender::summary).collect(),
        ruled_out: ruled_out
            .map(|it| ScreenedCount {
                shards: it.shards,
                settings: it.settings.clone(),
                share_of_dates: it.share_of_dates,
            })
            .collect(),
        textbook,
        prewarmed,
        closest: (!chosen.is_confirmed()).then(|| chosen.summary()),
        sensitivity: sensitivity?.concat(),
    };
    let is_as_written = design.strategy.spec == Default::default();
    let name = design.scenario.unused_strategy_name("recommended", &[]);
    let needs_paste = !is_as_written || !chosen.settings.is_empty();
    let recommendation = Recommendation {
        strategy: if is_as_written { AS_WRITTEN.to_owned() } else { search.family.name() },
        shards: chosen.shards,
        candidate: chosen.summary(),
        unsharded_reads: contender::reads(&search.unsharded.run),
        headroom: headroom?,
        paste: if needs_paste { design.scenario.paste(&name, &design.strategy)? } else { String::new() },
        name: needs_paste.then_some(name),
        functions: run.shards.iter().filter_map(recipe).collect(),
    };
    let mut runs = vec![search.unsharded.run.result.clone()];
    for run in [textbook_run, Some(run), prewarmed_run].into_iter().flatten() {
        if runs.iter().all(|earlier| earlier.strategy != run.strategy) {
            runs.push(run);
        }
    }
    let recommendation = Some(chosen.is_confirmed().then_some(recommendation));
    Ok(Results { recommendation, sweep: Some(sweep), ..Results::of_runs(runs) })
}

/// The textbook count with nothing varied. It gets a trial now if it was not among the candidates.
fn textbook(search: &Search, contenders: &[Contender]) -> Result<Option<(Textbook, RunResult)>> {
    let Some(write_units_per_s) = search.hottest_key_units_per_s else { return Ok(None) };
    let mut new = Contender::new(textbook_count(write_units_per_s), &Settings::new(), search.trials);
    let contender = match contenders.iter().find(|it| it.key() == new.key()) {
        Some(known) => known,
        None => search.try_once(&mut new).map(|()| &new)?,
    };
    Ok(Some((Textbook { write_units_per_s, candidate: contender.summary() }, search.show(contender)?.1)))
}

fn recipe(shard: &ShardSummary) -> Option<SuffixRecipe> {
    Some(SuffixRecipe {
        on: shard.on.clone(),
        function: match shard.computed_by() {
            Some(SuffixFunction::Hash) => RecipeFunction::Hash,
            Some(SuffixFunction::Modulo) => RecipeFunction::Modulo,
            Some(SuffixFunction::CodePoints) => RecipeFunction::CodePoints,
            None => RecipeFunction::Random,
        },
        from: shard.from.clone(),
        only: Some(shard.only.clone()).filter(|only| !only.is_empty()),
        formula: shard.formula()?,
        vectors: shard.test_vectors().into_iter().map(|(value, suffix)| SuffixVector { value, suffix }).collect(),
    })
}
