//! The search itself: one trial of each candidate, then more of the best, until one is confirmed.

use super::choose;
use super::contender::{Contender, FRESH_TRIALS, Outcome, TRIALS_PER_FAILURE, next_in_line};
use super::family::Family;
use super::options::{Settings, SweepOptions};
use crate::error::{Error, Result};
use crate::metrics::Direction;
use crate::metrics::result::RunResult;
use crate::plan::Plan;
use crate::scenario::{AS_WRITTEN, Scenario, parse_path};
use crate::study::design::Design;
use crate::study::placement::{Dates, Demand, Layout, SHARD_COUNTS, can_change_demand};
use crate::study::trial::goals::allows_throttling;
use crate::study::trial::{Conditions, Detail, Lines, Memo, Runner, TrialRun};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Default counts are tried this many at a time. It is fixed, so that the threads do not change what is tried.
const COUNTS_PER_WAVE: usize = 2;
/// The placement estimate may be this far out, so a count within it still gets a trial.
const DOUBT: f64 = 0.05;
/// The write units that the textbook gives each shard.
const TEXTBOOK_UNITS_PER_SHARD: f64 = 1000.0;

/// A sweep whose suffix and counts are settled.
pub(super) struct Search<'a> {
    pub options: &'a SweepOptions,
    pub runner: Runner,
    pub family: Family,
    /// The scenario's own seed and date, with no sharding and nothing varied.
    pub unsharded: TrialRun,
    pub trials: u64,
    /// The hottest key's write units a second; none where no count is varied.
    pub hottest_key_units_per_s: Option<f64>,
    /// The default counts, from 1.
    pub counts: BTreeSet<u64>,
    demand: Arc<Demand>,
    varied_demands: Memo<Settings, Demand>,
}

impl<'a> Search<'a> {
    pub fn new(scenario: &Scenario, options: &'a SweepOptions) -> Result<Self> {
        options.check()?;
        let mut family = Family::named(scenario, options.strategy.as_deref().unwrap_or(AS_WRITTEN))?;
        let is_chosen = options.strategy.is_some() || !family.strategy.shards().is_empty();
        let design = family.design(1, &Settings::new())?;
        let plan = &design.plan;
        let default_counts = if is_chosen && !family.has_count() { 1 } else { rising_counts().len() + 3 };
        options.check_size(default_counts, plan.limits.sweep_runs)?;
        // A bad `--vary` value is refused before anything runs.
        options.combinations().iter().try_for_each(|settings| family.design(1, settings).map(drop))?;

        let mut runner = Runner::new(Lines::All);
        let (unsharded, demand) = runner.start(&design, |_| Ok(()))?;
        let demand = Arc::new(demand);
        let mut keys = demand.resources.values().flat_map(|it| &it.keys);
        let is_futile = options.shards.is_empty()
            && options.vary.is_empty()
            && !unsharded.run.holds
            && !allows_throttling(plan)
            && keys.any(|key| key.hottest_item_load(Direction::Read) > 1.0);
        if !is_chosen && !is_futile {
            family = choose::family(&runner, &design, &unsharded.run, &demand)?;
        }
        let mut hottest_key_units_per_s = None;
        let mut counts = BTreeSet::from([1]);
        if family.has_count() {
            let units_per_s = hottest_key(&family.design(plan.limits.shards.min(2), &Settings::new())?.plan, &demand);
            // Each further shard would only multiply the reads, and the time that a trial takes.
            let rising = rising_counts().into_iter().filter(|_| !is_futile);
            let all = rising.chain([textbook_count(units_per_s)]).chain(family.own_count());
            counts.extend(all.filter(|&count| count <= plan.limits.shards));
            hottest_key_units_per_s = Some(units_per_s);
        } else if !options.shards.is_empty() {
            return Err(Error::new(format!("`{}` has no shard count for `--shards` to vary", family.name())).fix(
                "name a suffix that applies with `--strategy`, such as `random-suffix`, or leave out `--shards`",
            ));
        }
        let trials = options.trial_count(Dates::of(&demand, plan).load(0).is_some());
        let varied_demands = Memo::new();
        Ok(Self { options, runner, family, unsharded, trials, hottest_key_units_per_s, counts, demand, varied_demands })
    }

