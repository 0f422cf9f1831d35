//! How much each table must keep: only what a later operation could observe.

use super::families::mark_retentions;
use super::keys::{are_keys_unique, has_value_suffix};
use crate::engine::{IndexKeep, Keep, SortRange, Units};
use crate::plan::{Assignment, FilterTest, Op, Padding, Setting, Step, Use, Workload, uses_of};
use crate::service::{Keeping, TableConfig};
use crate::workload::{Pace, Recipe, Row, Subject, ValueTemplate};

/// A load this small keeps its keys even if it need not, so that rows which overwrite one another are counted.
const SMALL_FILE_BYTES: u64 = 16 << 20;
const SMALL_COUNT: u64 = 100_000;

/// What a run takes for granted, so that a table can keep less.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presume {
    /// Items stay within one size step, and no partition fills. The run checks both.
    Small,
    Nothing,
    #[cfg(test)]
    AllIsRead,
}

/// Tells each step how its item is kept, which of its attributes need not be whole, and its number.
pub(crate) fn mark_steps(workloads: &mut [Workload], tables: &[TableConfig]) {
    mark_retentions(workloads, tables);
    let mut looked_at: Vec<String> =
        tables.iter().flat_map(|it| it.schema.all_keys()).map(|key| key.name.clone()).collect();
    for step in
        workloads.iter().flat_map(|workload| std::iter::successors(Some(&workload.step), |it| it.then.as_deref()))
    {
        let filtered =
            step.filter.iter().filter_map(|test| if let FilterTest::Equal(it) = test { Some(&it.name) } else { None });
        looked_at.extend(filtered.chain(&step.needs).cloned());
    }
    for Workload { step, .. } in workloads {
        let mut number = 0;
        step.visit_mut(&mut |step| {
            let written = step.written().iter().map(|attribute| &attribute.name);
            step.opaque = written.filter(|name| !looked_at.contains(name)).cloned().collect();
            step.number = number;
            number += usize::from(step.actions.is_empty());
        });
    }
}

fn index_keep(uses: &[Use<'_>], index: usize, partition_key_count: usize) -> IndexKeep {
    let keep = |(_, read): &Use<'_>| {
        let looks_inside = read.op == Op::Scan || read.then.is_some() || read.fetches_items || !read.filter.is_empty();
        if looks_inside { Keep::Items } else { Keep::Sizes }
    };
    let reads = || uses.iter().filter(|(_, step)| step.index == Some(index));
    let ranges = reads().map(|(_, read)| fixed_range(read, partition_key_count)).collect();
    IndexKeep { keep: reads().map(keep).max().unwrap_or(Keep::Nothing), ranges }
}

/// The range of a query of an index, if no field or suffix has a say in it or in whether it is read.
fn fixed_range(query: &Step, partition_key_count: usize) -> Option<SortRange> {
    let sort =
        query.sort.as_ref().filter(|_| query.attributes.len() == partition_key_count && !has_value_suffix(query))?;
    let pack = |bound: &Assignment| {
        let is_fixed = bound.value.template().is_none_or(|template| template.placeholders().next().is_none());
        let is_plain = is_fixed && bound.suffix.is_none() && !matches!(bound.value, ValueTemplate::Nested(..));
        let (mut bytes, nothing) = (Vec::new(), Subject { row: Row { values: &[], text: &[] }, item: None });
        is_plain.then(|| bound.value.pack(&nothing, &mut bytes).ok()?).flatten().map(|_| bytes)
    };
    SortRange::new(true, &[], Some((sort.comparison, [&pack(&sort.bounds[0])?, &pack(&sort.bounds[1])?]))).ok()
}

pub(crate) fn keeping_of(setting: &Setting<'_>, table: usize, presume: Presume) -> Keeping {
    let (config, uses) = (&setting.tables[table], uses_of(setting.workloads, table));
    let indexes = config.schema.indexes.iter().enumerate();
    let indexes = indexes.map(|(at, index)| index_keep(&uses, at, index.partition_key.len())).collect();
    let mut keeping = Keeping {
        keeps_items: true,
        indexes,
        added_indexes: config.resources().filter_map(|(index, it)| it.added_ns.and(index)).collect(),
        counts_overwrites: true,
        tracks_growth: true,
        has_rivals: [false, true].map(|is_read| has_rivals(&uses, is_read)),
        tracks_versions: uses.iter().any(|(_, step)| step.is_if_unchanged),
        presumed_item_bytes: u32::MAX,
    };
    #[cfg(test)]
    if presume == Presume::AllIsRead {
        return Keeping { indexes: vec![Keep::Items.into(); config.indexes.len()], ..keeping };
    }
    if uses.iter().any(|(_, step)| step.op != Op::Put || step.condition.is_some() || step.is_if_unchanged) {
        return keeping;
    }
    // A stream has a record of each expiry, and tells a new item from a changed one.
    if config.has_stream && (config.ttl_ns.is_some() || !are_keys_unique(&uses)) {
        return keeping;
    }
    if are_keys_unique(&uses) {
        // Expiry and the cap on a collection only matter once a partition fills.
        if presume == Presume::Small || config.ttl_ns.is_none() && !config.schema.has_local_index() {
            keeping.keeps_items = false;
        }
        return keeping;
    }
    let is_small = |recipe: &Recipe| match &recipe.file {
        Some(source) => source.file.approximate_bytes() < SMALL_FILE_BYTES,
        None => recipe.count.is_some_and(|count| count <= SMALL_COUNT),
    };
    let least_bytes = uses.iter().map(|&(workload, step)| least_bytes(step, &workload.recipe)).min().unwrap_or(0);
    let most_bytes = Units::to_write(least_bytes).bytes_written();
    let is_uneven = uses
        .iter()
        .any(|&(workload, step)| step.padding.is_some_and(|padding| padding.bounds(&workload.recipe).1 > most_bytes));
    if presume != Presume::Small
        || !config.indexes.is_empty()
        || is_uneven
        // Only its keys say how much of a preload is left to pay for.
        || uses.iter().any(|(workload, _)| workload.is_preload || is_small(&workload.recipe))
    {
        return keeping;
    }
    // Every write costs the same whatever it replaces.
    let most_keys =
        uses.iter().map(|&(workload, step)| step.distinct_keys(&workload.recipe)).fold(0, u64::saturating_add);
    let most_held_bytes = most_keys
        .saturating_mul(most_bytes.into())
        .saturating_add(config.resource.stored_bytes / config.resource.partitions);
    let tracks_growth = setting.parameters.splits && most_held_bytes > setting.parameters.partition_bytes;
    Keeping { keeps_items: false, counts_overwrites: false, tracks_growth, presumed_item_bytes: most_bytes, ..keeping }
}

fn has_rivals(uses: &[Use<'_>], is_read: bool) -> bool {
    let users = uses.iter().filter(|(workload, step)| !workload.is_preload && step.op.is_read() == is_read);
    let users: Vec<&Workload> = users.map(|&(workload, _)| workload).collect();
    let is_even = |workload: &&Workload| matches!(workload.pace, Pace::Rate { is_poisson: false, .. });
    users.iter().any(is_even) && users.iter().any(|other| other.name != users[0].name)
}

fn least_bytes(put: &Step, recipe: &Recipe) -> u32 {
    let suffix = put.attributes[put.key_positions.0].suffix.as_ref().map(|rule| &rule.shard.summary);
    let suffix_bytes = suffix.filter(|shard| shard.only.is_empty()).map_or(0, |shard| shard.separator.len() as u32 + 1);
    put.padding.map_or(0, |padding: Padding| padding.bounds(recipe).0 + suffix_bytes)
}
