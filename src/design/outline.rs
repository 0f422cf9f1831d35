//! Whole designs: the best by arithmetic, and the alternatives that are worth a simulation.

use super::arithmetic::{Arithmetic, Cost};
use super::key::{Key, Kind};
use super::layout::{self, Layout};
use super::model::{Action, Model, Pattern};
use super::rank::{AS_CHEAP, Score, best_first};
use crate::engine::limits::{GLOBAL_INDEXES, ITEM_BYTES};
use crate::error::{Error, Result};
use crate::format::whole;
use indexmap::{IndexMap, IndexSet};

/// Partly made designs that are kept, of the simplest and again of the cheapest.
const BEAM_WIDTH: usize = 32;
/// The arithmetic may be this far out, so a design that it finds no dearer than this could be the best.
const DOUBT: f64 = 1.05;
const MOST_RIVALS: usize = 2;
const MOST_OBVIOUS: usize = 4;
/// An alternative that costs this many times as much would take long to simulate, and needs no simulation.
const HOPELESS: f64 = 4.0;
/// No list is simulated that returns more, nor a copy that one update must refresh in more.
const MOST_ITEMS_AT_ONCE: f64 = 100_000.0;

/// A design before its keys are spelt.
#[derive(Clone)]
pub(crate) struct Outline {
    /// With the copies that it keeps.
    pub(super) model: Model,
    /// By entity.
    pub(super) layouts: Vec<Layout>,
    pub(super) has_own_tables: bool,
}

/// What an index is to the entities that share it: its kind, and how many attributes its two keys have.
pub(super) type IndexShape = (Kind, usize, usize);

pub(crate) struct Outlines {
    /// The first is the best by arithmetic, and each other differs from it in one entity.
    pub all: Vec<Outline>,
    /// The strong reads that nothing can serve, each with a sentence. The designs serve them as eventual ones.
    pub weakened: Vec<(String, String)>,
}

impl Outlines {
    pub fn of(model: &Model) -> Result<Self> {
        check_lengths(model)?;
        let (mut model, mut weakened) = (model.clone(), Vec::new());
        for entity in 0..model.entities.len() {
            let best = layout::all(&model, entity).swap_remove(0);
            for pattern in best.unserved() {
                weakened.push((model.patterns[pattern].name.clone(), why_unserved(&model, pattern, &best)?));
                model.patterns[pattern].is_strong = false;
            }
        }
        let mut search = Search::new(model);
        let (mut best, mut rivals) = (search.best(), Vec::new());
        for (entity, attribute) in copyable(&search.model) {
            let Some(other) = search.with_copy(entity, attribute) else { continue };
            let copying = other.best();
            if best_first(vec![(false, &best), (true, &copying)], |it| it.1.score())[0].0 {
                (search, best) = (other, copying);
            }
        }
        // The other way to serve each `returns` is as obvious as any.
        for (entity, attribute) in copyable(&search.model) {
            let mut other = search.model.clone();
            let copied = std::mem::take(&mut other.entities[entity].copies);
            other.patterns.retain(|it| it.refreshes.is_none() || it.entity != entity);
            let kept = copied.iter().copied().filter(|&it| it != attribute);
            let mut wanted = kept.chain((!copied.contains(&attribute)).then_some(attribute));
            let other = wanted.try_fold(other, |model, it| model.with_copy(entity, it));
            rivals.extend(other.and_then(|model| Search::new(model).like(&best, entity)));
        }
        Ok(Self { all: search.with_alternatives(best, rivals), weakened })
    }
}

impl Outline {
    pub(crate) fn with_own_tables(&self) -> Option<Self> {
        (!self.has_own_tables && self.layouts.len() > 1).then(|| Self { has_own_tables: true, ..self.clone() })
    }

    fn score(&self) -> Score {
        score_of(&self.model, &Vec::from_iter(&self.layouts))
    }

    fn replacing(&self, entity: usize, layout: &Layout) -> Self {
        let mut other = self.clone();
        other.layouts[entity] = layout.clone();
        other.within_quota()
    }

    fn within_quota(self) -> Self {
        Self { has_own_tables: self.score().indexes > GLOBAL_INDEXES, ..self }
    }
}

