//! Registers: where a value can be, and how an operand names that place.

use rustc_hash::FxHashMap;
use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    General,
    Vector,
}

impl Bank {
    pub fn registers(self) -> RegSet {
        match self {
            Bank::General => RegSet(0x7fff_ffff),
            Bank::Vector => RegSet(0xffff_ffff << 32),
        }
    }
}

/// A whole register: 32 general ones, 32 vector ones, then the virtual ones. Every target gives its
/// stack pointer and its link register the same two numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(u32);

impl Loc {
    pub const LR: Loc = Loc(30);
    pub const SP: Loc = Loc(31);
    pub const PHYSICAL: u32 = 64;

    pub const fn x(number: u32) -> Loc {
        Loc(number)
    }

    pub const fn v(number: u32) -> Loc {
        Loc(32 + number)
    }

    pub fn virtual_register(index: u32) -> Loc {
        Loc(Loc::PHYSICAL + index)
    }

    pub fn virtual_index(self) -> Option<u32> {
        self.0.checked_sub(Loc::PHYSICAL)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_virtual(self) -> bool {
        self.0 >= Loc::PHYSICAL
    }

    /// Of a physical register.
    pub fn bank(self) -> Bank {
        if self.0 < 32 {
            Bank::General
        } else {
            Bank::Vector
        }
    }
}

impl fmt::Debug for Loc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            n @ 0..31 => write!(f, "x{n}"),
            31 => write!(f, "sp"),
            n @ 32..64 => write!(f, "v{}", n - 32),
            n => write!(f, "%{}", n - Loc::PHYSICAL),
        }
    }
}

/// How much of a register an operand names. A write through any view clears the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    W,
    X,
    B,
    H,
    S,
    D,
    Q,
    Z,
}

impl View {
    pub const COUNT: usize = 8;

    /// Those of a register's low 64 bits that it shows.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes().map_or(8, |bytes| bytes.min(8)))
    }

    /// `None` for a scalable vector.
    pub fn bytes(self) -> Option<u8> {
        match self {
            View::B => Some(1),
            View::H => Some(2),
            View::W | View::S => Some(4),
            View::X | View::D => Some(8),
            View::Q => Some(16),
            View::Z => None,
        }
    }

    pub fn bank(self) -> Bank {
        match self {
            View::W | View::X => Bank::General,
            _ => Bank::Vector,
        }
    }

    /// The widest view of fixed size.
    pub fn whole(bank: Bank) -> View {
        match bank {
            Bank::General => View::X,
            Bank::Vector => View::Q,
        }
    }
}

/// What a register operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reg {
    One(Loc, View),
    Zero(View),
    /// A tuple, or a part that is no view.
    Several(RegSet),
    Virtual {
        loc: Loc,
        is_whole: bool,
    },
    /// The condition flags.
    Flags,
    /// LLVM's "no register", as in an instruction that is not predicated.
    None,
    /// One that Dovetail does not follow. No rewrite moves or touches it.
    Other,
}

impl Reg {
    pub fn physical(self) -> RegSet {
        match self {
            Reg::One(loc, _) => RegSet::of(loc),
            Reg::Several(members) => members,
            _ => RegSet::EMPTY,
        }
    }

    /// Every register that it touches, virtual or not.
    pub fn locs(self) -> impl Iterator<Item = Loc> {
        let (mut first, mut rest) = match self {
            Reg::One(loc, _) | Reg::Virtual { loc, .. } => (Some(loc), RegSet::EMPTY),
            _ => (None, self.physical()),
        };
        std::iter::from_fn(move || first.take().or_else(|| rest.next()))
    }
}

/// A set of physical registers. It iterates from the lowest.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(!0);

    /// Empty for a virtual register.
    pub fn of(loc: Loc) -> RegSet {
        RegSet(1u64.checked_shl(loc.0).unwrap_or(0))
    }

    /// Bit `n` stands for the register with index `n`.
    pub const fn from_bits(bits: u64) -> RegSet {
        RegSet(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn contains(self, loc: Loc) -> bool {
        self.meets(RegSet::of(loc))
    }

    pub fn meets(self, other: RegSet) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn lowest(mut self) -> Option<Loc> {
        self.next()
    }
}

impl Iterator for RegSet {
    type Item = Loc;

    fn next(&mut self) -> Option<Loc> {
        let lowest = (self.0 != 0).then(|| Loc(self.0.trailing_zeros()));
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

impl FromIterator<Loc> for RegSet {
    fn from_iter<I: IntoIterator<Item = Loc>>(locs: I) -> Self {
        locs.into_iter()
            .fold(RegSet::EMPTY, |set, loc| set | RegSet::of(loc))
    }
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(*self).finish()
    }
}

macro_rules! set_operator {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, $bits:expr) => {
        impl $trait for RegSet {
            type Output = RegSet;
            fn $method(self, other: RegSet) -> RegSet {
                RegSet($bits(self.0, other.0))
            }
        }
        impl $assign_trait for RegSet {
            fn $assign(&mut self, other: RegSet) {
                self.0 = $bits(self.0, other.0);
            }
        }
    };
}
set_operator!(BitOr bitor, BitOrAssign bitor_assign, u64::bitor);
set_operator!(BitAnd bitand, BitAndAssign bitand_assign, u64::bitand);
set_operator!(Sub sub, SubAssign sub_assign, |a: u64, b: u64| a & !b);

/// A map that costs no hashing for physical registers.
#[derive(Clone)]
pub struct LocMap<T> {
    physical: [Option<T>; Loc::PHYSICAL as usize],
    virtuals: FxHashMap<Loc, T>,
}

impl<T: Copy> Default for LocMap<T> {
    fn default() -> Self {
        LocMap {
            physical: [None; _],
            virtuals: FxHashMap::default(),
        }
    }
}

impl<T: Copy> LocMap<T> {
    pub fn get(&self, loc: Loc) -> Option<T> {
        match self.physical.get(loc.0 as usize) {
            Some(entry) => *entry,
            None => self.virtuals.get(&loc).copied(),
        }
    }

    /// Returns what was there before.
    #[inline]
    pub fn insert(&mut self, loc: Loc, value: T) -> Option<T> {
        match self.physical.get_mut(loc.0 as usize) {
            Some(entry) => entry.replace(value),
            None => self.virtuals.insert(loc, value),
        }
    }

    pub fn virtuals(&self) -> impl Iterator<Item = Loc> {
        self.virtuals.keys().copied()
    }
}
