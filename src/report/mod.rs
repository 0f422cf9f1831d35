//! A result as text and files: start from [`Report`]. Nothing here prints or touches the disk.

mod brief;
mod chart;
pub(crate) mod check;
pub(crate) mod code;
mod csv;
mod faults;
mod html;
mod labels;
pub(crate) mod locate;
mod markdown;
mod runs;
pub(crate) mod section;
mod shell;
mod short;
mod terminal;
mod verdict;

pub use crate::text::printable;
pub use html::change_html;

use crate::error::{Error, Result};
use crate::study::Results;
use html::Page;
use runs::Run;
use section::comparison::{comparison, one_run_of_each};
use section::{
    Block, Item, Section, cost::cost, design, details, judgement, observed::observed, search, spells::spells,
};

/// Candidates listed where a reader has to scroll past them.
const MOST_CANDIDATES_IN_TEXT: usize = 30;

/// The first design of a model.
const SCENARIO_FILE: &str = "scenario.toml";

/// One file of a report.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// A name that is safe in any folder.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// How charts are saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChartFormat {
    /// As SVG.
    Svg,
    /// As PNG, with the feature `png`.
    #[cfg(feature = "png")]
    Png,
}

/// How much a report in text says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The verdict, the table behind it and the worst problems.
    Brief,
    /// All that the page says in words and tables.
    Full,
}

/// One result, in each form that it can take.
pub struct Report<'a> {
    results: &'a Results,
    runs: Vec<Run<'a>>,
    command: Option<&'a str>,
    scenario: Option<&'a str>,
}

impl<'a> Report<'a> {
    /// The report of these results.
    pub fn new(results: &'a Results) -> Self {
        let mut runs = runs::labelled(&results.runs);
        if let (Some(_), [before, after]) = (&results.diff, &mut runs[..]) {
            (before.label, after.label) = ("before".to_owned(), "after".to_owned());
        }
        Self { results, runs, command: None, scenario: None }
    }

    fn title(&self) -> String {
        runs::title(self.own_runs())
    }

    /// All but the design from before a change.
    fn own_runs(&self) -> &[Run<'a>] {
        self.runs.get(self.results.own_position()..).unwrap_or_default()
    }

    /// Gives the command that made the results, which the page shows as the way to reproduce them.
    pub fn with_command(self, command: &'a str) -> Self {
        Self { command: Some(command), ..self }
    }

    /// Gives the scenario's file and the flags that changed it, quoted for a shell, to go in the commands that the
    /// report suggests.
    pub fn with_scenario(self, arguments: &'a str) -> Self {
        Self { scenario: Some(arguments), ..self }
    }

    /// The text of `--markdown`.
    pub fn markdown(&self, detail: Detail) -> String {
        if self.results.is_quiet() && detail == Detail::Brief {
            return markdown::line(&self.title(), &self.results.verdict().join(" "));
        }
        let mut sections = vec![judgement::verdict(self.results)];
        match detail {
            Detail::Brief if self.results.is_search() => sections.extend(self.answer()),
            Detail::Brief => sections.extend(self.answer().into_iter().chain([judgement::problems(&self.runs)])),
            Detail::Full => sections.extend(self.in_full()),
        }
        sections.push(Section::new("Notes", Block::list(self.note_items())));
        markdown::render(&self.title(), &sections)
    }

    /// The text of `result.json`. It is on one line, since its series would take a line for each number.
    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(self.results).map_err(not_json)? + "\n")
    }

    /// The text of `--json --short`: the `verdict`, what a search found, and each run's main figures.
    pub fn short_json(&self) -> Result<String> {
        Ok(format!("{}\n", short::of(self.results, serde_json::to_value(self.results).map_err(not_json)?)))
    }

    /// The text of `report.html`: one page that holds all that it needs, charts included.
    pub fn html(&self) -> String {
        Page::of(self).render()
    }

    /// The result's tables and series, as CSV files.
    pub fn csv(&self) -> Result<Vec<File>> {
        csv::files(self.results)
    }

    /// The charts that explain the verdict and each fault. The page has the others too.
    pub fn charts(&self, format: ChartFormat) -> Result<Vec<File>> {
        Page::of(self).chart_files(format)
    }

    /// Every file of the command's output folder, the page first.
    pub fn files(&self, format: ChartFormat) -> Result<Vec<File>> {
        let page = Page::of(self);
        let text_file = |name: &str, text: String| File { name: name.to_owned(), bytes: text.into_bytes() };
        let documents = [text_file("report.html", page.render()), text_file("result.json", self.json()?)];
        let scenario = self.results.designs.first().map(|design| text_file(SCENARIO_FILE, design.scenario.clone()));
        Ok(documents.into_iter().chain(scenario).chain(self.csv()?).chain(page.chart_files(format)?).collect())
    }

    /// The runs' remarks on their input.
    pub fn notes(&self) -> Vec<String> {
        self.note_items().iter().map(Item::sentence).collect()
    }

    fn note_items(&self) -> Vec<Item> {
        judgement::notes(self.own_runs().iter().map(|run| (&run.label, &run.result.notes)))
    }

    /// Why the result did not pass, for a reader who sees none of the report.
    pub fn failures(&self) -> Vec<String> {
        match self.results {
            results if results.passed() => Vec::new(),
            Results { sweep: Some(_), .. } => self.results.verdict().into_iter().take(1).collect(),
            Results { diff: Some(diff), .. } => diff.regressions.iter().map(|it| it.message.clone()).collect(),
            _ => judgement::misses(&self.runs).iter().map(Item::sentence).collect(),
        }
    }

    /// Why `--strict` fails it. A search is asked about the design as it stands.
    pub fn strict_failures(&self) -> Vec<String> {
        let asked = if self.results.is_search() { 1 } else { self.runs.len() };
        let worst = |run: &Run| Some(Item::new(&run.label, &run.result.problems.first()?.message).sentence());
        self.own_runs().iter().take(asked).filter_map(worst).collect()
    }

    /// The table behind the verdict, or what a search found.
    fn answer(&self) -> Vec<Section> {
        let of_runs = || vec![comparison(&self.runs), judgement::expectations(&self.runs), observed(&self.runs)];
        search::answer(self.results, MOST_CANDIDATES_IN_TEXT).unwrap_or_else(of_runs)
    }

    /// All that follows the verdict.
    fn in_full(&self) -> Vec<Section> {
        let runs = &self.runs;
        let mut sections = self.answer();
        sections.extend(self.results.is_search().then(|| one_run_of_each(runs)));
        sections.extend([
            judgement::problems(runs),
            judgement::findings(self.results, runs),
            spells(runs),
            section::life::life(runs),
        ]);
        sections.extend(self.figures());
        sections.extend(search::details(self.results));
        sections.extend(design::design(runs));
        sections.extend([judgement::assumptions(runs), Section::new("", [design::premises()])]);
        sections
    }

    /// The tables of every figure.
    fn figures(&self) -> [Section; 4] {
        let runs = &self.runs;
        [details::workloads(runs), details::resources(runs), details::hot_keys(runs), cost(runs, true)]
    }
}

fn not_json(why: serde_json::Error) -> Error {
    Error::new(format!("cannot write JSON: {why}"))
}

/// A series' value at a step; a series that ends early is 0 from there on.
fn at<T: Copy + Default>(series: &[T], step: usize) -> T {
    series.get(step).copied().unwrap_or_default()
}
