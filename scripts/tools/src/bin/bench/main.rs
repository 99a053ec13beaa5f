//! `scripts/bench`. Each section is a module whose `run` prints its tables and returns its JSON.
#![forbid(unsafe_code)]

mod blocks;
mod build_time;
mod chart;
mod cycles;
mod dilute;
mod ev6;
mod execution;
mod growth;
mod memcpy;
mod memcpy_model;
mod shapes;
mod shares;
mod shipped;
mod size;
mod timing;

use anyhow::Result;
use clap::{Args, Parser};
use dovetail_tools::compile::{self, Build, Compiler, Configuration};
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::toolchain::{self, Toolchain};
use dovetail_tools::{parallel, report};
use serde_json::json;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

/// Measures Dovetail against stock clang. With no section named, it measures size.
#[derive(Parser)]
#[command(name = "bench", bin_name = "scripts/bench")]
struct Arguments {
    #[command(subcommand)]
    section: Option<Section>,
    /// Also run each program's workload under qemu, compare outputs and count instructions
    #[arg(long)]
    run: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Section {
    /// Code, read-only data and stack frames
    Size,
    /// C++ and Rust programs, linked with LTO, at -Oz unless another level is given
    Shipped,
    /// Each pass's share of the saving
    Shares,
    /// Modelled cycles over changed blocks, on Cortex-A55 and Neoverse V2 or on --mcpu
    Cycles,
    /// The instructions that clang executes, its CPU time and its peak memory
    BuildTime(build_time::Arguments),
    /// Each pass's time on functions of growing size
    Growth(growth::Arguments),
    /// Dense fetch regions, size and executed NOPs under branch dilution
    Dilute(dilute::Arguments),
    /// Draw size results as an SVG chart
    Chart(chart::Arguments),
    /// Alpha GCC's loops under both EV6 policies
    Ev6(ev6::Arguments),
    /// String initialisers of 1 to 70 bytes on 32-bit Arm
    Memcpy,
    /// The memcpy cost model, against what llc emits
    MemcpyModel,
    /// Fetch the programs that -p names, and print the folder of each
    Sources,
}

#[derive(Args)]
struct Options {
    /// Measure the firmware libraries on Thumb-2, in place of the AArch64 corpus
    #[arg(long, global = true)]
    firmware: bool,
    /// Optimisation level [default: 2, or z for firmware]
    #[arg(short = 'O', global = true, value_parser = ["1", "2", "3", "s", "z"])]
    level: Option<String>,
    /// A further flag for clang on both sides, such as `--flag=-mfloat-abi=hard`; may be repeated
    #[arg(
        long = "flag",
        global = true,
        value_name = "FLAG",
        allow_hyphen_values = true
    )]
    flags: Vec<String>,
    /// Start from stock's cached bitcode on firmware too: faster, but no copy is padded
    #[arg(long, global = true)]
    codegen_only: bool,
    /// The library to measure [default: the one just built]
    #[arg(long, global = true, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Clang's -mcpu [default: generic, or cortex-m4 for firmware]
    #[arg(long, global = true, value_name = "CPU")]
    mcpu: Option<String>,
    /// Only these programs (comma-separated)
    #[arg(
        long,
        short,
        global = true,
        value_name = "NAMES",
        value_delimiter = ','
    )]
    programs: Vec<String>,
    /// A -dovetail-… setting, such as `-s disable=slot-order`; may be repeated
    #[arg(long = "setting", short, global = true, value_name = "NAME=VALUE")]
    #[arg(allow_hyphen_values = true, value_parser = toolchain::parse_setting)]
    settings: Vec<String>,
    /// Run LLVM's machine verifier
    #[arg(long, global = true)]
    verify: bool,
    /// How many jobs to run at once [default: one a core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also write the results to this file
    #[arg(long, global = true, value_name = "FILE")]
    json: Option<PathBuf>,
}

