//! The plugin's settings as options of this command: `--enable=dilute` is `-dovetail-enable=dilute`.

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use dovetail_core::settings::{DEFINITIONS, PREFIX, SettingError, Settings, VARIABLE, split_words};
use std::env;
use std::ffi::OsString;

/// Valid settings, in the order given.
#[derive(Clone, Default)]
pub struct PluginSettings {
    pub values: Settings,
    options: Vec<String>,
}

impl PluginSettings {
    pub fn push(&mut self, name: &str, value: &str) -> Result<(), SettingError> {
        self.values.set(name, value)?;
        // In the variable, a space would end the setting.
        let value = value.replace(char::is_whitespace, "");
        self.options.push(match &*value {
            "" => format!("-{PREFIX}{name}"),
            _ => format!("-{PREFIX}{name}={value}"),
        });
        Ok(())
    }

    /// Adds the settings in `text`, which is written as the variable is.
    pub fn push_words(&mut self, text: &str) -> Result<(), SettingError> {
        split_words(text).try_for_each(|(name, value)| self.push(name, value))
    }

    /// These settings, which override `earlier` ones.
    pub fn after(&self, mut earlier: PluginSettings) -> PluginSettings {
        let pushed = earlier.push_words(&self.as_words());
        pushed.expect("they were valid when they were given");
        earlier
    }

    pub fn after_environment(&self) -> Result<PluginSettings> {
        let mut earlier = PluginSettings::default();
        let text = env::var_os(VARIABLE).unwrap_or_default();
        let pushed = earlier.push_words(&text.to_string_lossy());
        pushed.with_context(|| format!("in {VARIABLE}"))?;
        Ok(self.after(earlier))
    }

    /// As the variable takes them.
    pub fn as_words(&self) -> String {
        self.options.join(" ")
    }

    /// As LLVM's command line takes them.
    pub fn llvm_options(&self) -> &[String] {
        &self.options
    }
}

/// `-dovetail-NAME=VALUE`, with one dash or two as LLVM allows, without the dashes and the prefix.
pub fn without_prefix(option: &str) -> Option<&str> {
    let option = option.strip_prefix('-')?;
    option.trim_start_matches('-').strip_prefix(PREFIX)
}

/// Lets the options of a subcommand be spelt as they are for LLVM. The compiler's own are left alone.
pub fn respell(command: &Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(subcommand) = words.get(1).and_then(|name| command.find_subcommand(name)) else {
        return words;
    };
    let takes_next_word = |name: &str| {
        let mut options = subcommand.get_arguments();
        let option = options.find(|option| match name.strip_prefix("--") {
            Some(long) => option.get_long() == Some(long),
            None => option.get_short().is_some_and(|s| name == format!("-{s}")),
        });
        option.is_some_and(|o| o.get_action().takes_values() && !o.is_require_equals_set())
    };
    let mut rest = words.iter_mut().skip(2);
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy();
        if let Some(setting) = without_prefix(&text) {
            *word = format!("--{setting}").into();
        } else if !text.starts_with('-') {
            break;
        } else if takes_next_word(&text) {
            rest.next();
        }
    }
    words
}

impl Args for PluginSettings {
    fn augment_args(command: Command) -> Command {
        command.args(DEFINITIONS.iter().map(|setting| {
            let option = Arg::new(setting.name)
                .long(setting.name)
                .help(setting.help)
                .help_heading("Settings (also spelt -dovetail-NAME)")
                .action(ArgAction::Append)
                .require_equals(true);
            match setting.value_name {
                Some(name) => option.value_name(name),
                None => option
                    .value_name("BOOL")
                    .num_args(0..=1)
                    .default_missing_value(""),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for PluginSettings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = PluginSettings::default();
        settings.update_from_arg_matches(matches)?;
        Ok(settings)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let mut given = Vec::new();
        for name in DEFINITIONS.iter().map(|setting| setting.name) {
            let positions = matches.indices_of(name).into_iter().flatten();
            let values = matches.get_many::<String>(name).into_iter().flatten();
            given.extend(positions.zip(values).map(|(at, value)| (at, name, value)));
        }
        given.sort();
        given
            .into_iter()
            .try_for_each(|(_, name, value)| self.push(name, value))
            .map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))
    }
}
