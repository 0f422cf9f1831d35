//! `[patterns]`.

use super::entities::{Entity, Values};
use super::spec::{Action, PatternSpec};
use crate::either::{Either, OneOr};
use crate::error::{Error, Result, Under, within};
use crate::scenario::checks::{MOST_COUNT, given, optional_count, refuse_given, refuse_if};
use crate::scenario::draw_of;
use toml::{Table, Value};

/// Every order of them may be tried as a sort key.
const MOST_CONDITIONS: usize = 6;
const RATES_PER_S: std::ops::RangeInclusive<f64> = 0.000_001..=10_000_000.0;

/// Its attributes are positions in its entity's.
#[derive(Clone)]
pub(in crate::design) struct Pattern {
    pub name: String,
    pub action: Action,
    pub entity: usize,
    /// As it was written.
    pub rate: Value,
    pub mean_per_s: f64,
    pub peak_per_s: f64,
    /// 0 for a steady rate.
    pub varies_for_ns: u64,
    pub by: Vec<usize>,
    pub fixed: Vec<(usize, String)>,
    pub top_share: Option<f64>,
    pub order: Option<usize>,
    pub is_descending: bool,
    pub limit: Option<u64>,
    pub within_ns: Option<u64>,
    pub returns: Option<usize>,
    pub set: Vec<usize>,
    /// The choices that it does not draw from their weights, each with its values.
    pub writes: Vec<(usize, Vec<String>)>,
    pub is_strong: bool,
    /// A design adds a list for each update of an item that others hold a copy of. This is that update's position.
    pub refreshes: Option<usize>,
}

/// These would otherwise be reported as misspellings.
pub(super) fn refuse_what_cannot_be_said(document: &Table) -> Result<()> {
    for (name, pattern) in document.get("patterns").and_then(Value::as_table).into_iter().flatten() {
        let has_dot = |value: &Value| value.as_str().is_some_and(|text| text.contains('.'));
        let is_join = |key: &&str| match pattern.get(key) {
            Some(Value::Array(list)) => *key == "returns" || list.iter().any(has_dot),
            value => value.is_some_and(has_dot),
        };
        if let Some(key) = ["returns", "by", "order"].into_iter().find(is_join) {
            return Err(Error::new("a model cannot yet follow more than one link, or look inside a linked item")
                .fix("name one attribute of this entity, and write each further step as a pattern of its own")
                .under(&["patterns", name, key]));
        }
        let op = pattern.get("op").and_then(Value::as_str).unwrap_or_default();
        if op.starts_with("transact") || pattern.get("actions").is_some() {
            return Err(Error::new("a model cannot yet have a transaction")
                .fix("write each action as a pattern, and join them as a `transact-write` in the design's scenario")
                .under(&["patterns", name, "op"]));
        }
    }
    Ok(())
}

impl Pattern {
    pub(super) fn new(name: &str, spec: &PatternSpec, rate: Value, scale: f64, entities: &[Entity]) -> Result<Self> {
        check_keys(spec)?;
        let names = || entities.iter().map(|it| &it.name);
        let unknown = || Error::unknown("entity", &spec.entity, names()).under(&["entity"]);
        let position = names().position(|name| *name == spec.entity).ok_or_else(unknown)?;
        let entity = &entities[position];
        let one =
            |name: &Option<String>, key: &str| name.as_ref().map(|it| entity.position_of(it)).transpose().under(&[key]);
        let (mean_per_s, peak_per_s, varies_for_ns) = rates(spec)?;
        let fixed = spec.fixed.iter().flatten().map(|(name, value)| fixed(entity, name, value).under(&["where", name]));
        let writes = spec.writes.iter().flatten();
        let writes =
            writes.map(|(name, values)| written(entity, spec, name, values.as_slice()).under(&["writes", name]));
        let pattern = Self {
            name: name.to_owned(),
            action: spec.op,
            entity: position,
            rate,
            mean_per_s: mean_per_s * scale,
            peak_per_s: peak_per_s * scale,
            varies_for_ns,
            by: spec.by.as_ref().map_or(Ok(entity.id.clone()), |by| entity.positions_of(by)).under(&["by"])?,
            fixed: fixed.collect::<Result<_>>()?,
            top_share: spec.top_share,
            order: one(&spec.order, "order")?,
            is_descending: spec.descending == Some(true),
            limit: optional_count(spec.limit, MOST_COUNT, "limit")?,
            within_ns: spec.within.map(|it| it.ns),
            returns: one(&spec.returns, "returns")?,
            set: entity.positions_of(spec.set.as_deref().unwrap_or_default()).under(&["set"])?,
            writes: writes.collect::<Result<_>>()?,
            is_strong: spec.consistent == Some(true),
            refreshes: None,
        };
        match spec.op {
            Action::List => pattern.check_list(entities)?,
            _ => pattern.check_lookup(entity)?,
        }
        Ok(pattern)
    }

