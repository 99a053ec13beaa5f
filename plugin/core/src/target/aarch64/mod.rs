//! AArch64.

mod forms;
mod hidden;
mod instructions;
mod pool;
mod registers;
mod subtarget;

pub use instructions::is_pair;
pub use registers::register;

use super::hidden::Hidden;
use super::{Restrictions, Target};
use crate::machine::{Bank, Function, Inst, Isa, OpcodeTable, RegSet, View};
use forms::Form;

pub struct AArch64 {
    isa: Isa,
    forms: OpcodeTable<Form>,
    hidden: Hidden,
}

impl AArch64 {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> AArch64 {
        AArch64 {
            hidden: Hidden::new(&hidden::TABLE, opcodes.len(), &classes),
            forms: OpcodeTable::new(&opcodes, Form::from_name),
            isa: Isa::new(opcodes, classes),
        }
    }
}

impl Target for AArch64 {
    fn isa(&self) -> &Isa {
        &self.isa
    }

    fn whole(&self, bank: Bank) -> View {
        View::whole(bank)
    }

    fn add_hidden_operands(&self, inst: &mut Inst) {
        self.hidden.add_operands(&self.isa, inst);
    }

    fn restrictions(&self, function: &Function) -> Restrictions {
        hidden::restrictions(function)
    }
}
