//! The user's private folder: the unpacked library, and what compilers said about themselves.

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, DirBuilder};
use std::hash::Hash;
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, io};
use xxhash_rust::xxh3::Xxh3;

/// The compiler runs what is in this folder, so nobody else may be able to write there.
pub fn folder() -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let usual = dirs::cache_dir().map(|cache| cache.join("dovetail"));
    // Package builders and containers often have no home folder.
    let homeless = env::temp_dir().join(format!("dovetail-{user}"));
    let mut problems = Vec::new();
    for candidate in usual.into_iter().chain([homeless]) {
        match claim(&candidate, user) {
            Ok(()) => return Ok(std::path::absolute(candidate)?),
            Err(problem) => problems.push(format!("{}: {problem}", candidate.display())),
        }
    }
    bail!(
        "found no private folder for the plugin ({}); set XDG_CACHE_HOME to a folder of your own",
        problems.join("; ")
    )
}

fn claim(folder: &Path, user: u32) -> Result<()> {
    create_private(folder)?;
    let found = fs::symlink_metadata(folder)?;
    ensure!(found.is_dir(), "it is a link");
    ensure!(found.uid() == user, "it belongs to another user");
    ensure!(found.mode() & 0o022 == 0, "other users can write to it");
    Ok(rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?)
}

fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Returns `PREFIX-HASH/SUBFOLDER`, in which each of `names` is a link to this command. The hash
/// changes with the command.
pub fn links_to_command(prefix: &str, subfolder: &str, names: &[&str]) -> Result<PathBuf> {
    let command = env::current_exe()?;
    let version = fingerprint((), std::slice::from_ref(&command));
    let folder = folder()?.join(format!("{prefix}{version}/{subfolder}"));
    for name in names {
        link(&folder.join(name), &command)?;
    }
    Ok(folder)
}

/// Makes a link and its folder, unless it is there. So its path must tell what it points to.
pub fn link(path: &Path, target: &Path) -> Result<()> {
    let made = create_private(path.parent().unwrap_or(path));
    match made.and_then(|()| std::os::unix::fs::symlink(target, path)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome.with_context(|| format!("cannot make {}", path.display())),
    }
}

/// Other processes see the old file or the whole new one.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A name that changes with `key`, and whenever one of `files` appears, goes or is replaced.
pub fn fingerprint(key: impl Hash, files: &[PathBuf]) -> String {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), key).hash(&mut hasher);
    for file in files {
        let state = fs::metadata(file).map(|found| (found.len(), found.modified().ok()));
        (file, state.ok()).hash(&mut hasher);
    }
    format!("{:016x}", hasher.digest())
}

/// Returns the answer stored under `name`, or asks and stores it. Failures are not stored.
pub fn remember<T: Serialize + DeserializeOwned>(
    name: &str,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let path = folder()?.join(format!("{name}.json"));
    let stored = fs::read(&path).ok();
    if let Some(answer) = stored.and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(answer);
    }
    let answer = ask()?;
    write_atomically(&path, &serde_json::to_vec(&answer)?)?;
    Ok(answer)
}
