//! The answer, in plain sentences. People act on the first, so it carries whatever could make it mislead.

mod margin;
mod reservations;

use super::faults::Site;
use super::runs::{Run, labelled};
use super::section::search;
use crate::format::{self, capitalised, counted, listed, long_span, roughly, tenths, uncapitalised};
use crate::metrics::problem::{BottleneckKind, ProblemCode};
use crate::metrics::result::{Finding, FindingCode, RunResult};
use crate::study::Results;
use indexmap::IndexSet;
use margin::Margin;

/// A load that ends this much sooner under one strategy than another is worth a sentence.
const MUCH_SLOWER: f64 = 1.1;
/// Within this, chance decides which is first.
const AS_FAST: f64 = 1.02;
const ONE_TRIAL: &str = "That is one seed and one date. `hotshard advise` tries many.";

impl Results {
    /// Whether it is a `diff` that takes one line.
    pub(super) fn is_quiet(&self) -> bool {
        self.diff.as_ref().is_some_and(|diff| diff.is_quiet())
    }

    /// The answer in a few plain sentences, the most important first.
    pub fn verdict(&self) -> Vec<String> {
        let of_diff = self.diff.as_ref().zip(self.own_run()).map(|(diff, after)| {
            search::diff::verdict(diff, after, if after.holds { reservations::of(after) } else { Vec::new() })
        });
        let of_search = of_diff.or_else(|| Some(with_doubt(search::verdict(self)?, &self.runs)));
        let mut sentences = of_search.unwrap_or_else(|| match self.runs.as_slice() {
            [run] => of_run(run),
            runs => of_comparison(&labelled(runs)),
        });
        let workloads = self.runs.iter().flat_map(|run| &run.workloads);
        let guessed: IndexSet<String> =
            workloads.filter(|(_, it)| it.is_guess).map(|(name, _)| format!("`{name}`")).collect();
        let is_estimated = self.runs.iter().any(|run| run.is_estimated);
        let basis = match (guessed.is_empty(), is_estimated) {
            (false, _) => Some("On guessed traffic only"),
            (true, true) => Some("By estimate"),
            (true, false) => None,
        };
        if let Some((first, basis)) = sentences.first_mut().zip(basis) {
            *first = format!("{basis}, {}", uncapitalised(first));
        }
        if self.is_quiet() {
            return sentences;
        }
        if !guessed.is_empty() {
            sentences.push(format!(
                "The scenario marks {} as a guess, so this says little of your design. Write the real keys, sizes and \
                 rates, and remove `guess`.",
                listed(&Vec::from_iter(guessed))
            ));
        }
        let workloads = self.runs.iter().take(1).flat_map(|run| &run.workloads);
        for (name, share) in workloads.filter_map(|(name, it)| Some((name, it.put_back_share.filter(|&it| it > 0.0)?)))
        {
            let share = format::share(share);
            sentences.push(format!(
                "Consumed units leave out what was throttled, so that was put back: it is {share} of `{name}`."
            ));
        }
        if is_estimated {
            sentences.push("The table is too large to hold, so its items are estimated. A note says which.".to_owned());
        }
        sentences
    }
}

impl Finding {
    /// A search tries other placements, so its own answer replaces such a finding.
    pub(crate) fn is_about_placement(&self) -> bool {
        matches!(self.code, FindingCode::OtherDates | FindingCode::OtherNames)
    }
}

impl RunResult {
    /// The reasons not to trust it, if it holds.
    pub(super) fn doubts(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| self.holds && finding.casts_doubt)
    }
}

/// A search finds what holds in a run, so a reason to doubt such a run is one to doubt its answer.
fn with_doubt(mut sentences: Vec<String>, runs: &[RunResult]) -> Vec<String> {
    let doubt = runs.iter().find(|run| run.holds).and_then(|run| run.doubts().find(|it| !it.is_about_placement()));
    if let Some((first, doubt)) = sentences.first_mut().zip(doubt) {
        *first = format!("{}; but {}.", first.trim_end_matches('.'), reservations::as_clause(doubt));
    }
    sentences
}

