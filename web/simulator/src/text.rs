//! Edits to a scenario's text that keep its comments and its layout.

use hotshard::{Error, Result};
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Key, Table, Value};

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|why: toml_edit::TomlError| Error::new(why.message()))
}

pub fn value(json: &serde_json::Value) -> Result<Value> {
    json.serialize(toml_edit::ser::ValueSerializer::new()).map_err(|why| Error::new(why.to_string()))
}

pub fn path(steps: &[String]) -> String {
    Vec::from_iter(steps.iter().map(|step| Key::new(step).to_string())).join(".")
}

/// Sets a top-level key.
pub fn with_setting(text: &str, key: &str, mut value: Value) -> Result<String> {
    let mut document = parse(text)?;
    if let Some(old) = document.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    document[key] = value.into();
    Ok(document.to_string())
}

/// Adds the strategy that `paste` defines, or replaces the one of its name.
pub fn with_strategy(text: &str, name: &str, paste: &str) -> Result<String> {
    let mut document = parse(text)?;
    let mut strategy = Table::new();
    strategy.extend(parse(paste)?["strategies"][name].as_table().cloned().unwrap_or_default());
    let strategies = document.entry("strategies").or_insert_with(|| {
        let mut strategies = Table::new();
        strategies.set_implicit(true);
        // `compare` runs only the file's strategies once it has any, so the design as written has to be one.
        strategies.insert("as-written", Table::new().into());
        strategies.into()
    });
    if let Some(old) = strategies.get(name).and_then(Item::as_table).filter(|old| !old.is_dotted()) {
        *strategy.decor_mut() = old.decor().clone();
        strategy.set_position(old.position());
    }
    strategies[name] = if strategies.is_inline_table() { strategy.into_inline_table().into() } else { strategy.into() };
    Ok(document.to_string())
}

/// An example's expectations hold only for its own figures, so they would all be missed once a control moved.
pub fn without_expectations(text: &str) -> Result<String> {
    let mut document = parse(text)?;
    document.remove("expect");
    let strategies = document.get_mut("strategies").and_then(Item::as_table_mut);
    for strategy in strategies.into_iter().flat_map(Table::iter_mut).filter_map(|(_, item)| item.as_table_mut()) {
        // Under `[strategies.NAME.expect]` alone, that heading is all there is of the strategy.
        if let (Some(Item::Table(expect)), true) = (strategy.remove("expect"), strategy.is_implicit()) {
            strategy.set_implicit(false);
            strategy.set_position(expect.position());
            *strategy.decor_mut() = expect.decor().clone();
        }
    }
    Ok(document.to_string())
}

/// The comment that it opens with, as far as its last question mark.
pub fn question(text: &str) -> Option<String> {
    let comment = Vec::from_iter(text.lines().map_while(|line| line.strip_prefix('#')).map(str::trim)).join(" ");
    comment.rfind('?').map(|end| comment[..=end].to_owned())
}

/// Its `name`.
pub fn title(text: &str) -> Option<String> {
    Some(parse(text).ok()?.get("name")?.as_str()?.to_owned())
}
