//! `[entities]`.

use super::spec::{AttributeKind, AttributeSpec, EntitySpec, ModelSpec};
use crate::engine::limits::ITEM_BYTES;
use crate::error::{Error, Result, Under, within};
use crate::format::whole;
use crate::quantity::DAY_NS;
use crate::scenario::checks::{given, refuse_given, required};
use crate::scenario::draw_of;
use crate::workload::Format;
use toml::{Table, Value};

const MOST_ITEMS: u64 = 1_000_000_000_000;
const MOST_ATTRIBUTES: usize = 40;
const LONGEST_NAME: usize = 60;
const OWN_ID: &str = "id";

#[derive(Clone)]
pub(in crate::design) struct Entity {
    pub name: String,
    pub count: u64,
    pub size_bytes: u64,
    pub over_ns: u64,
    pub attributes: Vec<Attribute>,
    /// This and `copies` are positions in `attributes`.
    pub id: Vec<usize>,
    /// Its ID is random, so no two can have one key, whatever else is in that.
    pub has_own_id: bool,
    /// The refs whose items it holds a copy of. A design decides that.
    pub copies: Vec<usize>,
}

#[derive(Clone)]
pub(in crate::design) struct Attribute {
    pub name: String,
    pub values: Values,
    pub present_share: f64,
    /// The scenario's field that draws it, unless it is a time or unique.
    pub field: Table,
}

#[derive(Clone, PartialEq)]
pub(in crate::design) enum Values {
    /// From 1, which is the busiest. A ref's are those of the entity that it points `to`.
    Numbered {
        count: u64,
        top_share: f64,
        to: Option<usize>,
    },
    /// Each with its share.
    Choice(Vec<(String, f64)>),
    Time,
    Unique,
}

/// The chance that two draws of a choice give one value.
pub(in crate::design) fn chance_of_same(choices: &[(String, f64)]) -> f64 {
    choices.iter().map(|(_, share)| share * share).sum()
}

impl Attribute {
    pub fn is_optional(&self) -> bool {
        self.present_share < 1.0
    }

    pub fn target(&self) -> Option<usize> {
        if let Values::Numbered { to, .. } = self.values { to } else { None }
    }

    /// None where there is no end to them.
    pub fn value_count(&self) -> Option<u64> {
        match &self.values {
            Values::Numbered { count, .. } => Some(*count),
            Values::Choice(names) => Some(names.len() as u64),
            Values::Time | Values::Unique => None,
        }
    }
}

impl Entity {
    pub fn position_of(&self, name: &str) -> Result<usize> {
        let names = || self.attributes.iter().map(|it| &it.name);
        names().position(|own| own == name).ok_or_else(|| Error::unknown("attribute", name, names()))
    }

    pub fn positions_of(&self, names: &[String]) -> Result<Vec<usize>> {
        if let Some(at) = (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
            return Err(Error::new(format!("`{}` is given twice", names[at])).fix("keep one"));
        }
        names.iter().map(|name| self.position_of(name)).collect()
    }

    /// Whether no two have the same values of these attributes.
    pub fn is_identified_by(&self, attributes: &[usize]) -> bool {
        self.id.iter().all(|it| attributes.contains(it))
            || attributes.iter().any(|&it| self.attributes[it].values == Values::Unique)
    }

    /// Whether the n-th stored one has n for this attribute, so that a caller need only draw a number.
    pub fn is_counted(&self, attribute: usize) -> bool {
        match self.attributes[attribute].values {
            Values::Numbered { .. } => self.id == [attribute],
            ref values => *values == Values::Unique,
        }
    }

    /// How many IDs there can be.
    pub fn id_count(&self) -> Option<f64> {
        self.id.iter().map(|&it| self.attributes[it].value_count().map(|count| count as f64)).product()
    }

    /// Such as "`post` and `tag`".
    pub fn names(&self, attributes: &[usize]) -> String {
        crate::format::all_of(&Vec::from_iter(attributes.iter().map(|&it| format!("`{}`", self.attributes[it].name))))
    }
}

/// `written` is their part of the file.
pub(super) fn all(model: &ModelSpec, written: &Value) -> Result<Vec<Entity>> {
    check_names(model.entities.keys())?;
    for (name, spec) in &model.entities {
        within(spec.count, 1..=MOST_ITEMS, "count").under(&[name])?;
    }
    model.entities.iter().map(|(name, spec)| entity(name, spec, model, &written[name]).under(&[name])).collect()
}

/// They become labels in keys, in capitals.
fn check_names<'a>(names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut labels = Vec::new();
    for name in names {
        let is_plain = name.len() <= LONGEST_NAME
            && name.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
        let error = match name.to_uppercase() {
            _ if !is_plain => Error::new(format!("`{name:.80}` cannot be part of a key"))
                .fix(format!("start with a letter, and use up to {LONGEST_NAME} ASCII letters, digits, `_` and `-`")),
            label if labels.contains(&label) => {
                Error::new(format!("`{name}` differs from another name only in its capitals")).fix("rename it")
            }
            label => {
                labels.push(label);
                continue;
            }
        };
        return Err(error.under(&[name]));
    }
    Ok(())
}