pub(super) fn shape_of(model: &Model, entity: usize, key: &Key) -> IndexShape {
    let [splits_partition, splits_sort] = key.splits(model.patterns_of(entity).map(|it| it.1));
    (
        key.kind,
        if splits_partition { key.partition_attributes().len() } else { 1 },
        if splits_sort { key.sort.len() } else { 1 },
    )
}

/// `layouts` are those of the first entities. Entities share an index wherever its shape lets them.
fn score_of(model: &Model, layouts: &[&Layout]) -> Score {
    let mut most = IndexMap::<IndexShape, usize>::new();
    for (entity, layout) in layouts.iter().enumerate() {
        let shapes = Vec::from_iter(layout.keys[1..].iter().map(|key| shape_of(model, entity, key)));
        for shape in &shapes {
            let count = most.entry(*shape).or_default();
            *count = shapes.iter().filter(|&it| it == shape).count().max(*count);
        }
    }
    let Cost { month_usd, requests } = layouts.iter().map(|it| it.cost).sum();
    Score { usd: month_usd, requests: requests.round() as u64, indexes: most.values().sum(), tables: 1 }
}

struct Search {
    model: Model,
    /// By entity, the cheapest first.
    layouts: Vec<Vec<Layout>>,
}

impl Search {
    fn new(model: Model) -> Self {
        Self { layouts: (0..model.entities.len()).map(|entity| layout::all(&model, entity)).collect(), model }
    }

    fn with_copy(&self, entity: usize, attribute: usize) -> Option<Self> {
        let (model, mut layouts) = (self.model.with_copy(entity, attribute)?, self.layouts.clone());
        layouts[entity] = layout::all(&model, entity);
        let is_whole = layouts[entity][0].unserved().next().is_none();
        is_whole.then_some(Self { model, layouts })
    }

    /// Takes the entities in turn, and spends what a simpler design may cost more.
    fn best(&self) -> Outline {
        let least_usd = Vec::from_iter(self.layouts.iter().map(|it| it[0].cost.month_usd));
        let spare_usd = (AS_CHEAP - 1.0) * least_usd.iter().sum::<f64>();
        let mut beam: Vec<(Score, Vec<&Layout>)> = vec![(score_of(&self.model, &[]), Vec::new())];
        for (entity, layouts) in self.layouts.iter().enumerate() {
            let most_usd = least_usd[..=entity].iter().sum::<f64>() + spare_usd;
            let longer = beam.iter().flat_map(|(score, so_far)| {
                let affordable = layouts
                    .iter()
                    .enumerate()
                    .filter(move |(at, it)| *at == 0 || score.usd + it.cost.month_usd <= most_usd);
                affordable.map(move |(_, layout)| [&so_far[..], &[layout]].concat())
            });
            beam = longer.map(|it| (score_of(&self.model, &it), it)).collect();
            beam.sort_by_key(|it| it.0.simplicity());
            let simplest_count = BEAM_WIDTH.min(beam.len());
            beam[simplest_count..].sort_by(|a, b| a.0.usd.total_cmp(&b.0.usd));
            beam.truncate(2 * BEAM_WIDTH);
        }
        let layouts = beam[0].1.iter().copied().cloned().collect();
        Outline { model: self.model.clone(), layouts, has_own_tables: false }.within_quota()
    }

    /// The keys of `other` for every entity but this one, which gets its cheapest.
    fn like(&self, other: &Outline, changed: usize) -> Option<Outline> {
        let layout = |(entity, layouts): (usize, &Vec<Layout>)| {
            layouts.iter().find(|it| entity == changed || it.keys == other.layouts[entity].keys).cloned()
        };
        let layouts: Vec<Layout> = self.layouts.iter().enumerate().map(layout).collect::<Option<_>>()?;
        let is_whole = layouts[changed].unserved().next().is_none();
        is_whole.then(|| Outline { model: self.model.clone(), layouts, has_own_tables: false }.within_quota())
    }

