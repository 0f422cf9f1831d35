//! A verdict for the table's life: a few short runs on the table as it will be, and a bisection only after a failure.
//!
//! Ages are first tried with no partition split for heat, since that takes one run. Only where that overloads a
//! partition does it matter whether splits would have kept up.

mod ages;
mod fate;
mod history;
mod picks;
mod probe;
mod respell;
mod splits;
mod words;

use super::bisect::{Edge, bisect};
use super::judge::problems::{self, Terms};
use super::traffic::{Traffic, nearest_limit};
use super::{cost, judge, lasting};
use crate::error::{Error, Result};
use crate::format::long_span;
use crate::metrics::life::{Age, Life};
use crate::metrics::problem::{Bottleneck, BottleneckKind, Problem, ProblemCode};
use crate::metrics::result::{Finding, FindingCode, WorkloadResult};
use crate::metrics::{Direction, Measured, Placement};
use crate::plan::{Plan, Sample};
use crate::quantity::{SECOND_NS, seconds};
use ages::Ages;
use history::Aged;
use jiff::SignedDuration;
use probe::Prober;
use std::sync::Mutex;

/// A run that only shows what each workload writes ends with this much work, once each has had a few operations.
const SURVEY: Sample = Sample { work: 1_000_000, operations_each: 20, least_ns: 0, most_work: u64::MAX };

/// How far apart ages are tried: to find a failure to within a quarter, to see whether a split comes just in time, and
/// to find how far a table can be aged at all.
const RUNG_RATIO: f64 = 1.2;
const FINE_RATIO: f64 = 1.04;
const COARSE_RATIO: f64 = 5.0;
/// A partition that takes this many splits' time to overload has been hot for long enough to have split.
const SLOW_GROWTH_LAGS: u64 = 6;

/// Runs a plan, and leaves it unjudged.
type Simulate<'a> = &'a (dyn Fn(&Plan) -> Result<Measured> + Sync);

/// For a plan with an `age`: a run of it on a new table, and the plan on its aged one.
pub(super) fn at_own_age(plan: &Plan, simulate: Simulate) -> Result<(Measured, Plan)> {
    let start = plan.start - SignedDuration::from_nanos(plan.age_ns as i64);
    let is_steady = plan.is_steady();
    let mut new =
        Plan { start, age_ns: 0, sample: is_steady.then_some(SURVEY), give_up_throttled: Vec::new(), ..plan.clone() };
    if is_steady {
        new.lift_limits(None);
    }
    let survey = simulate(&new)?;
    let Aged { plan: mut aged, left_out } = history::aged(plan, &survey, 0)?;
    aged.notes.extend(left_out.iter().map(|name| left_out_sentence(name)));
    let prober = Prober::new(plan, &survey);
    if let Some(earlier_ns) = plan.age_ns.checked_sub(split_lag_ns(plan, Direction::Write)).filter(|&ns| ns > 0) {
        let earlier =
            Plan { start: start + SignedDuration::from_nanos(earlier_ns as i64), age_ns: earlier_ns, ..plan.clone() };
        let probe = Prober { plan: &earlier, ..prober }.at(0)?.plan;
        if let Some(hurried) = splits::hurried(&probe, &simulate(&probe)?) {
            splits::start_with_cuts(&mut aged, &simulate(&hurried)?);
        }
    }
    Ok((survey, aged))
}

fn left_out_sentence(workload: &str) -> String {
    format!("The aged table lacks items that `{workload}` writes under `then`, since their values cannot be drawn.")
}

/// From a partition turning hot until it has split, at the longest.
fn split_lag_ns(plan: &Plan, direction: Direction) -> u64 {
    let parameters = &plan.parameters;
    let is_provisioned = plan.tables.iter().any(|table| table.resource.is_provisioned());
    let window_ns = if is_provisioned { parameters.provisioned_split_window_ns } else { parameters.split_window_ns };
    let delay_ns = direction.choose(parameters.split_delay_ns, parameters.read_split_delay_ns);
    window_ns + (delay_ns as f64 * (1.0 + parameters.split_delay_spread)) as u64
}

