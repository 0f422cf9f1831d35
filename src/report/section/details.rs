//! The figures behind the comparison: hot keys, workloads and resources.

use super::{Block, Cell, Column, Section, Table, throttled_cell, utilisation_cell};
use crate::format::{self, count, number};
use crate::metrics::result::{HotKey, WorkloadResult};
use crate::report::labels::partition_labels;
use crate::report::runs::Run;
use crate::study::traffic::Traffic;

/// The three hottest keys of every resource in every run.
pub fn hot_keys(runs: &[Run]) -> Section {
    let rows: Vec<_> = each_side(runs)
        .flat_map(|(label, traffic)| standing_out(traffic).take(3).map(move |hot| (label, traffic, hot)))
        .collect();
    let columns = vec![
        Column::words("Strategy", &rows, |(label, ..)| label.to_string()),
        Column::words("Demand", &rows, |(_, traffic, _)| traffic.label()),
        Column::words("Key", &rows, |(.., hot)| hot.key.clone()),
        Column::figures("Share", &rows, |(.., hot)| format::share(hot.share)),
        Column::figures("Peak\nunits/s", &rows, |(_, traffic, hot)| {
            Cell::bad_if(hot.peak_units_per_s > traffic.ceiling(), number(hot.peak_units_per_s))
        }),
        Column::figures("Partition", &rows, |(_, traffic, hot)| {
            partition_labels(traffic.resource).get(hot.partition).cloned()
        }),
        Column::words("Mostly from", &rows, |(.., hot)| hot.workloads.keys().next().cloned()),
    ];
    Section::new("Hot keys", table_by_run(columns))
}

pub fn workloads(runs: &[Run]) -> Section {
    let rows: Vec<_> = runs
        .iter()
        .flat_map(|run| run.result.workloads.iter().map(|(name, workload)| (&run.label, name, workload)))
        .collect();
    let mut columns = vec![
        Column::words("Strategy", &rows, |(label, ..)| label.to_string()),
        Column::words("Workload", &rows, |(_, name, _)| name.to_string()),
        Column::figures("Offered", &rows, |(.., load)| count(load.offered)),
        Column::figures("Failed", &rows, |(.., load)| Cell::bad_if(load.failed > 0, count(load.failed))),
        Column::figures("Queued\nat end", &rows, |(.., load)| positive(load.queued as f64)),
        Column::figures("Throttled", &rows, |(.., load)| throttled_cell(load.throttled_share)),
        Column::figures("requests", &rows, |(.., load)| positive(load.requests_per_op)).under("Each operation"),
        Column::figures("RCU", &rows, |(.., load)| positive(load.read_units_per_op)).under("Each operation"),
        Column::figures("WCU", &rows, |(.., load)| positive(load.write_units_per_op)).under("Each operation"),
        Column::figures("p50", &rows, |(.., load)| positive(load.latency_ms.p50)).under("Latency, ms"),
        Column::figures("p99", &rows, |(.., load)| positive(load.latency_ms.p99)).under("Latency, ms"),
    ];
    columns.retain(Column::has_figures);
    Section::new("Workloads", table_by_run(columns))
}