    /// The attributes whose values it gives.
    pub fn known(&self) -> Vec<usize> {
        self.by.iter().copied().chain(self.fixed.iter().map(|it| it.0)).collect()
    }

    pub fn wants_items(&self) -> bool {
        matches!(self.action, Action::Get | Action::List) && self.refreshes.is_none()
    }

    /// The values that it writes to an attribute, where it names them.
    pub fn values_written(&self, attribute: usize) -> Option<&[String]> {
        self.writes.iter().find(|it| it.0 == attribute).map(|it| &it.1[..])
    }

    /// The field that draws one of `count` numbers for it.
    pub fn number_field(&self, count: u64) -> Table {
        let kind = if self.top_share.is_some() { "zipf" } else { "uniform" };
        let settings = [("kind", Value::from(kind)), ("count", (count as i64).into())];
        let skew = self.top_share.map(|share| ("top_share", share.into()));
        settings.into_iter().chain(skew).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    fn check_lookup(&self, entity: &Entity) -> Result<()> {
        draw_of(self.number_field(entity.count))?;
        let is_optional = |it: &&usize| entity.attributes[**it].is_optional();
        let (key, cause, fix) = if !entity.is_identified_by(&self.by) {
            let fix = format!("give {}, or a `uuid` attribute; to read several, use `list`", entity.names(&entity.id));
            ("by", "these do not identify one".to_owned(), fix)
        } else if let Some(&it) = self.by.iter().find(is_optional).filter(|_| self.action != Action::Get) {
            ("by", format!("only some have {}", entity.names(&[it])), "write by an attribute that all have".to_owned())
        } else if let Some(&it) = self.set.iter().find(|it| entity.id.contains(it)) {
            let cause = format!("{} is part of the `id`, so it cannot change", entity.names(&[it]));
            ("set", cause, "write a `delete` and a `create`".to_owned())
        } else {
            return Ok(());
        };
        Err(Error::new(cause).fix(fix).under(&[key]))
    }

    fn check_list(&self, entities: &[Entity]) -> Result<()> {
        let (entity, known) = (&entities[self.entity], self.known());
        let (values, name) = (|it: usize| &entity.attributes[it].values, |it: usize| entity.names(&[it]));
        let target = self.returns.map(|it| entity.attributes[it].target().map(|target| &entities[target]));
        let (key, cause, fix) = if known.len() > MOST_CONDITIONS {
            ("by", format!("a list has at most {MOST_CONDITIONS} attributes in `by` and `where`"), "leave some out")
        } else if let Some(&it) = self.by.iter().find(|&&it| *values(it) == Values::Time) {
            ("by", format!("{} is a time, which no caller knows exactly", name(it)), "use `order` and `within`")
        } else if let Some(&(it, _)) = self.fixed.iter().find(|it| self.by.contains(&it.0)) {
            ("where", format!("{} is in `by` too", name(it)), "keep one of them")
        } else if let Some(it) = self.order.filter(|it| known.contains(it)) {
            ("order", format!("all of them have the same {}", name(it)), "remove it, or sort by another attribute")
        } else if let Some(it) = self.order.filter(|&it| !sorts_in_a_key(values(it))) {
            let cause = format!("one value of {} starts another, and they would change places in a key", name(it));
            ("order", cause, "write `_` in place of the space")
        } else if self.within_ns.is_some() && self.order.is_none_or(|it| *values(it) != Values::Time) {
            ("within", "it needs a list in the order of a time".to_owned(), "give `order` a `time` attribute")
        } else if let Some(None) = target {
            (
                "returns",
                "this attribute is not a `ref`".to_owned(),
                "name one that is; the items themselves come anyway",
            )
        } else if let Some(it) = target.flatten().filter(|it| it.id.len() > 1 || !it.is_counted(it.id[0])) {
            let cause = format!("a ref is one value, and a `{}` is identified by {}", it.name, it.names(&it.id));
            ("returns", cause, "remove that entity's `id`, so that it has a random one")
        } else {
            return Ok(());
        };
        Err(Error::new(cause).fix(fix).under(&[key]))
    }
}

/// In a key, a `#` follows it.
fn sorts_in_a_key(values: &Values) -> bool {
    let Values::Choice(choices) = values else { return true };
    let mut names = Vec::from_iter(choices.iter().map(|it| &it.0));
    names.sort();
    names.iter().map(|name| format!("{name}#")).is_sorted()
}

fn check_keys(spec: &PatternSpec) -> Result<()> {
    let (op, own) = match spec.op {
        Action::Create => ("create", "writes"),
        Action::Get => ("get", "by top_share consistent"),
        Action::List => ("list", "by where order descending limit within returns consistent"),
        Action::Update => ("update", "by top_share set writes"),
        Action::Delete => ("delete", "by"),
    };
    let keys = given!(spec; by, top_share, order, descending, limit, within, returns, set, writes, consistent);
    let others =
        keys.into_iter().chain([("where", spec.fixed.is_some())]).filter(|it| !own.split(' ').any(|key| key == it.0));
    refuse_given(&Vec::from_iter(others), &format!("does not apply to `{op}`"))?;
    refuse_if(spec.descending.is_some() && spec.order.is_none(), "descending", "applies only with `order`")?;
    if spec.op == Action::List && spec.by.is_none() {
        return Err(Error::new("`by` is missing").fix("name what the caller has, or write `by = []` to list them all"));
    }
    Ok(())
}

/// Its mean and its peak, and the time of its last point.
fn rates(spec: &PatternSpec) -> Result<(f64, f64, u64)> {
    match &spec.rate {
        &OneOr::One(Either::Short(rate)) => within(rate, RATES_PER_S, "rate").map(|rate| (rate, rate, 0)),
        OneOr::List(points) if points.is_sorted_by_key(|it| it.at.ns) && !points.is_empty() => {
            let rates = points.iter().map(|it| within(it.rate, 0.0..=*RATES_PER_S.end(), "rate"));
            let rates = rates.collect::<Result<Vec<f64>>>()?;
            let peak = within(rates.iter().copied().fold(0.0, f64::max), RATES_PER_S, "rate")?;
            Ok((rates.iter().sum::<f64>() / rates.len() as f64, peak, points[points.len() - 1].at.ns.max(1)))
        }
        _ => Err(Error::new("this is not a pattern's rate")
            .fix("write a number, or a list of `{ at, rate }` in order of time")
            .under(&["rate"])),
    }
}

fn fixed(entity: &Entity, name: &str, value: &serde_json::Value) -> Result<(usize, String)> {
    let attribute = entity.position_of(name)?;
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match &entity.attributes[attribute].values {
        Values::Choice(names) if names.iter().any(|it| it.0 == text) => Ok((attribute, text)),
        _ if value.is_array() || value.is_object() => {
            Err(Error::new("`where` takes one value for an attribute").fix("write a pattern for each value"))
        }
        Values::Choice(names) => Err(Error::unknown("value", &text, names.iter().map(|it| &it.0))),
        &Values::Numbered { count, .. } => match text.parse().ok().filter(|it: &u64| (1..=count).contains(it)) {
            Some(number) => Ok((attribute, number.to_string())),
            None => {
                Err(Error::new(format!("`{name}` cannot be `{text}`")).fix(format!("write a number from 1 to {count}")))
            }
        },
        Values::Time | Values::Unique => {
            Err(Error::new(format!("`{name}` has no values to name"))
                .fix("put it in `by`, or use `order` and `within`"))
        }
    }
}

fn written(
    entity: &Entity,
    spec: &PatternSpec,
    name: &str,
    values: &[serde_json::Value],
) -> Result<(usize, Vec<String>)> {
    let position = entity.position_of(name)?;
    let (attribute, is_set) = (&entity.attributes[position], spec.set.iter().flatten().any(|it| it == name));
    let (cause, fix) = if !matches!(attribute.values, Values::Choice(_)) {
        (format!("`{name}` is not a `choice`"), "remove it, and its value is drawn")
    } else if spec.op == Action::Update && !is_set {
        (format!("`{name}` is not in `set`"), "add it there")
    } else if spec.op == Action::Create && attribute.is_optional() {
        (format!("`{name}` has `present`, so a `create` leaves it out"), "write it in an `update`")
    } else if values.is_empty() {
        ("the list is empty".to_owned(), "name a value")
    } else if values.iter().any(|value| value.is_array() || value.is_object()) {
        ("this is not a value or a list of them".to_owned(), "write a name, or names in square brackets")
    } else {
        let values = values.iter().map(|value| fixed(entity, name, value).map(|it| it.1));
        return Ok((position, values.collect::<Result<indexmap::IndexSet<_>>>()?.into_iter().collect()));
    };
    Err(Error::new(cause).fix(fix))
}
