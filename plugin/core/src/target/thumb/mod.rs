//! 32-bit Arm, for the sake of Thumb-2.

mod forms;
mod hidden;
mod instructions;
mod registers;
mod subtarget;

pub use registers::{LOW, register};

use super::hidden::Hidden;
use super::{Restrictions, Target};
use crate::machine::{Bank, Function, Inst, Isa, OpcodeTable, RegSet, View};
use forms::Form;

pub struct Thumb {
    isa: Isa,
    forms: OpcodeTable<Form>,
    hidden: Hidden,
}

impl Thumb {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> Thumb {
        Thumb {
            hidden: Hidden::new(&hidden::TABLE, opcodes.len(), &classes),
            forms: OpcodeTable::new(&opcodes, Form::from_name),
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
