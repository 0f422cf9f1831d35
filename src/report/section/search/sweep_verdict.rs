//! A sweep's answer, in plain sentences.

use super::super::Block;
use super::{on_dates, share_of_dates};
use crate::format::{any_listed, count, counted, dollars, number, uncapitalised};
use crate::metrics::result::RunResult;
use crate::study::saved::sweep::{Candidate, Headroom, Prewarmed, Recommendation, Sensitivity, Sweep, Tally, Textbook};

/// A choice that fails under this multiple of the load leaves too little room to be advice.
const LITTLE_HEADROOM: f64 = 1.25;

pub(super) fn of_sweep(sweep: &Sweep, recommendation: Option<&Recommendation>, runs: &[RunResult]) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(chosen) = recommendation {
        let label = &chosen.candidate.label;
        let record = record(&chosen.candidate) + &on_dates(", and holds on", chosen.candidate.share_of_dates);
        let advise = "`hotshard advise` looks for a plan with room to spare";
        sentences.push(match (chosen.shards, is_tight(chosen)) {
            (_, false) if chosen.paste.is_empty() => format!("No sharding is needed: the design as written {record}."),
            (_, true) if chosen.paste.is_empty() => {
                format!("No sharding is needed at this load, but only just: {advise}. The design as written {record}.")
            }
            (1, false) => format!("Use `{label}`: it {record}."),
            (shards, false) => format!("Use {} shards. That count, `{label}`, {record}.", count(shards)),
            (1, true) => format!("`{label}` passes, but only just: {advise}. It {record}."),
            (shards, true) => {
                format!(
                    "{} shards are enough, but only just: {advise}. That count, `{label}`, {record}.",
                    count(shards)
                )
            }
        });
        sentences.extend(chosen.headroom.as_ref().map(headroom));
        sentences.extend(reads(chosen));
    } else if let Some(closest) = &sweep.closest {
        let unless = if sweep.prewarmed.as_ref().is_some_and(|it| it.passes) { " without pre-warming" } else { "" };
        sentences.push(format!("Nothing passes{unless}: `hotshard advise` also tries changes other than shards."));
        let failure =
            closest.worst.failures.first().map_or(String::new(), |failure| format!(": {}", uncapitalised(failure)));
        sentences.push(format!("The nearest, `{}`, {}{failure}.", closest.label, record(closest)));
        let run = runs.iter().find(|run| run.strategy == closest.label);
        sentences.extend(run.and_then(|run| run.findings.first()).map(|finding| finding.message.clone()));
    }
    // The textbook counts only writes, so it has nothing to say of a load with next to none.
    let is_news = |textbook: &&Textbook| {
        textbook.write_units_per_s >= 2.0
            && recommendation.is_none_or(|chosen| chosen.shards > 1 || textbook.candidate.shards > 1)
    };
    sentences.extend(sweep.textbook.as_ref().filter(is_news).map(textbook));
    let cold = recommendation.map(|chosen| &chosen.candidate).or(sweep.closest.as_ref());
    sentences.extend(sweep.prewarmed.as_ref().zip(cold).map(|(warm, cold)| prewarmed(warm, cold, runs)));
    sentences.extend(sweep.sensitivity.iter().filter(|tried| tried.changes_verdict).map(doubt));
    sentences
}

fn is_tight(chosen: &Recommendation) -> bool {
    chosen.headroom.as_ref().is_some_and(|headroom| headroom.load_factor < LITTLE_HEADROOM)
}

/// `scenario` is the file, with the flags that changed it.
pub(super) fn next_step(chosen: Option<&Recommendation>, scenario: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    if chosen.is_none_or(is_tight) {
        let text = "To search warming, capacity and the other fixes too:";
        blocks.extend(Block::code(text, format!("hotshard advise {scenario}")));
    }
    if let Some(name) = chosen.filter(|it| !it.functions.is_empty()).and_then(|it| it.name.as_ref()) {
        let text = "With the lines above added, this prints the key function, the write and the merging reads:";
        blocks.extend(Block::code(text, format!("hotshard code {scenario} --strategy {name} --language python")));
    }
    blocks
}

fn record(candidate: &Candidate) -> String {
    let fresh = |tally: &Tally| format!(" and {} of {} on new seeds", tally.passed, tally.run);
    let Tally { passed, run, .. } = candidate.trials;
    let confirmation = candidate.confirmation.as_ref().map_or(String::new(), fresh);
    format!("passed {passed} of {}{confirmation}", counted(run as f64, "trial"))
}

fn headroom(headroom: &Headroom) -> String {
    let more = |factor: f64| format!("{:.0}%", 100.0 * (factor - 1.0));
    match headroom.fails_at {
        None => format!("It takes at least {} times this load.", number(headroom.load_factor)),
        Some(fails_at) if headroom.load_factor > 1.0 => {
            format!("It takes {} more load, and fails at {} more.", more(headroom.load_factor), more(fails_at))
        }
        Some(fails_at) => format!("It has no headroom: it fails at {} more load.", more(fails_at)),
    }
}

fn reads(chosen: &Recommendation) -> Option<String> {
    let costs = chosen.candidate.reads.iter().map(|(name, cost)| {
        format!("`{name}` takes {} ({} RCU)", counted(cost.requests_per_op, "request"), number(cost.read_units_per_op))
    });
    any_listed(costs).filter(|_| chosen.shards > 1).map(|costs| format!("Each {costs}."))
}

fn textbook(textbook: &Textbook) -> String {
    let Candidate { shards, trials, .. } = &textbook.candidate;
    let dates = textbook.candidate.share_of_dates.filter(|_| !trials.passes);
    let dates = dates.map_or(String::new(), |share| {
        format!(": its shards fit their partitions on {} of dates", share_of_dates(share))
    });
    let (units, outcome) = (number(textbook.write_units_per_s), if trials.passes { "passes" } else { "fails" });
    format!("The textbook count of one shard for each 1,000 WCU, {shards} for {units} WCU, {outcome}{dates}.")
}

/// `cold` is the best candidate with no warming.
fn prewarmed(warm: &Prewarmed, cold: &Candidate, runs: &[RunResult]) -> String {
    let Prewarmed { resource, partitions, candidate, .. } = warm;
    let once_usd =
        |it: &Candidate| runs.iter().find(|run| run.strategy == it.label).map_or(0.0, |run| run.cost.once_usd);
    let outcome = match (warm.passes, candidate.shards) {
        (false, _) => "does not make any count pass".to_owned(),
        (true, 1) => "needs no sharding".to_owned(),
        (true, count) if cold.trials.passes && cold.shards == count => format!("still needs {count} shards"),
        (true, count) => format!("needs {count} shards"),
    };
    let is_over_quota = candidate.settings.get("service.write_quota") == Some(&warm.warm_write_units.to_string());
    let quota = if is_over_quota { " and with a raised quota" } else { "" };
    format!(
        "Pre-warming `{resource}` to {partitions} partitions, for {} once{quota}, {outcome}.",
        dollars(once_usd(candidate) - once_usd(cold))
    )
}

fn doubt(tried: &Sensitivity) -> String {
    let Sensitivity { parameter, value, candidate, .. } = tried;
    let change = if tried.trials.passes { "passes" } else { "no longer passes" };
    format!(
        "This depends on a figure that AWS does not publish: with `service.{parameter}` at {value}, `{candidate}` {change}."
    )
}
