//! Makes both builds with rustc or with Cargo.

use super::{CONFINED, Experiment, Side, copy_code};
use crate::toolchain::flags::Request;
use crate::toolchain::rustc::Arguments;
use crate::toolchain::{Cargo, Rustc, is_launcher};
use anyhow::{Result, bail, ensure};
use std::ffi::OsString;
use std::io;

pub fn with_rustc(
    experiment: &mut Experiment,
    rustc: &Rustc,
    words: &[OsString],
    request: &Request,
) -> Result<()> {
    let settings = request.for_llvm(&rustc.program)?;
    let mut arguments = Arguments::of_rustc(words);
    ensure!(arguments.makes_code(), "this command makes no machine code");
    let emit = match arguments.emits("link") {
        true => "--emit=link",
        false => "--emit=obj",
    };
    for option in ["-o", "--out-dir", "--emit"] {
        arguments.remove(option, "");
    }
    arguments.remove("-C", "incremental");
    let [stock, mut ours] = Side::BOTH.map(|side| {
        let mut command = rustc.command();
        command.args(&arguments.words).args([emit, "--out-dir"]);
        command.arg(experiment.folder(side));
        command
    });
    rustc.load(&mut ours, &arguments, &settings)?;
    experiment.learn_density(None, &settings);
    if !arguments.is_optimised() {
        experiment.why_no_change = Some("Dovetail leaves unoptimised code alone: add -O".into());
    }
    experiment.run_both([stock, ours], "")
}

pub fn with_cargo(
    experiment: &mut Experiment,
    cargo: &Cargo,
    words: &[OsString],
    request: &Request,
) -> Result<()> {
    let settings = request.for_llvm(&cargo.rustc.program)?;
    let words = words.to_vec();
    let mut arguments = Arguments { words };
    // Others would run the program, or install it.
    let subcommand = arguments.words.first().and_then(|word| word.to_str());
    ensure!(
        matches!(subcommand, Some("build" | "b" | "rustc")),
        "only `cargo build …` and `cargo rustc …` can be compared"
    );
    if let Some(why) = cargo.why_idle(&arguments) {
        bail!(why);
    }
    for option in ["--target-dir", "--artifact-dir"] {
        arguments.remove(option, "");
    }
    if !arguments.has("--locked") {
        arguments.words.insert(1, "--locked".into());
    }
    let mut cargo = cargo.clone();
    cargo.wrapper.take_if(|wrapper| is_launcher(wrapper));
    experiment.scratch.allow_writing(cargo.home());
    experiment.learn_density(None, &settings);
    if !["--release", "-r"].iter().any(|flag| arguments.has(flag)) {
        let why = "Dovetail leaves unoptimised code alone: add --release";
        experiment.why_no_change = Some(why.into());
    }

    // In one folder, the builds hold the same paths, and share their build scripts and macros.
    let target = experiment.scratch().join("target");
    let commands = [
        cargo.stock(&arguments),
        cargo.with_plugin(&arguments, &settings)?,
    ];
    for (side, mut command) in Side::BOTH.into_iter().zip(commands) {
        command.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, &target)));
        let output = experiment.scratch.run(command.stdout(io::stderr()))?;
        match side.failure(&output) {
            Some(failure) if side == Side::Stock => bail!(
                "the build {failure}. If Cargo asks to write Cargo.lock, run \
                 `cargo generate-lockfile` first: {CONFINED}"
            ),
            Some(failure) => bail!("the build {failure}"),
            None => copy_code(&target, &experiment.folder(side))?,
        }
    }
    Ok(())
}
