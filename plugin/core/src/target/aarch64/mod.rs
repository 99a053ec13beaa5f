//! AArch64.

mod behaviour;
mod forms;
mod hidden;
mod immediates;
mod instructions;
mod moves;
mod pool;
mod prices;
mod registers;
mod subtarget;

pub use instructions::is_pair;
pub use registers::register;

use super::behaviour::BehaviourTable;
use super::hidden::Hidden;
use super::{Restrictions, Target};
use crate::machine::{
    Bank, Function, Inst, InstFlags, Isa, Move, OpcodeTable, RegSet, Stage, View,
};
use forms::Form;

pub struct AArch64 {
    isa: Isa,
    forms: OpcodeTable<Form>,
    hidden: Hidden,
    behaviours: BehaviourTable,
}

impl AArch64 {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> AArch64 {
        AArch64 {
            behaviours: BehaviourTable::new(opcodes.len(), behaviour::of_opcode),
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

    fn pin_for_linker_hints(&self, inst: &mut Inst) {
        hidden::pin_for_linker_hints(&self.isa, inst);
    }

    fn restrictions(&self, function: &Function) -> Restrictions {
        hidden::restrictions(function)
    }

    fn size(&self, inst: &Inst, _: bool) -> u32 {
        if inst.is(InstFlags::META) { 0 } else { 4 }
    }

    fn as_move(&self, inst: &Inst) -> Option<Move> {
        moves::as_move(&self.isa, inst)
    }

    fn choices(&self, inst: &Inst, operand: usize, stage: Stage) -> Option<RegSet> {
        moves::choices(&self.isa, inst, operand, stage)
    }

    fn restored_by_unwinding(&self) -> RegSet {
        moves::RESTORED_BY_UNWINDING
    }
}
