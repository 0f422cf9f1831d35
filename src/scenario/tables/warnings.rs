//! What AWS would reject in a scenario that can still be simulated.

use super::throughput::{DIRECTIONS, both, quotas};
use crate::engine::limits::{DEFINED_NAME_BYTES, PROJECTED_ATTRIBUTES_OF_INDEX};
use crate::engine::{IndexSchema, Projection};
use crate::plan::Plan;
use crate::quantity::SECOND_NS;
use crate::scenario::spec::{TableSpec, ThroughputSpec};
use crate::service::{LimitKind, Parameters, Profile, ResourceConfig, TableConfig, Warning, starting_partitions};
use std::ops::RangeInclusive;

const TARGETS: RangeInclusive<f64> = 0.2..=0.9;
/// The default quota on all of an account's provisioned capacity in one region, for writes and for reads.
const ACCOUNT_UNITS_PER_S: u64 = 80_000;

fn rejected(what: String) -> Warning {
    Warning::Rejected(format!("AWS would reject {what}"))
}

fn sentence(warning: &Warning) -> String {
    match warning {
        Warning::Rejected(cause) => format!("{cause}. It is simulated as written."),
        Warning::Remark(sentence) => sentence.clone(),
    }
}

impl Plan {
    /// Notes on what AWS would reject, and on settings of tables that may not do what they seem to.
    pub(in crate::scenario) fn warnings(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.tables.iter().flat_map(|table| &table.warnings).map(sentence).collect();
        let all = || {
            self.tables.iter().flat_map(|table| table.resources().map(|(index, own)| (table.resource_name(index), own)))
        };
        let quotas = [self.parameters.write_quota, self.parameters.read_quota];
        for (at, direction) in DIRECTIONS.into_iter().enumerate() {
            let provisioned = all().filter(|(_, config)| config.is_provisioned());
            let total: u64 = provisioned.map(|(_, config)| config.limits[at].units_per_s).sum();
            // Whoever has had one quota raised knows of the other.
            if total > ACCOUNT_UNITS_PER_S.max(2 * quotas[at]) {
                notes.push(format!(
                    "{total} provisioned {direction} units in all are over an account's default quota of \
                     {ACCOUNT_UNITS_PER_S}. Ask AWS to raise it."
                ));
            }
            let is_late = |at_s: u64| self.duration_ns.is_some_and(|end_ns| at_s * SECOND_NS >= end_ns);
            let late = all().filter(|(_, config)| config.schedules[at].iter().any(|bounds| is_late(bounds.at_s)));
            notes.extend(
                late.map(|(name, _)| format!("The run ends before the {direction} schedule of `{name}` does.")),
            );
        }
        if self.parameters.profile == Profile::Cautious && all().any(|(_, config)| !config.is_provisioned()) {
            notes.push(
                "Under the cautious profile, an on-demand table or index serves no more than its warm throughput, or \
                 twice its peak of 30 minutes before. `warm` raises that."
                    .to_owned(),
            );
        }
        for workload in self.workloads.iter() {
            if let Some(name) = workload.step.all().find_map(|step| repeated(&step.remove)) {
                notes.push(sentence(&rejected(format!(
                    "an update of `{}`, which removes `{name}` twice",
                    workload.name
                ))));
            }
        }
        notes
    }
}

fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.iter().find(|name| !seen.insert(*name))
}

