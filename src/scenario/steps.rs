//! An operation's settings, as a [`Step`]. Queries and scans continue in `reads`, and shards in `suffixes`.

use super::checks::{MOST_COUNT, example_entry, given, optional_count, refuse_given, required};
use super::context::Context;
use super::scope::Scope;
use super::spec::{ConditionName, VaryingSize, WorkloadSpec};
use super::values::{any_value, key_value};
use crate::either::Either;
use crate::engine::limits::{BATCH_GET_KEYS, BATCH_WRITE_ITEMS, ITEM_BYTES, TRANSACTION_ITEMS};
use crate::engine::{Condition, KeyAttribute, TableSchema, check_name};
use crate::error::{Error, Result, Under, within};
use crate::plan::{Assignment, FilterTest, Op, Padding, Step};
use crate::workload::{Draw, Format, Placeholder, Template};
use indexmap::IndexMap;
use serde_json::Value;

/// Where in its workload an operation stands.
#[derive(Debug, Clone, Copy)]
pub(super) enum Role {
    First,
    Action { default_table: Option<usize> },
    FollowUp { parent_table: usize },
}

pub(super) struct StepCompiler<'a> {
    pub context: &'a Context<'a>,
    pub scope: Scope<'a>,
    /// The table whose item `{item.attr}` reads, and the attributes that have been read from it.
    pub returned: Option<(usize, Vec<String>)>,
    /// The write that the step being compiled follows.
    pub written: Option<Step>,
    pub rule_count: u64,
}

/// The settings that an operation takes.
fn keys_of(op: Op) -> impl Iterator<Item = &'static str> {
    str::split_whitespace(match op {
        Op::Put => "item size condition batch knows then",
        Op::Update => "key set remove size grow condition knows consistent then",
        Op::Delete => "key condition knows consistent batch then",
        Op::Check => "key condition knows",
        Op::Get => "key consistent each knows then batch",
        Op::Query => "index key sort limit page_size descending consistent filter each knows then",
        Op::Scan => "index limit page_size consistent filter each segments segment knows then",
        Op::TransactWrite => "actions knows then",
        Op::TransactGet => "actions knows",
    })
}

fn check_keys(spec: &WorkloadSpec, role: Role) -> Result<Op> {
    let op = spec.op;
    let own = &Vec::from_iter(keys_of(op))[..];
    if op == Op::Update && spec.batch.is_some() {
        let error = Error::new("DynamoDB allows no update in a batch");
        return Err(error.fix("remove `batch`, or put whole items").under(&["batch"]));
    }
    let keys = given!(spec; index, item, size, condition, key, set, remove, grow, sort, limit, page_size, descending, consistent,
        filter, each, segments, segment, actions, knows, then, batch);
    refuse_given(
        &keys.map(|(key, is_given)| (key, is_given && !own.contains(&key))),
        &format!("does not apply to `{}`", op.as_str()),
    )?;
    if matches!(op, Op::Put | Op::Scan) && spec.then.is_none() {
        refuse_given(&given!(spec; knows), &format!("does not apply to a `{}` with no `then`", op.as_str()))?;
    }
    if !matches!(role, Role::First) {
        let keys = given!(spec; pick, stream, file, columns, at, at_format, speed, count, rate, repeat, arrivals, workers, pause, queue,
            max_units_per_s, linger, retry, redo, cache, merge, clients, order, start_at, stop_at, after, preload, over, guess, deduplicate);
        refuse_given(&[&keys[..], &[("where", spec.only_rows.is_some())]].concat(), "belongs on the workload itself")?;
    }
    match role {
        Role::Action { .. } => {
            refuse_given(&given!(spec; each, then, batch, parallel), "does not apply inside a transaction")?
        }
        _ if op == Op::Check => {
            return Err(Error::new("`check` is only for a transaction's actions").fix("use `get`").under(&["op"]));
        }
        _ => {}
    }
    Ok(op)
}

