//! `hotshard diff`.

use super::revision::Revision;
use super::{common::Common, output::Outcome};
use hotshard::files::Files;
use hotshard::{DiffOptions, Error, Result, Scenario};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const EXAMPLES: &str = "\
Examples:
  hotshard diff orders.toml --base origin/main
  hotshard diff before.toml after.toml --markdown";

/// Say what a change does to headroom and the bill, and fail only on a regression
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The scenario before the change; or, with --base, the only one
    scenario: PathBuf,
    /// The scenario after the change
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    after: Option<PathBuf>,
    /// Compare with this git revision of the scenario and of every file that it reads
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A strategy in the file, or a built-in
    #[arg(long, value_name = "S", default_value_t = DiffOptions::default().strategy)]
    strategy: String,
    /// Fail where headroom falls to under this multiple of the load
    #[arg(long, value_name = "N", default_value_t = DiffOptions::default().margin)]
    margin: f64,
    /// Fail where the bill rises by more than this share
    #[arg(long, value_name = "SHARE", default_value_t = DiffOptions::default().max_cost_rise)]
    max_cost_rise: f64,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn execute(self) -> Result<Outcome> {
        let mut options = DiffOptions::default();
        options.strategy = self.strategy.clone();
        options.margin = self.margin;
        options.max_cost_rise = self.max_cost_rise;
        let Common { settings, threads, output } = &self.common;
        let file = self.after.as_ref().unwrap_or(&self.scenario);
        output.deliver(&[file], || {
            let after = settings.load(file)?;
            let before = match &self.base {
                Some(base) => hotshard::check(&after).and_then(|_| self.at_revision(base, file))?,
                None => Some(settings.load(&self.scenario)?),
            };
            threads.work(|progress| {
                let before = before.map(|scenario| scenario.with_progress(progress.clone()));
                after.with_progress(progress).diff(before.as_ref(), &options)
            })
        })
    }

    /// None where the scenario is not in that revision.
    fn at_revision(&self, base: &str, file: &Path) -> Result<Option<Scenario>> {
        if !file.is_file() {
            return Err(Error::new("`--base` needs a scenario that is a file").fix("give its path in the repository"));
        }
        let revision = Revision::of(base, file)?;
        if !revision.is_file(file) {
            return Ok(None);
        }
        let scenario = self.common.settings.load_from(Arc::new(revision), file);
        let checked = scenario.and_then(|scenario| hotshard::check(&scenario).map(|_| scenario));
        checked.map(Some).map_err(|error| error.in_revision(base))
    }
}
