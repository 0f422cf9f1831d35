//! A later failure in words: when, what grew, what gives way, and what to say if that is not how it will go.

use crate::format::{counted, long_span, number, uncapitalised, whole};
use crate::metrics::Measured;
use crate::metrics::problem::{BottleneckKind, Problem};
use crate::metrics::result::{Finding, FindingCode, Op, WorkloadResult};
use crate::plan::{Plan, Workload};
use crate::study::traffic::Traffic;
use crate::text::short_key;
use crate::workload::{Draw, Template};

/// A figure that has risen by less is not what grew.
pub(super) const GROWN: f64 = 1.15;

/// What the workload behind a failure does more of.
pub(super) struct Growth<'a> {
    workload: &'a Workload,
    clause: String,
    is_of_rate: bool,
}

fn units_per_op(load: &WorkloadResult) -> f64 {
    load.read_units_per_op + load.write_units_per_op
}

/// Of the workloads that use what gave way, the one whose demand rose most.
pub(super) fn growth<'a>(plan: &'a Plan, now: &Measured, then: &Measured, problem: &Problem) -> Option<Growth<'a>> {
    let traffic = problem.bottlenecks.first().and_then(|it| Some(Traffic::of(then, &it.subject, it.direction?)));
    let uses = |name: &String, load| traffic.map_or(*name == problem.subject, |it| it.share_of(name, load) > 0.0);
    let per_s = |run: &Measured, name: &str| run.workloads[name].offered as f64 / run.elapsed_s;
    let added = |name: &str| {
        per_s(then, name) * units_per_op(&then.workloads[name]) - per_s(now, name) * units_per_op(&now.workloads[name])
    };
    let users = then.workloads.iter().filter(|(name, load)| uses(name, load));
    let (name, load) = users.max_by(|a, b| added(a.0).total_cmp(&added(b.0)))?;
    let (workload, before) = (plan.workloads.iter().find(|it| it.name == *name)?, &now.workloads[name]);
    let kilobytes = |bytes: f64| format!("an item of {} KB", number(bytes / 1024.0));
    let is_of_rate = units_per_op(load) < GROWN * units_per_op(before);
    let clause = match load.op {
        _ if is_of_rate && per_s(then, name) < GROWN * per_s(now, name) => return None,
        _ if is_of_rate => format!("`{name}` has reached {} operations a second", whole(per_s(then, name))),
        Op::Get => format!("each `{name}` reads {}", kilobytes(load.mean_read_bytes)),
        Op::Query | Op::Scan if load.succeeded > 0 => {
            let items = |load: &WorkloadResult| (load.items_read as f64 / load.succeeded.max(1) as f64).round();
            format!(
                "each `{name}` reads {}, where today it reads {}",
                counted(items(load), "item"),
                if items(before) > 0.0 { whole(items(before)) } else { "none".to_owned() }
            )
        }
        Op::Put | Op::Update if load.mean_written_bytes > GROWN * before.mean_written_bytes => {
            format!("each `{name}` writes {}", kilobytes(load.mean_written_bytes))
        }
        _ => format!("each `{name}` takes {} capacity units or more", whole(units_per_op(load))),
    };
    Some(Growth { workload, clause, is_of_rate })
}

/// What gives way in a probe, as a clause.
pub(super) fn what_gives_way(then: &Measured, problem: &Problem, splits_are_late: bool) -> String {
    let Some((limit, direction)) = problem.bottlenecks.first().and_then(|it| Some((it, it.direction?))) else {
        return problem.clause().to_owned();
    };
    let (name, traffic, unit) = (&limit.subject, Traffic::of(then, &limit.subject, direction), direction.unit());
    let (asked, has) = (traffic.mean_demands(then).sum::<f64>(), traffic.most_capacity());
    if limit.kind == BottleneckKind::Capacity || asked > has {
        let asked = if asked > has * GROWN { format!("{} {unit}/s, over", whole(asked)) } else { "all of".to_owned() };
        return format!("`{name}` is asked for {asked} the {} {unit}/s that it has", whole(has));
    }
    let place = match &limit.key {
        Some(key) => format!("the key `{}` of `{name}` overloads its partition", short_key(key)),
        None => format!("a partition of `{name}` is overloaded"),
    };
    let splits = if splits_are_late { "before a split can relieve it" } else { "and splits do not relieve it" };
    let peak = traffic.skew().peak_utilisation * traffic.ceiling();
    format!("{place} (up to {} {unit}/s, where one serves {}) {splits}", whole(peak), whole(traffic.ceiling()))
}

/// `is_least` says that younger ages were seen to hold.
pub(super) fn failure(after_s: f64, is_least: bool, growth: Option<&Growth>, gives_way: &str) -> String {
    let grew = growth.map_or(String::new(), |growth| format!("{}, and ", growth.clause));
    let when = if is_least { "after about" } else { "within" };
    format!("At this rate it fails {when} {}. By then {grew}{}.", long_span(after_s), uncapitalised(gives_way))
}

/// Names the settings that would bound a growth.
pub(super) fn assumption(plan: &Plan, growth: Option<&Growth>) -> Finding {
    let mut bounds = Vec::new();
    if let Some(Growth { workload: Workload { name, step, recipe, .. }, .. }) = growth.filter(|it| !it.is_of_rate) {
        let step = &step.actions_or_self()[0];
        let table = &plan.tables[step.table];
        let slots = step.attributes.iter().filter_map(|it| it.value.template()).flat_map(Template::slots);
        let mut drawn =
            slots.map(|slot| &recipe.slots[slot]).filter(|it| matches!(it.draw, Draw::Uniform { .. } | Draw::Zipf(_)));
        bounds.extend(
            (matches!(step.op, Op::Query | Op::Scan) && step.limit.is_none()).then(|| format!("a `limit` on `{name}`")),
        );
        bounds.extend(
            (step.op.is_read() && table.ttl_ns.is_none()).then(|| format!("a `ttl` on `{}`", table.schema.name)),
        );
        bounds.extend(drawn.next().map(|slot| format!("a `turnover` on `{}`", slot.name)));
    } else if growth.is_none() {
        bounds.extend(["a `ttl`".to_owned(), "a `turnover`".to_owned()]);
    }
    let (message, advice) = match growth.filter(|it| it.is_of_rate) {
        Some(it) => (
            format!(
                "This follows the `rate` of `{}` past the end of the run. To judge the run alone, set `horizon = \"0s\"`.",
                it.workload.name
            ),
            "Room for the load at its highest.",
        ),
        None => (
            format!(
                "This takes it that the growth goes on. If something ends it, say so with {}{}a nearer `horizon`.",
                bounds.join(", "),
                if bounds.is_empty() { "" } else { " or " }
            ),
            "A bound on what is read or kept: a `limit`, a `ttl`, or a key that moves on with the time.",
        ),
    };
    Finding { code: FindingCode::Outgrown, message, advice: advice.to_owned(), ..Finding::default() }
}

pub(super) fn untested(subject: &str, message: String) -> Finding {
    let advice = "A `horizon` that it can reach, or a `preload` of what the table will hold.".to_owned();
    Finding {
        code: FindingCode::LifeUntested,
        subject: subject.to_owned(),
        message,
        advice,
        casts_doubt: true,
        ..Finding::default()
    }
}
