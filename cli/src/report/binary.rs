//! Measures one object file or linked program, as a whole and by function.

use super::counts::{self, Counts, Figure};
use super::names;
use anyhow::{Result, ensure};
use dovetail_core::dilute::Rule;
use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::{
    Architecture, BinaryFormat, FileFlags, Object, ObjectComdat, ObjectKind, ObjectSection,
    ObjectSymbol, SectionFlags, SectionIndex, SectionKind, SymbolKind,
};
use std::collections::HashMap;
use std::ops::Range;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Isa {
    AArch64,
    Arm,
    Alpha,
    Other(Architecture),
}

pub struct Function {
    pub symbol: String,
    pub section: SectionIndex,
    pub addresses: Range<u64>,
    pub counts: Counts,
}

/// One section of code or of read-only data.
pub struct Part {
    /// Of all COMDAT groups with this name, a link keeps one.
    pub group: Option<String>,
    pub counts: Counts,
    pub functions: Vec<Function>,
}

pub struct Binary {
    pub isa: Isa,
    pub is_linked: bool,
    /// Whether a link may make other code from it than what it holds.
    pub is_for_lto: bool,
    /// How many source files it names.
    pub sources: usize,
    /// The same for copies, and for a linked file also after it is stripped.
    pub digest: u64,
    /// The figures that only a linked file has.
    pub sizes: Counts,
    pub parts: Vec<Part>,
}

/// What the bytes at an address are. Arm's ELF files say so in symbols such as `$d`.
#[derive(Clone, Copy)]
enum Encoding {
    AArch64,
    FourBytes,
    Thumb { is_big_endian: bool },
    Literals,
    Unknown,
}

/// The symbols of one section.
#[derive(Default)]
struct Landmarks<'a> {
    encodings: Vec<(u64, Encoding)>,
    /// Address, name and size. The size is 0 in formats that have none.
    functions: Vec<(u64, &'a [u8], u64)>,
}

impl Binary {
    /// A kernel module is a relocatable file, but ships as a linked one does.
    pub fn measure(bytes: &[u8], is_module: bool, rule: Rule) -> Result<Binary> {
        let file = object::File::parse(bytes)?;
        ensure!(
            file.sections().next().is_some() || file.kind() == ObjectKind::Relocatable,
            "it has no section headers, so its code cannot be told from its data: use the file \
             from before they were stripped"
        );
        let isa = match file.architecture() {
            Architecture::Aarch64 | Architecture::Aarch64_Ilp32 => Isa::AArch64,
            Architecture::Arm => Isa::Arm,
            Architecture::Alpha => Isa::Alpha,
            other => Isa::Other(other),
        };
        let mut groups = HashMap::new();
        for group in file.comdats() {
            let name = names::decoded(group.name_bytes()?);
            groups.extend(group.sections().map(|section| (section, name.clone())));
        }
        let mut landmarks = landmarks(&file, isa);
        let (mut parts, mut loaded, mut image) = (Vec::new(), 0, Xxh3::new());
        for section in file.sections() {
            let Some(is_writable) = is_writable_if_loaded(&section) else {
                continue;
            };
            let contents = section.data()?;
            loaded += contents.len();
            image.update(contents);
            let (counts, functions) = if section.kind() == SectionKind::Text {
                let landmarks = landmarks.remove(&section.index()).unwrap_or_default();
                landmarks.measure(section.index(), section.address(), contents, isa, rule)
            } else if is_writable {
                continue;
            } else {
                (Figure::ReadOnlyBytes.of(contents.len()), Vec::new())
            };
            parts.push(Part {
                group: groups.remove(&section.index()),
                counts,
                functions,
            });
        }
        let is_linked = is_module || file.kind() != ObjectKind::Relocatable;
        let (digest, sizes) = match is_linked {
            true => (
                image.digest(),
                Figure::LoadedBytes.of(loaded) + Figure::FileBytes.of(bytes.len()),
            ),
            false => (xxh3_64(bytes), Counts::default()),
        };
        let is_ir = |name: &str| name.starts_with(".gnu.lto_") || name == ".llvm.lto";
        let sources = file.symbols().filter(|s| s.kind() == SymbolKind::File);
        Ok(Binary {
            isa,
            is_linked,
            is_for_lto: file.sections().any(|found| found.name().is_ok_and(is_ir)),
            sources: sources.count(),
            digest,
            sizes: sizes + Figure::ReadOnlyBytes.of(0),
            parts,
        })
    }

    pub fn counts(&self) -> Counts {
        self.sizes + self.parts.iter().map(|part| part.counts).sum()
    }
}

/// `None` for what stays in the file, such as symbols and debug information.
fn is_writable_if_loaded(section: &object::Section) -> Option<bool> {
    use SectionKind::*;
    match (section.flags(), section.kind()) {
        (SectionFlags::Elf { sh_flags }, _) => {
            let has = |flag| sh_flags & u64::from(flag) != 0;
            has(SHF_ALLOC).then(|| has(SHF_WRITE))
        }
        (_, Text | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString) => Some(false),
        (_, Data | Tls | TlsVariables) => Some(true),
        _ => None,
    }
}

