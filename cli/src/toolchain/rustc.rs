//! Puts Dovetail into one call of rustc.

use super::{is_served, joined};
use crate::settings::PluginSettings;
use crate::{cache, library};
use anyhow::{Context, Result, bail};
use dovetail_core::settings::VARIABLE;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// Lets a stable rustc take unstable flags, and its crates use unstable features.
const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";

/// Among the stable releases.
const FIRST_TO_MANGLE_V0: [u32; 2] = [1, 97];

#[derive(Clone)]
pub struct Rustc {
    pub program: OsString,
    /// For rustup, with its `+`.
    pub(super) toolchain: Option<OsString>,
    pub release: String,
    pub host: String,
    pub llvm: u32,
}

impl Rustc {
    /// The answer is not remembered: under rustup it depends on the folder and the environment.
    pub fn identify(program: &OsString, toolchain: Option<OsString>) -> Result<Rustc> {
        let name = program.display();
        let output = Command::new(program).args(&toolchain).arg("-vV").output();
        let output = output.with_context(|| format!("cannot run '{name}'"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let llvm = field("LLVM version: ").and_then(|v| v.split('.').next()?.parse().ok());
        let (Some(release), Some(host), Some(llvm)) = (field("release: "), field("host: "), llvm)
        else {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let said = complaint.lines().chain(text.lines()).next().unwrap_or("");
            bail!("'{name} -vV' names no version of LLVM; it said: {said}");
        };
        Ok(Rustc {
            program: program.clone(),
            toolchain,
            release: release.to_owned(),
            host: host.to_owned(),
            llvm,
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.toolchain);
        command
    }

    /// Whether the crate may use unstable flags and features without Dovetail's doing.
    fn is_unlocked(&self, crate_name: Option<&str>) -> bool {
        match env::var(BOOTSTRAP).as_deref().unwrap_or_default() {
            "1" => true,
            "-1" => false,
            crates => {
                ["-nightly", "-dev"]
                    .iter()
                    .any(|c| self.release.ends_with(c))
                    || crates.split(',').any(|name| Some(name) == crate_name)
            }
        }
    }

    /// What the user should know before a build.
    pub fn notice(&self) -> Option<String> {
        (!self.is_unlocked(None)).then(|| {
            format!(
                "rustc {} is stable, and loading a plugin is not: Dovetail unlocks that one flag \
                 with {BOOTSTRAP}. Your crates still cannot use nightly features",
                self.release
            )
        })
    }

    /// The flag that loads the plugin. Neither Cargo, sccache nor incremental compilation looks at
    /// the variable with the settings, but each looks at this path, so the path changes with them.
    pub fn plugin_flag(&self, settings: &PluginSettings) -> Result<OsString> {
        let mut path = library::path_for(self.llvm)?;
        if !settings.llvm_options().is_empty() {
            let key = cache::fingerprint((&path, settings.as_words()), &[]);
            let link = cache::folder()?.join(format!("settings-{key}/libdovetail.so"));
            cache::link(&link, &path)?;
            path = link;
        }
        // rustc splits the value at spaces.
        if path.as_os_str().as_encoded_bytes().contains(&b' ') {
            bail!(
                "rustc cannot load {}, as the path has a space: set XDG_CACHE_HOME to a folder \
                 without one",
                path.display()
            );
        }
        Ok(joined("-Zllvm-plugins=", &path))
    }

    /// Adds the plugin to a command that already has these arguments.
    pub fn load(
        &self,
        command: &mut Command,
        arguments: &Arguments,
        settings: &PluginSettings,
    ) -> Result<()> {
        let loads_us = |value: &String| value.contains("plugins=") && value.contains("libdovetail");
        if let Some(option) = arguments.values("-Z").find(loads_us) {
            bail!("the command already loads Dovetail: remove -Z{option}");
        }
        command.arg(self.plugin_flag(settings)?);
        command.env(VARIABLE, settings.as_words());
        if !self.is_unlocked(arguments.values("--crate-name").last().as_deref()) {
            // The empty list refuses every `#![feature]`, as stable does.
            command.env(BOOTSTRAP, "1").arg("-Zallow-features=");
            if self.mangles_the_old_way(arguments) {
                command.args(["-Zunstable-options", "-Csymbol-mangling-version=legacy"]);
            }
        }
        Ok(())
    }

    /// Unlocking makes v0 the default, which would rename every symbol and lengthen the file.
    fn mangles_the_old_way(&self, arguments: &Arguments) -> bool {
        let chooses = |option: String| {
            let option = option.replace('_', "-");
            option.starts_with("symbol-mangling-version") || option.starts_with("instrument-cov")
        };
        let release = self
            .release
            .split('.')
            .map_while(|part| part.parse::<u32>().ok());
        release.lt(FIRST_TO_MANGLE_V0) && !arguments.codegen_options().any(chooses)
    }

    /// Whether this call makes machine code for a processor that some pass works on.
    pub fn has_work(&self, arguments: &Arguments) -> bool {
        let target = arguments.values("--target").last();
        let target = target.as_deref().unwrap_or(&self.host);
        // The name of a custom target says nothing.
        arguments.makes_code() && (is_served(target) || target.ends_with(".json"))
    }

    /// The targets that have their `core` here.
    pub fn installed_targets(&self) -> Result<Vec<String>> {
        let sysroot = self.command().arg("--print=sysroot").output()?.stdout;
        let folder = PathBuf::from(String::from_utf8(sysroot)?.trim()).join("lib/rustlib");
        let names = fs::read_dir(folder)?.flatten().map(|e| e.file_name());
        let mut names: Vec<_> = names.flat_map(OsString::into_string).collect();
        names.sort();
        Ok(names)
    }
}

/// The arguments of rustc or of Cargo, which spell their options alike.
pub struct Arguments {
    pub words: Vec<OsString>,
}

impl Arguments {
    /// A response file has one argument on each line, and names no others.
    pub fn of_rustc(words: &[OsString]) -> Arguments {
        let expand = |word: &OsString| {
            let name = word.to_str().and_then(|word| word.strip_prefix('@'));
            // Reading a pipe would leave nothing for rustc.
            let name = name.filter(|name| fs::metadata(name).is_ok_and(|found| found.is_file()));
            match name.and_then(|name| fs::read_to_string(name).ok()) {
                Some(text) => text.lines().map(Into::into).collect(),
                None => vec![word.clone()],
            }
        };
        Arguments {
            words: words.iter().flat_map(expand).collect(),
        }
    }

    /// The option at this position, if it is `name`: its value, and the number of its words.
    fn option_at(&self, position: usize, name: &str) -> Option<(String, usize)> {
        let word = self.words[position].to_string_lossy();
        match word.strip_prefix(name)? {
            "" => Some((self.words.get(position + 1)?.display().to_string(), 2)),
            joined if name.starts_with("--") => Some((joined.strip_prefix('=')?.to_owned(), 1)),
            joined => Some((joined.to_owned(), 1)),
        }
    }

    /// What follows `--` is for another program.
    fn own_words(&self) -> usize {
        self.words.iter().take_while(|word| *word != "--").count()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = String> {
        (0..self.own_words()).filter_map(move |at| Some(self.option_at(at, name)?.0))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.words[..self.own_words()].iter().any(|w| w == flag)
    }

    /// Removes the option wherever its value has this start.
    pub fn remove(&mut self, name: &str, start: &str) {
        for at in (0..self.own_words()).rev() {
            let option = self.option_at(at, name);
            if let Some((_, length)) = option.filter(|(value, _)| value.starts_with(start)) {
                self.words.drain(at..at + length);
            }
        }
    }

    /// Whether `--emit` names this kind of output, or is absent and so stands for `link`.
    pub fn emits(&self, kind: &str) -> bool {
        let lists: Vec<_> = self.values("--emit").collect();
        let mut outputs = lists.iter().flat_map(|list| list.split(','));
        outputs.any(|output| output.split('=').next() == Some(kind))
            || (lists.is_empty() && kind == "link")
    }

    pub fn makes_code(&self) -> bool {
        let questions = ["-V", "-vV", "-Vv", "--version", "-h", "--help"];
        // The other answers come instead of a compilation.
        let is_by_the_way = |what: &str| what.starts_with("link-") || what.starts_with("native-");
        !questions.iter().any(|question| self.has(question))
            && self.values("--print").all(|what| is_by_the_way(&what))
            && ["link", "obj", "asm"].iter().any(|kind| self.emits(kind))
    }

    fn codegen_options(&self) -> impl Iterator<Item = String> {
        self.values("-C").chain(self.values("--codegen"))
    }

    pub fn is_optimised(&self) -> bool {
        let options = self.codegen_options();
        let level = options.filter(|option| option.starts_with("opt-level="));
        level.last().map_or(self.has("-O"), |l| l != "opt-level=0")
    }
}
