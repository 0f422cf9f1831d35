//! Charts as figures: their words are text that wraps, and each panel is a picture of its own.

use super::blocks::prose;
use crate::report::chart::{Chart, Sheet, Tile};
use crate::text::printable;
use maud::{Markup, PreEscaped, html};
use std::collections::HashSet;

/// Charts past this are left out, so that the page still opens on a phone.
const MOST_BYTES: usize = 6 << 20;
const MOST_OPEN_TILES: usize = 4;

/// Shows each chart once, where it is first asked for.
#[derive(Default)]
pub(super) struct Figures {
    /// The label of the run that the page recommends.
    recommended: Option<String>,
    asked_for: HashSet<String>,
    bytes: usize,
    pub left_out: usize,
}

impl Figures {
    pub fn recommending(label: Option<&str>) -> Self {
        Self { recommended: label.map(str::to_owned), ..Self::default() }
    }

    pub fn whole(&mut self, charts: Vec<&Chart>) -> Markup {
        html! { @for chart in charts { (self.once(chart, false)) } }
    }

    /// Of many runs, one row shows: for choice one that does not hold beside the recommended one. The rest are folded.
    pub fn in_brief(&mut self, chart: Option<&Chart>) -> Markup {
        chart.map_or(html! {}, |chart| self.once(chart, true))
    }

    fn once(&mut self, chart: &Chart, is_brief: bool) -> Markup {
        if !self.asked_for.insert(chart.name.clone()) {
            return html! {};
        }
        if self.bytes > MOST_BYTES {
            self.left_out += 1;
            return html! {};
        }
        let figure = figure(chart, is_brief, self.recommended.as_deref());
        self.bytes += figure.0.len();
        figure
    }
}

fn figure(chart: &Chart, is_brief: bool, recommended: Option<&str>) -> Markup {
    let Sheet { title, captions, legend, columns, tiles, .. } = &chart.wide;
    let first = |holds| tiles.iter().position(|tile| tile.title.holds == Some(holds));
    let best = tiles.iter().position(|tile| Some(tile.title.name.as_str()) == recommended);
    let mut telling: Vec<usize> = [first(false), best.or(first(true))].into_iter().flatten().collect();
    telling.dedup();
    let open_count =
        if is_brief && !telling.is_empty() && tiles.len() > MOST_OPEN_TILES { *columns } else { tiles.len() };
    let others: Vec<usize> = (0..tiles.len()).filter(|position| !telling.contains(position)).collect();
    telling.extend(others);
    let (open, folded) = telling.split_at_mut(open_count.min(tiles.len()));
    open.sort_unstable();
    let grid = |positions: &[usize]| {
        html! {
            div.tiles style={ "--columns:" (columns) } { @for &position in positions { (tile(chart, position)) } }
        }
    };
    html! {
        figure id=(chart.name) {
            figcaption { strong { (printable(title)) } span.note { (printable(&captions.join(" "))) } }
            @if tiles.iter().any(|tile| tile.hover.is_some()) { p.note.hint { "Point at a cell, or tap it, for its load and its hottest key." } }
            ul.legend { @for (mark, label) in legend { li { (mark.svg()) (printable(label)) } } }
            (grid(open))
            @if !folded.is_empty() { details.more { summary { (folded.len()) " more runs" } (grid(folded)) } }
        }
    }
}

fn tile(chart: &Chart, position: usize) -> Markup {
    let Tile { title, reading, .. } = &chart.wide.tiles[position];
    html! {
        div.tile {
            @if !title.name.is_empty() {
                p.tile-title {
                    (printable(&title.name))
                    @if let Some(verdict) = title.verdict() {
                        " " span.verdict.(if title.holds == Some(true) { "good" } else { "bad" }) { (verdict) }
                    }
                }
            }
            div.when-wide[chart.narrow.is_some()] { (picture(&chart.wide, position)) }
            @if let Some(narrow) = &chart.narrow { div.when-narrow { (picture(narrow, position)) } }
            @if let Some(reading) = reading { p.note.reading { (prose(reading)) } }
        }
    }
}

fn picture(sheet: &Sheet, position: usize) -> Markup {
    let tile = &sheet.tiles[position];
    let svg = sheet.svg_of(tile);
    let Some(cells) = &tile.hover else { return svg };
    let label = format!("Heat map. {} The arrow keys read its cells, from the worst.", printable(&tile.title.text()));
    html! {
        div.cells role="application" tabindex="0" aria-label=(label) {
            (svg)
            // With no `<`, a key cannot end the element.
            script type="application/json" { (PreEscaped(cells.replace('<', "\\u003c"))) }
        }
    }
}
