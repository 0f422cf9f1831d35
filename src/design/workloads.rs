//! A design as a scenario's settings: a preload for each entity, and a workload for each pattern.

use super::arrangement::{Arrangement, Place, Resource};
use super::key::{Access, Kind};
use super::model::{Action, Entity, Pattern, Values};
use super::spelling::{Part, SortTest, Term, Terms};
use crate::engine::limits::BATCH_GET_KEYS;
use crate::quantity::{Span, seconds};
use toml::{Table, Value, toml};

/// A run with no operation of a workload does not hold, so one that expects fewer than this gets even arrivals.
const FEWEST_LEFT_TO_CHANCE: f64 = 12.0;
/// Of the possible IDs, a preload is not made to reach more.
const FULLEST_SHARE: f64 = 0.99;
/// Where IDs seldom repeat, a preload has as many rows as there are items.
const SELDOM_REPEATED: f64 = 1.02;
const PAYLOAD: &str = "payload";

/// The settings of an operation, or of anything else with named values.
fn table<const N: usize>(settings: [(&str, Option<Value>); N]) -> Table {
    settings.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn given(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}

/// Adds a follow-up after any that it has.
fn follow(operation: &mut Table, next: Table) {
    match operation.get_mut("then") {
        Some(Value::Table(then)) => follow(then, next),
        _ => drop(operation.insert("then".into(), next.into())),
    }
}

impl Arrangement<'_> {
    /// The scenario that runs for `duration_ns`.
    pub fn settings(&self, duration_ns: u64) -> Table {
        let mut writer = Writer { design: self, fields: Table::new() };
        let mut workloads = Table::new();
        for entity in 0..self.model.entities.len() {
            workloads.insert(self.preload_name(entity), writer.preload(entity).into());
        }
        for (number, pattern) in self.model.own_patterns() {
            let mut workload = writer.workload(number);
            let is_rare = pattern.mean_per_s * seconds(duration_ns) < FEWEST_LEFT_TO_CHANCE;
            workload
                .extend(table([("rate", given(pattern.rate.clone())), ("arrivals", is_rare.then(|| "even".into()))]));
            workloads.insert(pattern.name.clone(), workload.into());
        }
        let mut settings = table([("name", given(self.model.name.as_str()))]);
        settings.extend(self.model.settings.clone());
        settings.extend(table([
            ("duration", (duration_ns != self.model.duration_ns).then(|| Span { ns: duration_ns }.to_string().into())),
            ("horizon", given("0s")),
            ("tables", given(self.tables())),
            ("fields", given(writer.fields)),
            ("workloads", given(workloads)),
        ]));
        settings
    }

    pub(super) fn preload_name(&self, entity: usize) -> String {
        let mut name = self.model.entities[entity].name.clone();
        while self.model.patterns.iter().any(|it| it.name == name) {
            name += " (stored)";
        }
        name
    }

    /// Where a pattern is served, and how.
    pub(super) fn route(&self, number: usize) -> (&Place, &Resource, Access) {
        let pattern = &self.model.patterns[number];
        let key = self.outline.layouts[pattern.entity].key_of(number);
        let access = self.key(pattern.entity, key).access(&self.model.entities[pattern.entity], pattern);
        let place = &self.places[pattern.entity][key];
        (place, &self.resources[place.resource], access.expect("its key was chosen since it serves it"))
    }

    fn tables(&self) -> Table {
        let keys = |resource: &Resource| {
            let names = |names: &[String]| match names {
                [] => None,
                [name] => given(name.as_str()),
                names => given(names.to_vec()),
            };
            let is_local = resource.kind == Kind::Local;
            table([
                ("kind", is_local.then(|| "local".into())),
                ("partition_key", names(&resource.partition).filter(|_| !is_local)),
                ("sort_key", names(&resource.sort)),
                ("projection", (resource.kind == Kind::KeysOnly).then(|| "keys-only".into())),
            ])
        };
        let of_table = |resources: &[Resource]| {
            let indexes =
                Table::from_iter(resources.iter().filter_map(|it| Some((it.index.clone()?, keys(it).into()))));
            let mut settings = keys(&resources[0]);
            settings.extend(table([("indexes", (!indexes.is_empty()).then(|| indexes.into()))]));
            (resources[0].table.clone(), settings.into())
        };
        self.resources.chunk_by(|a, b| a.table == b.table).map(of_table).collect()
    }
}

