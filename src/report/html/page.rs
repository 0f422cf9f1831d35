//! What the page holds, in its order: the answer, what is behind it, what it rests on, and then everything else.

use super::blocks::{blocks, code, fold, prose, unprinted_fold};
use super::document::{self, Chapter};
use super::figures::Figures;
use super::samples;
use crate::error::Result;
use crate::format::counted;
use crate::report::chart::{self, Chart, Kind, choice};
use crate::report::faults::{Fault, Site};
use crate::report::runs::{self, Run};
use crate::report::section::comparison::{comparison, one_run_of_each};
use crate::report::section::key_code::{key_code, runs_with_code};
use crate::report::section::life::life;
use crate::report::section::observed::observed;
use crate::report::section::{Block, Section, cost, design, details, faults, judgement, search, spells};
use crate::report::verdict::site_of_warning;
use crate::report::{ChartFormat, File, Report};
use crate::study::Results;
use crate::text::{printable, shorten};
use indexmap::IndexSet;
use maud::{Markup, html};

const MOST_CANDIDATES: usize = 16;
const MOST_OPEN_WORKLOADS: usize = 6;
const MOST_OPEN_FAULTS: usize = 2;
const MOST_SCENARIO_CHARS: usize = 100_000;

pub(in crate::report) struct Page<'a> {
    report: &'a Report<'a>,
    results: &'a Results,
    runs: &'a [Run<'a>],
    faults: Vec<Fault<'a>>,
    charts: Vec<Chart<'a>>,
}

impl<'a> Page<'a> {
    pub fn of(report: &'a Report<'a>) -> Self {
        let Report { results, runs, .. } = report;
        Self { report, results, runs, faults: Fault::all(runs), charts: chart::all(results, runs) }
    }

    pub fn render(&self) -> String {
        let Self { results, runs, .. } = self;
        let cheapest = runs::fewest_requests(runs).map(|run| run.label.as_str());
        let figures = &mut Figures::recommending(search::recommended(results).or(cheapest));
        let mut answer = search::answer(results, MOST_CANDIDATES).unwrap_or_default();
        // Advice opens with its best plan, and a sweep closes with how to apply its choice.
        let fix = match results.advised() {
            [] => answer.pop_if(|_| results.recommended().is_some()),
            _ => (!answer.is_empty()).then(|| answer.remove(0)),
        };
        let opening = self.opening(fix, figures);
        let mut chapters: Vec<Chapter> = answer.iter().map(chapter).collect();
        if let Some(design) = results.designs.first() {
            chapters.insert(1, Chapter::new("Items in their partitions", samples::picture(design)));
        }
        chapters.extend([
            self.runs_side_by_side(figures),
            self.as_it_ages(figures),
            self.against_cloudwatch(figures),
            Chapter::new("At fault", self.at_fault(figures)),
            chapter(&faults::healthy(&self.faults, runs)),
            chapter(&faults::other_findings(results, &self.faults, runs)),
            Chapter::new("Key code", self.key_code()),
            chapter(&cost::cost_in_brief(runs)),
            Chapter::new("What was simulated", self.design()),
            Chapter::new("Assumptions", self.assumptions()),
            Chapter::new("All figures and charts", self.appendix(figures)),
            Chapter::new("The scenario's file", self.scenarios()),
        ]);
        document::render(&self.report.title(), opening, chapters)
    }

    /// The charts that are worth a file beside the page.
    pub fn chart_files(&self, format: ChartFormat) -> Result<Vec<File>> {
        choice::worth_a_file(&self.charts, self.results, &self.faults).iter().map(|chart| chart.file(format)).collect()
    }

