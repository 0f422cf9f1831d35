//! A page of a query, merged from what is held and the rows that each population has under the key.
//!
//! Those rows are a region, which is halved along the sort key until the part that comes first is small enough to
//! list. The halves are remembered, since a hot key is read again and again.
//!
//! To list one shard's rows is to make every shard's. So where a read only counts and prices a great many items, and a
//! suffix spreads them evenly, one sample of the rows stands in for those of each shard.

use super::population::{Origin, position_of};
use super::populations::{EFFORT_FOR_ITEM, EFFORT_FOR_REQUEST, Populations, RowId};
use super::sort_order::{Bounds, SortOrder};
use crate::digest::Digest;
use crate::engine::{Entry, Item, Listing, PageRequest, SortRange, Span, Table, join_partition_key};
use crate::plan::Assignment;
use crate::service::{Page, Returns};
use crate::workload::{Clue, Region, Template};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// A region is listed once it is expected to have no more rows than this for each shard.
const LISTED_ROWS: f64 = 40.0;
/// Parts and items remembered at most, and so the most that a region which cannot be halved may have.
const MOST_NODES: usize = 200_000;
/// One shard's page makes the items of every other shard too. The shards' readers drift apart by about this many pages,
/// and all of those are remembered, up to a limit, or each reader would make them again.
const PAGES_REMEMBERED: usize = 5;
const MOST_NODES_FOR_PAGES: usize = 1_500_000;

/// With this many rows in each shard, chance makes two shards' counts differ by about 1%.
const FEWEST_ROWS_STOOD_FOR: f64 = 20_000.0;

/// Some of one population's rows under a key, or one of them.
#[derive(Debug)]
struct Node {
    population: usize,
    kind: Kind,
    /// It has been found to have no item left.
    is_spent: Cell<bool>,
    /// It is of the sample that stands in for every shard.
    is_stand_in: bool,
}

#[derive(Debug)]
enum Kind {
    /// Its children are the real ones, and then those that stand in.
    Part {
        region: Region,
        bounds: Bounds,
        children: [RefCell<Option<Vec<Rc<Node>>>>; 2],
    },
    Item(Made),
}

#[derive(Debug)]
struct Made {
    number: u64,
    item: Item,
    partition: Vec<u8>,
    sort: Vec<u8>,
    entry_bytes: u32,
    is_checked: Cell<bool>,
}

impl Node {
    fn new(population: usize, kind: Kind, is_stand_in: bool) -> Rc<Self> {
        Rc::new(Self { population, kind, is_spent: Cell::new(false), is_stand_in })
    }

    fn partition(&self) -> Option<&[u8]> {
        match &self.kind {
            Kind::Item(made) if !self.is_stand_in => Some(&made.partition),
            _ => None,
        }
    }

    fn bounds(&self) -> [&[u8]; 2] {
        match &self.kind {
            Kind::Part { bounds, .. } => [&bounds.lower, &bounds.upper],
            Kind::Item(made) => [&made.sort; 2],
        }
    }
}

/// A node that a query has yet to look at. The one that may come first is the greatest.
struct Waiting {
    node: Rc<Node>,
    descending: bool,
}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> Ordering {
        let [own, others] = [self, other].map(|it| it.node.bounds()[usize::from(it.descending)]);
        if self.descending { own.cmp(others) } else { others.cmp(own) }
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting {}

#[derive(Debug, PartialEq, Eq, Hash)]
struct RootKey {
    population: usize,
    index: Option<usize>,
    region: Region,
    late_count: u64,
}

/// What queries have worked out so far.
#[derive(Debug, Default)]
pub(super) struct Collections {
    /// By population and index.
    orders: FxHashMap<(usize, Option<usize>), SortOrder>,
    roots: FxHashMap<RootKey, Rc<Node>>,
    node_count: usize,
    most_nodes_in_a_page: usize,
}

/// One query's way through the rows under its key.
struct Reader<'a> {
    collections: &'a mut Collections,
    populations: &'a mut Populations,
    engine: &'a Table,
    now_ns: u64,
    index: Option<usize>,
    partition: &'a [u8],
    /// What is left of the query's range.
    range: SortRange,
    /// The whole of it, if it is read to its end and no item is looked at.
    counted_range: Option<&'a SortRange>,
    descending: bool,
    waiting: BinaryHeap<Waiting>,
}

