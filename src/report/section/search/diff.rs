//! What `diff` says: one sentence that leads with headroom, and then only what moved.

use super::super::{Block, Column, Section, Table};
use super::headroom::what;
use crate::format::{
    any_listed, capitalised, counted, dollars, duration, long_span, number, ratio, share, uncapitalised,
};
use crate::metrics::result::RunResult;
use crate::scenario::parse_path;
use crate::study::saved::diff::*;
use crate::study::saved::headroom::LoadHeadroom;

const MOST_ROWS: usize = 15;

/// `after` is the run with the change, and `doubts` are the clauses that qualify it. Where nothing moved, this is one sentence.
pub(in crate::report) fn verdict(diff: &Diff, after: &RunResult, mut doubts: Vec<String>) -> Vec<String> {
    let is_untested = |it: &&Regression| it.code == RegressionCode::UntestedIndex;
    let untested = diff.regressions.iter().find(is_untested).map(|it| uncapitalised(it.message.trim_end_matches('.')));
    let doubt = untested.clone().or_else(|| (!doubts.is_empty()).then(|| doubts.remove(0)));
    doubts.retain(|it| Some(it) != untested.as_ref());
    let but = doubt.map_or(String::new(), |doubt| format!("; but {doubt}"));
    let lead = match diff.is_new {
        true => format!("This scenario is new, and it {}", standing(diff, after)),
        false if diff.is_quiet() => {
            let lead = if diff.edits.is_empty() { "Nothing changed" } else { "No figure moved by more than chance" };
            return vec![format!("{lead}: it still {}{but}.", standing(diff, after))];
        }
        false => capitalised(&movement(diff, after)),
    };
    let mut sentences = vec![format!("{lead}{but}.")];
    let label = if diff.is_new { "" } else { "Regression: " };
    let others = diff.regressions.iter().filter(|it| Some(*it) != diff.regressions.iter().find(is_untested));
    sentences.extend(
        others
            .map(|it| if diff.is_new { it.message.clone() } else { format!("{label}{}", uncapitalised(&it.message)) }),
    );
    sentences.extend(untested.map(|_| {
        "Regression: a workload must write a new index's keys, or its load and its price are not known.".to_owned()
    }));
    sentences.extend(causes(diff));
    sentences.extend(limit(diff, after));
    sentences.extend(doubts.into_iter().map(|doubt| format!("Also, {doubt}.")));
    sentences
}

fn multiple(headroom: &LoadHeadroom) -> String {
    format!("{}{}", if headroom.fails_at.is_none() { "at least " } else { "" }, number(headroom.load_factor))
}

/// How the design stands, to follow "it".
fn standing(diff: &Diff, run: &RunResult) -> String {
    let holding = match (&diff.headroom_after, run.life.as_ref().and_then(|life| life.fails_after_s)) {
        (_, Some(age_s)) => format!("fails after about {}", long_span(age_s)),
        _ if !run.holds => "does not hold".to_owned(),
        (Some(headroom), _) if headroom.load_factor < 1.0 => {
            format!("holds only to {} of this load on an unlucky placement of its keys", share(headroom.load_factor))
        }
        (Some(headroom), _) => format!("holds to {} times this load", multiple(headroom)),
        (None, _) => "holds".to_owned(),
    };
    let bill = match run.cost.month_usd {
        Some(usd) => format!("{} a month", dollars(usd)),
        None => format!("{} for this load", dollars(run.cost.run_usd)),
    };
    format!("{holding}, and costs {bill}")
}

/// What became of headroom, of the verdict and of the bill.
fn movement(diff: &Diff, after: &RunResult) -> String {
    let verb = |before: f64, after: f64| if after < before { "falls" } else { "rises" };
    let headroom = diff.headroom_after.as_ref().map(|now| match &diff.headroom_before {
        Some(was) if diff.change_at(HEADROOM_PATH).is_some() => {
            let verb = verb(was.load_factor, now.load_factor);
            format!("headroom {verb} from {} to {} times the load", multiple(was), multiple(now))
        }
        Some(_) => format!("headroom is about the same, at {} times the load", multiple(now)),
        None => format!("headroom is {} times the load", multiple(now)),
    });
    let is_worse = diff.regressions.iter().any(|it| it.code == RegressionCode::StopsHolding);
    let fails_after_s = after.life.as_ref().and_then(|life| life.fails_after_s);
    let verdict = match (diff.change_at(LIFE_PATH).is_some(), fails_after_s) {
        _ if is_worse && after.holds => Some("it now misses `[expect]`".to_owned()),
        (true, Some(age_s)) => Some(format!("it now fails after about {}", long_span(age_s))),
        (false, Some(age_s)) => Some(format!("it still fails after about {}", long_span(age_s))),
        (true, None) => Some(if after.holds { "it now holds" } else { "it no longer holds" }.to_owned()),
        (false, None) if after.holds => headroom.is_none().then(|| "it still holds".to_owned()),
        (false, None) if is_worse => Some("it fails worse than before".to_owned()),
        (false, None) => Some("it still does not hold".to_owned()),
    };
    let has_fallen = diff.change_at(HEADROOM_PATH).is_some_and(|it| it.after < it.before);
    let link = if is_worse && !has_fallen { ", but " } else { ": " };
    let bill = diff.bill_change().map(|(change, before, after)| {
        let span = if change.path == MONTH_PATH { "a month" } else { "for this load" };
        format!("the bill {} from {} to {} {span}", verb(before, after), dollars(before), dollars(after))
    });
    let standing = Vec::from_iter([headroom, verdict].into_iter().flatten()).join(link);
    bill.into_iter().fold(standing, |standing, bill| format!("{standing}, and {bill}"))
}

