//! The saved document, and reading it back.

pub(crate) mod advice;
pub(crate) mod designs;
pub(crate) mod diff;
pub(crate) mod headroom;
mod migration;
pub(crate) mod sweep;

use crate::error::{Error, Result};
use crate::files::{Disk, Files, Location};
use crate::metrics::result::RunResult;
use advice::{Advice, AdvisedPlan, Waiting};
use designs::{DesignSearch, KeyDesign};
use diff::Diff;
use headroom::LoadHeadroom;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use std::path::Path;
use std::sync::Arc;
use sweep::{Recommendation, Sweep};

pub(super) const FORMAT_VERSION: u32 = 1;
const MOST_SAVED_BYTES: u64 = 2 << 30;

/// What a run, a comparison or a search produces. Its JSON form is `result.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The format's version.
    pub version: u32,
    /// The runs. A sweep keeps one each of its unsharded, textbook, chosen and pre-warmed designs. Advice has
    /// the design as it stands, and then each plan or saving.
    pub runs: Vec<RunResult>,
    /// `None` outside a sweep, and `Some(None)` where nothing passes.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub recommendation: Option<Option<Recommendation>>,
    /// Everything that a sweep tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    /// The fixes that `advise` found, the best first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plans: Option<Vec<AdvisedPlan>>,
    /// Where the design already holds: the cheaper ones that `advise` found, the best first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub savings: Option<Vec<AdvisedPlan>>,
    /// `None` outside `advise`, and `Some(None)` where waiting was not seen to end any trouble.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub waiting: Option<Option<Waiting>>,
    /// What else `advise` found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// How far the load can grow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headroom: Option<LoadHeadroom>,
    /// What `design` found for a model, the best first. `runs` has one run of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub designs: Vec<KeyDesign>,
    /// What else `design` found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub design_search: Option<DesignSearch>,
    /// What a change does. `runs` has the design before it, unless the scenario is new, and then the design after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    /// The limit that its only run hit. With no other run to go by, that is an error.
    #[serde(skip)]
    pub(super) stopped_by: Option<Error>,
}

/// Tells a null from an absent key.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Just enough of a saved document to tell what it is.
#[derive(Deserialize)]
pub(super) struct Header {
    version: Option<u32>,
    pub runs: Option<IgnoredAny>,
    pub part: Option<IgnoredAny>,
}

impl Results {
    pub(crate) fn of_runs(runs: Vec<RunResult>) -> Self {
        Self {
            version: FORMAT_VERSION,
            runs,
            recommendation: None,
            sweep: None,
            plans: None,
            savings: None,
            waiting: None,
            advice: None,
            headroom: None,
            designs: Vec::new(),
            design_search: None,
            diff: None,
            stopped_by: None,
        }
    }

    /// Reads a saved `result.json`, from this release or an earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(Arc::new(Disk), path)
    }

    /// As [`Self::load`], from these files.
    pub fn load_from(files: Arc<dyn Files>, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let not_a_result = || {
            Error::new("this is not a hotshard result")
                .fix("give a `result.json` that `run`, `compare` or a search wrote")
        };
        let mut results: Self = read_document(files, path, |header| match header {
            Header { part: Some(_), .. } => Err(Error::new("this is one part of a sweep, not a result")
                .fix("give every part to `hotshard sweep SCENARIO --merge`")),
            Header { version: Some(_), runs: Some(_), .. } => Ok(()),
            _ => Err(not_a_result()),
        })?;
        // Absent keys take defaults, so another tool's `runs` would otherwise open as runs of nothing.
        if results.runs.is_empty() || results.runs.iter().any(|run| run.resources.is_empty()) {
            return Err(not_a_result().in_file(path));
        }
        results.runs.iter_mut().for_each(migration::upgrade);
        Ok(results)
    }

    /// A sweep's recommendation, if it has one.
    pub fn recommended(&self) -> Option<&Recommendation> {
        self.recommendation.as_ref()?.as_ref()
    }

    /// The plans of `advise`, the best first; empty for any other result.
    pub fn plans(&self) -> &[AdvisedPlan] {
        self.plans.as_deref().unwrap_or_default()
    }

    /// The savings of `advise`, the best first; empty for any other result.
    pub fn savings(&self) -> &[AdvisedPlan] {
        self.savings.as_deref().unwrap_or_default()
    }

    /// Its plans or its savings, since it never has both.
    pub(crate) fn advised(&self) -> &[AdvisedPlan] {
        if self.plans().is_empty() { self.savings() } else { self.plans() }
    }

    /// Whether a sweep, `advise`, `headroom`, `design` or `diff` made it.
    pub(crate) fn is_search(&self) -> bool {
        let Self { sweep, advice, headroom, design_search, diff, .. } = self;
        sweep.is_some() || advice.is_some() || headroom.is_some() || design_search.is_some() || diff.is_some()
    }

    /// The position in `runs` of the design as it stands.
    pub(crate) fn own_position(&self) -> usize {
        usize::from(self.diff.as_ref().is_some_and(|diff| !diff.is_new))
    }

    pub(crate) fn own_run(&self) -> Option<&RunResult> {
        self.runs.get(self.own_position())
    }

    /// For a sweep, whether anything passes; for advice, whether the design or a plan holds; for headroom, whether the
    /// load as written does; for a model, whether a design serves all of it; for a change, whether it has no regression.
    /// Otherwise, whether every expectation was met.
    pub fn passed(&self) -> bool {
        if let Some(diff) = &self.diff {
            return diff.regressions.is_empty();
        }
        if let Some(search) = &self.design_search {
            return search.unserved.is_empty();
        }
        match (&self.recommendation, &self.advice, &self.headroom) {
            (Some(recommendation), ..) => recommendation.is_some(),
            (_, Some(advice), _) => advice.holds_at_margin || !self.plans().is_empty(),
            (.., Some(headroom)) => headroom.load_factor >= 1.0,
            _ => self.runs.iter().flat_map(|run| &run.expectations).all(|line| line.met),
        }
    }
}

/// Reads a saved document, once `check_kind` has accepted its header.
pub(super) fn read_document<T: DeserializeOwned>(
    files: Arc<dyn Files>,
    path: &Path,
    check_kind: impl Fn(&Header) -> Result<()>,
) -> Result<T> {
    let damaged = |why: &dyn std::fmt::Display| {
        Error::new(format!("this is not a whole file saved by hotshard: {why}")).fix("save it again with `--json`")
    };
    let read = || {
        let too_large = |most_bytes: u64| Error::new(format!("a saved file has at most {} GB", most_bytes >> 30));
        let text = Location::new(files, path).open()?.read_whole_or(MOST_SAVED_BYTES, too_large)?;
        let header: Header = serde_json::from_str(&text).map_err(|why| damaged(&why))?;
        check_kind(&header)?;
        if let Some(version) = header.version.filter(|&version| version != FORMAT_VERSION) {
            let cause = format!("it has format version {version}, and this release reads version {FORMAT_VERSION}");
            return Err(Error::new(cause).fix("open it with a newer hotshard"));
        }
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text)).map_err(|why| damaged(&why))
    };
    read().map_err(|error| error.in_file(path))
}