    /// The candidates to try together. Those asked for are one wave; the default ones come a few counts at a time.
    pub fn waves(&self) -> Vec<Vec<Contender>> {
        let textbook = self.hottest_key_units_per_s.map(textbook_count);
        let asked = BTreeSet::from_iter(self.options.shards.iter().copied());
        let contender = |shards, settings: &Settings| {
            let is_optional = asked.is_empty() && shards != 1 && Some(shards) != textbook;
            Contender { is_optional, ..Contender::new(shards, settings, self.trials) }
        };
        let combinations = self.options.combinations();
        let wave = |counts: &[u64]| {
            combinations.iter().flat_map(|settings| counts.iter().map(|&shards| contender(shards, settings))).collect()
        };
        let counts = Vec::from_iter(if asked.is_empty() { &self.counts } else { &asked }.iter().copied());
        let (first, rest) = counts.split_at(if asked.is_empty() { 1 } else { counts.len() });
        [first].into_iter().chain(rest.chunks(COUNTS_PER_WAVE)).map(wave).collect()
    }

    /// Tries each wave until a candidate is confirmed or more shards cannot help, and gives all that it came to.
    pub fn climb(&self, waves: impl IntoIterator<Item = Vec<Contender>>) -> Result<Vec<Contender>> {
        let mut contenders = Vec::new();
        for mut wave in waves {
            self.try_all(&mut wave).into_iter().collect::<Result<()>>()?;
            let is_futile = wave.iter().all(Contender::fails_with_no_hot_partition);
            contenders.append(&mut wave);
            while let Some(at) = next_in_line(&contenders) {
                self.confirm(&mut contenders[at])?;
                if contenders[at].is_confirmed() {
                    return Ok(contenders);
                }
            }
            if is_futile || contenders.iter().any(Contender::outgrows_any_count) {
                break;
            }
        }
        Ok(contenders)
    }

    /// That nothing passes is for the simulator to say. So the count that the estimate finds lightest gets a trial
    /// and, if it passes, so does every other that was ruled out.
    pub fn check_estimate(&self, contenders: &mut Vec<Contender>) -> Result<()> {
        let least = contenders.iter().filter_map(|it| it.load).fold(f64::INFINITY, f64::min);
        let is_light = |it: &&mut Contender| it.load.is_some_and(|load| load <= least * (1.0 + DOUBT));
        let Some(lightest) = contenders.iter_mut().find(is_light).filter(|it| it.outcomes.is_empty()) else {
            return Ok(());
        };
        lightest.is_optional = false;
        self.try_once(lightest)?;
        if lightest.outcomes[0].passed() {
            *contenders =
                self.climb([contenders.drain(..).map(|it| Contender { is_optional: false, ..it }).collect()])?;
        }
        Ok(())
    }

    pub fn try_all(&self, contenders: &mut [Contender]) -> Vec<Result<()>> {
        contenders.par_iter_mut().with_max_len(1).map(|contender| self.try_once(contender)).collect()
    }

    /// Gives it its first trial, on its 95th-percentile date, unless it has had that or the estimate rules it out.
    pub fn try_once(&self, contender: &mut Contender) -> Result<()> {
        let design = self.design_of(contender)?;
        let plan = &design.plan;
        contender.label = plan.strategy.clone();
        let mut is_hopeless = false;
        if let Some(demand) = self.demand_under(&contender.settings, plan)? {
            let dates = Dates::of(&demand, plan);
            let undated = demand.resources.values().map(|it| Layout::of(plan, it).landing().undated_load());
            let undated_load = undated.fold(0.0, f64::max);
            // A partition starts with some of its ceiling saved up, which hides a small overload for the whole run.
            let hidden = plan.duration_ns.map_or(0.0, |ns| plan.parameters.partition_slack_ns as f64 / ns as f64);
            let most_load = 1.0 + hidden + DOUBT;
            let fitting = dates.share_within(1.0 + hidden.min(DOUBT));
            contender.share_of_dates = fitting.map(|share| if undated_load > most_load { 0.0 } else { share });
            contender.date = dates.p95();
            contender.load = Some(dates.load(dates.p95()).unwrap_or(0.0).max(undated_load));
            is_hopeless = contender.load > Some(most_load) && !may_be_overloaded(plan);
        }
        if contender.outcomes.is_empty() && !(contender.is_optional && is_hopeless) {
            let is_known = contender.date == 0 && contender.label == self.unsharded.run.strategy;
            let outcome = if is_known { Outcome::of(&self.unsharded) } else { self.repeat(contender, &design, 1.0)? };
            contender.outcomes.push(outcome);
        }
        Ok(())
    }