/// A sentence for each setting that was seen to move a figure, and one for the others.
fn causes(diff: &Diff) -> Vec<String> {
    let told = |edit: &SettingChange| {
        let those = |verb: &str, raises: bool| {
            let effects = edit.effects.iter().filter(|it| it.raises == raises).map(|effect| {
                let Figure { subject, is_bill, .. } = Figure::at(&effect.path);
                effect.by.filter(|_| is_bill).map_or(subject.clone(), |usd| format!("{subject} (by {})", dollars(usd)))
            });
            any_listed(effects).map(|figures| format!("{verb} {figures}"))
        };
        let both = Vec::from_iter([those("lowers", false), those("raises", true)].into_iter().flatten());
        format!("{} {}.", capitalised(&edit.summary), both.join(", and "))
    };
    let (found, others): (Vec<_>, Vec<_>) = diff.edits.iter().partition(|edit| !edit.effects.is_empty());
    let rest = match (found.is_empty(), any_listed(others.iter().map(|edit| edit.summary.clone()))) {
        _ if diff.changes.is_empty() => None,
        (true, None) => Some("No setting differs, so the cause is in a data file that the scenario reads.".to_owned()),
        (true, Some(others)) => Some(format!("No one setting accounts for this. What differs is {others}.")),
        (false, others) => others.map(|others| format!("No large effect was found from {others}.")),
    };
    found.into_iter().map(told).chain(rest).collect()
}

/// What gives way, where that is news.
fn limit(diff: &Diff, after: &RunResult) -> Option<String> {
    if let Some(cause) = after.main_cause() {
        return Some(cause.message.clone());
    }
    let first = diff.headroom_after.as_ref()?.breaks.first().filter(|it| it.is_simulated)?;
    (diff.is_new || diff.change_at(HEADROOM_PATH).is_some()).then(|| format!("First to give way is {}.", what(first)))
}

/// How a figure is named and written.
struct Figure {
    /// In a sentence.
    subject: String,
    /// In its row.
    title: String,
    show: fn(f64) -> String,
    absent: &'static str,
    /// What a setting adds to it is worth giving.
    is_bill: bool,
}

impl Figure {
    fn at(path: &str) -> Self {
        let of = |subject: &str, title: &str, show| Self {
            subject: subject.to_owned(),
            title: title.to_owned(),
            show,
            absent: "-",
            is_bill: [MONTH_PATH, WHOLE_LOAD_PATH, ONCE_PATH].contains(&path),
        };
        let age = |age_s| if age_s > 0.0 { format!("after {}", long_span(age_s)) } else { "today".to_owned() };
        let steps = parse_path(path).unwrap_or_default();
        match (path, &steps[..]) {
            (HEADROOM_PATH, _) => of("headroom", "Headroom", ratio),
            (LIFE_PATH, _) => Self { absent: "not seen", ..of("the time that it lasts", "It fails", age) },
            (MONTH_PATH, _) => of("the monthly bill", "A month", dollars),
            (WHOLE_LOAD_PATH, _) => of("the bill", "The whole load", dollars),
            (ONCE_PATH, _) => of("the one-off charge", "One-off charges", dollars),
            (STORAGE_PATH, _) => of("storage", "Storage a month, after a year", dollars),
            (_, [_, workload, key]) => {
                let (noun, title, show): (_, _, fn(f64) -> String) = match key.as_str() {
                    "requests_per_op" => ("requests", "requests each", number),
                    "read_units_per_op" => ("RCU", "RCU each", number),
                    "write_units_per_op" => ("WCU", "WCU each", number),
                    "throttled_share" => ("throttling", "throttled", share),
                    _ => ("time", "done at", duration),
                };
                of(&format!("the {noun} of `{workload}`"), &format!("{workload}: {title}"), show)
            }
            _ => of(path, path, number),
        }
    }
}

pub(super) fn changes(diff: &Diff) -> Section {
    let (rows, others) = diff.changes.split_at(diff.changes.len().min(MOST_ROWS));
    let shown = |change: &FigureChange, value: Option<f64>| {
        let figure = Figure::at(&change.path);
        value.map_or(figure.absent.to_owned(), figure.show)
    };
    let columns = vec![
        Column::words("Figure", rows, |change| Figure::at(&change.path).title),
        Column::figures("Before", rows, |change| shown(change, change.before)),
        Column::figures("After", rows, |change| shown(change, change.after)),
    ];
    let more = (!others.is_empty()).then(|| format!("`--json` has {}.", counted(others.len() as f64, "more figure")));
    Section::new("What moved", (!rows.is_empty()).then_some(Block::Table(Table { columns }))).with_notes(more)
}

/// `design` is the later scenario's file, with its flags and its strategy.
pub(super) fn next_step(diff: &Diff, design: &str) -> Vec<Block> {
    let is_overloaded = |it: &Regression| matches!(it.code, RegressionCode::StopsHolding | RegressionCode::Headroom);
    match diff.regressions.iter().any(is_overloaded) {
        true => Block::code("To search for a fix:", format!("hotshard advise {design}")),
        false => Vec::new(),
    }
}
