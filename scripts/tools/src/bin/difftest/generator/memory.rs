//! Types, pointers, and the places in memory that a pointer may reach.

use super::{Dialect, Writer};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    U8,
    U16,
    U32,
    /// These three are only in memory: they are sign-extended as they are loaded.
    S8,
    S16,
    S32,
    U64,
    U128,
    F32,
    F64,
    U32x2,
    U32x4,
    F32x4,
}
use Type::*;

impl Type {
    pub const WEIGHTED: &[Type] = &[
        U64, U64, U64, U64, U32, U32, U32, S32, S32, U128, F32, F32, F64, F64, U32x2, U32x4, U32x4,
        F32x4,
    ];

    pub const WEIGHTED_FOR_32_BITS: &[Type] = &[
        U32, U32, U32, U32, U32, U32, U32, U32, U32, U32, U64, U64, U8, S8, U16, S16, F32, F32,
        F64, U32x2, U32x4, F32x4,
    ];

    pub fn bytes(self) -> i64 {
        match self {
            U8 | S8 => 1,
            U16 | S16 => 2,
            U32 | S32 | F32 => 4,
            U64 | F64 | U32x2 => 8,
            U128 | U32x4 | F32x4 => 16,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, U8 | U16 | U32 | S8 | S16 | S32 | U64 | U128)
    }

    pub fn exists_in(self, dialect: &Dialect) -> bool {
        match self {
            U128 => !dialect.is_32_bit_arm,
            F32 | F64 => dialect.floats,
            U32x2 | U32x4 | F32x4 => dialect.vectors,
            _ => true,
        }
    }

    /// The type of the variables that take in values of this type.
    pub fn in_register(self) -> Type {
        match self {
            U8 | U16 | S8 | S16 => U32,
            S32 | U128 => U64,
            other => other,
        }
    }
}

/// The name in runtime/prelude.h.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The largest power of two, up to 16, that divides `offset`.
pub fn alignment_of(offset: i64) -> i64 {
    1 << (offset | 16).trailing_zeros()
}

/// A `char *` expression, and what is known of it.
#[derive(Clone)]
pub struct Pointer {
    pub name: String,
    /// The offsets that may be read and written.
    pub range: Range<i64>,
    pub alignment: i64,
    /// The one type that is accessed here without `may_alias`.
    pub element: Option<Type>,
}

impl Pointer {
    pub fn new(name: &str, range: Range<i64>, alignment: i64) -> Pointer {
        Pointer {
            name: name.to_owned(),
            range,
            alignment,
            element: None,
        }
    }

    pub fn holding(self, element: Option<Type>) -> Pointer {
        Pointer { element, ..self }
    }

    pub fn bytes(&self) -> i64 {
        self.range.end - self.range.start
    }

    /// A pointer called `name`, which is this one plus any multiple of `step` in `least..=most`.
    pub fn moved(&self, name: &str, least: i64, most: i64, step: i64) -> Pointer {
        let range = self.range.start - least..self.range.end - most;
        let alignment = alignment_of(self.alignment | least | step);
        Pointer::new(name, range, alignment).holding(self.element)
    }
}

/// An lvalue in memory.
#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub aligned: bool,
    pub lvalue: String,
    pub address: String,
}

impl Place {
    pub fn new(pointer: &Pointer, ty: Type, offset: i64) -> Place {
        assert!(pointer.range.start <= offset && offset + ty.bytes() <= pointer.range.end);
        let alignment = alignment_of(pointer.alignment | offset);
        let aligned = alignment >= ty.bytes();
        let accessor = match (aligned, pointer.element == Some(ty)) {
            (true, true) => "AT",
            (true, false) => "ANY",
            (false, _) if alignment >= 4 => "WORDS",
            (false, _) => "PACKED",
        };
        Place {
            ty,
            aligned,
            lvalue: format!("{accessor}({ty}, {}, {offset})", pointer.name),
            address: format!("{} + {offset}", pointer.name),
        }
    }
}

impl Writer {
    pub(super) fn any_type(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())]
    }

    pub(super) fn element_type(&mut self) -> Option<Type> {
        self.percent(60).then(|| self.any_type())
    }

    /// A pointer with at least `bytes` in its range, often the newest.
    pub(super) fn pointer_to(&mut self, bytes: i64) -> Pointer {
        let mut fitting = self.pointers.clone();
        fitting.retain(|pointer| pointer.bytes() >= bytes);
        match self.percent(35) {
            true => fitting.pop().expect("the pools are large enough"),
            false => self.pick(&fitting),
        }
    }

    /// Where to put `bytes` bytes: near a hot offset, and mostly at a multiple of `unit`.
    pub(super) fn offset_in(&mut self, pointer: &Pointer, bytes: i64, unit: i64) -> i64 {
        let hot = self.hot_offsets[self.rng.usize(..self.hot_offsets.len())];
        let mut offset = (hot / unit + self.rng.i64(-1..4)) * unit;
        if self.percent(12) {
            offset += self.pick(&[1, 2, 4, 4, 8]);
        }
        offset.clamp(pointer.range.start, pointer.range.end - bytes)
    }

    pub(super) fn any_place(&mut self) -> Place {
        let ty = match self.percent(25) {
            true => self.pick(&[U8, U16, U32, U64]),
            false => self.any_type(),
        };
        self.place_of(ty)
    }

    pub(super) fn place_of(&mut self, ty: Type) -> Place {
        let pointer = self.pointer_to(ty.bytes());
        let offset = self.offset_in(&pointer, ty.bytes(), ty.bytes());
        Place::new(&pointer, ty, offset)
    }

    /// `count` types to lie side by side: all one, of one width in mixed banks, or of mixed widths.
    pub(super) fn neighbouring_types(&mut self, count: usize) -> Vec<Type> {
        let first = self.any_type();
        let mut choices = match self.rng.u32(..10) {
            0..4 if matches!(first, U32 | S32) => vec![U32, S32],
            0..6 => vec![first],
            6..9 => [U32, S32, F32, U64, F64, U32x2, U32x4, F32x4].into(),
            _ => return (0..count).map(|_| self.pick(&[first, U32, U64])).collect(),
        };
        choices.retain(|ty| ty.bytes() == first.bytes() && ty.exists_in(&self.dialect));
        choices.push(first);
        (0..count).map(|_| self.pick(&choices)).collect()
    }

    /// Places of these types, one after another, through any one pointer.
    pub(super) fn neighbours(&mut self, types: &[Type]) -> Vec<Place> {
        let bytes = types.iter().map(|ty| ty.bytes()).sum();
        let pointer = self.pointer_to(bytes);
        let start = self.offset_in(&pointer, bytes, types[0].bytes());
        side_by_side(&pointer, types, start)
    }
}

pub fn side_by_side(pointer: &Pointer, types: &[Type], mut offset: i64) -> Vec<Place> {
    let place = |ty: &Type| {
        offset += ty.bytes();
        Place::new(pointer, *ty, offset - ty.bytes())
    };
    types.iter().map(place).collect()
}
