//! How far a load can grow, and what gives way first, second and third. More load never helps, so it bisects.

mod forecast;
mod pace;

use super::Results;
use super::design::Design;
use super::trial::{Conditions, Detail, Edge, Lines, Runner, TrialRun, bisect, preload_work, timed_work};
use crate::error::Result;
use crate::metrics::problem::{Bottleneck, Problem};
use crate::metrics::result::RunResult;
use crate::plan::{Plan, Workload};
use crate::scenario::{AS_WRITTEN, Scenario};
use crate::study::placement::Dates;
use crate::study::saved::headroom::{Break, LoadHeadroom, PaceSetting, ScaledWorkload};
use pace::three_digits;
use std::ops::RangeInclusive;

/// Multiples of the load are tried this far apart, which is still within 5% once they are rounded.
const RUNG_RATIO: f64 = 1.04;
/// Under the first there is too little load to judge, and no one asks about more than the second.
const FACTORS: RangeInclusive<f64> = 0.001..=100_000.0;
/// No run of more work than this is begun, unless it is of `ALWAYS_TRIED` times the load or less.
const MOST_WORK_IN_A_RUN: f64 = 30_000_000.0;
const ALWAYS_TRIED: f64 = 4.0;
/// Later limits are listed up to this multiple of the first.
const REACH: f64 = 10.0;
/// The estimate of a later limit may be this many times too high, so one just out of reach is still tried.
const DOUBT: f64 = 1.2;
/// A later limit takes the two runs beside its estimate, and often one more.
const RUNS_PER_BREAK: f64 = 3.0;

/// What to find the headroom of. Start from [`HeadroomOptions::default`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeadroomOptions {
    /// A name from the scenario, or a built-in. `as-written` by default.
    pub strategy: String,
    /// The one workload to scale, in place of the whole load.
    pub of: Option<String>,
}

impl Default for HeadroomOptions {
    fn default() -> Self {
        Self { strategy: AS_WRITTEN.to_owned(), of: None }
    }
}

impl Scenario {
    /// Finds the largest multiple of the load that holds, and what gives way beyond it.
    pub fn headroom(&self, options: &HeadroomOptions) -> Result<Results> {
        let design = Design::new(self, self.strategy(&options.strategy)?)?;
        let of = pace::scaled_workload(&design.plan, options.of.as_deref()).map_err(|error| self.locate(error))?;
        let mut runner = Runner::new(Lines::Goals);
        let (mut headroom, first) = measure(&mut runner, &design, of, REACH)?;
        // Where one worker is already too many, only a limiter can slow it.
        if let Some(scaled) = headroom.of.as_ref().filter(|it| it.setting == PaceSetting::Workers && it.value == 0.0)
            && let Some(limited) = pace::with_limiter(&design, &scaled.workload, &first)?
        {
            headroom = measure(&mut runner, &limited, of, REACH)?.0;
        }
        Ok(Results { headroom: Some(headroom), ..Results::of_runs(vec![first]) })
    }
}

/// With no limit but the first, and with the run of `design` as it stands.
pub(super) fn up_to_first_limit(design: &Design) -> Result<(LoadHeadroom, RunResult)> {
    measure(&mut Runner::new(Lines::Goals), design, None, 0.0)
}

