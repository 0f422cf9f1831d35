//! Strategies by name: the file's own, and the built-in ones.

use super::mentions::operations;
use super::spec::{ScenarioSpec, ShardSpec, StrategySpec};
use crate::either::OneOr;
use crate::error::{Error, Result};
use crate::metrics::result::{Op, Order, SuffixSource};

/// The strategy that changes nothing.
pub(crate) const AS_WRITTEN: &str = "as-written";
const DEFAULT_SHARDS: u64 = 20;
const ORDERS: [(&str, Order); 4] = [
    ("sequential", Order::Sequential),
    ("sort-key-interleaved", Order::Interleaved),
    ("shuffled", Order::Shuffled),
    ("scan-order", Order::ByHash),
];
const SUFFIXES: [(&str, SuffixSource); 2] =
    [("random-suffix", SuffixSource::Random), ("computed-suffix", SuffixSource::Computed)];

/// A named strategy, from the file or built in. Studies change `spec` to make candidates.
#[derive(Debug, Clone)]
pub(crate) struct Strategy {
    pub name: String,
    pub spec: StrategySpec,
}

impl Strategy {
    pub fn as_written() -> Self {
        Self { name: AS_WRITTEN.to_owned(), spec: StrategySpec::default() }
    }

    pub fn shards(&self) -> &[ShardSpec] {
        self.spec.shard.as_ref().map_or(&[], OneOr::as_slice)
    }

    pub fn set_shards(&mut self, mut shards: Vec<ShardSpec>) {
        self.spec.shard = if shards.len() > 1 { Some(OneOr::List(shards)) } else { shards.pop().map(OneOr::One) };
    }
}

/// The names of the built-in strategies that are worth trying. An order needs a load to put in order.
pub(super) fn built_in_names(has_load: bool) -> impl Iterator<Item = &'static str> {
    let orders = ORDERS.into_iter().map(|(name, _)| name).filter(move |_| has_load);
    orders.chain(SUFFIXES.map(|(name, _)| name))
}

pub(super) fn by_name(scenario: &ScenarioSpec, name: &str) -> Result<StrategySpec> {
    if let Some(written) = scenario.strategies.get(name) {
        return Ok(written.clone());
    }
    let mut joined = StrategySpec::default();
    for part in name.split('+').map(str::trim) {
        let spec = scenario.strategies.get(part).cloned().map_or_else(|| built_in(scenario, part), Ok)?;
        if joined.order.is_some() && spec.order.is_some() || joined.shard.is_some() && spec.shard.is_some() {
            return Err(
                Error::new(format!("`{name}` joins two orders or two suffixes")).fix("join one order and one suffix")
            );
        }
        joined.unset.extend(spec.unset);
        joined.set.extend(spec.set);
        joined.expect.extend(spec.expect);
        (joined.order, joined.shard) = (joined.order.or(spec.order), joined.shard.or(spec.shard));
    }
    Ok(joined)
}

fn built_in(scenario: &ScenarioSpec, name: &str) -> Result<StrategySpec> {
    let order = ORDERS.iter().find(|(known, _)| *known == name).map(|&(_, order)| order);
    if order.is_some() || name == AS_WRITTEN {
        return Ok(StrategySpec { order, ..StrategySpec::default() });
    }
    let mut words = name.splitn(3, ':');
    let (word, count, from) = (words.next().unwrap_or_default(), words.next(), words.next());
    let Some(&(_, suffix)) = SUFFIXES.iter().find(|(known, _)| *known == word) else {
        let built_in = [AS_WRITTEN].into_iter().chain(built_in_names(true)).map(str::to_owned);
        return Err(Error::unknown("strategy", name, scenario.strategies.keys().cloned().chain(built_in)));
    };
    let count = count.map_or(Some(DEFAULT_SHARDS), |count| count.parse().ok()).filter(|&count| count > 0);
    if count.is_none() || from.is_some_and(|from| from.is_empty() || suffix == SuffixSource::Random) {
        return Err(Error::new(format!("`{name}` is not a strategy"))
            .fix("write random-suffix[:N] or computed-suffix[:N[:FIELD]], with N from 1"));
    }
    let shard = |table: &String| {
        // Which keys are sharded is part of the design, so it outlives a change of suffix.
        let mut written = scenario.tables[table].shard.iter().flat_map(OneOr::as_slice);
        let written = written.find(|shard| shard.on.as_ref().is_none_or(|on| on == table));
        let ShardSpec { only, separator, .. } = written.cloned().unwrap_or_default();
        let from = from.map(str::to_owned);
        ShardSpec { suffix, count, separator, on: Some(table.clone()), only, from, ..ShardSpec::default() }
    };
    let shard = match &tables_to_shard(scenario)[..] {
        [table] => OneOr::One(shard(table)),
        tables => OneOr::List(tables.iter().copied().map(shard).collect()),
    };
    Ok(StrategySpec { shard: Some(shard), ..StrategySpec::default() })
}

/// The tables that are written while the clock runs, or else all of them.
fn tables_to_shard(scenario: &ScenarioSpec) -> Vec<&String> {
    let timed = || scenario.workloads.values().filter(|workload| workload.preload != Some(true)).flat_map(operations);
    let is_written = |name: &&String| {
        timed().any(|(op, table)| {
            matches!(op.op, Op::Put | Op::Update | Op::Delete) && table.is_none_or(|table| table == *name)
        })
    };
    let written: Vec<&String> = scenario.tables.keys().filter(is_written).collect();
    if written.is_empty() { scenario.tables.keys().collect() } else { written }
}
