//! What a search says: its verdict, and the sections behind it.

mod advice;
pub(in crate::report) mod designs;
pub(in crate::report) mod diff;
pub(in crate::report) mod headroom;
mod plans;
mod sweep;
mod sweep_verdict;

use super::{Block, Section};
use crate::format::number;
use crate::report::shell::strategy_flag;
use crate::study::Results;

/// None unless the result is a search's, other than that of `diff`.
pub(crate) fn verdict(results: &Results) -> Option<Vec<String>> {
    Some(match results {
        Results { advice: Some(advice), runs, .. } => advice::verdict(advice, results, runs.first()?),
        Results { design_search: Some(search), designs, .. } => designs::verdict(search, designs.first()?),
        Results { sweep: Some(sweep), runs, .. } => sweep_verdict::of_sweep(sweep, results.recommended(), runs),
        _ => headroom::verdict(results.headroom.as_ref()?),
    })
}

/// What follows the verdict in every form; none unless the result is a search's.
pub(in crate::report) fn answer(results: &Results, most_rows: usize) -> Option<Vec<Section>> {
    Some(match results {
        Results { advice: Some(advice), runs, .. } => plans::sections(advice, results.advised(), runs),
        Results { design_search: Some(search), designs, runs, .. } => {
            designs::sections(search, designs, runs.first()?, designs::Room::WHOLE)
        }
        Results { sweep: Some(sweep), .. } => {
            let chosen = results.recommended();
            vec![sweep::candidates(sweep, chosen, most_rows), sweep::how_to_apply(sweep, chosen)]
        }
        Results { diff: Some(diff), .. } => vec![diff::changes(diff)],
        _ => vec![headroom::breaks(results.headroom.as_ref()?)],
    })
}

/// The command to run next. `scenario` is the file, with the flags that changed it.
pub(in crate::report) fn next_step(results: &Results, scenario: &str) -> Vec<Block> {
    let Some(run) = results.own_run() else { return Vec::new() };
    let design = format!("{scenario}{}", strategy_flag(&run.strategy));
    match (results, results.advised().first().zip(results.runs.get(1))) {
        (Results { advice: Some(advice), .. }, Some((plan, run))) => plans::how_to_check(advice, plan, run, scenario),
        (Results { advice: Some(advice), .. }, None) => plans::next_step(advice, &design),
        (Results { headroom: Some(headroom), .. }, _) => headroom::next_step(headroom, &design),
        (Results { diff: Some(diff), .. }, _) => diff::next_step(diff, &design),
        (Results { design_search: Some(_), .. }, _) => Vec::new(),
        _ => sweep_verdict::next_step(results.recommended(), scenario),
    }
}

/// The strategy that a sweep chose, or that of the best plan or design.
pub(in crate::report) fn recommended(results: &Results) -> Option<&str> {
    let of_sweep = results.recommended().map(|chosen| chosen.candidate.label.as_str());
    let of_model = results.designs.first().map(|design| design.name.as_str());
    of_sweep.or(of_model).or(results.advised().first().map(|plan| plan.name.as_str()))
}

/// What only the page and `--details` show.
pub(in crate::report) fn details(results: &Results) -> Vec<Section> {
    results.sweep.iter().map(sweep::sensitivity).collect()
}

fn times(factor: f64) -> String {
    format!("{} times", number(factor))
}

/// Such as " and on 97% of dates", with `link` before the share; empty where no key is dated.
fn on_dates(link: &str, share: Option<f64>) -> String {
    share.map_or(String::new(), |it| format!("{link} {} of dates", share_of_dates(it)))
}

/// Rounding down never claims a date that was not there.
fn share_of_dates(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}