impl Landmarks<'_> {
    /// Measures the section with these contents and landmarks, as a whole and by function.
    fn measure(
        mut self,
        section: SectionIndex,
        address: u64,
        bytes: &[u8],
        isa: Isa,
        rule: Rule,
    ) -> (Counts, Vec<Function>) {
        // Of several names for one function, both builds must pick the same.
        self.functions.sort();
        self.functions.dedup_by_key(|&mut (address, ..)| address);
        let mut encodings = self.encodings;
        encodings.insert(0, (address, usual_encoding(isa)));
        encodings.sort_by_key(|&(address, _)| address);
        // Firmware's linker scripts put constants behind the code, and no symbol marks that.
        if let (Isa::Arm, Some(&(start, _, size @ 1..))) = (isa, self.functions.last()) {
            let end = start.saturating_add(size);
            if encodings.iter().all(|&(at, _)| at < end) {
                encodings.push((end, Encoding::Unknown));
            }
        }
        let code = Code {
            address,
            bytes,
            encodings,
            rule,
        };
        let measure = |(index, &(start, symbol, size)): (usize, &(u64, &[u8], u64))| {
            let end = match size {
                0 => self.functions.get(index + 1).map_or(code.end(), |f| f.0),
                _ => start.saturating_add(size),
            };
            Function {
                symbol: names::decoded(symbol),
                section,
                addresses: start..end,
                counts: code.count(start..end),
            }
        };
        let functions = self.functions.iter().enumerate().map(measure).collect();
        (code.count(address..code.end()), functions)
    }
}

fn landmarks<'a>(file: &object::File<'a>, isa: Isa) -> HashMap<SectionIndex, Landmarks<'a>> {
    let mut sections = HashMap::<_, Landmarks>::new();
    for symbol in file.symbols().chain(file.dynamic_symbols()) {
        let (Some(section), Ok(name)) = (symbol.section_index(), symbol.name_bytes()) else {
            continue;
        };
        let section = sections.entry(section).or_default();
        let address = symbol.address();
        let marked = match (isa, name.split(|&byte| byte == b'.').next()) {
            (Isa::AArch64, Some(b"$x")) => Some(Encoding::AArch64),
            (Isa::Arm, Some(b"$a")) => Some(Encoding::FourBytes),
            (Isa::Arm, Some(b"$t")) => Some(thumb(file)),
            (Isa::AArch64 | Isa::Arm, Some(b"$d")) => Some(Encoding::Literals),
            _ => None,
        };
        let is_section_label = file.format() == BinaryFormat::MachO && name.starts_with(b"ltmp");
        if let Some(encoding) = marked {
            section.encodings.push((address, encoding));
        } else if symbol.kind() == SymbolKind::Text && !is_section_label && !name.is_empty() {
            // The lowest bit of a Thumb function's address is set.
            let start = address & !u64::from(isa == Isa::Arm);
            section.functions.push((start, name, symbol.size()));
        }
    }
    sections
}

/// What holds where no symbol says otherwise, as in a stripped program.
fn usual_encoding(isa: Isa) -> Encoding {
    match isa {
        Isa::AArch64 => Encoding::AArch64,
        Isa::Alpha => Encoding::FourBytes,
        // Arm and Thumb cannot be told apart, so only bytes are counted.
        Isa::Arm | Isa::Other(_) => Encoding::Unknown,
    }
}

fn thumb(file: &object::File) -> Encoding {
    let is_be8 = |flags| flags & object::elf::EF_ARM_BE8 != 0;
    let is_swapped = matches!(file.flags(), FileFlags::Elf { e_flags, .. } if is_be8(e_flags));
    Encoding::Thumb {
        is_big_endian: !file.is_little_endian() && !is_swapped,
    }
}

/// One executable section.
struct Code<'a> {
    address: u64,
    bytes: &'a [u8],
    /// By address. Each holds until the next.
    encodings: Vec<(u64, Encoding)>,
    rule: Rule,
}

impl Code<'_> {
    fn end(&self) -> u64 {
        self.address.saturating_add(self.bytes.len() as u64)
    }

    fn count(&self, range: Range<u64>) -> Counts {
        let started = self.encodings.partition_point(|&(at, _)| at <= range.start);
        let runs = &self.encodings[started.saturating_sub(1)..];
        let ends = runs.iter().skip(1).map(|&(at, _)| at).chain([self.end()]);
        let runs = runs
            .iter()
            .zip(ends)
            .take_while(|(run, _)| run.0 < range.end);
        let count_run = |(&(start, encoding), end): (&(u64, Encoding), u64)| {
            let (start, end) = (start.max(range.start), end.min(range.end));
            let offset = |address: u64| address.saturating_sub(self.address) as usize;
            let bytes = self.bytes.get(offset(start)..offset(end)).unwrap_or(&[]);
            match encoding {
                Encoding::AArch64 => counts::aarch64(start, bytes, self.rule),
                Encoding::FourBytes => counts::fixed_width(bytes),
                Encoding::Thumb { is_big_endian } => counts::thumb(bytes, is_big_endian),
                Encoding::Literals => counts::literals(bytes),
                Encoding::Unknown => Figure::Bytes.of(bytes.len()),
            }
        };
        runs.map(count_run).sum()
    }
}
