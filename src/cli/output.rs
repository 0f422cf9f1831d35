//! Where a result goes: the terminal, standard output as JSON or Markdown, and the output folder.

use super::settings::is_json;
use super::{console, folder};
use hotshard::report::{ChartFormat, Detail, Report};
use hotshard::results::Results;
use hotshard::{Error, Result};
use std::path::{Path, PathBuf};

/// How a command ended, short of an error.
pub(super) enum Outcome {
    Done,
    NotPassed,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// The folder for the report, charts, CSV and JSON [default: output/<the file's stem>]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Print the result as JSON and nothing else; write no files unless --out is given
    #[arg(long)]
    pub json: bool,
    /// With --json: only the verdict, what a search found and each run's main figures
    #[arg(long, requires = "json")]
    short: bool,
    /// Print the verdict and the table as Markdown; write no files unless --out is given
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Save the charts as PNG in place of SVG
    #[arg(long)]
    png: bool,
    /// Print all that the page shows, in place of the short answer
    #[arg(long, conflicts_with = "json")]
    details: bool,
    /// Exit with 1 unless the design holds: nothing fails, queues or is throttled, and no reserve is running out
    #[arg(long)]
    strict: bool,
}

impl Output {
    /// The folder to write to, if any.
    pub fn folder(&self, input: &Path) -> Option<PathBuf> {
        let stem = input.file_stem().filter(|stem| stem.to_string_lossy().contains(|letter| letter != '.'));
        let default = || Path::new("output").join(stem.unwrap_or("scenario".as_ref()));
        self.out.clone().or_else(|| (!self.json && !self.markdown).then(default))
    }

    /// Makes a result and hands it over. Faults in the flags come first, since the work may be long.
    /// The first of the `inputs` names the default folder.
    pub fn deliver(&self, inputs: &[&Path], work: impl FnOnce() -> Result<Results>) -> Result<Outcome> {
        let input = inputs[0];
        let folder = self.folder(input);
        if self.png && folder.is_none() {
            return Err(Error::new("`--png` has no effect, since no files are written").fix("add `--out DIR`"));
        }
        let results = work()?;
        let command = command();
        let scenario = scenario_as_given(input);
        let mut report = Report::new(&results).with_command(&command);
        if inputs.len() == 1 && !is_json(input) {
            report = report.with_scenario(&scenario);
        }
        report.notes().iter().for_each(|note| console::note(note));
        // A folder that cannot be written does not lose the answer.
        let saved = folder.map(|folder| self.save(&report, &folder)).transpose();
        let page = saved.as_ref().ok().and_then(Option::as_deref);
        let detail = if self.details { Detail::Full } else { Detail::Brief };
        if self.json {
            console::print(&if self.short { report.short_json() } else { report.json() }?)?;
        } else if self.markdown {
            console::print(&report.markdown(detail))?;
        } else {
            console::show(&report.terminal(detail, page))?;
        }
        saved?;
        if let Some(stop) = results.stopped_by() {
            return Err(stop.clone());
        }
        let strict_failures = if self.strict { report.strict_failures() } else { Vec::new() };
        if self.json || self.markdown {
            strict_failures.iter().chain(&report.failures()).for_each(|failure| console::not_passed(failure));
        }
        Ok(if results.passed() && strict_failures.is_empty() { Outcome::Done } else { Outcome::NotPassed })
    }

    /// Writes the output folder, and returns the page's path.
    fn save(&self, report: &Report, folder: &Path) -> Result<PathBuf> {
        let files = report.files(if self.png { ChartFormat::Png } else { ChartFormat::Svg })?;
        folder::replace(folder, &files)?;
        Ok(folder.join(&files[0].name))
    }
}

fn arguments() -> impl Iterator<Item = String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned())
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// The scenario's file, and the flags on this command line that change it.
fn scenario_as_given(file: &Path) -> String {
    let mut words = vec![file.to_string_lossy().into_owned()];
    let mut given = arguments();
    while let Some(word) = given.next() {
        let (flag, value) = word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        if matches!(flag, "--set" | "--unset" | "--scale" | "--seed") {
            words.push(flag.to_owned());
            words.extend(value.map(str::to_owned).or_else(|| given.next()));
        }
    }
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// This command line, less the flags that cannot change the result, so that the page is the same without them.
fn command() -> String {
    let mut words = vec!["hotshard".to_owned()];
    let mut given = arguments().peekable();
    while let Some(word) = given.next() {
        match word.split_once('=').map_or((word.as_str(), false), |(flag, _)| (flag, true)) {
            ("--threads" | "--out", false) => drop(given.next()),
            ("--merge", _) => while given.next_if(|file| !file.starts_with("--")).is_some() {},
            ("--threads" | "--out" | "--json" | "--short" | "--markdown" | "--png" | "--details" | "--strict", _) => {}
            _ => words.push(quoted(&word)),
        }
    }
    words.join(" ")
}
