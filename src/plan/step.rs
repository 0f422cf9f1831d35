//! An operation as the application's code has it: written once, against the unsharded key.

use super::shard::{Shard, SuffixFunction, SuffixKind};
use crate::engine::limits::{ITEM_BYTES, PAGE_BYTES, PARTITION_KEY_BYTES};
use crate::engine::{Comparison, Condition, Retention, TableSchema};
pub(crate) use crate::metrics::result::Op;
use crate::workload::{Draw, Recipe, Template, TimeFormat, ValueTemplate};
use std::ops::Range;
use std::sync::Arc;

/// Whether the caller can tell which shard it wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Knowledge {
    Known,
    /// It must try them all.
    Unknown,
    /// It came with the item that an earlier read returned.
    Inherited,
}

/// What a computed suffix is worked out from: a template's text, less some bytes at each end.
#[derive(Debug, Clone)]
pub(crate) struct SuffixInput {
    pub template: Template,
    pub trim: (usize, usize),
    pub form: ValueForm,
}

/// How that text becomes the value. An application has the value, and cannot tell how it was spelt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ValueForm {
    Text,
    /// The plain form that DynamoDB returns: `1.50` is `1.5`.
    Number,
    /// A lone binary cell is its bytes, and not their Base64.
    Binary,
    /// Whichever of those a lone cell's own type is.
    OfCell,
}

#[derive(Debug, Clone)]
pub(crate) struct SuffixRule {
    pub shard: Arc<Shard>,
    pub knowledge: Knowledge,
    /// None for a random suffix.
    pub input: Option<SuffixInput>,
    /// Keeps the random suffixes of one operation apart.
    pub salt: u64,
    /// Where the shard is kept in the row, once it has been worked out ahead of time.
    pub slot: Option<usize>,
}

impl SuffixRule {
    /// Whether every key's items are shared among all its shards by chance alone.
    pub fn spreads_evenly(&self, recipe: &Recipe) -> bool {
        let mut slots = self.input.iter().flat_map(|input| input.template.slots());
        self.shard.summary.only.is_empty()
            && match self.shard.kind {
                SuffixKind::Random { .. } => true,
                SuffixKind::Computed { function: SuffixFunction::Hash, .. } => {
                    slots.any(|slot| matches!(recipe.slots[slot].draw, Draw::Bits))
                }
                _ => false,
            }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    pub name: String,
    pub value: ValueTemplate,
    pub suffix: Option<SuffixRule>,
}

impl Assignment {
    pub fn is_conditional(&self) -> bool {
        self.value.template().is_some_and(|template| template.conditions().next().is_some())
    }

    pub fn rule_if(&self, knowledge: Knowledge) -> Option<&SuffixRule> {
        self.suffix.as_ref().filter(|rule| rule.knowledge == knowledge)
    }
}

/// The size to pad an item to, before any suffix.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Padding {
    To(u32),
    ToSlot(usize),
}

#[derive(Debug, Clone)]
pub(crate) struct SortPlan {
    pub comparison: Comparison,
    /// A single bound stands twice.
    pub bounds: [Assignment; 2],
}

#[derive(Debug, Clone)]
pub(crate) enum FilterTest {
    Equal(Assignment),
    Exists(String, bool),
}

