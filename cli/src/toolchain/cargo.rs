//! Puts Dovetail into a Cargo build.
//!
//! This command becomes Cargo's `RUSTC_WRAPPER`, in front of the user's own. So the plugin and the
//! key to unstable flags reach only the calls of rustc that make target code, and no build script.
//!
//! Cargo does not rebuild for another wrapper, but it does for other rustflags. So a mark that
//! changes with the library and the settings is added to those, and the wrapper takes it out again.

use super::rustc::{Arguments, Rustc};
use super::{is_named, is_served, launched};
use crate::settings::PluginSettings;
use crate::{cache, terminal};
use anyhow::{Context, Result, ensure};
use cargo_config2::Config;
use dovetail_core::settings::VARIABLE;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

/// The name under which Cargo calls this command.
const HOOK: &str = "dovetail-rustc";
const WRAPPER: &str = "RUSTC_WRAPPER";
/// Tells the hook which wrapper it displaced.
const USERS_WRAPPER: &str = "DOVETAIL_RUSTC_WRAPPER";
const MARK: &str = "--cfg=dovetail_";

#[derive(Clone)]
pub struct Cargo {
    program: OsString,
    config: Rc<Config>,
    pub rustc: Rustc,
    /// The user's `RUSTC_WRAPPER` or `build.rustc-wrapper`.
    pub wrapper: Option<OsString>,
}

impl Cargo {
    pub fn find(program: &OsString, toolchain: Option<OsString>) -> Result<Cargo> {
        let config = Rc::new(Config::load().context("cannot read Cargo's configuration")?);
        let rustc = config.build.rustc.clone().unwrap_or("rustc".into());
        let wrapper = match config.build.rustc_wrapper.clone() {
            Some(outer) if is_hook(&outer) => env::var_os(USERS_WRAPPER),
            wrapper => wrapper.map(Into::into),
        };
        Ok(Cargo {
            program: program.clone(),
            config,
            rustc: Rustc::identify(&rustc.into(), toolchain)?,
            wrapper: wrapper.filter(|wrapper| !wrapper.is_empty()),
        })
    }

    /// Where Cargo keeps the crates that it downloads.
    pub fn home(&self) -> Option<PathBuf> {
        self.config.cargo_home().map(Into::into)
    }

