//! Symbolic values. Equal terms have equal bits; different terms prove nothing.
//!
//! A term is an *atom*, of which nothing is known, or a row of bytes that are constant or taken from
//! atoms. Each row has one form, so extracts and concatenations that give the same bytes are equal.

use crate::machine::{Bank, BlockId, Combination, InstId, Loc};
use crate::plan::TransferId;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(u32);

/// The constant zero, from which every other is reckoned.
const NOTHING: Term = Term(0);

/// An instruction that is not understood, or the way into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnchorKey {
    Inst(InstId),
    Junction(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Initial(Loc),
    SlotAddress(i32),
    /// What an anchor writes: by operand, and by register within a tuple.
    Output(AnchorKey, u16, u8),
    Clobbered(AnchorKey, Loc),
    /// What an anchor leaves of a value that it may change in part.
    Carried(AnchorKey, Loc, Term),
    /// What a load of the old code found in memory.
    Loaded(TransferId),
    /// What only the new code loads. Each has a number of its own.
    Extra(usize),
    Sum(Term, i64),
    /// In so many bytes.
    Combined(Combination, Term, Term, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    Constant(u8),
    Of(Term, u8),
    /// Eight copies of that byte's top bit.
    SignOf(Term, u8),
}

/// From the least significant. Zeros stand above it.
pub type Row = [Byte; ROW as usize];
const ROW: u8 = 16;
pub const ZEROS: Row = [Byte::Constant(0); _];
/// The width of a scalable vector, or of a virtual register.
const UNBOUNDED: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    /// With its width in bytes.
    Atom(Atom, u8),
    /// So many low bytes of a wider atom: by far the most common row.
    Low(Term, u8),
    /// Any other row, by its index.
    Row(usize),
}

pub struct Terms {
    /// The bytes of a general register.
    word: u8,
    shapes: Vec<Shape>,
    known: FxHashMap<Shape, Term>,
    rows: Vec<Row>,
    known_rows: FxHashMap<Row, Term>,
}

impl Terms {
    pub fn new(word: u8, expected: usize) -> Terms {
        let mut terms = Terms {
            word,
            shapes: Vec::with_capacity(expected),
            known: FxHashMap::with_capacity_and_hasher(expected, Default::default()),
            rows: Vec::new(),
            known_rows: FxHashMap::default(),
        };
        assert_eq!(terms.constant(0), NOTHING);
        terms
    }

    fn intern(&mut self, shape: Shape) -> Term {
        *self.known.entry(shape).or_insert_with(|| {
            self.shapes.push(shape);
            Term(self.shapes.len() as u32 - 1)
        })
    }

    pub fn atom(&mut self, atom: Atom, bytes: u8) -> Term {
        self.intern(Shape::Atom(atom, bytes))
    }

    /// An atom that fills a register.
    pub fn filling(&mut self, loc: Loc, atom: Atom) -> Term {
        let is_general = !loc.is_virtual() && loc.bank() == Bank::General;
        self.atom(atom, if is_general { self.word } else { UNBOUNDED })
    }

    pub fn address(&mut self, atom: Atom) -> Term {
        self.atom(atom, self.word)
    }

    pub fn constant(&mut self, bits: u64) -> Term {
        self.pack(u128::from(bits).to_le_bytes().map(Byte::Constant))
    }

    /// Its value, if it is a constant that a general register could hold.
    fn number(&self, term: Term) -> Option<u64> {
        let Shape::Row(index) = self.shapes[term.0 as usize] else {
            return None;
        };
        self.rows[index]
            .iter()
            .try_rfold(0u64, |number, byte| match byte {
                Byte::Constant(bits) => Some(number.checked_mul(256)? | u64::from(*bits)),
                _ => None,
            })
    }

