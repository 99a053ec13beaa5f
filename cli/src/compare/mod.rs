//! `dovetail compare`: builds with and without Dovetail, away from the user's own outputs.

mod command;
mod database;
mod outputs;
mod project;
mod rust;

use crate::report::{self, Comparison, Density, LeftOut, Presentation, Reason};
use crate::scratch::Scratch;
use crate::settings::PluginSettings;
use crate::toolchain::flags::Request;
use crate::toolchain::{CommandLine, Host};
use anyhow::{Context, Result, bail};
use clap::ValueHint;
use dovetail_core::settings::Pass;
use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output, Stdio};
use std::{fs, thread};

#[derive(clap::Args)]
pub struct Arguments {
    /// Compile every entry of this build folder's compile_commands.json
    #[arg(short = 'p', long, value_name = "BUILD", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with = "command")]
    project: Option<PathBuf>,

    /// With -p, run N compilers at once [default: one for each core]
    #[arg(short, long, value_name = "N", conflicts_with = "command")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    presentation: Presentation,

    /// Leave the two builds in FOLDER/old and FOLDER/new
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    keep: Option<PathBuf>,

    /// Let the builds write in this folder, besides their temporary one
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    writable: Vec<PathBuf>,

    /// The compiler, rustc or cargo, and its arguments
    #[arg(
        required_unless_present = "project",
        trailing_var_arg = true,
        value_names = ["COMPILER", "ARGS"],
        num_args = 1..,
        value_hint = ValueHint::CommandWithArguments
    )]
    command: Vec<OsString>,

    #[command(flatten)]
    request: Request,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut experiment = Experiment::new(arguments.presentation.cpu.clone())?;
    experiment.scratch.allow_writing(arguments.writable);
    match &arguments.project {
        Some(build) => project::build(&mut experiment, build, arguments.jobs, &arguments.request)?,
        None => {
            let line = CommandLine::parse(&arguments.command)?;
            experiment.build(&line.host, line.arguments, &arguments.request)?;
        }
    }
    let comparison = experiment.measure()?;
    if let Some(folder) = arguments.keep {
        let keep = |side| copy_code(&experiment.folder(side), &folder.join(side.name()));
        let kept = Side::BOTH.into_iter().try_for_each(keep);
        kept.with_context(|| format!("cannot keep the builds in {}", folder.display()))?;
    }
    let status = arguments
        .presentation
        .show(comparison, experiment.dilutes)?;
    if experiment.broke_a_file {
        bail!("some files fail to compile with Dovetail only");
    }
    Ok(status)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Stock,
    Dovetail,
}

impl Side {
    const BOTH: [Side; 2] = [Side::Stock, Side::Dovetail];

    fn name(self) -> &'static str {
        match self {
            Side::Stock => "old",
            Side::Dovetail => "new",
        }
    }

    /// Why a build failed on this side, if it did.
    fn failure(self, output: &Output) -> Option<String> {
        let was_confined = String::from_utf8_lossy(&output.stderr).contains("Permission denied");
        (!output.status.success()).then(|| match self {
            Side::Stock if was_confined => format!("fails even without Dovetail; {CONFINED}"),
            Side::Stock => "fails even without Dovetail".to_owned(),
            Side::Dovetail => format!("fails with Dovetail only ({})", output.status),
        })
    }
}

const CONFINED: &str =
    "compare lets it write only in a temporary folder, and where --writable says";

/// Two builds in a scratch folder, and what was learnt in making them.
pub struct Experiment {
    scratch: Scratch,
    density: Option<Density>,
    dilutes: bool,
    notes: Vec<String>,
    /// The likely reason, in case nothing changes.
    why_no_change: Option<String>,
    left_out: LeftOut,
    broke_a_file: bool,
}

impl Experiment {
    pub fn new(density: Option<Density>) -> Result<Experiment> {
        let experiment = Experiment {
            scratch: Scratch::new()?,
            density,
            dilutes: false,
            notes: Vec::new(),
            why_no_change: None,
            left_out: LeftOut::default(),
            broke_a_file: false,
        };
        for side in Side::BOTH {
            fs::create_dir(experiment.folder(side))?;
        }
        Ok(experiment)
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    fn folder(&self, side: Side) -> PathBuf {
        self.scratch().join(side.name())
    }

    /// A launcher such as ccache is of no use here, so none is taken.
    pub fn build(&mut self, host: &Host, words: &[OsString], request: &Request) -> Result<()> {
        match host {
            Host::Compiler(compiler) => command::build(self, compiler.clone(), words, request),
            Host::Rustc(rustc) => rust::with_rustc(self, rustc, words, request),
            Host::Cargo(cargo) => rust::with_cargo(self, cargo, words, request),
        }
    }

    /// Dense regions are counted by the rule that the first compilation dilutes by.
    fn learn_density(&mut self, tuning: Option<&str>, settings: &PluginSettings) {
        self.dilutes |= settings.values.is_enabled(Pass::Dilute);
        let density = || Density::of_compilation(tuning, &settings.values.dilute);
        self.density.get_or_insert_with(density);
    }

    fn run_quietly(&self, mut command: Command) -> Result<Output> {
        let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
        self.scratch.run(command)
    }

    /// Runs both at once, and shows the messages of one only: the two would mostly say the same.
    fn run_both(&self, [stock, ours]: [Command; 2], hint: &str) -> Result<()> {
        let (stock, ours) = thread::scope(|scope| {
            let stock = scope.spawn(|| self.run_quietly(stock));
            let ours = self.run_quietly(ours);
            (stock.join().expect("waiting does not panic"), ours)
        });
        let (stock, ours) = (stock?, ours?);
        if let Some(failure) = Side::Stock.failure(&stock) {
            io::stderr().write_all(&stock.stderr)?;
            bail!("the command {failure}{hint}");
        }
        io::stderr().write_all(&ours.stderr)?;
        match Side::Dovetail.failure(&ours) {
            Some(failure) => bail!("the command {failure}"),
            None => Ok(()),
        }
    }

    pub fn measure(&mut self) -> Result<Comparison> {
        let [old, new] = Side::BOTH.map(|side| self.folder(side));
        let density = self.density.take().unwrap_or_default();
        let mut comparison = Comparison::of_paths([&old, &new], density, None)?;
        let is_served = |isa: &report::Isa| !matches!(isa, report::Isa::Other(_));
        if comparison.changed_functions == 0 && comparison.isas.iter().any(is_served) {
            comparison.notes.extend(self.why_no_change.take());
        }
        if self.left_out.has(Reason::Lto) {
            comparison.notes.push(project::ABOUT_LTO.to_owned());
        }
        comparison.notes.append(&mut self.notes);
        comparison
            .left_out
            .absorb(std::mem::take(&mut self.left_out));
        Ok(comparison)
    }
}

fn copy_code(from: &Path, to: &Path) -> Result<()> {
    for name in report::code_files(from, &mut LeftOut::default())? {
        let copy = to.join(&name);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(from.join(name), copy)?;
    }
    Ok(())
}