/// One run's workloads, the worst first.
pub fn workloads_in_brief(run: &Run, most_rows: usize) -> Section {
    let mut rows: Vec<(&String, &WorkloadResult)> = run.result.workloads.iter().collect();
    let rank = |name: &String| run.result.problems.iter().position(|problem| problem.subject == *name);
    rows.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
    let left_out = rows.split_off(most_rows.min(rows.len()));
    // This also counts what a consumer has yet to pick.
    let piled_up =
        |name: &String| run.result.problems.iter().filter(|it| it.subject == *name).find_map(|it| it.waiting);
    let share_if_any = |share: f64| (share > 0.0).then(|| throttled_cell(share));
    let mut columns = vec![
        Column::words("Workload", &rows, |(name, _)| name.to_string()),
        Column::figures("Offered", &rows, |(_, load)| count(load.offered)),
        Column::figures("Failed", &rows, |(_, load)| throttled_cell(load.failed_share)),
        Column::figures("Throttled", &rows, |(_, load)| throttled_cell(load.throttled_share)),
        Column::figures("Conflicts", &rows, |(_, load)| share_if_any(load.conflicted_share)),
        Column::figures("Queued", &rows, |(name, load)| positive(piled_up(name).unwrap_or(load.queued) as f64)),
        Column::figures("Cache hits", &rows, |(_, load)| {
            (load.cache_hit_share > 0.0).then(|| format::share(load.cache_hit_share))
        }),
        Column::figures("Requests/op", &rows, |(_, load)| positive(load.requests_per_op)),
        Column::figures("RCU/op", &rows, |(_, load)| positive(load.read_units_per_op)),
        Column::figures("WCU/op", &rows, |(_, load)| positive(load.write_units_per_op)),
        Column::figures("p99 ms", &rows, |(_, load)| positive(load.latency_ms.p99)),
        Column::figures("Done in", &rows, |(_, load)| load.is_finite.then(|| super::comparison::time_to_finish(load))),
    ];
    columns.retain(Column::has_figures);
    let troubled = left_out.iter().filter(|(name, _)| rank(name).is_some()).count();
    let more = format::counted(left_out.len() as f64, "more workload");
    let note = match troubled {
        0 => format!("And {more} with no problem."),
        _ => format!("And {more}, {troubled} with a problem."),
    };
    Section::new("", [Block::Table(Table { columns })]).with_notes((!left_out.is_empty()).then_some(note))
}

pub fn resources(runs: &[Run]) -> Section {
    let rows: Vec<_> = each_side(runs).collect();
    let partitions =
        |traffic: &Traffic| match (traffic.resource.starting_partition_count, traffic.resource.partition_count) {
            (start, end) if start == end => count(end),
            (start, end) => format!("{} → {}", count(start), count(end)),
        };
    let lag = |traffic: &Traffic| traffic.resource.backlog.as_ref().map(|backlog| format::duration(backlog.peak_lag_s));
    let mut columns = vec![
        Column::words("Strategy", &rows, |(label, _)| label.to_string()),
        Column::words("Demand", &rows, |(_, traffic)| traffic.label()),
        Column::figures("Partitions", &rows, |(_, traffic)| partitions(traffic)),
        Column::figures("overall", &rows, |(_, traffic)| format::ratio(traffic.skew().overall)).under("Skew"),
        Column::figures("each\nsecond", &rows, |(_, traffic)| format::ratio(traffic.skew().per_second)).under("Skew"),
        Column::figures("by\nchance", &rows, |(_, traffic)| format::ratio(traffic.skew().by_chance)).under("Skew"),
        Column::figures("Busiest\npartition", &rows, |(_, traffic)| utilisation_cell(traffic.skew().peak_utilisation)),
        Column::figures("Longest\nindex lag", &rows, |(_, traffic)| traffic.direction.choose(lag(traffic), None)),
    ];
    columns.retain(Column::has_figures);
    Section::new("Tables and indexes", table_by_run(columns))
}

fn positive(figure: f64) -> Option<String> {
    (figure > 0.0).then(|| number(figure))
}

/// Where every key is as rare as the next, naming some would only mislead.
fn standing_out(traffic: Traffic<'_>) -> impl Iterator<Item = &HotKey> {
    const LEAST_SHARE: f64 = 0.001;
    traffic.hot_keys().iter().filter(|hot| hot.share >= LEAST_SHARE)
}

fn each_side<'a>(runs: &'a [Run]) -> impl Iterator<Item = (&'a str, Traffic<'a>)> {
    runs.iter().flat_map(|run| Traffic::in_use(run.result).map(|traffic| (run.label.as_str(), traffic)))
}

/// Names each run once, in the first column, and drops that column where there is one run.
fn table_by_run(mut columns: Vec<Column>) -> Option<Block> {
    let labels = &mut columns.first_mut()?.cells;
    for row in (1..labels.len()).rev() {
        if labels[row].text == labels[row - 1].text {
            labels[row].text.clear();
        }
    }
    if labels.split_first()?.1.iter().all(|label| label.text.is_empty()) {
        columns.remove(0);
    }
    Some(Block::Table(Table { columns }))
}