/// Also gives the run of `design` as it stands. `of` is the position of the one workload to scale. Later limits are
/// listed up to `reach` times the first.
fn measure(runner: &mut Runner, design: &Design, of: Option<usize>, reach: f64) -> Result<(LoadHeadroom, RunResult)> {
    let plan = &design.plan;
    let unhindered = |plan: &mut Plan| {
        plan.lift_client_limits(None);
        Ok(())
    };
    let (TrialRun { run: mut first, .. }, demand) = runner.start(design, unhindered)?;

    let dates = Dates::of(&demand, plan);
    // The scenario's own date must hold too, however unlucky it is.
    let date = if dates.load(0) >= dates.load(dates.p95()) { 0 } else { dates.p95() };
    let scaled = of.map(|position| &plan.workloads[position]);
    let is_scaled = |workload: &Workload| scaled.map_or(workload.follows_scale(), |it| it.name == workload.name);
    let conditions = Conditions { scaled_workload: of, ..Conditions::on_date(date, 1.0) };
    let mut search = Search { runner, conditions, growing_work: growing_work(design, &first, is_scaled) };
    let forecasts = forecast::all(plan, &demand, date, &is_scaled);

    let useful = scaled.map_or(FACTORS, pace::useful_factors);
    let most = (MOST_WORK_IN_A_RUN / search.growing_work).clamp(ALWAYS_TRIED, *FACTORS.end()).min(*useful.end());
    let guess = forecasts.first().map_or(1.0, |forecast| forecast.at);
    let mut edge = search.edge(design, guess, *useful.start()..=most, |_| true)?;
    // Most designs that hold at a load also last at it, so life is first followed only at the most that holds.
    if let Some(top) =
        edge.before.as_ref().map(|trial| trial.load_factor).filter(|_| first.life.is_some() || !first.holds)
    {
        search.conditions.follows_life = true;
        let lasting = search.edge(design, top.min(1.0), top..=top, |_| true)?;
        if lasting.past.is_some() {
            let below = search.edge(design, (top / 2.0).min(1.0), *useful.start()..=top, |_| true)?;
            edge = Edge { past: below.past.or(lasting.past), ..below };
        }
        search.conditions.follows_life = false;
    }
    let Edge { before: mut holding, past: failing } = edge;
    let mut breaks = Vec::from_iter(failing.as_ref().and_then(|trial| break_in(trial, |_| true)));
    let first_at = breaks.first().map_or(most, |first| first.at);
    let reach = reach * breaks.first().map_or(guess.max(most), |first| first.at);
    for forecast in forecasts.into_iter().filter(|forecast| forecast.at <= DOUBT * reach.min(*useful.end())) {
        if breaks.iter().all(|known| known.subject != forecast.subject) {
            let found = search.later_break(design, forecast, reach)?;
            breaks.extend(found.filter(|it| it.at <= reach).map(|it| Break { at: it.at.max(first_at), ..it }));
        }
    }
    breaks.sort_by(|a, b| a.at.total_cmp(&b.at));

    let full_speed = match (scaled, &holding) {
        (Some(workload), Some(top)) if workload.is_closed_loop() && failing.is_none() => {
            search.full_speed(design, &workload.name, &first, top)?
        }
        _ => None,
    };
    let is_full_speed = full_speed.is_some();
    holding = full_speed.or(holding);
    let of = scaled.map(|it| ScaledWorkload { is_full_speed, ..pace::scaled_to(it, design, holding.as_ref()) });
    let whole_workers = of.as_ref().filter(|it| it.setting == PaceSetting::Workers).map(|it| it.value / it.before);
    holding.iter().chain(&failing).for_each(|trial| trial.lend_assumptions_to(&mut first));
    let headroom = LoadHeadroom {
        load_factor: whole_workers.or(holding.as_ref().map(|trial| trial.load_factor)).unwrap_or(0.0),
        fails_at: failing.map(|trial| trial.load_factor),
        of,
        share_of_dates: dates.share_no_harder_than(date),
        missed: holding.map_or_else(Vec::new, |trial| trial.missed),
        breaks,
        simulated_runs: runner.budget.runs(),
    };
    Ok((headroom, first.result))
}

/// The part of a run's work that grows with the load. A load that ends is only sent sooner.
fn growing_work(design: &Design, run: &RunResult, is_scaled: impl Fn(&Workload) -> bool) -> f64 {
    let scaled = design.plan.workloads.iter().filter(|workload| is_scaled(workload));
    let growing = scaled.filter(|it| !it.is_finite() || !run.workloads[&it.name].has_sent_all());
    let offered: u64 = growing.map(|workload| run.workloads[&workload.name].offered).sum();
    let whole = run.workloads.values().map(|workload| workload.offered).sum::<u64>().max(1);
    (timed_work(run) as f64 * offered as f64 / whole as f64).max(1.0)
}

struct Search<'a> {
    runner: &'a Runner,
    /// Those of every trial, but for its load.
    conditions: Conditions,
    growing_work: f64,
}

