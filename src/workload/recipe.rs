//! What a workload's rows hold, and how each value is drawn and spelt.

use super::format::Format;
use super::rows::{NUMBER_SLOT, Row};
use super::template::Template;
use super::zipf::Zipf;
use super::{Grown, Likelihood, Turnover};
use crate::engine::limits::ITEM_BYTES;
use crate::error::{Error, Result};
use crate::files::RowFile;
use crate::quantity::Size;
use crate::random::{Generator, below, next};
use rand::SeedableRng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;
use std::sync::Arc;

/// How a slot gets its value.
#[derive(Debug, Clone)]
pub(crate) enum Draw {
    /// Left for someone else to fill: the operation's number, a file's line, a shard, a value under `each`.
    Blank,
    /// From `least`, `count` values.
    Uniform {
        least: u64,
        count: u64,
    },
    Zipf(Arc<Zipf>),
    /// A position among names. With `others`, the last weight is shared evenly by that many positions.
    Weighted {
        weights: Arc<WeightedAliasIndex<f64>>,
        named: u64,
        others: u64,
    },
    Sequence {
        count: Option<u64>,
        per: Option<usize>,
    },
    /// Random bits, different for every operation.
    Bits,
    Bucket {
        of: usize,
        size: u64,
    },
    Time {
        offset_ns: i64,
    },
    Turnover(Turnover),
    Grown(Arc<Grown>),
    /// The bytes in the size that a template gives, such as `2500` or `4KB`; 0 where it has an empty cell.
    Size(Template),
    /// The next of the file's wanted columns.
    Column,
    /// This slot of the row picked.
    Picked(usize),
}

#[derive(Debug, Clone)]
pub(crate) struct Slot {
    /// Names its random stream, so that a field's values do not depend on which other fields are used.
    pub name: String,
    pub draw: Draw,
    pub format: Format,
}

#[derive(Debug, Clone)]
pub(crate) struct FileSource {
    pub file: RowFile,
    pub line_slot: usize,
    /// Where rows are stored whole: the slot for the other columns' size, and in its high half their digest.
    pub rest_slot: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PickMode {
    Random,
    /// The k-th newest is picked about 1/k as often as the newest.
    Recent,
    /// The first is picked where the bits are under this, and the others evenly.
    Skewed(u64),
    Once,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pick {
    pub workload: usize,
    pub mode: PickMode,
    pub delay_ns: u64,
    /// Everything is there from the start, so picks can be made ahead of time.
    pub is_settled: bool,
}

impl Pick {
    pub fn is_once(self) -> bool {
        self.mode == PickMode::Once
    }
}

impl PickMode {
    /// Which of `ready_count` rows to use, where `taken_count` have been used up.
    #[inline]
    pub(super) fn position(self, bits: u64, ready_count: u64, taken_count: u64) -> u64 {
        match self {
            Self::Random => below(bits, ready_count),
            Self::Recent => {
                let rank = libm::pow((ready_count + 1) as f64, bits as f64 / u64::MAX as f64) as u64;
                ready_count - rank.clamp(1, ready_count)
            }
            Self::Skewed(first_bits) if bits < first_bits => 0,
            Self::Skewed(first_bits) => {
                let others = u128::from(bits - first_bits) * u128::from(ready_count - 1);
                (1 + (others / (u128::from(u64::MAX - first_bits) + 1)) as u64).min(ready_count - 1)
            }
            Self::Once => taken_count,
        }
    }
}

/// A slot depends only on earlier ones.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub slots: Vec<Slot>,
    pub file: Option<FileSource>,
    pub pick: Option<Pick>,
    /// The number of its first row. Earlier ones were made before the run.
    pub first_number: u64,
    /// One more than the number of its last row.
    pub count: Option<u64>,
}

impl Draw {
    /// None for a field that draws no value twice.
    pub fn likelihood(&self) -> Option<Likelihood> {
        Some(match *self {
            Self::Uniform { count, .. } | Self::Sequence { count: Some(count), .. } => {
                Likelihood::Even(1.0 / count as f64)
            }
            Self::Zipf(ref zipf) => Likelihood::Zipf(zipf.clone()),
            Self::Weighted { ref weights, named, others } => {
                let weights = weights.weights();
                let total: f64 = weights.iter().sum();
                let share = |(at, weight): (u64, f64)| weight / total / if at < named { 1.0 } else { others as f64 };
                Likelihood::Listed((0..).zip(weights).map(share).collect())
            }
            _ => return None,
        })
    }

    /// The value, where random bits and the earlier slots of its row decide it alone; otherwise 0.
    #[inline(always)]
    pub(super) fn value(&self, bits: u64, row: &[u64]) -> u64 {
        match *self {
            Self::Bits => bits,
            Self::Uniform { least, count } => least + below(bits, count),
            Self::Zipf(ref zipf) => zipf.ranker()(bits),
            Self::Turnover(ref it) => it.value_at(row[it.of], row[it.clock] as i64),
            Self::Grown(ref grown) => grown.bytes(row),
            Self::Bucket { of, size } => row[of].div_ceil(size),
            Self::Weighted { ref weights, named, others } => {
                let position = weights.sample(&mut Generator::seed_from_u64(bits)) as u64;
                if position < named { position } else { named + below(next(!bits), others) }
            }
            Self::Sequence { count, per: None } => count.map_or(row[NUMBER_SLOT], |count| row[NUMBER_SLOT] % count) + 1,
            _ => 0,
        }
    }
}

impl Recipe {
    pub fn reads_clock(&self) -> bool {
        self.slots.iter().any(|slot| matches!(slot.draw, Draw::Time { .. }))
    }

    /// Names the file and line of the row that an error is about.
    #[cold]
    pub fn locate(&self, error: Error, row: Row<'_>) -> Error {
        match &self.file {
            Some(source) => error.in_file(source.file.name()).at_line(row.values[source.line_slot]),
            None => error,
        }
    }

    /// How many values a slot can take at most, where that is known.
    pub fn value_count(&self, slot: usize) -> Option<u64> {
        Some(self.greatest(slot)? + u64::from(matches!(self.slots[slot].draw, Draw::Weighted { .. })))
    }

    /// The greatest value that a slot can take, where that is known.
    pub fn greatest(&self, slot: usize) -> Option<u64> {
        match &self.slots[slot].draw {
            Draw::Uniform { least, count } => Some(least + count - 1),
            Draw::Zipf(zipf) => Some(zipf.count()),
            Draw::Weighted { named, others, .. } => Some(named + others - 1),
            Draw::Sequence { count, .. } => count.iter().chain(&self.count).min().copied(),
            Draw::Bucket { of, size } => Some(self.greatest(*of)?.div_ceil(*size)),
            Draw::Turnover(_) | Draw::Grown(_) => None,
            Draw::Blank | Draw::Bits | Draw::Time { .. } | Draw::Size(_) | Draw::Column | Draw::Picked(_) => None,
        }
    }
}

/// The size that a template has given.
pub(super) fn item_bytes(size: &str) -> Result<u64> {
    let bytes = size.parse().or_else(|_| Size::parse(size).map(|size| size.bytes))?;
    if size.parse::<f64>().is_ok_and(|number| number.fract() != 0.0) {
        return Err(Error::new(format!("`{size}` is not a whole number of bytes"))
            .fix("remove any thousands separator, or put the unit in `size`, as in \"{kb}KB\""));
    }
    if bytes > u64::from(ITEM_BYTES) {
        return Err(Error::new(format!("an item of {bytes} bytes is over DynamoDB's limit of 400 KB"))
            .fix("check that `size` gives the bytes of one item"));
    }
    Ok(bytes)
}
