//! Why the first design is as it is: what the simulation showed of each alternative.

use super::failures;
use super::trials::{Mended, Priced};
use crate::format::{all_of, capitalised, counted, dollars, number, uncapitalised};

/// A difference in price of under this share may be chance.
const NOTICED_SHARE: f64 = 0.002;

/// The first of `priced` is the outline that the others vary.
pub(super) fn of(best: &Mended, priced: &[Priced]) -> Vec<String> {
    let unsharded = best.unmended.as_ref().filter(|_| !best.changes.is_empty());
    let unsharded = unsharded.map(|failure| format!("With no shards or added throughput, {}", uncapitalised(failure)));
    let own = priced.iter().find(|it| std::ptr::eq(it.outline, best.outline)).unwrap_or(&priced[0]);
    let compared = priced.iter().filter(|it| !std::ptr::eq(*it, own)).filter_map(|other| {
        // Each is set beside a design that differs from it in one choice.
        let like = if other.outline.differences(own.outline).len() == 1 { own } else { &priced[0] };
        alternative(other, like)
    });
    let mut compared = Vec::from_iter(compared);
    compared.sort_by(|a, b| b.0.total_cmp(&a.0));
    unsharded.into_iter().chain(compared.into_iter().map(|it| it.1)).collect()
}

/// Its sentence, and how much that weighs. None where it made no difference.
fn alternative(other: &Priced, own: &Priced) -> Option<(f64, String)> {
    let added_usd = other.score.usd - own.score.usd;
    let price = (added_usd.abs() > NOTICED_SHARE * own.score.usd).then(|| {
        format!("costs {} a month {}", dollars(added_usd.abs()), if added_usd > 0.0 { "more" } else { "less" })
    });
    let requests =
        |it: &Priced, name: &str| it.trial.run.workloads.get(name).map_or(0.0, |load| load.requests_per_op.round());
    let added = |name: &str| (requests(other, name) - requests(own, name)).abs();
    let reads = own.trial.run.workloads.iter().filter(|it| it.1.write_units == 0.0).map(|it| it.0.as_str());
    let slower = reads.filter(|name| added(name) > 0.0).max_by(|a, b| added(a).total_cmp(&added(b))).map(|name| {
        let [is, was] = [other, own].map(|it| requests(it, name));
        format!("makes `{name}` take {}, not {}", counted(is, "request"), number(was))
    });
    let indexes =
        (other.score.indexes > own.score.indexes && price.is_none()).then(|| "needs another index".to_owned());
    let failure = failures::first_in(&other.trial).filter(|_| own.trial.passes());
    let (subject, opening) =
        (all_of(&other.outline.differences(own.outline)), if own.trial.passes() { "" } else { "unsharded, " });
    let fails = failure.as_ref().map(|_| "does not hold unsharded".to_owned());
    let clauses = Vec::from_iter([price, slower, indexes, fails].into_iter().flatten());
    let is_a_trade = (added_usd < 0.0) != (other.score.requests < own.score.requests);
    let link = if is_a_trade { ", but " } else { ", and " };
    // The cause matters where the price is no reason against it.
    let cause = failure.filter(|_| added_usd <= NOTICED_SHARE * own.score.usd);
    let weight = if cause.is_some() { f64::MAX } else { added_usd.abs() };
    let end = cause.map_or(".".to_owned(), |cause| format!(": {}", uncapitalised(&cause)));
    let (first, others) = clauses.split_first()?;
    let others = if others.is_empty() { String::new() } else { format!("{link}{}", others.join(", and ")) };
    Some((weight, capitalised(&format!("{opening}{subject} {first}{others}{end}"))))
}
