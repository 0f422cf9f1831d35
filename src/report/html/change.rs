//! A short page on what a change did: the verdict, the heat map and the costs, before and now.

use super::blocks::blocks;
use super::document;
use super::figures::Figures;
use crate::metrics::result::RunResult;
use crate::report::chart::{self, Kind};
use crate::report::faults::{Fault, Site};
use crate::report::runs::Run;
use crate::report::section::{comparison::comparison, cost::cost_in_brief, judgement};
use crate::study::Results;
use maud::{PreEscaped, html};

/// The heat map's words go beside or beneath it, so that the verdicts, the map and the table fit one screen.
const STYLE: &str = "
.verdicts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 10px 20px; }
.verdicts .answer { margin: 0; }
.verdicts h2 { margin: 6px 0 0; padding: 0; border: 0; color: var(--grey); font-size: 13px; }
.verdicts .lead { margin-top: 2px; font-size: 16px; }
figure { display: grid; gap: 0 16px; margin: 14px 0 0; }
figure > .tiles { grid-row: 1; }
@media (min-width: 861px) {
  figure { grid-template: auto auto 1fr / minmax(0, 1fr) 250px; }
  figure > .tiles { grid-row: 1 / 4; }
  .legend { align-content: start; }
}
@media (max-width: 600px) {
  .verdicts .lead { margin-bottom: 4px; font-size: 14px; }
  figure .tile:first-child { order: 1; }
}";

/// A page that sets a run beside an earlier one: their verdicts, a heat map on one scale, and what each costs.
pub fn change_html(before: &RunResult, now: &RunResult) -> String {
    let runs = [("Before", before), ("Now", now)].map(|(label, result)| Run { label: label.to_owned(), result });
    let charts = chart::all(&Results::of_runs(Vec::new()), &runs);
    let heat_maps = || charts.iter().filter(|chart| chart.kind == Kind::HeatMap);
    let heat_map_at = |site: Site| heat_maps().find(|chart| chart.site == Some(site));
    let heat_map = Fault::all(&runs).iter().find_map(|fault| heat_map_at(fault.site)).or(heat_maps().next());
    let verdicts = runs.each_ref().map(|run| judgement::verdict(&Results::of_runs(vec![run.result.clone()])).blocks);
    let body = html! {
        style { (PreEscaped(STYLE)) }
        div.verdicts {
            @for (run, verdict) in runs.iter().zip(&verdicts) {
                div.answer.is-bad[!run.result.passes()] { h2 { (run.label) } (blocks(&verdict[..verdict.len().min(1)])) }
            }
        }
        (Figures::default().whole(Vec::from_iter(heat_map)))
        (blocks(&comparison(&runs).blocks))
        (blocks(&cost_in_brief(&runs).blocks))
        @if verdicts[1].len() > 1 { h3 { "More on the design as it is now" } (blocks(&verdicts[1][1..])) }
    };
    document::render(&now.scenario, body, Vec::new())
}
