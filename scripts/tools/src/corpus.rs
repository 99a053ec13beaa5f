//! The real programs that the JSON files of this crate list, fetched from their pinned Cargo packages.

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
    #[serde(default)]
    workload: Additions,
}

/// What a program needs before it can be linked and run, beyond what is measured for size.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Additions {
    /// A folder stands for the C files directly in it.
    files: Vec<String>,
    flags: Vec<String>,
}

impl Program {
    /// Cargo knows its files.
    pub fn is_rust(&self) -> bool {
        self.files.is_empty()
    }

    /// The program as its workload needs it.
    pub fn runnable(&self) -> Result<Program> {
        let mut whole = self.clone();
        whole.flags.extend(self.workload.flags.iter().cloned());
        for name in &self.workload.files {
            let mut files = self.sources_named(name)?;
            files.retain(|file| !whole.files.contains(file));
            whole.files.extend(files);
        }
        Ok(whole)
    }

    fn sources_named(&self, name: &str) -> Result<Vec<String>> {
        let path = self.root.join(name);
        if !path.is_dir() {
            return Ok(vec![name.to_owned()]);
        }
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            files.push(format!("{name}/{}", entry?.file_name().display()));
        }
        files.retain(|file| file.ends_with(".c"));
        files.sort();
        Ok(files)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suite {
    /// Programs for AArch64 Linux.
    Corpus,
    /// Libraries for Cortex-M.
    Firmware,
    /// C++ and Rust programs that are measured after the link.
    Shipped,
    /// C and C++ for either target that is full of floats in small structs, for build time.
    Geometry,
}

impl Suite {
    fn title_and_list(self) -> (&'static str, &'static str) {
        match self {
            Suite::Corpus => ("the corpus", include_str!("../corpus.json")),
            Suite::Firmware => ("the firmware", include_str!("../firmware.json")),
            Suite::Shipped => ("the shipped programs", include_str!("../shipped.json")),
            Suite::Geometry => ("the geometry", include_str!("../geometry.json")),
        }
    }
}

/// The named programs in the suite's order, or all of them if `names` is empty.
pub fn fetch(suite: Suite, names: &[impl AsRef<str>]) -> Result<Vec<Program>> {
    fetch_from(&[suite], names)
}

pub fn fetch_from(suites: &[Suite], names: &[impl AsRef<str>]) -> Result<Vec<Program>> {
    let (titles, lists): (Vec<_>, Vec<_>) = suites.iter().map(|one| one.title_and_list()).unzip();
    let (title, mut programs) = (titles.join(" or "), Vec::<Program>::new());
    for list in lists {
        programs.append(&mut serde_json::from_str(list)?);
    }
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