    /// `best`; the few that might beat it; and, of the `obvious` ones and their like, those that differ most.
    fn with_alternatives(&self, best: Outline, mut obvious: Vec<Outline>) -> Vec<Outline> {
        let (usd, mut rivals) = (best.score().usd, Vec::new());
        for (entity, layouts) in self.layouts.iter().enumerate() {
            let is_new = |it: &&Layout| it.keys != best.layouts[entity].keys;
            let rival = layouts.iter().find(is_new);
            let plain = layout::obvious(&self.model, entity);
            rivals.extend(rival.map(|it| best.replacing(entity, it)));
            obvious.extend(plain.iter().find(is_new).map(|it| best.replacing(entity, it)));
        }
        obvious.retain(|it| it.score().usd <= HOPELESS * usd);
        obvious.sort_by(|a, b| b.score().usd.total_cmp(&a.score().usd));
        obvious.truncate(MOST_OBVIOUS);
        rivals.retain(|it| {
            it.score().usd <= DOUBT * usd && obvious.iter().all(|other| !it.differences(other).is_empty())
        });
        let rivals = best_first(rivals, Outline::score).into_iter().take(MOST_RIVALS);
        [best].into_iter().chain(rivals).chain(obvious).collect()
    }
}

/// Each entity and ref that a list `returns`.
fn copyable(model: &Model) -> IndexSet<(usize, usize)> {
    model.patterns.iter().filter_map(|it| Some((it.entity, it.returns?))).collect()
}

impl Model {
    /// With a copy, in each item of an entity, of the one that its ref points to. None where it could not be kept right.
    pub(super) fn with_copy(&self, number: usize, attribute: usize) -> Option<Self> {
        let entity = &self.entities[number];
        let target = entity.attributes[attribute].target().filter(|&it| it != number)?;
        let is_refreshed = |update: usize| self.patterns.iter().any(|it| it.refreshes == Some(update));
        let cannot_follow = |(at, it): (usize, &Pattern)| match it.action {
            Action::Update => is_refreshed(at) || !it.by.contains(&self.entities[target].id[0]),
            action => action == Action::Delete,
        };
        let needs_source =
            |(_, it): (usize, &Pattern)| it.set.contains(&attribute) || it.is_strong && it.returns == Some(attribute);
        if entity.attributes[attribute].is_optional()
            || self.patterns_of(target).any(cannot_follow)
            || self.patterns_of(number).any(needs_source)
            || self.item_bytes(number) + self.entities[target].size_bytes > u64::from(ITEM_BYTES)
        {
            return None;
        }
        let mut model = self.clone();
        model.entities[number].copies.push(attribute);
        for (at, update) in self.patterns_of(target).filter(|it| it.1.action == Action::Update) {
            let (action, by, set) = (Action::List, vec![attribute], Vec::new());
            let refresh = Pattern { action, entity: number, by, set, refreshes: Some(at), ..update.clone() };
            let arithmetic = Arithmetic::of(self, number);
            let most =
                if update.top_share.is_some() { arithmetic.most_items(&refresh) } else { arithmetic.items(&refresh) };
            model.patterns.push(Some(refresh).filter(|_| most <= MOST_ITEMS_AT_ONCE)?);
        }
        Some(model)
    }
}

fn check_lengths(model: &Model) -> Result<()> {
    for pattern in &model.patterns {
        let most = Arithmetic::of(model, pattern.entity).most_items(pattern);
        if most > MOST_ITEMS_AT_ONCE {
            let (most, limit) = (whole(most), whole(MOST_ITEMS_AT_ONCE));
            return Err(Error::new(format!(
                "its longest list has about {most} items, and one of over {limit} is not designed for"
            ))
            .fix("give it the `limit` of one page, or a `within`")
            .under(&["patterns", &pattern.name]));
        }
    }
    Ok(())
}

/// An error unless the pattern is a strong read.
fn why_unserved(model: &Model, number: usize, layout: &Layout) -> Result<String> {
    let pattern = &model.patterns[number];
    let (entity, name) = (&model.entities[pattern.entity], &pattern.name);
    if !pattern.is_strong {
        return Err(Error::new(
            "no key serves it: an update changes one of its attributes, and a GSI's key has at most four",
        )
        .fix("list by fewer attributes, or give the others to that update in its `by`")
        .under(&["patterns", name]));
    }
    let key = entity.names(&layout.keys[0].partition);
    Ok(format!(
        "`{name}` is a strong read, which no GSI serves. The table keys each `{}` by {key}, and no key that suits it and the \
         other patterns was found. It would have to do without `consistent`, as it does below.",
        entity.name
    ))
}