/// Where an operation's values come from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The row of a preload, or one that is picked from it.
    Stored,
    Created,
    /// An update's new values, which must not have the names of the ones that it picked.
    Changed,
    Asked,
}

struct Writer<'a> {
    design: &'a Arrangement<'a>,
    fields: Table,
}

impl<'a> Writer<'a> {
    fn entity(&self, number: usize) -> &'a Entity {
        &self.design.model.entities[number]
    }

    /// The name of a field with these settings. Where another has the one `wanted`, its `owner` goes before it.
    fn field(&mut self, wanted: &str, owner: &str, settings: Table) -> String {
        let settings = Value::Table(settings);
        let numbered = (2..).map(|number| format!("{owner}_{wanted}{number}"));
        let mut names = [wanted.to_owned(), format!("{owner}_{wanted}")].into_iter().chain(numbered);
        let name =
            names.find(|name| self.fields.get(name).is_none_or(|it| *it == settings)).expect("the numbers never end");
        self.fields.insert(name.clone(), settings);
        name
    }

    fn time(&mut self, name: &str, ago_ns: Option<u64>) -> String {
        let mut settings = toml! { kind = "time" format = "%Y-%m-%dT%H:%M:%S%.3fZ" };
        settings.extend(table([("offset", ago_ns.map(|ns| format!("-{}", Span { ns }).into()))]));
        self.field(name, "the", settings)
    }

    fn uuid(&mut self) -> String {
        self.field("uuid", "a", toml! { kind = "uuid" })
    }

    fn term(&mut self, number: usize, at: usize, source: Source) -> Term {
        let entity = self.entity(number);
        let attribute = &entity.attributes[at];
        Term::Field(match (&attribute.values, source) {
            (_, Source::Stored) if entity.is_counted(at) => self.field("id", "row", toml! { kind = "sequence" }),
            (Values::Time, Source::Changed) => self.time("changed", None),
            (Values::Time, _) => self.time("now", None),
            (Values::Unique, Source::Asked) => {
                let settings = table([("kind", given("uniform")), ("count", given(entity.count as i64))]);
                self.field(&entity.name, "any", settings)
            }
            (Values::Unique, _) => self.uuid(),
            (_, Source::Changed) => {
                self.field(&format!("new_{}", attribute.name), &entity.name, attribute.field.clone())
            }
            _ => self.field(&attribute.name, &entity.name, attribute.field.clone()),
        })
    }

    /// As [`Self::term`], for a value that a pattern writes.
    fn term_written(&mut self, pattern: &Pattern, at: usize, source: Source) -> Term {
        let entity = self.entity(pattern.entity);
        let (Some(values), Values::Choice(choices)) = (pattern.values_written(at), &entity.attributes[at].values)
        else {
            return self.term(pattern.entity, at, source);
        };
        // Those that it never writes stay, since a sparse key's condition may name one.
        let weights = choices.iter().map(|(name, _)| (name.clone(), i64::from(values.contains(name)).into()));
        let settings = table([("kind", given("choice")), ("weights", given(Table::from_iter(weights)))]);
        Term::Field(self.field(&format!("new_{}", entity.attributes[at].name), &entity.name, settings))
    }

    /// All that an item of an entity is written with: its keys, and each attribute that changes or is followed.
    fn parts(&self, number: usize) -> Vec<Part> {
        let (entity, patterns) = (self.entity(number), || self.design.model.patterns_of(number));
        let is_used = |at: &usize| patterns().any(|(_, it)| it.set.contains(at) || it.returns == Some(*at));
        let plain = (0..entity.attributes.len()).filter(is_used).map(|at| Part::plain(entity, at));
        self.design.places[number].iter().flat_map(Place::parts).cloned().chain(plain).collect()
    }

    fn table_of(&self, entity: usize) -> Option<Value> {
        let table = &self.design.resources[self.design.places[entity][0].resource].table;
        (self.design.table_count() > 1).then(|| table.as_str().into())
    }

    /// No item is smaller than its keys.
    fn size(&self, number: usize) -> Option<Value> {
        let of_part = |part: &Part| part.name.len() + part.spelt(&mut |_| Term::Fixed("0".repeat(24))).len();
        let of_keys = self.parts(number).iter().map(of_part).sum::<usize>() as u64;
        let bytes = self.design.model.item_bytes(number).max(of_keys.min(1024));
        given(if bytes.is_multiple_of(1024) { format!("{}KB", bytes / 1024) } else { format!("{bytes}B") })
    }

    fn preload(&mut self, number: usize) -> Table {
        let (entity, mut item) = (self.entity(number), Table::new());
        for part in self.parts(number) {
            let mut text = part.written(&mut |at| self.term(number, at, Source::Stored));
            for attribute in part.attributes().map(|at| &entity.attributes[at]).filter(|it| it.is_optional()) {
                let lacking_share = ((1.0 - attribute.present_share) * 1e9).round() / 1e9;
                let weights = table([("yes", given(attribute.present_share)), ("no", given(lacking_share))]);
                let settings = table([("kind", given("choice")), ("weights", given(weights))]);
                text +=
                    &format!("{{if {}=yes}}", self.field(&format!("has_{}", attribute.name), &entity.name, settings));
            }
            item.insert(part.name, text.into());
        }
        let is_timed =
            self.parts(number).iter().flat_map(Part::attributes).any(|at| entity.attributes[at].values == Values::Time);
        table([
            ("op", given("put")),
            ("table", self.table_of(number)),
            ("preload", given(true)),
            ("count", given(row_count(entity) as i64)),
            ("over", is_timed.then(|| Span { ns: entity.over_ns }.to_string().into())),
            ("item", given(item)),
            ("size", self.size(number)),
        ])
    }

    fn workload(&mut self, number: usize) -> Table {
        let pattern = &self.design.model.patterns[number];
        match pattern.action {
            Action::Create => self.create(pattern),
            Action::List => self.list(number, pattern),
            _ => self.lookup(number, pattern),
        }
    }

    fn create(&mut self, pattern: &Pattern) -> Table {
        let (number, entity) = (pattern.entity, self.entity(pattern.entity));
        let mut parts = self.parts(number);
        parts.retain(|part| part.attributes().all(|at| !entity.attributes[at].is_optional()));
        let item = written(&parts, &mut |at| self.term_written(pattern, at, Source::Created));
        let put = table([
            ("op", given("put")),
            ("table", self.table_of(number)),
            ("item", given(item)),
            ("size", self.size(number)),
        ]);
        // It must read what it copies.
        entity.copies.iter().fold(put, |next, &at| {
            let id = self.term(number, at, Source::Created);
            let mut get = self.keyed("get", entity.attributes[at].target().unwrap_or(number), &mut |_| id.clone());
            follow(&mut get, next);
            get
        })
    }

    fn keyed(&self, op: &str, entity: usize, terms: Terms) -> Table {
        let key = spelt(self.design.places[entity][0].parts(), terms);
        table([("op", given(op)), ("table", self.table_of(entity)), ("key", given(key))])
    }

    /// On each item that a query has found.
    fn of_found(&self, op: &str, entity: usize) -> Table {
        let names = self.design.places[entity][0].parts().map(|part| &part.name);
        let key = Table::from_iter(names.map(|name| (name.clone(), format!("{{item.{name}}}").into())));
        table([("op", given(op)), ("key", given(key))])
    }

    /// With any get that an index of keys calls for. `terms` has each attribute's.
    fn query(&mut self, number: usize, terms: &[Option<Term>]) -> Table {
        let (pattern, (place, resource, access)) = (&self.design.model.patterns[number], self.design.route(number));
        let mut term = |at: usize| terms[at].clone().expect("a key that serves it needs no more than it knows");
        let since = pattern.within_ns.map(|ns| self.time(&format!("ago_{}", Span { ns }).replace(' ', ""), Some(ns)));
        let sort = place.sort_test(resource, access.known_count, since.map(|name| format!("{{{name}}}")), &mut term);
        let each = Table::from_iter(access.each.iter().map(|&at| match term(at) {
            Term::Field(name) | Term::Fixed(name) => (name, "all".into()),
        }));
        let mut query = table([
            ("op", given("query")),
            ("table", self.table_of(pattern.entity)),
            ("index", resource.index.clone().map(Value::from)),
            ("key", given(spelt(&place.partition, &mut term))),
            ("each", (!each.is_empty()).then(|| each.into())),
            ("sort", sort.map(SortTest::setting).map(|(test, value)| table([(test, Some(value))]).into())),
            ("descending", pattern.is_descending.then(|| true.into())),
            ("limit", pattern.limit.map(|limit| (limit as i64).into())),
            ("consistent", pattern.is_strong.then(|| true.into())),
        ]);
        if resource.kind == Kind::KeysOnly && pattern.wants_items() {
            let get = self.of_found("get", pattern.entity);
            follow(&mut query, if pattern.action == Action::List { batched(get) } else { get });
        }
        query
    }

    fn list(&mut self, number: usize, pattern: &Pattern) -> Table {
        let (entity, (place, ..)) = (self.entity(pattern.entity), self.design.route(number));
        let is_drawn = |at: usize| {
            pattern.by.contains(&at) || place.partition.iter().flat_map(Part::attributes).any(|it| it == at)
        };
        let terms =
            Vec::from_iter((0..entity.attributes.len()).map(|at| match pattern.fixed.iter().find(|it| it.0 == at) {
                Some((_, value)) => Some(Term::Fixed(value.clone())),
                None => is_drawn(at).then(|| self.term(pattern.entity, at, Source::Asked)),
            }));
        let mut query = self.query(number, &terms);
        if let Some((attribute, target)) = self.design.model.fetched_by(pattern) {
            let id = Term::Field(format!("item.{}", entity.attributes[attribute].name));
            let mut get = batched(self.keyed("get", target, &mut |_| id.clone()));
            get.extend(table([("consistent", pattern.is_strong.then(|| true.into()))]));
            follow(&mut query, get);
            query.insert("deduplicate".into(), true.into());
        }
        query
    }

    /// A get, an update or a delete, of an item that is there.
    fn lookup(&mut self, number: usize, pattern: &Pattern) -> Table {
        let (entity, (.., access)) = (self.entity(pattern.entity), self.design.route(number));
        let is_counted = pattern.by.iter().all(|&at| entity.is_counted(at));
        let mut term = |at: usize| match is_counted {
            true => Term::Field(self.field(
                &entity.name,
                pattern.top_share.map_or("any", |_| "hot"),
                pattern.number_field(entity.count),
            )),
            false => self.term(pattern.entity, at, Source::Stored),
        };
        let terms = Vec::from_iter((0..entity.attributes.len()).map(|at| pattern.by.contains(&at).then(|| term(at))));
        let mut known = |at: usize| terms[at].clone().expect("a key that serves it needs no more than it knows");
        let op = match pattern.action {
            Action::Update => "update",
            Action::Delete => "delete",
            _ => "get",
        };
        let mut own = if access.is_direct {
            self.keyed(op, pattern.entity, &mut known)
        } else {
            self.of_found(op, pattern.entity)
        };
        own.extend(table([("consistent", pattern.is_strong.then(|| true.into()))]));
        if pattern.action == Action::Update {
            let mut parts = self.parts(pattern.entity);
            parts.retain(|part| part.attributes().any(|at| pattern.set.contains(&at)));
            let mut term = |at: usize| {
                if pattern.set.contains(&at) { self.term_written(pattern, at, Source::Changed) } else { known(at) }
            };
            let set = written(&parts, &mut term);
            own.extend(self.change(pattern.entity, set, PAYLOAD));
            if let Some(refresh) = self.design.model.patterns.iter().position(|it| it.refreshes == Some(number)) {
                follow(&mut own, self.refresh(refresh, known(entity.id[0])));
            }
        }
        let mut first = if access.is_direct { std::mem::take(&mut own) } else { self.query(number, &terms) };
        if !access.is_direct && pattern.action != Action::Get {
            follow(&mut first, own);
        }
        let from = self.design.preload_name(pattern.entity);
        let pick = match pattern.top_share {
            Some(share) => table([("from", given(from)), ("top_share", given(share))]).into(),
            None => from.into(),
        };
        first.extend(table([("pick", (!is_counted).then_some(pick))]));
        first
    }

    /// The rest of an update. With nothing to `set`, it changes the attribute `payload`.
    fn change(&mut self, entity: usize, set: Table, payload: &str) -> Table {
        let set = if set.is_empty() { table([(payload, given(format!("{{{}}}", self.uuid())))]) } else { set };
        table([("set", given(set)), ("condition", given("exists")), ("size", self.size(entity))])
    }

    /// Finds the items that hold a copy of the one with this `id`, and writes each.
    fn refresh(&mut self, number: usize, id: Term) -> Table {
        let pattern = &self.design.model.patterns[number];
        let (entity, (.., access)) = (self.entity(pattern.entity), self.design.route(number));
        let terms = Vec::from_iter((0..entity.attributes.len()).map(|at| match access.each.contains(&at) {
            true => Some(self.term(pattern.entity, at, Source::Asked)),
            false => Some(id.clone()),
        }));
        let (mut query, mut update) = (self.query(number, &terms), self.of_found("update", pattern.entity));
        update.extend(self.change(
            pattern.entity,
            Table::new(),
            &format!("copy_of_{}", entity.attributes[pattern.by[0]].name),
        ));
        follow(&mut query, update);
        query
    }
}

