//! The flags that change a scenario.

use hotshard::files::{Disk, Files};
use hotshard::{Error, Result, Scenario, split_setting};
use std::path::Path;
use std::sync::Arc;

#[derive(clap::Args)]
pub(super) struct Settings {
    /// Change any scenario setting, such as workloads.place-order.rate=5000; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Remove a scenario setting, such as tables.Orders.autoscale, before any --set; may be repeated
    #[arg(long, value_name = "PATH")]
    unset: Vec<String>,
    /// Multiply the whole load by this, as --set scale=N does
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.unset.is_empty() && self.scale.is_none() && self.seed.is_none()
    }

    /// Reads a scenario and changes it.
    pub fn load(&self, file: &Path) -> Result<Scenario> {
        self.load_from(Arc::new(Disk), file)
    }

    pub fn load_from(&self, files: Arc<dyn Files>, file: &Path) -> Result<Scenario> {
        let mut scenario = Scenario::load_from(files, file)?;
        self.unset.iter().try_for_each(|path| scenario.unset(path))?;
        for setting in &self.set {
            let (path, value) = split_setting(setting).ok_or_else(|| {
                Error::new(format!("`--set {setting}` has no value"))
                    .fix("write PATH=VALUE, such as `--set duration=5m`")
            })?;
            scenario.set(path.trim(), value)?;
        }
        let shorthands = [
            ("seed", self.seed.map(|seed| seed.to_string())),
            ("scale", self.scale.map(|scale| toml::Value::from(scale).to_string())),
        ];
        for (key, value) in shorthands.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            if self.set.iter().filter_map(|setting| split_setting(setting)).any(|(path, _)| path == key) {
                return Err(
                    Error::new(format!("`--{key}` and `--set {key}=` both give the {key}")).fix("keep one of them")
                );
            }
            scenario.set(key, &value)?;
        }
        Ok(scenario)
    }
}

pub(super) fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