impl Collections {
    /// As [`EstimatedItems::list`](crate::service::EstimatedItems::list).
    pub fn list(
        &mut self,
        populations: &mut Populations,
        now_ns: u64,
        page @ Page { request, .. }: &Page<'_>,
        engine: &Table,
        listing: &mut Listing,
    ) -> bool {
        let &Span::Collection { hash, ref range, descending } = &request.span else { return false };
        if self.node_count > (PAGES_REMEMBERED * self.most_nodes_in_a_page).clamp(MOST_NODES, MOST_NODES_FOR_PAGES) {
            self.roots.clear();
            self.node_count = 0;
        }
        populations.earn_effort(EFFORT_FOR_REQUEST);
        let key = (page.partition_key)();
        let key = Vec::from_iter(key.iter().map(Vec::as_slice).take(engine.schema.keys_of(request.index).0.len()));
        let nodes_before = self.node_count;
        let mut reader = Reader {
            collections: self,
            populations,
            engine,
            now_ns,
            index: request.index,
            partition: &join_partition_key(&key),
            range: range.after(request.after.as_ref(), descending),
            counted_range: Some(range).filter(|_| page.returns == Returns::Nothing && page.wanted > u64::MAX / 2),
            descending,
            waiting: BinaryHeap::new(),
        };
        (0..reader.populations.all.len()).for_each(|at| reader.start(at, &key));
        let Some(first) = reader.next() else { return false };
        merge(std::iter::once(first).chain(reader), hash, request, engine, listing);
        self.most_nodes_in_a_page = self.most_nodes_in_a_page.max(self.node_count - nodes_before);
        true
    }
}

/// Lists a page of these items and of those that are held.
fn merge(
    made: impl Iterator<Item = Rc<Node>>,
    hash: u128,
    request: &PageRequest,
    engine: &Table,
    listing: &mut Listing,
) {
    let descending = matches!(request.span, Span::Collection { descending: true, .. });
    let mut held: Vec<Entry<'_>> = Vec::new();
    engine.pager().read_page(request, |_, entry, _| held.push(entry));
    let mut held = held.into_iter().peekable();
    let mut made = made.peekable();
    let (mut count, mut bytes) = (0, 0);
    listing.clear();
    while !request.is_filled_by(count, bytes) {
        let next = made.peek().cloned();
        let next = next.as_ref().and_then(|node| if let Kind::Item(next) = &node.kind { Some(next) } else { None });
        let is_first = |entry: &Entry<'_>| next.is_none_or(|next| (entry.sort()[..] < next.sort[..]) != descending);
        let mut push = |sort: &[u8], item, entry_bytes: u32| {
            listing.push(hash, sort, item, entry_bytes);
            count += 1;
            bytes += u64::from(entry_bytes + if request.fetches_items { item.size_bytes() } else { 0 });
        };
        if let Some(entry) = held.next_if(is_first) {
            let item = if request.fetches_items { engine.pager().item_behind(entry) } else { entry.item() };
            push(&entry.sort(), item, entry.size_bytes());
        } else {
            let Some(next) = next else { break };
            push(&next.sort, next.item.view(), next.entry_bytes);
            made.next();
        }
    }
}

