//! The command line: arguments, printing, progress and exit codes. It has only the library's public API.

mod advise;
mod check;
mod code;
mod common;
mod compare;
mod console;
mod design;
mod diff;
mod folder;
mod headroom;
mod init;
mod locate;
mod output;
mod progress;
mod revision;
mod run;
mod settings;
mod sweep;
mod sweep_flags;

use clap::{CommandFactory, Parser, Subcommand};
use hotshard::{Error, Result};
use output::Outcome;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  hotshard init --example orders-by-day > orders.toml    start from an example
  hotshard run orders.toml                               see whether it holds, and why not
  hotshard advise orders.toml                            find fixes, each one simulated
  hotshard headroom orders.toml                          find how far it can grow
  hotshard design model.toml                             derive the keys from access patterns
  hotshard diff orders.toml --base main                  see what a change does
  hotshard guide                                         learn the format from one page

Exit status: 0 done; 1 an expectation was missed, the design does not hold under --strict or `headroom`, a \
search found nothing that holds, or a change is a regression; 2 an error.";

const GUIDE_EXAMPLES: &str = "\
Examples:
  hotshard guide > hotshard.md";

const SCHEMA_EXAMPLES: &str = "\
Examples:
  hotshard schema > hotshard.schema.json
  Then open a scenario with the line:  #:schema ./hotshard.schema.json";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  hotshard completions bash > ~/.local/share/bash-completion/completions/hotshard
  hotshard completions fish > ~/.config/fish/completions/hotshard.fish";

#[derive(Parser)]
#[command(name = "hotshard", version, about, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Design(design::Args),
    Run(run::Args),
    Compare(compare::Args),
    Advise(advise::Args),
    Headroom(headroom::Args),
    Sweep(sweep::Args),
    Diff(diff::Args),
    Code(code::Args),
    Check(check::Args),
    Locate(locate::Args),
    Init(init::Args),
    /// Print one page that is enough to write a scenario or a model, and to act on the answer
    #[command(after_help = GUIDE_EXAMPLES)]
    Guide,
    /// Print the scenario format's JSON Schema, for completion in editors
    #[command(after_help = SCHEMA_EXAMPLES)]
    Schema {
        /// That of a model, for `design`
        #[arg(long)]
        model: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hotshard", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}

/// The first paragraph of what clap says of a command line.
fn misuse(why: &clap::Error) -> Error {
    let text = why.to_string();
    let lines = Vec::from_iter(text.lines().map(str::trim).take_while(|line| !line.is_empty()));
    Error::new(lines.join(" ").trim_start_matches("error: ")).fix("`hotshard COMMAND --help` lists the flags")
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let done = |()| Outcome::Done;
    let wants_json = std::env::args_os().any(|word| word == "--json");
    let command = Cli::try_parse().map(|cli| cli.command).unwrap_or_else(|why| {
        if wants_json && why.use_stderr() {
            console::error_as_json(&misuse(&why));
        }
        why.exit()
    });
    let outcome = match command {
        Command::Design(args) => args.execute(),
        Command::Run(args) => args.execute(),
        Command::Compare(args) => args.execute(),
        Command::Advise(args) => args.execute(),
        Command::Headroom(args) => args.execute(),
        Command::Sweep(args) => args.execute(),
        Command::Diff(args) => args.execute(),
        Command::Guide => console::print(hotshard::GUIDE).map(done),
        Command::Code(args) => args.execute().map(done),
        Command::Check(args) => args.execute().map(done),
        Command::Locate(args) => args.execute().map(done),
        Command::Init(args) => args.execute().map(done),
        Command::Schema { model } => {
            console::print(&format!("{:#}\n", if model { hotshard::model_schema() } else { hotshard::schema() }))
                .map(done)
        }
        Command::Completions { shell } => print_completions(shell).map(done),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::NotPassed) => ExitCode::from(1),
        Err(error) => {
            if wants_json {
                console::error_as_json(&error);
            }
            console::error(&error);
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            let help = command.get_after_help().unwrap_or_else(|| panic!("{command} has no examples")).to_string();
            for line in help.lines().filter_map(|line| line.strip_prefix("  ")).filter(|it| it.starts_with("hotshard"))
            {
                let words = line.split(' ').take_while(|word| !matches!(*word, "" | ">"));
                assert!(Cli::try_parse_from(words).is_ok(), "{line}");
            }
        }
    }
}
