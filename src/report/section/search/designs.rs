//! What `design` says: each entity's keys, each pattern's request, and why.

use super::super::{Block, Column, Section, Table};
use super::headroom::what;
use super::times;
use crate::design::shown::{EntityKey, ServedPattern};
use crate::format::{all_of, counted, dollars, listed, number, ratio, share};
use crate::metrics::result::RunResult;
use crate::study::saved::designs::{DesignSearch, KeyDesign};
use indexmap::IndexSet;

/// How much of a design is shown.
#[derive(Clone, Copy)]
pub(in crate::report) struct Room {
    /// Those that take one call by the table's key, and whole key conditions.
    has_every_pattern: bool,
    reasons: usize,
    has_others: bool,
    rows: usize,
}

impl Room {
    pub const WHOLE: Self = Self { has_every_pattern: true, reasons: usize::MAX, has_others: true, rows: usize::MAX };

    /// The most generous first.
    pub fn all() -> impl Iterator<Item = Self> {
        let brief = Self { has_every_pattern: false, has_others: false, ..Self::WHOLE };
        let with_reasons = [3, 2, 1].map(|reasons| Self { reasons, ..brief });
        let cut = (1..=12).rev().map(move |rows| Self { reasons: 1, rows, ..brief });
        [Self::WHOLE, Self { has_others: false, ..Self::WHOLE }, brief].into_iter().chain(with_reasons).chain(cut)
    }
}

pub(super) fn verdict(search: &DesignSearch, best: &KeyDesign) -> Vec<String> {
    let indexes = [(best.gsis, "GSI"), (best.lsis, "LSI")].into_iter().filter(|it| it.0 > 0);
    let mut parts =
        Vec::from_iter([(best.tables, "table")].into_iter().chain(indexes).map(|it| counted(it.0 as f64, it.1)));
    parts.extend((parts.len() == 1).then(|| "no index".to_owned()));
    let parts = all_of(&parts);
    let price = best.month_usd.map_or(String::new(), |usd| format!(", for {} a month on demand", dollars(usd)));
    let limit = best.first_limit.as_ref().map(what);
    let headroom = match &limit {
        _ if best.load_factor < 1.0 => format!("It holds only to {} of this load.", share(best.load_factor)),
        Some(limit) => format!("It holds to {} this load. First to give way is {limit}.", times(best.load_factor)),
        None => format!("It holds to at least {} this load.", times(best.load_factor)),
    };
    let changes = best.changes.iter().map(|it| it.message.clone());
    if search.unserved.is_empty() {
        let patterns = counted(best.patterns.len() as f64, "access pattern");
        let (but, remedy) =
            search.doubt.as_ref().map(|it| (format!("; but {}", it.summary), it.message.clone())).unzip();
        let lead = format!("{parts} serve the {patterns}{price}{}.", but.unwrap_or_default());
        return [lead, headroom].into_iter().chain(remedy).chain(changes).collect();
    }
    let names =
        IndexSet::<String>::from_iter(search.unserved.iter().flat_map(|it| &it.patterns).map(|it| format!("`{it}`")));
    let lead = match listed(&Vec::from_iter(names)) {
        names if names.is_empty() => format!("No design was found that holds at {} this load.", times(search.margin)),
        names if best.holds => format!("No design was found that serves {names}."),
        names => format!("No design was found that serves {names} at {} this load.", times(search.margin)),
    };
    let nearest = format!("The nearest has {parts}{price}. {headroom}");
    [lead]
        .into_iter()
        .chain(search.unserved.iter().map(|it| it.message.clone()))
        .chain([nearest])
        .chain(changes)
        .collect()
}

/// `run` is of the first design.
pub(in crate::report) fn sections(
    search: &DesignSearch,
    designs: &[KeyDesign],
    run: &RunResult,
    room: Room,
) -> Vec<Section> {
    let Some(best) = designs.first() else { return Vec::new() };
    let reasons = Section::new(
        "Why, from the alternatives that were tried",
        Block::bullets(search.reasons.iter().take(room.reasons)),
    );
    [keys(best, room), patterns(best, run, room), reasons]
        .into_iter()
        .chain(room.has_others.then(|| others(designs)))
        .collect()
}

/// With one table, an index goes by its own name.
fn place(design: &KeyDesign, resource: &str) -> String {
    resource.split_once('/').filter(|_| design.tables == 1).map_or(resource, |it| it.1).to_owned()
}

fn keys(design: &KeyDesign, room: Room) -> Section {
    let rows = &design.keys[..design.keys.len().min(room.rows)];
    let columns = vec![
        Column::words("Entity", rows, |it| it.entity.clone()),
        Column::words("In", rows, |it| place(design, &it.resource) + if it.is_keys_only { ", keys only" } else { "" }),
        Column::words("Partition key", rows, |it| it.partition_key.join(", ")),
        Column::words("Sort key", rows, |it| (!it.sort_key.is_empty()).then(|| it.sort_key.join(", "))),
    ];
    let sparse = |it: &EntityKey| {
        Some(format!("`{}` has only each `{}` {}.", place(design, &it.resource), it.entity, it.only.as_ref()?))
    };
    let cut =
        (rows.len() < design.keys.len()).then(|| format!("The report has {} more.", design.keys.len() - rows.len()));
    let notes = Vec::from_iter(rows.iter().filter_map(sparse).chain(cut)).join(" ");
    Section::new(if room.has_others { "Keys" } else { "" }, [Block::Table(Table { columns })])
        .with_notes((!notes.is_empty()).then_some(notes))
}

fn patterns(design: &KeyDesign, run: &RunResult, room: Room) -> Section {
    let is_plain = |it: &ServedPattern| it.calls.len() == 1 && it.calls[0] != "Query";
    let shown = design.patterns.iter().filter(|it| room.has_every_pattern || !is_plain(it.1));
    let rows = Vec::from_iter(shown.clone().take(room.rows));
    let request = |it: &ServedPattern| {
        let mut calls = Vec::from_iter(it.calls.iter().map(|call| call.trim_end_matches("Item").to_owned()));
        if let Some(first) = calls.first_mut().filter(|_| it.resource.contains('/') || design.tables > 1) {
            *first += &format!(" {}", it.resource.rsplit('/').next().unwrap_or_default());
        }
        calls.join(", ")
    };
    let columns = vec![
        Column::words("Pattern", &rows, |it| it.0.clone()),
        Column::words("Request", &rows, |it| request(it.1)),
        Column::words("Partition key / sort key", &rows, |it| it.1.key.clone()),
        Column::figures("Calls", &rows, |it| {
            run.workloads.get(it.0).map(|load| number((load.requests_per_op * 10.0).round() / 10.0))
        }),
    ];
    let note = match design.patterns.len() - rows.len() {
        0 => None,
        left if rows.len() < shown.count() => Some(format!("The report has {left} more.")),
        left => Some(format!("{} not listed: each is one call with the table's key.", counted(left as f64, "pattern"))),
    };
    Section::new(
        if room.has_others { "Access patterns" } else { "" },
        (!rows.is_empty()).then_some(Block::Table(Table { columns })),
    )
    .with_notes(note)
}

fn others(designs: &[KeyDesign]) -> Section {
    let sentence = |it: &KeyDesign| {
        let price = it.month_usd.map_or(String::new(), |usd| format!("{} a month, ", dollars(usd)));
        format!("`{}` has {}: {price}{} headroom.", it.name, all_of(&it.differences), ratio(it.load_factor))
    };
    Section::new("Other designs that hold", Block::bullets(designs.iter().skip(1).map(sentence)))
}