fn of_run(run: &RunResult) -> Vec<String> {
    let miss = first_miss(std::slice::from_ref(run)).map(|(_, miss)| miss);
    if let Some(worst) = run.problems.first() {
        let lead = match worst.code {
            ProblemCode::FailsLater => "It holds today, but",
            ProblemCode::Stopped | ProblemCode::Idle => "It cannot be said to hold",
            _ => "It does not hold",
        };
        let first = match worst.code {
            ProblemCode::FailsLater => format!("{lead} {}", uncapitalised(&worst.message)),
            _ => format!("{lead}: {}", worst.message),
        };
        let cause = run.cause_of(worst).map(|finding| finding.message.clone());
        let miss = miss.map(|miss| format!("It also misses {miss}."));
        return [first].into_iter().chain(cause).chain(miss).collect();
    }
    let margin = Margin::of(run);
    let mut reservations = reservations::of(run);
    let warning = margin.as_ref().and_then(Margin::warning);
    let margin = margin.filter(|_| warning.is_none()).map(|margin| format!("{}.", capitalised(&margin.clause)));
    reservations.extend(warning);
    let mut reservations = reservations.into_iter();
    let lead = match miss {
        Some(miss) => format!("It misses {miss}."),
        None => reservations
            .next()
            .map_or_else(|| format!("It holds: {}.", all_clear(run)), |it| format!("It holds, but {it}.")),
    };
    let others = reservations.map(|reservation| format!("Also, {reservation}."));
    let luck = (!run.shards.is_empty()).then(|| ONE_TRIAL.to_owned());
    let lasts = run
        .life
        .as_ref()
        .filter(|life| life.ages.len() > 1 && run.doubts().all(|it| it.code != FindingCode::LifeUntested));
    let lasts = lasts
        .and_then(|life| life.ages.last())
        .map(|age| format!("It also holds on the table as it will be after {}.", long_span(age.age_s)));
    [lead].into_iter().chain(others).chain(margin).chain(lasts).chain(luck).collect()
}

/// What the "but" of a run that holds is about, and the kind of limit there.
pub(super) fn site_of_warning(run: &RunResult) -> Option<(Site<'_>, Option<BottleneckKind>)> {
    let of_margin = || Margin::of(run).filter(|it| it.warning().is_some()).map(|it| (it.site, Some(it.kind)));
    run.holds.then(|| reservations::with_sites(run).into_iter().find_map(|it| it.site).or_else(of_margin))?
}

/// For a run with no reservation, in which only bulk loads can have been throttled.
fn all_clear(run: &RunResult) -> String {
    let pushed_back = run.workloads.iter().filter(|(_, load)| load.throttled > 0);
    match pushed_back.max_by(|a, b| a.1.throttled_share.total_cmp(&b.1.throttled_share)) {
        Some((name, load)) => format!(
            "`{name}` ends in {} and loses nothing, though {} of it is throttled on the way",
            roughly(load.ended_s - load.started_s),
            format::share(load.throttled_share)
        ),
        None => format!("in {} of this load, nothing fails, queues or is throttled", roughly(run.elapsed_s)),
    }
}

