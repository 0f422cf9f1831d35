//! A sweep's candidates, and how to apply its recommendation.

use super::super::{Block, Cell, Column, Section, Table, Tone, throttled_cell, utilisation_cell};
use crate::format::{count, counted, number};
use crate::study::saved::sweep::{Candidate, ReadCost, Recommendation, SuffixRecipe, Sweep, Tally};
use indexmap::IndexSet;

const PREWARMED: &str = "pre-warmed";

/// Lists about `most_rows` candidates: an even sample, and each one that the verdict rests on.
pub fn candidates(sweep: &Sweep, chosen: Option<&Recommendation>, most_rows: usize) -> Section {
    let is = |other: Option<&Candidate>, candidate: &Candidate| other.is_some_and(|it| it.label == candidate.label);
    let textbook = sweep.textbook.as_ref().map(|textbook| &textbook.candidate);
    let role = |candidate: &Candidate| {
        let roles =
            [(chosen.map(|it| &it.candidate), "chosen"), (textbook, "textbook"), (sweep.closest.as_ref(), "closest")];
        roles.iter().filter(|(other, _)| is(*other, candidate)).map(|(_, role)| *role).collect::<Vec<_>>().join(", ")
    };
    let stride = sweep.candidates.len().div_ceil(most_rows);
    let all = sweep.candidates.iter().map(|candidate| (candidate, role(candidate))).enumerate();
    let sample = all.filter(|(position, (_, role))| position % stride == 0 || !role.is_empty());
    let mut rows: Vec<(&Candidate, String)> = sample.map(|(_, row)| row).collect();
    let listed = rows.len();
    if let Some(textbook) = textbook.filter(|_| !rows.iter().any(|(row, _)| is(textbook, row))) {
        rows.push((textbook, role(textbook)));
    }
    rows.extend(sweep.prewarmed.as_ref().map(|prewarmed| (&prewarmed.candidate, PREWARMED.to_owned())));
    let trials = if sweep.candidates.iter().any(|candidate| candidate.share_of_dates.is_some()) {
        "Each count is first tried on its 95th-percentile date. Only the best to pass there get more trials."
    } else {
        "Each count is first tried once. Only the best to pass get more trials."
    };
    let mut note = format!(
        "{trials} The worst trial's figures are its most throttled workload and its busiest partition. Reads are for \
         one operation."
    );
    if let (Some(first), Some(last)) = (sweep.ruled_out.first(), sweep.ruled_out.last()) {
        let counts = counted(sweep.ruled_out.len() as f64, "other count");
        let range = format!("from {} to {}", count(first.shards), count(last.shards));
        note += &format!(" The placement estimate ruled out {counts}, {range}, for overloading a partition.");
    }
    if listed < sweep.candidates.len() {
        note += &format!(" These are {listed} of {} candidates; sweep.csv has them all.", sweep.candidates.len());
    }
    let heading = format!("Candidates: {}", sweep.strategy);
    Section::new(heading, [Block::Table(table(&rows)), Block::Note(note)])
}

