//! What the observers saw, and who caused it. Findings describe: they make no forecast, and leave fixes to a search.

mod blame;
mod bulk_loads;
mod clients;
mod contention;
mod demand;
mod figures;
mod gaps;
mod hot_keys;
mod hot_spots;
mod index_builds;
mod limits;
mod placements;
mod reads;
mod splits;
mod words;

pub(crate) use figures::figures_in_words;

use super::problems;
use crate::format::share;
use crate::metrics::problem::{Bottleneck, BottleneckKind};
use crate::metrics::result::{Finding, HotKey, WorkloadResult};
use crate::metrics::{Direction, Measured, ResourceKind};
use crate::plan::{Plan, Workload};
use crate::study::traffic::{Traffic, table_of};
use blame::Shares;

/// One direction of one resource, in its run.
#[derive(Clone, Copy)]
struct TrafficInRun<'a> {
    traffic: Traffic<'a>,
    run: &'a Measured,
    plan: &'a Plan,
}

/// One workload, as planned and as it went.
#[derive(Clone, Copy)]
struct WorkloadInRun<'a> {
    result: &'a WorkloadResult,
    settings: &'a Workload,
    run: &'a Measured,
    plan: &'a Plan,
}

/// Adds a judged run's findings, the cause of its worst problem first, and points each bottleneck to its own.
pub(in crate::study) fn add_to(run: &mut Measured, plan: &Plan, terms: &problems::Terms) {
    let mut found: Vec<Finding> = Vec::new();
    let mut add = |new: Vec<Finding>| {
        let positions = new.into_iter().map(|finding| {
            found.iter().position(|known| *known == finding).unwrap_or_else(|| {
                found.push(finding);
                found.len() - 1
            })
        });
        positions.reduce(|first, _| first)
    };
    let mut problems = run.problems.clone();
    for bottleneck in problems.iter_mut().flat_map(|problem| &mut problem.bottlenecks) {
        bottleneck.finding = add(explain(bottleneck, run, plan));
    }
    for bottleneck in problems::behind_all_throttling(run, terms) {
        add(explain(&bottleneck, run, plan));
    }
    add(gaps::find(plan));
    for name in run.resources.keys() {
        add(Vec::from_iter(index_builds::build(TrafficInRun {
            traffic: Traffic::of(run, name, Direction::Write),
            run,
            plan,
        })));
    }
    for at in Traffic::all(run).map(|traffic| TrafficInRun { traffic, run, plan }) {
        let of_traffic = [hot_spots::masked_key(at), limits::backlog(at), hot_spots::collapsed_suffix(at, false)];
        add(of_traffic.into_iter().flatten().chain(placements::find(at)).collect());
    }
    for load in
        run.workloads.keys().filter_map(|name| WorkloadInRun::named(name, run, plan)).filter(|it| it.result.offered > 0)
    {
        add(contention::find(load).chain(clients::find(load)).chain(reads::find(load)).collect());
    }
    run.findings = found;
    run.problems = problems;
}

/// The cause of a bottleneck, then whatever else is known of it.
fn explain(bottleneck: &Bottleneck, run: &Measured, plan: &Plan) -> Vec<Finding> {
    let Bottleneck { kind, subject, direction, key, .. } = bottleneck;
    let at = direction.map(|direction| TrafficInRun { traffic: Traffic::of(run, subject, direction), run, plan });
    let of_load = |find: &dyn Fn(WorkloadInRun) -> Option<Finding>| {
        WorkloadInRun::named(subject, run, plan).and_then(find).into_iter().collect()
    };
    // The table's writes would fit, but for the build.
    let is_crowded = |at: &TrafficInRun| {
        at.traffic.build().is_some_and(|it| it.held_by.is_some())
            && at.traffic.skew().peak_utilisation <= 1.0
            && !at.traffic.is_over_capacity(run)
    };
    if let Some(at) = at.filter(is_crowded) {
        return Vec::from_iter(index_builds::build(at));
    }
    let mut found: Vec<Finding> = match kind {
        BottleneckKind::Partition => at.map_or_else(Vec::new, |at| hot_spots::causes(at, key.as_deref())),
        BottleneckKind::Capacity => at.map_or_else(Vec::new, limits::causes),
        BottleneckKind::Workers | BottleneckKind::Limiter | BottleneckKind::Rate => {
            of_load(&|load| clients::held_back(load, *kind))
        }
        BottleneckKind::SlowOperation => of_load(&clients::slow_operation),
        BottleneckKind::Conflicts => of_load(&contention::conflicts),
        BottleneckKind::Invalid => {
            of_load(&|load| contention::item_too_large(load).or_else(|| index_builds::read_too_soon(load)))
        }
        BottleneckKind::Cost => Vec::new(),
    };
    if let Some((cause, at)) = found.first_mut().zip(at) {
        cause.message.extend(index_effect(at, *kind));
    }
    found
}

