//! A model and its designs, for people.

use super::arrangement::Arrangement;
use super::key::{Key, Kind};
use super::model::{Action, Entity, Model, Pattern};
use super::outline::Outline;
use super::shown::{EntityKey, ServedPattern};
use super::spelling::{Part, Term, names_of};
use crate::format::{all_of, count, number};
use crate::quantity::Span;
use indexmap::IndexMap;

impl Model {
    /// A line for each entity, and for each pattern.
    pub fn described(&self) -> [Vec<String>; 2] {
        let entity = |it: &Entity| {
            format!(
                "`{}`: {} of {} bytes, identified by {}",
                it.name,
                count(it.count),
                count(it.size_bytes),
                it.names(&it.id)
            )
        };
        let pattern = |it: &Pattern| {
            let (entity, action) = (&self.entities[it.entity], format!("{:?}", it.action).to_lowercase());
            let clause = |words: &str, attributes: &[usize]| {
                (!attributes.is_empty()).then(|| format!(" {words} {}", entity.names(attributes)))
            };
            let clauses = [
                clause("by", &it.by).filter(|_| it.action != Action::Create),
                (!it.fixed.is_empty()).then(|| format!(" {}", fixed_values(entity, &it.fixed))),
                clause("in order of", it.order.as_slice()),
                clause("with each", it.returns.as_slice()),
                clause("to set", &it.set),
                (!it.writes.is_empty()).then(|| format!(", writing {}", written_values(entity, &it.writes))),
            ];
            let clauses = String::from_iter(clauses.into_iter().flatten());
            format!("`{}`: {action} `{}`{clauses}, at up to {} a second", it.name, entity.name, number(it.peak_per_s))
        };
        [self.entities.iter().map(entity).collect(), self.patterns.iter().map(pattern).collect()]
    }
}

fn fixed_values(entity: &Entity, fixed: &[(usize, String)]) -> String {
    let clauses = fixed.iter().map(|(attribute, value)| format!("{} is `{value}`", entity.names(&[*attribute])));
    format!("where {}", all_of(&Vec::from_iter(clauses)))
}

fn written_values(entity: &Entity, writes: &[(usize, Vec<String>)]) -> String {
    let clause = |(attribute, values): &(usize, Vec<String>)| {
        format!("`{}` as {}", values.join("` or `"), entity.names(&[*attribute]))
    };
    all_of(&Vec::from_iter(writes.iter().map(clause)))
}

impl Outline {
    /// What it has in place of what `other` has, as a phrase for each entity that differs.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let of_entity = |(at, entity): (usize, &Entity)| {
            let ([own, others], copied) =
                ([self, other].map(|it| &it.layouts[at].keys), &other.model.entities[at].copies);
            let added = entity
                .copies
                .iter()
                .filter(|it| !copied.contains(it))
                .map(|&it| format!("a copy of its {}", entity.names(&[it])));
            let dropped = copied
                .iter()
                .filter(|it| !entity.copies.contains(it))
                .map(|&it| format!("no copy of its {}", entity.names(&[it])));
            let orders = Vec::from_iter(self.model.patterns_of(at).filter_map(|it| it.1.order));
            let mut phrases = Vec::from_iter(added.chain(dropped));
            phrases.extend(
                own.iter()
                    .filter(|key| !others.contains(key))
                    .map(|key| key_in_words(entity, &orders, key, others, "a")),
            );
            if phrases.is_empty() {
                phrases.extend(
                    others
                        .iter()
                        .filter(|key| !own.contains(key))
                        .map(|key| key_in_words(entity, &orders, key, own, "no")),
                );
            }
            (!phrases.is_empty()).then(|| format!("`{}` with {}", entity.name, all_of(&phrases)))
        };
        let tables = (self.has_own_tables != other.has_own_tables)
            .then(|| if self.has_own_tables { "a table for each entity" } else { "one table" }.to_owned());
        self.model.entities.iter().enumerate().filter_map(of_entity).chain(tables).collect()
    }
}

