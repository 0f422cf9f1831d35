//! Users' text, made safe to show.

/// False for a character that would move a cursor, reorder a line or break XML.
pub(crate) fn is_printable(letter: char) -> bool {
    let reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !(letter.is_control() || reorders || matches!(letter, '\u{fffe}' | '\u{ffff}'))
}

/// Spells out the characters that would move a cursor, reorder a line or break XML.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if !is_printable(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// [`printable`], keeping line breaks.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Cuts the middle out of a long name, since keys and labels tend to differ at their ends.
pub(crate) fn shorten(text: &str, most_chars: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= most_chars {
        return text.to_owned();
    }
    let head = most_chars / 2;
    let tail = most_chars.saturating_sub(head + 1);
    letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}

/// A sentence's stretches, each with whether it stood between backticks.
pub(crate) fn code_spans(sentence: &str) -> Vec<(&str, bool)> {
    if sentence.matches('`').count() % 2 == 1 || sentence.contains("``") {
        return vec![(sentence, false)];
    }
    sentence.split('`').zip([false, true].into_iter().cycle()).collect()
}

/// A key as sentences and tooltips show it. Keys may differ anywhere, so only one far longer than is usual is cut.
pub(crate) fn short_key(key: &str) -> String {
    shorten(key, 240)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\u{1b}[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn a_shortened_key_keeps_its_suffix() {
        assert_eq!(shorten("2026-12-25-17", 7), "202…-17");
        assert_eq!(shorten("2026", 4), "2026");
    }
}
