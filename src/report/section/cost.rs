//! Dollars for each strategy and each workload.

use super::{Block, Column, Section, Table};
use crate::format::{count, dollars, duration, listed, long_span, number};
use crate::metrics::cost::{CapacityMode, RunCost};
use crate::metrics::problem::ProblemCode;
use crate::metrics::result::RunResult;
use crate::report::runs::Run;
use indexmap::IndexSet;

/// A short run's price is this far out by chance.
const DEARER: f64 = 1.05;
const HEADING: &str = "Cost";
/// Work that was not served is worth a remark once it is this much of the cost.
const UNSERVED_SHARE: f64 = 0.01;
/// Storage that never costs this much a month is not worth one.
const LEAST_STORAGE_USD: f64 = 0.005;

/// A few lines: sentences for one run, and a row each for several.
pub fn cost_in_brief(runs: &[Run]) -> Section {
    Section::new(HEADING, [summary(runs), note(runs)])
}

/// The price alone, for a short answer with no room for more.
pub fn cost_in_a_line(runs: &[Run]) -> Section {
    let are_monthly = runs.iter().all(|run| run.result.cost.month_usd.is_some());
    let price = |run: &Run| {
        let cost = &run.result.cost;
        let usd = dollars(cost.month_usd.filter(|_| are_monthly).unwrap_or(cost.run_usd));
        let capacity = if cost.is_underprovisioned && are_monthly { " with enough capacity" } else { "" };
        let once = if cost.once_usd > 0.0 { format!(" and {} once", dollars(cost.once_usd)) } else { String::new() };
        format!("`{}` {usd}{capacity}{once}", run.label)
    };
    let line = match runs {
        [run] => format!("{HEADING}: {}", sentences(run.result)[0]),
        _ => {
            let span = if are_monthly { "a month" } else { "of the whole load" };
            format!("{HEADING} {span}: {}.", runs.iter().map(price).collect::<Vec<_>>().join("; "))
        }
    };
    Section::new("", [Block::Text(line)])
}

/// That, the capacity behind it and, with `by_workload`, each workload's part where there are several.
pub fn cost(runs: &[Run], by_workload: bool) -> Section {
    let mut blocks = vec![summary(runs)];
    if by_workload {
        blocks.extend([capacities(runs), workloads(runs)].into_iter().flatten().map(Block::Table));
    }
    blocks.push(note(runs));
    Section::new(HEADING, blocks)
}

fn summary(runs: &[Run]) -> Block {
    match runs {
        [run] => Block::Text(sentences(run.result).join(" ")),
        _ => Block::Table(strategies(runs)),
    }
}

/// Whether any resource is on-demand, and whether any is provisioned.
fn modes(run: &RunResult) -> (bool, bool) {
    let provisioned = run.resources.values().filter(|resource| resource.is_provisioned()).count();
    (provisioned < run.resources.len(), provisioned > 0)
}

fn is_projected(run: &RunResult) -> bool {
    run.workloads.values().any(|workload| workload.projected_usd.is_some())
}

fn sentences(run: &RunResult) -> Vec<String> {
    let cost = &run.cost;
    let mode = match modes(run) {
        (true, false) => "on demand",
        _ if cost.is_underprovisioned => "with enough provisioned capacity, which is more than is set",
        (false, true) => "as provisioned",
        _ => "in these capacity modes",
    };
    let projected: Vec<_> = run.workloads.iter().filter_map(|(name, it)| Some((name, it.projected_s?))).collect();
    let span = if is_projected(run) { "the whole load" } else { "this run" };
    let mut first = match cost.month_usd {
        Some(usd) => format!("{} a month {mode}", dollars(usd)),
        None => format!("{} for {span} {mode}", dollars(cost.run_usd)),
    };
    if cost.cache_month_usd > 0.0 && cost.month_usd.is_some() {
        first += &format!(" ({} of it for caches)", dollars(cost.cache_month_usd));
    }
    if cost.once_usd > 0.0 {
        let is_building = run.resources.values().any(|resource| resource.build.is_some());
        first += &format!(", and {} once{}", dollars(cost.once_usd), if is_building { "" } else { " to pre-warm" });
    }
    let longest = projected.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let is_on_burst = run.problems.iter().any(|problem| problem.code == ProblemCode::BankDraining);
    let time = longest.map(|(name, whole_s)| match is_on_burst {
        true => format!("`{name}` should take about {} in all.", duration(whole_s)),
        false => format!("At its latest pace `{name}` takes {} in all.", duration(whole_s)),
    });
    let goes_on = run.workloads.values().all(|workload| !workload.is_finite) && !cost.least_capacity.is_empty();
    let no_month = (cost.month_usd.is_none() && goes_on && !run.is_stopped())
        .then(|| "The load varies, so for a month's price run whole days of it, or whole periods of `repeat`.".into());
    [Some(first + "."), price_later(run), time, no_month, alternatives(cost), storage(cost)]
        .into_iter()
        .flatten()
        .collect()
}

