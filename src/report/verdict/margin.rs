//! How near a run that holds comes to a limit.

use crate::format::utilisation;
use crate::metrics::problem::BottleneckKind;
use crate::metrics::result::RunResult;
use crate::report::faults::Site;
use crate::study::traffic::Traffic;

/// This near a limit, a little more load or other luck is throttled.
const LITTLE_TO_SPARE: f64 = 0.95;
/// Chance does not take a minute's load this far over a limit, nor a second's this far over a ceiling.
const NEEDS_BURST: f64 = 1.05;
const NEEDS_SAVED_SECOND: f64 = 1.2;

/// The limit that is nearest: a partition's ceiling, or that of a whole table or GSI.
pub(super) struct Margin<'a> {
    pub clause: String,
    pub site: Site<'a>,
    pub kind: BottleneckKind,
    /// Demand over the limit.
    used: f64,
    /// A bulk load is meant to reach a limit, and of one that refused requests the verdict has told already.
    is_news: bool,
}

impl<'a> Margin<'a> {
    pub fn of(run: &'a RunResult) -> Option<Self> {
        let margins =
            Traffic::all(run).flat_map(|traffic| [Self::of_partition(run, traffic), Self::of_resource(traffic)]);
        margins.filter(|margin| margin.used > 0.0).min_by(|a, b| b.used.total_cmp(&a.used))
    }

    fn of_partition(run: &RunResult, traffic: Traffic<'a>) -> Self {
        let used = traffic.direction.skew(traffic.resource).peak_utilisation;
        let (name, share, unit) = (traffic.name, utilisation(used), traffic.direction.unit());
        let has_bulk_load = run.workloads.iter().any(|(name, it)| it.is_bulk_load && traffic.share_of(name, it) > 0.0);
        Self {
            clause: format!(
                "the busiest partition of `{name}` is asked for {share} of its {unit} in its busiest second"
            ),
            used,
            site: Site::Resource(name, traffic.direction),
            kind: BottleneckKind::Partition,
            is_news: !has_bulk_load && traffic.direction.refusals(traffic.resource).0 == 0,
        }
    }

    fn of_resource(traffic: Traffic<'a>) -> Self {
        let (used, unit) = (traffic.peak_use_of_limit(), traffic.direction.unit());
        let limit = match traffic.resource.is_provisioned() {
            true => format!("provisioned {unit}"),
            false => format!("on-demand limit on {unit}"),
        };
        Self {
            clause: format!("`{}` is asked for up to {} of its {limit}", traffic.name, utilisation(used)),
            used,
            site: Site::Resource(traffic.name, traffic.direction),
            kind: BottleneckKind::Capacity,
            is_news: traffic.direction.refusals(traffic.resource) == (0, 0) && traffic.bank_emptied_s().is_none(),
        }
    }

    /// A clause to follow "It holds, but", if the margin is thin.
    pub fn warning(&self) -> Option<String> {
        let how = match (self.kind, self.used) {
            (BottleneckKind::Capacity, NEEDS_BURST..) => "it needs burst capacity, which AWS does not promise",
            (BottleneckKind::Partition, NEEDS_SAVED_SECOND..) => "it rides out an overload only because that is brief",
            _ => "it has little to spare",
        };
        (self.is_news && self.used >= LITTLE_TO_SPARE).then(|| format!("{how}: {}", self.clause))
    }
}
