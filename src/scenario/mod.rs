//! Text to a checked [`Plan`]: names resolved, units parsed, overrides applied.

mod caveats;
pub(crate) mod checks;
mod compile;
mod context;
mod definitions;
mod derived;
mod describe;
mod document;
mod fields;
mod live;
mod mentions;
mod observed;
mod pace;
mod path;
mod prices;
mod reads;
mod resolved;
mod schema;
mod scope;
mod selection;
mod shards;
pub(crate) mod spec;
mod stages;
mod steps;
mod strategy;
mod streams;
mod suffixes;
mod tables;
pub(crate) mod toml_text;
mod values;
mod variant;
mod workloads;

pub(crate) use derived::{Edit, write_in};
pub(crate) use document::read;
pub(crate) use fields::draw_of;
pub use path::split_setting;
pub(crate) use path::{parse_path, resource_path, write_path};
pub use schema::schema;
pub(crate) use schema::schema_of;
pub(crate) use strategy::{AS_WRITTEN, Strategy};

use crate::error::{Error, Result, Under};
use crate::estimate::Preloads;
use crate::files::{Disk, Files, Location};
use crate::plan::Plan;
use crate::progress::{Progress, Watcher};
use document::Removal;
pub(crate) use observed::Measured;
use spec::ScenarioSpec;
use std::path::Path;
use std::sync::Arc;

const MOST_SCENARIO_BYTES: u64 = 4 << 20;

/// A scenario that has been read, and can be changed and run.
///
/// The definitions, samples and series that it names are read when first needed, once for it and all its clones.
#[derive(Debug, Clone)]
pub struct Scenario {
    file: Location,
    text: Arc<str>,
    document: toml::Table,
    /// The paths changed by [`Self::set`], whose faults are not the file's.
    overridden: Vec<Vec<String>>,
    removals: Vec<Removal>,
    /// What its runs have stored before they start, for later ones to share.
    pub(crate) preloads: Arc<Preloads>,
    pub(crate) watcher: Watcher,
}

