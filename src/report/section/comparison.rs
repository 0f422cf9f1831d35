//! The main table: a strategy a row.

use super::{Block, Cell, Column, Section, Table, Tone, throttled_cell, utilisation_cell};
use crate::format::{self, any_listed, counted, number};
use crate::metrics::result::{FindingCode, WorkloadResult};
use crate::report::runs::{Run, offered, served_share, spread, throttled_share, workload_names};
use crate::study::traffic::Traffic;
use indexmap::IndexSet;

/// A workload whose figures are all within this ratio gets no columns.
const ALIKE: f64 = 1.05;

/// For a search, where a design may hold in this run and fail in others.
pub fn one_run_of_each(runs: &[Run]) -> Section {
    let caveat = "This is one seed and date, with no margin. A design that holds here may still fail the search.";
    Section::new("One run of each design", comparison(runs).blocks).with_notes([caveat.to_owned()])
}

pub fn comparison(runs: &[Run]) -> Section {
    let heading = if runs.len() == 1 { "Summary" } else { "Comparison" };
    let differs = |name: &&str| {
        runs.len() == 1 || widest_spread(runs, name) > ALIKE || runs.iter().any(|run| offered(run, name).is_none())
    };
    let (names, alike): (Vec<&str>, Vec<&str>) = by_spread(runs).into_iter().partition(differs);
    let alike = any_listed(alike.into_iter().map(|name| format!("`{name}`")));
    let alike = alike.map(|names| format!("Every row is about the same for {names}."));
    let names = IndexSet::from_iter(names);
    let notes = [Some(key(runs)), ratio_note(runs, &names), alike].into_iter().flatten();
    Section::new(heading, [table(runs, &names, true)]).with_notes(notes)
}

/// The first `runs` of `run_count`, with columns for the workloads whose cost differs most between them.
pub fn comparison_in_brief(runs: &[Run], run_count: usize, most_workloads: usize, has_key: bool) -> Section {
    let mut names = workload_names(runs, |_| true);
    let by_spread = by_spread(runs);
    names.retain(|name| by_spread.iter().take(most_workloads).any(|kept| kept == name));
    let left_out = [(run_count - runs.len(), "more row"), (by_spread.len() - names.len(), "more workload")];
    let left_out: Vec<String> =
        left_out.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count as f64, noun)).collect();
    let more = (!left_out.is_empty()).then(|| format!("`--details` shows {}.", left_out.join(" and ")));
    let notes: Vec<String> =
        [has_key.then(|| KEY_IN_BRIEF.to_owned()), ratio_note(runs, &names), more].into_iter().flatten().collect();
    Section::new("", [table(runs, &names, false)]).with_notes((!notes.is_empty()).then(|| notes.join(" ")))
}

const KEY_IN_BRIEF: &str = "Busiest partition: its peak demand against its ceiling.";

/// The workloads that have columns, first the one that differs most between the runs.
fn by_spread<'a>(runs: &[Run<'a>]) -> Vec<&'a str> {
    let mut names = Vec::from_iter(workload_names(runs, |_| true));
    names.retain(|name| !workload_columns(runs, name).is_empty());
    names.sort_by(|a, b| widest_spread(runs, b).total_cmp(&widest_spread(runs, a)));
    names
}

/// How many times dearer or slower a workload is under its worst strategy than under its best.
fn widest_spread(runs: &[Run], name: &str) -> f64 {
    let figures: [fn(&WorkloadResult) -> f64; 4] = [
        |load| load.requests_per_op,
        units_per_op,
        |load| if load.is_finite { load.projected_s.unwrap_or(load.ended_s) } else { 0.0 },
        |load| served_per_s(load).filter(|_| load.is_closed_loop()).unwrap_or(0.0),
    ];
    figures.into_iter().map(|figure| spread(runs, name, figure)).fold(1.0, f64::max)
}

fn holds(run: &Run) -> Cell {
    match run.result.problems.first().filter(|_| run.result.later_failure().is_none()) {
        Some(worst) => Cell::bad_if(true, worst.code.as_str().to_owned()),
        None => Cell { text: "holds".to_owned(), tone: Tone::Good },
    }
}

fn lasts(run: &Run) -> Option<Cell> {
    let life = run.result.life.as_ref()?;
    Some(match life.fails_after_s {
        Some(age_s) => Cell::bad_if(true, format!("fails at {}", format::long_span(age_s))),
        None if run.result.findings.iter().any(|it| it.code == FindingCode::LifeUntested) => {
            "not known".to_owned().into()
        }
        None => Cell { text: "holds".to_owned(), tone: Tone::Good },
    })
}

fn places(runs: &[Run]) -> IndexSet<String> {
    runs.iter().filter_map(|run| Some(Traffic::busiest(run.result)?.label())).collect()
}

