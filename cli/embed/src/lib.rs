//! `cargo install` installs only executables, so the command carries the plugin's libraries.
//!
//! Stable Cargo cannot depend on another package's cdylib, nor link several from one crate. But the
//! plugin is also built as an rlib, which the command depends on and never links. Cargo therefore
//! builds the plugin once, first, and names the rlib on rustc's command line. The same compilation
//! leaves the default LLVM's cdylib beside it, and the rlib is linked here with each other shim.
#![forbid(unsafe_code)]

use proc_macro::{Literal, TokenStream};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The name of the dependency in cli/Cargo.toml, as it follows `--extern`.
const DEPENDENCY: &str = "plugin=";

/// Expands to a slice of LLVM's major version and the library's bytes, with the default first.
#[proc_macro]
pub fn plugin_libraries(_: TokenStream) -> TokenStream {
    let outputs: Vec<PathBuf> = env::args_os()
        .filter_map(|word| Some(word.to_str()?.strip_prefix(DEPENDENCY)?.into()))
        .collect();
    let is_rlib = |path: &&PathBuf| path.extension().is_some_and(|found| found == "rlib");
    let entries = match outputs.iter().find(is_rlib) {
        Some(rlib) => entries(rlib),
        // `cargo check` builds only metadata, of the plugin and of the command alike.
        None if !outputs.is_empty() => Ok(String::new()),
        None => Err("the plugin library was not built: use `cargo build`".into()),
    };
    let code = match entries {
        Ok(entries) => format!("&[{entries}]"),
        Err(problem) => format!("compile_error!({:?})", problem.to_string()),
    };
    code.parse().expect("the expansion is valid Rust")
}

/// Also leaves each library beside the command, as `libdovetail-VERSION.so`.
fn entries(rlib: &Path) -> Result<String> {
    let products = rlib.ancestors().nth(2).ok_or("the rlib is in no deps/")?;
    // The command and its tests are compiled at the same time.
    let scratch = Path::new(&env::var("OUT_DIR")?).join(process::id().to_string());
    fs::create_dir_all(&scratch)?;
    let library = scratch.join("libdovetail.so");
    let mut entries = String::new();
    for shim in fs::read_to_string(env::var("DEP_DOVETAIL_SHIM_LIST")?)?.lines() {
        let (version, arguments) = shim.split_once('\t').ok_or("a shim has no object")?;
        if entries.is_empty() {
            fs::copy(rlib.with_extension("so"), &library)?;
        } else {
            link(rlib, arguments, &library)?;
        }
        // With `include_bytes!`, Cargo would take the new file for a changed source.
        entries += &format!(
            "({version}, {}),",
            Literal::byte_string(&fs::read(&library)?)
        );
        fs::rename(&library, products.join(format!("libdovetail-{version}.so")))?;
    }
    fs::remove_dir_all(scratch)?;
    Ok(entries)
}

fn link(rlib: &Path, arguments: &str, library: &Path) -> Result<()> {
    let source = library.with_file_name("dovetail.rs");
    fs::write(&source, "extern crate plugin;")?;
    let dependencies = rlib.with_file_name("");
    let linker = env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}"));
    let output = Command::new(env::var("RUSTC")?)
        .args(["--crate-type=cdylib", "-O", "-Cstrip=debuginfo"])
        .arg(format!("--target={}", env::var("TARGET")?))
        .arg(format!("--extern={DEPENDENCY}{}", rlib.display()))
        .arg(format!("-Ldependency={}", dependencies.display()))
        .args(linker)
        .args(arguments.split('\t').map(|one| format!("-Clink-arg={one}")))
        .arg("-o")
        .args([library, &source])
        .output()?;
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