impl<'a> StepCompiler<'a> {
    pub fn schema(&self, step: &Step) -> &'a TableSchema {
        &self.context.tables[step.table].schema
    }

    pub fn compile(&mut self, spec: &WorkloadSpec, role: Role, inherited_knows: &[String]) -> Result<Step> {
        let op = check_keys(spec, role)?;
        let knows = [inherited_knows, spec.knows.as_deref().unwrap_or_default()].concat();
        let first_slot = self.scope.slots.len();
        let mut step = Step {
            op,
            condition: spec.condition.and_then(|name| match name {
                ConditionName::Exists => Some(Condition::Exists),
                ConditionName::NotExists => Some(Condition::NotExists),
                ConditionName::Unchanged => None,
            }),
            is_if_unchanged: spec.condition == Some(ConditionName::Unchanged),
            consistent: spec.consistent == Some(true),
            parallel: optional_count(spec.parallel, MOST_COUNT, "parallel")?,
            batch: batch_of(spec, op)?,
            ..Step::default()
        };
        if step.is_if_unchanged && self.returned.is_none() {
            let error = Error::new("`unchanged` compares with a read, and this write follows none");
            return Err(error.fix("put the write under the `then` of a get or a query").under(&["condition"]));
        }
        let (table, written) = (self.table_of(spec, role)?, self.written.take());
        if matches!(op, Op::TransactWrite | Op::TransactGet) {
            step.actions = self.actions(spec, op, table, &knows)?;
            step.table = step.actions[0].table;
        } else {
            step.table = required(table, "table", &format!("\"{}\"", self.context.tables[0].schema.name))?;
            self.list_each(spec, &mut step).under(&["each"])?;
            match op {
                Op::Put => self.put(spec, &mut step, role)?,
                Op::Query | Op::Scan => self.read(spec, &mut step)?,
                _ => self.keyed(spec, &mut step)?,
            }
            check_conditions(&step)?;
            step.reuses_key = written.is_some_and(|written| have_same_key(&written, &step));
            self.add_suffixes(&mut step, role, &knows)?;
            self.context.limits.check_shards(step.breadth())?;
            self.end_each(spec)?;
        }
        step.fresh_slots = first_slot..self.scope.slots.len();
        if let Some(then) = &spec.then {
            step.then = Some(Box::new(self.follow_up(then, &mut step, &knows).under(&["then"])?));
        }
        if matches!(role, Role::First) {
            keep_row_until_many(&mut step);
        }
        Ok(step)
    }

    fn table_of(&self, spec: &WorkloadSpec, role: Role) -> Result<Option<usize>> {
        let names = || self.context.tables.iter().map(|table| &table.schema.name);
        let default = match role {
            Role::First => (names().count() == 1).then_some(0),
            Role::Action { default_table } => default_table,
            Role::FollowUp { parent_table } => Some(parent_table),
        };
        let Some(name) = &spec.table else { return Ok(default) };
        names()
            .position(|known| known == name)
            .map(Some)
            .ok_or_else(|| Error::unknown("table", name, names()).under(&["table"]))
    }

    fn actions(
        &mut self,
        spec: &WorkloadSpec,
        op: Op,
        default_table: Option<usize>,
        knows: &[String],
    ) -> Result<Vec<Step>> {
        let actions = required(spec.actions.as_ref(), "actions", "[{ op = \"put\", item = { ... } }]")?;
        if !(1..=TRANSACTION_ITEMS).contains(&actions.len()) {
            let error = Error::new(format!(
                "a transaction has {} actions; it must have 1 to {TRANSACTION_ITEMS}",
                actions.len()
            ));
            return Err(error.fix("change the list").under(&["actions"]));
        }
        let allowed: &[Op] =
            if op == Op::TransactGet { &[Op::Get] } else { &[Op::Put, Op::Update, Op::Delete, Op::Check] };
        let compile = |(position, action): (usize, &WorkloadSpec)| {
            let (path, own) = (["actions", &position.to_string()], action.op);
            if !allowed.contains(&own) {
                let names: Vec<&str> = allowed.iter().map(|op| op.as_str()).collect();
                let error = Error::new(format!("`{}` cannot be part of `{}`", own.as_str(), op.as_str()));
                return Err(error.fix(format!("use {}", names.join(", "))).under(&path));
            }
            self.compile(action, Role::Action { default_table }, knows).under(&path)
        };
        actions.iter().enumerate().map(compile).collect()
    }

    fn follow_up(&mut self, spec: &WorkloadSpec, parent: &mut Step, knows: &[String]) -> Result<Step> {
        if !parent.op.is_read() {
            self.written = Some(parent.clone());
            return self.compile(spec, Role::FollowUp { parent_table: parent.table }, knows);
        }
        self.on_item_of(parent, spec, Role::FollowUp { parent_table: parent.table }, knows)
    }

    /// A workload's first step, in which `{item.attr}` reads a changed item of `table`.
    pub fn on_record(&mut self, spec: &WorkloadSpec, table: usize) -> Result<Step> {
        self.on_item_of(&mut Step { table, ..Step::default() }, spec, Role::First, &[])
    }

    fn on_item_of(&mut self, parent: &mut Step, spec: &WorkloadSpec, role: Role, knows: &[String]) -> Result<Step> {
        let outer = self.returned.replace((parent.table, Vec::new()));
        let mut then = self.compile(spec, role, knows)?;
        let (_, used) = std::mem::replace(&mut self.returned, outer).unwrap_or_default();
        used.iter().try_for_each(|name| self.want_attribute(parent, name, true))?;
        let is_stripped = |shard: &&super::shards::Sharding| {
            shard.shard.table == parent.table && used.contains(&shard.shard.attribute)
        };
        then.strips =
            self.context.shardings.iter().filter(is_stripped).map(|sharding| sharding.shard.clone()).collect();
        then.needs = used;
        Ok(then)
    }

    pub fn assignment(&mut self, name: &str, value: &Value, key: Option<&KeyAttribute>) -> Result<Assignment> {
        check_name(name)?;
        let mut resolve = |field: &str| match (field.strip_prefix("item."), &mut self.returned) {
            (Some(attribute), Some((_, used))) => {
                used.push(attribute.to_owned());
                Ok(Placeholder::ItemAttribute(attribute.to_owned()))
            }
            _ => self.scope.placeholder(field),
        };
        let value = match key {
            Some(key) => key_value(value, key, &mut resolve)?,
            None => any_value(value, &mut resolve)?,
        };
        Ok(Assignment { name: name.to_owned(), value, suffix: None })
    }

    /// In name order, as an item holds them.
    fn assignments(&mut self, values: &IndexMap<String, Value>, schema: &TableSchema) -> Result<Vec<Assignment>> {
        let assign = |(name, value): (&String, &Value)| {
            self.assignment(name, value, schema.all_keys().find(|key| key.name == *name)).under(&[name])
        };
        let mut assignments = values.iter().map(assign).collect::<Result<Vec<_>>>()?;
        assignments.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(assignments)
    }

    fn put(&mut self, spec: &WorkloadSpec, step: &mut Step, role: Role) -> Result<()> {
        let schema = self.schema(step);
        if spec.item.is_none() && self.scope.file.is_some() && matches!(role, Role::First) {
            self.store_whole_rows(step)?;
        } else {
            let item =
                required(spec.item.as_ref(), "item", &format!("{{ {} }}", example_entry(&schema.partition_key.name)))?;
            require_keys(item, schema.keys()).under(&["item"])?;
            step.attributes = self.assignments(item, schema).under(&["item"])?;
        }
        step.find_key(schema);
        self.size(spec, step)
    }

    fn size(&mut self, spec: &WorkloadSpec, step: &mut Step) -> Result<()> {
        let Some(size) = &spec.size else { return Ok(()) };
        let (least, most) = match size {
            Either::Long(VaryingSize::Template(text)) => {
                let template = Template::parse(text, |name| self.scope.placeholder(name)).under(&["size"])?;
                step.padding = Some(Padding::ToSlot(self.scope.add_unnamed(Draw::Size(template), Format::Whole)));
                return Ok(());
            }
            Either::Short(size) => (size.bytes, size.bytes),
            Either::Long(VaryingSize::Range(range)) => (range.min.bytes, range.max.bytes),
        };
        let natural_bytes: usize = step
            .attributes
            .iter()
            .map(|attribute| attribute.name.len() + attribute.value.length_bounds(|_| None).0)
            .sum();
        let fault = match most {
            _ if least > most => Error::new("`min` is more than `max`").fix("swap them"),
            most if most > u64::from(ITEM_BYTES) => {
                Error::new(format!("an item of {most} bytes is over DynamoDB's limit of 400 KB"))
                    .fix("use \"400KB\" or less")
            }
            most if most < natural_bytes as u64 => {
                Error::new(format!("the attributes alone come to at least {natural_bytes} bytes"))
                    .fix("raise `size`, or remove it")
            }
            _ => {
                let mut drawn =
                    || self.scope.add_unnamed(Draw::Uniform { least, count: most - least + 1 }, Format::Whole);
                step.padding = Some(if least == most { Padding::To(most as u32) } else { Padding::ToSlot(drawn()) });
                return Ok(());
            }
        };
        Err(fault.under(&["size"]))
    }

    /// Columns that something may look at become attributes. The rest are kept as a size and a digest.
    fn store_whole_rows(&mut self, step: &mut Step) -> Result<()> {
        let schema = self.schema(step);
        let file = self.scope.file.as_ref().expect("whole rows come from a file");
        schema.keys().try_for_each(|key| file.check_column(&key.name))?;
        for name in schema.all_keys().map(|key| &key.name).chain(&self.context.observed_columns) {
            if self.scope.has_column(name) && step.attributes.iter().all(|attribute| attribute.name != *name) {
                step.attributes.push(self.scope.column_attribute(name, schema));
            }
        }
        step.attributes.sort_by(|a, b| a.name.cmp(&b.name));
        step.rest_slot = Some(self.scope.add_unnamed(Draw::Blank, Format::Whole));
        Ok(())
    }

    /// A get, an update, a delete or a check.
    fn keyed(&mut self, spec: &WorkloadSpec, step: &mut Step) -> Result<()> {
        let schema = self.schema(step);
        let key = required(spec.key.as_ref(), "key", &format!("{{ {} }}", example_entry(&schema.partition_key.name)))?;
        require_keys(key, schema.keys()).and_then(|()| allow_only_keys(key, schema.keys())).under(&["key"])?;
        step.attributes = self.assignments(key, schema).under(&["key"])?;
        step.find_key(schema);
        if step.op == Op::Check {
            required(spec.condition, "condition", "\"exists\"")?;
        }
        step.set =
            spec.set.as_ref().map(|set| self.assignments(set, schema)).transpose().under(&["set"])?.unwrap_or_default();
        step.remove = spec.remove.clone().unwrap_or_default();
        let mut changed = step
            .set
            .iter()
            .map(|attribute| (&attribute.name, "set"))
            .chain(step.remove.iter().map(|name| (name, "remove")));
        if let Some((name, setting)) = changed.find(|(name, _)| key.contains_key(*name)) {
            let error = Error::new(format!("an update cannot change `{name}`, which is part of the table's key"));
            return Err(error.fix("delete the item and put a new one").under(&[setting]));
        }
        if let Some(name) = step.remove.iter().find(|&name| step.set.iter().any(|it| it.name == *name)) {
            let error = Error::new(format!("an update cannot both set and remove `{name}`"));
            return Err(error.fix("keep one of them").under(&["remove"]));
        }
        // What it sets wins, so one of these goes only where its condition is not met.
        step.remove.extend(step.set.iter().filter(|it| it.is_conditional()).map(|it| it.name.clone()));
        if let Some(grow) = spec.grow {
            refuse_given(&given!(spec; size), "cannot be used with `grow`, which also sets the size")?;
            step.grow_bytes = within(grow.bytes, 1..=ITEM_BYTES.into(), "grow")? as u32;
        }
        self.size(spec, step)
    }
}

