//! A `schedule`, whose times are from the start of a run, as scheduled actions that repeat.

use crate::error::{Error, Result};
use crate::format::duration;
use crate::plan::Plan;
use crate::quantity::SECOND_NS;
use crate::service::{Bounds, Scaling};
use std::collections::BTreeMap;

const HOUR_MINUTES: u64 = 60;
const DAY_MINUTES: u64 = 24 * HOUR_MINUTES;
const WEEK_MINUTES: u64 = 7 * DAY_MINUTES;
/// From 1 January 1970.
const WEEKDAYS: [&str; 7] = ["THU", "FRI", "SAT", "SUN", "MON", "TUE", "WED"];

pub(super) struct Action {
    /// In UTC.
    pub cron: String,
    pub least_units: u64,
    pub most_units: u64,
}

/// `scaling` has the bounds at time 0. The actions come round with the run if its load does, and otherwise each day.
pub(super) fn actions(scaling: Scaling, schedule: &[Bounds], plan: &Plan) -> Result<Vec<Action>> {
    let Some(last) = schedule.last() else { return Ok(Vec::new()) };
    let run_s = plan.duration_ns.map_or(last.at_s + 1, |ns| ns.div_ceil(SECOND_NS));
    let comes_round = plan.duration_ns.is_some() && plan.workloads.iter().any(|it| it.pace.period_ns().is_some());
    let cycle_s = if comes_round { run_s } else { run_s.max(60 * DAY_MINUTES) };
    if cycle_s % 60 != 0 || cron(0, cycle_s / 60).is_none() {
        let cause = format!("a scheduled action cannot repeat every {}, as this run does", duration(cycle_s as f64));
        return Err(
            Error::new(cause).fix("make `duration` a week, a day, or a time that divides an hour or, in hours, a day")
        );
    }
    let (start_s, first) = (plan.start.as_second() as u64, (scaling.least_units_per_s, scaling.most_units_per_s));
    // Of several in one minute, the last stands.
    let mut by_minute = BTreeMap::new();
    for it in schedule.iter().filter(|it| it.at_s < run_s) {
        by_minute.insert((start_s + it.at_s) / 60, (it.least_units_per_s, it.most_units_per_s));
    }
    if by_minute.values().next_back().is_some_and(|&last| last != first) {
        by_minute.entry(start_s / 60).or_insert(first);
    }
    let action = |(minute, (least_units, most_units))| {
        Some(Action { cron: cron(minute, cycle_s / 60)?, least_units, most_units })
    };
    Ok(by_minute.into_iter().filter_map(action).collect())
}

/// For this minute since 1970, and every `cycle_minutes` from it. None where cron cannot say that.
fn cron(at_minute: u64, cycle_minutes: u64) -> Option<String> {
    let (minute, hour) = (at_minute % HOUR_MINUTES, at_minute % DAY_MINUTES / HOUR_MINUTES);
    let cycle_hours = cycle_minutes / HOUR_MINUTES;
    let fields = match cycle_minutes {
        WEEK_MINUTES => format!("{minute} {hour} ? * {}", WEEKDAYS[(at_minute / DAY_MINUTES % 7) as usize]),
        DAY_MINUTES => format!("{minute} {hour} * * ?"),
        _ if cycle_minutes.is_multiple_of(HOUR_MINUTES) && DAY_MINUTES.is_multiple_of(cycle_minutes) => {
            format!("{minute} {}/{cycle_hours} * * ?", hour % cycle_hours)
        }
        _ if HOUR_MINUTES.is_multiple_of(cycle_minutes) => {
            format!("{}/{cycle_minutes} * * * ?", minute % cycle_minutes)
        }
        _ => return None,
    };
    Some(format!("cron({fields} *)"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_comes_round_with_its_cycle() {
        // 2026-01-05 was a Monday.
        let at_minute = "2026-01-05T14:50:00Z".parse::<jiff::Timestamp>().unwrap().as_second() as u64 / 60;
        for (cycle_minutes, expected) in [
            (WEEK_MINUTES, Some("cron(50 14 ? * MON *)")),
            (DAY_MINUTES, Some("cron(50 14 * * ? *)")),
            (360, Some("cron(50 2/6 * * ? *)")),
            (60, Some("cron(50 0/1 * * ? *)")),
            (20, Some("cron(10/20 * * * ? *)")),
            (90, None),
            (2 * DAY_MINUTES, None),
        ] {
            assert_eq!(cron(at_minute, cycle_minutes).as_deref(), expected);
        }
    }
}
