//! The short answer: the verdict, the table, the worst problems and the one command to run next.

use super::runs::{self, Run};
use super::section::search::designs;
use super::section::{Block, Item, Section, comparison, cost, details, judgement, observed::observed, search, spells};
use super::shell::{flag, strategy_flag};
use super::{Detail, Report, SCENARIO_FILE, terminal};
use crate::format::uncapitalised;
use crate::metrics::problem::{BottleneckKind, Problem, ProblemCode};
use crate::metrics::result::{Finding, RunResult};
use crate::text::printable;
use indexmap::IndexSet;
use std::path::Path;

const MOST_LINES: usize = 40;

/// How much of each part is shown.
#[derive(Clone, Copy)]
struct Room {
    rows: usize,
    /// In a comparison, the workloads that have columns of their own.
    workloads: usize,
    /// Problems and findings, beyond those in the verdict.
    items: usize,
    has_notes: bool,
    /// Otherwise the price takes a line.
    has_cost_section: bool,
}

/// The most generous first.
const ROOMS: [Room; 9] = [
    Room { rows: 24, workloads: 12, items: 6, has_notes: true, has_cost_section: true },
    Room { rows: 24, workloads: 3, items: 3, has_notes: true, has_cost_section: true },
    Room { rows: 24, workloads: 3, items: 3, has_notes: true, has_cost_section: false },
    Room { rows: 12, workloads: 2, items: 3, has_notes: false, has_cost_section: false },
    Room { rows: 8, workloads: 2, items: 2, has_notes: false, has_cost_section: false },
    Room { rows: 8, workloads: 1, items: 1, has_notes: false, has_cost_section: false },
    Room { rows: 8, workloads: 1, items: 0, has_notes: false, has_cost_section: false },
    Room { rows: 5, workloads: 0, items: 0, has_notes: false, has_cost_section: false },
    Room { rows: 2, workloads: 0, items: 0, has_notes: false, has_cost_section: false },
];

impl Report<'_> {
    /// What the command prints: lines of at most 100 columns, with ANSI colour codes. `page` is where the HTML was
    /// saved, if it was.
    pub fn terminal(&self, detail: Detail, page: Option<&Path>) -> String {
        let hint = if detail == Detail::Brief { " `--details` prints it here." } else { "" };
        let whole = |body: Vec<Section>| {
            let verdict = Section { heading: self.title(), ..judgement::verdict(self.results) };
            let saved = page.map(|page| match self.results.designs.is_empty() {
                true => format!("The full report is {}.{hint}", page.display()),
                false => format!(
                    "The full report is {}. Beside it, {SCENARIO_FILE} is for the other commands.",
                    page.display()
                ),
            });
            let saved = saved.map(Block::Note);
            let next = Section::new(if self.results.is_search() { "Next" } else { "" }, self.next_step());
            terminal::render(&Vec::from_iter([verdict].into_iter().chain(body).chain([Section::new("", saved), next])))
        };
        if detail == Detail::Full {
            return whole(self.in_full());
        }
        let answers: Box<dyn Iterator<Item = Vec<Section>>> =
            match (&self.results.design_search, self.results.runs.first()) {
                (Some(search), Some(run)) => Box::new(
                    designs::Room::all().map(|room| designs::sections(search, &self.results.designs, run, room)),
                ),
                _ if self.results.is_search() => return whole(self.answer()),
                _ => Box::new(ROOMS.into_iter().map(|room| self.sections_within(room))),
            };
        let mut text = String::new();
        for answer in answers {
            text = whole(answer);
            if text.lines().count() <= MOST_LINES {
                break;
            }
        }
        text
    }

    /// The command to run next, and what it is for.
    pub(super) fn next_step(&self) -> Vec<Block> {
        match self.results.is_search() {
            true => self.scenario.map_or(Vec::new(), |scenario| search::next_step(self.results, scenario)),
            false => next_step(&self.runs, self.scenario),
        }
    }

    fn sections_within(&self, room: Room) -> Vec<Section> {
        let (runs, mut sections) = (&self.runs, Vec::new());
        let shown = &runs[..runs.len().min(room.rows)];
        if let [run] = &runs[..] {
            sections.push(details::workloads_in_brief(run, room.rows));
            sections.extend(problems_and_findings(run.result, room.items));
            sections.push(spells::spells_in_brief(run.result, room.items / 2));
        } else {
            sections.push(comparison::comparison_in_brief(shown, runs.len(), room.workloads, room.has_notes));
            sections.push(other_failures(runs, room.items));
        }
        sections.push(if room.has_cost_section { cost::cost_in_brief(shown) } else { cost::cost_in_a_line(shown) });
        sections.push(observed(runs));
        let notes = judgement::expectations_met(runs).into_iter().chain(judgement::assumptions_in_brief(runs));
        sections.extend(room.has_notes.then(|| Section::new("", notes)));
        sections
    }
}