/// Fails a run that holds, if its keys will move to where they overload a partition within the horizon.
pub(super) fn add_moving_keys(run: &mut Measured, plan: &Plan) {
    let goes_on = (0..plan.workloads.len()).any(|number| lasting::goes_on(plan, run, number));
    let moves =
        |it: &&Placement| it.is_unlucky() && it.period_s.is_some_and(|period_s| period_s <= seconds(plan.horizon_ns));
    let Some(placement) = run.placements.iter().filter(|_| goes_on).find(moves) else { return };
    let period_s = placement.period_s.unwrap_or(0.0);
    let after_s = (period_s / placement.overloaded_share).min(seconds(plan.horizon_ns));
    let finding =
        run.findings.iter().position(|it| it.code == FindingCode::OtherDates && it.subject == placement.resource);
    let problem = Problem {
        code: ProblemCode::FailsLater,
        subject: placement.resource.clone(),
        message: format!("At this rate it fails after about {}, as its keys move.", long_span(after_s)),
        size: seconds(plan.age_ns) + after_s,
        bottlenecks: vec![Bottleneck { finding, ..placement.bottleneck() }],
        waiting: None,
    };
    let (horizon_s, now) = (seconds(plan.age_ns + plan.horizon_ns), age_of(run, plan.age_ns));
    run.life = Some(Life { horizon_s, fails_after_s: Some(problem.size), ages: vec![now] });
    (run.holds, run.problems) = (false, vec![problem]);
}

/// Follows a run that holds. `survey` is as for [`history::aged`], unless `run` is that. Without `finds_age`, any failure will do.
pub(super) fn add_to(
    run: &mut Measured,
    survey: Option<&Measured>,
    plan: &Plan,
    finds_age: bool,
    simulate: Simulate,
) -> Result<()> {
    let prober = Prober::new(plan, survey.unwrap_or(run));
    let search = Search { today: run, ages: Ages::new(&prober), prober, simulate, finds_age, seen: Mutex::default() };
    if !search.ages.has_any() {
        return Ok(());
    }
    let end = search.first_end()?;
    let unsplit_end = end.as_ref().filter(|end| !end.has_splits);
    let last_age = unsplit_end.and_then(|end| Some(search.age_of(end.run.as_ref()?, end.later_ns)));
    let mut seen = search.seen.into_inner().expect("nothing panics under this lock");
    // What failed with no splits may not have with them.
    seen.ages.retain(|&(_, is_in_doubt)| !is_in_doubt);
    let mut ages = vec![age_of(run, plan.age_ns)];
    ages.extend(last_age);
    ages.extend(seen.ages.into_iter().map(|(age, _)| age));
    ages.sort_by(|a, b| a.age_s.total_cmp(&b.age_s));
    ages.dedup_by(|a, b| a.age_s == b.age_s);
    let mut life = Life { horizon_s: seconds(plan.age_ns + plan.horizon_ns), fails_after_s: None, ages };
    run.life_work = seen.work;
    run.findings.retain(|it| it.code != FindingCode::EmptyReads || !seen.finders.contains(&it.subject));
    run.findings.extend(seen.left_out.first().map(|name| words::untested(name, left_out_sentence(name))));
    match end {
        None => {}
        Some(Probe { outcome: Outcome::Untested(error), .. }) => {
            let reached_s = life.ages.iter().filter(|age| age.holds).map(|age| age.age_s).fold(run.elapsed_s, f64::max);
            let why = match error.limit() {
                Some("limits.stored_items") => "it has too many items of a kind that cannot be estimated",
                _ => error.cause(),
            };
            let message =
                format!("Only {} of the table's life could be simulated. After that, {why}.", long_span(reached_s));
            run.findings.push(words::untested(&plan.tables[0].schema.name, message));
        }
        Some(end) => {
            life.fails_after_s = Some(seconds(plan.age_ns + end.later_ns));
            fail(run, plan, &end, finds_age);
            run.later = seen.oldest_failure.map(|(_, run)| Box::new(run));
        }
    }
    run.life = Some(life);
    Ok(())
}