/// The values that one field takes in turn.
#[derive(Debug, Clone)]
pub(crate) enum Each {
    Periods { slot: usize, count: u64, format: TimeFormat },
    Values { slot: usize, values: Vec<u64> },
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    pub op: Op,
    pub table: usize,
    pub index: Option<usize>,
    /// A put's item or another operation's key, in name order. For a query, the partition key and then any leading
    /// sort attributes, in key order.
    pub attributes: Vec<Assignment>,
    /// Where the table's partition key and sort key are in `attributes`.
    pub key_positions: (usize, Option<usize>),
    /// Its place among all the steps of its workload.
    pub number: usize,
    pub retention: Retention,
    /// The attributes that it writes and that nothing looks at.
    pub opaque: Vec<String>,
    pub padding: Option<Padding>,
    /// Where a whole row's other columns are summed up.
    pub rest_slot: Option<usize>,
    /// Every item is valid and comes to its padded size, so it need not be built to be measured.
    pub has_plain_size: bool,
    pub set: Vec<Assignment>,
    pub remove: Vec<String>,
    /// Added to the item by an update.
    pub grow_bytes: u32,
    /// It is sent for a stream's record, as a follow-up is for an item that was read.
    pub reads_record: bool,
    pub condition: Option<Condition>,
    /// The write is a conflict if its item has been written since the operation read it.
    pub is_if_unchanged: bool,
    pub sort: Option<SortPlan>,
    pub filter: Vec<FilterTest>,
    pub each: Vec<Each>,
    pub limit: Option<u64>,
    pub page_size: Option<u64>,
    pub descending: bool,
    pub consistent: bool,
    pub fetches_items: bool,
    /// The segments to read, and how many there are.
    pub segments: (Range<u64>, u64),
    pub parallel: Option<u64>,
    pub batch: Option<usize>,
    pub actions: Vec<Step>,
    pub then: Option<Box<Step>>,
    /// Under `then`, where one operation may have many of these: the slots that are drawn afresh for each.
    pub fresh_slots: Range<usize>,
    /// Under `then`: the attributes that an item must have to be followed up.
    pub needs: Vec<String>,
    /// Under `then`: the shards whose suffix must come off the item before it is used.
    pub strips: Vec<Arc<Shard>>,
    /// Under the `then` of a write: it has the same key, and so knows the suffix that was written.
    pub reuses_key: bool,
}

impl Padding {
    pub fn bounds(self, recipe: &Recipe) -> (u32, u32) {
        match self {
            Self::To(bytes) => (bytes, bytes),
            Self::ToSlot(slot) => match recipe.slots[slot].draw {
                Draw::Uniform { least, count } => (least as u32, (least + count - 1) as u32),
                _ => (0, ITEM_BYTES),
            },
        }
    }
}

impl Each {
    pub fn count(&self) -> u64 {
        match self {
            Self::Periods { count, .. } => *count,
            Self::Values { values, .. } => values.len() as u64,
        }
    }
}

impl Step {
    pub fn find_key(&mut self, schema: &TableSchema) {
        let mut positions =
            schema.keys().filter_map(|key| self.attributes.iter().position(|attribute| attribute.name == key.name));
        self.key_positions = (positions.next().unwrap_or(0), positions.next());
    }

    /// Whether every item that this put can make has a valid sort key, and attributes within its `size`.
    pub fn always_fits_its_padding(&self, recipe: &Recipe, schema: &TableSchema) -> bool {
        let Some((least_bytes, most_bytes)) = self.padding.map(|padding| padding.bounds(recipe)) else { return false };
        let bounds = |attribute: &Assignment| attribute.value.length_bounds(|slot| recipe.greatest(slot));
        let natural_bytes: Option<usize> =
            self.attributes.iter().map(|attribute| Some(attribute.name.len() + bounds(attribute).1?)).sum();
        let is_sort_valid = self.key_positions.1.zip(schema.sort_key.as_ref()).is_none_or(|(position, key)| {
            let (least, most) = bounds(&self.attributes[position]);
            least > 0 && most.is_some_and(|most| most <= key.most_bytes())
        });
        let has_room_for_suffix = most_bytes + PARTITION_KEY_BYTES as u32 <= ITEM_BYTES;
        is_sort_valid
            && has_room_for_suffix
            && self.rest_slot.is_none()
            && natural_bytes.is_some_and(|bytes| bytes <= least_bytes as usize)
    }