impl Scenario {
    /// Reads a scenario file. Its settings are checked when it is run.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(Arc::new(Disk), path)
    }

    /// Reads a scenario from these files, which also hold the ones that it names.
    pub fn load_from(files: Arc<dyn Files>, path: impl AsRef<Path>) -> Result<Self> {
        let file = Location::new(files, path);
        let too_large = |most_bytes: u64| {
            Error::new(format!("a scenario has at most {} MB, and this file has more", most_bytes >> 20))
                .fix("keep keys and items in a file of their own; `hotshard init FILE` makes a scenario that reads it")
        };
        let source = file.open()?;
        let scenario =
            source.read_whole_or(MOST_SCENARIO_BYTES, too_large).and_then(|text| Self::from_text(file.clone(), &text));
        scenario.map_err(|error| of_another_kind(&file).unwrap_or(error))
    }

    /// Reads a scenario from text. Its file paths are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text(Location::new(Arc::new(Disk), "scenario"), text)
    }

    fn from_text(file: Location, text: &str) -> Result<Self> {
        let document = document::parse(text).map_err(|error| error.in_file(&file.path))?;
        Ok(Self {
            file,
            text: text.into(),
            document,
            overridden: Vec::new(),
            removals: Vec::new(),
            preloads: Arc::default(),
            watcher: Watcher::default(),
        })
    }

    /// Changes one setting, as `--set PATH=VALUE` does. The value is TOML, or else plain text.
    pub fn set(&mut self, path: &str, value: &str) -> Result<()> {
        let steps = parse_path(path)?;
        document::set(&mut self.document, &steps, document::parse_value(value))?;
        self.overridden.push(steps);
        Ok(())
    }

    /// Removes one setting, as `--unset PATH` does. That there is none is an error when the scenario is run.
    pub fn unset(&mut self, path: &str) -> Result<()> {
        let path = parse_path(path)?;
        let is_found = document::remove(&mut self.document, &path);
        self.overridden.push(path.clone());
        self.removals.push(Removal { path, is_found });
        Ok(())
    }

    /// Has `progress` hear how far its runs and searches have got, and lets it cancel them.
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { watcher: Watcher(Some(progress)), ..self }
    }

    /// Whether the file is a model, for [`Self::design`], and has no tables to run.
    pub fn is_model(&self) -> bool {
        document::is_model(&self.document)
    }

    /// Its settings as a tree, with overrides applied.
    pub(crate) fn document(&self) -> Result<toml::Table> {
        match self.removals.iter().find(|removal| !removal.is_found) {
            Some(removal) => Err(document::nothing_at(&self.document, &removal.path)),
            None => Ok(self.document.clone()),
        }
    }

    /// Other settings, whose faults are looked for in this file.
    pub(crate) fn with_document(&self, document: toml::Table) -> Self {
        Self { document, removals: Vec::new(), preloads: Arc::default(), ..self.clone() }
    }

    /// Whether [`Self::set`] gave this top-level setting.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.overridden.iter().any(|path| path == &[key])
    }

    /// The settings as written, with overrides and definition files applied.
    pub(crate) fn spec(&self) -> Result<ScenarioSpec> {
        self.spec_under(&Strategy::as_written())
    }

    /// The settings once a strategy's `set` has been applied too.
    pub(crate) fn spec_under(&self, strategy: &Strategy) -> Result<ScenarioSpec> {
        let spec = self.document_under(strategy).and_then(|(document, _)| document::deserialize(document));
        spec.map_err(|error| self.locate_under(error, strategy))
    }

    /// A strategy of the file, or a built-in such as `shuffled+random-suffix:8`.
    pub(crate) fn strategy(&self, name: &str) -> Result<Strategy> {
        let spec = strategy::by_name(&self.spec()?, name).map_err(|error| self.locate(error))?;
        Ok(Strategy { name: name.to_owned(), spec })
    }

    /// The file's strategies in order. Without any: `as-written`, and if `alone` each built-in that applies.
    pub(crate) fn default_strategies(&self, alone: bool) -> Result<Vec<Strategy>> {
        let written = self.spec()?.strategies;
        if !written.is_empty() {
            return Ok(written.into_iter().map(|(name, spec)| Strategy { name, spec }).collect());
        }
        let mut strategies = vec![Strategy::as_written()];
        if alone {
            let has_load = self.plan(&strategies[0])?.workloads.iter().any(workloads::takes_order);
            for name in strategy::built_in_names(has_load) {
                strategies.extend(self.strategy(name).ok().filter(|strategy| self.plan(strategy).is_ok()));
            }
        }
        Ok(strategies)
    }

    pub(crate) fn plan(&self, strategy: &Strategy) -> Result<Plan> {
        self.compile(strategy).map(|(_, plan)| plan)
    }

    /// The settings in force under a strategy, and their plan.
    pub(crate) fn compile(&self, strategy: &Strategy) -> Result<(ScenarioSpec, Plan)> {
        let title = self.file.path.file_stem().unwrap_or_default().to_string_lossy();
        let compiled = self.document_under(strategy).and_then(|(document, notes)| {
            let spec = document::deserialize(document)?;
            let mut plan = Plan::new(&spec, strategy, &title, self.file.parent(), notes)?;
            plan.notes.extend(self.undone_overrides(strategy, &plan));
            let written = strategy
                .spec
                .has_edits()
                .then(|| document::deserialize(self.document_under(&Strategy::as_written())?.0));
            live::set_beside(&mut plan, &spec, written.and_then(Result::ok).as_ref().unwrap_or(&spec));
            Ok((spec, plan))
        });
        compiled.map_err(|error| self.locate_under(error, strategy))
    }

    /// The settings, and any warnings about definition files.
    fn document_under(&self, strategy: &Strategy) -> Result<(toml::Table, Vec<String>)> {
        let mut document = self.document.clone();
        let mut removals = self.removals.clone();
        let unset = ["strategies", &strategy.name, "unset"];
        for path in &strategy.spec.unset {
            let path = parse_path(path).under(&unset)?;
            let is_gone = removals.iter().any(|earlier| path.starts_with(&earlier.path));
            removals.push(Removal { is_found: document::remove(&mut document, &path) || is_gone, path });
        }
        for (path, value) in &strategy.spec.set {
            document::overlay(&mut document, path, value).under(&["strategies", &strategy.name, "set", path])?;
        }
        let warnings = definitions::apply(&mut document, self.file.parent(), &mut removals)?;
        match removals.iter().position(|removal| !removal.is_found) {
            None => Ok((document, warnings)),
            Some(at) => {
                let place: &[&str] = if at < self.removals.len() { &[] } else { &unset };
                Err(document::nothing_at(&document, &removals[at].path).under(place))
            }
        }
    }

    /// A note for each value from [`Self::set`] that the strategy replaces or removes.
    fn undone_overrides(&self, strategy: &Strategy, plan: &Plan) -> Vec<String> {
        let value_under = |strategy: &Strategy, path: &[String]| {
            document::get_mut(&mut self.document_under(strategy).ok()?.0, path).cloned()
        };
        let is_edited = |path: &[String]| {
            strategy.spec.has_edits() && value_under(&Strategy::as_written(), path) != value_under(strategy, path)
        };
        let undone = self.overridden.iter().filter(|&path| is_edited(path) || is_replaced(path, strategy, plan));
        let note =
            |path| format!("The strategy changes `{path}` too, and overrides what `--set` or `--unset` did to it.");
        undone.map(|path| write_path(path)).map(note).collect()
    }

    /// Adds this file's name, and the line of the error's setting.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.locate_under(error, &Strategy::as_written())
    }

    fn locate_under(&self, error: Error, strategy: &Strategy) -> Error {
        if error.has_file() {
            return error;
        }
        let setting = error.setting().to_vec();
        let error = document::mend_new_name(error, &self.text);
        let overlaps = |path: &[String]| {
            !setting.is_empty() && (setting.starts_with(path) || setting.len() > 2 && path.starts_with(&setting))
        };
        let set_by_strategy =
            strategy.spec.set.keys().find(|path| parse_path(path).is_ok_and(|steps| overlaps(&steps)));
        let place = match set_by_strategy {
            Some(path) => ["strategies", &strategy.name, "set", path].map(str::to_owned).to_vec(),
            None if self.overridden.iter().any(|path| overlaps(path)) => {
                return error.in_file(format!("{} (as changed by --set or --vary)", self.file.path.display()));
            }
            None => setting.clone(),
        };
        match document::offset_of(&self.text, &place) {
            Some(offset) => error.in_file(&self.file.path).at_offset(&self.text, offset),
            None => error.in_file(&self.file.path),
        }
    }
}

