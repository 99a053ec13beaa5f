//! Reads sizes and instructions from little-endian ELF files.

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

pub struct Contents {
    /// Bytes of code, with the padding between functions.
    pub text: u64,
    /// Bytes of constants, without unwind tables.
    pub read_only: u64,
    /// Each function's bytes.
    pub functions: BTreeMap<String, Vec<u8>>,
}

pub fn read(path: &Path) -> Result<Contents> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file = object::File::parse(&*bytes)?;
    let (mut text, mut read_only) = (0, 0);
    for section in file.sections() {
        let name = section.name()?;
        if section.kind() == SectionKind::Text {
            text += section.size();
        } else if name.starts_with(".rodata") || name.starts_with(".data.rel.ro") {
            read_only += section.size();
        }
    }
    let mut functions = BTreeMap::new();
    for symbol in file.symbols() {
        if let (SymbolKind::Text, Some(index)) = (symbol.kind(), symbol.section_index()) {
            let section = file.section_by_index(index)?;
            // A Thumb function's address is odd.
            let code = section.data_range(symbol.address() & !1, symbol.size())?;
            let code = code.context("a function leaves its section")?;
            functions.insert(symbol.name()?.to_owned(), code.to_vec());
        }
    }
    Ok(Contents {
        text,
        read_only,
        functions,
    })
}

/// The size of each named symbol, in an object file for any target.
pub fn symbol_sizes(path: &Path) -> Result<BTreeMap<String, u64>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file = object::File::parse(&*bytes)?;
    let sized = |symbol: object::Symbol| Ok((symbol.name()?.to_owned(), symbol.size()));
    file.symbols().map(sized).collect()
}

/// The address of `.text`, and all its words.
pub fn text(path: &Path) -> Result<(u64, Vec<u32>)> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    let text = file.section_by_name(".text").context("there is no .text")?;
    Ok((text.address(), words(text.data()?).collect()))
}

/// The addresses of `.text`.
pub fn text_range(path: &Path) -> Result<Range<u64>> {
    let bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    let text = file.section_by_name(".text").context("there is no .text")?;
    Ok(text.address()..text.address() + text.size())
}

/// AArch64 code as its instructions.
pub fn words(code: &[u8]) -> impl Iterator<Item = u32> {
    code.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}