/// A month's price at the oldest age that holds, where that is higher.
fn price_later(run: &RunResult) -> Option<String> {
    let age = run.life.as_ref()?.ages.iter().take_while(|age| age.holds).last()?;
    let usd = age.month_usd.filter(|&usd| Some(usd) > run.cost.month_usd.map(|now| DEARER * now))?;
    run.cost.month_usd.map(|_| {
        format!("As the table grows, that comes to as much as {} after {}.", dollars(usd), long_span(age.age_s))
    })
}

/// The modes, the cheapest first.
fn alternatives(cost: &RunCost) -> Option<String> {
    let priced = |mode| Some((mode, month_if(cost, mode)?));
    let mut modes = vec![priced(CapacityMode::OnDemand)?, priced(CapacityMode::Autoscaled)?];
    modes.extend(priced(CapacityMode::Fixed));
    modes.sort_by(|a, b| a.1.total_cmp(&b.1));
    let modes = Vec::from_iter(modes.into_iter().map(|(mode, usd)| {
        let margin = if mode == CapacityMode::Fixed { " with no margin" } else { "" };
        format!("{} ({}{margin})", mode_name(mode), dollars(usd))
    }));
    Some(format!("Cheapest is {}, then {}.", modes[0], modes[1..].join(" and ")))
}

/// With the caches, as the bill that it stands beside is.
fn month_if(cost: &RunCost, mode: CapacityMode) -> Option<f64> {
    let throughput_usd = match mode {
        CapacityMode::OnDemand => cost.on_demand.month_usd,
        CapacityMode::Fixed => cost.fixed_month_usd,
        CapacityMode::Autoscaled => cost.autoscaled_month_usd,
    };
    throughput_usd.map(|usd| usd + cost.cache_month_usd)
}

fn has_storage(cost: &RunCost) -> bool {
    [cost.storage_month_usd, cost.storage.year_month_usd].into_iter().flatten().any(|usd| usd >= LEAST_STORAGE_USD)
}

fn mode_name(mode: CapacityMode) -> &'static str {
    match mode {
        CapacityMode::OnDemand => "on-demand",
        CapacityMode::Fixed => "fixed capacity",
        CapacityMode::Autoscaled => "auto scaling",
    }
}

fn storage(cost: &RunCost) -> Option<String> {
    let (now_usd, storage) = (cost.storage_month_usd.filter(|_| has_storage(cost))?, &cost.storage);
    let growth = storage.growth_gb_per_month.filter(|_| storage.year_gb > storage.gb);
    Some(match (growth, storage.year_gb.zip(storage.year_month_usd), storage.levels_off_s) {
        (Some(_), Some((gb, usd)), Some(after_s)) => {
            format!("Storage levels off at {} after {}: {} a month.", size(gb), duration(after_s), dollars(usd))
        }
        (Some(growth_gb), Some((gb, usd)), None) => format!(
            "Storage grows by {} in a month, and after a year {} costs {} a month.",
            size(growth_gb),
            size(gb),
            dollars(usd)
        ),
        _ => format!("Storing {} adds {} a month.", storage.gb.map_or("the data".to_owned(), size), dollars(now_usd)),
    })
}

pub(super) fn size(gb: f64) -> String {
    match gb {
        ..0.000_976 => format!("{} KB", number(gb * 1024.0 * 1024.0)),
        ..1.0 => format!("{} MB", number(gb * 1024.0)),
        ..1024.0 => format!("{} GB", number(gb)),
        _ => format!("{} TB", number(gb / 1024.0)),
    }
}

fn strategies(runs: &[Run]) -> Table {
    let of = |title, usd: fn(&RunCost) -> Option<f64>| {
        Column::figures(title, runs, |run| usd(&run.result.cost).map(dollars))
    };
    let are_monthly = runs.iter().all(|run| run.result.cost.month_usd.is_some());
    let longest_s = |run: &Run| run.result.workloads.values().filter_map(|it| it.projected_s).reduce(f64::max);
    let mut columns = vec![Column::words("Strategy", runs, |run| run.label.clone())];
    if !are_monthly {
        let title = if runs.iter().any(|run| is_projected(run.result)) { "Whole load" } else { "This run" };
        columns.push(Column::figures(title, runs, |run| dollars(run.result.cost.run_usd)));
    }
    columns.extend([
        Column::figures("Takes", runs, |run| longest_s(run).map(duration)),
        Column::figures("A month", runs, |run| run.result.cost.month_usd.map(dollars)),
        Column::figures("One-off\ncharges", runs, |run| one_off_charges(run, &runs[0])),
    ]);
    let modes = [
        ("on-demand", CapacityMode::OnDemand),
        ("fixed", CapacityMode::Fixed),
        ("auto-scaled", CapacityMode::Autoscaled),
    ];
    for (title, mode) in modes {
        let month = |run: &Run| month_if(&run.result.cost, mode).map(dollars);
        let is_in_force = runs.iter().all(|run| month(run) == run.result.cost.month_usd.map(dollars));
        columns.extend((!is_in_force).then(|| Column::figures(title, runs, month).under("A month if")));
    }
    let storage = if runs.iter().any(|run| run.result.cost.storage.year_month_usd.is_some()) {
        of("after a year", |cost| cost.storage.year_month_usd).under("Storage a month")
    } else {
        of("a month", |cost| cost.storage_month_usd).under("Storage")
    };
    columns.extend(runs.iter().any(|run| has_storage(&run.result.cost)).then_some(storage));
    columns.retain(Column::has_figures);
    Table { columns }
}

