//! What both targets' moves and operands have in common.

use crate::machine::{Inst, InstFlags, Isa, Move, Operand, Reg, RegFlags, RegSet, View, Width};

/// Reads an instruction whose opcode moves operand `source` to operand 0. `whole` is the view of a
/// whole general register.
pub fn plain_move(inst: &Inst, source: usize, whole: View) -> Option<Move> {
    let (Operand::Reg(to), Operand::Reg(from)) =
        (inst.operands.first()?, inst.operands.get(source)?)
    else {
        return None;
    };
    let (Reg::One(to_loc, view), Reg::One(from_loc, from_view)) = (to.reg, from.reg) else {
        return None;
    };
    let mut implicit = inst
        .registers()
        .filter(|(_, operand)| operand.is_implicit());
    let is_plain = view == from_view
        && view.bytes().is_some_and(|bytes| bytes >= 4)
        && !from.flags.contains(RegFlags::UNDEF)
        && !inst.is(InstFlags::BUNDLE | InstFlags::ANNOTATED)
        && !inst.is_frame_code()
        && implicit.all(|(_, operand)| inst.echoes(operand));
    let width = if view == whole {
        Width::All
    } else {
        Width::of(to.reg)
    };
    is_plain.then_some(Move {
        to: to_loc,
        from: from_loc,
        source,
        width,
    })
}

/// The registers of an operand's class. `takes_any` says that the opcode needs no class.
pub fn class_members(isa: &Isa, inst: &Inst, operand: usize, takes_any: bool) -> Option<RegSet> {
    let Operand::Reg(operand) = &inst.operands[operand] else {
        return None;
    };
    let gives_any_value = inst.is(InstFlags::META) && inst.operands.len() == 1 && operand.is_def();
    match operand.class {
        Some(class) => Some(isa.class(class)),
        None => (takes_any || gives_any_value).then_some(RegSet::ALL),
    }
}

pub fn is_marked_renamable(inst: &Inst, operand: usize) -> bool {
    matches!(inst.operands[operand], Operand::Reg(named) if named.flags.contains(RegFlags::RENAMABLE))
}
