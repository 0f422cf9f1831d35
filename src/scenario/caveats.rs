//! What a strategy gives up, and what a scenario may not mean, which no figure shows.

use super::strategy::Strategy;
use super::workloads::takes_order;
use crate::engine::Condition;
use crate::plan::{Assignment, Knowledge, Op, Plan, Shard, SuffixKind, Use, Workload, uses_of};
use crate::retention::{are_keys_unique, key_templates};
use crate::workload::{Draw, Format, Order, Slot, Template};

pub(super) fn of(plan: &Plan, strategy: &Strategy) -> Vec<String> {
    let mut notes: Vec<String> = plan.workloads.iter().flat_map(stale_times).collect();
    if strategy.spec.order.is_some() && !plan.workloads.iter().any(takes_order) {
        notes.push(
            "The order changes nothing here: it applies to write loads with `count` or `file`, and there is none."
                .to_owned(),
        );
    }
    for workload in
        plan.workloads.iter().filter(|workload| workload.order == Order::Shuffled && !workload.step.op.is_read())
    {
        notes.push(format!(
            "Shuffling `{}` loses order within a key: a key's items are not written in sequence.",
            workload.name
        ));
    }
    for shard in &plan.shards {
        let (on, uses) = (&shard.summary.on, uses_of(&plan.workloads, shard.table));
        let is_given =
            |attribute: &Assignment| attribute.suffix.as_ref().is_some_and(|rule| rule.shard.number == shard.number);
        if !uses.iter().any(|(_, step)| step.attributes.iter().chain(&step.set).any(is_given)) {
            notes
                .push(format!("The suffix on `{on}` changes nothing here: no operation has a key that it applies to."));
            continue;
        }
        notes.push(format!(
            "The suffix on `{on}` loses order within a key: no one query returns a key's items in order, so readers merge the shards."
        ));
        let is_blind_upsert = |(_, step): &Use<'_>| {
            let is_searched =
                |attribute: &Assignment| is_given(attribute) && attribute.rule_if(Knowledge::Unknown).is_some();
            step.op == Op::Update
                && step.condition != Some(Condition::Exists)
                && step.attributes.iter().any(is_searched)
        };
        if uses.iter().any(is_blind_upsert) {
            notes.push(format!(
                "Under the suffix on `{on}`, an update searches for its item and writes the first copy, so one item's updates \
                 are not spread, and two that create it at once leave it stored twice. For a sharded counter, put a \
                 `uniform` field in the key instead."
            ));
        }
        if can_store_twice(plan, shard) {
            notes.push(format!(
                "The suffix on `{on}` lets one item be stored twice: a second put of its key can land on another shard, \
                 where it neither overwrites the first nor fails a `not-exists` condition."
            ));
        }
    }
    notes
}

/// `set = { updated_at = "{now}" }` under `pick` writes the picked operation's time again, which moves no index entry.
fn stale_times(workload: &Workload) -> Option<String> {
    let is_picked_time = |slot: &&Slot| matches!((&slot.draw, &slot.format), (Draw::Picked(_), Format::Time(_)));
    workload.step.all().flat_map(|step| &step.set).find_map(|attribute| {
        let slot = attribute.value.template()?.slots().map(|slot| &workload.recipe.slots[slot]).find(is_picked_time)?;
        Some(format!(
            "`{}` sets `{}` from `{}`, which under `pick` is the picked operation's time, not the present. To write a \
             new time, use a second time field.",
            workload.name, attribute.name, slot.name
        ))
    })
}

/// The suffix is part of the table's key, a key may be put again, and the key does not decide the suffix.
fn can_store_twice(plan: &Plan, shard: &Shard) -> bool {
    let mut puts = uses_of(&plan.workloads, shard.table);
    puts.retain(|(_, step)| step.op == Op::Put);
    let is_loose = puts.iter().any(|(_, put)| {
        let rules = put.attributes.iter().filter_map(|attribute| attribute.suffix.as_ref());
        let in_key: Vec<usize> = key_templates(put).flat_map(Template::slots).collect();
        rules.filter(|rule| rule.shard.number == shard.number).any(|rule| {
            matches!(shard.kind, SuffixKind::Random { .. })
                || rule.input.iter().flat_map(|input| input.template.slots()).any(|slot| !in_key.contains(&slot))
        })
    });
    let is_in_key = plan.tables[shard.table].schema.keys().any(|key| key.name == shard.attribute);
    // Even where no key repeats by design, an application's own retry draws a new random suffix.
    is_in_key && is_loose && (matches!(shard.kind, SuffixKind::Random { .. }) || !are_keys_unique(&puts))
}
