//! The phrases that findings share.

use super::blame::Shares;
use crate::format::{listed, whole};
use crate::metrics::Direction;
use crate::metrics::result::{Finding, FindingCode};
use crate::text::short_key;

const MOST_BLAMED: usize = 3;
const LEAST_BLAMED_SHARE: f64 = 0.01;
pub(super) const WITH_WAITING: &str = ", counting what waited in the client";

/// `advice` is the kind of remedy. One run has tried none, so it has no number and no flag.
pub(super) fn finding(code: FindingCode, message: String, advice: &str, figures: &[(&str, f64)]) -> Finding {
    use FindingCode::{ConditionsFail, EmptyReads, LeftOut, OtherDates, OtherNames, ThrottlesMissing, UntestedIndex};
    Finding {
        code,
        message,
        advice: advice.to_owned(),
        figures: figures.iter().map(|&(name, value)| (name.to_owned(), value)).collect(),
        casts_doubt: [ConditionsFail, OtherDates, OtherNames, EmptyReads, LeftOut, ThrottlesMissing, UntestedIndex]
            .contains(&code),
        ..Finding::default()
    }
}

/// A sentence to add, with its leading space. Shares may come from a sample, so they have no decimals.
pub(super) fn whose_demand(workloads: &Shares) -> String {
    let main = workloads.iter().filter(|&(_, &share)| share >= LEAST_BLAMED_SHARE).take(MOST_BLAMED);
    let named: Vec<String> =
        main.map(|(name, share)| format!("`{name}` ({:.0}%)", (100.0 * share).min(99.0))).collect();
    match workloads.first() {
        Some((name, _)) if workloads.len() == 1 => format!(" That demand is all from `{name}`."),
        _ if named.is_empty() => String::new(),
        _ => format!(" That demand is from {}.", listed(&named)),
    }
}

pub(super) fn quoted(key: &str) -> String {
    format!("`{}`", short_key(key))
}

pub(super) fn item(table: &str, key: &str, sort_key: Option<&String>) -> String {
    let sort_key = sort_key.map_or(String::new(), |sort_key| format!(" / {}", quoted(sort_key)));
    format!("item {}{sort_key} of `{table}`", quoted(key))
}

pub(super) fn rate(units: f64, direction: Direction) -> String {
    format!("{} {}/s", whole(units.max(1.0)), direction.unit())
}
