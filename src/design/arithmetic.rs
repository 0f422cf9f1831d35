//! Roughly what a key costs to keep and to read. It only decides which designs are simulated, and no user sees it.

use super::key::{Access, Key, Kind, fan_out};
use super::model::{Action, Entity, Model, Pattern, Values, chance_of_same};
use crate::engine::Units;
use crate::engine::limits::{BATCH_GET_KEYS, PAGE_BYTES, STORED_OVERHEAD_BYTES};
use crate::quantity::{GB_BYTES, MONTH_S};

/// An entry that has the table's key and the index's.
const KEYS_BYTES: u64 = 120;
/// What a partition serves of writes and of reads, less a margin.
const SAFE_UNITS_PER_S: [f64; 2] = [750.0, 2250.0];
/// Two shards may land on one partition.
const SHARDS_PER_PARTITION: f64 = 2.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    pub month_usd: f64,
    /// For one operation of each read.
    pub requests: f64,
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let add = |a: Self, b: Self| Self { month_usd: a.month_usd + b.month_usd, requests: a.requests + b.requests };
        costs.fold(Self::default(), add)
    }
}

pub(super) struct Arithmetic<'a> {
    model: &'a Model,
    number: usize,
    entity: &'a Entity,
}

impl<'a> Arithmetic<'a> {
    pub fn of(model: &'a Model, number: usize) -> Self {
        Self { model, number, entity: &model.entities[number] }
    }

