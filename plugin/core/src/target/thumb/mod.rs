//! 32-bit Arm, for the sake of Thumb-2.

mod behaviour;
mod forms;
mod hidden;
mod instructions;
mod moves;
mod prices;
mod registers;
mod sizes;
mod subtarget;

pub use registers::{LOW, register};

use super::behaviour::BehaviourTable;
use super::hidden::Hidden;
use super::{Restrictions, Target};
use crate::machine::{Bank, Function, Inst, Isa, Move, OpcodeTable, RegSet, Stage, View};
use forms::Form;
use sizes::Encoding;

pub struct Thumb {
    isa: Isa,
    forms: OpcodeTable<Form>,
    hidden: Hidden,
    behaviours: BehaviourTable,
    /// By opcode.
    encodings: Vec<Encoding>,
}

impl Thumb {
    pub fn new(opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> Thumb {
        Thumb {
            behaviours: BehaviourTable::new(opcodes.len(), behaviour::of_opcode),
            hidden: Hidden::new(&hidden::TABLE, opcodes.len(), &classes),
            forms: OpcodeTable::new(&opcodes, Form::from_name),
            encodings: opcodes.iter().map(|name| Encoding::of(name)).collect(),
            isa: Isa::new(opcodes, classes),
        }
    }

    fn encoding(&self, inst: &Inst) -> Encoding {
        self.encodings[inst.opcode.0 as usize]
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

    fn size(&self, inst: &Inst, flags_live_after: bool) -> u32 {
        self.encoding(inst).size(inst, flags_live_after)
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