pub(super) fn of_table(table: &TableConfig, spec: &TableSpec, parameters: &Parameters) -> Vec<Warning> {
    let (schema, mut notes) = (&table.schema, Vec::new());
    let (default_quotas, quotas) = ([parameters.write_quota, parameters.read_quota], quotas(spec, parameters));
    for at in (0..2).filter(|&at| quotas[at] > default_quotas[at]) {
        notes.push(Warning::Remark(format!(
            "A maximum of {} {} units on `{}` is over the quota of {}, so the quota is taken to have been raised to \
             that, for the table and its indexes. Ask AWS to raise it first.",
            quotas[at], DIRECTIONS[at], schema.name, default_quotas[at]
        )));
    }
    for (index, config) in table.resources() {
        let warm = index.map_or(&spec.warm, |index| &spec.indexes[index].warm);
        notes.extend(of_throughput(&table.resource_name(index), config, warm.as_ref(), quotas));
    }
    // A name of one or two letters would be rejected too, but is plainly a stand-in.
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let names = std::iter::once(&schema.name).chain(schema.indexes.iter().map(|index| &index.name));
    notes.extend(names.filter(|name| name.len() > DEFINED_NAME_BYTES || !name.chars().all(is_allowed)).map(|name| {
        rejected(format!("the name `{name}`: it allows 3 to {DEFINED_NAME_BYTES} letters, digits, `_`, `-` and `.`"))
    }));
    if schema.all_keys().any(|key| key.name.len() > DEFINED_NAME_BYTES) {
        notes.push(rejected(format!("a key of `{}`, whose name has over {DEFINED_NAME_BYTES} bytes", schema.name)));
    }
    for (position, index) in schema.indexes.iter().enumerate() {
        let name = table.resource_name(Some(position));
        notes.extend(
            projection_fault(index).map(|fault| rejected(format!("the projection of `{name}`, which {fault}"))),
        );
    }
    if table.replicas > 0 {
        let is_fixed = |config: &ResourceConfig| config.is_provisioned() && config.limits[0].scaling.is_none();
        notes.extend(table.resources().find(|(_, config)| is_fixed(config)).map(|(index, _)| {
            rejected(format!(
                "replicas of `{}`, which need on-demand or auto-scaled writes",
                table.resource_name(index)
            ))
        }));
        notes.extend(table.ttl_ns.map(|_| {
            Warning::Remark(format!(
                "Each replica of `{}` pays a write for each expiry, which the cost leaves out.",
                schema.name
            ))
        }));
    }
    notes
}

fn projection_fault(index: &IndexSchema) -> Option<String> {
    let Projection::Include(names) = &index.projection else { return None };
    if names.is_empty() {
        Some("lists nothing, where \"keys-only\" is meant".to_owned())
    } else if names.len() > PROJECTED_ATTRIBUTES_OF_INDEX {
        Some(format!("lists {} attributes, where the limit is {PROJECTED_ATTRIBUTES_OF_INDEX}", names.len()))
    } else if names.iter().any(|name| !(1..=DEFINED_NAME_BYTES).contains(&name.len())) {
        Some(format!("lists a name that is empty or has over {DEFINED_NAME_BYTES} bytes"))
    } else {
        repeated(names).map(|name| format!("lists `{name}` twice"))
    }
}

fn of_throughput(name: &str, config: &ResourceConfig, warm: Option<&ThroughputSpec>, quotas: [u64; 2]) -> Vec<Warning> {
    let mut notes = Vec::new();
    let new_units = ResourceConfig::carried_by(starting_partitions(None, [0; 2]));
    for (at, direction) in DIRECTIONS.into_iter().enumerate() {
        let (limit, warm) = (config.limits[at], both(warm)[at]);
        if let Some(scaling) = limit.scaling.filter(|scaling| !TARGETS.contains(&scaling.target)) {
            let (least, most) = TARGETS.into_inner();
            notes.push(rejected(format!(
                "the {direction} target of {} on `{name}`: auto scaling takes {least} to {most}",
                scaling.target
            )));
        }
        let provisioned = (limit.kind == LimitKind::Provisioned).then_some(limit.units_per_s);
        let least_warm = provisioned.unwrap_or(new_units[at]);
        notes.extend(warm.filter(|&warm| warm < least_warm).map(|warm| {
            rejected(format!(
                "warming `{name}` to {warm} {direction} units, which is under the {least_warm} that it starts with"
            ))
        }));
        let scheduled = config.schedules[at].iter().map(|bounds| bounds.most_units_per_s);
        let scaled = limit.scaling.map(|scaling| scaling.most_units_per_s).into_iter().chain(scheduled).max();
        let mut settings =
            [("capacity", provisioned), ("auto scaling maximum", scaled), ("warm throughput", warm)].into_iter();
        if let Some((setting, Some(units))) = settings.find(|&(_, units)| units > Some(quotas[at])) {
            notes.push(Warning::Remark(format!(
                "The {direction} {setting} of `{name}`, {units}, is over the quota of {}, which AWS does not allow. \
                 Ask for a higher one, and give it as `service.{direction}_quota`.",
                quotas[at]
            )));
        }
    }
    notes
}
