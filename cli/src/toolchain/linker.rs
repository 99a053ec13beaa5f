//! Finds out whether the linker that clang will run can load the plugin.

use super::{Compiler, Invocation};
use crate::cache;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// The options that bear on clang's choice of linker, beside those that choose the target.
const CHOOSE_THE_LINKER: &[&str] = &["-fuse-ld=", "--ld-path=", "-B", "--sysroot", "--gcc-"];

#[derive(Serialize, Deserialize)]
pub struct Linker {
    /// The first line of its `--version`, if it ran.
    pub name: Option<String>,
    /// The major version of its LLVM, if it is an lld that takes plugins.
    pub llvm: Option<u32>,
    pub is_lld: bool,
}

impl Linker {
    pub fn find(clang: &Compiler, invocation: &Invocation) -> Result<Linker> {
        let mut choice = invocation.target_options();
        choice.extend(invocation.spelling_of(CHOOSE_THE_LINKER));
        let key = (&clang.program, &choice);
        let name = cache::fingerprint(key, &places(clang, invocation));
        cache::remember(&format!("linker-{name}"), || ask(clang, &choice))
    }
}

/// The files and folders whose change could bring another linker.
fn places(clang: &Compiler, invocation: &Invocation) -> Vec<PathBuf> {
    let mut places = clang.origin.clone();
    let installed = clang.origin.iter().flat_map(|path| path.canonicalize());
    places.extend(installed.filter_map(|path| Some(path.parent()?.to_owned())));
    let prefixes = invocation
        .words
        .iter()
        .filter_map(|word| word.value_of("-B"));
    places.extend(prefixes.map(PathBuf::from));
    let flavour = invocation.value_of("-fuse-ld=");
    let by_flavour = flavour.as_ref().map(|flavour| format!("ld.{flavour}"));
    let names = [by_flavour, flavour, invocation.value_of("--ld-path=")];
    places.extend(names.into_iter().flatten().flat_map(which::which));
    places
}

fn ask(clang: &Compiler, choice: &[&OsString]) -> Result<Linker> {
    let version = |extra: &[&str]| {
        let mut command = Command::new(&clang.program);
        command.args(choice).args(["-nostdlib", "-Wl,--version"]);
        // After a failed link, clang would delete the user's a.out.
        let output = command.args(extra).args(["-o", "/dev/null"]).output();
        output.with_context(|| format!("cannot run '{}'", clang.program.display()))
    };
    let banner = String::from_utf8_lossy(&version(&[])?.stdout).into_owned();
    let name = banner.lines().next().map(str::to_owned);
    let version_of_lld = banner.split_once("LLD ").map(|(_, version)| version);
    let mut llvm = version_of_lld.and_then(|version| version.split('.').next()?.parse().ok());
    // lld has the option for ELF and Mach-O only. For COFF it warns, and for the rest it fails.
    // It opens no plugin just to print its version.
    if llvm.is_some() {
        let trial = version(&["-Wl,--load-pass-plugin=none"])?;
        let complains = String::from_utf8_lossy(&trial.stderr).contains("load-pass-plugin");
        llvm = llvm.filter(|_| trial.status.success() && !complains);
    }
    Ok(Linker {
        name,
        llvm,
        is_lld: version_of_lld.is_some(),
    })
}