    pub fn stock(&self, arguments: &Arguments) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.rustc.toolchain).args(&arguments.words);
        command.env(WRAPPER, self.wrapper.as_deref().unwrap_or_default());
        command
    }

    pub fn with_plugin(&self, arguments: &Arguments, settings: &PluginSettings) -> Result<Command> {
        ensure!(
            !arguments
                .values("--config")
                .any(|c| c.contains("rustc-wrapper")),
            "Dovetail cannot hand on to a wrapper that --config names: set {WRAPPER} instead"
        );
        let hook = cache::links_to_command("cargo-hooks-", "bin", &[HOOK])?.join(HOOK);
        let mut command = self.stock(arguments);
        command
            .env(WRAPPER, hook)
            .env(VARIABLE, settings.as_words());
        command.env(USERS_WRAPPER, self.wrapper.as_deref().unwrap_or_default());

        let key = cache::fingerprint(self.rustc.plugin_flag(settings)?, &[]);
        for (variable, separator) in self.rustflags_in_force(arguments) {
            let mut flags = env::var_os(&variable).unwrap_or_default();
            flags.push(if flags.is_empty() { "" } else { separator });
            flags.push(format!("{MARK}{key}"));
            command.env(variable, flags);
        }
        Ok(command)
    }

    /// The variables to which a flag can be added without hiding any of the user's. Cargo reads one
    /// source only: either of two variables, else the tables for the target, else `[build]`.
    fn rustflags_in_force(&self, arguments: &Arguments) -> Vec<(String, &'static str)> {
        for (variable, separator) in [("CARGO_ENCODED_RUSTFLAGS", "\x1f"), ("RUSTFLAGS", " ")] {
            if env::var_os(variable).is_some() {
                return vec![(variable.to_owned(), separator)];
            }
        }
        let is_for_targets =
            |text: String| text.starts_with("target.") && text.contains("rustflags");
        let is_on_command_line = arguments.values("--config").any(is_for_targets);
        let mut variables = vec![("CARGO_BUILD_RUSTFLAGS".to_owned(), " ")];
        for target in self.targets(arguments) {
            let flags = self.config.rustflags(&*target);
            if is_on_command_line || flags.is_ok_and(|flags| flags != self.config.build.rustflags) {
                let name = target.trim_end_matches(".json").rsplit('/').next();
                let name = name
                    .unwrap_or_default()
                    .to_uppercase()
                    .replace(['-', '.'], "_");
                variables.push((format!("CARGO_TARGET_{name}_RUSTFLAGS"), " "));
            }
        }
        variables
    }

    fn targets(&self, arguments: &Arguments) -> Vec<String> {
        let words = arguments.words.iter();
        let aliases = words.filter_map(|word| self.config.alias.get(word.to_str()?));
        let aliased = aliases.flat_map(|alias| &alias.list).map(Into::into);
        let words = aliased.chain(arguments.words.iter().cloned()).collect();
        let named: Vec<_> = Arguments { words }.values("--target").collect();
        match self.config.build_target_for_cli(&named) {
            Ok(targets) if !targets.is_empty() => targets,
            _ => vec![self.rustc.host.clone()],
        }
    }

    /// Why Dovetail will change nothing in this build, if that is plain beforehand.
    pub fn why_idle(&self, arguments: &Arguments) -> Option<String> {
        let targets = self.targets(arguments);
        let may_gain = |target: &String| is_served(target) || target.ends_with(".json");
        (!targets.iter().any(may_gain)).then(|| {
            let targets = targets.join(" and ");
            format!(
                "Dovetail leaves code for {targets} alone: add --target, for AArch64 or Thumb-2"
            )
        })
    }
}

pub fn is_hook(program: &Path) -> bool {
    program.ends_with(HOOK)
}

/// The command that the hook becomes. `words` is `[WORKSPACE_WRAPPER] RUSTC ARGUMENTS…`.
pub fn hook(words: &[OsString]) -> Result<Command> {
    let (program, rest) = words
        .split_first()
        .context("only Cargo may call this program")?;
    let is_mark = |word: &OsStr| word.as_encoded_bytes().starts_with(MARK.as_bytes());
    let mut command = Command::new(program);
    command.args(rest.iter().filter(|word| !is_mark(word)));

    let arguments = Arguments::of_rustc(rest);
    let is_marked = arguments.words.iter().any(|word| is_mark(word));
    // In a cross build, Cargo gives neither the target nor the rustflags to its own tools. In a
    // native one it gives them both, but does not optimise what those tools depend on.
    let is_for_target = is_marked || arguments.values("--target").next().is_some();
    let is_tool = arguments.values("--crate-type").any(|t| t == "proc-macro")
        || (arguments.values("--crate-name")).any(|name| name.starts_with("build_script_"));
    if is_for_target && !is_tool && arguments.is_optimised() {
        let behind_wrapper = rest.first().filter(|word| is_named(word, "rustc"));
        let rustc = Rustc::identify(behind_wrapper.unwrap_or(program), None)?;
        if rustc.has_work(&arguments) {
            let settings = PluginSettings::default().after_environment()?;
            rustc.load(&mut command, &arguments, &settings)?;
            if !is_marked && env::var_os("CARGO_PRIMARY_PACKAGE").is_some() {
                let message = "these rustflags come from where Dovetail cannot add to them, so \
                               Cargo will not rebuild when it changes: move them to RUSTFLAGS";
                terminal::say("warning", message);
            }
        }
    }
    let wrapper = env::var_os(USERS_WRAPPER).filter(|wrapper| !wrapper.is_empty());
    Ok(launched(wrapper, command))
}
