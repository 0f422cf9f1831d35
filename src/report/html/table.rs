//! A table that never scrolls. One too wide for paper goes on in further tables, and on a phone each row is a card.

use crate::format::counted;
use crate::report::section::{Cell, Column, Table, Tone, tables_within};
use crate::text::printable;
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

/// What fits across a sheet of A4, and across a phone.
const MOST_CHARS: usize = 112;
const MOST_CHARS_ON_A_PHONE: usize = 44;
/// Words wrap past this.
const WIDEST_WORDS_CHARS: usize = 24;
const GAP_CHARS: usize = 3;
const MOST_OPEN_PARTS: usize = 2;

pub(super) fn table(table: &Table) -> Markup {
    let naming = naming_columns(table);
    let parts = tables_within(&Vec::from_iter(table.groups()), naming, MOST_CHARS, group_chars);
    let (open, folded) = parts.split_at(parts.len().min(MOST_OPEN_PARTS));
    let folded_columns: usize = folded.iter().map(|groups| groups.iter().copied().flatten().count() - naming).sum();
    html! {
        @for groups in open { (part(groups, table.row_count())) }
        @if !folded.is_empty() {
            details.more {
                summary { (counted(folded_columns as f64, "more column")) }
                @for groups in folded { (part(groups, table.row_count())) }
            }
        }
    }
}

/// How many columns name the rows: two where the first names only a run of them.
fn naming_columns(table: &Table) -> usize {
    let names = &table.columns[0].cells;
    let is_shared = names.windows(2).any(|pair| pair[1].text.is_empty() || pair[0].text == pair[1].text);
    if is_shared { 2 } else { 1 }
}

fn group_chars(group: &[Column]) -> usize {
    let chars = |text: &str| text.width().min(WIDEST_WORDS_CHARS) + GAP_CHARS;
    let of_column = |column: &Column| {
        let texts = column.title.split_whitespace().chain(column.cells.iter().map(|cell| cell.text.as_str()));
        texts.map(chars).max().unwrap_or(0)
    };
    group[0].group.split_whitespace().map(chars).fold(group.iter().map(of_column).sum(), usize::max)
}

fn is_long(text: &str) -> bool {
    text.width() > WIDEST_WORDS_CHARS
}

fn part(groups: &[&[Column]], row_count: usize) -> Markup {
    let columns: Vec<&Column> = groups.iter().copied().flatten().collect();
    let chars: usize = groups.iter().copied().map(group_chars).sum();
    let has_groups = columns.iter().any(|column| !column.group.is_empty());
    html! {
        table.wide[chars > MOST_CHARS_ON_A_PHONE] {
            thead {
                @if has_groups {
                    tr {
                        @for group in groups {
                            @if group[0].group.is_empty() { td {} } @else {
                                th.group.long[is_long(&group[0].group)] scope="colgroup" colspan=(group.len()) { (printable(&group[0].group)) }
                            }
                        }
                    }
                }
                tr { @for column in &columns { th.figure[column.is_figure] scope="col" { (column.title) } } }
            }
            tbody { @for row in 0..row_count { tr { @for column in &columns { (cell(column, &column.cells[row])) } } } }
        }
    }
}

fn cell(column: &Column, cell: &Cell) -> Markup {
    let title = column.title.replace('\n', " ");
    let label = if column.group.is_empty() { title } else { format!("{}: {title}", printable(&column.group)) };
    let (is_good, is_bad) = (cell.tone == Tone::Good, cell.tone == Tone::Bad);
    html! {
        td.figure[column.is_figure].long[is_long(&cell.text)].good[is_good].bad[is_bad] data-label=(label) { (printable(&cell.text)) }
    }
}
