//! The settings in force: the environment, the host's command line, and what a function says for itself.

use crate::ffi::ir::IrFunction;
use crate::{carried, opt_out};
use dovetail_core::settings::{SettingError, Settings, VARIABLE, split_words};
use std::env;
use std::sync::{LazyLock, PoisonError, RwLock};

#[derive(Default)]
struct CommandLine {
    settings: Settings,
    /// Each setting as `NAME=VALUE`, in order.
    given: Vec<String>,
}

static COMMAND_LINE: LazyLock<RwLock<CommandLine>> = LazyLock::new(RwLock::default);

pub fn set(name: &str, value: &str) -> Result<(), SettingError> {
    let mut command_line = COMMAND_LINE.write().unwrap_or_else(PoisonError::into_inner);
    command_line.settings.set(name, value)?;
    command_line.given.push(format!("{name}={value}"));
    Ok(())
}

/// The variable counts as the start of the command line.
pub fn read_environment() -> Result<(), SettingError> {
    let words = env::var_os(VARIABLE).unwrap_or_default();
    split_words(&words.to_string_lossy()).try_for_each(|(name, value)| set(name, value))
}

pub fn record_for_link(function: IrFunction) {
    let command_line = COMMAND_LINE.read().unwrap_or_else(PoisonError::into_inner);
    carried::write(function, &command_line.given);
}

/// Every pass gets its settings here.
pub fn for_function(function: IrFunction) -> Settings {
    let command_line = COMMAND_LINE.read().unwrap_or_else(PoisonError::into_inner);
    let carried = carried::read(function, &command_line.given);
    let mut settings = carried.unwrap_or_else(|| command_line.settings.clone());
    // The source has the last word.
    for pass in opt_out::disabled_passes(function) {
        settings.disable(pass);
    }
    settings
}
