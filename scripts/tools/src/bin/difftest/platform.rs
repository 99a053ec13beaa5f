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

/// The architected pointer-authentication cipher is very slow to emulate.
const AARCH64_CPU: &str = "max,pauth-impdef=on";
/// SVE has 256 bits, and NEON traps in streaming mode.
const VECTOR_OPTIONS: &str = "sve-default-vector-length=32,sme_fa64=off";
const BOARD_OPTIONS: &str = "-nodefaults -nic none -display none -chardev stdio,id=out \
    -semihosting-config enable=on,chardev=out -kernel";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Platform {
    /// The code is only compiled.
    #[default]
    None,
    AArch64,
    /// qemu's generic AArch64 board.
    Virt,
    Windows,
    /// With the architecture's name.
    Apple(&'static str),
    /// An A-profile core, which runs all Thumb code up to Armv8.0-M.
    Arm,
    /// A board with a Cortex-M55, for Armv8.1-M and for code that must not be unaligned.
    CortexM,
}

impl Platform {
    /// Whether the linker's output is anything but what qemu loads.
    pub fn needs_repacking(self) -> bool {
        matches!(self, Platform::Windows | Platform::Apple(_))
    }
}

pub struct Linker<'a> {
    pub toolchain: &'a Toolchain,
    pub configuration: &'a Configuration,
    pub generator: Generator,
}

impl Linker<'_> {
    /// The command that links `input` into `output`. `arguments` are for lld.
    pub fn command(&self, input: &str, output: &str, arguments: &[String]) -> Result<Command> {
        let configuration = self.configuration;
        if self.generator == Generator::Csmith {
            let mut clang = llvm_tool(self.toolchain, "clang");
            clang.args(&configuration.machine_flags);
            clang.args(["-static", "-fuse-ld=lld", "-o", output]);
            clang.args(arguments.iter().flat_map(|argument| ["-Xlinker", argument]));
            clang.args(["-Xlinker", input]);
            return Ok(clang);
        }
        let mut linker = self.linker()?;
        match configuration.platform {
            Platform::Windows => linker.arg(format!("/out:{output}")),
            _ => linker.args(["-o", output]),
        };
        linker.arg(self.runtime()?).args(arguments).arg(input);
        let libgcc = match configuration.platform {
            _ if configuration.big_endian => None,
            Platform::AArch64 => Some("aarch64-linux-gnu-gcc -print-file-name=libgcc_eh.a"),
            Platform::Arm | Platform::CortexM => {
                Some("arm-none-eabi-gcc -mthumb -march=armv7 -print-libgcc-file-name")
            }
            _ => None,
        };
        linker.args(libgcc.map(file_named_by).transpose()?);
        Ok(linker)
    }

    fn linker(&self) -> Result<Command> {
        let configuration = self.configuration;
        // libgcc's helpers take floats in core registers under every ABI.
        const ARM: (&str, &str) = ("arm-none-eabi-ld", "--no-warn-mismatch -z norelro");
        let (name, options) = match configuration.platform {
            Platform::None => bail!("this target is only compiled for"),
            Platform::AArch64 => ("aarch64-linux-gnu-ld", "--eh-frame-hdr"),
            Platform::Virt => ("aarch64-linux-gnu-ld", "-Ttext=0x40100000"),
            Platform::Windows => (
                "lld-link",
                "/entry:_start /subsystem:console /nodefaultlib /base:0x140000000",
            ),
            Platform::Apple(architecture) => {
                let system = if architecture == "arm64" {
                    "macos"
                } else {
                    "watchos"
                };
                let target = format!("-arch {architecture} -platform_version {system} 14 14");
                (
                    "ld64.lld",
                    &*format!("{target} -e __start -no_fixup_chains -pagezero_size 0x100000"),
                )
            }
            Platform::Arm | Platform::CortexM => ARM,
        };
        // GNU ld starts in a sixth of lld's time, and that is most of so small a link.
        let needs_lld = configuration.lto.is_some() || configuration.has("-frwpi");
        let mut linker = match name {
            _ if name.contains("lld") => llvm_tool(self.toolchain, name),
            _ if needs_lld => llvm_tool(self.toolchain, "ld.lld"),
            _ => Command::new(name),
        };
        linker.args(options.split(' '));
        match (configuration.platform, configuration.big_endian) {
            (Platform::CortexM, _) => linker.arg("-T").arg(sources().join("cortex-m.ld")),
            (Platform::Arm, true) => linker.args(["-EB", "--be8"]),
            (_, big_endian) => linker.args(big_endian.then_some("-EB")),
        };
        Ok(linker)
    }

    /// The generator's runtime, compiled by stock clang.
    fn runtime(&self) -> Result<PathBuf> {
        let sources = sources();
        let mut clang = self.toolchain.tool("clang");
        clang.args(&self.configuration.machine_flags);
        clang.args(["-O2", "-c", "-w", "-ffreestanding", "-fomit-frame-pointer"]);
        // Stock LLVM crashes on its loops with SVE.
        clang.args(["-fno-vectorize", "-fno-slp-vectorize"]);
        // BTI is enforced only if every object asks for it.
        if self.configuration.platform == Platform::AArch64 {
            clang.arg("-mbranch-protection=bti");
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
    let words = match (configuration.platform, configuration.big_endian) {
        (Platform::None, _) => bail!("this target is only compiled for"),
        (Platform::Arm, false) => "qemu-arm -cpu max".to_owned(),
        (Platform::Arm, true) => "qemu-armeb -cpu max".to_owned(),
        (Platform::CortexM, _) => format!("qemu-system-arm -M mps3-an547 {BOARD_OPTIONS}"),
        (Platform::Virt, _) => {
            format!("qemu-system-aarch64 -M virt -m 8 -cpu {AARCH64_CPU} {BOARD_OPTIONS}")
        }
        (_, false) => format!("qemu-aarch64 -cpu {AARCH64_CPU},{VECTOR_OPTIONS}"),
        (_, true) => format!("qemu-aarch64_be -cpu {AARCH64_CPU}"),
    };
    let words: Vec<_> = words.split_whitespace().collect();
    let mut qemu = process::with_time_limit(seconds, words[0]);
    qemu.args(&words[1..]).arg(executable);
    Ok(qemu)
}