fn fail(run: &mut Measured, plan: &Plan, end: &Probe, is_least: bool) {
    let Outcome::Fails(problem) = &end.outcome else { return };
    let growth = end.run.as_ref().and_then(|then| words::growth(plan, run, then, problem));
    let gives_way = match &end.run {
        Some(then) if problem.code != ProblemCode::Unlucky => {
            let new = Vec::from_iter(then.assumptions.iter().filter(|it| !run.assumptions.contains(it)).cloned());
            run.assumptions.extend(new);
            words::what_gives_way(then, problem, end.are_splits_late)
        }
        _ => problem.clause().to_owned(),
    };
    let main = problem.bottlenecks.first().cloned().unwrap_or_default();
    let finding = Finding {
        subject: main.subject.clone(),
        direction: main.direction,
        ..words::assumption(plan, growth.as_ref())
    };
    let later = Problem {
        code: ProblemCode::FailsLater,
        subject: problem.subject.clone(),
        message: words::failure(seconds(end.later_ns), is_least, growth.as_ref(), &gives_way),
        size: seconds(plan.age_ns + end.later_ns),
        bottlenecks: vec![Bottleneck { finding: Some(run.findings.len()), ..main }],
        waiting: None,
    };
    run.findings.push(finding);
    (run.holds, run.problems) = (false, vec![later]);
}

fn age_of(run: &Measured, age_ns: u64) -> Age {
    let is_served =
        run.workloads.values().all(|load| load.unfinished <= load.succeeded && load.failed <= load.succeeded);
    Age {
        age_s: seconds(age_ns),
        holds: run.holds,
        nearest_limit: nearest_limit(Traffic::all(run), run),
        month_usd: run.cost.month_usd.filter(|_| is_served),
        storage_gb: run.cost.storage.gb,
    }
}

/// A probe of a load that varies has only its peak. So a month is today's, if each operation takes what it does today, or
/// is in proportion if all is on demand.
fn month_beside(today: &Measured, probe: &Measured) -> Option<f64> {
    let month_usd = today.cost.month_usd?;
    let later = today.workloads.iter().map(|(name, now)| {
        let then = Some(&probe.workloads[name]).filter(|it| it.succeeded > 0).unwrap_or(now);
        let each = |it: &WorkloadResult| it.cost.on_demand.run_usd / it.succeeded.max(1) as f64;
        now.cost.on_demand.run_usd * if each(now) > 0.0 { each(then) / each(now) } else { 1.0 }
    });
    let growth = later.sum::<f64>() / today.cost.on_demand.run_usd;
    match growth < words::GROWN {
        true => Some(month_usd),
        false => today.cost.on_demand.month_usd.filter(|&usd| usd == month_usd).map(|usd| usd * growth),
    }
}

/// One age that has been tried.
struct Probe {
    later_ns: u64,
    /// It may have begun to fail at any time after this.
    held_ns: u64,
    outcome: Outcome,
    /// None where the table could not even be made.
    run: Option<Measured>,
    has_splits: bool,
    /// No split had come in time.
    are_splits_late: bool,
}

enum Outcome {
    Holds,
    Fails(Problem),
    /// It met a limit of hotshard's own, which is no failure of the design.
    Untested(Error),
}

impl Probe {
    fn is_end(&self) -> bool {
        !matches!(self.outcome, Outcome::Holds)
    }

    /// The direction in which a partition was overloaded, if nothing else gave way.
    fn hot_direction(&self) -> Option<Direction> {
        let run = self.run.as_ref().filter(|run| !Traffic::all(run).any(|it| it.is_over_capacity(run)))?;
        let mut limits = run.problems.iter().map(|problem| problem.bottlenecks.first());
        let main = limits.clone().next().flatten()?;
        main.direction.filter(|_| limits.all(|it| it.is_some_and(|it| it.kind == BottleneckKind::Partition)))
    }
}

