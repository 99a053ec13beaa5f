//! Reads `compile_commands.json`.

use crate::toolchain::flags::Request;
use crate::toolchain::{is_launcher, is_named};
use crate::{Cli, settings};
use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use serde::Deserialize;
use std::ffi::OsString;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

const FILE_NAME: &str = "compile_commands.json";

/// Besides the caches, these stand before a compiler and send its work to other machines.
const DISTRIBUTORS: [&str; 2] = ["distcc", "icecc"];

#[derive(Deserialize)]
pub struct Entry {
    pub directory: PathBuf,
    pub file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub struct Database {
    /// The build folder.
    root: PathBuf,
    pub entries: Vec<Entry>,
}

impl Database {
    /// `build` is the file, or its folder.
    pub fn read(build: &Path) -> Result<Database> {
        let path = match build.is_dir() {
            true => build.join(FILE_NAME),
            false => build.to_owned(),
        };
        let name = path.display();
        let bytes = fs::read(&path).with_context(|| {
            format!(
                "cannot read {name} (CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, \
                 Meson always, and Bear for other builds: bear -- make)"
            )
        })?;
        let mut entries: Vec<Entry> = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .with_context(|| format!("{name} is no compilation database"))?;
        let mut root = path.canonicalize().or_else(|_| path::absolute(&path))?;
        root.pop();
        for entry in &mut entries {
            let directory = root.join(&entry.directory);
            entry.directory = directory.canonicalize().unwrap_or(directory);
        }
        Ok(Database { root, entries })
    }

    /// Where a file of the entry's lies, seen from the build folder. It never leads out of that.
    pub fn name_of(&self, entry: &Entry, file: &Path) -> PathBuf {
        let mut path = PathBuf::new();
        for component in entry.directory.join(file).components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                _ => path.push(component),
            }
        }
        let shared = self
            .root
            .ancestors()
            .find_map(|up| path.strip_prefix(up).ok());
        shared.expect("both paths start at the root").to_owned()
    }
}

impl Entry {
    /// The compiler and its arguments, without any launcher, and what `dovetail wrap` was given.
    pub fn command(&self) -> Result<(Vec<OsString>, Request)> {
        let words = match (&self.arguments, &self.command) {
            (Some(words), _) => words.clone(),
            (None, Some(line)) => shlex::split(line).context("its command leaves a quote open")?,
            (None, None) => bail!("it has neither \"arguments\" nor \"command\""),
        };
        let mut words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        let mut request = Request::default();
        loop {
            let program = words.first().context("its command names no compiler")?;
            if is_launcher(program) || DISTRIBUTORS.iter().any(|name| is_named(program, name)) {
                words.remove(0);
            } else if is_named(program, "dovetail") {
                match Cli::try_parse_from(settings::respell(&Cli::command(), words))? {
                    Cli::Wrap(call) => (words, request) = (call.command, call.request),
                    _ => bail!("its command names no compiler"),
                }
            } else {
                break;
            }
        }
        if words[0].as_encoded_bytes().contains(&b'/') {
            words[0] = self.directory.join(&words[0]).into();
        }
        Ok((words, request))
    }
}
