//! Finds the machine code in a file or a build folder.

use super::binary::Binary;
use super::left_out::{LeftOut, Reason};
use super::names;
use anyhow::{Context, Result};
use dovetail_core::dilute::Rule;
use object::read::archive::ArchiveFile;
use serde::Serialize;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Objects,
    ArchiveMembers,
    LinkedFiles,
}

impl Category {
    pub fn nouns(self) -> [&'static str; 2] {
        match self {
            Category::Objects => ["object file", "object files"],
            Category::ArchiveMembers => ["archive member", "archive members"],
            Category::LinkedFiles => ["linked file", "linked files"],
        }
    }
}

/// A file, or a part of an archive.
#[derive(Clone)]
pub struct Location {
    pub path: PathBuf,
    pub member: Option<Range<usize>>,
}

pub struct Unit {
    /// The same in both builds: its path inside the folder, and its name inside the archive.
    pub name: String,
    pub location: Location,
    pub category: Category,
    pub binary: Binary,
}

#[derive(Default)]
pub struct Build {
    pub units: Vec<Unit>,
    /// Files that hold only the compiler's IR, for an LTO link.
    pub ir_files: usize,
    /// Whether its objects hold code that is not shipped, in other forms than that which is.
    pub objects_mislead: bool,
    pub left_out: LeftOut,
    pub unreadable: Vec<String>,
}

enum Format {
    Archive,
    Bitcode,
    Binary,
}

fn format_of(bytes: &[u8]) -> Option<Format> {
    match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Some(Format::Bitcode),
        _ if bytes.starts_with(b"!<arch>\n") || bytes.starts_with(b"!<thin>\n") => {
            Some(Format::Archive)
        }
        _ => object::FileKind::parse(bytes).ok().map(|_| Format::Binary),
    }
}

/// History, and the trial programs that build systems configure themselves with.
fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_bytes();
    let is_cmakes = || {
        let parent = entry.path().parent();
        parent.is_some_and(|parent| parent.ends_with("CMakeFiles")) && !name.ends_with(b".dir")
    };
    entry.file_type().is_dir() && (name == b".git" || name == b"meson-private" || is_cmakes())
}

/// Cargo's build scripts, macros and intermediate files. It links what was asked for beside these.
fn is_cargos_own(entry: &DirEntry) -> bool {
    let has_sibling = |name| entry.path().with_file_name(name).exists();
    matches!(
        entry.file_name().as_bytes(),
        b"build" | b"deps" | b"incremental"
    ) && (has_sibling(".fingerprint") || has_sibling(".cargo-lock"))
}

/// The files in a build folder that may hold the project's code, by their path inside it.
pub fn code_files(root: &Path, left_out: &mut LeftOut) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut entries = WalkDir::new(root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    while let Some(entry) = entries.next().transpose()? {
        let name = entry.path().strip_prefix(root)?;
        if entry.file_type().is_file() {
            // One that cannot be opened is listed, to be reported.
            if !matches!(open(entry.path()), Ok(None)) {
                files.push(name.to_owned());
            }
        } else if entry.file_type().is_dir() && is_cargos_own(&entry) {
            left_out.add(Reason::BuildInternals, &name.to_string_lossy());
            entries.skip_current_dir();
        } else if is_foreign(&entry) {
            entries.skip_current_dir();
        }
    }
    Ok(files)
}

/// The file and its first bytes, if those show a format with code. A disk image is never read whole.
fn open(path: &Path) -> Result<Option<(File, Vec<u8>)>> {
    let (file, mut start) = (File::open(path)?, Vec::new());
    (&file).take(4096).read_to_end(&mut start)?;
    Ok(format_of(&start).map(|_| (file, start)))
}

impl Build {
    pub fn read(root: &Path, rule: Rule) -> Result<Build> {
        let mut build = Build::default();
        let cannot_read = |path: &Path| format!("cannot read {}", path.display());
        if !root.is_dir() {
            let added = build.add_file("", root, rule);
            return added.map(|()| build).with_context(|| cannot_read(root));
        }
        for name in code_files(root, &mut build.left_out)? {
            let path = root.join(&name);
            let added = build.add_file(&names::decoded(name.as_os_str().as_bytes()), &path, rule);
            if let Err(error) = added.with_context(|| cannot_read(&path)) {
                build.unreadable.push(format!("{error:#}"));
            }
        }
        build.leave_out_repeats();
        Ok(build)
    }

    fn add_file(&mut self, name: &str, path: &Path, rule: Rule) -> Result<()> {
        let opened = open(path)?;
        let (mut file, mut bytes) =
            opened.context("it is no object file, archive or executable")?;
        file.read_to_end(&mut bytes)?;
        let whole = |path: PathBuf| Location { path, member: None };
        if !matches!(format_of(&bytes), Some(Format::Archive)) {
            return self.add(name.into(), whole(path.into()), false, &bytes, rule);
        }
        for member in ArchiveFile::parse(&*bytes)?.members() {
            let member = member?;
            let member_name = OsStr::from_bytes(member.name());
            // rustc wraps a crate's metadata in an object file.
            if member.name().starts_with(b"lib.rmeta") {
                continue;
            }
            let label = member_label(Path::new(member_name));
            let name = match name {
                "" => label,
                _ => format!("{name}({label})"),
            };
            let in_member = || format!("member {}", member_name.display());
            let added = if member.is_thin() {
                let path = path.with_file_name(member_name);
                let bytes = fs::read(&path).with_context(in_member)?;
                self.add(name, whole(path), true, &bytes, rule)
            } else {
                let data = member.data(&*bytes)?;
                let start = member.file_range().0 as usize;
                let location = Location {
                    path: path.into(),
                    member: Some(start..start + data.len()),
                };
                self.add(name, location, true, data, rule)
            };
            added.with_context(in_member)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: String,
        location: Location,
        is_member: bool,
        bytes: &[u8],
        rule: Rule,
    ) -> Result<()> {
        let is_module = location.path.extension().is_some_and(|found| found == "ko");
        let binary = match format_of(bytes) {
            Some(Format::Binary) => Binary::measure(bytes, is_module, rule)?,
            Some(Format::Bitcode) => {
                self.ir_files += 1;
                return Ok(());
            }
            _ => return Ok(()),
        };
        if binary.is_for_lto && binary.counts().bytes() == 0 {
            self.ir_files += 1;
            return Ok(());
        }
        let category = match (binary.is_linked, is_member) {
            (true, _) => Category::LinkedFiles,
            (false, true) => Category::ArchiveMembers,
            (false, false) => Category::Objects,
        };
        self.units.push(Unit {
            name,
            location,
            category,
            binary,
        });
        Ok(())
    }

    pub fn uses_lto(&self) -> bool {
        self.ir_files > 0 || self.units.iter().any(|unit| unit.binary.is_for_lto)
    }

    pub fn of_kind(&self, category: Category) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(move |u| u.category == category)
    }
}

/// A member's name, without what differs from one build folder to the next.
fn member_label(name: &Path) -> String {
    // A thin archive may name its members by paths that lead out of its folder.
    let is_outside = name.is_absolute() || name.starts_with("..");
    let file = name.file_name().filter(|_| is_outside);
    let label = names::decoded(file.unwrap_or(name.as_os_str()).as_bytes());
    // rustc starts it with a hash of the flags: `CRATE-HASH.CRATE.HASH-cgu.0.rcgu.o`.
    match label.split_once('.') {
        Some((_, unit)) if unit.ends_with(".rcgu.o") => unit.to_owned(),
        _ => label,
    }
}
