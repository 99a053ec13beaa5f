//! What the choice of registers costs, in the terms in which a target tells `rename`.

use crate::machine::{Function, Inst, Loc, RegSet};
use std::ops::{BitAnd, BitOr};

/// In sixteenths of a byte, so that a saving that is only likely can count for less.
pub type Price = i32;
pub const BYTE: Price = 16;

/// A statement about the registers of three operands, as a truth table over the six basic ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition(u64);

impl Condition {
    pub const NEVER: Condition = Condition(0);
    pub const ALWAYS: Condition = Condition(!0);
    /// The operand is one of `Policy::compact`.
    pub const COMPACT: [Condition; 3] = [
        Condition::basic(0),
        Condition::basic(1),
        Condition::basic(2),
    ];
    pub const FIRST_IS_SECOND: Condition = Condition::basic(3);
    pub const FIRST_IS_THIRD: Condition = Condition::basic(4);
    pub const FIRST_BELOW_SECOND: Condition = Condition::basic(5);

    const fn basic(number: u32) -> Condition {
        // Runs of 2^number ones, as far apart.
        Condition(!(u64::MAX / ((1 << (1 << number)) + 1)))
    }

    pub fn only_if(self, holds: bool) -> Condition {
        if holds { self } else { Condition::NEVER }
    }

    pub fn holds(self, [a, b, c]: [Loc; 3], compact: RegSet) -> bool {
        let basics = [
            compact.contains(a),
            compact.contains(b),
            compact.contains(c),
            a == b,
            a == c,
            a < b,
        ];
        let row = basics
            .iter()
            .rfold(0, |row, basic| row << 1 | u32::from(*basic));
        self.0 >> row & 1 != 0
    }

    /// Whether it can be true with `basic` and false without.
    pub fn depends_on(self, basic: Condition) -> bool {
        (self.0 & basic.0) >> basic.0.trailing_zeros() != self.0 & !basic.0
    }
}

impl BitAnd for Condition {
    type Output = Condition;
    fn bitand(self, other: Condition) -> Condition {
        Condition(self.0 & other.0)
    }
}

impl BitOr for Condition {
    type Output = Condition;
    fn bitor(self, other: Condition) -> Condition {
        Condition(self.0 | other.0)
    }
}

/// An instruction's place in its block, and an operand's place in the instruction.
pub type OperandAt = (usize, usize);

/// Code is shorter if a condition holds. One that needs fewer operands repeats its first.
#[derive(Clone, Copy, Debug)]
pub struct Preference<Operand> {
    pub operands: [Operand; 3],
    pub condition: Condition,
    pub saves: Price,
}

/// How one function may be renamed.
pub struct Policy {
    /// The registers that a value may be moved to.
    pub assignable: RegSet,
    /// Those that short encodings can name.
    pub compact: RegSet,
    /// Of a move between registers.
    pub move_price: Price,
    /// How many moves the search tries for each preference that is not met.
    pub effort: usize,
    /// Of saving and restoring these callee-saved registers.
    pub frame_price: Box<dyn Fn(RegSet) -> Price>,
}

pub trait Prices {
    /// `None` leaves the function as it is.
    fn policy(&self, function: &Function) -> Option<Policy>;

    /// Lists a block's preferences, other than for moves that vanish.
    fn preferences(
        &self,
        function: &Function,
        insts: &[Inst],
        flags_live_after: &[bool],
        found: &mut Vec<Preference<OperandAt>>,
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_its_truth_table() {
        let [first, second, third] = Condition::COMPACT;
        let condition = first & second & third | Condition::FIRST_IS_THIRD;
        let holds =
            |numbers: [u32; 3]| condition.holds(numbers.map(Loc::x), RegSet::from_bits(0xff));
        assert!(holds([0, 1, 7]) && holds([9, 1, 9]));
        assert!(!holds([0, 8, 7]) && !holds([9, 9, 1]));
        assert!(condition.depends_on(second) && condition.depends_on(Condition::FIRST_IS_THIRD));
        assert!(!condition.depends_on(Condition::FIRST_IS_SECOND));
    }
}
