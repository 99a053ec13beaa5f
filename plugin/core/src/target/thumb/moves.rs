//! Moves between registers on 32-bit Arm, and which operands may get other registers.

use crate::machine::{Inst, Isa, Move, Operand, Reg, RegSet, Stage, View};
use crate::target::moves::{class_members, is_marked_renamable, plain_move};

/// r4 to r11.
pub const RESTORED_BY_UNWINDING: RegSet = RegSet::from_bits(0xff0);

pub fn as_move(isa: &Isa, inst: &Inst) -> Option<Move> {
    let is_move = match isa.name(inst.opcode) {
        "COPY" => true,
        "tMOVr" => !inst.reads_flags(),
        _ => false,
    };
    is_move.then(|| plain_move(inst, 1, View::W))?
}

pub fn choices(isa: &Isa, inst: &Inst, operand: usize, stage: Stage) -> Option<RegSet> {
    let name = isa.name(inst.opcode);
    // LLVM marks these as it must for A32. Thumb-2 takes any two registers, and the Cortex-M3's
    // erratum is yet to be worked around.
    let is_free_pair = matches!(name, "t2LDRDi8" | "t2STRDi8")
        && stage == Stage::FrameIndices
        && inst
            .registers()
            .all(|(_, other)| !other.is_implicit() && !matches!(other.reg, Reg::Several(_)));
    let members = (is_free_pair || is_marked_renamable(inst, operand))
        .then(|| class_members(isa, inst, operand, name == "COPY"))??;
    // Once it has been, the base must stay apart from the first result.
    match (name, stage, inst.operands[0]) {
        ("t2LDRDi8", Stage::Final, Operand::Reg(first)) => Some(members - first.reg.physical()),
        _ => Some(members),
    }
}
