//! What the page can ask for.

use crate::folder::Folder;
use crate::{Worker, text};
use hotshard::files::Memory;
use hotshard::init::{self, InitOptions};
use hotshard::report::{Report, change_html};
use hotshard::results::Results;
use hotshard::{AdviseOptions, Compared, DesignOptions, Error, HeadroomOptions, Language, Result, Scenario};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "camelCase")]
pub enum Call {
    Library,
    Init { names: Vec<String>, flags: Flags },
    Outline { source: Source, strategy: Option<String> },
    Check { source: Source },
    Set { source: Source, key: String, value: Value },
    Vary { source: Source, strategy: String, name: String, changes: Vec<(Vec<String>, Option<Value>)> },
    Paste { source: Source, name: String, paste: String },
    Code { source: Source, strategy: String, language: String },
    Work { source: Source, job: Job, strategy: String },
    Change { source: Source, strategy: String, before: SavedRun },
}

#[derive(Deserialize)]
pub struct Source {
    name: String,
    text: String,
}

#[derive(Deserialize)]
pub struct SavedRun {
    json: String,
    strategy: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Job {
    Run,
    Compare,
    Headroom,
    Advise,
    Design,
}

/// Those of `hotshard init`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Flags {
    partition_key: Option<String>,
    sort_key: Option<String>,
    columns: Option<String>,
    op: Option<String>,
    at: Option<String>,
    at_format: Option<String>,
    size: Option<String>,
    definition: Option<String>,
    table: Option<String>,
    encoding: Option<String>,
    parameter: Option<String>,
    max_file_size: Option<String>,
}

impl Call {
    pub fn answer(self, folder: Folder) -> Result<Value> {
        Ok(match self {
            Self::Library => library()?,
            Self::Init { names, flags } => {
                let made = init::from_files(Arc::new(folder), &names, &flags.into_options()?)?;
                json!({ "text": made.text, "notes": made.notes })
            }
            Self::Outline { source, strategy } => outline(&source.load(folder)?, &source.text, strategy)?,
            Self::Check { source } => json!(hotshard::check(&source.load(folder)?)?.notes),
            Self::Set { source, key, value } => json!(text::with_setting(&source.text, &key, text::value(&value)?)?),
            Self::Vary { source, strategy, name, changes } => {
                let as_text = |(path, value): &(Vec<String>, Option<Value>)| {
                    Ok((
                        text::path(path),
                        value.as_ref().map(text::value).transpose()?.as_ref().map(ToString::to_string),
                    ))
                };
                let changes: Vec<_> = changes.iter().map(as_text).collect::<Result<_>>()?;
                let paste = source.load(folder)?.variant(&strategy, &name, &changes)?;
                json!(text::with_strategy(&source.text, &name, &paste)?)
            }
            Self::Paste { source, name, paste } => json!(text::with_strategy(&source.text, &name, &paste)?),
            Self::Code { source, strategy, language } => {
                let language = match language.as_str() {
                    "python" => Language::Python,
                    "typescript" => Language::TypeScript,
                    "terraform" => Language::Terraform,
                    _ => Language::CloudFormation,
                };
                let module = hotshard::code(&source.load(folder)?, &strategy, language)?;
                json!({ "text": module.text, "notes": module.notes })
            }
            Self::Work { source, job, strategy } => shown(&job.work(source.load(folder)?, strategy)?)?,
            Self::Change { source, strategy, before } => {
                let saved = Results::load_from(Arc::new(Memory::default().with("before", before.json)), "before")?;
                let before = saved.runs.iter().find(|run| run.strategy == before.strategy);
                let before = before.ok_or_else(|| Error::new("the earlier result has no run of this strategy"))?;
                json!(change_html(before, &Job::Run.work(source.load(folder)?, strategy)?.runs[0]))
            }
        })
    }
}

impl Source {
    fn load(&self, folder: Folder) -> Result<Scenario> {
        let scenario = Scenario::load_from(Arc::new(folder.with(&self.name, self.text.as_bytes())), &self.name)?;
        Ok(scenario.with_progress(Arc::new(Worker)))
    }
}

