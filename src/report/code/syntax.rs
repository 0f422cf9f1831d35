//! How Python and TypeScript spell text, patterns and the suffix functions.

use crate::plan::SuffixFunction;
use std::fmt::Write;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Python,
    TypeScript,
}

/// An expression that turns the text `value` into a whole number, and the line that it needs at the top.
pub(super) struct Number {
    pub expression: &'static str,
    pub import: Option<&'static str>,
}

impl Syntax {
    pub(super) fn choose<T>(self, python: T, typescript: T) -> T {
        if self == Self::Python { python } else { typescript }
    }

    /// A string literal. All but printable ASCII is escaped, so that no text can end it or hide in it.
    pub(super) fn text(self, text: &str) -> String {
        let mut literal = String::from('"');
        for c in text.chars() {
            let _ = match (c, self) {
                ('"' | '\\', _) => write!(literal, "\\{c}"),
                (' '..='~', _) => write!(literal, "{c}"),
                (..='\u{ffff}', _) => write!(literal, "\\u{:04x}", u32::from(c)),
                (_, Self::Python) => write!(literal, "\\U{:08x}", u32::from(c)),
                (_, Self::TypeScript) => write!(literal, "\\u{{{:x}}}", u32::from(c)),
            };
        }
        literal + "\""
    }

    /// In Python, a tuple.
    pub(super) fn list(self, entries: impl IntoIterator<Item = String>) -> String {
        let entries = Vec::from_iter(entries);
        let lone = if entries.len() == 1 { "," } else { "" };
        self.choose(format!("({}{lone})", entries.join(", ")), format!("[{}]", entries.join(", ")))
    }

    pub(super) fn texts<'a>(self, texts: impl IntoIterator<Item = &'a String>) -> String {
        self.list(texts.into_iter().map(|text| self.text(text)))
    }

    /// A regular expression for the keys that match any of `patterns`: in Python, its text for `re.fullmatch`.
    pub(super) fn pattern(self, patterns: &[String]) -> String {
        let spell = |c: char| match c {
            '*' => ".*".to_owned(),
            _ if r"\.^$+?()[]{}|".contains(c) => format!("\\{c}"),
            _ => c.to_string(),
        };
        let any =
            patterns.iter().map(|pattern| pattern.chars().map(spell).collect()).collect::<Vec<String>>().join("|");
        self.choose(self.text(&any), format!("new RegExp({}, \"s\")", self.text(&format!("^(?:{any})$"))))
    }

    pub(super) fn number(self, function: SuffixFunction) -> Number {
        let (expression, import) = match (function, self) {
            (SuffixFunction::Hash, Self::Python) => (
                r#"int.from_bytes(hashlib.md5(value.encode(), usedforsecurity=False).digest()[:8], "big")"#,
                Some("import hashlib"),
            ),
            (SuffixFunction::Hash, Self::TypeScript) => (
                r#"createHash("md5").update(value, "utf8").digest().readBigUInt64BE(0)"#,
                Some(r#"import { createHash } from "node:crypto";"#),
            ),
            (SuffixFunction::Modulo, _) => (self.choose("int(value)", "BigInt(value)"), None),
            (SuffixFunction::CodePoints, Self::Python) => ("math.prod(map(ord, value))", Some("import math")),
            (SuffixFunction::CodePoints, Self::TypeScript) => {
                ("[...value].reduce((product, c) => product * BigInt(c.codePointAt(0) ?? 0), 1n)", None)
            }
        };
        Number { expression, import }
    }
}
