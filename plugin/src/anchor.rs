//! A machine pass runs behind one of LLVM's, its anchor. An option that drops the anchor drops both.

use crate::ffi::ir::IrFunction;
use crate::settings;
use dovetail_core::settings::{PREFIX, Pass};
use std::sync::atomic::{AtomicBool, Ordering};

/// Warns once in a process, if the pass was wanted.
pub fn warn_of_missing(function: IrFunction, pass: &str, anchor: &str) {
    static WARNED: [AtomicBool; Pass::ALL.len()] = [const { AtomicBool::new(false) }; _];
    let name = pass.trim_start_matches(PREFIX);
    if let Some(known) = Pass::ALL.into_iter().find(|known| known.name() == name)
        && settings::for_function(function).is_enabled(known)
        && !WARNED[known as usize].swap(true, Ordering::Relaxed)
    {
        function.warn(&format!(
            "{pass} does not run, because it follows LLVM's {anchor}, which is turned off; \
             -{PREFIX}disable={name} silences this"
        ));
    }
}
