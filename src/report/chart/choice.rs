//! Which charts matter: the one that explains the verdict, the one for each fault, and those that get a file.

use super::finished::{Chart, Kind};
use crate::metrics::problem::BottleneckKind;
use crate::report::faults::{Fault, Site};
use crate::report::verdict::site_of_warning;
use crate::study::Results;

/// Past this, a folder would bury the charts that matter.
const MOST_FILES_OF_ANY_CHART: usize = 12;

/// The picture of a search; or of what the verdict blames or warns of; or else of the busiest resource.
pub fn opening<'a>(charts: &'a [Chart<'a>], results: &Results, faults: &[Fault]) -> Option<&'a Chart<'a>> {
    let of_kind = |kinds: &[Kind]| charts.iter().find(|chart| kinds.contains(&chart.kind));
    // A design may hold as it stands, and fail only at the margin.
    let of_advice = || {
        let problem = results.advice.as_ref()?.failure.as_ref()?.problems.first()?;
        let main = problem.bottlenecks.first();
        explaining(charts, Site::of(problem, main, results.runs.first()?), main.map(|it| it.kind))
    };
    let of_fault = || faults.first().and_then(|fault| explaining(charts, fault.site, fault.kind));
    let of_life = || results.own_run()?.later_failure().and_then(|_| of_kind(&[Kind::Life]));
    let of_busiest = || of_kind(&[Kind::HeatMap]);
    let of_warning = || {
        let (site, limit) = results.runs.iter().skip(results.own_position()).find_map(site_of_warning)?;
        explaining(charts, site, limit)
    };
    let of_trouble = || of_life().or_else(of_advice).or_else(of_fault).or_else(of_warning);
    of_kind(&[Kind::Sweep, Kind::Headroom]).or_else(of_trouble).or_else(of_busiest)
}

/// The chart that shows this limit being reached.
pub fn explaining<'a>(charts: &'a [Chart<'a>], site: Site, limit: Option<BottleneckKind>) -> Option<&'a Chart<'a>> {
    let best_first: &[Kind] = match (site, limit) {
        (Site::Workload(_), _) => &[Kind::Timeline],
        (_, Some(BottleneckKind::Partition)) => &[Kind::HeatMap],
        (_, Some(_)) => &[Kind::Capacity, Kind::Refusals, Kind::HeatMap],
        (_, None) => &[Kind::Backlog, Kind::HeatMap],
    };
    best_first.iter().find_map(|&kind| charts.iter().find(|chart| chart.kind == kind && chart.site == Some(site)))
}

/// All of a few charts. Of many, those about the whole result or a fault.
pub fn worth_a_file<'a>(charts: &'a [Chart<'a>], results: &Results, faults: &[Fault]) -> Vec<&'a Chart<'a>> {
    let opening_site = opening(charts, results, faults).and_then(|chart| chart.site);
    let matters = |site: Site| opening_site == Some(site) || faults.iter().any(|fault| fault.site == site);
    charts.iter().filter(|chart| charts.len() <= MOST_FILES_OF_ANY_CHART || chart.site.is_none_or(matters)).collect()
}
