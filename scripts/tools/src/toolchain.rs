//! Finds an LLVM and its plugin: the version in `DOVETAIL_LLVM`, or else the first prefix in
//! `DOVETAIL_LLVM_PREFIX`, or else LLVM 22.

use crate::{cache, process};
use anyhow::{Context, Result, ensure};
use dovetail_core::settings::{PREFIX, Pass};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const LIBRARY: &str = "libdovetail.so";
pub const AARCH64: &str = "--target=aarch64-linux-gnu";
pub const MACHINE_VERIFIER: [&str; 2] = ["-mllvm", "-verify-machineinstrs"];

pub struct Toolchain {
    llvm_bin: PathBuf,
    /// Part of the key of whatever LLVM makes.
    pub version: String,
    /// A copy named by its contents, so that a rebuild does not disturb a run.
    pub plugin: PathBuf,
}

impl Toolchain {
    /// With this plugin, or else the one that Cargo built.
    pub fn find(plugin: Option<&Path>) -> Result<Toolchain> {
        let (major, llvm_bin) = find_llvm()?;
        let version = process::stdout(Command::new(llvm_bin.join("clang")).arg("--version"))?;
        let version = version.lines().next().unwrap_or_default().to_owned();

        let built = match plugin {
            Some(plugin) => plugin.to_owned(),
            None => built_plugin(&major)?,
        };
        let key = cache::fingerprint(&built).context("run `cargo build --release` first")?;
        let copy = |folder: &Path| Ok(fs::copy(&built, folder.join(LIBRARY)).map(drop)?);
        let plugin = cache::folder("plugins", &key, copy)?.join(LIBRARY);
        Ok(Toolchain {
            llvm_bin,
            version,
            plugin,
        })
    }

    /// One of LLVM's programs, such as `clang` or `llvm-mca`.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.llvm_bin.join(name))
    }

    /// Fails with the plugin's own complaint if it does not take `settings`.
    pub fn check(&self, settings: &[String]) -> Result<()> {
        let mut clang = self.tool("clang");
        clang.args([AARCH64, "-O2", "-S", "-o", "-", "-xc", "/dev/null"]);
        let output = process::attempt(clang.args(self.plugin_flags(settings)))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", complaint.trim_end());
        Ok(())
    }

    /// The machine passes that shrink code. An older library, given by `--plugin`, has fewer.
    pub fn shrinking_passes(&self) -> Vec<Pass> {
        let mut passes = Pass::ALL.to_vec();
        passes.retain(|pass| !matches!(pass, Pass::Dilute | Pass::PadMemcpy));
        let knows = |passes: &[Pass]| self.check(disabling(passes, |_| true).as_slice()).is_ok();
        if !knows(&passes) {
            passes.retain(|pass| knows(&[*pass]));
        }
        passes
    }

    /// Clang's flags for the plugin and `settings`, which are as [`parse_setting`] gives them.
    pub fn plugin_flags(&self, settings: &[String]) -> Vec<String> {
        // Up to 21, clang knows the settings only if it has loaded the library as its own plugin too.
        let load =
            ["-fplugin", "-fpass-plugin"].map(|flag| format!("{flag}={}", self.plugin.display()));
        [load.to_vec(), for_llvm(settings)].concat()
    }

    /// The same for lld, which reads its options before it loads a pass plugin.
    pub fn linker_plugin_flags(&self, settings: &[String]) -> Vec<String> {
        let plugin = self.plugin.display();
        let load = vec![format!("--load-pass-plugin={plugin}")];
        [
            load,
            for_llvm(&[format!("-load={plugin}")]),
            for_llvm(settings),
        ]
        .concat()
    }
}

/// Its major version, and the folder with its programs.
fn find_llvm() -> Result<(String, PathBuf)> {
    let locate = |config: PathBuf| -> Result<(String, PathBuf)> {
        let ask = |question| process::stdout(Command::new(&config).arg(question));
        let release = ask("--version")?;
        let major = release.split('.').next().unwrap_or_default();
        Ok((major.to_owned(), ask("--bindir")?.trim().into()))
    };
    let wanted = env::var("DOVETAIL_LLVM").ok();
    let prefixes = env::var_os("DOVETAIL_LLVM_PREFIX").unwrap_or_default();
    let named = env::split_paths(&prefixes).filter(|path| path != Path::new(""));
    let mut found =
        (named.map(|prefix| locate(prefix.join("bin/llvm-config")))).collect::<Result<Vec<_>>>()?;
    let major = wanted.as_deref().unwrap_or("22");
    let on_path = [format!("llvm-config-{major}"), "llvm-config".to_owned()];
    found.extend(on_path.into_iter().flat_map(|name| locate(name.into())));
    (found.into_iter())
        .find(|(found, _)| wanted.is_none() || found == major)
        .with_context(|| format!("LLVM {major} is neither in DOVETAIL_LLVM_PREFIX nor on the path"))
}

/// Beside this program, or one folder up from a test.
fn built_plugin(major: &str) -> Result<PathBuf> {
    let program = env::current_exe()?;
    let mut folders = program.ancestors().skip(1);
    let folder = folders.find(|folder| !folder.ends_with("deps"));
    Ok(folder
        .context("this program is in no folder")?
        .join(format!("libdovetail-{major}.so")))
}

/// Each option behind an `-mllvm`.
pub fn for_llvm(options: &[String]) -> Vec<String> {
    let pass_on = |option: &String| ["-mllvm".to_owned(), option.clone()];
    options.iter().flat_map(pass_on).collect()
}

/// `settings`, after the two that every test and benchmark runs under.
pub fn strict_and_counted(settings: &[String]) -> Vec<String> {
    let always = ["strict", "stats"].map(|name| format!("-{PREFIX}{name}"));
    [&always, settings].concat()
}

/// The setting that turns off those of `passes` for which `is_off` is true.
pub fn disabling(passes: &[Pass], is_off: impl Fn(Pass) -> bool) -> Option<String> {
    let off = passes.iter().copied().filter(|pass| is_off(*pass));
    let names: Vec<_> = off.map(Pass::name).collect();
    (!names.is_empty()).then(|| format!("-{PREFIX}disable={}", names.join(",")))
}

/// Takes `NAME=VALUE` or `-dovetail-NAME=VALUE`, and gives the second form.
pub fn parse_setting(text: &str) -> Result<String> {
    let setting = text.trim_start_matches('-').trim_start_matches(PREFIX);
    Ok(format!("-{PREFIX}{setting}"))
}
