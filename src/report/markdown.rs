//! Sections as GitHub-flavoured Markdown.

use super::section::{Block, Column, Item, Section, Table, Tone};
use crate::text::{code_spans, printable, printable_lines};

pub(super) fn render(title: &str, sections: &[Section]) -> String {
    let mut paragraphs = vec![format!("## {}", escape(title))];
    for section in sections.iter().filter(|section| !section.blocks.is_empty()) {
        if !section.heading.is_empty() {
            paragraphs.push(format!("### {}", escape(&section.heading)));
        }
        paragraphs.extend(section.blocks.iter().map(block));
    }
    paragraphs.join("\n\n") + "\n"
}

/// A whole report that is one sentence.
pub(super) fn line(title: &str, sentence: &str) -> String {
    format!("**{}:** {}\n", escape(title), prose(sentence))
}

fn block(block: &Block) -> String {
    match block {
        Block::Lead(text) => format!("**{}**", prose(text)),
        Block::Text(text) => prose(text),
        Block::Note(text) => format!("_{}_", prose(text)),
        Block::List(items) => items.iter().map(item).collect::<Vec<_>>().join("\n"),
        Block::Table(rows) => table(rows),
        Block::Code(code) => {
            let longest_run = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{fence}\n{}\n{fence}", printable_lines(code.trim()))
        }
    }
}

fn item(item: &Item) -> String {
    let details = item.details.iter().map(|detail| format!("\n  - {}", prose(detail)));
    format!("- {}{}", prose(&item.sentence()), details.collect::<String>())
}

fn table(table: &Table) -> String {
    let line = |cell: &dyn Fn(&Column) -> String| {
        format!("| {} |", table.columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut lines = vec![
        line(&|column| escape(&format!("{} {}", column.group, column.title.replace('\n', " ")))),
        line(&|column| if column.is_figure { "--:" } else { "---" }.to_owned()),
    ];
    lines.extend((0..table.row_count()).map(|row| {
        line(&|column| match &column.cells[row] {
            cell if cell.tone == Tone::Bad => format!("**{}**", escape(&cell.text)),
            cell => escape(&cell.text),
        })
    }));
    lines.join("\n")
}

/// Keeps a sentence's code spans, but for any that a careless renderer could take for HTML.
fn prose(sentence: &str) -> String {
    let stretch = |(text, is_code): (&str, bool)| match is_code {
        true if !text.contains(['<', '&', '@', '[']) => format!("`{text}`"),
        _ => escape_stretch(text),
    };
    code_spans(&printable(sentence.trim())).into_iter().map(stretch).collect()
}

/// Leaves nothing that Markdown would read as markup, or a pull request as a mention or a link.
fn escape(text: &str) -> String {
    escape_stretch(&printable(text.trim()))
}

fn escape_stretch(text: &str) -> String {
    let after_digits = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let opens_list = after_digits.starts_with(". ") || after_digits.starts_with(") ") || text.starts_with(['-', '+']);
    let marker_at = (opens_list && text.len() > 1).then_some(text.len() - after_digits.len());
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // GitHub finds mentions after it has undone escapes, so only a character in between stops one.
            '@' => escaped += "@&#8288;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', letter]),
            ':' if text[at..].starts_with("://") => escaped += "\\:",
            '.' if text[..at].ends_with("www") => escaped += "\\.",
            _ if marker_at == Some(at) => escaped.extend(['\\', letter]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped() {
        assert_eq!(escape("<b>a|b</b> ![x](http://y)"), r"&lt;b&gt;a\|b&lt;/b&gt; !\[x\](http\://y)");
        assert_eq!(["1. a", "- a", "1.5×", "-"].map(escape), [r"1\. a", r"\- a", "1.5×", "-"]);
    }

    #[test]
    fn names_in_backticks_stay_code() {
        assert_eq!(prose("Use `a_b`, not `<i>`."), "Use `a_b`, not &lt;i&gt;.");
        assert_eq!(prose("a`b"), r"a\`b");
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(block(&Block::Code("a\n```\nb".to_owned())), "````\na\n```\nb\n````");
    }
}
