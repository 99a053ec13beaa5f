//! 32-bit Arm, for the sake of Thumb-2.

mod hidden;
mod registers;

pub use registers::{LOW, register};

use super::{Restrictions, Target};
use crate::machine::{Bank, Function, Inst, Isa, RegSet, View};
use hidden::Hidden;

pub struct Thumb {
    isa: Isa,
    hidden: Hidden,
}

impl Thumb {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> Thumb {
        Thumb {
            hidden: Hidden::new(&opcodes),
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
        self.hidden.add_operands(inst);
    }

    fn restrictions(&self, function: &Function) -> Restrictions {
        hidden::restrictions(function)
    }
}