impl Search<'_> {
    /// The trials on either side of the load at which a limit that `counts` first gives a problem.
    fn edge(
        &self,
        design: &Design,
        guess: f64,
        range: RangeInclusive<f64>,
        counts: impl Fn(Option<&Bottleneck>) -> bool,
    ) -> Result<Edge<TrialRun>> {
        let rungs = rungs(guess, range);
        let run = |load_factor| self.runner.run(design, Conditions { load_factor, ..self.conditions }, Detail::Figures);
        let first_past = rungs.partition_point(|&rung| rung < guess);
        bisect(&rungs, Some(first_past), run, |trial| break_in(trial, &counts).is_some())
    }

    /// The least setting at which a workload with no rate goes as fast as it does at the `top` one, if that is far less.
    fn full_speed(&self, design: &Design, name: &str, first: &RunResult, top: &TrialRun) -> Result<Option<TrialRun>> {
        let pace = |run: &RunResult| run.workloads[name].busy_units_per_s(run.elapsed_s);
        let guess = (pace(&top.run) / pace(first).max(1.0)).max(1.0);
        let rungs = rungs(guess, 1.0..=top.load_factor.max(2.0) / 2.0);
        let run = |load_factor| self.runner.run(design, Conditions { load_factor, ..self.conditions }, Detail::Figures);
        let is_as_fast = |trial: &TrialRun| pace(&trial.run) * RUNG_RATIO >= pace(&top.run);
        let edge = bisect(&rungs, Some(rungs.partition_point(|&rung| rung < guess)), run, is_as_fast)?;
        Ok(edge.past.filter(|trial| trial.run.holds))
    }

    /// Where one resource or client gives way, with every other out of its way. None if it does not by `reach`.
    fn later_break(&self, design: &Design, forecast: Break, reach: f64) -> Result<Option<Break>> {
        let one_run = self.growing_work * forecast.at + preload_work(&design.plan) as f64;
        if RUNS_PER_BREAK * one_run > self.runner.budget.left_for_extras() as f64 {
            return Ok(Some(Break { at: three_digits(forecast.at), ..forecast }));
        }
        let subject = forecast.subject.as_str();
        let is_resource = forecast.bottleneck.is_some_and(|it| it.direction.is_some());
        let mut alone = design.clone();
        alone.plan.lift_limits(Some(subject).filter(|_| is_resource));
        alone.plan.lift_client_limits(Some(subject).filter(|_| !is_resource));
        let is_own = |limit: Option<&Bottleneck>| {
            limit.is_some_and(|it| it.subject == subject && it.direction.is_some() == is_resource)
        };
        let most = reach.min(MOST_WORK_IN_A_RUN / self.growing_work).max(forecast.at);
        let edge = self.edge(&alone, forecast.at, *FACTORS.start()..=most, is_own)?;
        Ok(edge.past.and_then(|trial| break_in(&trial, is_own)))
    }
}

/// Multiples of the load in rising order, with `guess` midway between two. The load as written is one of them, so that
/// the answer cannot contradict its run.
fn rungs(guess: f64, range: RangeInclusive<f64>) -> Vec<f64> {
    let (least, most) = range.into_inner();
    let rung = |step: i32| guess * RUNG_RATIO.sqrt() * RUNG_RATIO.powi(step);
    let below = (1..).map(|step| rung(-step)).take_while(|&factor| factor > least);
    let above = (0..).map(rung).take_while(|&factor| factor < most);
    let all = below.chain(above).chain([least, 1.0, most]);
    let mut rungs: Vec<f64> = all.map(|factor| three_digits(factor.min(most).max(least))).collect();
    rungs.sort_by(f64::total_cmp);
    rungs.dedup();
    rungs
}

/// A trial's worst problem that comes from a limit that `counts`. It is asked about none for a problem with no limit.
fn break_in(trial: &TrialRun, counts: impl Fn(Option<&Bottleneck>) -> bool) -> Option<Break> {
    let of_problem = |problem: &Problem| {
        let limit = problem.bottlenecks.iter().map(Some).chain([None]).find(|&limit| counts(limit))?;
        Some(Break {
            at: trial.load_factor,
            code: problem.code,
            subject: limit.map_or(&problem.subject, |it| &it.subject).clone(),
            key: limit.and_then(|it| it.key.clone()),
            bottleneck: limit.cloned(),
            is_simulated: true,
        })
    };
    trial.problems().find_map(of_problem)
}
