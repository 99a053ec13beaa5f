//! `dovetail doctor`: tries the toolchain on small programs, and says what to fix.

use crate::compare::Experiment;
use crate::report::{self, Comparison, Isa};
use crate::toolchain::flags::Request;
use crate::toolchain::{Cargo, CommandLine, Compiler, Host, Kind, Rustc};
use crate::{library, terminal};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueHint;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};

/// A file name and its contents.
type Probe = (&'static str, &'static str);

const PAIRING_PROBE: Probe = ("probe.c", include_str!("probes/pairing.c"));
const EV6_PROBE: Probe = ("probe.c", include_str!("probes/ev6.c"));
const RENAMING_PROBE: Probe = ("probe.c", include_str!("probes/renaming.c"));
const RUST_PAIRING_PROBE: Probe = ("probe.rs", include_str!("probes/far_stores.rs"));
const RUST_RENAMING_PROBE: Probe = ("probe.rs", include_str!("probes/renaming.rs"));
const AARCH64: &str = "--target=aarch64-linux-gnu";
const CORTEX_M: &str = "--target=thumbv7em-none-eabi";

/// Where Debian's `libnewlib-dev` has its headers. Clang does not look there.
const NEWLIB: &str = "/usr/include/newlib";

/// Each family, how the names of its targets start, the usual one, and its probe.
const RUST_TARGETS: [(&str, &[&str], &str, Probe); 2] = [
    (
        "AArch64",
        &["aarch64"],
        "aarch64-unknown-linux-gnu",
        RUST_PAIRING_PROBE,
    ),
    (
        "Cortex-M",
        &["thumbv7m", "thumbv7em", "thumbv8m.main"],
        "thumbv7em-none-eabihf",
        RUST_RENAMING_PROBE,
    ),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The compiler to examine, or rustc [default: clang, and alpha-linux-gnu-gcc if it is there]
    #[arg(
        trailing_var_arg = true,
        value_names = ["COMPILER", "+TOOLCHAIN"],
        num_args = 1..=2,
        value_hint = ValueHint::CommandName
    )]
    compiler: Vec<OsString>,
}

/// Whether a failed check stops Dovetail altogether.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Always,
    Sometimes,
}

#[derive(Default)]
struct Examination {
    problems: usize,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut examination = Examination::default();
    if arguments.compiler.is_empty() {
        for program in usual_compilers() {
            examination.examine(&[program])?;
        }
    } else {
        examination.examine(&arguments.compiler)?;
    }
    ensure!(examination.problems == 0, "fix what is marked FAILED");
    Ok(())
}

fn usual_compilers() -> Vec<OsString> {
    let is_installed = |name: &String| which::which(name).is_ok();
    let versioned = |llvm| format!("clang-{llvm}");
    let usual = versioned(library::default_version());
    let others = library::versions().map(versioned);
    let mut names = [usual.clone()]
        .into_iter()
        .chain(others)
        .chain(["clang".into()]);
    let clang = names.find(is_installed);
    let gcc = Some("alpha-linux-gnu-gcc".to_owned()).filter(is_installed);
    let clang = clang.or(gcc.is_none().then_some(usual));
    clang.into_iter().chain(gcc).map(Into::into).collect()
}

impl Examination {
    fn examine(&mut self, words: &[OsString]) -> Result<()> {
        let host = match CommandLine::parse(words) {
            Ok(line) => line.host,
            Err(problem) => return self.record("compiler", Need::Always, Err(problem)),
        };
        if let Some(llvm) = host.llvm() {
            let library = library::path_for(llvm).map(|path| path.display().to_string());
            let is_missing = library.is_err();
            self.record("library", Need::Always, library)?;
            if is_missing {
                return Ok(());
            }
        }
        let isa = match host {
            Host::Compiler(compiler) => self.examine_compiler(compiler)?,
            Host::Rustc(rustc) | Host::Cargo(Cargo { rustc, .. }) => self.examine_rustc(rustc)?,
        };
        let objdump = report::find_objdump(isa).map(|path| path.display().to_string());
        self.record("disassembler", Need::Sometimes, objdump)
    }

