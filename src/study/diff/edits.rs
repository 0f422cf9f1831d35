//! The settings that differ, and what each one did: the later design is run with each undone in turn.

use super::{Version, earlier_design, figures};
use crate::error::Result;
use crate::scenario::{Edit, write_path};
use crate::study::design::Design;
use crate::study::saved::diff::{FigureChange, SettingChange};
use crate::text::shorten;
use indexmap::IndexSet;
use rayon::prelude::*;
use toml::{Table, Value};

/// Each takes a run.
const MOST_UNDONE: usize = 12;
const LONGEST_VALUE_CHARS: usize = 80;
/// No figure depends on these, and the seed is the same on both sides.
const WITHOUT_EFFECT: [&str; 5] = ["name", "version", "seed", "left_out", "expect"];

struct Difference {
    path: Vec<String>,
    before: Option<Value>,
    after: Option<Value>,
}

pub(super) fn with_their_effects(
    before: &Version,
    after: &Version,
    changes: &[FigureChange],
) -> Result<Vec<SettingChange>> {
    let resolved = |design: &Design| design.scenario.resolved(&design.strategy);
    let (earlier, mut later) = (resolved(&before.design)?, resolved(&after.design)?);
    let mut differences = Vec::new();
    collect(&[], &earlier, &later, &mut differences);
    // A field that comes or goes does nothing but through the workloads that use it, so it stays for them all.
    for field in differences.extract_if(.., |it| matches!(&it.path[..], [section, _] if section == "fields")) {
        field.before.iter().try_for_each(|_| field.undo(&mut later))?;
    }
    differences.sort_by_key(|it| it.path[0] != "tables");

    let follows_life = changes.iter().any(figures::is_later_failure);
    let effect = |(position, difference): (usize, &Difference)| {
        let is_tried = position < MOST_UNDONE && !changes.is_empty();
        let design = is_tried.then(|| undone(difference, &differences, later.clone(), &after.design)).flatten();
        let run = design.and_then(|design| figures::run_of(&design, 0, follows_life).ok());
        SettingChange {
            path: write_path(&difference.path),
            summary: difference.summary(),
            effects: run.map_or(Vec::new(), |run| figures::effects(changes, before, after, &run)),
        }
    };
    Ok(differences.par_iter().enumerate().with_max_len(1).map(effect).collect())
}

fn collect(path: &[String], earlier: &Table, later: &Table, found: &mut Vec<Difference>) {
    let empty = Value::Table(Table::new());
    for key in later.keys().chain(earlier.keys()).collect::<IndexSet<_>>() {
        // These only hold others, so the first index of a table is an index that is new, like the second.
        let is_group = path.is_empty() || path.len() == 2 && key == "indexes";
        let absent = Some(&empty).filter(|_| is_group);
        let (before, after, path) = (earlier.get(key), later.get(key), [path, std::slice::from_ref(key)].concat());
        match (before.or(absent), after.or(absent)) {
            _ if before == after || WITHOUT_EFFECT.contains(&&*path[0]) => {}
            (Some(Value::Table(before)), Some(Value::Table(after))) => collect(&path, before, after, found),
            _ => found.push(Difference { path, before: before.cloned(), after: after.cloned() }),
        }
    }
}

/// The later design with one difference undone, and with it those of any workload that would then not be valid.
fn undone(first: &Difference, all: &[Difference], mut document: Table, after: &Design) -> Option<Design> {
    first.undo(&mut document).ok()?;
    let mut mended = IndexSet::new();
    loop {
        let error = match earlier_design(&after.scenario.with_document(document.clone()), after) {
            Ok(design) => return Some(design),
            Err(error) => error,
        };
        let owner =
            error.setting().get(..2).filter(|owner| owner[0] == "workloads" && mended.insert(owner.to_vec()))?;
        all.iter().filter(|it| it.path.starts_with(owner)).try_for_each(|it| it.undo(&mut document)).ok()?;
    }
}

impl Difference {
    fn undo(&self, document: &mut Table) -> Result<()> {
        Edit { path: self.path.clone(), value: self.before.clone() }.apply_to(document)
    }

    fn summary(&self) -> String {
        let shown = |value: &Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            format!("`{}`", shorten(&text, LONGEST_VALUE_CHARS))
        };
        let thing = match self.path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["tables", table, "indexes", index] => Some(format!("index `{table}/{index}`")),
            ["tables", name] => Some(format!("table `{name}`")),
            ["workloads", name] => Some(format!("workload `{name}`")),
            ["strategies", name] => Some(format!("strategy `{name}`")),
            _ => None,
        };
        let path = write_path(&self.path);
        match (thing, &self.before, &self.after) {
            (Some(thing), _, Some(after)) => {
                let key =
                    after.get("partition_key").map(|key| format!(" on {}", shown(key.get("name").unwrap_or(key))));
                format!("the new {thing}{}", key.unwrap_or_default())
            }
            (Some(thing), _, None) => format!("removing the {thing}"),
            (None, Some(before), Some(after)) => {
                format!("changing `{path}` from {} to {}", shown(before), shown(after))
            }
            (None, None, Some(after)) => format!("setting `{path}` to {}", shown(after)),
            (None, _, None) => format!("removing `{path}`"),
        }
    }
}