fn of_comparison(runs: &[Run]) -> Vec<String> {
    let name = |run: &Run| format!("`{}`", run.label);
    let holding: Vec<&Run> = runs.iter().filter(|run| run.result.holds).collect();
    let names: Vec<String> = holding.iter().copied().map(name).collect();
    let today = Vec::from_iter(runs.iter().filter(|run| run.result.later_failure().is_some()).map(name));
    let count = match names.len() {
        0 if today.len() == runs.len() => "Every strategy holds today, and fails later".to_owned(),
        0 if !today.is_empty() => format!("No strategy lasts: {} only today", holding_now(&today)),
        0 => "No strategy holds".to_owned(),
        all if all == runs.len() => "Every strategy holds".to_owned(),
        1 => format!("Only {} holds", names[0]),
        some => format!("{some} of {} strategies hold: {}", runs.len(), listed(&names)),
    };
    let results: Vec<&RunResult> = runs.iter().map(|run| run.result).collect();
    let miss = first_miss(results).map(|(position, miss)| format!("{} misses {miss}", name(&runs[position])));
    let mut reservations = [miss, race(&holding), reservation(&holding)].into_iter().flatten();
    let mut sentences = vec![match reservations.next() {
        Some(reservation) if names.is_empty() => format!("{count}, and {reservation}."),
        Some(reservation) => format!("{count}, but {reservation}."),
        None => format!("{count}."),
    }];
    sentences.extend(reservations.map(|reservation| format!("Also, {reservation}.")));
    if let Some((run, worst)) = runs.iter().find_map(|run| Some((run, run.result.problems.first()?))) {
        let cause = run.result.cause_of(worst).map_or(String::new(), |finding| format!(" {}", finding.message));
        sentences.push(format!("Under {}, {}{cause}", name(run), uncapitalised(&worst.message)));
    }
    if holding.iter().any(|run| !run.result.shards.is_empty()) {
        sentences.push(ONE_TRIAL.to_owned());
    }
    sentences
}

fn holding_now(names: &[String]) -> String {
    format!("{} {}", listed(names), if names.len() == 1 { "holds" } else { "hold" })
}

/// The first reservation about any of the runs that hold, with all those that have one.
fn reservation(holding: &[&Run]) -> Option<String> {
    let first = |run: &Run| reservations::of(run.result).into_iter().next();
    let mut found = holding.iter().filter_map(|run| Some((&run.label, first(run)?)));
    let (label, reservation) = found.next()?;
    let others: Vec<String> = found.map(|(label, _)| format!("`{label}`")).collect();
    let others = match others.len() {
        0 => String::new(),
        1 => format!(" ({} holds with a warning too: run it alone to see which)", others[0]),
        _ => format!(" ({} hold with a warning too: run each alone to see which)", listed(&others)),
    };
    Some(if holding.len() == 1 { reservation } else { format!("under `{label}`, {reservation}{others}") })
}

/// A bulk load holds under most designs, so its time is the answer.
fn race(runs: &[&Run]) -> Option<String> {
    let timed = || runs.iter().filter_map(|run| Some((&run.label, load_time_s(run.result)?)));
    let (fast, slow) = (timed().min_by(|a, b| a.1.total_cmp(&b.1))?, timed().max_by(|a, b| a.1.total_cmp(&b.1))?);
    let is_one_scenario = runs.iter().all(|run| run.result.scenario == runs[0].result.scenario);
    (is_one_scenario && slow.1 > MUCH_SLOWER * fast.1).then(|| {
        let fastest = timed().filter(|it| it.1 <= AS_FAST * fast.1).map(|(label, _)| format!("`{label}`"));
        let fastest = listed(&Vec::from_iter(fastest));
        format!(
            "the load ends in {} s under {fastest}, against {} s under `{}`",
            tenths(fast.1),
            tenths(slow.1),
            slow.0
        )
    })
}

/// When a run's bulk writes ended, if it has any and they all did.
fn load_time_s(run: &RunResult) -> Option<f64> {
    let loads = run.workloads.values().filter(|load| load.is_bulk_load && load.write_units > 0.0);
    let times: Option<Vec<f64>> = loads.map(|load| load.has_sent_all().then_some(load.ended_s)).collect();
    times?.into_iter().reduce(f64::max)
}

/// The position of the first run that misses an expectation, and what it misses.
fn first_miss<'a>(runs: impl IntoIterator<Item = &'a RunResult>) -> Option<(usize, String)> {
    runs.into_iter().enumerate().find_map(|(position, run)| {
        let mut missed = run.expectations.iter().filter(|line| !line.met);
        let (first, count) = (missed.next()?.miss_in_words(), 1 + missed.count());
        Some((position, format!("{count} of {}: {first}", counted(run.expectations.len() as f64, "expectation"))))
    })
}
