//! What the host and the shim call while the plugin loads.

use crate::ffi::ir::IrFunction;
use crate::ffi::shim::{self, DtText};
use crate::{opt_out, settings};
use dovetail_core::settings::{DEFINITIONS, PREFIX, VARIABLE};
use std::ffi::{c_char, c_void};

/// A cdylib exports only Rust's symbols, but only the shim knows what this LLVM's entry point
/// returns. So this holds the name, and build.rs has the linker give it to `dt_plugin_info`.
#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() {
    unreachable!("the linker ignored --defsym");
}

#[unsafe(no_mangle)]
extern "C" fn dovetail_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

fn fatal(message: &str) {
    eprintln!("dovetail: error: {message}");
    // SAFETY: it asks nothing of its caller.
    unsafe { shim::dt_exit() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_refuse_host(library: DtText, built_for: u32, host: u32) {
    // SAFETY: the loader keeps the library's path.
    let library = unsafe { library.read() };
    fatal(&format!(
        "{library} is Dovetail for LLVM {built_for}, but was loaded into LLVM {host}; \
         `dovetail path --llvm {host}` gives the library for that version"
    ));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_lacks_anchor(function: *mut c_void, pass: DtText, anchor: DtText) {
    // SAFETY: the shim lends a function and both names for this call.
    let (function, pass, anchor) =
        unsafe { (IrFunction::new(function.cast()), pass.read(), anchor.read()) };
    crate::anchor::warn_of_missing(function, &pass, &anchor);
}

#[unsafe(no_mangle)]
extern "C" fn dovetail_register_options() {
    for setting in DEFINITIONS {
        let name = format!("{PREFIX}{}", setting.name);
        let value_name = setting.value_name.unwrap_or_default();
        // SAFETY: the shim copies the strings.
        unsafe { shim::dt_register_option((*name).into(), value_name.into(), setting.help.into()) }
    }
    if let Err(error) = settings::read_environment() {
        fatal(&format!("in {VARIABLE}: {error}"));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_set_option(option: *mut c_void, name: DtText, value: DtText) -> bool {
    // SAFETY: the shim lends both strings for this call.
    let (name, value) = unsafe { (name.read(), value.read()) };
    let outcome = settings::set(name.trim_start_matches(PREFIX), &value);
    if let Err(error) = &outcome {
        // SAFETY: `option` is the one that the shim is parsing.
        unsafe { shim::dt_option_error(option, error.problem.as_str().into()) }
    }
    outcome.is_ok()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_record_settings(function: *mut c_void) {
    // SAFETY: the shim lends a function for this call.
    settings::record_for_link(unsafe { IrFunction::new(function.cast()) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_record_opt_out(function: *mut c_void) {
    // SAFETY: the shim lends a function for this call.
    opt_out::disabled_passes(unsafe { IrFunction::new(function.cast()) });
}
