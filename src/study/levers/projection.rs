//! Narrows an index to its keys, and to the attributes that its reads filter on or follow.

use super::*;
use crate::engine::Projection;
use crate::plan::{FilterTest, Op, Plan, Step};
use crate::study::placement::ResourceId;
use indexmap::IndexSet;

pub(super) const LEVER: Definition =
    Definition { answers: &[Partition, Capacity, Cost], effort: Effort::Migration, propose };

fn propose(fault: &Fault) -> Vec<Proposal> {
    let plan = fault.plan();
    let Some((traffic, resource)) = fault.traffic().zip(ResourceId::named(plan, &fault.limit.subject)) else {
        return Vec::new();
    };
    // An entry that is small already is still rewritten whenever an attribute that it holds changes.
    let has_updates = fault.culprits().iter().any(|it| it.compiled.step.all().any(|step| step.op == Op::Update));
    let can_help = has_updates || traffic.capacity().mean_request_units > traffic.direction.choose(1.0, 0.5);
    // A local index spends its table's capacity.
    let indexes = &resource.schema(plan).indexes;
    let is_concerned = |&index: &usize| can_help && resource.index.map_or(indexes[index].is_local, |own| own == index);
    one_by_one((0..indexes.len()).filter(is_concerned).filter_map(|index| narrowed(plan, resource.table, index)))
}

fn narrowed(plan: &Plan, table: usize, index: usize) -> Option<Change> {
    let schema = &plan.tables[table].schema;
    let steps = plan.workloads.iter().flat_map(|workload| workload.step.all());
    let reads: Vec<&Step> = steps.filter(|step| step.table == table && step.index == Some(index)).collect();
    let filtered = reads.iter().flat_map(|step| &step.filter).map(|test| match test {
        FilterTest::Equal(attribute) => &attribute.name,
        FilterTest::Exists(name, _) => name,
    });
    let followed = reads.iter().filter_map(|step| step.then.as_deref()).flat_map(|then| &then.needs);
    let is_key = |name: &String| schema.keys().chain(schema.indexes[index].keys()).any(|key| key.name == *name);
    let kept: IndexSet<String> = filtered.chain(followed).filter(|name| !is_key(name)).cloned().collect();
    let is_narrower = match &schema.indexes[index].projection {
        Projection::Include(names) => names.len() > kept.len(),
        projection => *projection == Projection::All,
    };
    let kept = Vec::from_iter(kept);
    let (value, what) = match &kept[..] {
        [] => (toml::Value::from("keys-only"), "keys only".to_owned()),
        _ => (kept.clone().into(), format!("its keys and `{}`", kept.join("`, `"))),
    };
    let (effort, rest) = match reads[..] {
        [] => (Effort::Migration, ""),
        _ => (Effort::Meaning, ". Its reads then return no other attribute, and fetching more is not counted here"),
    };
    let (table_name, is_local) = (schema.name.clone(), schema.indexes[index].is_local);
    let words = move |it: &Effect| match is_local {
        true => Words {
            summary: format!("move `{table_name}` to a new table in which `{}` projects {what}", it.subject),
            rest: format!(". A local index cannot be changed in place, and moving the data is not in the price{rest}"),
        },
        false => Words { summary: format!("rebuild `{}` to project {what}", it.subject), rest: rest.to_owned() },
    };
    let name = plan.tables[table].resource_name(Some(index));
    let change =
        Change::new(Lever::Projection, &name, resource_path(&name, &["projection"]), Ladder::without_amount(), words);
    is_narrower.then(|| change.editing(move |change, draft| draft.set(&change.setting, value.clone())).taking(effort))
}
