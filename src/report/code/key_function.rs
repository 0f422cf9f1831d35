//! One suffix on its own, short enough to show in a report.

use super::syntax::Syntax;
use crate::metrics::result::ShardSummary;

/// The function that gives the key to write to, with its imports. A computed one also takes the field's text.
pub(crate) fn key_function(shard: &ShardSummary, syntax: Syntax) -> String {
    let number = shard.computed_by().map(|function| syntax.number(function));
    let first = shard.first;
    let is_python = syntax == Syntax::Python;
    let (patterns, hot_keys): (Vec<String>, Vec<String>) = shard.only.iter().cloned().partition(|it| it.contains('*'));
    let takes_value = number.is_some() || shard.count.is_none();
    let mut lines: Vec<String> = number.iter().filter_map(|number| number.import.map(str::to_owned)).collect();
    lines.extend((is_python && !takes_value).then(|| "import random".to_owned()));
    lines.extend((is_python && !patterns.is_empty()).then(|| "import re".to_owned()));
    if !lines.is_empty() {
        lines.push(syntax.choose("\n", "").to_owned());
    }
    let (pattern, separator) = (syntax.pattern(&patterns), syntax.text(&shard.separator));
    let mut parameters = vec![syntax.choose("key: str", "key: string")];
    parameters.extend(takes_value.then(|| syntax.choose("value: str", "value: string")));
    let mut exemptions = Vec::new();
    if !hot_keys.is_empty() {
        let simulated = Vec::from_iter(hot_keys.iter().map(|key| syntax.text(key))).join(", ");
        let comment = syntax.choose("#", "//");
        lines.push(format!("{comment} Take the hot keys from your configuration. The simulation had {simulated}."));
        parameters.push(syntax.choose("hot_keys: set[str]", "hotKeys: Set<string>"));
        exemptions.push(syntax.choose("key not in hot_keys", "!hotKeys.has(key)").to_owned());
    }
    if !patterns.is_empty() {
        exemptions.push(
            syntax.choose(format!("not re.fullmatch({pattern}, key, re.DOTALL)"), format!("!{pattern}.test(key)")),
        );
    }
    let parameters = parameters.join(", ");
    let is_exempt = (!exemptions.is_empty()).then(|| exemptions.join(syntax.choose(" and ", " && ")));
    if is_python {
        lines.push(format!("def sharded_key({parameters}) -> str:"));
        lines.extend(is_exempt.map(|is_exempt| format!("    if {is_exempt}:\n        return key")));
        lines.extend(number.iter().map(|number| format!("    number = {}", number.expression)));
        lines.push(match (shard.count, number) {
            (Some(count), Some(_)) => format!("    return key + {separator} + str({first} + number % {count})"),
            (Some(count), None) => format!("    return key + {separator} + str({first} + random.randrange({count}))"),
            (None, _) => format!("    return key + {separator} + value"),
        });
    } else {
        lines.push(format!("export function shardedKey({parameters}): string {{"));
        lines.extend(is_exempt.map(|is_exempt| format!("  if ({is_exempt}) return key;")));
        lines.extend(number.iter().map(|number| format!("  const number = {};", number.expression)));
        lines.push(match (shard.count, number) {
            (Some(count), Some(_)) => format!("  return key + {separator} + ({first}n + (number % {count}n));\n}}"),
            (Some(count), None) => {
                format!("  return key + {separator} + ({first} + Math.floor(Math.random() * {count}));\n}}")
            }
            (None, _) => format!("  return key + {separator} + value;\n}}"),
        });
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    /// docs/suffixes.md shows these functions, and its tests run them.
    #[test]
    fn the_documented_functions_are_the_ones_that_are_printed() {
        let shard = ShardSummary {
            count: Some(20),
            first: 1,
            separator: "-".to_owned(),
            only: vec!["ORDER#*".to_owned()],
            function: Some(crate::metrics::result::SuffixFunctionName::Hash),
            ..ShardSummary::default()
        };
        for syntax in [Syntax::Python, Syntax::TypeScript] {
            let code = key_function(&shard, syntax);
            assert!(include_str!("../../../docs/suffixes.md").contains(&format!("\n{code}```")), "{code}");
        }
        assert!(shard.formula().unwrap().ends_with(r#"mod 20) if key matches "ORDER#*", and otherwise key"#));
    }

    #[test]
    fn a_hot_key_is_an_argument_and_is_named_only_in_a_comment() {
        let only = vec!["BIG#1\n".to_owned(), "ORDER#*".to_owned()];
        let shard = ShardSummary { count: Some(20), only, ..ShardSummary::default() };
        for (syntax, test) in [
            (Syntax::Python, r#"if key not in hot_keys and not re.fullmatch("ORDER#.*""#),
            (Syntax::TypeScript, r#"if (!hotKeys.has(key) && !new RegExp("^(?:ORDER#.*)$""#),
        ] {
            let code = key_function(&shard, syntax);
            let naming = Vec::from_iter(code.lines().filter(|line| line.contains("BIG")));
            assert!(
                code.contains(test)
                    && matches!(naming[..], [line] if line.starts_with(['#', '/']) && line.ends_with('.')),
                "{code}"
            );
        }
    }
}
