//! The real programs of corpus.json and firmware.json, fetched from their pinned Cargo packages.

use crate::{cache, process};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug, Deserialize)]
pub struct Program {
    pub name: String,
    #[serde(rename = "crate")]
    pub package: String,
    pub version: String,
    /// Compile `files` with `flags` in this folder. [`fetch`] makes it absolute.
    pub root: PathBuf,
    pub files: Vec<String>,
    pub flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suite {
    /// Programs for AArch64 Linux.
    Corpus,
    /// Libraries for Cortex-M.
    Firmware,
}

/// The named programs in the suite's order, or all of them if `names` is empty.
pub fn fetch(suite: Suite, names: &[impl AsRef<str>]) -> Result<Vec<Program>> {
    let (title, list) = match suite {
        Suite::Corpus => ("the corpus", include_str!("../corpus.json")),
        Suite::Firmware => ("the firmware", include_str!("../firmware.json")),
    };
    let mut programs: Vec<Program> = serde_json::from_str(list)?;
    let known: Vec<_> = programs.iter().map(|program| &*program.name).collect();
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        anyhow::bail!("'{name}' is not in {title}: {}", known.join(", "));
    }
    programs.retain(|program| names.is_empty() || names.contains(&&*program.name));
    for program in &mut programs {
        let key = (&program.package, &program.version);
        let folder = cache::folder("sources", &key, |folder| download(program, folder))
            .with_context(|| format!("cannot fetch {}", program.name))?;
        program.root = folder.join("package").join(&program.root);
    }
    Ok(programs)
}

/// Cargo unpacks the package; none of its code is built or run.
fn download(program: &Program, folder: &Path) -> Result<()> {
    let (package, version) = (&program.package, &program.version);
    eprintln!("fetching {package} {version}");
    let project = tempfile::tempdir_in(folder)?;
    let manifest = format!(
        "[workspace]\n[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'none.rs'\n\
         [dependencies]\n{package} = {{ version = '={version}', default-features = false }}\n"
    );
    fs::write(project.path().join("Cargo.toml"), manifest)?;
    let vendor = ["vendor", "--quiet", "--respect-source-config"];
    process::run(Command::new("cargo").args(vendor).current_dir(&project))?;
    let unpacked = project.path().join("vendor").join(package);
    Ok(fs::rename(unpacked, folder.join("package"))?)
}