    fn patterns(&self) -> impl Iterator<Item = &'a Pattern> {
        self.model.patterns_of(self.number).map(|it| it.1)
    }

    /// Its writes and its storage.
    pub fn upkeep(&self, key: &Key) -> Cost {
        let units_per_s: f64 = self.patterns().map(|it| it.mean_per_s * self.write_units(key, it)).sum();
        let items = self.entity.count as f64 * self.share_in(key, None);
        let gb = items * (self.entry_bytes(key) + STORED_OVERHEAD_BYTES) as f64 / GB_BYTES;
        let month_usd = units_per_s * self.model.usd_per_unit[0] * MONTH_S + gb * self.model.usd_per_gb_month;
        Cost { month_usd, requests: 0.0 }
    }

    /// What a pattern pays to find its items.
    pub fn finding(&self, key: &Key, access: &Access, pattern: &Pattern) -> Cost {
        let items = self.items(pattern);
        let (mut units, mut requests) = self.query(key, access, pattern);
        let shard_count = (SHARDS_PER_PARTITION * self.load_with(key, [(pattern, units)])).ceil();
        if !access.is_direct && shard_count > SHARDS_PER_PARTITION {
            let times = 1.0 + self.top_share(&key.partition, &access.each) * (shard_count - 1.0);
            (units, requests) = (units * times, requests * times + 1.0);
        }
        let own = (key.kind == Kind::KeysOnly && pattern.wants_items()).then_some(self.number);
        for fetched in own.into_iter().chain(self.model.fetched_by(pattern).map(|it| it.1)) {
            units += items * read_units(self.model.item_bytes(fetched) as f64, pattern);
            requests += (items / BATCH_GET_KEYS as f64).ceil();
        }
        if pattern.action == Action::Create {
            let copied = self.entity.copies.iter().filter_map(|&it| self.entity.attributes[it].target());
            units += copied.map(|it| read_units(self.model.item_bytes(it) as f64, pattern)).sum::<f64>();
        }
        let month_usd = pattern.mean_per_s * units * self.model.usd_per_unit[1] * MONTH_S;
        Cost { month_usd, requests: if pattern.wants_items() { requests } else { 0.0 } }
    }

    /// What its busiest partition key is asked for, over what is safe, with these patterns on it.
    pub fn load<'p>(&self, key: &Key, patterns: impl Iterator<Item = &'p Pattern>) -> f64 {
        let with_units = |pattern| Some((pattern, self.query(key, &key.access(self.entity, pattern)?, pattern).0));
        self.load_with(key, patterns.filter_map(with_units))
    }

    fn load_with<'p>(&self, key: &Key, readers: impl IntoIterator<Item = (&'p Pattern, f64)>) -> f64 {
        let top_share = self.top_share(&key.partition, &[]);
        let of = |pattern: &Pattern, units: f64| {
            pattern.peak_per_s * units * pattern.top_share.unwrap_or(0.0).max(top_share)
        };
        let writes: f64 = self.patterns().map(|it| of(it, self.write_units(key, it))).sum();
        let reads: f64 = readers.into_iter().map(|(pattern, units)| of(pattern, units)).sum();
        (writes / SAFE_UNITS_PER_S[0]).max(reads / SAFE_UNITS_PER_S[1])
    }

    /// The units and the requests that one operation takes of the key itself.
    fn query(&self, key: &Key, access: &Access, pattern: &Pattern) -> (f64, f64) {
        if access.is_direct && pattern.action != Action::Get {
            return (0.0, 0.0);
        }
        let (matches, width) = (self.matches(pattern), fan_out(self.entity, &access.each) as f64);
        let bytes =
            (matches / width).min(pattern.limit.map_or(f64::MAX, |it| it as f64)) * self.entry_bytes(key) as f64;
        (width * read_units(bytes, pattern), width * (bytes / PAGE_BYTES as f64).ceil().max(1.0))
    }

    /// The mean that one operation reaches.
    pub fn items(&self, pattern: &Pattern) -> f64 {
        self.matches(pattern).min(pattern.limit.map_or(f64::MAX, |it| it as f64))
    }

    /// As [`Self::items`], under the busiest key.
    pub fn most_items(&self, pattern: &Pattern) -> f64 {
        let most = self.matches_with(pattern, self.top_share(&pattern.by, &[]));
        most.min(pattern.limit.map_or(f64::MAX, |it| it as f64))
    }

    /// Under the busiest partition key.
    pub fn largest_collection_bytes(&self, key: &Key) -> f64 {
        self.entity.count as f64 * self.top_share(&key.partition, &[]) * self.entry_bytes(key) as f64
    }

    fn matches(&self, pattern: &Pattern) -> f64 {
        // The chance that an item has the value that was drawn.
        let agreement = |&attribute: &usize| match &self.entity.attributes[attribute].values {
            &Values::Numbered { count, top_share, .. } => {
                let asked_share =
                    if pattern.refreshes.is_some() { pattern.top_share.unwrap_or(0.0) } else { top_share };
                top_share * asked_share + (1.0 - top_share * asked_share) / count as f64
            }
            Values::Choice(names) => chance_of_same(names),
            Values::Time | Values::Unique => 1.0 / self.entity.count as f64,
        };
        self.matches_with(pattern, pattern.by.iter().map(agreement).product())
    }

    fn matches_with(&self, pattern: &Pattern, share_by: f64) -> f64 {
        if pattern.action != Action::List {
            return 1.0;
        }
        let asked = Key {
            kind: Kind::Global,
            partition: pattern.by.clone(),
            sort: Vec::from_iter(pattern.order),
            only: pattern.fixed.clone(),
        };
        let recent_share = pattern.within_ns.map_or(1.0, |ns| (ns as f64 / self.entity.over_ns as f64).min(1.0));
        self.entity.count as f64 * share_by * self.share_in(&asked, None) * recent_share
    }

    /// The share of items that have the commonest values of these attributes, less those left `open`.
    fn top_share(&self, attributes: &[usize], open: &[usize]) -> f64 {
        let of = |&attribute: &usize| match &self.entity.attributes[attribute].values {
            Values::Numbered { top_share, .. } => *top_share,
            Values::Choice(names) => names.iter().map(|it| it.1).fold(0.0, f64::max),
            Values::Time | Values::Unique => 1.0 / self.entity.count as f64,
        };
        attributes.iter().filter(|it| !open.contains(it)).map(of).product()
    }

    /// The share of items that are under a key, as they are stored or once a `writer` has written them.
    fn share_in(&self, key: &Key, writer: Option<&Pattern>) -> f64 {
        let given = writer.map_or(&[][..], |it| &it.set);
        let of_value = |(attribute, value): &(usize, String)| match &self.entity.attributes[*attribute].values {
            Values::Choice(names) => match writer.and_then(|it| it.values_written(*attribute)) {
                Some(values) => f64::from(values.contains(value)) / values.len() as f64,
                None => names.iter().filter(|it| it.0 == *value).map(|it| it.1).sum(),
            },
            &Values::Numbered { count, .. } if value != "1" => 1.0 / count as f64,
            _ => self.top_share(&[*attribute], &[]),
        };
        let optional = key.attributes().into_iter().filter(|it| !given.contains(it));
        optional.map(|it| self.entity.attributes[it].present_share).chain(key.only.iter().map(of_value)).product()
    }

    fn entry_bytes(&self, key: &Key) -> u64 {
        self.model.item_bytes(self.number).min(if key.kind == Kind::KeysOnly { KEYS_BYTES } else { u64::MAX })
    }

    /// What one operation takes of a key's write capacity.
    fn write_units(&self, key: &Key, pattern: &Pattern) -> f64 {
        let (share, attributes) = (self.share_in(key, None), key.attributes());
        let entries = match pattern.action {
            Action::Create if attributes.iter().any(|&it| self.entity.attributes[it].is_optional()) => 0.0,
            Action::Create => self.share_in(key, Some(pattern)),
            Action::Delete => share,
            Action::Update if pattern.set.iter().any(|it| attributes.contains(it)) => {
                share + self.share_in(key, Some(pattern))
            }
            _ if key.kind == Kind::KeysOnly || pattern.wants_items() => 0.0,
            _ => share * self.items(pattern),
        };
        entries * Units::to_write(self.entry_bytes(key) as u32).as_f64()
    }
}

fn read_units(bytes: f64, pattern: &Pattern) -> f64 {
    Units::to_read(bytes.ceil() as u64, pattern.is_strong).as_f64()
}
