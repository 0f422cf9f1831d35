//! The runs that are made of one outline.

use super::failures;
use crate::design::{Arrangement, Model, Outline, Score};
use crate::error::Result;
use crate::metrics::result::{FindingCode, RunResult};
use crate::plan::Sample;
use crate::quantity::{MONTH_S, SECOND_NS, nanoseconds};
use crate::scenario::spec::StrategySpec;
use crate::scenario::{self, Scenario, Strategy};
use crate::study::advise::mend::Search;
use crate::study::advise::words::of_changes;
use crate::study::assess::Detail;
use crate::study::design::Design;
use crate::study::headroom;
use crate::study::levers::{Ban, Candidates, Fault, Lever};
use crate::study::saved::advice::PlannedChange;
use crate::study::saved::designs::{KeyDesign, Unserved};
use crate::study::trial::{Conditions, Lines, Runner, TrialRun};
use std::collections::BTreeSet;
use toml::Table;

/// A steady overload fails however short the run, so a trial need only be long enough to measure each busy key.
const OPERATIONS_IN_A_TRIAL: f64 = 20_000.0;
const SHORTEST_TRIAL_S: f64 = 2.0;
/// At many times the load, a second has enough of them.
const AT_ANOTHER_LOAD: Sample =
    Sample { work: 3 * OPERATIONS_IN_A_TRIAL as u64, operations_each: 0, least_ns: SECOND_NS, most_work: u64::MAX };
/// Past this a trial's items are estimated, which takes no time before the run.
const TRIAL_MEMORY: &str = "16MB";
/// Those that change nothing that the model says.
const LEVERS: [Lever; 3] = [Lever::Warm, Lever::Capacity, Lever::Shard];

pub(super) struct Trials<'a> {
    file: &'a Scenario,
    margin: f64,
    duration_ns: u64,
    trial_ns: u64,
}

/// An outline as it stands, with no shards.
pub(super) struct Priced<'a> {
    pub outline: &'a Outline,
    pub trial: TrialRun,
    pub score: Score,
}

pub(super) struct Mended<'a> {
    pub outline: &'a Outline,
    pub score: Score,
    pub changes: Vec<PlannedChange>,
    strategy: StrategySpec,
    /// What fails without those changes.
    pub unmended: Option<String>,
    /// What fails with them.
    pub unserved: Vec<Unserved>,
    /// No other key would help.
    pub has_hot_item: bool,
}

impl Mended<'_> {
    pub fn holds(&self) -> bool {
        self.unserved.is_empty()
    }

    pub fn raises_quota(&self) -> bool {
        self.strategy.set.keys().any(|path| path.starts_with("service"))
    }
}

impl<'a> Trials<'a> {
    pub fn new(file: &'a Scenario, model: &Model, margin: f64) -> Self {
        let enough_ns =
            |per_s: f64| nanoseconds((OPERATIONS_IN_A_TRIAL / per_s).max(SHORTEST_TRIAL_S)) / SECOND_NS * SECOND_NS;
        let trial_ns = model.steady_per_s().map_or(u64::MAX, enough_ns).min(model.duration_ns);
        Self { file, margin, duration_ns: model.duration_ns, trial_ns }
    }

    /// `changes` are written into it.
    fn shortened(&self, arrangement: &Arrangement, changes: &StrategySpec) -> Result<Design> {
        let mut settings = arrangement.settings(self.trial_ns);
        scenario::write_in(&mut settings, changes)?;
        if let toml::Value::Table(limits) = settings.entry("limits").or_insert(Table::new().into()) {
            limits.entry("memory").or_insert(TRIAL_MEMORY.into());
        }
        Design::new(&self.file.with_document(settings), Strategy::as_written())
    }

