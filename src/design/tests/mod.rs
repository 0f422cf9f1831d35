//! Every design returns what a plain filter and sort of the entities does.

mod application;
mod models;

use super::key::Kind;
use super::model::{Action, Entity, Pattern, Values};
use super::{Arrangement, Model, Outline, Outlines, layout};
use crate::random::{Generator, Stream};
use crate::scenario::{Scenario, Strategy};
use application::Application;
use models::{COUNT, random_model};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::collections::{BTreeSet, HashMap};

/// How many operations back `within` reaches.
const WITHIN_TICKS: u64 = 70;

/// One stored thing. Its values are by attribute.
#[derive(Clone)]
struct Thing {
    mark: u64,
    values: Vec<Option<String>>,
}

struct World<'a> {
    model: &'a Model,
    workloads: toml::Value,
    application: Application,
    /// By entity.
    things: Vec<Vec<Thing>>,
    /// It is the time, and each new unique value.
    tick: u64,
    random: Generator,
    listed_count: usize,
}

fn time(tick: u64) -> String {
    format!("2026-{tick:06}")
}

impl<'a> World<'a> {
    fn new(outline: &'a Outline, random: Generator) -> Self {
        let (arrangement, model) = (Arrangement::of(outline), &outline.model);
        let text = arrangement.text(&arrangement.settings(model.duration_ns));
        let plan = Scenario::parse(&text)
            .unwrap()
            .plan(&Strategy::as_written())
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let settings: toml::Table = text.parse().unwrap();
        let application =
            Application::new(plan.tables.iter().map(|it| it.schema.clone()).collect(), settings["fields"].clone());
        let things = vec![Vec::new(); model.entities.len()];
        Self {
            model,
            workloads: settings["workloads"].clone(),
            application,
            things,
            tick: 1000,
            random,
            listed_count: 0,
        }
    }

    /// Few refs are used, so that lists have several items.
    fn draw(&mut self, entity: &Entity, attribute: usize) -> String {
        match &entity.attributes[attribute].values {
            Values::Numbered { to: Some(_), .. } => [1, 2, 10, 11].choose(&mut self.random).unwrap().to_string(),
            Values::Numbered { count, .. } => self.random.random_range(1..=*count).to_string(),
            Values::Choice(names) => names.choose(&mut self.random).unwrap().0.clone(),
            Values::Time => time(self.tick),
            Values::Unique => self.tick.to_string(),
        }
    }

    /// Gives the caller an attribute's value, under each name that a design may use for it.
    fn tell(&mut self, entity: &Entity, attribute: usize, value: &str, unique_as: &[&str]) {
        let names = match entity.attributes[attribute].values {
            Values::Time => &["now"],
            _ if entity.is_counted(attribute) => unique_as,
            _ => &[],
        };
        for name in names.iter().copied().chain([&*entity.attributes[attribute].name]) {
            self.application.values.insert(name.to_owned(), value.to_owned());
        }
    }

    fn begin(&mut self) {
        self.tick += 1;
        self.application.next_mark = self.tick;
        let known =
            [("uuid", self.tick.to_string()), ("changed", time(self.tick)), ("ago_1h", time(self.tick - WITHIN_TICKS))];
        self.application.values = HashMap::from(known.map(|(name, value)| (name.to_owned(), value)));
    }

    /// `row` is given for a preload.
    fn store(&mut self, number: usize, workload: &str, row: Option<u64>) {
        let entity = &self.model.entities[number];
        self.begin();
        let mut values = Vec::new();
        for (at, attribute) in entity.attributes.iter().enumerate() {
            let value =
                row.filter(|_| entity.is_counted(at)).map_or_else(|| self.draw(entity, at), |row| row.to_string());
            let is_present = !attribute.is_optional() || row.is_some() && self.random.random_bool(0.5);
            self.tell(entity, at, &value, &["id"]);
            self.application
                .values
                .insert(format!("has_{}", attribute.name), if is_present { "yes" } else { "no" }.to_owned());
            values.push(is_present.then_some(value));
        }
        self.application.send(&self.workloads[workload]);
        self.things[number].retain(|it| entity.id.iter().any(|&at| it.values[at] != values[at]));
        self.things[number].push(Thing { mark: self.tick, values });
    }

