//! Links a program with its workload from workloads/, and runs it under qemu.

use crate::corpus::Program;
use crate::toolchain::{AARCH64, Toolchain};
use crate::{cache, process};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// CPU seconds.
pub const RUN_LIMIT: u32 = 300;

#[derive(Clone, Copy, Debug)]
pub enum Machine {
    AArch64,
    Alpha,
}

impl Machine {
    fn name(self) -> &'static str {
        match self {
            Machine::AArch64 => "aarch64",
            Machine::Alpha => "alpha",
        }
    }

    fn nop_encodings(self) -> &'static [u32] {
        match self {
            Machine::AArch64 => &[0xd503_201f],
            // unop, nop and fnop.
            Machine::Alpha => &[0x2ffe_0000, 0x47ff_041f, 0x5fff_041f],
        }
    }

    fn linker(self, toolchain: &Toolchain) -> Command {
        match self {
            Machine::AArch64 => {
                let mut clang = toolchain.tool("clang");
                // Relaxation would make NOPs of its own, depending on the layout.
                clang.args([AARCH64, "-fuse-ld=lld", "-Wl,--no-relax"]);
                clang
            }
            Machine::Alpha => Command::new("alpha-linux-gnu-gcc"),
        }
    }
}

/// The counts leave out the C library, whose paths depend on how its arguments are aligned.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub struct Execution {
    pub output: String,
    pub instructions: u64,
    /// These are among `instructions` too.
    pub nops: u64,
}

pub fn sources() -> PathBuf {
    cache::checkout().join("scripts/tools/workloads")
}

/// The executable made of the workload and `objects`, which may also be assembly files.
/// The workload itself is always compiled by the stock compiler.
pub fn link(
    toolchain: &Toolchain,
    machine: Machine,
    program: &Program,
    objects: &[PathBuf],
) -> Result<PathBuf> {
    let workload = sources().join(&program.name).with_extension("c");
    let own = [workload.clone(), sources().join("workload.h")];
    let inputs = own.iter().chain(objects);
    let inputs: Result<Vec<_>> = inputs.map(|file| cache::fingerprint(file)).collect();
    let mut linker = machine.linker(toolchain);
    let key = (&toolchain.version, process::shown(&linker), inputs?);
    let folder = cache::folder("executables", &key, |folder| {
        linker.current_dir(&program.root).args(&program.flags);
        // The first `main` wins, which is the workload's: bzip2 has one too.
        linker.args(["-O2", "-I.", "-no-pie", "-Wl,--allow-multiple-definition"]);
        linker.arg(&workload).args(objects).args(["-lm", "-o"]);
        process::run(linker.arg(folder.join("workload"))).map(drop)
    })?;
    Ok(folder.join("workload"))
}

/// Runs what [`link`] made. The same executable always gives the same result, so that is cached.
pub fn run(toolchain: &Toolchain, machine: Machine, executable: &Path) -> Result<Execution> {
    counted(toolchain, executable, |counter| {
        emulator(machine, executable, counter)
    })
}

/// Runs `executable` by the command that `emulator` makes for the counting plugin.
pub(crate) fn counted(
    toolchain: &Toolchain,
    executable: &Path,
    emulator: impl FnOnce(&Path) -> Result<Command>,
) -> Result<Execution> {
    let counter = counter(toolchain)?;
    let key = (cache::fingerprint(executable)?, &counter);
    let folder = cache::folder("executions", &key, |folder| {
        let execution = execute(&mut emulator(&counter)?)
            .with_context(|| format!("running {}", executable.display()))?;
        let text = serde_json::to_string(&execution)?;
        Ok(fs::write(folder.join("result.json"), text)?)
    })?;
    let result = fs::read(folder.join("result.json"))?;
    Ok(serde_json::from_slice(&result)?)
}

fn emulator(machine: Machine, executable: &Path, counter: &Path) -> Result<Command> {
    let name = machine.name();
    let nops = machine.nop_encodings().iter();
    let nops: String = nops.map(|word| format!(",nop={word:#x}")).collect();
    let mut qemu = process::with_time_limit(RUN_LIMIT, format!("qemu-{name}"));
    // The environment and the program's name would move the stack.
    qemu.env_clear().env("PATH", "/usr/local/bin:/usr/bin");
    qemu.current_dir(executable.parent().context("no folder")?);
    qemu.arg("-L").arg(format!("/usr/{name}-linux-gnu"));
    qemu.args(["-seed", "1", "-plugin"]);
    qemu.arg(format!("{}{nops}", counter.display()));
    qemu.arg(executable.file_name().context("no name")?);
    Ok(qemu)
}

fn execute(qemu: &mut Command) -> Result<Execution> {
    let finished = process::run(qemu)?;
    let log = String::from_utf8_lossy(&finished.stderr);
    let count = |label: &str| -> Result<u64> {
        let number = log.lines().find_map(|line| line.strip_prefix(label));
        Ok(number.context("qemu counted nothing")?.parse()?)
    };
    Ok(Execution {
        output: String::from_utf8_lossy(&finished.stdout).into_owned(),
        instructions: count("executed instructions: ")?,
        nops: count("executed nops: ")?,
    })
}

/// The qemu plugin that counts instructions.
pub fn counter(toolchain: &Toolchain) -> Result<PathBuf> {
    let source = sources().join("qemu-counter.c");
    let folder = cache::folder("counter", &cache::fingerprint(&source)?, |folder| {
        let mut clang = toolchain.tool("clang");
        clang.args(["-O2", "-shared", "-fPIC"]).arg(&source);
        process::run(clang.arg("-o").arg(folder.join("counter.so"))).map(drop)
    })?;
    Ok(folder.join("counter.so"))
}
