//! Which of an operation's attributes are sharded, and whether its caller can work each suffix out.

use super::mentions::operations_on;
use super::shards::Sharding;
use super::steps::{Role, StepCompiler};
use crate::engine::{Comparison, KeyAttribute, KeyType};
use crate::error::{Error, Result, Under};
use crate::plan::{Assignment, FilterTest, Knowledge, Op, Step, SuffixInput, SuffixKind, SuffixRule, ValueForm};
use crate::workload::{Draw, Format, Piece, Placeholder, Template, can_spell};
use serde_json::Value as Json;

/// What the caller of one operation has in hand.
struct InHand {
    /// The attributes whose whole value it has.
    attributes: Vec<Assignment>,
    slots: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Stored,
    Addressed,
    /// Compared with in a way that takes in every shard.
    Compared,
}

impl StepCompiler<'_> {
    pub fn add_suffixes(&mut self, step: &mut Step, role: Role, knows: &[String]) -> Result<()> {
        let comparison = step.sort.as_ref().map(|sort| sort.comparison);
        let bound_if = |wanted| step.sort.as_ref().filter(|sort| sort.comparison == wanted).map(|sort| &sort.bounds[0]);
        let in_key = step.attributes.iter().chain(bound_if(Comparison::Equal)).chain(bound_if(Comparison::BeginsWith));
        let mut hand = InHand {
            attributes: step.attributes.iter().chain(&step.set).chain(bound_if(Comparison::Equal)).cloned().collect(),
            slots: in_key.filter_map(|attribute| attribute.value.template()).flat_map(Template::slots).collect(),
        };
        for name in knows {
            hand.slots.push(self.scope.slot(name).under(&["knows"])?);
        }
        let (op, table, is_in_row) =
            (step.op, step.table, matches!(role, Role::First) && self.returned.is_none() && step.each.is_empty());
        let reuses_key = step.reuses_key;
        let key_use = if op == Op::Put { Use::Stored } else { Use::Addressed };
        let bound_use = if comparison == Some(Comparison::Equal) { Use::Addressed } else { Use::Compared };
        let filters = step
            .filter
            .iter_mut()
            .filter_map(|test| if let FilterTest::Equal(value) = test { Some(value) } else { None });
        let uses = (step.attributes.iter_mut().map(|attribute| (attribute, key_use, is_in_row)))
            .chain(step.set.iter_mut().map(|attribute| (attribute, Use::Stored, is_in_row)))
            .chain(step.sort.iter_mut().flat_map(|sort| &mut sort.bounds).map(|bound| (bound, bound_use, false)))
            .chain(filters.map(|value| (value, Use::Compared, false)));
        for (attribute, used, is_in_row) in uses {
            let is_sharded =
                |sharding: &&Sharding| sharding.shard.table == table && sharding.shard.attribute == attribute.name;
            let Some(sharding) =
                self.context.shardings.iter().find(is_sharded).filter(|sharding| may_match(sharding, attribute))
            else {
                continue;
            };
            let mut rule = self.rule(sharding, used, op, &hand)?;
            let is_key = !matches!(op, Op::Query | Op::Scan) && self.is_table_key(table, &attribute.name);
            if is_key && (reuses_key || self.is_copied_key(attribute, table)) {
                rule.knowledge = Knowledge::Inherited;
            }
            if is_in_row && rule.knowledge == Knowledge::Known && sharding.shard.kind != SuffixKind::Value {
                rule.slot = Some(self.scope.add_unnamed(Draw::Blank, Format::Whole));
            }
            attribute.suffix = Some(rule);
        }
        Ok(())
    }

    /// It is `{item.NAME}` for its own name, from an item of the same table, and so already has its suffix.
    fn is_copied_key(&self, attribute: &Assignment, table: usize) -> bool {
        let sole = attribute.value.template().and_then(Template::sole);
        matches!(sole, Some(Placeholder::ItemAttribute(name)) if *name == attribute.name)
            && self.returned.as_ref().is_some_and(|(returned_from, _)| *returned_from == table)
    }

    fn is_table_key(&self, table: usize, name: &str) -> bool {
        self.context.tables[table].schema.keys().any(|key| key.name == name)
    }

    fn rule(&mut self, sharding: &Sharding, used: Use, op: Op, hand: &InHand) -> Result<SuffixRule> {
        let shard = &sharding.shard;
        let template_of =
            |name: &str| hand.attributes.iter().find(|attribute| attribute.name == name)?.value.template().cloned();
        let own = shard.summary.from.as_ref().map(|field| (field, self.scope.placeholder(field)));
        let whole = |template| SuffixInput { form: self.form_of(sharding, &template), template, trim: (0, 0) };
        let (input, is_known) = match (shard.kind, own) {
            (SuffixKind::Random { .. }, _) => (None, false),
            (_, None) => match sharding.sort_attribute.as_deref().and_then(template_of) {
                Some(template) => (Some(whole(template)), true),
                None if used == Use::Stored && op == Op::Update => {
                    let name = &shard.attribute;
                    let cause =
                        format!("this update sets `{name}` without the sort key that its suffix is computed from");
                    return Err(Error::new(cause).fix("set the sort key too, or compute the suffix `from` a field"));
                }
                None => (None, false),
            },
            (_, Some((field, own))) => match (own, self.carried_input(sharding, field, &template_of)) {
                (Ok(own @ Placeholder::Slot(slot, _)), _) if self.is_known(slot, &hand.slots) => {
                    (Some(whole(Template::of(own))), true)
                }
                (_, Some(carried)) => (Some(carried), true),
                (Ok(own), None) => (Some(whole(Template::of(own))), false),
                (Err(error), None) if used == Use::Stored => return Err(error),
                (Err(_), None) => (None, false),
            },
        };
        self.rule_count += 1;
        let knowledge = match used {
            Use::Stored => Knowledge::Known,
            Use::Addressed if is_known => Knowledge::Known,
            _ => Knowledge::Unknown,
        };
        Ok(SuffixRule { shard: shard.clone(), knowledge, input, salt: self.rule_count, slot: None })
    }

    /// A value has the type of the attribute that puts store it in: a key's if there is one, and the table's first.
    fn form_of(&self, sharding: &Sharding, template: &Template) -> ValueForm {
        let schema = &self.context.tables[sharding.shard.table].schema;
        let Some(field) = &sharding.shard.summary.from else {
            let key = schema.all_keys().find(|key| Some(&key.name) == sharding.sort_attribute.as_ref());
            return key.map_or(ValueForm::Text, |key| form_as(key.key_type, template));
        };
        let puts = || operations_on(self.context.spec, &schema.name).filter(|op| op.op == Op::Put);
        let spelt = format!("{{{field}}}");
        let is_holder = |key: &&KeyAttribute| {
            puts().any(|put| match &put.item {
                Some(item) => item.get(&key.name).and_then(Json::as_str).is_some_and(|text| text.contains(&spelt)),
                None => key.name == *field,
            })
        };
        let others = || puts().flat_map(|put| put.item.iter().flatten()).map(|(_, value)| value);
        let is_in_text = |value: &Json| value.as_str().is_some_and(|text| text != spelt && text.contains(&spelt));
        match schema.all_keys().find(is_holder) {
            Some(key) => form_as(key.key_type, template),
            None if others().any(|value| value["N"] == spelt) => form_as(KeyType::Number, template),
            None if others().any(|value| is_in_text(value) || value["S"] == spelt) => ValueForm::Text,
            None if matches!(template.sole(), Some(Placeholder::Slot(_, Format::Cell))) => ValueForm::OfCell,
            None => ValueForm::Text,
        }
    }

    fn is_known(&self, slot: usize, known: &[usize]) -> bool {
        known.contains(&slot)
            || matches!(self.scope.slots[slot].draw, Draw::Bucket { of, .. } if self.is_known(of, known))
    }

    /// Where puts store the field inside a key attribute, as in `POST#{post}`, whoever has that attribute has the field.
    fn carried_input(
        &self,
        sharding: &Sharding,
        field: &str,
        template_of: &dyn Fn(&str) -> Option<Template>,
    ) -> Option<SuffixInput> {
        let schema = &self.context.tables[sharding.shard.table].schema;
        operations_on(self.context.spec, &schema.name).filter(|op| op.op == Op::Put).find_map(|put| {
            schema.all_keys().find_map(|key| {
                let (head, tail) = match &put.item {
                    Some(item) => item.get(&key.name)?.as_str()?.split_once(&format!("{{{field}}}"))?,
                    None => (key.name == field).then_some(("", ""))?,
                };
                let template =
                    template_of(&key.name).filter(|_| !head.contains(['{', '}']) && !tail.contains(['{', '}']))?;
                let is_alike = matches!(template.sole(), Some(Placeholder::ItemAttribute(_)))
                    || leading_literal(&template).starts_with(head.as_bytes());
                let form = form_as(key.key_type, &template);
                is_alike.then_some(SuffixInput { template, trim: (head.len(), tail.len()), form })
            })
        })
    }
}

/// A template that is sure to spell the value as it is stored counts as text, which is quicker.
fn form_as(key_type: KeyType, template: &Template) -> ValueForm {
    match (key_type, template.sole()) {
        (KeyType::String, _) | (_, Some(Placeholder::Slot(_, Format::Whole))) => ValueForm::Text,
        (KeyType::Number, _) => ValueForm::Number,
        (KeyType::Binary, _) => ValueForm::Binary,
    }
}

fn leading_literal(template: &Template) -> &[u8] {
    if let Some(Piece::Literal(bytes)) = template.pieces.first() { bytes } else { &[] }
}

/// False where the attribute's own text shows that `only` always leaves it alone.
fn may_match(sharding: &Sharding, attribute: &Assignment) -> bool {
    let (only, template) = (&sharding.shard.summary.only, attribute.value.template());
    only.is_empty() || template.is_none_or(|template| only.iter().any(|pattern| can_spell(template, pattern)))
}
