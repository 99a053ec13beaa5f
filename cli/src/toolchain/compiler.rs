//! Finds out what a C compiler is.

use crate::{cache, library};
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Clang { llvm: u32 },
    AlphaGcc,
}

/// A clang, or a GCC for Alpha.
#[derive(Clone)]
pub struct Compiler {
    pub kind: Kind,
    pub version: String,
    pub program: OsString,
    /// The files that decide what `program` runs.
    pub(super) origin: Vec<PathBuf>,
}

impl Compiler {
    pub fn identify(program: &OsString) -> Result<Compiler> {
        // Every match on the path counts: the first may be a link to ccache, which runs the next.
        let origin: Vec<_> = which::which_all(program).into_iter().flatten().collect();
        // Starting clang takes longer than all the rest of a wrapped call.
        let name = format!("compiler-{}", cache::fingerprint(program, &origin));
        let (kind, version) = cache::remember(&name, || ask(program))?;
        Ok(Compiler {
            kind,
            version,
            program: program.clone(),
            origin,
        })
    }

    /// Fails, and says what to do, if this command has no library for the compiler's LLVM.
    pub fn served(self) -> Result<Compiler> {
        match self.kind {
            Kind::Clang { llvm } if !library::versions().any(|carried| carried == llvm) => {
                let (name, version) = (self.program.display(), &self.version);
                library::path_for(llvm).with_context(|| format!("'{name}' is clang {version}"))?;
            }
            _ => {}
        }
        Ok(self)
    }

    /// The settings reach the compiler as flags, where a build cache sees them.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env_remove(dovetail_core::settings::VARIABLE);
        command
    }
}

/// Reads the predefined macros, which unlike `--version` are the same for every vendor and locale.
fn ask(program: &OsString) -> Result<(Kind, String)> {
    let name = program.display();
    let output = Command::new(program)
        .args(["-dM", "-E", "-x", "c", "/dev/null"])
        .output()
        .with_context(|| format!("cannot run '{name}'"))?;
    let macros = String::from_utf8_lossy(&output.stdout);
    let complaint = String::from_utf8_lossy(&output.stderr);
    let said = complaint
        .lines()
        .next()
        .map(|line| format!("; it said: {line}"));
    recognise(&macros).map_err(|found| {
        let llvm = library::default_version();
        anyhow!(
            "'{name}' is {found}, but Dovetail needs clang (Debian: clang-{llvm}), rustc, cargo \
             or a GCC for Alpha{}",
            said.unwrap_or_default()
        )
    })
}

/// The error says what was found instead.
fn recognise(macros: &str) -> Result<(Kind, String), String> {
    let value = |name: &str| {
        let definition = format!("#define {name} ");
        macros
            .lines()
            .find_map(|line| line.strip_prefix(&definition))
    };
    let version = |parts: [&str; 3]| {
        let parts: Option<Vec<_>> = parts.into_iter().map(value).collect();
        Some(parts?.join("."))
    };
    let clang = version(["__clang_major__", "__clang_minor__", "__clang_patchlevel__"]);
    let gcc = version(["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"]);
    match (clang, gcc) {
        (Some(version), _) if value("__apple_build_version__").is_some() => {
            Err(format!("Apple clang {version}"))
        }
        (Some(version), _) => match value("__clang_major__").map(str::parse) {
            Some(Ok(llvm)) => Ok((Kind::Clang { llvm }, version)),
            _ => Err(format!("clang {version}")),
        },
        (None, Some(version)) if value("__alpha__").is_some() => Ok((Kind::AlphaGcc, version)),
        (None, Some(version)) if value("__arm__").is_some() => Err(format!(
            "GCC {version} for Arm (clang builds Cortex-M code with --target=arm-none-eabi and the \
             same -mcpu)"
        )),
        (None, Some(version)) => Err(format!("GCC {version} for a target other than Alpha")),
        (None, None) => Err("not a compiler that takes GCC's options".to_owned()),
    }
}