/// Only what is stored, and is no part of the table's key, can be left out.
fn check_conditions(step: &Step) -> Result<()> {
    let filters =
        step.filter.iter().filter_map(|it| if let FilterTest::Equal(value) = it { Some(value) } else { None });
    let asked = step.attributes.iter().filter(|_| step.op != Op::Put).chain(step.sort.iter().flat_map(|it| &it.bounds));
    let Some(attribute) = step.key_attributes().chain(asked).chain(filters).find(|it| it.is_conditional()) else {
        return Ok(());
    };
    Err(Error::new(format!("`{}` cannot be left out here, so it takes no `{{if ...}}`", attribute.name))
        .fix("keep conditions for the attributes under `item` and `set` that are not the table's key"))
}

/// Until a step may have many follow-ups, the operation's own row is a fresh draw for each, and can be picked.
fn keep_row_until_many(step: &mut Step) {
    step.fresh_slots = 0..0;
    if !matches!(step.op, Op::Query | Op::Scan) && step.each.is_empty() {
        step.then.as_deref_mut().into_iter().for_each(keep_row_until_many);
    }
}

/// Whether two steps each address one item, and the same one.
fn have_same_key(a: &Step, b: &Step) -> bool {
    let is_keyed = |step: &Step| matches!(step.op, Op::Put | Op::Update | Op::Delete | Op::Get) && step.each.is_empty();
    let is_same = |(a, b): (&Assignment, &Assignment)| {
        a.value.template().zip(b.value.template()).is_some_and(|(a, b)| a.is_same(b))
    };
    is_keyed(a) && is_keyed(b) && a.table == b.table && a.key_attributes().zip(b.key_attributes()).all(is_same)
}