fn entity(name: &str, spec: &EntitySpec, model: &ModelSpec, written: &Value) -> Result<Entity> {
    if !(1..=ITEM_BYTES.into()).contains(&spec.size.bytes) {
        let error = Error::new(format!("an item cannot have {} bytes", spec.size.bytes));
        return Err(error.fix("write from \"1B\" to \"400KB\", which is DynamoDB's limit").under(&["size"]));
    }
    if spec.attributes.len() > MOST_ATTRIBUTES {
        let error = Error::new(format!("an entity has at most {MOST_ATTRIBUTES} attributes"));
        return Err(error.fix("list only those that a pattern uses").under(&["attributes"]));
    }
    check_names(spec.attributes.keys()).under(&["attributes"])?;
    let read = |(name, spec): (&String, &AttributeSpec)| {
        attribute(name, spec, model, &written["attributes"][name]).under(&["attributes", name])
    };
    let mut entity = Entity {
        name: name.to_owned(),
        count: spec.count,
        size_bytes: spec.size.bytes,
        over_ns: spec.over.map_or(365 * DAY_NS, |it| it.ns),
        attributes: spec.attributes.iter().map(read).collect::<Result<_>>()?,
        id: vec![spec.attributes.len()],
        has_own_id: spec.id.is_none(),
        copies: Vec::new(),
    };
    match &spec.id {
        Some(id) => entity.id = entity.positions_of(id).under(&["id"])?,
        None if spec.attributes.contains_key(OWN_ID) => {
            let error = Error::new("`id` is the name of its own random ID");
            return Err(error.fix("rename this attribute, or write `id = [\"id\"]`").under(&["attributes", OWN_ID]));
        }
        None => {
            let name = OWN_ID.to_owned();
            entity.attributes.push(Attribute { name, values: Values::Unique, present_share: 1.0, field: Table::new() });
        }
    }
    check_id(&entity).under(&["id"]).map(|()| entity)
}

fn check_id(entity: &Entity) -> Result<()> {
    if entity.id.is_empty() {
        return Err(Error::new("the list is empty").fix("name an attribute, or leave `id` out for a random one"));
    }
    if let Some(&optional) = entity.id.iter().find(|&&it| entity.attributes[it].is_optional()) {
        let name = entity.names(&[optional]);
        return Err(
            Error::new(format!("only some have {name}, so it cannot identify them")).fix("remove its `present`")
        );
    }
    match entity.id_count().filter(|&count| count < entity.count as f64) {
        Some(count) => Err(Error::new(format!("there are only {} such IDs, which is under `count`", whole(count)))
            .fix("add an attribute to `id`, or leave `id` out for a random one")),
        None => Ok(()),
    }
}

fn attribute(name: &str, spec: &AttributeSpec, model: &ModelSpec, written: &Value) -> Result<Attribute> {
    let numbered = name.strip_prefix("gsi").or(name.strip_prefix("lsi"));
    if matches!(name, "pk" | "sk") || numbered.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit())) {
        return Err(Error::new(format!("a design gives the name `{name}` to a key")).fix("name it for what it means"));
    }
    let present_share = within(spec.present.unwrap_or(1.0), 1e-9..=1.0, "present")?;
    let mut field = written.as_table().cloned().unwrap_or_default();
    field.retain(|key, _| !["to", "present"].contains(&key));
    let mut to = None;
    if spec.kind == AttributeKind::Ref {
        refuse_given(&given!(spec; count), "is that of the entity which a ref points to")?;
        let target = required(spec.to.as_ref(), "to", "\"customer\"")?;
        let unknown = || Error::unknown("entity", target, model.entities.keys()).under(&["to"]);
        let (position, _, target) = model.entities.get_full(target).ok_or_else(unknown)?;
        let is_skewed = spec.top_share.or(spec.exponent).is_some();
        field.insert("kind".into(), if is_skewed { "zipf" } else { "uniform" }.into());
        field.insert("count".into(), (target.count as i64).into());
        to = Some(position);
    } else {
        refuse_given(&given!(spec; to), "applies only to a `ref`")?;
    }
    if spec.kind == AttributeKind::Time {
        // It takes no settings either.
        field.insert("kind".into(), "uuid".into());
    }
    let (draw, format) = draw_of(field.clone())?;
    let share_of = |value: u64| draw.likelihood().map_or(0.0, |it| it.share_of(value));
    let values = match (spec.kind, format) {
        (AttributeKind::Time, _) => Values::Time,
        (AttributeKind::Uuid, _) => Values::Unique,
        (_, Format::Names(names)) => {
            names.iter().try_for_each(|name| check_choice(name))?;
            Values::Choice(names.iter().zip(0..).map(|(name, at)| (name.clone(), share_of(at))).collect())
        }
        _ => Values::Numbered { count: field["count"].as_integer().unwrap_or(1) as u64, top_share: share_of(1), to },
    };
    Ok(Attribute { name: name.to_owned(), values, present_share, field })
}

fn check_choice(name: &str) -> Result<()> {
    if (1..=LONGEST_NAME).contains(&name.len()) && name == name.trim() && !name.contains(['#', '{', '}', ':']) {
        return Ok(());
    }
    Err(Error::new(format!("the value `{name:.80}` cannot be part of a key"))
        .fix(format!("write 1 to {LONGEST_NAME} bytes, with no `#`, `:` or braces, and no space at either end")))
}
