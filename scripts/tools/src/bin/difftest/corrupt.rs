//! `--corrupt`: plants a miscompile, to show that the harness would catch one.

use anyhow::{Context, Result};
use dovetail_core::target::aarch64;
use dovetail_tools::elf;
use object::{Architecture, Object, ObjectSection, ObjectSymbol};
use std::fs;
use std::path::Path;

/// Gives one instruction of a generated test a wrong register, if it has one of the right sort.
pub fn change_one_instruction(path: &Path, seed: u64) -> Result<()> {
    let mut bytes = fs::read(path)?;
    let file = object::File::parse(&*bytes)?;
    let mut edits = Vec::new();
    for symbol in file.symbols() {
        let is_test =
            symbol.kind() == object::SymbolKind::Text && symbol.name()?.starts_with("test");
        let Some(index) = symbol.section_index().filter(|_| is_test) else {
            continue;
        };
        let section = file.section_by_index(index)?;
        let (section_start, _) = section.file_range().context("code with no contents")?;
        // A Thumb function's address is odd.
        let start = (section_start + (symbol.address() & !1) - section.address()) as usize;
        let code = &bytes[start..start + symbol.size() as usize];
        let flips = match file.architecture() {
            Architecture::Arm => thumb_flips(code),
            _ => aarch64_flips(code),
        };
        edits.extend(flips.into_iter().map(|(at, bits)| (start + at, bits)));
    }
    if let Some((at, bits)) = fastrand::Rng::with_seed(seed).choice(edits) {
        for (byte, flip) in bytes[at..].iter_mut().zip(bits.to_le_bytes()) {
            *byte ^= flip;
        }
    }
    Ok(fs::write(path, bytes)?)
}

/// Where, and which bits, to flip so as to exchange the data registers of an `ldp` or `stp`.
fn aarch64_flips(code: &[u8]) -> Vec<(usize, u32)> {
    let flip = |(index, word): (usize, u32)| {
        let difference = (word ^ word >> 10) & 31;
        // Damage to saved registers is too easy to catch.
        let saves_registers = (word >> 5) & 31 == 31 && word & 31 >= 19;
        let fits = aarch64::is_pair(word) && difference != 0 && !saves_registers;
        fits.then_some((4 * index, difference | difference << 10))
    };
    elf::words(code).enumerate().filter_map(flip).collect()
}

/// The same, so that a 16-bit instruction on two low registers reads its source's neighbour.
fn thumb_flips(code: &[u8]) -> Vec<(usize, u32)> {
    let (mut flips, mut at) = (Vec::new(), 0);
    while let Some(&[low, high]) = code.get(at..at + 2) {
        let half = u16::from_le_bytes([low, high]);
        let (adds_or_subtracts, is_logic) = (half >> 11 == 0b00011, half >> 10 == 0b010000);
        if adds_or_subtracts || is_logic {
            flips.push((at, 1 << 3));
        }
        at += if half >> 11 >= 0b11101 { 4 } else { 2 };
    }
    flips
}