/// `orders` are the attributes that some list sorts by.
fn key_in_words(entity: &Entity, orders: &[usize], key: &Key, others: &[Key], article: &str) -> String {
    let names =
        |attributes: &[usize]| Vec::from_iter(attributes.iter().map(|&it| &*entity.attributes[it].name)).join("#");
    let partition =
        if key.partition.is_empty() { "one constant".to_owned() } else { format!("`{}`", names(&key.partition)) };
    // An ID at the end only keeps items apart.
    let is_sorted = key.sort.iter().any(|it| orders.contains(it) || !entity.id.contains(it));
    let both = if is_sorted { format!("{partition} sorted by `{}`", names(&key.sort)) } else { partition };
    let only = if key.only.is_empty() { String::new() } else { format!(" {}", fixed_values(entity, &key.only)) };
    match key.kind {
        Kind::Table => format!("the partition key {both}"),
        Kind::Local => format!("{} LSI on {both}", if article == "a" { "an" } else { article }),
        Kind::KeysOnly => format!("{article} keys-only GSI on {both}{only}"),
        Kind::Global if others.contains(&Key { kind: Kind::KeysOnly, ..key.clone() }) => {
            format!("whole items in the GSI on {both}{only}")
        }
        Kind::Global => format!("{article} GSI on {both}{only}"),
    }
}

impl Arrangement<'_> {
    pub fn keys(&self) -> Vec<EntityKey> {
        let mut keys = Vec::new();
        for (number, entity) in self.model.entities.iter().enumerate() {
            for (at, place) in self.places[number].iter().enumerate() {
                let key = self.key(number, at);
                let optional = Vec::from_iter(
                    key.partition.iter().chain(&key.sort).copied().filter(|&it| entity.attributes[it].is_optional()),
                );
                let having = (!optional.is_empty()).then(|| format!("with {}", entity.names(&optional)));
                let only = Vec::from_iter(
                    having.into_iter().chain((!key.only.is_empty()).then(|| fixed_values(entity, &key.only))),
                );
                let spelt = |parts: &[Part]| parts.iter().map(|part| part.spelt(&mut names_of(entity))).collect();
                keys.push(EntityKey {
                    entity: entity.name.clone(),
                    resource: self.resources[place.resource].name(),
                    partition_key: spelt(&place.partition),
                    sort_key: spelt(&place.sort),
                    only: (!only.is_empty()).then(|| only.join(", ")),
                    is_keys_only: key.kind == Kind::KeysOnly,
                });
            }
        }
        keys
    }

    pub fn patterns(&self) -> IndexMap<String, ServedPattern> {
        self.model
            .own_patterns()
            .map(|(number, pattern)| (pattern.name.clone(), self.served(number, pattern)))
            .collect()
    }

    fn served(&self, number: usize, pattern: &Pattern) -> ServedPattern {
        let (entity, (place, resource, access)) = (&self.model.entities[pattern.entity], self.route(number));
        let mut term = |at: usize| match pattern.fixed.iter().find(|it| it.0 == at) {
            Some((_, value)) => Term::Fixed(value.clone()),
            None if access.each.contains(&at) => Term::Field(format!("each {}", entity.attributes[at].name)),
            None => names_of(entity)(at),
        };
        let since = pattern.within_ns.map(|ns| format!("{{{} ago}}", Span { ns }));
        let sort = place.sort_test(resource, access.known_count, since, &mut term).map(|test| test.words(&place.sort));
        let (sort_clauses, short_sort) = sort.unzip();
        let partition = Vec::from_iter(place.partition.iter().map(|part| part.spelt(&mut term)));
        let clauses = place.partition.iter().zip(&partition).map(|(part, value)| format!("{} = {value}", part.name));
        ServedPattern {
            resource: resource.name(),
            calls: self.calls(number, pattern).into_iter().map(str::to_owned).collect(),
            key_condition: Vec::from_iter(clauses.chain(sort_clauses.unwrap_or_default())).join(" and "),
            key: Vec::from_iter([partition.join(", ")].into_iter().chain(short_sort)).join(" / "),
        }
    }

    fn calls(&self, number: usize, pattern: &Pattern) -> Vec<&'static str> {
        let (_, resource, access) = self.route(number);
        let mut calls = Vec::from_iter((!access.is_direct).then_some("Query"));
        let needs_items = resource.kind == Kind::KeysOnly;
        match pattern.action {
            Action::Create => {
                calls.extend(self.model.entities[pattern.entity].copies.iter().map(|_| "GetItem").chain(["PutItem"]))
            }
            Action::Get => calls.extend((access.is_direct || needs_items).then_some("GetItem")),
            Action::List => {
                calls.extend((needs_items || self.model.fetched_by(pattern).is_some()).then_some("BatchGetItem"))
            }
            Action::Update => calls.push("UpdateItem"),
            Action::Delete => calls.push("DeleteItem"),
        }
        if self.model.patterns.iter().any(|it| it.refreshes == Some(number)) {
            calls.extend(["Query", "UpdateItem"]);
        }
        calls
    }
}
