//! Whole programs, linked as people ship them: C++ with ThinLTO, `--gc-sections` and `--icf=all`,
//! and Rust with LTO. Both builds are run, and must print the same.

use crate::Bench;
use anyhow::{Result, ensure};
use dovetail_core::settings::VARIABLE;
use dovetail_tools::compile::{self, Configuration};
use dovetail_tools::corpus::{self, Program, Suite};
use dovetail_tools::report::{self, Change};
use dovetail_tools::{cache, elf, process, toolchain, workload};
use serde::Serialize;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const COMPILE_FLAGS: [&str; 3] = ["-flto=thin", "-ffunction-sections", "-fdata-sections"];
const LINK_FLAGS: [&str; 2] = ["-fuse-ld=lld", "-Wl,--gc-sections,--icf=all"];
const RUST_TARGET: &str = "aarch64-unknown-linux-gnu";

#[derive(Serialize)]
struct Linked {
    name: String,
    text_bytes: Change,
    read_only_bytes: Change,
}

pub fn run(bench: &Bench) -> Result<Value> {
    ensure!(
        !bench.options.firmware,
        "the shipped programs are for AArch64"
    );
    let mut configuration = bench.configuration();
    configuration.level = bench.options.level.clone().unwrap_or("z".to_owned());
    configuration
        .extra_flags
        .extend(COMPILE_FLAGS.map(String::from));
    let settings = toolchain::strict_and_counted(&bench.options.settings);
    let mut results = Vec::new();
    for program in corpus::fetch(Suite::Shipped, &bench.options.programs)? {
        let build = if program.is_rust() {
            build_rust
        } else {
            build_cpp
        };
        let stock = build(bench, &program, &configuration, None)?;
        let dovetail = build(bench, &program, &configuration, Some(&settings))?;
        let (expected, printed) = (output(&program, &stock)?, output(&program, &dovetail)?);
        ensure!(
            printed == expected,
            "{} is miscompiled. Stock printed\n{expected}and with Dovetail it printed\n{printed}",
            program.name
        );
        let (before, after) = (elf::read(&stock)?, elf::read(&dovetail)?);
        results.push(Linked {
            name: program.name,
            text_bytes: Change::new(before.text, after.text),
            read_only_bytes: Change::new(before.read_only, after.read_only),
        });
    }
    let row = |one: &Linked| {
        let read_only = one.read_only_bytes.cells()[..2].to_vec();
        [vec![one.name.clone()], one.text_bytes.cells(), read_only].concat()
    };
    let level = &configuration.level;
    let title = format!("Linked at -O{level} with LTO, in bytes; every output equals stock's");
    let header = ["program", "code", "change", "%", "rodata", "change"];
    report::table(&title, &header, results.iter().map(row));
    Ok(json!({ "level": level, "programs": results }))
}

/// With the plugin and these settings, if there are any.
fn build_cpp(
    bench: &Bench,
    program: &Program,
    configuration: &Configuration,
    settings: Option<&[String]>,
) -> Result<PathBuf> {
    let (toolchain, flags) = (&bench.toolchain, configuration.flags());
    let bitcode = compile::map_files("compiling", std::slice::from_ref(program), |_, file| {
        compile::bitcode(toolchain, program, file, &flags)
    })?;
    let mut clang = toolchain.tool("clang++");
    clang.current_dir(&program.root).args(&program.flags);
    clang.args(&flags).args(LINK_FLAGS);
    let mut for_lld = settings.map_or(Vec::new(), |settings| {
        toolchain.linker_plugin_flags(settings)
    });
    if settings.is_some() && configuration.verify {
        for_lld.extend(toolchain::MACHINE_VERIFIER.map(String::from));
    }
    clang.args(for_lld.iter().flat_map(|flag| ["-Xlinker", flag]));
    let main = workload::sources()
        .join(&program.name)
        .with_extension("cpp");
    clang.arg(&main).args(&bitcode[0]);
    let header = main.with_file_name("workload.h");
    let key = (
        process::shown(&clang),
        cache::fingerprint(&main)?,
        cache::fingerprint(&header)?,
    );
    let folder = cache::folder("executables", &key, |folder| {
        clang.args(
            bench
                .options
                .jobs
                .map(|jobs| format!("-Wl,--thinlto-jobs={jobs}")),
        );
        process::run(clang.arg("-o").arg(folder.join("program"))).map(drop)
    })?;
    Ok(folder.join("program"))
}

/// Under LTO the last call of rustc makes all the code, the standard library's too.
fn build_rust(
    bench: &Bench,
    program: &Program,
    configuration: &Configuration,
    settings: Option<&[String]>,
) -> Result<PathBuf> {
    let rustc = process::stdout(&mut Command::new(
        cache::checkout().join("scripts/rust-targets"),
    ))?;
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--release", "--locked", "--target", RUST_TARGET]);
    cargo.args(["--bin", &program.name]);
    cargo.args(bench.options.jobs.map(|jobs| format!("--jobs={jobs}")));
    let mut flags = Vec::from_iter(configuration.cpu().map(|cpu| format!("-Ctarget-cpu={cpu}")));
    flags.extend(settings.map(|_| format!("-Zllvm-plugins={}", bench.toolchain.plugin.display())));
    cargo.arg("--").args(&flags);
    let variables = [
        ("RUSTC", rustc.trim()),
        ("RUSTC_BOOTSTRAP", "1"),
        ("RUSTFLAGS", "-Clinker=aarch64-linux-gnu-gcc"),
        ("CARGO_TARGET_DIR", "target"),
        ("CARGO_PROFILE_RELEASE_LTO", "fat"),
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", &configuration.level),
        (VARIABLE, &settings.unwrap_or_default().join(" ")),
    ];
    let version = process::stdout(Command::new(rustc.trim()).arg("-vV"))?;
    let key = (&program.root, version, &flags, variables);
    let folder = cache::folder("executables", &key, |folder| {
        // Inside this checkout, Cargo would take the package for a member of our workspace.
        let copy = tempfile::tempdir()?;
        process::run(
            Command::new("cp")
                .arg("-rT")
                .arg(&program.root)
                .arg(copy.path()),
        )?;
        process::run(cargo.envs(variables).current_dir(&copy))?;
        let built = format!("target/{RUST_TARGET}/release/{}", program.name);
        Ok(fs::copy(copy.path().join(built), folder.join("program")).map(drop)?)
    })?;
    Ok(folder.join("program"))
}

fn output(program: &Program, executable: &Path) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let mut qemu = process::with_time_limit(workload::RUN_LIMIT, "qemu-aarch64");
    qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(executable);
    // The Rust program renders Markdown.
    qemu.args(program.is_rust().then(|| program.root.join("README.md")));
    let printed = process::stdout(qemu.current_dir(&folder))?;
    ensure!(!printed.is_empty(), "{} printed nothing", program.name);
    Ok(printed)
}