    /// The low `bytes` of the result. To subtract a constant is to add its negation.
    pub fn combined(&mut self, how: Combination, left: Term, right: Term, bytes: u8) -> Term {
        let (left, right) = (self.low(left, bytes), self.low(right, bytes));
        let (how, left, right) = match (how, self.number(left), self.number(right)) {
            (_, Some(a), Some(b)) => return self.truncated(how.apply(a, b), bytes),
            (Combination::Subtract, _, Some(b)) => (
                Combination::Add,
                left,
                self.truncated(b.wrapping_neg(), bytes),
            ),
            (Combination::Add, Some(_), _) => (how, right, left),
            _ => (how, left, right),
        };
        self.atom(Atom::Combined(how, left, right, bytes), bytes)
    }

    fn truncated(&mut self, bits: u64, bytes: u8) -> Term {
        self.constant(bits & u64::MAX >> (64 - 8 * bytes))
    }

    /// A term as a distance from one that is no sum.
    pub fn split(&self, term: Term) -> (Term, i64) {
        match self.shapes[term.0 as usize] {
            Shape::Atom(Atom::Sum(root, offset), _) => (root, offset),
            _ => self
                .number(term)
                .map_or((term, 0), |number| (NOTHING, number as i64)),
        }
    }

    /// How far `to` lies above `from`, if that is known.
    pub fn distance(&self, from: Term, to: Term) -> Option<i64> {
        let ((a, low), (b, high)) = (self.split(from), self.split(to));
        (a == b).then(|| high.wrapping_sub(low))
    }

    pub fn sum(&mut self, term: Term, amount: i64) -> Term {
        match self.split(term) {
            (NOTHING, offset) => self.truncated(offset.wrapping_add(amount) as u64, self.word),
            (root, offset) if offset + amount == 0 => root,
            (root, offset) => self.address(Atom::Sum(root, offset + amount)),
        }
    }

    /// So many low bytes, and zeros above.
    pub fn low(&mut self, term: Term, bytes: u8) -> Term {
        match self.shapes[term.0 as usize] {
            Shape::Atom(_, width) | Shape::Low(_, width) if width <= bytes => term,
            Shape::Atom(..) => self.intern(Shape::Low(term, bytes)),
            Shape::Low(atom, _) => self.intern(Shape::Low(atom, bytes)),
            Shape::Row(index) => {
                let mut row = self.rows[index];
                row[bytes.into()..].fill(Byte::Constant(0));
                self.pack(row)
            }
        }
    }

    /// The low `from` bytes, and copies of their sign up to `to` bytes.
    pub fn signed(&mut self, term: Term, from: u8, to: u8) -> Term {
        let mut row = self.unpack(term);
        let sign = match row[usize::from(from) - 1] {
            Byte::Constant(bits) => Byte::Constant((bits as i8 >> 7) as u8),
            Byte::Of(atom, index) | Byte::SignOf(atom, index) => Byte::SignOf(atom, index),
        };
        row[from.into()..to.into()].fill(sign);
        row[to.into()..].fill(Byte::Constant(0));
        self.pack(row)
    }

    /// Its low bytes.
    pub fn unpack(&self, term: Term) -> Row {
        let (atom, width) = match self.shapes[term.0 as usize] {
            Shape::Atom(_, width) => (term, width),
            Shape::Low(atom, width) => (atom, width),
            Shape::Row(index) => return self.rows[index],
        };
        let mut row = ZEROS;
        for (byte, index) in row.iter_mut().zip(0..width) {
            *byte = Byte::Of(atom, index);
        }
        row
    }

    pub fn pack(&mut self, row: Row) -> Term {
        if let Byte::Of(atom, 0) = row[0] {
            let in_place = row
                .iter()
                .zip(0..)
                .take_while(|(byte, index)| **byte == Byte::Of(atom, *index));
            let width = in_place.count();
            if row[width..] == ZEROS[width..] {
                return self.low(atom, width as u8);
            }
        }
        *self.known_rows.entry(row).or_insert_with(|| {
            self.shapes.push(Shape::Row(self.rows.len()));
            self.rows.push(row);
            Term(self.shapes.len() as u32 - 1)
        })
    }
}
