//! `hotshard check`.

use super::{console, settings::Settings};
use hotshard::Result;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  hotshard check orders.toml
  hotshard check orders.toml --set tables.Orders.warm.write=16000";

/// Validate a scenario or a model and describe it, without running it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The scenario's TOML file
    scenario: PathBuf,
    #[command(flatten)]
    settings: Settings,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let checked = hotshard::check(&self.settings.load(&self.scenario)?)?;
        if self.json {
            return console::print(&format!("{:#}\n", checked.json()));
        }
        checked.notes.iter().for_each(|note| console::note(note));
        console::show(&checked.terminal())
    }
}