/// How an index gets a table's writes throttled, which the table's own load does not show.
fn index_effect(at: TrafficInRun, kind: BottleneckKind) -> Option<String> {
    let traffic = Some(at.traffic).filter(|traffic| traffic.direction == Direction::Write)?;
    if traffic.is_global_index() {
        let (by_partition, by_capacity) = traffic.direction.refusals(traffic.resource);
        let refusals = if kind == BottleneckKind::Partition { by_partition } else { by_capacity };
        return (refusals > 0).then(|| " The GSI's full backlog throttles the table's writes.".to_owned());
    }
    let local =
        at.run.resources.iter().filter(|(name, it)| it.is(ResourceKind::LocalIndex) && table_of(name) == traffic.name);
    let units: f64 = local.map(|(_, index)| index.write_units).sum();
    (units > 0.0)
        .then(|| format!(" Local indexes take {} of the table's WCU.", share(units / traffic.resource.write_units)))
}

fn naming_workloads(mut finding: Finding, run: &Measured) -> Finding {
    finding.message.extend((run.workloads.len() > 1).then(|| words::whose_demand(&finding.workloads)));
    finding
}

impl<'a> TrafficInRun<'a> {
    /// Who makes its demand, or that on one of its keys.
    fn users(self, key: Option<&HotKey>) -> Shares {
        key.map_or_else(|| demand::of_traffic(self).workloads, |key| demand::of_key(self, key).workloads)
    }

    /// A finding about this traffic as a whole, or about one of its keys.
    fn found(self, key: Option<&HotKey>, finding: Finding) -> Finding {
        self.made_by(self.users(key), finding)
    }

    fn made_by(self, workloads: Shares, finding: Finding) -> Finding {
        Finding { subject: self.traffic.name.to_owned(), direction: Some(self.traffic.direction), workloads, ..finding }
    }

    /// A finding whose message goes on to name the workloads behind it.
    fn blamed(self, workloads: Shares, finding: Finding) -> Finding {
        naming_workloads(self.made_by(workloads, finding), self.run)
    }

    /// As [`Self::blamed`], for a `demand` that is over a `limit`. Where a bulk load makes most of it, beside live
    /// traffic that would fit alone, the load would take up any room that was added.
    fn crowded(self, workloads: Shares, demand: f64, limit: f64, mut finding: Finding) -> Finding {
        let is_bulk = |name: &String| self.run.workloads.get(name).is_some_and(|it| it.is_bulk_load);
        let live_share: f64 = workloads.iter().filter(|(name, _)| !is_bulk(name)).map(|(_, share)| share).sum();
        if let Some((name, _)) = workloads.first().filter(|(name, _)| is_bulk(name))
            && live_share > 0.0
            && live_share * demand < limit
        {
            finding.advice = format!("A rate limiter on `{name}`, low enough to leave the other workloads their room.");
        }
        self.blamed(workloads, finding)
    }

    fn rate(self, units: f64) -> String {
        words::rate(units, self.traffic.direction)
    }

    fn load(self, name: &str) -> Option<WorkloadInRun<'a>> {
        WorkloadInRun::named(name, self.run, self.plan)
    }
}

impl<'a> WorkloadInRun<'a> {
    fn named(name: &str, run: &'a Measured, plan: &'a Plan) -> Option<Self> {
        let settings = plan.workloads.iter().find(|workload| workload.name == name)?;
        Some(Self { result: run.workloads.get(name)?, settings, run, plan })
    }

    fn name(self) -> &'a str {
        &self.settings.name
    }

    fn found(self, finding: Finding) -> Finding {
        let subject = self.settings.name.clone();
        let direction = Some(if self.settings.step.op.is_read() { Direction::Read } else { Direction::Write });
        Finding { workloads: Shares::from([(subject.clone(), 1.0)]), subject, direction, ..finding }
    }

    /// The operations that sent any request.
    fn started(self) -> f64 {
        (self.result.offered - self.result.never_sent).max(1) as f64
    }

    fn traffic_sent(self) -> impl Iterator<Item = TrafficInRun<'a>> {
        let all_traffic =
            Traffic::all(self.run).filter(move |traffic| traffic.share_of(&self.settings.name, self.result) > 0.0);
        all_traffic.map(move |traffic| TrafficInRun { traffic, run: self.run, plan: self.plan })
    }
}
