//! Compilers and linkers: which one was named, what it is asked to do, and what to add to that.

pub mod cargo;
mod compiler;
pub mod flags;
mod gcc_hook;
mod invocation;
mod linker;
mod response_file;
pub mod rustc;

pub use cargo::Cargo;
pub use compiler::{Compiler, Kind};
pub use gcc_hook::{Hook, wants_padding};
pub use invocation::{Invocation, Language, Step, Word};
pub use linker::Linker;
pub use rustc::Rustc;

use anyhow::{Context, Result, bail};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

/// Programs that may stand before the compiler. They see the flags that Dovetail adds.
const LAUNCHERS: [&str; 2] = ["ccache", "sccache"];

/// A program that Dovetail can be put into.
pub enum Host {
    /// One that takes GCC's options.
    Compiler(Compiler),
    Rustc(Rustc),
    Cargo(Cargo),
}

/// `[LAUNCHER] HOST ARGUMENTS…`
pub struct CommandLine<'a> {
    pub launcher: Option<&'a OsString>,
    pub host: Host,
    pub arguments: &'a [OsString],
}

impl CommandLine<'_> {
    pub fn parse(words: &[OsString]) -> Result<CommandLine<'_>> {
        let (launcher, words) = match words {
            [first, rest @ ..] if is_launcher(first) => (Some(first), rest),
            _ => (None, words),
        };
        let (program, arguments) = words.split_first().context("no compiler was named")?;
        if which::which(program).is_err() {
            bail!("the compiler '{}' was not found", program.display());
        }
        // Rustup takes the name of a toolchain before all else.
        let (toolchain, after_toolchain) = match arguments {
            [first, rest @ ..] if first.as_encoded_bytes().starts_with(b"+") => {
                (Some(first.clone()), rest)
            }
            _ => (None, arguments),
        };
        let (host, arguments) = if is_named(program, "rustc") {
            let rustc = Rustc::identify(program, toolchain)?;
            (Host::Rustc(rustc), after_toolchain)
        } else if is_named(program, "cargo") {
            (
                Host::Cargo(Cargo::find(program, toolchain)?),
                after_toolchain,
            )
        } else {
            (
                Host::Compiler(Compiler::identify(program)?.served()?),
                arguments,
            )
        };
        Ok(CommandLine {
            launcher,
            host,
            arguments,
        })
    }
}

impl Host {
    /// The major version of the LLVM that makes the code, if one does.
    pub fn llvm(&self) -> Option<u32> {
        match self {
            Host::Compiler(compiler) => match compiler.kind {
                Kind::Clang { llvm } => Some(llvm),
                Kind::AlphaGcc => None,
            },
            Host::Rustc(rustc) | Host::Cargo(Cargo { rustc, .. }) => Some(rustc.llvm),
        }
    }
}

pub fn is_launcher(program: &OsStr) -> bool {
    LAUNCHERS.iter().any(|name| is_named(program, name))
}

/// Whether the file has this name, with or without a version as in `rustc-1.95`.
pub fn is_named(program: &OsStr, name: &str) -> bool {
    let file = Path::new(program).file_name().and_then(OsStr::to_str);
    let version = file.and_then(|file| file.strip_prefix(name));
    version.is_some_and(|version| version.chars().all(|c| "-.0123456789".contains(c)))
}

/// The same command, run by `launcher`.
pub fn launched(launcher: Option<impl AsRef<OsStr>>, command: Command) -> Command {
    let Some(launcher) = launcher else {
        return command;
    };
    let mut outer = Command::new(launcher);
    outer.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}

/// Whether some pass works on the processor that starts this target triple.
pub fn is_served(triple: &str) -> bool {
    let processors = ["aarch64", "arm", "thumb", "alpha"];
    processors.iter().any(|name| triple.starts_with(name))
}

fn joined(option: &str, path: &Path) -> OsString {
    [option.as_ref(), path.as_os_str()].into_iter().collect()
}