/// What the verdict leaves out: the worst problem of each other subject, and then the other findings.
fn problems_and_findings(run: &RunResult, most: usize) -> [Section; 2] {
    let mut told: Vec<&Finding> =
        run.problems.first().and_then(|worst| run.cause_of(worst)).or(run.doubts().next()).into_iter().collect();
    let mut subjects = IndexSet::new();
    let worst: Vec<&Problem> = run.problems.iter().filter(|problem| subjects.insert(&problem.subject)).collect();
    // One with a cause that has not been told yet says more than another victim of the same.
    let is_first_of_its_cause = |problem: &Problem| {
        let cause = run.cause_of(problem);
        cause.is_none() || worst.iter().find(|other| run.cause_of(other) == cause) == Some(&problem)
    };
    let mut ranked = worst.clone();
    ranked.sort_by_key(|problem| !is_first_of_its_cause(problem));
    let mut problems = Vec::new();
    for problem in worst.iter().skip(1).filter(|problem| ranked.iter().take(most + 1).any(|it| it == *problem)) {
        let cause = match run.cause_of(problem) {
            Some(cause) if told == [cause] => " The cause is the same.".to_owned(),
            Some(cause) if told.contains(&cause) => format!(" The cause is given above, in `{}`.", cause.subject),
            Some(cause) => {
                told.push(cause);
                format!(" {}", cause.message)
            }
            None => String::new(),
        };
        problems.push(format!("{}{cause}", problem.message));
    }
    let heading = match worst.len().saturating_sub(1) {
        all if all > problems.len() => format!("Other problems: {} of {all}", problems.len()),
        _ => "Other problems".to_owned(),
    };
    let untold = run.findings.iter().filter(|finding| !told.contains(finding)).take(most - problems.len());
    let findings = untold.map(|finding| &finding.message);
    [Section::new(heading, Block::bullets(problems)), Section::new("Also seen", Block::bullets(findings))]
}

/// Why each strategy but the one in the verdict does not hold.
fn other_failures(runs: &[Run], most: usize) -> Section {
    let failures = runs.iter().filter_map(|run| {
        let worst = run.result.problems.first()?;
        let cause = run.result.cause_of(worst).map_or(String::new(), |finding| format!(" {}", finding.message));
        Some(Item::new(&run.label, format!("{}{cause}", worst.message)))
    });
    Section::new("", Block::list(failures.skip(1).take(most)))
}

/// A sentence that names the run which passes with the fewest requests.
fn cheapest_to_read(runs: &[Run]) -> Option<String> {
    let best = &runs::fewest_requests(runs)?.label;
    Some(match runs.iter().filter(|run| run.result.passes()).count() {
        1 => format!("`{best}` holds on this seed and date."),
        _ => format!("Of those that hold, none takes fewer requests than `{best}`."),
    })
}

/// The kind of remedy, and the command that tries it or, for a design that holds, finds its margin.
fn next_step(runs: &[Run], scenario: Option<&str>) -> Vec<Block> {
    use BottleneckKind::{Invalid, Rate, SlowOperation};
    // The first run of a comparison is the design that the others change.
    let Some(run) = runs.first().map(|run| run.result) else { return Vec::new() };
    let file = scenario.unwrap_or_default();
    let on_design = |command: &str| format!("hotshard {command} {file}{}", strategy_flag(&run.strategy));
    let doubt = run.doubts().next();
    let mut remedy = run.main_cause().or(doubt).map(|it| format!("The usual remedy: {}", uncapitalised(&it.advice)));
    let worst = run.problems.first().map(|worst| (worst.code, worst.bottlenecks.first().map(|main| main.kind)));
    let (line, purpose) = match worst {
        Some((ProblemCode::Idle, _)) => {
            (format!("hotshard check {file}"), "To see when each workload starts, and what it picks from")
        }
        // No lever of `advise` touches these.
        Some((_, Some(Invalid | Rate | SlowOperation))) => (on_design("run"), "Change the scenario, and run it again"),
        _ if !run.passes() => match cheapest_to_read(runs) {
            // Where the design fails and others do not, a search may still find a cheaper fix than any of them.
            Some(best) => {
                remedy = Some(best);
                (on_design("advise"), "To search for a cheaper fix, tried on other seeds and dates")
            }
            None => (on_design("advise"), "To search for a fix that holds"),
        },
        _ if run.workloads.values().any(|load| load.is_guess) => {
            (on_design("run"), "Put real figures in place of the guesses, and run it again")
        }
        _ if doubt.is_some_and(|it| it.is_about_placement()) => {
            (on_design("advise"), "To find a fix that holds wherever the keys fall")
        }
        _ if doubt.is_some() && runs.len() == 1 => (on_design("run"), "Change the scenario, and run it again"),
        _ if run.workloads.values().any(|load| !load.is_bulk_load) => {
            let headroom = on_design("headroom");
            match run.workloads.iter().find(|(_, load)| load.is_bulk_load && load.projected_s.is_some()) {
                Some((name, _)) => {
                    (headroom + &flag("of", name), "To see how fast the bulk load can go beside the rest")
                }
                None => (headroom, "To see how much more load it takes"),
            }
        }
        _ if runs.len() == 1 => (format!("hotshard compare {file}"), "To see whether another strategy ends sooner"),
        _ => return Vec::new(),
    };
    // A command that cannot be shown as it is cannot be pasted either.
    if scenario.is_none() || printable(&line) != line {
        return Vec::from_iter(remedy.map(Block::Text));
    }
    let opening = remedy.map_or(String::new(), |remedy| remedy + " ");
    Block::code(format!("{opening}{purpose}:"), line)
}
