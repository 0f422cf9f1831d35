//! Each plan: what to change, what it costs, what reads then take, and the lines to paste.

use super::super::{Block, Section};
use super::{advice::what_fails, on_dates};
use crate::format::{any_listed, count, counted, dollars, listed, number};
use crate::metrics::result::{RunResult, WorkloadResult};
use crate::report::shell::strategy_flag;
use crate::study::saved::advice::{Advice, AdvisedPlan, Effort, Lever, NearMiss};

/// Figures within this ratio differ by chance.
const SAME_WITHIN: f64 = 1.05;

/// `runs` are the design as it stands, then one of each plan.
pub(super) fn sections(advice: &Advice, plans: &[AdvisedPlan], runs: &[RunResult]) -> Vec<Section> {
    let numbered = plans.iter().zip(runs.iter().skip(1)).zip(1..);
    let of_plans =
        numbered.map(|((plan, run), number)| of_plan(&format!("{} {number}", noun(advice)), plan, &runs[0], run));
    let unconfirmed = advice.unconfirmed.as_ref().map(|best| {
        let changes = Block::bullets(best.changes.iter().map(|change| &change.message));
        Section::new("The best so far", changes.into_iter().chain(Block::code("To try it, append:", &best.paste)))
    });
    of_plans.chain(unconfirmed).chain(advice.closest.as_ref().map(near_miss)).collect()
}

fn noun(advice: &Advice) -> &'static str {
    if advice.holds_at_margin { "Saving" } else { "Plan" }
}

fn of_plan(title: &str, plan: &AdvisedPlan, before: &RunResult, after: &RunResult) -> Section {
    let effort = match plan.effort {
        Effort::Settings => "settings only",
        Effort::Client => "client code",
        Effort::Migration => "a data migration",
        Effort::Meaning => "a change that users can notice",
    };
    let dates = on_dates(" and on", plan.share_of_dates);
    let mut figures = vec![money(plan, before, after)];
    figures.extend(storage(before, after));
    let with_effort = if plan.effort == Effort::Settings { "" } else { ", with its effort priced" };
    figures.push(format!("Its first year comes to {}{with_effort}.", dollars(plan.year_usd)));
    figures.extend([reads(before, after), writes(before, after), waits(plan, before, after)].into_iter().flatten());
    figures.extend(losses(after));
    figures.push(format!("It held on {}{dates}.", counted(plan.trials as f64, "other seed")));
    figures.extend(outdated(after));
    let changes = Block::bullets(plan.changes.iter().map(|change| &change.message));
    let blocks = changes.into_iter().chain(Block::code(figures.join(" "), &plan.paste));
    Section::new(format!("{title}: {effort}"), blocks)
}

fn money(plan: &AdvisedPlan, before: &RunResult, after: &RunResult) -> String {
    let once = if plan.once_usd > 0.0 { format!("{} once and ", dollars(plan.once_usd)) } else { String::new() };
    let is_moved = plan.changes.iter().any(|it| matches!(it.lever, Lever::Shard | Lever::Slots));
    let moving = if is_moved { " Moving the data that is already there is extra." } else { "" };
    let against = |after: f64, before: f64| match after.max(before) <= 1.01 * after.min(before) {
        true => "as now".to_owned(),
        false => format!("against {} now", dollars(before)),
    };
    // The present bill would be for capacity that an underprovisioned design does not have.
    let sentence = match (plan.month_usd, before.cost.month_usd.filter(|_| !before.cost.is_underprovisioned)) {
        (Some(month), Some(now)) => format!("It costs {once}{} a month, {}.", dollars(month), against(month, now)),
        (Some(month), None) => format!("It costs {once}{} a month.", dollars(month)),
        (None, _) => {
            let kept =
                plan.added_month_usd.map(|usd| format!(", and adds {} to each month that it is kept", dollars(usd)));
            format!("It costs {once}{} for this load{}.", dollars(after.cost.run_usd), kept.unwrap_or_default())
        }
    };
    sentence + moving
}

fn storage(before: &RunResult, after: &RunResult) -> Option<String> {
    /// A month's storage that differs by less is not worth a sentence.
    const LEAST_USD: f64 = 1.0;
    let (is, was) = after.cost.storage.year_month_usd.zip(before.cost.storage.year_month_usd)?;
    (differs(is, was) && (is - was).abs() >= LEAST_USD)
        .then(|| format!("After a year its storage is {} a month, against {}.", dollars(is), dollars(was)))
}

fn differs(a: f64, b: f64) -> bool {
    a.max(b) > SAME_WITHIN * a.min(b)
}

/// A suffix can tip an item into one more unit, and a projection can save some.
fn writes(before: &RunResult, after: &RunResult) -> Option<String> {
    let changed = after.workloads.iter().filter_map(|(name, load)| {
        let is = load.write_units_per_op;
        let was = Some(before.workloads[name].write_units_per_op).filter(|&was| was > 0.0 && differs(is, was))?;
        Some(format!("`{name}` takes {} WCU (against {} WCU now)", number(is), number(was)))
    });
    Some(format!("Each {}.", any_listed(changed)?))
}

