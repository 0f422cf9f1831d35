//! What `diff` found, as plain data. Its JSON form is part of the result format.

use super::headroom::LoadHeadroom;
use crate::metrics::declare::{figures, words};

pub(crate) const HEADROOM_PATH: &str = "headroom.load_factor";
pub(crate) const LIFE_PATH: &str = "life.fails_after_s";
pub(crate) const MONTH_PATH: &str = "cost.month_usd";
pub(crate) const WHOLE_LOAD_PATH: &str = "cost.run_usd";
pub(crate) const ONCE_PATH: &str = "cost.once_usd";
pub(crate) const STORAGE_PATH: &str = "cost.storage.year_month_usd";

words! {
    /// A way in which a change makes a design worse.
    enum RegressionCode {
        /// It held, or met a line of `[expect]`, and no longer does. Or it failed already, and now fails sooner or worse.
        StopsHolding,
        /// Headroom fell, to under the margin.
        Headroom,
        /// The bill rose by more than is allowed.
        Cost,
        /// It has a new index that no workload writes.
        UntestedIndex,
    }
}

figures! {
    /// What a change to a scenario does.
    struct Diff {
        /// Whether there was no scenario before, so that this one is judged by itself.
        pub is_new: bool,
        /// The largest multiple of the load that holds; absent where there is no load to grow.
        pub load_factor: BeforeAndAfter,
        /// A month's throughput and caches; absent unless the load recurs.
        pub month_usd: BeforeAndAfter,
        /// The figures that moved by more than chance.
        pub changes: Vec<FigureChange>,
        /// Why the change fails.
        pub regressions: Vec<Regression>,
        /// The settings that differ, those of tables and indexes first.
        pub edits: Vec<SettingChange>,
        /// The search behind `load_factor.before`.
        pub headroom_before: Option<LoadHeadroom>,
        /// The search behind `load_factor.after`.
        pub headroom_after: Option<LoadHeadroom>,
    }

    /// One figure on both sides of a change.
    struct BeforeAndAfter {
        /// Without the change.
        pub before: Option<f64>,
        /// With it.
        pub after: Option<f64>,
    }

    /// A figure that moved.
    struct FigureChange {
        /// Its path in a run's result, or `headroom.load_factor`.
        pub path: String,
        /// Absent where there was no such figure.
        pub before: Option<f64>,
        /// Absent where there no longer is.
        pub after: Option<f64>,
    }

    /// One reason why a change fails.
    struct Regression {
        /// Its kind.
        pub code: RegressionCode,
        /// A plain sentence.
        pub message: String,
    }

    /// A setting that differs, whether it is in the scenario or in a definition that the scenario reads.
    struct SettingChange {
        /// Its path in the scenario.
        pub path: String,
        /// What was done to it, as the subject of a sentence.
        pub summary: String,
        /// What it does to the figures in `changes`, by a run with it undone.
        pub effects: Vec<Effect>,
    }

    /// What one setting does to one figure, with the other settings as they are after the change.
    struct Effect {
        /// The figure's path.
        pub path: String,
        /// Otherwise it lowers it.
        pub raises: bool,
        /// By how much; absent for headroom and for the age of failure, where only the direction is found.
        pub by: Option<f64>,
    }
}

impl Diff {
    /// Whether there is nothing to tell.
    pub(crate) fn is_quiet(&self) -> bool {
        !self.is_new && self.changes.is_empty() && self.regressions.is_empty()
    }

    pub(crate) fn change_at(&self, path: &str) -> Option<&FigureChange> {
        self.changes.iter().find(|change| change.path == path)
    }

    /// That of a month or, where the load does not recur, of the whole of it.
    pub(crate) fn bill_change(&self) -> Option<(&FigureChange, f64, f64)> {
        let change = self.change_at(MONTH_PATH).or(self.change_at(WHOLE_LOAD_PATH))?;
        Some((change, change.before?, change.after?))
    }
}
