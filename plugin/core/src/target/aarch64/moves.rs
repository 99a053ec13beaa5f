//! Moves between registers on AArch64, and which operands may get other registers.

use crate::machine::{Inst, Isa, Move, Operand, Reg, RegSet, Stage, View};
use crate::target::moves::{class_members, is_marked_renamable, plain_move};

/// x19 to x28, and the low halves of v8 to v15.
pub const RESTORED_BY_UNWINDING: RegSet = RegSet::from_bits(0x3ff << 19 | 0xff << 40);

pub fn as_move(isa: &Isa, inst: &Inst) -> Option<Move> {
    let register = |index: usize| match inst.operands.get(index) {
        Some(Operand::Reg(operand)) => operand.reg,
        _ => Reg::None,
    };
    let source = match isa.name(inst.opcode) {
        "COPY" | "FMOVSr" | "FMOVDr" => 1,
        "ORRWrs" | "ORRXrs"
            if matches!(register(1), Reg::Zero(_)) && inst.operands[3] == Operand::Imm(0) =>
        {
            2
        }
        "ORRv16i8" if register(1) == register(2) => 1,
        _ => return None,
    };
    plain_move(inst, source, View::X)
}

pub fn choices(isa: &Isa, inst: &Inst, operand: usize, _: Stage) -> Option<RegSet> {
    is_marked_renamable(inst, operand)
        .then(|| class_members(isa, inst, operand, isa.name(inst.opcode) == "COPY"))?
}
