//! 32-bit Arm, for the sake of Thumb-2.

mod hidden;
mod registers;

pub use registers::{LOW, register};

use super::hidden::Hidden;
use super::{Restrictions, Target};
use crate::machine::{Bank, Function, Inst, Isa, RegSet, View};

pub struct Thumb {
    isa: Isa,
    hidden: Hidden,
}

impl Thumb {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> Thumb {
        Thumb {
            hidden: Hidden::new(&hidden::TABLE, opcodes.len(), &classes),
            isa: Isa::new(opcodes, classes),
        }
    }
}

impl Target for Thumb {
    fn isa(&self) -> &Isa {
        &self.isa
    }

    fn whole(&self, _: Bank) -> View {
        View::W
    }

    fn add_hidden_operands(&self, inst: &mut Inst) {
        self.hidden.add_operands(&self.isa, inst);
    }

    fn restrictions(&self, function: &Function) -> Restrictions {
        hidden::restrictions(function)
    }
}
