//! `scripts/difftest`. A seed fixes both a program and the way it is built.
#![forbid(unsafe_code)]

mod configuration;
mod corrupt;
mod generator;
mod image;
mod memcpy;
mod platform;
mod source;
mod summary;
mod trial;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use dovetail_tools::rewrites::Rewrites;
use dovetail_tools::toolchain::{self, Toolchain};
use dovetail_tools::{cache, parallel, report};
use platform::Platform;
use source::{Generator, Source, Target};
use std::fs;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use summary::{Outcome, Summary};
use trial::{Trial, Verdict, Workspace};

/// How much of a failure's message is shown.
const LINES_SHOWN: usize = 30;
/// Every configuration is drawn many times in so many seeds.
const SEEDS_SEARCHED: u64 = 100_000;

/// Builds random programs with and without Dovetail, runs both under qemu, and compares them.
#[derive(Parser)]
#[command(name = "difftest", bin_name = "scripts/difftest")]
struct Options {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many seeds to try
    #[arg(long, short = 'n', default_value = "200")]
    count: NonZeroU32,
    /// Skip the seeds that are not built with this, a part of any row's name in the report
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    only: Option<String>,
    /// Where the programs come from
    #[arg(long, value_enum, default_value_t = Generator::Dovetail)]
    generator: Generator,
    /// What to build for
    #[arg(long, short, value_enum, default_value_t = Target::Aarch64)]
    target: Target,
    /// Only compile, with the machine verifier on, for systems other than plain Linux
    #[arg(long)]
    compile_only: bool,
    /// A further -dovetail-… setting, such as `-s limit=3`; may be repeated
    #[arg(long = "setting", short, value_name = "NAME=VALUE")]
    #[arg(allow_hyphen_values = true, value_parser = toolchain::parse_setting)]
    settings: Vec<String>,
    /// The library to test [default: the one just built]
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Test the generator: compare stock's build with one at -O0 under UBSan
    #[arg(long, conflicts_with_all = ["compile_only", "generator", "corrupt"])]
    check_generator: bool,
    /// Test the harness: change a register of one instruction in each program, which should fail
    #[arg(long, conflicts_with_all = ["compile_only", "generator"])]
    corrupt: bool,
    /// Keep every seed's files, and say why stock fails where it does
    #[arg(long)]
    keep: bool,
    /// Where files are kept [default: target/difftest]
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// How many jobs to run at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

struct Campaign {
    toolchain: Toolchain,
    source: Source,
    options: Options,
}

impl Campaign {
    fn seeds(&self) -> Result<Vec<u64>> {
        let Options {
            seed, count, only, ..
        } = &self.options;
        let (first, count) = (u64::from(*seed), count.get() as usize);
        let Some(only) = only else {
            return Ok((first..).take(count).collect());
        };
        let is_wanted = |seed: &u64| {
            let traits = self.source.configuration(*seed).traits();
            traits.iter().any(|name| name.contains(only))
        };
        let is_ever_drawn = (first..first + SEEDS_SEARCHED).any(|seed| is_wanted(&seed));
        ensure!(is_ever_drawn, "no program is built with '{only}'");
        Ok((first..).filter(is_wanted).take(count).collect())
    }

    fn try_seed(&self, seed: u64) -> Result<Outcome> {
        let usual = || cache::checkout().join("target/difftest");
        let output = self.options.output.clone().unwrap_or_else(usual);
        fs::create_dir_all(&output)
            .with_context(|| format!("cannot create {}", output.display()))?;
        let configuration = self.source.configuration(seed);
        let traits = configuration.traits();
        let can_run = configuration.platform != Platform::None;
        let mut trial = Trial {
            verifies: true,
            campaign: self,
            seed,
            configuration,
            workspace: Workspace::new_in(&output)?,
            rewrites: Rewrites::default(),
        };
        let verdict = trial.judge().with_context(|| format!("seed {seed}"))?;
        let news = match &verdict {
            Verdict::Failed(why) => Some(format!("FAILED: {why}")),
            _ if !self.options.keep => None,
            Verdict::StockFails(why) => Some(format!("stock fails: {why}")),
            Verdict::Unchanged => Some("unchanged".to_owned()),
            Verdict::Passed => Some("passed".to_owned()),
        };
        if let Some(news) = news {
            let kept = output.join(self.folder_for(seed));
            fs::write(trial.workspace.path("verdict.txt"), &news)?;
            trial.workspace.keep_as(&kept)?;
            let lines = news
                .lines()
                .filter(|line| !line.starts_with("dovetail-stats:"));
            let news = lines.take(LINES_SHOWN).collect::<Vec<_>>().join("\n");
            let (kept, again) = (kept.display(), self.command_for(seed));
            println!("seed {seed} {news}\n  files: {kept}\n  again: {again}\n");
        }
        Ok(Outcome {
            seed,
            verdict,
            traits,
            can_run,
            rewrites: trial.rewrites,
        })
    }

    fn folder_for(&self, seed: u64) -> String {
        let options = &self.options;
        let mut parts = vec![name_of(options.generator)];
        parts.extend((options.target != Target::Aarch64).then(|| name_of(options.target)));
        parts.extend(options.compile_only.then(|| "compile-only".to_owned()));
        format!("{}-{seed}", parts.join("-"))
    }

    fn command_for(&self, seed: u64) -> String {
        let options = &self.options;
        let mut command = format!("scripts/difftest --seed {seed} --count 1");
        if options.generator != Generator::Dovetail {
            command += &format!(" --generator {}", name_of(options.generator));
        }
        if options.target != Target::Aarch64 {
            command += &format!(" --target {}", name_of(options.target));
        }
        if let Some(plugin) = &options.plugin {
            command += &format!(
                " --plugin {}",
                shell_words::quote(&plugin.to_string_lossy())
            );
        }
        let switches = [
            (" --compile-only", options.compile_only),
            (" --check-generator", options.check_generator),
            (" --corrupt", options.corrupt),
        ];
        command.extend(switches.iter().filter(|(_, on)| *on).map(|(name, _)| *name));
        for setting in &options.settings {
            command += &format!(" -s {}", shell_words::quote(setting));
        }
        command
    }
}

fn name_of(choice: impl ValueEnum) -> String {
    let value = choice.to_possible_value();
    value.expect("no choice is hidden").get_name().to_owned()
}

fn main() -> ExitCode {
    report::exit_code(run())
}

fn run() -> Result<()> {
    let options = Options::parse();
    parallel::set_jobs(options.jobs)?;
    let toolchain = Toolchain::find(options.plugin.as_deref())?;
    toolchain.check(&options.settings)?;
    let campaign = Campaign {
        source: Source::new(&options, &toolchain)?,
        toolchain,
        options,
    };
    let seeds = campaign.seeds()?;
    let mut summary = Summary::default();
    for outcome in parallel::map("testing", &seeds, |seed| campaign.try_seed(*seed))? {
        summary.add(outcome);
    }
    summary.print();
    if let Some(file) = &campaign.options.json {
        report::write_json(file, &summary)?;
    }
    let total = summary.total;
    ensure!(total.failed == 0, "{} of the programs failed", total.failed);
    ensure!(
        total.stock_fails * 2 <= total.programs,
        "stock clang fails on most of the programs, so little was tested; --keep shows why"
    );
    Ok(())
}
