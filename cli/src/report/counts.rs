//! What is counted in machine code.

use dovetail_core::dilute::Rule;
use dovetail_core::target::aarch64::is_pair;
use serde::{Serialize, Serializer};
use std::iter::Sum;
use std::ops::{Add, Index};

/// Named as in JSON.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Bytes,
    Instructions,
    Pairs,
    DenseRegions,
    NarrowInstructions,
    WideInstructions,
    LiteralBytes,
    ReadOnlyBytes,
    LoadedBytes,
    FileBytes,
}

impl Figure {
    pub const ALL: [Figure; 10] = [
        Figure::Bytes,
        Figure::Instructions,
        Figure::Pairs,
        Figure::DenseRegions,
        Figure::NarrowInstructions,
        Figure::WideInstructions,
        Figure::LiteralBytes,
        Figure::ReadOnlyBytes,
        Figure::LoadedBytes,
        Figure::FileBytes,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Figure::Bytes => "bytes",
            Figure::Instructions => "instructions",
            Figure::Pairs => "pairs",
            Figure::DenseRegions => "dense regions",
            Figure::NarrowInstructions => "narrow (16-bit)",
            Figure::WideInstructions => "wide (32-bit)",
            Figure::LiteralBytes => "literal pools",
            Figure::ReadOnlyBytes => "read-only data",
            Figure::LoadedBytes => "loaded (flash)",
            Figure::FileBytes => "file size",
        }
    }

    pub fn of(self, count: usize) -> Counts {
        let mut counts = Counts::default();
        counts.0[self as usize] = Some(count as u64);
        counts
    }
}

/// `None` where a figure has no meaning for the target or the kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Counts([Option<u64>; Figure::ALL.len()]);

impl Counts {
    pub fn bytes(self) -> u64 {
        self[Figure::Bytes].unwrap_or(0)
    }

    pub fn forget(&mut self, figure: Figure) {
        self.0[figure as usize] = None;
    }
}

impl Default for Counts {
    fn default() -> Counts {
        Counts(Figure::ALL.map(|figure| (figure == Figure::Bytes).then_some(0)))
    }
}

impl Index<Figure> for Counts {
    type Output = Option<u64>;

    fn index(&self, figure: Figure) -> &Option<u64> {
        &self.0[figure as usize]
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Figure::ALL.iter().zip(self.0))
    }
}

impl Add for Counts {
    type Output = Counts;

    fn add(self, other: Counts) -> Counts {
        Counts(Figure::ALL.map(|f| {
            self[f]
                .into_iter()
                .chain(other[f])
                .reduce(u64::saturating_add)
        }))
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(counts: I) -> Counts {
        counts.fold(Counts::default(), Counts::add)
    }
}

/// Instructions are little-endian even in big-endian programs.
pub fn aarch64(address: u64, code: &[u8], rule: Rule) -> Counts {
    let words = code.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let words: Vec<_> = words.collect();
    fixed_width(code)
        + Figure::Pairs.of(words.iter().filter(|&&word| is_pair(word)).count())
        + Figure::DenseRegions.of(rule.dense_regions(address, &words))
}

pub fn fixed_width(code: &[u8]) -> Counts {
    Figure::Bytes.of(code.len()) + Figure::Instructions.of(code.len() / 4)
}

pub fn thumb(code: &[u8], is_big_endian: bool) -> Counts {
    let (mut at, mut narrow, mut wide) = (usize::from(!is_big_endian), 0, 0);
    while let Some(top_byte) = code.get(at) {
        let is_wide = top_byte >> 3 >= 0b11101;
        *if is_wide { &mut wide } else { &mut narrow } += 1;
        at += if is_wide { 4 } else { 2 };
    }
    Figure::Bytes.of(code.len())
        + Figure::Instructions.of(narrow + wide)
        + Figure::NarrowInstructions.of(narrow)
        + Figure::WideInstructions.of(wide)
        + Figure::LiteralBytes.of(0)
}

pub fn literals(bytes: &[u8]) -> Counts {
    Figure::Bytes.of(bytes.len()) + Figure::LiteralBytes.of(bytes.len())
}