    fn reached(&self, depth: usize) -> Vec<u64> {
        self.application.reached.iter().filter(|it| it.0 == depth).map(|it| it.1).collect()
    }

    fn look_up(&mut self, number: usize, pattern: &Pattern) {
        let entity = &self.model.entities[pattern.entity];
        let Some(mut thing) = self.things[pattern.entity].choose(&mut self.random).cloned() else { return };
        self.begin();
        for &at in &pattern.by {
            self.tell(entity, at, thing.values[at].as_ref().unwrap(), &["id", &entity.name]);
        }
        for &at in &pattern.set {
            let value = self.draw(entity, at);
            self.application.values.insert(format!("new_{}", entity.attributes[at].name), value.clone());
            thing.values[at] = Some(value);
        }
        self.application.send(&self.workloads[&pattern.name]);
        self.things[pattern.entity].retain(|it| it.mark != thing.mark);
        if pattern.action == Action::Delete {
            return;
        }
        let mut expected = BTreeSet::from([thing.mark]);
        for refresh in self.model.patterns.iter().filter(|it| it.refreshes == Some(number)) {
            let holders =
                self.things[refresh.entity].iter().filter(|it| it.values[refresh.by[0]] == thing.values[entity.id[0]]);
            expected.extend(holders.map(|it| it.mark));
            assert_eq!(
                BTreeSet::from_iter(self.reached(2).into_iter().chain([thing.mark])),
                expected,
                "{}",
                pattern.name
            );
        }
        assert_eq!(BTreeSet::from_iter(self.application.reached.iter().map(|it| it.1)), expected, "{}", pattern.name);
        self.things[pattern.entity].push(thing);
    }

    fn list(&mut self, pattern: &Pattern) {
        let entity = &self.model.entities[pattern.entity];
        self.begin();
        let mut wanted = pattern.fixed.clone();
        for &at in &pattern.by {
            let value = self.draw(entity, at);
            self.tell(entity, at, &value, &[]);
            wanted.push((at, value));
        }
        self.application.send(&self.workloads[&pattern.name]);
        let rank = |thing: &Thing| {
            let text = pattern.order.map_or(Some(String::new()), |at| thing.values[at].clone())?;
            Some((text.parse::<u64>().ok(), text))
        };
        let since = if pattern.within_ns.is_some() { time(self.tick - WITHIN_TICKS) } else { String::new() };
        let is_wanted = |it: &&Thing| {
            wanted.iter().all(|(at, value)| it.values[*at].as_ref() == Some(value))
                && rank(it).is_some_and(|it| it.1 >= since)
        };
        let matching = Vec::from_iter(self.things[pattern.entity].iter().filter(is_wanted));
        let mut ranks = Vec::from_iter(matching.iter().map(|it| rank(it)));
        ranks.sort();
        if pattern.is_descending {
            ranks.reverse();
        }
        ranks.truncate(pattern.limit.map_or(usize::MAX, |it| it as usize));
        let marks = Some(self.reached(0)).filter(|it| !it.is_empty()).unwrap_or_else(|| self.reached(1));
        let find = |mark: &u64| {
            *matching.iter().find(|it| it.mark == *mark).unwrap_or_else(|| panic!("{} has a stranger", pattern.name))
        };
        let answer = Vec::from_iter(marks.iter().map(find));
        assert_eq!(Vec::from_iter(answer.iter().map(|it| rank(it))), ranks, "{}", pattern.name);
        assert_eq!(BTreeSet::from_iter(&marks).len(), marks.len(), "{}", pattern.name);
        if let Some((attribute, target)) = self.model.fetched_by(pattern) {
            let id = self.model.entities[target].id[0];
            let pointed_to =
                |thing: &&Thing| self.things[target].iter().find(|it| it.values[id] == thing.values[attribute]);
            assert_eq!(
                self.reached(1),
                Vec::from_iter(answer.iter().filter_map(pointed_to).map(|it| it.mark)),
                "{}",
                pattern.name
            );
        }
        self.listed_count += marks.len();
    }