impl Job {
    fn work(self, scenario: Scenario, strategy: String) -> Result<Results> {
        match self {
            Self::Run => hotshard::compare(vec![Compared::Scenario(Box::new(scenario))], &[&strategy]),
            Self::Compare => hotshard::compare(vec![Compared::Scenario(Box::new(scenario))], &[]),
            Self::Headroom => {
                let mut options = HeadroomOptions::default();
                options.strategy = strategy;
                scenario.headroom(&options)
            }
            Self::Advise => {
                let mut options = AdviseOptions::default();
                options.strategy = strategy;
                scenario.advise(&options)
            }
            Self::Design => scenario.design(&DesignOptions::default()),
        }
    }
}

impl Flags {
    fn into_options(self) -> Result<InitOptions> {
        let list = |text: &str| Vec::from_iter(text.split(',').map(|word| word.trim().to_owned()));
        let pair = |text: &String| match text.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
            None => Err(Error::new(format!("the parameter `{text}` has no value")).fix("write NAME=VALUE")),
        };
        let mut options = InitOptions::default();
        options.partition_keys = self.partition_key.as_deref().map(list).unwrap_or_default();
        options.sort_key = self.sort_key;
        options.columns = self.columns.as_deref().map(list);
        options.op = self.op;
        options.at = self.at;
        options.at_format = self.at_format;
        options.size = self.size;
        options.definition = self.definition.map(Into::into);
        options.table = self.table;
        options.encoding = self.encoding;
        options.max_file_size = self.max_file_size;
        options.parameters = self.parameter.as_deref().map(list).iter().flatten().map(pair).collect::<Result<_>>()?;
        Ok(options)
    }
}

/// All that does not depend on a scenario.
fn library() -> Result<Value> {
    let example = |name: &str| {
        let text = text::without_expectations(&init::example(name)?.text)?;
        let (is_model, title, question) =
            (Scenario::parse(&text)?.is_model(), text::title(&text), text::question(&text));
        Ok(json!({ "name": name, "isModel": is_model, "title": title, "question": question, "text": text }))
    };
    let examples: Vec<Value> =
        init::example_names().filter(|name| !name.contains('.')).map(example).collect::<Result<_>>()?;
    let schemas = json!({ "scenario": hotshard::schema(), "model": hotshard::model_schema() });
    Ok(json!({ "examples": examples, "starter": init::STARTER, "schemas": schemas }))
}

/// What the controls show. A strategy that is no longer there gives way to the first.
fn outline(scenario: &Scenario, text: &str, wanted: Option<String>) -> Result<Value> {
    let strategies = if scenario.is_model() { Vec::new() } else { scenario.strategy_names()? };
    let wanted = wanted.filter(|name| strategies.contains(name) || scenario.settings(name).is_ok());
    let strategy = wanted.or(strategies.first().cloned()).unwrap_or_default();
    let has_limits = |name: &String| scenario.settings(name).is_ok_and(|settings| settings.get("limits").is_some());
    Ok(json!({
        "isModel": scenario.is_model(),
        "question": text::question(text),
        "setsLimits": strategies.iter().chain([&strategy]).any(has_limits),
        "settings": scenario.settings(&strategy)?,
        "strategies": strategies,
        "strategy": strategy,
    }))
}

fn shown(results: &Results) -> Result<Value> {
    let report = Report::new(results);
    let worst = results.runs.iter().find_map(|run| run.problems.first()?.bottlenecks.first());
    let designs = results.designs.iter().map(|design| json!({ "name": design.name, "text": design.scenario }));
    Ok(json!({
        "html": report.html(),
        "json": report.json()?,
        "verdict": results.verdict().first(),
        "notes": report.notes(),
        "blamed": worst.map(|bottleneck| &bottleneck.subject),
        "strategies": Vec::from_iter(results.runs.iter().map(|run| &run.strategy)),
        "plans": Vec::from_iter(results.plans().iter().chain(results.savings())),
        "designs": Vec::from_iter(designs),
        "stop": results.stopped_by().map(|stop| stop.json()["error"].clone()),
    }))
}
