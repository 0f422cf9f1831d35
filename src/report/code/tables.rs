//! A module's `TABLES`. Every name and key from the scenario goes into a string literal, and nowhere else.

use super::hot_keys::Selection;
use super::source::source;
use super::syntax::Syntax;
use crate::plan::{Plan, Shard};
use crate::service::TableConfig;

pub(super) fn all(plan: &Plan, syntax: Syntax) -> String {
    let layouts = plan.tables.iter().enumerate().filter_map(|(number, table)| {
        let own = plan.shards.iter().filter(|shard| shard.table == number);
        let shards: Vec<String> = own.map(|shard| of_shard(shard, plan, syntax)).collect();
        (!shards.is_empty()).then(|| of_table(table, shards, syntax))
    });
    block(ends(syntax), layouts, syntax)
}

/// What opens `TABLES`, and what closes it.
pub(super) fn ends(syntax: Syntax) -> [&'static str; 2] {
    syntax.choose(["TABLES: dict[str, Layout] = {", "}"], ["export const TABLES = new Map<string, Layout>([", "]);"])
}

/// Entries between an opening and a closing, one to a line.
fn block([open, close]: [&str; 2], entries: impl IntoIterator<Item = String>, syntax: Syntax) -> String {
    let entries: String = entries.into_iter().map(|entry| entry + ",\n").collect();
    format!("{open}\n{}{close}", textwrap::indent(&entries, syntax.choose("    ", "  ")))
}

fn of_table(table: &TableConfig, shards: Vec<String>, syntax: Syntax) -> String {
    let schema = &table.schema;
    let keys = std::iter::once(None).chain((0..schema.indexes.len()).map(Some)).map(|index| {
        let name = index.map(|index| syntax.text(&schema.indexes[index].name));
        let name = name.as_deref().unwrap_or(syntax.choose("None", "undefined"));
        let parts = <[_; 2]>::from(schema.keys_of(index));
        let key = syntax.list(parts.map(|part| syntax.texts(part.iter().map(|key| &key.name))));
        syntax.choose(format!("{name}: {key}"), format!("[{name}, {key}]"))
    });
    let shards = block(syntax.choose(["shards=(", ")"], ["shards: [", "]"]), shards, syntax);
    let ends = syntax.choose(["keys={", "}"], ["keys: new Map<string | undefined, [string[], string[]]>([", "])"]);
    let name = syntax.text(&schema.name);
    let open = syntax.choose(format!("{name}: Layout("), format!("[{name}, {{"));
    block([&open, syntax.choose(")", "}]")], [shards, block(ends, keys, syntax)], syntax)
}

fn of_shard(shard: &Shard, plan: &Plan, syntax: Syntax) -> String {
    let summary = &shard.summary;
    let (source, selection) = (source(shard, plan), Selection::of(shard, plan));
    let field = summary.from.as_ref().or(source.as_ref().map(|source| &source.attribute));
    let vector = |(value, suffix): (String, u64)| syntax.list([syntax.text(&value), suffix.to_string()]);
    let vectors = summary.test_vectors().into_iter().map(vector);
    let hot_keys = selection.as_ref().map(|it| match it.has_stand_in {
        true => syntax.choose("None", "null").to_owned(),
        false => syntax.texts(it.hot_keys.iter().copied()),
    });
    let settings = [
        ("attribute", Some(syntax.text(&shard.attribute))),
        ("function", Some(syntax.text(summary.function.map_or("random", |function| function.as_str())))),
        ("count", Some(summary.count.unwrap_or(0).to_string())),
        ("first", Some(summary.first.to_string())),
        ("separator", Some(syntax.text(&summary.separator))),
        ("only", selection.map(|it| syntax.texts(it.kinds))),
        (syntax.choose("hot_keys", "hotKeys"), hot_keys),
        ("field", field.map(|field| syntax.text(field))),
        ("source", source.as_ref().map(|it| syntax.texts([&it.attribute, &it.before, &it.after]))),
        (
            syntax.choose("short_pages", "shortPages"),
            shard.has_short_pages.then(|| syntax.choose("True", "true").to_owned()),
        ),
        ("vectors", summary.computed_by().map(|_| block(syntax.choose(["(", ")"], ["[", "]"]), vectors, syntax))),
    ];
    let equals = syntax.choose("=", ": ");
    let given = settings.into_iter().filter_map(|(name, value)| Some(format!("{name}{equals}{}", value?)));
    block(syntax.choose(["Shard(", ")"], ["{", "}"]), given, syntax)
}
