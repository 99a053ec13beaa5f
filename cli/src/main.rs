//! The `dovetail` command.
#![forbid(unsafe_code)]

mod cache;
mod compare;
mod doctor;
mod ev6;
mod library;
mod manual;
mod report;
mod scratch;
mod settings;
mod terminal;
mod toolchain;
mod wrap;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about, arg_required_else_help = true, after_help = manual::EXAMPLES)]
enum Cli {
    /// Run a compiler or cargo with Dovetail in it
    #[command(after_help = manual::WRAP_EXAMPLES)]
    Wrap(wrap::CompilerCall),
    /// Build a project or a file with and without Dovetail, and show the difference
    #[command(after_help = manual::COMPARE_EXAMPLES)]
    Compare(compare::Arguments),
    /// Show the difference between two builds that exist
    #[command(after_help = manual::REPORT_EXAMPLES)]
    Report(report::Arguments),
    /// Check the toolchain, and say what to fix
    Doctor(doctor::Arguments),
    /// Print a compiler's flags, for a build without the wrapper
    #[command(after_help = manual::FLAGS_EXAMPLES)]
    Flags(wrap::FlagsArguments),
    /// Print the path of the plugin library
    Path(wrap::Destination),
    /// Pad short loops in Alpha assembly to suit the EV6's two clusters
    Ev6(ev6::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Man { folder: std::path::PathBuf },
}

fn print(text: impl AsRef<[u8]>) -> Result<()> {
    Ok(io::stdout().write_all(text.as_ref())?)
}

fn run() -> Result<ExitCode> {
    let words: Vec<_> = std::env::args_os().collect();
    if let [program, arguments @ ..] = &words[..] {
        if let Some(hook) = toolchain::Hook::called_as(Path::new(program)) {
            return hook.run(arguments);
        }
        if toolchain::cargo::is_hook(Path::new(program)) {
            wrap::become_command(toolchain::cargo::hook(arguments)?)?;
        }
    }
    match Cli::parse_from(settings::respell(&Cli::command(), words)) {
        Cli::Wrap(call) => wrap::run(call),
        Cli::Compare(arguments) => return compare::run(arguments),
        Cli::Report(arguments) => return report::run(arguments),
        Cli::Doctor(arguments) => doctor::run(arguments),
        Cli::Flags(arguments) => print(wrap::flags(arguments)?),
        Cli::Path(of) => print([of.library()?.as_os_str().as_encoded_bytes(), b"\n"].concat()),
        Cli::Ev6(arguments) => ev6::run(arguments),
        Cli::Completions { shell } => print(manual::completions(shell, Cli::command())),
        Cli::Man { folder } => manual::write_pages(Cli::command(), &folder),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        // A reader such as `head` has seen enough, and wants no complaint.
        let cause = error.downcast_ref().map(io::Error::kind);
        if cause != Some(ErrorKind::BrokenPipe) {
            terminal::say("error", &format!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}
