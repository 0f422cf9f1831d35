//! Sections' blocks as HTML. Whatever is long shows its start, and folds the rest.

use super::table::table;
use crate::report::section::{Block, Item};
use crate::text::{code_spans, printable};
use maud::{Markup, html};

/// About as many lines of a list as are read at a glance.
const MOST_OPEN_LINES: usize = 6;

pub(super) fn blocks(blocks: &[Block]) -> Markup {
    html! {
        @for block in blocks {
            @match block {
                Block::Lead(text) => p.lead { (prose(text)) },
                Block::Text(text) => p { (prose(text)) },
                Block::Note(text) => p.note { (prose(text)) },
                Block::Code(text) => (code(text)),
                Block::Table(rows) => (table(rows)),
                Block::List(items) => (list(items)),
            }
        }
    }
}

/// Closed on a screen, and open on paper. Nothing where there is no body.
pub(super) fn fold(summary: &str, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { details { summary { (prose(summary)) } (body) } } }
}

/// On paper only if the reader has opened it. Nothing where there is no body.
pub(super) fn unprinted_fold(summary: &str, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { details.unprinted { summary { (prose(summary)) } (body) } } }
}

fn list(items: &[Item]) -> Markup {
    let lines_so_far = items.iter().scan(0, |lines, item| {
        *lines += 1 + item.details.len();
        Some(*lines)
    });
    let open = lines_so_far.take_while(|&lines| lines <= MOST_OPEN_LINES).count().max(1);
    // A fold takes a line itself.
    let is_worth_folding = items[open.min(items.len())..].iter().map(|item| 1 + item.details.len()).sum::<usize>() > 1;
    let (open, folded) = items.split_at(if is_worth_folding { open } else { items.len() });
    html! {
        (whole_list(open))
        @if !folded.is_empty() { details.more { summary { (folded.len()) " more" } (whole_list(folded)) } }
    }
}

fn whole_list(items: &[Item]) -> Markup {
    html! {
        ul {
            @for item in items {
                li {
                    @if !item.label.is_empty() { strong { (printable(&item.label)) ": " } }
                    (prose(&item.text))
                    @for detail in &item.details { div.detail { (prose(detail)) } }
                }
            }
        }
    }
}

/// Tabs stay, so that it can be copied.
pub(super) fn code(text: &str) -> Markup {
    let lines = text.trim().lines().map(|line| Vec::from_iter(line.split('\t').map(printable)).join("\t"));
    html! { pre { (Vec::from_iter(lines).join("\n")) } }
}

pub(super) fn prose(sentence: &str) -> Markup {
    html! {
        @for (text, is_code) in code_spans(&printable(sentence)) {
            @if is_code { code { (text) } } @else { (text) }
        }
    }
}
