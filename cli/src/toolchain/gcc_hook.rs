//! Sends the assembly that an Alpha GCC makes through the EV6 pass.
//!
//! `-B` points GCC at a folder in which `cc1` and its siblings are links to this command. Standing
//! in for them, and not for the assembler, covers `-S`, `-pipe` and `-flto` alike, shows the options
//! that are really in force, and never sees an assembly file of the user's.

use super::{Invocation, Word};
use crate::cache;
use crate::ev6::{self, Policy};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

/// GCC's programs that write assembly.
const COMPILERS_PROPER: [&str; 7] = [
    "cc1",
    "cc1plus",
    "cc1obj",
    "cc1objplus",
    "d21",
    "f951",
    "lto1",
];
const EV6_OR_LATER: [&str; 4] = ["ev6", "ev67", "21264", "21264a"];
const FOLDER_PREFIX: &str = "gcc-hooks-";

/// Returns the folder for `-B`. Its path changes with this command and the policy, for ccache's sake.
pub fn install(policy: Policy) -> Result<PathBuf> {
    let policy = policy.to_possible_value().expect("no policy is hidden");
    cache::links_to_command(FOLDER_PREFIX, policy.get_name(), &COMPILERS_PROPER)
}

/// This command, called by GCC under the name of one of its own programs.
pub struct Hook {
    name: OsString,
    policy: Policy,
}

impl Hook {
    pub fn called_as(program: &Path) -> Option<Hook> {
        let folder = program.parent().filter(|folder| is_ours(folder))?;
        Some(Hook {
            name: program.file_name()?.to_owned(),
            policy: Policy::from_str(folder.file_name()?.to_str()?, false).ok()?,
        })
    }

    pub fn run(&self, arguments: &[OsString]) -> Result<ExitCode> {
        let real = self.real_program()?;
        let cannot_run = || format!("cannot run {}", real.display());
        let mut command = Command::new(&real);
        command.args(arguments);
        let Some(output) = output_to_pad(&Invocation::parse(arguments)) else {
            return Err(command.exec()).with_context(cannot_run);
        };
        let is_piped = output == "-" || output == "/dev/stdout";
        if !is_piped {
            command.stdout(Stdio::inherit());
        }
        command.stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let finished = command.output().with_context(cannot_run)?;
        if let Some(signal) = finished.status.signal() {
            // GCC tells a crash from an error by the signal.
            signal_hook::low_level::emulate_default_handler(signal)?;
        }
        if !finished.status.success() {
            return Ok(ExitCode::from(finished.status.code().unwrap_or(1) as u8));
        }
        let output = Path::new(&output);
        if is_piped {
            io::stdout().write_all(&ev6::pad(&finished.stdout, self.policy))?;
        } else if output.is_file() {
            // On failure GCC removes the file, as it does after any of its programs.
            fs::read(output)
                .and_then(|assembly| fs::write(output, ev6::pad(&assembly, self.policy)))
                .with_context(|| format!("cannot pad {}", output.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Asks the GCC that called us which program it would have run without our folder.
    fn real_program(&self) -> Result<PathBuf> {
        let gcc = env::var_os("COLLECT_GCC").context("only GCC may call this program")?;
        let options = env::var_os("COLLECT_GCC_OPTIONS").unwrap_or_default();
        let options = shlex::bytes::split(options.as_bytes()).unwrap_or_default();
        let prefixes = options.windows(2).filter(|pair| pair[0] == b"-B");
        let prefixes = prefixes.map(|pair| Path::new(OsStr::from_bytes(&pair[1])));
        let mut ask = Command::new(&gcc);
        for prefix in prefixes.filter(|prefix| !is_ours(prefix)) {
            ask.arg("-B").arg(prefix);
        }
        // During a link, GCC hands its -B folders down in this variable too.
        if let Some(folders) = env::var_os("COMPILER_PATH") {
            let others = env::split_paths(&folders).filter(|folder| !is_ours(folder));
            ask.env("COMPILER_PATH", env::join_paths(others)?);
        }
        let name = self.name.display();
        let answer = ask.arg(format!("-print-prog-name={name}")).output();
        let answer = answer.with_context(|| format!("cannot run {}", gcc.display()))?;
        let real = PathBuf::from(OsStr::from_bytes(answer.stdout.trim_ascii_end()));
        ensure!(
            real.is_file() && Hook::called_as(&real).is_none(),
            "{} has no {name}: is its front end for this language installed?",
            gcc.display()
        );
        Ok(real)
    }
}

fn is_ours(folder: &Path) -> bool {
    let version = folder.parent().and_then(Path::file_name);
    version.is_some_and(|name| name.as_bytes().starts_with(FOLDER_PREFIX.as_bytes()))
}

/// Whether these options ask for code that the EV6 pass should pad.
pub fn wants_padding(invocation: &Invocation) -> bool {
    let is_ev6 = |cpu: String| EV6_OR_LATER.contains(&&*cpu);
    invocation.tuning().is_some_and(is_ev6)
        && !matches!(&*invocation.optimisation_level(), "0" | "s" | "z")
}

fn output_to_pad(invocation: &Invocation) -> Option<OsString> {
    if !wants_padding(invocation) || invocation.has_any(&["-E"]) {
        return None;
    }
    invocation.words.iter().rev().find_map(|word| match word {
        Word::Option(name, path) if name == "-o" => path.clone(),
        _ => None,
    })
}