    fn examine_compiler(&mut self, compiler: Compiler) -> Result<Isa> {
        let (name, version) = (compiler.program.display(), &compiler.version);
        self.record("compiler", Need::Always, Ok(format!("{name} {version}")))?;
        let host = Host::Compiler(compiler.clone());
        let Kind::Clang { llvm } = compiler.kind else {
            let padded = probe(&host, EV6_PROBE, &["-O2", "-mcpu=ev6", "-c"]);
            self.record("EV6 pass", Need::Always, padded)?;
            return Ok(Isa::Alpha);
        };
        let plain = probe(&host, PAIRING_PROBE, &[AARCH64, "-O2", "-c"]).context(
            "use a clang with the AArch64 target that links the same shared libLLVM as Dovetail \
             was built for",
        );
        self.record("plugin", Need::Always, plain)?;
        let link = [
            AARCH64,
            "-O2",
            "-flto",
            "-fuse-ld=lld",
            "-shared",
            "-nostdlib",
        ];
        let lto = probe(&host, PAIRING_PROBE, &link)
            .with_context(|| format!("for LTO builds, install lld-{llvm}"));
        self.record("LTO", Need::Sometimes, lto)?;
        self.record("C library", Need::Sometimes, c_library(&compiler))?;
        let renamed = probe(&host, RENAMING_PROBE, &[CORTEX_M, "-Oz", "-c"])
            .context("for firmware, use a clang with the ARM target");
        self.record("Cortex-M", Need::Always, renamed)?;
        self.record(
            "firmware libc",
            Need::Sometimes,
            firmware_c_library(&compiler),
        )?;
        Ok(Isa::AArch64)
    }

    fn examine_rustc(&mut self, rustc: Rustc) -> Result<Isa> {
        let (name, release, llvm) = (rustc.program.display(), &rustc.release, rustc.llvm);
        let version = format!("{name} {release}, LLVM {llvm}");
        self.record("compiler", Need::Always, Ok(version))?;
        let installed = rustc.installed_targets()?;
        let host = Host::Rustc(rustc);
        let options = ["-O", "--crate-type=lib", "--emit=obj", "--edition=2021"];
        let loaded = build(&host, RUST_PAIRING_PROBE, &options).map(|_| "it loads".to_owned());
        let advice = "use a rustc whose LLVM is a shared library, as rustup's is on Linux";
        self.record("plugin", Need::Always, loaded.context(advice))?;
        for (subject, starts, example, source) in RUST_TARGETS {
            let suits = |target: &&String| starts.iter().any(|start| target.starts_with(start));
            let Some(target) = installed.iter().find(suits) else {
                let advice = anyhow!("to build for it, run `rustup target add {example}`");
                self.record(subject, Need::Sometimes, Err(advice))?;
                continue;
            };
            let options = [&options[..], &["--target", target]].concat();
            let outcome = probe(&host, source, &options);
            let outcome = outcome.map(|gain| format!("{gain} on {target}"));
            self.record(subject, Need::Always, outcome)?;
        }
        Ok(Isa::AArch64)
    }

    fn record(&mut self, subject: &str, need: Need, outcome: Result<String>) -> Result<()> {
        let (verdict, detail) = match outcome {
            Ok(detail) => ("ok", detail),
            Err(problem) if need == Need::Sometimes => ("missing", format!("{problem:#}")),
            Err(problem) => {
                self.problems += 1;
                ("FAILED", format!("{problem:#}"))
            }
        };
        let detail = terminal::printable(&detail);
        Ok(writeln!(io::stdout(), "{verdict:8} {subject:13} {detail}")?)
    }
}

fn build(host: &Host, (name, source): Probe, options: &[&str]) -> Result<Comparison> {
    let mut experiment = Experiment::new(None)?;
    let file = experiment.scratch().join(name);
    fs::write(&file, source)?;
    let options = options.iter().map(OsString::from);
    let words: Vec<_> = options.chain([file.into()]).collect();
    experiment.build(host, &words, &Request::default())?;
    experiment.measure()
}

/// Builds the source with and without Dovetail, and expects a difference.
fn probe(host: &Host, source: Probe, options: &[&str]) -> Result<String> {
    let comparison = build(host, source, options)?;
    let Some(function) = comparison.functions.first() else {
        bail!("the probe came out unchanged");
    };
    let [old, new] = [function.old, function.new].map(|counts| counts.unwrap_or_default().bytes());
    Ok(format!("the probe goes from {old} to {new} bytes"))
}

fn finds_headers(clang: &Compiler, options: &[&str]) -> Result<bool> {
    let mut command = clang.command();
    command.args(options);
    command.args(["-include", "stdio.h", "-E", "-x", "c", "/dev/null"]);
    Ok(command.output()?.status.success())
}

fn c_library(clang: &Compiler) -> Result<String> {
    ensure!(
        finds_headers(clang, &[AARCH64])?,
        "to build for AArch64 Linux, install g++-aarch64-linux-gnu or pass --sysroot"
    );
    Ok("its headers for AArch64 Linux are there".to_owned())
}

fn firmware_c_library(clang: &Compiler) -> Result<String> {
    if finds_headers(clang, &[CORTEX_M])? {
        return Ok("its headers for Cortex-M are there".to_owned());
    }
    ensure!(
        finds_headers(clang, &[CORTEX_M, "-isystem", NEWLIB])?,
        "if your firmware uses one, install libnewlib-dev or pass --sysroot"
    );
    Ok(format!("newlib's headers are found with -isystem {NEWLIB}"))
}
