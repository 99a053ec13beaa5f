//! Counts clang's instructions, and reads its own reports of CPU time and memory.

use anyhow::{Context, Result, ensure};
use dovetail_core::settings::PREFIX;
use dovetail_tools::toolchain::Toolchain;
use dovetail_tools::{cache, process, workload};
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time.
    pub microseconds: u64,
    pub peak_kilobytes: u64,
}

/// What this clang command, which lacks only its output file, takes to run.
pub fn cost(clang: &mut Command) -> Result<Cost> {
    let table = process::stdout(clang.args(["-o", "/dev/null", "-fproc-stat-report=/dev/stdout"]))?;
    let fields: Vec<_> = table.trim().rsplit(',').collect();
    let [peak, _user, total, ..] = fields[..] else {
        anyhow::bail!("clang did not report its cost: '{table}'");
    };
    Ok(Cost {
        microseconds: total.parse()?,
        peak_kilobytes: peak.parse()?,
    })
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Counter {
    Cachegrind,
    /// qemu's user mode, which starts faster
    Qemu,
    /// Measure only time and memory
    None,
}

/// How many instructions such a command executes. That repeats, so it is cached.
pub fn instructions(toolchain: &Toolchain, counter: Counter, clang: &Command) -> Result<u64> {
    let (mut tool, label) = match counter {
        Counter::None => return Ok(0),
        Counter::Cachegrind => {
            let mut valgrind = Command::new("valgrind");
            valgrind.args([
                "--tool=cachegrind",
                "--cache-sim=no",
                "--cachegrind-out-file=/dev/null",
            ]);
            // Most of its time goes into translating clang, and these make that cheaper.
            valgrind.args([
                "--demangle=no",
                "--vex-iropt-level=0",
                "--vex-guest-chase=no",
            ]);
            (valgrind, " refs:")
        }
        Counter::Qemu => {
            let mut qemu = Command::new(format!("qemu-{}", std::env::consts::ARCH));
            let plugin = workload::counter(toolchain)?;
            qemu.args(["-cpu", "max", "-plugin"]);
            qemu.arg(format!("{},to={:x}", plugin.display(), u64::MAX));
            (qemu, "executed instructions:")
        }
    };
    tool.arg(clang.get_program()).args(clang.get_args());
    // A compiler in a process of its own would not be counted.
    tool.args(["-fintegrated-cc1", "-o", "/dev/null"]);
    let source = clang.get_current_dir().context("clang has no folder")?;
    let key = (&toolchain.version, source, process::shown(&tool));
    let folder = cache::folder("instructions", &key, |folder| {
        let log = process::stderr(tool.current_dir(source))?;
        let count = log.lines().find_map(|line| line.split_once(label));
        let (_, count) = count.with_context(|| format!("{counter:?} counted nothing"))?;
        Ok(fs::write(
            folder.join("count"),
            count.trim().replace(',', ""),
        )?)
    })?;
    Ok(fs::read_to_string(folder.join("count"))?.parse()?)
}

pub struct PassTimes {
    /// CPU seconds in each of Dovetail's passes.
    pub passes: BTreeMap<String, f64>,
    /// CPU seconds in clang's front end, optimiser and code generator, those passes included.
    pub compiler: f64,
    /// All that clang printed.
    pub log: String,
}

/// Runs such a command under `-ftime-report-json`.
pub fn pass_times(clang: &mut Command) -> Result<PassTimes> {
    let log = process::stderr(clang.args(["-o", "/dev/null", "-ftime-report-json"]))?;
    let (mut passes, mut compiler) = (BTreeMap::new(), 0.0);
    // A pass that runs twice repeats its key, so a JSON parser would lose one of them.
    for line in log.lines() {
        let Some((key, seconds)) = line.trim().trim_end_matches(',').split_once("\": ") else {
            continue;
        };
        let seconds = || seconds.parse::<f64>().with_context(|| line.to_owned());
        match key.split('.').collect::<Vec<_>>()[..] {
            ["\"time", "clang", _, "user" | "sys"] => compiler += seconds()?,
            ["\"time", "pass", name, "user" | "sys"] => {
                if let Some(name) = name.strip_prefix(PREFIX) {
                    *passes.entry(name.to_owned()).or_default() += seconds()?;
                }
            }
            _ => {}
        }
    }
    ensure!(compiler > 0.0, "clang did not report its times");
    Ok(PassTimes {
        passes,
        compiler,
        log,
    })
}
