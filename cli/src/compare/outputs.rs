//! Takes out of a command whatever writes a file of the user's build.
//!
//! These lists only keep ordinary commands working. What they miss, `Scratch` refuses.

use crate::toolchain::{Invocation, Word};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// By their start.
#[rustfmt::skip]
const OF_THE_COMPILER: &[&str] = &[
    "-o", "--output", "-MD", "-MMD", "-MF", "-MT", "-MQ", "-MP", "-MJ", "-Wp,-MD,", "-Wp,-MMD,",
    "--write-dependencies", "--write-user-dependencies", "-dependency-dot", "-dependency-file",
    "-save-temps", "--save-temps", "-save-stats", "--save-stats", "-serialize-diagnostics",
    "--serialize-diagnostics", "-gen-cdb-fragment-path", "-dumpdir", "-ftime-trace=",
    "-foptimization-record-file=", "-fproc-stat-report=", "-fmodule-output=",
    "-fmodules-cache-path=", "-fthin-link-bitcode=", "-fcrash-diagnostics-dir=", "-aux-info",
];

/// Without their dashes. Each has a value, after `=` or as the next word.
#[rustfmt::skip]
const OF_THE_LINKER: &[&str] = &[
    "o", "output", "Map", "map", "dependency-file", "out-implib", "thinlto-cache-dir",
    "cache_path_lto", "lto-obj-path", "object_path_lto", "opt-remarks-filename", "reproduce",
    "why-extract", "print-archive-stats",
];

pub fn remove(invocation: &mut Invocation) {
    let mut value_comes_next = false;
    let mut linker_writes = |word: &[u8]| {
        let option = word.strip_prefix(b"--").or(word.strip_prefix(b"-"));
        let mut parts = option.unwrap_or_default().split(|&byte| byte == b'=');
        let name = parts.next().unwrap_or_default();
        let writes = OF_THE_LINKER.iter().any(|known| known.as_bytes() == name);
        std::mem::replace(&mut value_comes_next, writes && parts.next().is_none()) || writes
    };
    let mut kept = Vec::new();
    for word in invocation.words.drain(..) {
        match words_for_linker(&word) {
            Some(words) => {
                let harmless = words.into_iter().filter(|word| !linker_writes(word));
                let alone = |word| Some(OsStr::from_bytes(word).to_owned());
                kept.extend(harmless.map(|word| Word::Option("-Xlinker".into(), alone(word))));
            }
            None if word.starts_with_any(OF_THE_COMPILER) => {}
            None => kept.push(word),
        }
    }
    invocation.words = kept;
}

fn words_for_linker(word: &Word) -> Option<Vec<&[u8]>> {
    match word {
        Word::Option(name, Some(value)) if name == "-Xlinker" => Some(vec![value.as_bytes()]),
        Word::Option(name, None) => {
            let list = name.as_bytes().strip_prefix(b"-Wl,")?;
            let words = list.split(|&byte| byte == b',');
            Some(words.filter(|word| !word.is_empty()).collect())
        }
        _ => None,
    }
}

/// The words with `-o output` where it overrides any other: last, but before a `--`.
pub fn redirected(words: &[Word], output: OsString) -> Vec<OsString> {
    let ends_options = |word: &Word| matches!(word, Word::Option(name, _) if name == "--");
    let (options, inputs) = words.split_at(words.iter().take_while(|w| !ends_options(w)).count());
    let output = Word::Option("-o".into(), Some(output));
    let words = options.iter().chain([&output]).chain(inputs);
    words.flat_map(Word::spelling).cloned().collect()
}