    /// A run of `design` on the seed and date of a candidate's first trial.
    pub fn repeat(&self, contender: &Contender, design: &Design, load_factor: f64) -> Result<Outcome> {
        let conditions = Conditions {
            date: contender.date,
            load_factor,
            follows_life: load_factor != 1.0,
            ..Conditions::AS_WRITTEN
        };
        Ok(Outcome::of(&self.runner.run(design, conditions, Detail::Figures)?))
    }

    /// Gives it fresh seeds on the date of its first trial, and then the rest of its trials on dates that are no harder.
    fn confirm(&self, contender: &mut Contender) -> Result<()> {
        let design = self.design_of(contender)?;
        let demand = self.demand_under(&contender.settings, &design.plan)?;
        let dates = demand.map_or_else(Dates::default, |demand| Dates::of(&demand, &design.plan));
        let planned = contender.planned;
        let on = |date, seed| Conditions { date, seed, ..Conditions::AS_WRITTEN };
        let run = |trials: Vec<Conditions>, allowed_failures: u64| {
            self.runner.run_in_turn(&design, &trials, Detail::Figures, allowed_failures as usize, Outcome::of)
        };
        let fresh = (planned..planned + FRESH_TRIALS)
            .map(|seed| Conditions { follows_life: seed == planned + FRESH_TRIALS - 1, ..on(dates.p95(), seed) });
        let fresh = run(fresh.collect(), 0)?;
        if contender.fresh.insert(fresh).iter().all(Outcome::passed) {
            let rest = dates.ordinary(0).zip(1..planned).map(|(date, seed)| on(date, seed));
            contender.outcomes.extend(run(rest.collect(), planned / TRIALS_PER_FAILURE)?);
        }
        if contender.is_confirmed() {
            contender.share_of_dates = self.runner.share_of_dates_held(&design, &dates, 1.0)?;
        }
        Ok(())
    }

    pub fn design_of(&self, contender: &Contender) -> Result<Design> {
        self.family.design(contender.shards, &contender.settings)
    }

    /// A candidate's design, and a run of it on the scenario's own seed and date.
    pub fn show(&self, contender: &Contender) -> Result<(Design, RunResult)> {
        let design = self.design_of(contender)?;
        let run = match contender.label == self.unsharded.run.strategy {
            true => self.unsharded.run.result.clone(),
            false => self.runner.run(&design, Conditions::AS_WRITTEN, Detail::Whole)?.run.result,
        };
        Ok((design, run))
    }

    /// None where it would take another run, and there are no dates to rank with it.
    fn demand_under(&self, settings: &Settings, plan: &Plan) -> Result<Option<Arc<Demand>>> {
        if settings.keys().all(|path| parse_path(path).is_ok_and(|steps| !can_change_demand(&steps))) {
            return Ok(Some(self.demand.clone()));
        }
        let measure = || self.runner.demand(&self.family.design(1, settings)?, |_| Ok(()));
        plan.key_period_ns.map(|_| self.varied_demands.get_or_make(settings.clone(), measure)).transpose()
    }
}

/// A sweep may simulate each count that it lists, so it takes only those that are a third apart.
fn rising_counts() -> Vec<u64> {
    let mut counts = SHARD_COUNTS.to_vec();
    counts.dedup_by(|next, kept| 3 * *next < 4 * *kept);
    counts
}

/// A bulk load pushes until it is refused, and `[expect]` may allow any workload some throttling.
fn may_be_overloaded(plan: &Plan) -> bool {
    plan.workloads.iter().any(|workload| !workload.is_preload && !workload.follows_scale()) || allows_throttling(plan)
}

pub(super) fn textbook_count(units_per_s: f64) -> u64 {
    ((units_per_s / TEXTBOOK_UNITS_PER_SHARD).ceil() as u64).max(1)
}

/// The write units a second of the hottest key that `plan` shards, as its owner would state them: chance in the
/// arrivals must not turn 3,000 into 3,001, and three shards into four.
fn hottest_key(plan: &Plan, demand: &Demand) -> f64 {
    let sharded = plan.shard_summaries().into_iter().filter_map(|shard| demand.resources.get(&shard.on));
    let keys = sharded.flat_map(|it| &it.keys);
    let units_per_s = keys.map(|key| key.units_per_s(Direction::Write)).fold(0.0, f64::max);
    let unit = if units_per_s < TEXTBOOK_UNITS_PER_SHARD / 2.0 { 1.0 } else { 100.0 };
    (units_per_s / unit).round() * unit
}