/// What the first run already pays is no part of another's price.
fn one_off_charges(run: &Run, first: &Run) -> Option<String> {
    let (usd, first_usd) = (run.result.cost.once_usd, first.result.cost.once_usd);
    match usd - first_usd {
        _ if first_usd == 0.0 || run.label == first.label => (usd > 0.0).then(|| dollars(usd)),
        0.0 => Some("no more".to_owned()),
        ..0.0 => Some(format!("{} less", dollars(first_usd - usd))),
        more_usd => Some(format!("{} more", dollars(more_usd))),
    }
}

/// A first column for the strategy, where there are several.
fn labels<T>(runs: &[Run], rows: &[(&str, T)]) -> Vec<Column> {
    Vec::from_iter((runs.len() > 1).then(|| Column::words("Strategy", rows, |row| row.0.to_owned())))
}

fn capacities(runs: &[Run]) -> Option<Table> {
    let recurring = runs.iter().filter(|run| run.result.cost.fixed_month_usd.is_some());
    let rows: Vec<_> =
        recurring.flat_map(|run| run.result.cost.least_capacity.iter().map(|it| (run.label.as_str(), it))).collect();
    let mut columns = labels(runs, &rows);
    let raised = |units: Option<u64>| units.filter(|&units| units > 1).map(count);
    columns.extend([
        Column::words("Resource", &rows, |(_, (name, _))| (*name).clone()),
        Column::figures("WCU", &rows, |(_, (_, least))| count(least.write)).under("Least fixed capacity"),
        Column::figures("RCU", &rows, |(_, (_, least))| count(least.read)).under("Least fixed capacity"),
        Column::figures("WCU", &rows, |(_, (_, least))| raised(least.autoscale_write_min))
            .under("Auto scaling minimum"),
        Column::figures("RCU", &rows, |(_, (_, least))| raised(least.autoscale_read_min)).under("Auto scaling minimum"),
    ]);
    columns.retain(Column::has_figures);
    (!rows.is_empty()).then_some(Table { columns })
}

fn workloads(runs: &[Run]) -> Option<Table> {
    let several = runs.iter().filter(|run| run.result.workloads.len() > 1);
    let rows: Vec<_> = several.flat_map(|run| run.result.workloads.iter().map(|it| (run.label.as_str(), it))).collect();
    let mut columns = labels(runs, &rows);
    columns.extend([
        Column::words("Workload", &rows, |(_, (name, _))| (*name).clone()),
        Column::figures("billed in this run", &rows, |(_, (_, it))| dollars(it.cost.on_demand.run_usd))
            .under("On-demand"),
        Column::figures("a month", &rows, |(_, (_, it))| it.cost.on_demand.month_usd.map(dollars)).under("On-demand"),
        Column::figures("whole load", &rows, |(_, (_, it))| it.projected_usd.map(dollars)).under("On-demand"),
        Column::figures("a month", &rows, |(_, (_, it))| it.cost.provisioned.month_usd.map(dollars))
            .under("Provisioned"),
    ]);
    columns.retain(Column::has_figures);
    (!rows.is_empty()).then_some(Table { columns })
}

fn note(runs: &[Run]) -> Block {
    let dates: IndexSet<&str> = runs.iter().map(|run| run.result.cost.prices_as_of.as_str()).collect();
    let mut note = format!("Prices: {}.", Vec::from_iter(dates).join("; "));
    let is_raised = |run: &RunResult| run.cost.unserved_usd > UNSERVED_SHARE * run.cost.on_demand.run_usd;
    if runs.iter().any(|run| is_raised(run.result) || run.result.cost.is_underprovisioned) {
        note += " The whole load is priced, as if none of it were refused.";
    }
    let short = runs.iter().filter(|run| runs.len() > 1 && run.result.cost.is_underprovisioned);
    let short = Vec::from_iter(short.map(|run| format!("`{}`", run.label)));
    if !short.is_empty() {
        note += &format!(" For {}, that takes more provisioned capacity than is set.", listed(&short));
    }
    Block::Note(note)
}