impl Place {
    pub(super) fn sort_test(
        &self,
        resource: &Resource,
        known_count: usize,
        since: Option<String>,
        terms: Terms,
    ) -> Option<SortTest> {
        // No other entity has its partition keys in an index, so a label alone says nothing there.
        let is_telling = resource.kind == Kind::Table || self.sort.iter().flat_map(Part::attributes).next().is_some();
        SortTest::new(&self.sort, known_count, since, terms).filter(|_| is_telling)
    }
}

fn batched(mut get: Table) -> Table {
    get.insert("batch".into(), (BATCH_GET_KEYS as i64).into());
    get
}

fn spelt<'p>(parts: impl IntoIterator<Item = &'p Part>, terms: Terms) -> Table {
    parts.into_iter().map(|part| (part.name.clone(), part.spelt(terms).into())).collect()
}

fn written(parts: &[Part], terms: Terms) -> Table {
    parts.iter().map(|part| (part.name.clone(), part.written(terms).into())).collect()
}

/// IDs that are drawn at random can repeat, so it takes more rows to leave `count` items.
fn row_count(entity: &Entity) -> u64 {
    let count = entity.count as f64;
    let drawn = entity.id_count().filter(|_| !entity.is_counted(entity.id[0]));
    let rows = drawn.map_or(count, |ids| -ids * libm::log1p(-(count / ids).min(FULLEST_SHARE)));
    if rows > SELDOM_REPEATED * count { rows as u64 } else { entity.count }
}
