//! How a configuration's code is linked and run.

use crate::configuration::Configuration;
use crate::generator;
use crate::source::Generator;
use anyhow::{Result, bail};
use dovetail_tools::toolchain::Toolchain;
use dovetail_tools::{cache, process};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// CPU seconds.
pub const COMPILE_LIMIT: u32 = 600;

const BOARD_OPTIONS: &str = "-nodefaults -nic none -display none -chardev stdio,id=out \
    -semihosting-config enable=on,chardev=out -kernel";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Platform {
    /// The code is only compiled.
    #[default]
    None,
    AArch64,
    /// An A-profile core, which runs all Thumb code up to Armv8.0-M.
    Arm,
    /// A board with a Cortex-M55, for Armv8.1-M and for code that must not be unaligned.
    CortexM,
}

pub struct Linker<'a> {
    pub toolchain: &'a Toolchain,
    pub configuration: &'a Configuration,
    pub generator: Generator,
}

impl Linker<'_> {
    /// The command that links `input`, all but its output. `arguments` are for lld.
    pub fn command(&self, input: &str, arguments: &[String]) -> Result<Command> {
        let configuration = self.configuration;
        if self.generator == Generator::Csmith {
            let mut clang = llvm_tool(self.toolchain, "clang");
            clang.args(&configuration.machine_flags);
            clang.args(["-static", "-fuse-ld=lld"]);
            clang.args(arguments.iter().flat_map(|argument| ["-Xlinker", argument]));
            clang.args(["-Xlinker", input]);
            return Ok(clang);
        }
        // GNU ld starts in a sixth of lld's time, and that is most of so small a link.
        let needs_lld = configuration.lto.is_some() || configuration.has("-frwpi");
        let linker = |gnu: &str| match needs_lld {
            true => llvm_tool(self.toolchain, "ld.lld"),
            false => Command::new(gnu),
        };
        let (mut linker, library) = match configuration.platform {
            Platform::None => bail!("this target is only compiled for"),
            Platform::AArch64 => {
                let mut linker = linker("aarch64-linux-gnu-ld");
                linker.arg("--eh-frame-hdr");
                (linker, "aarch64-linux-gnu-gcc -print-file-name=libgcc_eh.a")
            }
            Platform::Arm | Platform::CortexM => {
                let mut linker = linker("arm-none-eabi-ld");
                if configuration.platform == Platform::CortexM {
                    linker.arg("-T").arg(sources().join("cortex-m.ld"));
                }
                linker.args(configuration.big_endian.then_some("--be8"));
                // libgcc's helpers take floats in core registers under every ABI.
                linker.args(["--no-warn-mismatch", "-z", "norelro"]);
                let library = "arm-none-eabi-gcc -mthumb -march=armv7 -print-libgcc-file-name";
                (linker, library)
            }
        };
        linker.arg(self.runtime()?).args(arguments).arg(input);
        match configuration.big_endian {
            true => linker.arg("-EB"),
            false => linker.arg(file_named_by(library)?),
        };
        Ok(linker)
    }

    /// The generator's runtime, compiled by stock clang.
    fn runtime(&self) -> Result<PathBuf> {
        let sources = sources();
        let mut clang = self.toolchain.tool("clang");
        clang.args(&self.configuration.machine_flags);
        clang.args(["-O2", "-c", "-w", "-ffreestanding", "-fomit-frame-pointer"]);
        // BTI is enforced only if every object asks for it.
        if self.configuration.platform == Platform::AArch64 {
            clang.arg("-mbranch-protection=bti");
        }
        if self.configuration.platform == Platform::CortexM {
            clang.arg("-DBOARD");
        }
        // A board then traps unaligned accesses, the runtime's too.
        let strict = "-mno-unaligned-access";
        clang.args(self.configuration.has(strict).then_some(strict));
        let source = match self.generator {
            Generator::Memcpy => "arm.c",
            _ => "runtime.c",
        };
        clang.args(generator::runtime_flags(&self.configuration.dialect));
        let contents = cache::fingerprint_of_folder(&sources)?;
        let key = (
            &self.toolchain.version,
            process::shown(&clang),
            source,
            contents,
        );
        let folder = cache::folder("runtime", &key, |folder| {
            clang.arg(sources.join(source)).arg("-o");
            process::run(clang.arg(folder.join("runtime.o"))).map(drop)
        })?;
        Ok(folder.join("runtime.o"))
    }
}

fn sources() -> PathBuf {
    cache::checkout().join("scripts/tools/runtime")
}

/// The file whose name `command` prints.
fn file_named_by(command: &str) -> Result<PathBuf> {
    let folder = cache::folder("libraries", &command, |folder| {
        let words: Vec<_> = command.split(' ').collect();
        let name = process::stdout(Command::new(words[0]).args(&words[1..]))?;
        Ok(fs::copy(name.trim(), folder.join("library.a")).map(drop)?)
    })?;
    Ok(folder.join("library.a"))
}

pub fn llvm_tool(toolchain: &Toolchain, name: &str) -> Command {
    process::with_time_limit(COMPILE_LIMIT, toolchain.tool(name).get_program())
}

/// The command that runs `executable` for at most so many seconds of CPU time.
pub fn emulator(configuration: &Configuration, executable: &str, seconds: u32) -> Result<Command> {
    // The architected pointer-authentication cipher is very slow to emulate.
    let words = match (configuration.platform, configuration.big_endian) {
        (Platform::None, _) => bail!("this target is only compiled for"),
        (Platform::AArch64, false) => "qemu-aarch64 -cpu max,pauth-impdef=on",
        (Platform::AArch64, true) => "qemu-aarch64_be -cpu max,pauth-impdef=on",
        (Platform::Arm, false) => "qemu-arm -cpu max",
        (Platform::Arm, true) => "qemu-armeb -cpu max",
        (Platform::CortexM, _) => &format!("qemu-system-arm -M mps3-an547 {BOARD_OPTIONS}"),
    };
    let words: Vec<_> = words.split_whitespace().collect();
    let mut qemu = process::with_time_limit(seconds, words[0]);
    qemu.args(&words[1..]).arg(executable);
    Ok(qemu)
}