fn table(rows: &[(&Candidate, String)]) -> Table {
    let name = |(candidate, role): &(&Candidate, String)| {
        // The role says as much as a pre-warmed design's own setting, in fewer words.
        let varied = candidate.settings.iter().filter(|(path, _)| role != PREWARMED || !path.ends_with(".warm.write"));
        let settings = varied.map(|(path, value)| format!(" {path} = {value}"));
        let role = if role.is_empty() { String::new() } else { format!(" ({role})") };
        format!("{}{}{role}", count(candidate.shards), settings.collect::<String>())
    };
    let mut columns = vec![
        Column::words("Shards", rows, name),
        Column::figures("Dates\nthat fit", rows, |(it, _)| it.share_of_dates.map(super::share_of_dates)),
        Column::figures("Trials\npassed", rows, |(candidate, _)| tally(&candidate.trials)),
        Column::figures("New\nseeds", rows, |(candidate, _)| candidate.confirmation.as_ref().map(tally)),
        Column::figures("throttled", rows, |(it, _)| throttled_cell(it.worst.throttled_share)).under("Worst trial"),
        Column::figures("busiest", rows, |(it, _)| utilisation_cell(it.worst.peak_utilisation)).under("Worst trial"),
    ];
    let reads: IndexSet<&String> = rows.iter().flat_map(|(candidate, _)| candidate.reads.keys()).collect();
    // A wide table folds its last columns away, so the read that the count changes most comes first.
    let spread = |read: &String| {
        let requests = || rows.iter().filter_map(|(it, _)| Some(it.reads.get(read)?.requests_per_op));
        requests().fold(0.0, f64::max) / requests().fold(f64::INFINITY, f64::min)
    };
    for read in reads.sorted_by(|a, b| spread(b).total_cmp(&spread(a))) {
        let column = |title, figure: fn(&ReadCost) -> f64| {
            Column::figures(title, rows, |(it, _)| it.reads.get(read).map(figure).map(number)).under(read)
        };
        columns
            .extend([column("requests", |cost| cost.requests_per_op), column("units", |cost| cost.read_units_per_op)]);
    }
    columns.retain(|column| column.has_figures() || !column.is_figure);
    Table { columns }
}

fn tally(tally: &Tally) -> Cell {
    let text = format!("{} of {}", count(tally.passed), count(tally.run));
    Cell { text, tone: if tally.passes { Tone::Good } else { Tone::Bad } }
}

/// The lines to paste, and each suffix's exact function.
pub fn how_to_apply(sweep: &Sweep, chosen: Option<&Recommendation>) -> Section {
    let mut blocks = Vec::new();
    if let Some(chosen) = chosen {
        if !chosen.paste.is_empty() {
            blocks.extend(Block::code("Add this to the scenario:", &chosen.paste));
        }
        blocks.extend(chosen.functions.iter().flat_map(recipe));
    }
    if let Some(prewarmed) = sweep.prewarmed.as_ref().filter(|it| it.passes && !it.paste.is_empty()) {
        let opening = if blocks.is_empty() { "To pre-warm" } else { "Or, to pre-warm" };
        blocks.extend(Block::code(format!("{opening} {}:", prewarmed.resource), &prewarmed.paste));
    }
    Section::new("How to apply it", blocks)
}

fn recipe(recipe: &SuffixRecipe) -> Vec<Block> {
    if recipe.vectors.is_empty() {
        let text =
            format!("In the application, write each item of {} to this key, and read from every shard:", recipe.on);
        return Block::code(text, &recipe.formula);
    }
    let source = recipe.from.as_deref().unwrap_or("the sort key");
    let columns = vec![
        Column::words("Test value", &recipe.vectors, |vector| vector.value.clone()),
        Column::figures("Suffix", &recipe.vectors, |vector| vector.suffix.to_string()),
    ];
    let text = format!("In the application, compute the partition key of {} from {source}:", recipe.on);
    Block::code(text, &recipe.formula).into_iter().chain([Block::Table(Table { columns })]).collect()
}

/// Each uncertain parameter at the ends of its range.
pub fn sensitivity(sweep: &Sweep) -> Section {
    let rows = &sweep.sensitivity;
    let columns = vec![
        Column::words("Parameter", rows, |row| row.parameter.clone()),
        Column::figures("Value", rows, |row| row.value.clone()),
        Column::words("Candidate", rows, |row| row.candidate.clone()),
        Column::figures("Trials passed", rows, |row| tally(&row.trials)),
        Column::words("Verdict", rows, |row| {
            Cell::bad_if(row.changes_verdict, if row.changes_verdict { "changes" } else { "holds" }.to_owned())
        }),
    ];
    Section::new("If an assumption is wrong", (!rows.is_empty()).then_some(Block::Table(Table { columns })))
}
