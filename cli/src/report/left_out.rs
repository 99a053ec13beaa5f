//! What a comparison did not count, and why.

use super::inputs::Category;
use super::names;
use crate::terminal::{counted, printable};
use serde::Serialize;
use std::collections::BTreeMap;

const LONGEST_EXAMPLE: usize = 40;

/// Named as in JSON.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Failed,
    OtherCompilers,
    OtherProcessors,
    Lto,
    NoCode,
    BuildInternals,
    Copies,
    PartialLinks,
    SharedFunctions,
    Objects,
    ArchiveMembers,
    LinkedFiles,
}

impl Reason {
    fn describe(self, count: usize) -> String {
        const FILE: [&str; 2] = ["file", "files"];
        const AGAIN: &str = "so that no code counts twice";
        let ([one, many], why) = match self {
            Reason::Failed => (FILE, "that failed to compile"),
            Reason::OtherCompilers => (FILE, "for other compilers"),
            Reason::OtherProcessors => (FILE, "for other processors"),
            Reason::Lto => (FILE, "compiled for LTO"),
            Reason::NoCode => (FILE, "compiled to no machine code"),
            Reason::BuildInternals => (["item", "items"], "that the build keeps for itself"),
            Reason::Copies => (["copy", "copies"], "of what is counted"),
            Reason::PartialLinks => (["partial link", "partial links"], "of what is counted"),
            Reason::SharedFunctions => (["repeat", "repeats"], "of inline functions and templates"),
            Reason::Objects => (Category::Objects.nouns(), AGAIN),
            Reason::ArchiveMembers => (Category::ArchiveMembers.nouns(), AGAIN),
            Reason::LinkedFiles => (Category::LinkedFiles.nouns(), AGAIN),
        };
        format!("{} {why}", counted(count, one, many))
    }
}

/// The names, by reason.
#[derive(Default, Serialize)]
pub struct LeftOut(BTreeMap<Reason, Vec<String>>);

impl LeftOut {
    pub fn add(&mut self, reason: Reason, name: &str) {
        self.0.entry(reason).or_default().push(name.to_owned());
    }

    pub fn absorb(&mut self, other: LeftOut) {
        for (reason, names) in other.0 {
            self.0.entry(reason).or_default().extend(names);
        }
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.0.contains_key(&reason)
    }

    /// One phrase for each reason.
    pub fn describe(&self) -> Vec<String> {
        let describe = |(reason, names): (&Reason, &Vec<String>)| {
            let more = if names.len() > 1 { ", …" } else { "" };
            let first = names::tail(&printable(&names[0]), LONGEST_EXAMPLE);
            format!("{} ({first}{more})", reason.describe(names.len()))
        };
        self.0.iter().map(describe).collect()
    }
}
