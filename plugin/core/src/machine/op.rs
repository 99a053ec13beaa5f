//! The few operations that Dovetail understands fully, and so may move, merge or rebuild. Each
//! target says which of its instructions they are.

use super::{Bank, Loc, Operand, Reg, RegFlags, RegOperand, View};
use tinyvec::ArrayVec;

/// Where an operand's value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Place {
    Reg(Loc),
    #[default]
    Zero,
    /// The address of a frame object, before the frame is laid out.
    Slot(i32),
}

impl Place {
    pub const SP: Place = Place::Reg(Loc::SP);

    /// `None` for a tuple, a special register, a part of a virtual one, or anything else.
    pub fn of(operand: &Operand) -> Option<Place> {
        match *operand {
            Operand::Reg(RegOperand { reg, .. }) => match reg {
                Reg::One(loc, _)
                | Reg::Virtual {
                    loc,
                    is_whole: true,
                } => Some(Place::Reg(loc)),
                Reg::Zero(_) => Some(Place::Zero),
                _ => None,
            },
            Operand::FrameIndex(slot) => Some(Place::Slot(slot)),
            _ => None,
        }
    }

    pub fn is_in(self, registers: super::RegSet) -> bool {
        matches!(self, Place::Reg(loc) if registers.contains(loc))
    }

    pub fn as_operand(self, view: View, is_written: bool) -> Operand {
        let reg = match self {
            Place::Reg(loc) if loc.is_virtual() => Reg::Virtual {
                loc,
                is_whole: true,
            },
            Place::Reg(loc) => Reg::One(loc, view),
            Place::Zero => Reg::Zero(view),
            Place::Slot(slot) => return Operand::FrameIndex(slot),
        };
        let mut flags = RegFlags::empty();
        flags.set(RegFlags::DEF, is_written);
        Operand::Reg(RegOperand {
            reg,
            flags,
            class: None,
        })
    }
}

/// What one register of a load or store transfers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// Bytes in memory.
    pub size: u8,
    pub view: View,
    pub sign_extends: bool,
}

impl Element {
    pub const fn plain(size: u8, view: View) -> Element {
        Element {
            size,
            view,
            sign_extends: false,
        }
    }

    pub const fn signed(size: u8, view: View) -> Element {
        Element {
            size,
            view,
            sign_extends: true,
        }
    }

    /// So many bytes in the narrowest view of a bank that holds them.
    pub fn in_bank(bank: Bank, size: u8) -> Element {
        let view = match (bank, size) {
            (Bank::General, ..=4) => View::W,
            (Bank::General, _) => View::X,
            (Bank::Vector, 1) => View::B,
            (Bank::Vector, 2) => View::H,
            (Bank::Vector, 4) => View::S,
            (Bank::Vector, 8) => View::D,
            (Bank::Vector, _) => View::Q,
        };
        Element::plain(size, view)
    }

    pub fn bank(self) -> Bank {
        self.view.bank()
    }

    /// No target pairs anything narrower than a word.
    pub fn has_pairs(self) -> bool {
        self.size >= 4
    }
}

/// One item for each register of an access, from the lowest address up.
// With `REGISTER_LIMIT` here, rustc 1.95 crashes on a closure that captures such a list.
pub type PerRegister<T> = ArrayVec<[T; 4]>;

/// The most registers of one access. An instruction with more is not understood.
pub const REGISTER_LIMIT: usize = 4;

/// Writeback: the base register becomes `base + by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Update<R> {
    pub to: R,
    pub by: i64,
}

/// A load or store of one or more registers, the first at `base + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access<R: Default> {
    pub is_store: bool,
    /// It names a list of registers, whose numbers must rise with the address.
    pub is_list: bool,
    pub element: Element,
    pub data: PerRegister<R>,
    pub base: R,
    pub offset: i64,
    pub update: Option<Update<R>>,
}

/// An access without its registers: enough to tell whether some instruction can express it.
#[derive(Clone, Copy, Debug)]
pub struct AccessShape {
    pub is_store: bool,
    pub is_list: bool,
    pub element: Element,
    pub count: usize,
    pub offset: i64,
    pub step: Option<i64>,
}

impl<R: Copy + Default> Access<R> {
    pub fn new(is_store: bool, element: Element, data: &[R], base: R, offset: i64) -> Self {
        Access {
            is_store,
            is_list: false,
            element,
            data: data.iter().copied().collect(),
            base,
            offset,
            update: None,
        }
    }

    pub fn with_data(self, data: &[R]) -> Self {
        Access {
            data: data.iter().copied().collect(),
            ..self
        }
    }

    pub fn is_single(&self) -> bool {
        self.data.len() == 1
    }

    pub fn bytes(&self) -> i64 {
        self.data.len() as i64 * i64::from(self.element.size)
    }

    /// Of the register with this index.
    pub fn offset_of(&self, index: usize) -> i64 {
        self.offset + index as i64 * i64::from(self.element.size)
    }

    pub fn shape(&self) -> AccessShape {
        AccessShape {
            is_store: self.is_store,
            is_list: self.is_list,
            element: self.element,
            count: self.data.len(),
            offset: self.offset,
            step: self.update.map(|update| update.by),
        }
    }
}

