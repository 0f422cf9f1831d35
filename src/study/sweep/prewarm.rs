//! The alternative that starts with more partitions.

use super::choose::busiest_resource;
use super::contender::{Contender, best};
use super::search::Search;
use crate::error::Result;
use crate::metrics::Direction;
use crate::metrics::result::RunResult;
use crate::plan::Plan;
use crate::scenario::write_path;
use crate::study::design::Design;
use crate::study::levers::Draft;
use crate::study::levers::warm::{Warming, doublings};
use crate::study::saved::sweep::Prewarmed;

/// As far as the quota allows, a resource is warmed to this many times its partitions, and to this many at least.
const GROWTH: u64 = 4;
const LEAST_PARTITIONS: u64 = 64;
/// Beside its fresh ones. It is only an alternative, and `advise` is the command that weighs it.
const TRIALS: u64 = 1;

/// Warms the busiest resource of `cold`. None where no shards are needed, no partition is at fault, or the scenario's own limits rule it out.
pub(super) fn alternative(
    search: &Search,
    cold: &Contender,
    design: &Design,
    run: &RunResult,
) -> Result<Option<(Prewarmed, RunResult)>> {
    let may_help = if cold.is_confirmed() { cold.shards > 1 } else { !cold.outgrows_any_count() };
    let Some(resource) = busiest_resource(run).filter(|_| may_help) else { return Ok(None) };
    let warming = warming(run.resources[resource].starting_partition_count, &design.plan);
    let mut draft = Draft::of(design);
    warming.change(resource, &design.plan).apply_to(&mut draft);
    let mut settings = cold.settings.clone();
    settings.extend(draft.edits.into_iter().filter_map(|edit| Some((write_path(&edit.path), edit.value?.to_string()))));

    let most = if cold.is_confirmed() { cold.shards } else { u64::MAX };
    let mut counts = search.counts.clone();
    counts.insert(cold.shards);
    let contender =
        |&count| Contender { is_optional: count != cold.shards, ..Contender::new(count, &settings, TRIALS) };
    let waves = counts.range(..=most).map(|count| vec![contender(count)]);
    let Ok(contenders) = search.climb(waves) else { return Ok(None) };
    let contender = best(&contenders).expect("it ends only after a trial");
    let (design, run) = search.show(contender)?;
    let prewarmed = Prewarmed {
        resource: resource.clone(),
        partitions: run.resources[resource].starting_partition_count,
        warm_write_units: warming.units_per_s,
        passes: contender.is_confirmed(),
        candidate: contender.summary(),
        paste: design.scenario.paste(&design.scenario.unused_strategy_name("prewarmed", &[]), &design.strategy)?,
    };
    Ok(Some((prewarmed, run)))
}

/// It passes the quota only if that allows no doubling.
fn warming(partitions: u64, plan: &Plan) -> Warming {
    let to = |partitions| Warming::to(partitions, Direction::Write, plan, f64::INFINITY);
    let wanted = (GROWTH * partitions).max(LEAST_PARTITIONS);
    let steps = doublings(partitions, plan).take_while(|&count| count < 2 * wanted).map(to);
    steps.filter(|it| !it.is_over_quota(plan)).last().unwrap_or(to(GROWTH * partitions))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Scenario, Strategy};

    #[test]
    fn warming_keeps_within_the_quota_while_that_doubles_the_partitions() {
        let text = "tables.T.partition_key = 'k'\nworkloads.w = { op = 'put', item.k = 'a', rate = 1, count = 1 }";
        let mut plan = Design::new(&Scenario::parse(text).unwrap(), Strategy::as_written()).unwrap().plan;
        // A partition carries 1,000 units, and the count doubles until it carries the whole.
        for (present, quota, units, partitions) in [
            (4, 40_000, 40_000, 64),
            (4, 10_000, 10_000, 16),
            (64, 100_000, 100_000, 128),
            (4, 1_000_000, 64_000, 64),
            (64, 40_000, 256_000, 256),
        ] {
            plan.parameters.write_quota = quota;
            let found = warming(present, &plan);
            assert_eq!((found.units_per_s, found.partitions), (units, partitions));
        }
    }
}
