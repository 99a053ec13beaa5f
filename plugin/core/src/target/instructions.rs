//! Between a target's instructions and the operations that Dovetail understands.

use crate::machine::{
    AccessShape, Function, Inst, InstFlags, InstId, Loc, Op, Opcode, Operand, Place, PoolOp,
    RegFlags, RegOperand, RegSet,
};
use smallvec::SmallVec;

/// Planners and checker share these answers. plugin/core/tests/opcodes has LLVM's assembler judge
/// them.
pub trait InstructionSet {
    /// Whether `meaning` ever has an answer for this opcode.
    fn knows(&self, opcode: Opcode) -> bool;

    /// By opcode: whether a skim lists it.
    fn skimmed_opcodes(&self) -> Vec<bool>;

    /// What an opcode does with these operands, whatever else the instruction carries. A skim gives
    /// only the first few.
    fn meaning(&self, opcode: Opcode, operands: &[Operand]) -> Option<Op<Place>>;

    /// The instruction, without memory operands. `id` names the one whose source line it takes.
    fn encode(&self, op: &Op<Place>, id: InstId) -> Option<Inst>;

    /// Whether one instruction can express it, given the right registers.
    fn fits(&self, access: AccessShape) -> bool;

    fn add_fits(&self, amount: i64) -> bool;

    /// Why the hardware would not do what the operation says, with these registers.
    fn objection(&self, function: &Function, op: &Op<Place>) -> Option<&'static str>;

    /// Below this alignment it faults, even where misaligned accesses are allowed.
    fn required_alignment(&self, access: AccessShape) -> u32;

    /// In bytes, if every instruction is as long as every other.
    fn uniform_size(&self) -> Option<u32>;

    /// The registers that only the shorter encodings are limited to.
    fn compact_registers(&self) -> RegSet;

    /// The largest offset from this base at which such an access has a shorter encoding, in steps of
    /// its size from 0. Its own offset plays no part.
    fn compact_reach(&self, _access: AccessShape, _base: Place) -> Option<i64> {
        None
    }

    /// Whether LLVM's mark that a loaded or stored register is not renamable has to be heeded.
    fn binds_data_registers(&self) -> bool;

    /// Whether it is one of the marks around a call's arguments, before the frame is laid out.
    fn is_call_frame_marker(&self, opcode: Opcode) -> bool;

    fn decode_pool(&self, _inst: &Inst) -> Option<PoolOp> {
        None
    }

    /// The instructions that put a pool entry's address in a register.
    fn encode_pool_address(&self, _id: InstId, _to: Loc, _entry: u32) -> Option<[Inst; 2]> {
        None
    }

    /// The operation, if that is all there is to the instruction.
    fn decode(&self, inst: &Inst) -> Option<Op<Place>> {
        let is_plain = |(_, operand): (usize, &RegOperand)| {
            !operand.flags.contains(RegFlags::UNDEF)
                && (!operand.is_implicit() || inst.is_companion(operand))
        };
        if !self.knows(inst.opcode) || inst.is_ordered() || !inst.registers().all(is_plain) {
            return None;
        }
        let op = self.meaning(inst.opcode, &inst.operands)?;
        let names_only = |to| {
            let mut named = inst.registers().flat_map(|(_, operand)| operand.reg.locs());
            named.all(|loc| Place::Reg(loc) == to)
        };
        match op {
            Op::Relabel { to, .. } if !names_only(to) => None,
            _ => Some(op),
        }
    }
}

/// An instruction's operands, read by position.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a [Operand]);

impl Fields<'_> {
    /// A register, the zero register or a frame object.
    pub fn place(self, index: usize) -> Option<Place> {
        Place::of(self.0.get(index)?)
    }

    /// A register or the zero register.
    pub fn input(self, index: usize) -> Option<Place> {
        self.place(index)
            .filter(|place| !matches!(place, Place::Slot(_)))
    }

    /// A register that keeps what is written to it.
    pub fn output(self, index: usize) -> Option<Place> {
        self.place(index)
            .filter(|place| matches!(place, Place::Reg(_)))
    }

    pub fn data(self, index: usize, is_store: bool) -> Option<Place> {
        match is_store {
            true => self.place(index),
            false => self.output(index),
        }
    }

    pub fn imm(self, index: usize) -> Option<i64> {
        match self.0.get(index)? {
            Operand::Imm(value) => Some(*value),
            _ => None,
        }
    }
}

pub(super) fn instruction_for(
    op: &Op<Place>,
    id: InstId,
    opcode: Opcode,
    operands: SmallVec<[Operand; 4]>,
) -> Inst {
    let flags = match op {
        Op::Access(access) if access.is_store => InstFlags::STORES,
        Op::Access(_) => InstFlags::LOADS,
        _ => InstFlags::empty(),
    };
    Inst {
        id,
        opcode,
        flags,
        operands,
        memory: SmallVec::new(),
    }
}