impl Reader<'_> {
    fn start(&mut self, at: usize, key: &[&[u8]]) {
        let (population, index) = (&mut self.populations.all[at], self.index);
        let (partition_keys, sort_keys) = self.engine.schema.keys_of(index);
        if !population.is_in(&self.engine.schema, index) {
            return;
        }
        let Some(mut clues) = population.clues_in(partition_keys.iter().zip(key.iter().copied())) else { return };
        let sort_templates = sort_keys.iter().filter_map(|key| population.attribute(&key.name)?.value.template());
        clues.extend(sort_templates.flat_map(Template::conditions).map(|(slot, value)| (slot, Clue::Value(value))));
        let order = || SortOrder::new(population, sort_keys, index.is_some());
        self.collections.orders.entry((at, index)).or_insert_with(order);
        let first = population.numbers.start.max(population.first_shown[position_of(index)]);
        let late_count = population.late_count;
        for region in population.select(&clues, Region::new(first..population.numbers.end)) {
            let key = RootKey { population: at, index, region, late_count };
            let root = self.collections.roots.get(&key).cloned().unwrap_or_else(|| {
                let root = self.part(at, key.region.clone(), false);
                self.collections.roots.insert(key, root.clone());
                root
            });
            self.wait_for(&root);
        }
    }

    fn part(&mut self, at: usize, region: Region, is_stand_in: bool) -> Rc<Node> {
        let bounds = self.collections.orders[&(at, self.index)].bounds(&mut self.populations.all[at], &region);
        self.collections.node_count += 1;
        Node::new(at, Kind::Part { region, bounds, children: Default::default() }, is_stand_in)
    }

    fn key_attributes(&self, at: usize) -> impl Iterator<Item = &Assignment> {
        let population = &self.populations.all[at];
        self.engine.schema.keys_of(self.index).0.iter().filter_map(|key| population.attribute(&key.name))
    }

    fn shard_count(&self, at: usize) -> f64 {
        self.key_attributes(at).map(|it| it.shard_count() as f64).product()
    }

    fn may_stand_in(&self, at: usize, region: &Region, bounds: &Bounds) -> bool {
        let population = &self.populations.all[at];
        let is_inside = |range: &SortRange| {
            bounds.lower[..] >= range.lower[..] && range.upper.as_deref().is_none_or(|end| &bounds.upper[..] < end)
        };
        let mut suffixes = self.key_attributes(at).filter_map(|it| it.suffix.as_ref()).peekable();
        self.counted_range.is_some_and(is_inside)
            && suffixes.peek().is_some()
            && suffixes.all(|rule| rule.spreads_evenly(&population.rows.recipe))
            && population.has_unique_keys
            && region.expected_count() >= FEWEST_ROWS_STOOD_FOR * self.shard_count(at)
    }

    /// Of a part's children, which may be the items of many shards.
    fn under_key<'n>(&self, children: &'n [Rc<Node>]) -> &'n [Rc<Node>] {
        let rest = &children[children.partition_point(|it| it.partition().is_some_and(|own| own < self.partition))..];
        &rest[..rest.partition_point(|it| it.partition().is_none_or(|own| own == self.partition))]
    }

    fn wait_for(&mut self, node: &Rc<Node>) {
        let [lower, upper] = node.bounds();
        if upper >= &self.range.lower[..] && self.range.upper.as_deref().is_none_or(|end| lower < end) {
            self.waiting.push(Waiting { node: node.clone(), descending: self.descending });
        }
    }

    /// A part's halves, or else its items in the order of their partition keys.
    fn children(&mut self, at: usize, region: &Region, bounds: &Bounds, are_stand_ins: bool) -> Vec<Rc<Node>> {
        let (population, schema) = (&self.populations.all[at], &self.engine.schema);
        let shard_count = self.shard_count(at);
        let is_large = region.expected_count() > LISTED_ROWS * shard_count.min(1000.0);
        if let Some(mut halves) = is_large.then(|| bounds.leader.halves(population, region)).flatten() {
            halves.iter_mut().for_each(|half| population.trim(half));
            self.populations.spend_effort(at, 1.0);
            return halves
                .into_iter()
                .filter(|half| !half.numbers.is_empty())
                .map(|half| self.part(at, half, are_stand_ins))
                .collect();
        }
        let rows = region.expected_count() / if are_stand_ins { shard_count } else { 1.0 };
        if !self.populations.spend_effort(at, if rows > MOST_NODES as f64 { f64::INFINITY } else { rows }) {
            return Vec::new();
        }
        let (population, order) = (&mut self.populations.all[at], &self.collections.orders[&(at, self.index)]);
        let make = |number| {
            let tie = population.has(number).then(|| population.shuffle.position_of(number))?;
            // A sample of these rows has been checked, or else the run has written them.
            let item = population.make(number).ok()?;
            let made = Made {
                number,
                entry_bytes: schema.bytes_in(self.index, item)?,
                partition: schema.partition_bytes(self.index, item).into_owned(),
                sort: order.sort_bytes(item, tie),
                item: item.to_item(),
                is_checked: Cell::new(false),
            };
            Some(Node::new(at, Kind::Item(made), are_stand_ins))
        };
        // Parts are all of one size, so each rounds its count by a chance of its own.
        let chance = || Digest::of(&bounds.lower).short() as f64 / u64::MAX as f64;
        let numbers = match are_stand_ins {
            true => region.newest_first().take((rows + chance()) as usize).collect(),
            false => region.rows(),
        };
        let mut items: Vec<Rc<Node>> = numbers.into_iter().filter_map(make).collect();
        items.sort_by(|a, b| a.partition().cmp(&b.partition()));
        self.collections.node_count += items.len();
        items
    }
}

impl Iterator for Reader<'_> {
    type Item = Rc<Node>;

    fn next(&mut self) -> Option<Rc<Node>> {
        loop {
            let node = self.waiting.pop().filter(|_| self.populations.gave_up_on.is_none())?.node;
            let (at, population) = (node.population, &self.populations.all[node.population]);
            let first = population.numbers_at(self.now_ns).start;
            match &node.kind {
                Kind::Item(Made { number, item, is_checked, .. }) => {
                    let row = RowId { population: at, number: *number };
                    let is_stored = population.origin == Origin::Stored;
                    if row.number >= first
                        && population.has(row.number)
                        && (is_checked.replace(true)
                            || !self.populations.is_replaced(row, item.view(), Some(self.engine)))
                    {
                        self.populations.earn_effort(EFFORT_FOR_ITEM);
                        self.populations.has_shown_stored |= is_stored;
                        return Some(node);
                    }
                    node.is_spent.set(true);
                }
                Kind::Part { region, .. } if region.numbers.end <= first => node.is_spent.set(true),
                Kind::Part { region, bounds, children } => {
                    let are_stand_ins = node.is_stand_in || self.may_stand_in(at, region, bounds);
                    let mut children = children[usize::from(are_stand_ins)].borrow_mut();
                    let children = children.get_or_insert_with(|| self.children(at, region, bounds, are_stand_ins));
                    if self.under_key(children).iter().any(|child| child.is_spent.get()) {
                        children.retain(|child| !child.is_spent.get());
                    }
                    self.under_key(children).iter().for_each(|child| self.wait_for(child));
                    node.is_spent.set(children.is_empty() && are_stand_ins == node.is_stand_in);
                }
            }
        }
    }
}
