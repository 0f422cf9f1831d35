//! JSON as the YAML 1.1 that CloudFormation reads, in which a bare `N`, `on` or `2010-09-09` is not text.

use super::{members, quoted};
use serde_json::Value;

/// Names are printed as they are.
pub(super) fn write(value: &Value) -> String {
    match value {
        Value::Object(_) => {
            let member = |(name, member): (&String, &Value)| match member {
                Value::Object(_) | Value::Array(_) => format!("{name}:\n{}", textwrap::indent(&write(member), "  ")),
                _ => format!("{name}: {}", write(member)),
            };
            members(value).map(member).collect()
        }
        Value::Array(elements) => elements
            .iter()
            .map(|element| format!("- {}", textwrap::indent(&write(element), "  ").trim_start()))
            .collect(),
        Value::String(text) => quoted(text) + "\n",
        _ => format!("{value}\n"),
    }
}
