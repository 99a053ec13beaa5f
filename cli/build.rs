//! Hands on to embed/ what only a build script is told.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for name in ["DEP_DOVETAIL_SHIM_LIST", "RUSTC", "RUSTC_LINKER", "TARGET"] {
        if let Ok(value) = env::var(name) {
            println!("cargo::rustc-env={name}={value}");
        }
    }
}
