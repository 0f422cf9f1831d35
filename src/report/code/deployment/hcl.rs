//! JSON as Terraform's language, laid out as `terraform fmt` does.

use super::{members, quoted};
use serde_json::{Value, json};

const EXPRESSION: &str = "=";

/// A value that is printed as it is, and not as a string.
pub(super) fn expression(text: impl Into<String>) -> Value {
    json!({ EXPRESSION: text.into() })
}

/// A member of `body` that is an object is a block within it, and a list of objects is several.
pub(super) fn block(heading: &str, body: &Value) -> String {
    let arguments = Vec::from_iter(members(body).filter_map(|(name, value)| Some((name, argument(value)?))));
    let width = arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let arguments: String = arguments.iter().map(|(name, value)| format!("{name:width$} = {value}\n")).collect();
    let blocks = members(body).filter(|(_, value)| argument(value).is_none()).flat_map(|(name, value)| {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(|body| block(name, body))
    });
    let parts = Vec::from_iter([arguments].into_iter().chain(blocks).filter(|part| !part.is_empty()));
    format!("{heading} {{\n{}}}\n", textwrap::indent(&parts.join("\n"), "  "))
}

fn argument(value: &Value) -> Option<String> {
    match value {
        Value::Object(members) => members.get(EXPRESSION)?.as_str().map(str::to_owned),
        Value::Array(elements) => {
            Some(format!("[{}]", elements.iter().map(argument).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::String(text) => Some(quoted(text).replace("${", "$${").replace("%{", "%%{")),
        _ => Some(value.to_string()),
    }
}
