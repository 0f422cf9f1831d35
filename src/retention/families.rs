//! How each step's items are kept. One table often holds several kinds of item, and each is read in its own way.
//!
//! Steps that might spell the same partition key are one family, and so are all that such pairs connect.

use super::keys::{are_keys_unique, has_uuid, has_value_suffix, is_first, shapes_of};
use crate::engine::{IndexSchema, Retention};
use crate::plan::{Op, Step, Use, Workload, uses_of};
use crate::service::TableConfig;
use crate::workload::Shape;

/// Comparing shapes takes time in the square of their number, so a table with more is one family.
const MOST_SHAPES: usize = 200;

pub(super) fn mark_retentions(workloads: &mut [Workload], tables: &[TableConfig]) {
    let mut retentions: Vec<_> = (tables.iter().enumerate())
        .map(|(table, config)| retentions_of(&uses_of(workloads, table), config).into_iter())
        .collect();
    // This is the order of `uses_of`.
    for workload in workloads {
        workload.step.visit_mut(&mut |step| {
            if step.actions.is_empty() {
                step.retention = retentions[step.table].next().expect("each use has a retention");
            }
        });
    }
}

fn retentions_of(uses: &[Use<'_>], table: &TableConfig) -> Vec<Retention> {
    let (families, mut retentions) = (families_of(uses), vec![Retention::default(); uses.len()]);
    for family in (0..uses.len()).filter(|&at| families[at] == Some(at)) {
        let members: Vec<usize> = (0..uses.len()).filter(|&at| families[at] == Some(family)).collect();
        let retention = retention_of(&members.iter().map(|&at| uses[at]).collect::<Vec<_>>(), table);
        for at in members {
            retentions[at] =
                Retention { is_new: is_new(&uses[at]), may_be_indexed: may_index(uses[at].1, table), ..retention };
        }
    }
    retentions
}

/// For each use, the first use of its family; none for a read of an index.
fn families_of(uses: &[Use<'_>]) -> Vec<Option<usize>> {
    let mut families: Vec<_> = (0..uses.len()).map(|at| uses[at].1.index.is_none().then_some(at)).collect();
    let is_one = uses.len() > MOST_SHAPES || uses.iter().any(|(_, step)| step.op == Op::Scan && step.index.is_none());
    let shapes = |step: &Step| {
        let position = if step.op == Op::Query { 0 } else { step.key_positions.0 };
        step.attributes.get(position).map(shapes_of).unwrap_or_default()
    };
    let shapes: Vec<Vec<Shape>> = uses.iter().map(|(_, step)| shapes(step)).collect();
    let may_meet = |a: usize, b: usize| shapes[a].iter().any(|own| shapes[b].iter().any(|it| own.overlaps(it)));
    for (earlier, later) in (0..uses.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later))) {
        if let (Some(a), Some(b)) = (families[earlier], families[later])
            && a != b
            && (is_one || may_meet(earlier, later))
        {
            families.iter_mut().filter(|it| **it == Some(a.max(b))).for_each(|it| *it = Some(a.min(b)));
        }
    }
    families
}

fn retention_of(family: &[Use<'_>], table: &TableConfig) -> Retention {
    let any = |test: fn(&Step) -> bool| family.iter().any(|(_, step)| test(step));
    let writes: Vec<Use<'_>> = family.iter().copied().filter(|(_, step)| !step.op.is_read()).collect();
    let only_adds = writes.iter().all(|write| write.1.op == Op::Put && !may_repeat(write)) && are_keys_unique(&writes);
    let meets_old_items = !only_adds || table.ttl_ns.is_some();
    let is_fetched = table.schema.has_local_index();
    let looks_inside = |step: &Step| match step.op {
        Op::Update | Op::Scan => true,
        op => op.is_read() && (step.then.is_some() || !step.filter.is_empty()),
    };
    Retention {
        by_key: meets_old_items || is_fetched || any(|step| step.op == Op::Get),
        in_order: any(|step| matches!(step.op, Op::Query | Op::Scan)) || any(has_value_suffix),
        has_attributes: any(looks_inside)
            || is_fetched
            || table.has_stream
            || meets_old_items && !table.indexes.is_empty(),
        ..Retention::default()
    }
}

/// An operation that loses an optimistic lock starts again from its first step.
fn may_repeat((workload, _): &Use<'_>) -> bool {
    workload.step.all().any(|step| step.is_if_unchanged)
}

fn is_new(put: &Use<'_>) -> bool {
    matches!(put.1.op, Op::Put | Op::Update) && is_first(put) && has_uuid(put) && !may_repeat(put)
}

/// Only a put says all that its item has.
fn may_index(step: &Step, table: &TableConfig) -> bool {
    let mut keys = table.schema.indexes.iter().flat_map(IndexSchema::keys);
    keys.any(|key| step.op != Op::Put || step.attributes.iter().any(|attribute| attribute.name == key.name))
}
