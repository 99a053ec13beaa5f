//! Folders that are made once, each named by a hash of all that went into it.
//! Several processes may share the cache, and it may be deleted between runs.

use anyhow::{Context, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

/// The root of this repository.
pub fn checkout() -> &'static Path {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("this crate is two folders deep")
}

/// The folder for `key`. If there is none yet, `fill` writes it, and it appears whole or not at all.
pub fn folder(
    kind: &str,
    key: &impl Serialize,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let root = match std::env::var_os("DOVETAIL_CACHE") {
        Some(root) => path::absolute(root).context("DOVETAIL_CACHE")?,
        None => checkout().join("target/cache"),
    };
    let parent = root.join(kind);
    let entry = parent.join(digest(&serde_json::to_vec(key)?));
    if entry.exists() {
        return Ok(entry);
    }
    fs::create_dir_all(&parent).with_context(|| format!("cannot create {}", parent.display()))?;
    let lock = File::create(entry.with_extension("lock"))?;
    lock.lock()?;
    if !entry.exists() {
        let unfinished = tempfile::tempdir_in(&parent)?;
        fill(unfinished.path())?;
        fs::rename(unfinished.path(), &entry)?;
    }
    Ok(entry)
}

/// Stands for a file's contents in a key.
pub fn fingerprint(file: &Path) -> Result<String> {
    let contents = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(digest(&contents))
}

/// The same for the files directly in a folder.
pub fn fingerprint_of_folder(folder: &Path) -> Result<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.push((entry.file_name(), fingerprint(&entry.path())?));
        }
    }
    files.sort();
    Ok(digest(&serde_json::to_vec(&files)?))
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..12])
}
