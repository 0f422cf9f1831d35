//! A scenario that is valid, in words.

use super::section::{Block, Item, Section, judgement};
use super::{markdown, terminal};
use crate::design::{Model, Outlines};
use crate::error::Result;
use crate::plan::Plan;
use crate::scenario::{AS_WRITTEN, Scenario};
use crate::study;

/// What [`check`] says of a valid scenario: its tables, its workloads and what each strategy changes.
pub struct Checked {
    /// Remarks on the scenario and its files.
    pub notes: Vec<String>,
    name: String,
    sections: Vec<Section>,
}

/// Validates a scenario or a model and describes it, without running it.
pub fn check(scenario: &Scenario) -> Result<Checked> {
    if scenario.is_model() {
        return check_model(scenario);
    }
    study::check(scenario)?;
    let as_written = scenario.plan(&scenario.strategy(AS_WRITTEN)?)?;
    let described = as_written.describe();
    let plans = scenario.default_strategies(true)?.iter().map(|it| scenario.plan(it)).collect::<Result<Vec<_>>>()?;
    let strategy = |plan: &Plan| {
        let is_new = |line: &String| !described.iter().any(|(_, lines)| lines.contains(line));
        let changes = plan.describe().into_iter().flat_map(|(_, lines)| lines).filter(is_new).collect();
        Item { details: changes, ..Item::new("", &plan.strategy) }
    };
    let strategies = Block::list(plans.iter().map(strategy));
    let mut sections = vec![Section::new("", [Block::Lead(format!("{}: valid.", as_written.scenario))])];
    sections.extend(described.into_iter().map(|(heading, lines)| Section::new(heading, Block::bullets(lines))));
    sections.push(Section::new("Strategies that `compare` runs, and what each changes", strategies));
    let notes_of = |plan: &Plan| {
        Vec::from_iter(plan.unwritten_indexes().iter().map(|index| index.warning()).chain(plan.notes.clone()))
    };
    let notes = Vec::from_iter(plans.iter().map(notes_of));
    let notes = judgement::notes(plans.iter().map(|plan| &plan.strategy).zip(&notes));
    Ok(Checked { notes: notes.iter().map(Item::sentence).collect(), name: as_written.scenario, sections })
}

fn check_model(file: &Scenario) -> Result<Checked> {
    let model = Model::read(file)?;
    let weakened = Outlines::of(&model).map_err(|error| file.locate(error))?.weakened;
    let [entities, patterns] = model.described();
    let sections = vec![
        Section::new("", [Block::Lead(format!("{}: a valid model.", model.name))]),
        Section::new("Entities", Block::bullets(entities)),
        Section::new("Access patterns", Block::bullets(patterns)),
    ];
    Ok(Checked { notes: weakened.into_iter().map(|it| it.1).collect(), name: model.name, sections })
}

impl Checked {
    /// What the command prints, with ANSI colour codes.
    pub fn terminal(&self) -> String {
        terminal::render(&self.sections)
    }

    /// The same as `{ "valid": true, "name", "notes", "description" }`, where the last has the lines under each heading.
    pub fn json(&self) -> serde_json::Value {
        let lines = |section: &Section| {
            let items = section.blocks.iter().flat_map(|it| if let Block::List(items) = it { &items[..] } else { &[] });
            let line = |item: &Item| [vec![item.sentence()], item.details.clone()].concat().join("; ");
            Vec::from_iter(items.map(line))
        };
        let headed = self.sections.iter().filter(|section| !section.heading.is_empty());
        let description = indexmap::IndexMap::<_, _>::from_iter(headed.map(|it| (&it.heading, lines(it))));
        serde_json::json!({ "valid": true, "name": self.name, "notes": self.notes, "description": description })
    }

    /// The same as Markdown.
    pub fn markdown(&self) -> String {
        markdown::render(&self.name, &self.sections)
    }
}