    fn charts_of(&self, kind: Kind) -> Vec<&Chart<'a>> {
        self.charts.iter().filter(|chart| chart.kind == kind).collect()
    }

    /// The verdict, its picture and what to do.
    fn opening(&self, fix: Option<Section>, figures: &mut Figures) -> Markup {
        let Self { results, runs, .. } = self;
        let next = self.report.next_step();
        let when_throttled = spells::of_verdict(self.report.own_runs());
        let is_bad = !results.passed() || (!results.is_search() && runs.iter().all(|run| !run.result.holds));
        html! {
            p.outline { (design::outline(self.report.own_runs())) }
            div.answer.is-bad[is_bad] {
                (blocks(&judgement::verdict(results).blocks))
                (blocks(&when_throttled.blocks))
            }
            @if results.designs.is_empty() || is_bad { (figures.in_brief(choice::opening(&self.charts, results, &self.faults))) }
            @if fix.is_some() || !next.is_empty() {
                section #what-to-do {
                    h2 { "What to do" }
                    @if let Some(fix) = &fix { (subsection(fix)) }
                    (blocks(&next))
                }
            }
        }
    }

    fn runs_side_by_side(&self, figures: &mut Figures) -> Chapter {
        let (heading, table) = match self.runs {
            [run] => ("Workloads", details::workloads_in_brief(run, MOST_OPEN_WORKLOADS)),
            runs if self.results.is_search() => ("One run of each design", one_run_of_each(runs)),
            runs => ("Comparison", comparison(runs)),
        };
        let trade_off = figures.whole(self.charts_of(Kind::TradeOff));
        let expectations = judgement::expectations(self.runs);
        Chapter::new(heading, html! { (blocks(&table.blocks)) (trade_off) (subsection(&expectations)) })
    }

    fn as_it_ages(&self, figures: &mut Figures) -> Chapter {
        let section = life(self.runs);
        Chapter::new(&section.heading, html! { (figures.whole(self.charts_of(Kind::Life))) (blocks(&section.blocks)) })
    }

    fn against_cloudwatch(&self, figures: &mut Figures) -> Chapter {
        let section = observed(self.runs);
        let charts = figures.whole(self.charts_of(Kind::Observed));
        Chapter::new(&section.heading, html! { (blocks(&section.blocks)) (charts) })
    }

    /// The worst faults in full, and a line that unfolds for each of the others.
    fn at_fault(&self, figures: &mut Figures) -> Markup {
        html! {
            @for (rank, fault) in self.faults.iter().enumerate() {
                @let section = faults::fault(fault, self.runs);
                @let picture = figures.in_brief(choice::explaining(&self.charts, fault.site, fault.kind));
                @if rank < MOST_OPEN_FAULTS {
                    (subsection(&section)) (picture)
                } @else {
                    details.fault {
                        summary { strong { (printable(&section.heading)) ": " } (prose(&fault.harms[0].problem.message)) }
                        (blocks(&section.blocks)) (picture)
                    }
                }
            }
        }
    }

    /// Open for what a search recommends, and otherwise folded.
    fn key_code(&self) -> Markup {
        let is_recommended = search::recommended(self.results).is_some();
        html! {
            @for run in runs_with_code(self.results, self.runs) {
                @let [python, typescript] = key_code(run.result);
                @let code = html! { (blocks(&python.blocks)) (folded(&typescript)) };
                @if is_recommended { (code) } @else { (fold(&format!("For `{}`", run.label), code)) }
            }
        }
    }

    fn design(&self) -> Markup {
        html! {
            dl {
                @for section in design::design(self.runs).iter().filter(|section| !section.blocks.is_empty()) {
                    dt { (printable(&section.heading)) } dd { (blocks(&section.blocks)) }
                }
                @if let Some(command) = self.report.command { dt { "Command" } dd { (code(command)) } }
            }
        }
    }

    fn assumptions(&self) -> Markup {
        html! {
            (blocks(&[design::premises()]))
            (blocks(&judgement::assumptions(self.runs).blocks))
            @for section in search::details(self.results) { (folded(&section)) }
            (subsection(&Section::new("Notes on the scenario", Block::list(self.report.note_items()))))
        }
    }

    /// Every table in full, and each chart that is not above.
    fn appendix(&self, figures: &mut Figures) -> Markup {
        let resource =
            |site: Option<Site<'a>>| if let Some(Site::Resource(name, _)) = site { Some(name) } else { None };
        let places = self.faults.iter().map(|fault| Some(fault.site)).chain(self.charts.iter().map(|it| it.site));
        let resources: IndexSet<&str> = places.filter_map(resource).collect();
        html! {
            (folded(&judgement::problems(self.runs)))
            (folded(&judgement::findings(self.results, self.runs)))
            @for section in self.report.figures() { (folded(&section)) }
            @for name in resources {
                @let charts = self.charts.iter().filter(|chart| resource(chart.site) == Some(name)).collect();
                (self.folded_charts(&format!("Charts of `{name}`"), charts, figures))
            }
            (self.folded_charts("Charts of workloads", self.charts_of(Kind::Timeline), figures))
            p.note.paper-only { "report.html has more charts of what is not at fault. Unfold them there to print them." }
            @if figures.left_out > 0 {
                p.note { "To keep this page small, it leaves out " (counted(figures.left_out as f64, "chart")) "." }
            }
        }
    }

    /// Those that are printed come first: each heat map, and all of a fault, of a workload that one harms, or of a warning.
    fn folded_charts(&self, summary: &str, charts: Vec<&Chart>, figures: &mut Figures) -> Markup {
        let harmed =
            self.faults.iter().flat_map(|fault| &fault.harms).map(|harm| Site::Workload(&harm.problem.subject));
        let warned = self.runs.iter().filter_map(|run| Some(site_of_warning(run.result)?.0));
        let sites: IndexSet<Site> = self.faults.iter().map(|fault| fault.site).chain(harmed).chain(warned).collect();
        let is_printed =
            |chart: &&Chart| chart.kind == Kind::HeatMap || chart.site.is_some_and(|it| sites.contains(&it));
        let (printed, others): (Vec<_>, Vec<_>) = charts.into_iter().partition(is_printed);
        let (printed, others) = (figures.whole(printed), figures.whole(others));
        match printed.0.is_empty() {
            true => unprinted_fold(summary, others),
            false => fold(summary, html! { (printed) (unprinted_fold("More charts", others)) }),
        }
    }

    fn scenarios(&self) -> Markup {
        html! {
            @for (name, text) in design::scenarios(self.runs) {
                (fold(&format!("{name}, before the command's flags"), code(&shorten(text, MOST_SCENARIO_CHARS))))
            }
        }
    }
}

fn chapter(section: &Section) -> Chapter {
    Chapter::new(&section.heading, blocks(&section.blocks))
}

fn subsection(section: &Section) -> Markup {
    html! {
        @if !section.heading.is_empty() && !section.blocks.is_empty() { h3 { (printable(&section.heading)) } }
        (blocks(&section.blocks))
    }
}

fn folded(section: &Section) -> Markup {
    fold(&section.heading, blocks(&section.blocks))
}
