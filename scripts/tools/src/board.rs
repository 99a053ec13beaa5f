//! Links a firmware library with its workload, and runs it on one of qemu's Cortex-M boards.

use crate::compile::Configuration;
use crate::corpus::Program;
use crate::toolchain::Toolchain;
use crate::workload::{self, Execution};
use crate::{cache, elf, process};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::Command;

/// A core, a board that has it, and the address from which that starts.
const BOARDS: [(&str, &str, u32); 4] = [
    ("cortex-m3", "mps2-an385", 0),
    ("cortex-m4", "mps2-an386", 0),
    ("cortex-m7", "mps2-an500", 0),
    ("cortex-m33", "mps2-an505", 0x1000_0000),
];

/// Only the instructions of `objects` are counted.
pub fn run(
    toolchain: &Toolchain,
    configuration: &Configuration,
    program: &Program,
    objects: &[PathBuf],
) -> Result<Execution> {
    let cpu = configuration.cpu().unwrap_or_default();
    let (_, board, base) = BOARDS
        .iter()
        .find(|(core, ..)| *core == cpu)
        .with_context(|| {
            let cores = BOARDS.map(|(core, ..)| core).join(", ");
            format!("workloads cannot run on {cpu}, only on {cores}")
        })?;
    let executable = link(toolchain, configuration, program, objects, *base)?;
    workload::counted(toolchain, &executable, |counter| {
        let code = elf::text_range(&executable)?;
        let mut qemu = process::with_time_limit(workload::RUN_LIMIT, "qemu-system-arm");
        qemu.args([
            "-M",
            board,
            "-nodefaults",
            "-nic",
            "none",
            "-display",
            "none",
        ]);
        let (counter, from, to) = (counter.display(), code.start, code.end);
        qemu.args(["-plugin", &format!("{counter},from={from:x},to={to:x}")]);
        qemu.args(["-semihosting", "-kernel"]).arg(&executable);
        Ok(qemu)
    })
}

/// GCC's driver links, since it knows which build of newlib fits the flags.
fn link(
    toolchain: &Toolchain,
    configuration: &Configuration,
    program: &Program,
    objects: &[PathBuf],
    base: u32,
) -> Result<PathBuf> {
    let sources = workload::sources();
    let inputs: Result<Vec<_>> = objects
        .iter()
        .map(|file| cache::fingerprint(file))
        .collect();
    let own = cache::fingerprint_of_folder(&sources)?;
    let key = (
        &toolchain.version,
        configuration.flags(),
        &program.flags,
        own,
        inputs?,
    );
    let folder = cache::folder("executables", &key, |folder| {
        let mut gcc = Command::new("arm-none-eabi-gcc");
        for (name, object) in [(&*program.name, "workload.o"), ("cortex-m", "board.o")] {
            let mut clang = toolchain.tool("clang");
            clang.current_dir(&program.root).args(&program.flags);
            clang.args(configuration.flags()).args(["-I.", "-c"]);
            clang.arg(sources.join(name).with_extension("c"));
            process::run(clang.arg("-o").arg(folder.join(object)))?;
            gcc.arg(folder.join(object));
        }
        gcc.args(objects).args(configuration.gcc_flags());
        gcc.args([
            "--specs=rdimon.specs",
            "-nostartfiles",
            "-Wl,--gc-sections,--no-enum-size-warning",
        ]);
        gcc.arg(format!("-Wl,--defsym=BASE={base}"));
        gcc.arg("-T").arg(sources.join("cortex-m.ld"));
        process::run(gcc.arg("-o").arg(folder.join("workload"))).map(drop)
    })?;
    Ok(folder.join("workload"))
}