    /// Whether it cannot tell which shard holds its key.
    pub fn fans_out(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.rule_if(Knowledge::Unknown).is_some())
    }

    /// The items to ask of each of so many shards at a time, where that is less than its limit.
    pub fn short_page(&self, shard_count: u64) -> Option<u64> {
        let mut rules = self.attributes.iter().filter_map(|attribute| attribute.rule_if(Knowledge::Unknown));
        self.limit
            .filter(|_| rules.any(|rule| rule.shard.has_short_pages))
            .map(|it| it.saturating_mul(2).div_ceil(shard_count))
    }

    pub fn combinations(&self) -> u64 {
        self.each.iter().fold(1, |product, each| product.saturating_mul(each.count()))
    }

    /// Where a query reads a time field's values one after another until its limit is met: how many there are.
    pub fn periods_in_turn(&self) -> Option<u64> {
        let is_in_turn = self.op == Op::Query && self.parallel == Some(1) && self.limit.is_some();
        self.each.iter().find(|each| is_in_turn && matches!(each, Each::Periods { .. })).map(Each::count)
    }

    /// Every combination, or just those of the period that is read in this turn, in the query's direction.
    pub fn combinations_of(&self, turn: Option<u64>) -> impl Iterator<Item = u32> {
        let (stride, count, digit) = match turn.zip(self.periods_in_turn()) {
            None => (1, 1, 0),
            Some((turn, count)) => {
                let before = self.each.iter().take_while(|each| !matches!(each, Each::Periods { .. }));
                (before.map(Each::count).product(), count, if self.descending { turn } else { count - 1 - turn })
            }
        };
        (0..self.combinations() / count)
            .map(move |rest| ((rest / stride * count + digit) * stride + rest % stride) as u32)
    }

    /// The keys or segments that one operation covers at most, counting a suffix with no fixed count as one.
    pub fn breadth(&self) -> u64 {
        let shards =
            self.attributes.iter().filter_map(|attribute| attribute.rule_if(Knowledge::Unknown)?.shard.count());
        let segments = (self.segments.0.end - self.segments.0.start).max(1);
        shards.chain([segments]).fold(self.combinations(), u64::saturating_mul)
    }

    /// Whether it addresses exactly one item, by a key that its row alone decides.
    pub fn has_one_key(&self) -> bool {
        matches!(self.op, Op::Put | Op::Update | Op::Delete | Op::Get) && self.has_one_address()
    }

    /// Whether it is a query of exactly one collection, by a key that its row alone decides.
    pub fn has_one_collection(&self) -> bool {
        self.op == Op::Query && self.has_one_address()
    }

    fn has_one_address(&self) -> bool {
        !self.fans_out() && self.each.is_empty() && !self.reads_record
    }

    /// Whether one request, or one part of a batch, is all of it. Twice the table's largest item so far leaves room for
    /// any that is written while a query waits to be retried.
    #[inline]
    pub fn is_one_request(&self, largest_item_bytes: u32) -> bool {
        let is_one_transaction = !self.actions.is_empty() && !self.actions.iter().any(Self::fans_out);
        let is_one_page = || self.has_one_collection() && !self.may_need_pages(2 * largest_item_bytes);
        self.then.is_none() && (self.has_one_key() || is_one_transaction || is_one_page())
    }

    /// Whether one page may fall short of a query's limit.
    #[inline]
    pub fn may_need_pages(&self, largest_item_bytes: u32) -> bool {
        let Some(limit) = self.limit else { return true };
        // A local index that fetches items counts each twice towards a page.
        let most_bytes = limit.saturating_mul(u64::from(largest_item_bytes) << u8::from(self.fetches_items));
        self.page_size.is_some_and(|size| size < limit) || !self.filter.is_empty() || most_bytes >= PAGE_BYTES
    }

    /// The table's partition key, and then its sort key, of a step that addresses one item.
    pub fn key_attributes(&self) -> impl Iterator<Item = &Assignment> {
        [Some(self.key_positions.0), self.key_positions.1]
            .into_iter()
            .flatten()
            .filter_map(|position| self.attributes.get(position))
    }

    /// The attributes that it stores.
    pub fn written(&self) -> &[Assignment] {
        if self.op == Op::Put { &self.attributes } else { &self.set }
    }

    /// A transaction's actions, or else the step itself.
    pub fn actions_or_self(&self) -> &[Step] {
        if self.actions.is_empty() { std::slice::from_ref(self) } else { &self.actions }
    }

    /// Visits itself, its actions and its follow-ups.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Step)) {
        visit(self);
        self.actions.iter_mut().chain(self.then.as_deref_mut()).for_each(|step| step.visit_mut(visit));
    }

    /// Every step that addresses a table, follow-ups included.
    pub fn all(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(Some(self), |step| step.then.as_deref()).flat_map(Step::actions_or_self)
    }
}
