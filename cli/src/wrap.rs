//! `dovetail wrap`, and `dovetail flags` and `dovetail path` for builds that want no wrapper.

use crate::settings::PluginSettings;
use crate::toolchain::flags::{self, Request};
use crate::toolchain::rustc::Arguments;
use crate::toolchain::{self, Cargo, CommandLine, Compiler, Host, Invocation, Linker};
use crate::{library, terminal};
use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use dovetail_core::settings::VARIABLE;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct CompilerCall {
    /// The compiler, rustc or cargo, and its arguments
    #[arg(
        required = true,
        trailing_var_arg = true,
        value_names = ["COMPILER", "ARGS"],
        num_args = 1..,
        value_hint = ValueHint::CommandWithArguments
    )]
    pub command: Vec<OsString>,

    #[command(flatten)]
    pub request: Request,
}

pub fn run(call: CompilerCall) -> Result<()> {
    let line = CommandLine::parse(&call.command)?;
    let (mut note, mut warning) = (None, None);
    let command = match &line.host {
        Host::Compiler(compiler) => {
            let invocation = Invocation::parse(line.arguments);
            let addition = call.request.addition(compiler, &invocation)?;
            warning = addition.warning;
            let mut command = compiler.command();
            command.args(addition.flags).args(line.arguments);
            command
        }
        Host::Rustc(rustc) => {
            let settings = call.request.for_llvm(&rustc.program)?;
            let arguments = Arguments::of_rustc(line.arguments);
            let mut command = rustc.command();
            command.args(line.arguments);
            if rustc.has_work(&arguments) {
                rustc.load(&mut command, &arguments, &settings)?;
                note = rustc.notice();
            }
            command
        }
        Host::Cargo(cargo) => {
            let settings = call.request.for_llvm(&cargo.rustc.program)?;
            let words = line.arguments.to_vec();
            let arguments = Arguments { words };
            warning = cargo.why_idle(&arguments);
            note = cargo.rustc.notice().filter(|_| warning.is_none());
            cargo.with_plugin(&arguments, &settings)?
        }
    };
    note.inspect(|note| terminal::say("note", note));
    warning.inspect(|warning| terminal::say("warning", warning));
    become_command(toolchain::launched(line.launcher, command))
}

/// Replaces this process, so that input, exit code and signals need no forwarding.
pub fn become_command(mut command: Command) -> Result<()> {
    let error = command.exec();
    Err(error).with_context(|| format!("cannot run '{}'", command.get_program().display()))
}

/// Chooses among the libraries.
#[derive(clap::Args)]
pub struct Destination {
    /// Choose the library for this major version of LLVM
    #[arg(long, value_name = "N", conflicts_with = "command")]
    llvm: Option<u32>,

    /// Choose it for this clang, rustc or cargo
    #[arg(
        trailing_var_arg = true,
        value_names = ["COMPILER", "ARGS"],
        num_args = 1..,
        value_hint = ValueHint::CommandWithArguments
    )]
    command: Vec<OsString>,
}

impl Destination {
    fn resolve(&self) -> Result<(u32, Option<CommandLine<'_>>)> {
        if self.command.is_empty() {
            return Ok((self.llvm.unwrap_or_else(library::default_version), None));
        }
        let line = CommandLine::parse(&self.command)?;
        let llvm = line.host.llvm();
        let llvm = llvm.context("an Alpha GCC loads no plugin: use `dovetail wrap`")?;
        Ok((llvm, Some(line)))
    }

    pub fn library(&self) -> Result<PathBuf> {
        library::path_for(self.resolve()?.0)
    }
}

#[derive(clap::Args)]
pub struct FlagsArguments {
    /// Print the flags for an LTO link with lld, not those for compiling
    #[arg(long)]
    link: bool,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    settings: PluginSettings,
}

pub fn flags(arguments: FlagsArguments) -> Result<String> {
    let settings = arguments.settings.after_environment()?;
    let (llvm, line) = arguments.destination.resolve()?;
    let flags = match line.as_ref().map(|line| (&line.host, line.arguments)) {
        Some((Host::Rustc(rustc) | Host::Cargo(Cargo { rustc, .. }), _)) => {
            ensure!(!arguments.link, "--link is for a link that clang runs");
            ensure!(
                arguments.settings.llvm_options().is_empty(),
                "rustc has no flags for settings: export them in {VARIABLE}"
            );
            vec![rustc.plugin_flag(&settings)?]
        }
        Some((Host::Compiler(clang), words)) if arguments.link => {
            flags::never_unused(for_link_by(clang, llvm, words, &settings)?)
        }
        _ if arguments.link => flags::never_unused(flags::for_linking(llvm, &settings)?),
        _ => flags::never_unused(flags::for_compiling(llvm, &settings)?),
    };
    // `$(dovetail flags)` takes quotes literally, so they go only where nothing else would work.
    let quoted = |flag: &OsString| {
        let flag = flag.to_string_lossy();
        match flag.contains([' ', '\t', '\'', '"', '\\', '$', '&', '(', ')', ';']) {
            true => shlex::try_quote(&flag).map(String::from),
            false => Ok(flag.into_owned()),
        }
    };
    let words: Result<Vec<_>, _> = flags.iter().map(quoted).collect();
    Ok(words?.join(" ") + "\n")
}

/// If these arguments lead clang to another linker, the flags also move the link to lld.
fn for_link_by(
    clang: &Compiler,
    llvm: u32,
    arguments: &[OsString],
    settings: &PluginSettings,
) -> Result<Vec<OsString>> {
    let with = |choice: &[OsString]| {
        let linker = Linker::find(clang, &Invocation::parse(&[arguments, choice].concat()))?;
        Ok([choice, &flags::for_linker(&linker, llvm, settings)?].concat())
    };
    with(&[]).or_else(|_: anyhow::Error| with(&["-fuse-ld=lld".into()]))
}