#[derive(Default)]
struct Seen {
    /// Each with whether splits might have let it hold.
    ages: Vec<(Age, bool)>,
    oldest_failure: Option<(u64, Measured)>,
    left_out: Vec<String>,
    /// The workloads whose reads found items.
    finders: Vec<String>,
    work: u64,
}

struct Search<'a> {
    /// The run that is being followed.
    today: &'a Measured,
    prober: Prober<'a>,
    ages: Ages,
    simulate: Simulate<'a>,
    finds_age: bool,
    seen: Mutex<Seen>,
}

impl Search<'_> {
    /// The youngest age that does not hold or cannot be tried.
    fn first_end(&self) -> Result<Option<Probe>> {
        let Some(unsplit) = self.first_end_after(0, false)? else { return Ok(None) };
        let Some(direction) = unsplit.hot_direction() else { return Ok(Some(unsplit)) };
        let is_close = unsplit.later_ns < SLOW_GROWTH_LAGS * split_lag_ns(self.prober.plan, direction);
        let unsplit = if is_close { self.narrowed(unsplit, FINE_RATIO, false, false)? } else { unsplit };
        let split = self.with_splits(unsplit)?;
        if split.is_end() { Ok(Some(split)) } else { self.first_end_after(split.later_ns, true) }
    }

    fn first_end_after(&self, mut held_ns: u64, has_splits: bool) -> Result<Option<Probe>> {
        let from_ns = held_ns;
        for checkpoint_ns in self.ages.checkpoints(has_splits).into_iter().filter(|&at_ns| at_ns > from_ns) {
            let mut end = Probe { held_ns, ..self.probe(checkpoint_ns, has_splits)? };
            if !end.is_end() {
                held_ns = checkpoint_ns;
                continue;
            }
            if matches!(end.outcome, Outcome::Untested(_)) {
                end = self.narrowed(end, COARSE_RATIO, true, has_splits)?;
            }
            let may_be_cured = !has_splits && end.hot_direction().is_some();
            if matches!(end.outcome, Outcome::Fails(_)) && (self.finds_age || may_be_cured) {
                end = self.narrowed(end, RUNG_RATIO, true, has_splits)?;
                end = self.narrowed(end, RUNG_RATIO, false, has_splits)?;
            }
            return Ok(Some(end));
        }
        Ok(None)
    }

    /// Bisects between an end and the last age that held. The rest is as for [`Ages::between`].
    fn narrowed(&self, end: Probe, ratio: f64, are_bucket_ends: bool, has_splits: bool) -> Result<Probe> {
        let rungs = self.ages.between(end.held_ns, end.later_ns, ratio, are_bucket_ends);
        let Edge { before, past } = bisect(&rungs, None, |later_ns| self.probe(later_ns, has_splits), Probe::is_end)?;
        Ok(Probe { held_ns: before.map_or(end.held_ns, |it| it.later_ns), ..past.unwrap_or(end) })
    }

    fn probe(&self, later_ns: u64, has_splits: bool) -> Result<Probe> {
        let unsplit = self.judged(later_ns, false, self.prober.at(later_ns));
        if has_splits { self.with_splits(unsplit) } else { Ok(unsplit) }
    }

    /// The same age, on the partitions that the load had called for when a split would have had to begin.
    fn with_splits(&self, unsplit: Probe) -> Result<Probe> {
        let (Some(direction), Some(run)) = (unsplit.hot_direction(), &unsplit.run) else { return Ok(unsplit) };
        let (later_ns, lag_ns) = (unsplit.later_ns, split_lag_ns(self.prober.plan, direction));
        let earlier = unsplit.held_ns.checked_sub(lag_ns).map(|earlier_ns| self.prober.at(earlier_ns)).transpose()?;
        let hurried = earlier.and_then(|earlier| splits::hurried(&earlier.plan, run));
        let hurried = hurried.map(|plan| (self.simulate)(&plan)).transpose()?;
        self.seen().work += hurried.as_ref().map_or(0, |run| run.work);
        let Some(hurried) = hurried.filter(|run| run.details.values().any(|detail| !detail.cuts.is_empty())) else {
            let is_blocked = run.resources.values().any(|resource| !resource.blocked_splits.is_empty());
            self.seen().ages.push((self.age_of(run, later_ns), false));
            return Ok(Probe {
                has_splits: true,
                are_splits_late: !is_blocked && later_ns < SLOW_GROWTH_LAGS * lag_ns,
                ..unsplit
            });
        };
        let mut aged = self.prober.at(later_ns)?;
        splits::start_with_cuts(&mut aged.plan, &hurried);
        Ok(self.judged(later_ns, true, Ok(aged)))
    }

    fn age_of(&self, probe: &Measured, later_ns: u64) -> Age {
        let age = age_of(probe, self.prober.plan.age_ns + later_ns);
        if self.prober.plan.is_steady() { age } else { Age { month_usd: month_beside(self.today, probe), ..age } }
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.seen.lock().expect("nothing panics under this lock")
    }

    fn judged(&self, later_ns: u64, has_splits: bool, aged: Result<Aged>) -> Probe {
        let probe =
            |outcome, run| Probe { later_ns, held_ns: later_ns, outcome, run, has_splits, are_splits_late: false };
        let (aged, mut run) = match aged.and_then(|aged| (self.simulate)(&aged.plan).map(|run| (aged, run))) {
            Ok(done) => done,
            Err(error) if error.is_limit() => return probe(Outcome::Untested(error), None),
            Err(error) => return probe(Outcome::Fails(self.rejection(&error)), None),
        };
        let plan = &aged.plan;
        let terms = Terms::of(plan, &run);
        problems::judge(&mut run.result, &terms, None);
        run.problems.retain(|problem| problem.code != ProblemCode::Idle);
        run.holds = run.problems.is_empty();
        cost::add_to(&mut run, None, plan);
        let moving = judge::placement::of(&run, plan).into_iter().find(|it| it.is_unlucky() && it.period_s.is_some());
        run.problems.extend(moving.map(|placement| placement.problem()));
        run.holds = run.problems.is_empty();
        let is_cut_short = run.elapsed_s < seconds(SECOND_NS);
        let outcome = match (run.problems.first(), run.stopped_by.clone()) {
            (Some(problem), _) => Outcome::Fails(problem.clone()),
            (None, Some(error)) => Outcome::Untested(error),
            (None, None) if is_cut_short => {
                Outcome::Untested(Error::new("a second of its load is too much to simulate"))
            }
            (None, None) => Outcome::Holds,
        };
        let mut seen = self.seen();
        (seen.work, seen.left_out) = (seen.work + run.work, aged.left_out);
        let finders = run.workloads.iter().filter(|(_, load)| 2 * load.empty_reads < load.succeeded);
        seen.finders.extend(finders.map(|(name, _)| name.clone()));
        if !run.holds && seen.oldest_failure.as_ref().is_none_or(|(at_ns, _)| later_ns >= *at_ns) {
            seen.oldest_failure = Some((later_ns, run.clone()));
        }
        let age = self.age_of(&run, later_ns);
        let probe = probe(outcome, Some(run));
        if !matches!(probe.outcome, Outcome::Untested(_)) {
            seen.ages.push((age, !has_splits && probe.hot_direction().is_some()));
        }
        probe
    }

    /// The table would hold what DynamoDB does not allow.
    fn rejection(&self, error: &Error) -> Problem {
        let writers = self.prober.survey.workloads.iter();
        let subject =
            writers.max_by(|a, b| a.1.write_units.total_cmp(&b.1.write_units)).map_or(String::new(), |it| it.0.clone());
        let bottlenecks =
            vec![Bottleneck { kind: BottleneckKind::Invalid, subject: subject.clone(), ..Bottleneck::default() }];
        Problem {
            code: ProblemCode::Failing,
            subject,
            message: format!("{}.", error.cause()),
            bottlenecks,
            ..Problem::default()
        }
    }
}
