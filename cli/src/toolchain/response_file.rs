//! Expands `@FILE` arguments as clang does, which is not as a shell would.

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, mem};

/// Whether to read a response file that can be read only once.
#[derive(Clone, Copy, PartialEq)]
pub enum Pipes {
    Read,
    LeaveForTheCompiler,
}

struct Expansion<'a> {
    folder: &'a Path,
    pipes: Pipes,
    split: fn(&[u8]) -> Vec<Vec<u8>>,
    /// The device and inode of each file that is being expanded.
    open: Vec<(u64, u64)>,
    words: Vec<OsString>,
}

/// Names are relative to `folder`. A file that cannot be read stays, for the compiler to judge.
pub fn expand(arguments: &[OsString], folder: &Path, pipes: Pipes) -> Result<Vec<OsString>> {
    let mut quotings = arguments.iter().rev();
    let quoting = quotings.find_map(|word| word.to_str()?.strip_prefix("--rsp-quoting="));
    let mut expansion = Expansion {
        folder,
        pipes,
        split: match quoting {
            Some("windows") => split_as_on_windows,
            _ => split,
        },
        open: Vec::new(),
        words: Vec::new(),
    };
    for argument in arguments {
        expansion.add(argument.clone())?;
    }
    Ok(expansion.words)
}

impl Expansion<'_> {
    fn add(&mut self, word: OsString) -> Result<()> {
        let Some((identity, bytes)) = self.read(&word) else {
            self.words.push(word);
            return Ok(());
        };
        ensure!(
            !self.open.contains(&identity),
            "recursive expansion of the response file {}",
            word.display()
        );
        self.open.push(identity);
        for mut word in (self.split)(&bytes) {
            word.truncate(word.iter().take_while(|&&byte| byte != 0).count());
            self.add(OsString::from_vec(word))?;
        }
        self.open.pop();
        Ok(())
    }

    fn read(&self, word: &OsString) -> Option<((u64, u64), Vec<u8>)> {
        let name = OsString::from_vec(word.as_bytes().strip_prefix(b"@")?.to_vec());
        let path = self.folder.join(name);
        let found = fs::metadata(&path).ok();
        let found = found.filter(|found| found.is_file() || self.pipes == Pipes::Read)?;
        let mut bytes = fs::read(path).ok()?;
        // Without a byte order mark, the bytes are file names in whatever encoding the disk has.
        if Encoding::for_bom(&bytes).is_some() {
            bytes = UTF_8.decode(&bytes).0.into_owned().into_bytes();
        }
        Some(((found.dev(), found.ino()), bytes))
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// There are no comments and no empty words, a backslash escapes within either kind of quotes, and
/// a quote that is never closed runs to the end.
fn split(text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut quote) = (Vec::new(), Vec::new(), None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (_, None) if is_space(byte) => words.push(mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// Backslashes escape only before a double quote, and within quotes `""` stands for one.
fn split_as_on_windows(text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word) = (Vec::new(), None::<Vec<u8>>);
    let (mut is_quoted, mut backslashes) = (false, 0);
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if byte == b'"' {
            let word = word.get_or_insert_default();
            word.truncate(word.len() - usize::div_ceil(backslashes, 2));
            if backslashes % 2 == 1 || (is_quoted && bytes.next_if_eq(&byte).is_some()) {
                word.push(byte);
            } else {
                is_quoted = !is_quoted;
            }
        } else if is_space(byte) && !is_quoted {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(byte);
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}