fn batch_of(spec: &WorkloadSpec, op: Op) -> Result<Option<usize>> {
    let Some(batch) = spec.batch else { return Ok(None) };
    let (call, most) =
        if op == Op::Get { ("BatchGetItem", BATCH_GET_KEYS) } else { ("BatchWriteItem", BATCH_WRITE_ITEMS) };
    if !(1..=most as u64).contains(&batch) {
        let error = Error::new(format!("a batch of {batch} is outside the limit of {call}, which is 1 to {most}"));
        return Err(error.fix(format!("write `batch = {most}` or less")).under(&["batch"]));
    }
    refuse_given(&given!(spec; condition), "cannot be used in a batch")?;
    Ok(Some(batch as usize))
}

pub(super) fn require_keys<'k>(
    values: &IndexMap<String, Value>,
    mut keys: impl Iterator<Item = &'k KeyAttribute>,
) -> Result<()> {
    let Some(KeyAttribute { name, .. }) = keys.find(|key| !values.contains_key(&key.name)) else { return Ok(()) };
    let error = Error::new(format!("the key attribute `{name}` is not given"));
    Err(
        match values
            .keys()
            .find(|given| strsim::damerau_levenshtein(&given.to_lowercase(), &name.to_lowercase()) <= name.len() / 3)
        {
            Some(near) => error.fix(format!("did you mean `{name}` where it says `{near}`?")),
            None => error.fix(format!("add `{}`", example_entry(name))),
        },
    )
}

pub(super) fn allow_only_keys<'k>(
    values: &IndexMap<String, Value>,
    keys: impl Iterator<Item = &'k KeyAttribute>,
) -> Result<()> {
    let names: Vec<&String> = keys.map(|key| &key.name).collect();
    values
        .keys()
        .find(|name| !names.contains(name))
        .map_or(Ok(()), |name| Err(Error::unknown("key attribute", name, names).under(&[name])))
}