    fn exercise(&mut self) {
        let model = self.model;
        for (number, entity) in model.entities.iter().enumerate() {
            (1..=COUNT).for_each(|row| self.store(number, &entity.name, Some(row)));
        }
        let patterns = Vec::from_iter(model.own_patterns());
        for _ in 0..10 * patterns.len() {
            let &(number, pattern) = patterns.choose(&mut self.random).unwrap();
            match pattern.action {
                Action::Create => self.store(pattern.entity, &pattern.name, None),
                Action::List => self.list(pattern),
                _ => self.look_up(number, pattern),
            }
        }
    }
}

/// With every copy that it can have, or none, and any of the layouts that were considered.
fn any_outline(best: &Outline, random: &mut Generator) -> Option<Outline> {
    let mut model = best.model.clone();
    for pattern in best.model.patterns.iter().filter(|_| random.random_bool(0.7)) {
        let attribute = pattern.returns.filter(|it| !model.entities[pattern.entity].copies.contains(it));
        model = attribute.and_then(|it| model.with_copy(pattern.entity, it)).unwrap_or(model);
    }
    let layouts =
        Vec::from_iter((0..model.entities.len()).map(|it| layout::all(&model, it).choose(random).unwrap().clone()));
    let is_whole = layouts.iter().all(|it| it.unserved().next().is_none());
    is_whole.then(|| Outline { model, layouts, has_own_tables: random.random_bool(0.2) })
}

fn features(outline: &Outline) -> impl Iterator<Item = &'static str> {
    let arrangement = Arrangement::of(outline);
    let keys = || outline.layouts.iter().flat_map(|it| &it.keys);
    let accesses = || (0..outline.model.patterns.len()).map(|it| arrangement.route(it).2);
    let all = [
        ("local", keys().any(|it| it.kind == Kind::Local)),
        ("keys only", keys().any(|it| it.kind == Kind::KeysOnly)),
        ("sparse", keys().any(|it| !it.only.is_empty())),
        ("overloaded", arrangement.resources.iter().any(|it| it.kind.is_global() && it.members.len() > 1)),
        ("several attributes", arrangement.resources.iter().any(|it| it.partition.len() > 1)),
        ("several sort attributes", arrangement.resources.iter().any(|it| it.sort.len() > 1)),
        ("fan-out", accesses().any(|it| !it.each.is_empty())),
        ("hierarchy", accesses().any(|it| !it.is_direct && it.known_count > 0)),
        ("refreshed copy", outline.model.patterns.iter().any(|it| it.refreshes.is_some())),
    ];
    all.into_iter().filter(|it| it.1).map(|it| it.0)
}

#[test]
fn each_pattern_gets_what_a_filter_and_a_sort_of_the_entities_give() {
    let (mut seen, mut listed_count) = (BTreeSet::new(), 0);
    for seed in 0..250 {
        let mut random = Stream::new(seed, &[]).generator();
        let text = random_model(&mut random);
        let model = Model::read(&Scenario::parse(&text).unwrap()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut outlines = Outlines::of(&model).unwrap_or_else(|error| panic!("{error}\n{text}")).all;
        outlines.truncate(2);
        let others = Vec::from_iter((0..2).filter_map(|_| any_outline(&outlines[0], &mut random)));
        for outline in outlines.iter().chain(&others) {
            let mut world = World::new(outline, random.clone());
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.exercise()));
            assert!(outcome.is_ok(), "seed {seed}:\n{text}\n{:#}", world.workloads);
            listed_count += world.listed_count;
            seen.extend(features(outline));
        }
    }
    assert!(seen.len() == 9 && listed_count > 50_000, "{seen:?}, {listed_count}");
}