/// For a file that could not be read as a scenario, and whose name says that it is something else.
fn of_another_kind(file: &Location) -> Option<Error> {
    let extension = file.extension();
    let fix = match &*extension {
        "json" => {
            "give a saved result to `hotshard compare`; from anything else, `hotshard init FILE` makes a scenario"
        }
        "tf" | "hcl" | "tfstate" | "yaml" | "yml" | "template" | "csv" | "tsv" | "jsonl" | "ndjson" | "log" | "ion" => {
            "`hotshard init FILE > scenario.toml` makes one from a table's definition, a file of items or a log"
        }
        _ => return None,
    };
    Some(Error::new(format!("a scenario is a TOML file, not a `.{extension}` file")).fix(fix).in_file(&file.path))
}

/// Whether the strategy's own `order` or `shard` takes the place of the setting at `path`.
fn is_replaced(path: &[String], strategy: &Strategy, plan: &Plan) -> bool {
    let mut shards = strategy.spec.shard.iter().flat_map(|shards| shards.as_slice());
    match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["workloads", name, "order"] if strategy.spec.order.is_some() => {
            plan.workloads.iter().any(|workload| workload.name == name && workloads::takes_order(workload))
        }
        ["tables", table, "shard", ..] => shards.any(|shard| shard.on.as_ref().is_none_or(|on| on == table)),
        ["tables", table, "indexes", index, "shard", ..] => {
            shards.any(|shard| shard.on == Some(format!("{table}/{index}")))
        }
        _ => false,
    }
}