/// How two registers make a third.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combination {
    Add,
    Subtract,
    /// `left | right << 32`
    OrHigh,
    /// `left | !right`
    OrNot,
}

impl Combination {
    pub fn apply(self, left: u64, right: u64) -> u64 {
        match self {
            Combination::Add => left.wrapping_add(right),
            Combination::Subtract => left.wrapping_sub(right),
            Combination::OrHigh => left | right << 32,
            Combination::OrNot => left | !right,
        }
    }

    /// Whether LLVM ends a long constant with it.
    pub fn builds_constants(self) -> bool {
        self == Combination::OrHigh
    }
}

/// `R` is a place in real code, and a value inside a planner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op<R: Default> {
    Access(Access<R>),
    /// As wide as an address.
    Add {
        to: R,
        from: R,
        amount: i64,
    },
    Copy {
        to: R,
        from: R,
        view: View,
    },
    /// Zeros stand above the bits, in a vector register too.
    Constant {
        to: R,
        bits: u64,
        view: View,
    },
    /// Replaces the two bytes from the one at `byte`. `to` and `from` are one register.
    Insert {
        to: R,
        from: R,
        view: View,
        byte: u8,
        bits: u16,
    },
    Combine {
        to: R,
        left: R,
        right: R,
        how: Combination,
        view: View,
    },
    /// From four bytes to eight.
    SignExtend {
        to: R,
        from: R,
    },
    /// LLVM's KILL: no code, and the register keeps its bits.
    Relabel {
        to: R,
        from: R,
    },
}

impl<R: Copy + Default> Op<R> {
    /// Converts every register, those that it reads before those that it writes.
    pub fn map<T: Default>(self, mut convert: impl FnMut(R, bool) -> T) -> Op<T> {
        match self {
            Op::Access(access) => Op::Access(Access {
                is_store: access.is_store,
                is_list: access.is_list,
                element: access.element,
                offset: access.offset,
                base: convert(access.base, false),
                data: (access.data.iter())
                    .map(|data| convert(*data, !access.is_store))
                    .collect(),
                update: access.update.map(|Update { to, by }| Update {
                    to: convert(to, true),
                    by,
                }),
            }),
            Op::Add { to, from, amount } => Op::Add {
                from: convert(from, false),
                to: convert(to, true),
                amount,
            },
            Op::Copy { to, from, view } => Op::Copy {
                from: convert(from, false),
                to: convert(to, true),
                view,
            },
            Op::Constant { to, bits, view } => Op::Constant {
                to: convert(to, true),
                bits,
                view,
            },
            Op::Insert {
                to,
                from,
                view,
                byte,
                bits,
            } => Op::Insert {
                from: convert(from, false),
                to: convert(to, true),
                view,
                byte,
                bits,
            },
            Op::Combine {
                to,
                left,
                right,
                how,
                view,
            } => Op::Combine {
                left: convert(left, false),
                right: convert(right, false),
                to: convert(to, true),
                how,
                view,
            },
            Op::SignExtend { to, from } => Op::SignExtend {
                from: convert(from, false),
                to: convert(to, true),
            },
            Op::Relabel { to, from } => Op::Relabel {
                from: convert(from, false),
                to: convert(to, true),
            },
        }
    }

    /// Calls `visit(register, is_written)`, in the order of `map`.
    #[inline]
    pub fn visit(&self, mut visit: impl FnMut(R, bool)) {
        match *self {
            Op::Access(ref access) => {
                visit(access.base, false);
                for data in &access.data {
                    visit(*data, !access.is_store);
                }
                if let Some(update) = access.update {
                    visit(update.to, true);
                }
            }
            Op::Constant { to, .. } => visit(to, true),
            Op::Combine {
                to, left, right, ..
            } => {
                visit(left, false);
                visit(right, false);
                visit(to, true);
            }
            Op::Add { to, from, .. }
            | Op::Copy { to, from, .. }
            | Op::Insert { to, from, .. }
            | Op::SignExtend { to, from }
            | Op::Relabel { to, from } => {
                visit(from, false);
                visit(to, true);
            }
        }
    }

    /// What it computes, if that is all that it does.
    pub fn result(&self) -> Option<R> {
        match *self {
            Op::Access(_) => None,
            Op::Add { to, .. }
            | Op::Copy { to, .. }
            | Op::Constant { to, .. }
            | Op::Insert { to, .. }
            | Op::Combine { to, .. }
            | Op::SignExtend { to, .. }
            | Op::Relabel { to, .. } => Some(to),
        }
    }

    /// An input, and the output that has to be in the same register.
    pub fn tie(&self) -> Option<(R, R)> {
        match *self {
            Op::Access(ref access) => Some((access.base, access.update?.to)),
            Op::Insert { to, from, .. } => Some((from, to)),
            _ => None,
        }
    }
}

/// An instruction that reaches the literal pool, on virtual registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolOp {
    /// Takes the address of the entry's page.
    Page { to: Loc, entry: u32 },
    /// Adds the entry's offset in its page.
    Address { to: Loc, page: Loc, entry: u32 },
    /// Loads from that offset in the page.
    Load {
        to: Loc,
        page: Loc,
        entry: u32,
        element: Element,
    },
}
