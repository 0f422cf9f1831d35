//! What a change to a scenario does: the figures that moved, the settings that moved them, and whether that is a regression.

mod edits;
mod figures;
mod regressions;

use super::Results;
use super::design::Design;
use super::headroom::up_to_first_limit;
use super::saved::diff::{BeforeAndAfter, Diff};
use super::saved::headroom::LoadHeadroom;
use super::trial::Detail;
use crate::error::{Error, Result};
use crate::metrics::result::RunResult;
use crate::scenario::{AS_WRITTEN, Scenario, Strategy};
use crate::study::advise::{AdviseOptions, check_margin};

/// What [`Scenario::diff`] compares, and what it allows. Start from [`DiffOptions::default`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DiffOptions {
    /// A name from the scenario, or a built-in. `as-written` by default, and on an earlier side that lacks it.
    pub strategy: String,
    /// Headroom may fall to this multiple of the load. 1.25 by default.
    pub margin: f64,
    /// The share by which the bill may rise. 0.25 by default.
    pub max_cost_rise: f64,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { strategy: AS_WRITTEN.to_owned(), margin: AdviseOptions::default().margin, max_cost_rise: 0.25 }
    }
}

/// The design before the change or after it, with its run and its headroom.
struct Version {
    design: Design,
    run: RunResult,
    /// None where there is no load to grow.
    headroom: Option<LoadHeadroom>,
}

impl Version {
    fn measure(design: Design) -> Result<Self> {
        let (headroom, run) = match design.plan.can_scale() {
            true => up_to_first_limit(&design).map(|(headroom, run)| (Some(headroom), run))?,
            false => (None, design.run(&design.plan, Detail::Whole, true, &|_| {})?.result),
        };
        Ok(Self { design, run, headroom })
    }

    fn load_factor(&self) -> Option<f64> {
        Some(self.headroom.as_ref()?.load_factor)
    }
}

impl Scenario {
    /// Finds what this scenario changes of an earlier one. With none, it is judged by itself.
    ///
    /// The result's `runs` are the earlier one's and then this one's, both on this one's seed.
    pub fn diff(&self, before: Option<&Self>, options: &DiffOptions) -> Result<Results> {
        check_margin(options.margin)?;
        if options.max_cost_rise.is_nan() || options.max_cost_rise < 0.0 {
            return Err(Error::new(format!("the rise in cost that is allowed cannot be {}", options.max_cost_rise))
                .fix("give a share of the bill, such as 0.25 for a quarter more"));
        }
        let after = Design::new(self, self.strategy(&options.strategy)?)?;
        let before = before.map(|scenario| earlier_design(scenario, &after)).transpose()?;
        let (before, after) = rayon::join(|| before.map(Version::measure).transpose(), || Version::measure(after));
        let (mut after, before) = (after?, before?);
        if options.strategy == AS_WRITTEN && !after.run.holds && !after.design.spec.strategies.is_empty() {
            let note = "This is the design as written. If you ship one of its strategies, name that with `--strategy`.";
            after.run.notes.push(note.to_owned());
        }

        let both = |figure: fn(&Version) -> Option<f64>| BeforeAndAfter {
            before: before.as_ref().and_then(figure),
            after: figure(&after),
        };
        let mut diff = Diff {
            is_new: before.is_none(),
            load_factor: both(Version::load_factor),
            month_usd: both(|version| version.run.cost.month_usd),
            headroom_before: before.as_ref().and_then(|version| version.headroom.clone()),
            headroom_after: after.headroom.clone(),
            ..Diff::default()
        };
        if let Some(before) = &before {
            diff.changes = figures::moved(before, &after)?;
            diff.edits = edits::with_their_effects(before, &after, &diff.changes)?;
        }
        diff.regressions = regressions::all(&diff, before.as_ref(), &after, options);
        // A run that was cancelled may have been taken for one that cannot be made.
        self.watcher.go_on()?;
        let runs = before.into_iter().chain([after]).map(|version| version.run).collect();
        Ok(Results { diff: Some(diff), ..Results::of_runs(runs) })
    }
}

/// An earlier scenario, on the seed and under the strategy of a later one. The change may be what adds that strategy.
fn earlier_design(scenario: &Scenario, after: &Design) -> Result<Design> {
    let mut scenario = scenario.clone();
    scenario.set("seed", &after.plan.seed.to_string())?;
    Design::new(&scenario, scenario.strategy(&after.strategy.name).unwrap_or_else(|_| Strategy::as_written()))
}