    pub fn price<'o>(&self, outline: &'o Outline) -> Result<Priced<'o>> {
        let arrangement = Arrangement::of(outline);
        let design = self.shortened(&arrangement, &StrategySpec::default())?;
        let trial = Runner::new(Lines::Goals).run(&design, Conditions::AS_WRITTEN, Detail::Whole)?;
        trial.run.stopped_by.clone().map_or(Ok(()), Err)?;
        Ok(Priced { outline, score: score(&arrangement, &trial.run), trial })
    }

    pub fn mend<'o>(&self, outline: &'o Outline) -> Result<Mended<'o>> {
        let arrangement = Arrangement::of(outline);
        let design = self.shortened(&arrangement, &StrategySpec::default())?;
        let candidates = Candidates::start(&design, self.margin)?;
        let bans = BTreeSet::from_iter(Lever::ALL.iter().filter(|it| !LEVERS.contains(it)).map(|&it| Ban::Lever(it)));
        let mut search = Search::new(&candidates);
        let confirmed = search.find(candidates.with(Vec::new())?, &bans)?.map(|it| (it.candidate, it.as_written));
        let holds = confirmed.is_some();
        let (candidate, trial) = match confirmed.or_else(|| search.nearest_miss()) {
            Some(found) => found,
            None => (candidates.with(Vec::new())?, candidates.as_written.clone()),
        };
        let faults = if holds { Vec::new() } else { Fault::all(&candidates, &candidate, &trial, &bans) };
        let findings = || faults.iter().filter_map(|it| trial.run.findings.get(it.limit.finding?));
        Ok(Mended {
            outline,
            score: score(&arrangement, &trial.run),
            changes: of_changes(&candidates, &candidate, &trial),
            strategy: candidate.key(),
            unmended: search.failure.as_deref().and_then(failures::first_in),
            unserved: if holds { Vec::new() } else { failures::unserved(&faults, &trial) },
            has_hot_item: findings().any(|it| it.code == FindingCode::HotItem),
        })
    }

    /// Writes it out, and finds its headroom. The one whose `rank` is 0 is run as its text has it, and the others briefly.
    pub fn finish(&self, mended: &Mended, best: &Outline, rank: usize) -> Result<(KeyDesign, RunResult)> {
        let (arrangement, name) = (Arrangement::of(mended.outline), format!("design-{}", rank + 1));
        let mut settings = arrangement.settings(self.duration_ns);
        scenario::write_in(&mut settings, &mended.strategy)?;
        let text = arrangement.text(&settings);
        let mut short = self.shortened(&arrangement, &mended.strategy)?;
        short.plan.sample = short.plan.is_steady().then_some(AT_ANOTHER_LOAD);
        let mut whole = Scenario::parse(&text)?;
        whole.watcher = self.file.watcher.clone();
        let whole = Design::new(&whole, Strategy::as_written())?;
        let is_run_whole = rank == 0 && mended.holds();
        let reported = if is_run_whole { &whole } else { &short };
        let run = || Runner::new(Lines::Goals).run(reported, Conditions::AS_WRITTEN, Detail::Whole);
        let (run, headroom) = rayon::join(run, || headroom::up_to_first_limit(&short).map(|it| it.0));
        let (mut run, headroom) = (run?.run.result, headroom?);
        if !is_run_whole {
            run.notes.clear();
            run.description.text = None;
        }
        run.strategy.clone_from(&name);
        let design = KeyDesign {
            name,
            scenario: text,
            holds: mended.holds() && run.holds,
            tables: arrangement.table_count() as u64,
            gsis: arrangement.gsi_count() as u64,
            lsis: (arrangement.index_count() - arrangement.gsi_count()) as u64,
            month_usd: run.cost.month_usd.map(|usd| usd + run.cost.storage_month_usd.unwrap_or(0.0)),
            load_factor: headroom.load_factor.max(if mended.holds() { self.margin } else { 0.0 }),
            first_limit: headroom.breaks.into_iter().next(),
            differences: mended.outline.differences(best),
            changes: mended.changes.clone(),
            keys: arrangement.keys(),
            patterns: arrangement.patterns(),
            samples: arrangement.samples(&whole.plan),
        };
        Ok((design, run))
    }
}

/// Its price is a month's, with a twelfth of what is paid once.
fn score(arrangement: &Arrangement, run: &RunResult) -> Score {
    let cost = &run.cost;
    let throughput_usd = cost.month_usd.unwrap_or(cost.run_usd * MONTH_S / run.elapsed_s);
    let reads = run.workloads.values().filter(|it| it.write_units == 0.0);
    Score {
        usd: throughput_usd + cost.storage_month_usd.unwrap_or(0.0) + cost.once_usd / 12.0,
        requests: reads.map(|it| it.requests_per_op.round() as u64).sum(),
        indexes: arrangement.index_count(),
        tables: arrangement.table_count(),
    }
}