/// What every section is given.
struct Bench {
    toolchain: Toolchain,
    options: Options,
}

impl Bench {
    fn programs(&self) -> Result<Vec<Program>> {
        corpus::fetch(self.configuration().suite, &self.options.programs)
    }

    fn configuration(&self) -> Configuration {
        let options = &self.options;
        let (suite, usual_level) = match options.firmware {
            true => (Suite::Firmware, "z"),
            false => (Suite::Corpus, "2"),
        };
        Configuration {
            cpu: options.mcpu.clone(),
            extra_flags: options.flags.clone(),
            codegen_only: options.codegen_only,
            verify: options.verify,
            ..Configuration::new(suite, options.level.as_deref().unwrap_or(usual_level))
        }
    }

    /// Builds the chosen programs both ways, with `settings` after those of the command line.
    fn compare(
        &self,
        configuration: &Configuration,
        settings: &[String],
    ) -> Result<Vec<Comparison>> {
        self.compare_these(self.programs()?, configuration, settings)
    }

    fn compare_these(
        &self,
        programs: Vec<Program>,
        configuration: &Configuration,
        settings: &[String],
    ) -> Result<Vec<Comparison>> {
        let build = |compiler| compile::build(&self.toolchain, &programs, configuration, compiler);
        let settings = [&self.options.settings, settings].concat();
        let builds = build(Compiler::Stock)?.into_iter();
        let builds = builds.zip(build(Compiler::Dovetail(&settings))?);
        let comparison = |(program, (stock, dovetail))| Comparison {
            program,
            stock,
            dovetail,
        };
        Ok(programs.into_iter().zip(builds).map(comparison).collect())
    }
}

struct Comparison {
    program: Program,
    stock: Build,
    dovetail: Build,
}

fn main() -> ExitCode {
    report::exit_code(run())
}

fn run() -> Result<()> {
    let arguments = Arguments::parse();
    parallel::set_jobs(arguments.options.jobs)?;
    let bench = Bench {
        toolchain: Toolchain::find(arguments.options.plugin.as_deref())?,
        options: arguments.options,
    };
    bench.toolchain.check(&bench.options.settings)?;
    let (name, results) = match arguments.section.unwrap_or(Section::Size) {
        Section::Size => ("size", size::run(&bench)?),
        Section::Shipped => ("shipped", shipped::run(&bench)?),
        Section::Shares => ("shares", shares::run(&bench)?),
        Section::Cycles => ("modelled_cycles", cycles::run(&bench)?),
        Section::BuildTime(arguments) => ("build_time", build_time::run(&bench, &arguments)?),
        Section::Growth(arguments) => ("growth", growth::run(&bench, &arguments)?),
        Section::Dilute(arguments) => ("dilute", dilute::run(&bench, &arguments)?),
        Section::Chart(files) => return chart::run(&files),
        Section::Sources => return print_sources(&bench),
        Section::Ev6(arguments) => ("ev6", ev6::run(&bench, &arguments)?),
        Section::Memcpy => ("memcpy", memcpy::run(&bench)?),
        Section::MemcpyModel => ("memcpy_model", memcpy_model::run(&bench)?),
    };
    let mut results = json!({
        "compiler": bench.toolchain.version,
        "firmware": bench.options.firmware,
        "level": bench.configuration().level,
        "mcpu": bench.options.mcpu,
        "settings": bench.options.settings,
        name: results,
    });
    if arguments.run {
        results["execution"] = execution::run(&bench)?;
    }
    match &bench.options.json {
        Some(file) => report::write_json(file, &results),
        None => Ok(()),
    }
}

fn print_sources(bench: &Bench) -> Result<()> {
    let suites = [
        Suite::Corpus,
        Suite::Firmware,
        Suite::Shipped,
        Suite::Geometry,
    ];
    for program in corpus::fetch_from(&suites, &bench.options.programs)? {
        println!("{}", program.root.display());
    }
    Ok(())
}