fn table(runs: &[Run], workloads: &IndexSet<&str>, is_full: bool) -> Block {
    let busiest = |run: &Run| Traffic::busiest(run.result).map(|traffic| traffic.skew().clone());
    let mut columns = vec![
        Column::words("Strategy", runs, |run| run.label.clone()),
        Column::words("Verdict", runs, holds),
        Column::figures("Got\nthrough", runs, |run| {
            served_share(run.result.workloads.values()).map(|share| Cell::bad_if(share < 1.0, format::share(share)))
        }),
        Column::figures("Throttled", runs, |run| throttled_share(run.result.workloads.values()).map(throttled_cell)),
    ];
    if runs.iter().any(|run| run.result.later_failure().is_some()) {
        columns[1].title = "Now";
        columns.insert(2, Column::words("Later", runs, lasts));
    }
    let skew = Column::figures("Skew", runs, |run| busiest(run).map(|skew| format::ratio(skew.per_second)));
    columns.extend(is_full.then_some(skew));
    let peak = |run: &Run| busiest(run).map(|skew| utilisation_cell(skew.peak_utilisation));
    columns.push(Column::figures("Busiest\npartition", runs, peak));
    if is_full && places(runs).len() > 1 {
        columns.push(Column::words("Where", runs, |run| Traffic::busiest(run.result).map(|traffic| traffic.label())));
    }
    for name in workloads {
        columns.extend(workload_columns(runs, name).into_iter().map(|column| column.under(name)));
    }
    Block::Table(Table { columns })
}

fn key(runs: &[Run]) -> String {
    let places = places(runs);
    let place = if places.len() == 1 { format!(", for {}", places[0]) } else { String::new() };
    format!(
        "Throttled: refused at least once. Skew: the busiest partition over the mean, second by second. Busiest \
         partition: its peak demand against its ceiling{place}."
    )
}

/// Only the columns that say something about this workload.
fn workload_columns(runs: &[Run], name: &str) -> Vec<Column> {
    let rows: Vec<Option<&WorkloadResult>> = runs.iter().map(|run| offered(run, name)).collect();
    let any = |wanted: &dyn Fn(&WorkloadResult) -> bool| rows.iter().flatten().any(|workload| wanted(workload));
    let mut columns = Vec::new();
    if any(&|load| load.is_finite && !load.is_read()) {
        columns.push(Column::figures("done in", &rows, |row| row.filter(|load| load.is_finite).map(time_to_finish)));
    }
    // Workers offer only what gets through, so their shares hide how slowly they went.
    if any(&|load| load.is_closed_loop() && !load.is_finite) {
        columns.push(Column::figures("ops/s", &rows, |row| row.and_then(served_per_s).map(number)));
    }
    if any(&|load| load.write_amplification > 1.0) {
        let amplification = |load: &WorkloadResult| format::ratio(load.write_amplification);
        columns.push(Column::figures("write\nampl.", &rows, |row| row.map(amplification)));
    }
    if any(&pays_to_read) {
        let first = rows.iter().flatten().next().filter(|_| rows.len() > 1);
        let column = |title, figure: fn(&WorkloadResult) -> f64| {
            let cell = |load: &WorkloadResult| match first.map(|first| figure(first)) {
                _ if figure(load) == 0.0 => None,
                Some(base) if base > 0.0 => Some(format::ratio(figure(load) / base)),
                _ => Some(number(figure(load))),
            };
            Column::figures(title, &rows, |row| row.and_then(cell))
        };
        columns.extend([column("requests", |load| load.requests_per_op), column("units", units_per_op)]);
    }
    columns
}

/// A read, or a write that has to search the shards for its item.
fn pays_to_read(workload: &WorkloadResult) -> bool {
    workload.is_read() || workload.read_units > 0.0 || workload.requests > workload.offered
}

fn units_per_op(workload: &WorkloadResult) -> f64 {
    workload.read_units_per_op + workload.write_units_per_op
}

pub(super) fn time_to_finish(load: &WorkloadResult) -> Cell {
    match load.projected_s {
        _ if load.offered > 0 && load.has_sent_all() => format::duration(load.ended_s - load.started_s).into(),
        Some(whole_s) => format!("about {}", format::duration(whole_s)).into(),
        None => Cell::bad_if(true, "not done".to_owned()),
    }
}

fn served_per_s(workload: &WorkloadResult) -> Option<f64> {
    let active_s = workload.ended_s - workload.started_s;
    (active_s > 0.0).then(|| workload.succeeded as f64 / active_s)
}

/// What the ratios are ratios to.
fn ratio_note(runs: &[Run], shown: &IndexSet<&str>) -> Option<String> {
    let base = |name: &str| {
        let first = runs.iter().find_map(|run| offered(run, name))?;
        let (requests, units) = (counted(first.requests_per_op, "request"), counted(units_per_op(first), "unit"));
        Some(format!("{requests} and {units} for {name}"))
    };
    let bases: Vec<String> =
        workload_names(runs, pays_to_read).into_iter().filter(|name| shown.contains(name)).filter_map(base).collect();
    match runs.len() {
        _ if bases.is_empty() => None,
        1 => Some("Requests and units are for one operation.".to_owned()),
        _ => Some(format!("Requests and units are ratios to the first row, where 1× is {}.", bases.join("; "))),
    }
}
