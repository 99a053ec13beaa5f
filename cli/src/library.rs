//! The plugin libraries that this command carries, one for each LLVM that it was built with.

use crate::cache;
use anyhow::{Result, bail, ensure};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{env, fs};
use xxhash_rust::xxh3::xxh3_64;

pub const SUPPORTED: RangeInclusive<u32> = 19..=23;

/// LLVM's major version and the library's bytes. The default comes first.
static LIBRARIES: &[(u32, &[u8])] = dovetail_embed::plugin_libraries!();

/// The major versions that are carried, in ascending order.
pub fn versions() -> impl Iterator<Item = u32> {
    SUPPORTED.filter(|&llvm| bytes(llvm).is_some())
}

/// 22 where that is carried, or else the newest.
pub fn default_version() -> u32 {
    LIBRARIES[0].0
}

fn bytes(llvm: u32) -> Option<&'static [u8]> {
    let found = LIBRARIES.iter().find(|(version, _)| *version == llvm);
    found.map(|(_, bytes)| *bytes)
}

/// Where the library for a major version is, unpacking it if need be.
///
/// The name holds a hash of the contents. So another version is another command line, which is all
/// that ccache and the ThinLTO cache look at, and a running build never has its library replaced.
pub fn path_for(llvm: u32) -> Result<PathBuf> {
    let (oldest, newest) = SUPPORTED.into_inner();
    ensure!(
        SUPPORTED.contains(&llvm),
        "Dovetail supports LLVM {oldest} to {newest}, not {llvm}"
    );
    let Some(library) = bytes(llvm) else {
        let carried: Vec<_> = versions().map(|version| version.to_string()).collect();
        bail!(
            "this dovetail has no library for LLVM {llvm}, only for {}. Install the package \
             llvm-{llvm}-dev, and run in Dovetail's checkout: \
             DOVETAIL_LLVM_PREFIX=$(llvm-config-{llvm} --prefix) cargo install --locked --path cli",
            carried.join(", ")
        );
    };
    let is_intact = |path: &Path| fs::read(path).is_ok_and(|found| found == library);
    let name = format!("libdovetail-{:016x}.so", xxh3_64(library));
    if let Some(packaged) = packaged(&name).filter(|path| is_intact(path)) {
        return Ok(packaged);
    }
    let unpacked = cache::folder()?.join(name);
    if !is_intact(&unpacked) {
        cache::write_atomically(&unpacked, library)?;
    }
    Ok(unpacked)
}

/// Where scripts/package puts the library, seen from PREFIX/bin/dovetail.
fn packaged(name: &str) -> Option<PathBuf> {
    let command = env::current_exe().ok()?;
    Some(command.ancestors().nth(2)?.join("lib/dovetail").join(name))
}