/// What each operation that reads takes, where a plan changes that.
fn reads(before: &RunResult, after: &RunResult) -> Option<String> {
    let takes = |it: &WorkloadResult| {
        format!("{} and {} RCU", counted(it.requests_per_op, "request"), number(it.read_units_per_op))
    };
    // In a shorter run a collection has grown less.
    let least_fall = if after.elapsed_s < before.elapsed_s { 2.0 } else { SAME_WITHIN };
    let readers = || after.workloads.iter().filter(|(_, it)| it.read_units > 0.0 && it.succeeded > 0);
    let changed = readers().map(|(name, now)| (name, now, &before.workloads[name])).filter(|(_, now, was)| {
        differs(now.requests_per_op, was.requests_per_op)
            || now.read_units_per_op * least_fall < was.read_units_per_op
            || now.requests_per_op > 1.001 * was.requests_per_op && was.requests_per_op == 1.0
    });
    let changed: Vec<String> =
        changed.map(|(name, now, was)| format!("`{name}` takes {} (against {} now)", takes(now), takes(was))).collect();
    match (changed.len(), readers().count()) {
        (_, 0) => None,
        (0, _) => Some("No read takes more requests.".to_owned()),
        (some, all) if some == all => Some(format!("On average each {}.", listed(&changed))),
        _ => Some(format!("On average each {}; other reads take no more requests.", listed(&changed))),
    }
}

/// Sending again turns failures into waiting.
fn waits(plan: &AdvisedPlan, before: &RunResult, after: &RunResult) -> Option<String> {
    let redone = plan.changes.iter().filter(|change| change.lever == Lever::Redo).map(|change| &change.subject);
    let p99 = |name: &String| {
        let (is, was) = (after.workloads.get(name).filter(|it| !it.is_bulk_load)?, before.workloads.get(name)?);
        Some(format!("{} ms for `{name}` (against {} ms now)", number(is.latency_ms.p99), number(was.latency_ms.p99)))
    };
    Some(format!("The p99 latency is {}.", any_listed(redone.filter_map(p99))?))
}

/// A run holds with a few failures, but in a bulk load each is a row that is missing.
fn losses(run: &RunResult) -> Option<String> {
    let losing = run.workloads.iter().filter(|(_, it)| it.is_bulk_load && it.failed > 0);
    let losses = losing.map(|(name, it)| {
        format!("`{name}` still loses {} of {}", count(it.failed), counted(it.offered as f64, "operation"))
    });
    Some(format!("{}. A `redo` with unlimited attempts sends them again.", any_listed(losses)?))
}

/// A line of `[expect]` that describes the design as it stands fails any run of a plan.
fn outdated(run: &RunResult) -> Option<String> {
    let missed = run.expectations.iter().find(|line| !line.met)?;
    Some(format!("Update `[expect]` with it, since {}.", missed.miss_in_words()))
}

fn near_miss(miss: &NearMiss) -> Section {
    let changes = Block::bullets(miss.changes.iter().map(|change| &change.message));
    let problems = Block::bullets(miss.failure.problems.iter().take(4).map(|problem| &problem.message));
    let left = problems.or_else(|| Block::bullets([what_fails(&miss.failure)]));
    let blocks = changes.into_iter().chain([Block::Text("What still fails:".to_owned())]).chain(left);
    let blocks = blocks.chain(Block::code("To go on from there, append:", &miss.paste));
    Section::new("The nearest miss", blocks)
}

/// Where there is no plan. `design` is the scenario's file, with its flags and its strategy.
pub(super) fn next_step(advice: &Advice, design: &str) -> Vec<Block> {
    match &advice.closest {
        _ if advice.holds_at_margin && advice.margin > 1.0 => {
            Block::code("To see how much more load it takes:", format!("hotshard headroom {design}"))
        }
        _ if advice.holds_at_margin => Vec::new(),
        Some(miss) if miss.holds_without_margin => {
            let levers: Vec<&str> = advice.without.iter().map(|lever| lever.as_str()).collect();
            let without = if levers.is_empty() { String::new() } else { format!(" --without {}", levers.join(",")) };
            Block::code("To search with no margin:", format!("hotshard advise {design} --margin 1{without}"))
        }
        _ => Block::code("To see every cause of the trouble:", format!("hotshard run {design} --details")),
    }
}

pub(super) fn how_to_check(advice: &Advice, plan: &AdvisedPlan, run: &RunResult, scenario: &str) -> Vec<Block> {
    let braces = if advice.has_inline_strategies {
        " First rewrite its `strategies = { ... }` as `[strategies.NAME]` tables."
    } else {
        ""
    };
    let strategy = strategy_flag(&plan.name);
    let mut commands = vec![format!("hotshard run {scenario}{strategy} --strict")];
    if !run.shards.is_empty() {
        commands.push(format!("hotshard code {scenario}{strategy} --language python"));
    }
    let what = if commands.len() > 1 { "check it and print its key code" } else { "check it" };
    Block::code(
        format!("Append {} 1 to the scenario, then {what}:{braces}", noun(advice).to_lowercase()),
        commands.join("\n"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_says_what_a_bulk_load_still_loses() {
        let run = |is_bulk_load, failed| {
            let load = WorkloadResult { is_bulk_load, failed, offered: 150_000, ..WorkloadResult::default() };
            RunResult { workloads: [("import".to_owned(), load)].into(), ..RunResult::default() }
        };
        assert!(losses(&run(true, 150)).unwrap().starts_with("`import` still loses 150 of 150,000 operations."));
        assert_eq!([losses(&run(true, 0)), losses(&run(false, 150))], [None, None]);
    }
}
