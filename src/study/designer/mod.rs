//! From a model to a few designs that have been tried. Each outline is priced by a run, and the best are given the shards
//! and the throughput that they need, by the search that `advise` makes.

mod failures;
mod reasons;
mod trials;

use super::Results;
use super::advise::check_margin;
use super::saved::designs::{DesignSearch, Unserved};
use crate::design::{Model, Outline, Outlines, best_first};
use crate::error::Result;
use crate::scenario::Scenario;
use rayon::prelude::*;
use trials::{Mended, Priced, Trials};

const MOST_DESIGNS: usize = 3;
/// A design that costs this many times what another does is no alternative to it.
const RIVAL: f64 = 1.1;

/// How to design. Start from [`DesignOptions::default`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DesignOptions {
    /// The multiple of the load at which a design must hold; 1.25 by default.
    pub margin: f64,
}

impl Default for DesignOptions {
    fn default() -> Self {
        Self { margin: super::advise::AdviseOptions::default().margin }
    }
}

impl Scenario {
    /// For a [model](Self::is_model): derives tables, keys and indexes from its access patterns, and simulates them. They
    /// are in [`Results::designs`].
    pub fn design(&self, options: &DesignOptions) -> Result<Results> {
        check_margin(options.margin)?;
        let model = Model::read(self)?;
        let Outlines { all, weakened } = Outlines::of(&model).map_err(|error| self.locate(error))?;
        let trials = Trials::new(self, &model, options.margin);
        let own_tables = all[0].with_own_tables();
        let mut priced: Vec<Result<Priced>> = all.par_iter().with_max_len(1).map(|it| trials.price(it)).collect();
        // An alternative that cannot be simulated is no fault of the model.
        let priced = Vec::from_iter([priced.remove(0)?].into_iter().chain(priced.into_iter().flatten()));
        let tried = mend_the_best(&trials, &priced, own_tables.as_ref())?;

        let finish = |(at, it): (usize, &Mended)| trials.finish(it, tried[0].outline, at);
        let finished: Result<Vec<_>> = tried.par_iter().enumerate().with_max_len(1).map(finish).collect();
        let (designs, runs): (Vec<_>, Vec<_>) = finished?.into_iter().unzip();
        let strong = weakened.into_iter().map(|(name, message)| Unserved { patterns: vec![name], message });
        let mut unserved = Vec::from_iter(strong.chain(tried[0].unserved.clone()));
        unserved.extend((tried[0].holds() && !runs[0].holds).then(|| failures::of_whole_run(&runs[0])));
        let (reasons, doubt) = (reasons::of(&tried[0], &priced), tried[0].outline.doubt());
        let search = DesignSearch { margin: options.margin, reasons, unserved, doubt };
        Ok(Results { designs, design_search: Some(search), ..Results::of_runs(runs) })
    }
}

/// Those that hold, the best first; or else the nearest to it.
fn mend_the_best<'a>(
    trials: &Trials,
    priced: &[Priced<'a>],
    own_tables: Option<&'a Outline>,
) -> Result<Vec<Mended<'a>>> {
    let mut waiting = best_first(Vec::from_iter(priced), |it| it.score);
    let mut tried = vec![trials.mend(waiting.remove(0).outline)?];
    while !tried[0].has_hot_item {
        let holding = Vec::from_iter(tried.iter().filter(|it| it.holds()).map(|it| it.score));
        // Shards only add to a price and to requests.
        waiting
            .retain(|it| holding.iter().all(|&held| it.score.usd <= RIVAL * held.usd && it.score.has_an_edge_on(held)));
        let next =
            Vec::from_iter(waiting.drain(..waiting.len().min(MOST_DESIGNS.saturating_sub(holding.len().max(1)))));
        if next.is_empty() {
            break;
        }
        tried.extend(next.par_iter().with_max_len(1).map(|it| trials.mend(it.outline)).collect::<Result<Vec<_>>>()?);
    }
    // Each table has a quota of its own.
    if tried.iter().all(|it| !it.has_hot_item && (!it.holds() || it.raises_quota())) {
        tried.extend(own_tables.map(|it| trials.mend(it)).transpose()?);
    }
    let holds = tried.iter().any(Mended::holds);
    tried.retain(|it| it.holds() || !holds);
    if holds {
        tried = best_first(tried, |it| it.score);
        let best = tried[0].score;
        tried.extract_if(1.., |it| !it.score.has_an_edge_on(best)).for_each(drop);
    }
    tried.truncate(if holds { MOST_DESIGNS } else { 1 });
    Ok(tried)
}
