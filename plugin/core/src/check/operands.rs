//! Whether an instruction may name other registers than it did.

use super::{Refusal, require};
use crate::machine::{
    Function, Inst, InstFlags, Operand, Reg, RegFlags, RegOperand, RegSet, Touch,
};

/// `new` must be `old` but for registers, and as valid an instruction.
pub fn check_renamed_operands(
    function: &Function,
    withheld: RegSet,
    old: &Inst,
    new: &Inst,
) -> Result<(), Refusal> {
    let name = function.isa.name(old.opcode);
    require!(
        (old.id, old.opcode, old.flags, old.operands.len())
            == (new.id, new.opcode, new.flags, new.operands.len()),
        "{name} becomes another instruction"
    );
    let sealed = InstFlags::RETURN | InstFlags::BUNDLE | InstFlags::INLINE_ASM;
    require!(
        !old.is(sealed) && !old.is_frame_code(),
        "{name} must keep its registers"
    );
    let forbidden = function.outline.reserved | withheld;
    for (index, pair) in old
        .operands
        .iter()
        .zip(&new.operands)
        .enumerate()
        .filter(|(_, (was, is))| was != is)
    {
        let (Operand::Reg(was), Operand::Reg(is)) = pair else {
            return Err(format!("{name} gets another operand"));
        };
        let (Reg::One(from, view), Reg::One(to, new_view)) = (was.reg, is.reg) else {
            return Err(format!("{name} changes a register that is not followed"));
        };
        require!(
            view == new_view
                && view.bytes().is_some()
                && from.bank() == to.bank()
                && (was.flags, was.class) == (is.flags, is.class),
            "{name} gets another kind of register"
        );
        require!(
            !forbidden.contains(from) && !forbidden.contains(to),
            "{name} may not trade {from:?} for {to:?}"
        );
        let is_allowed = match was.is_implicit() {
            _ if was.flags.contains(RegFlags::HIDDEN) => false,
            _ if old.relabels() => new.relabels(),
            true => old.echoes(was) || old.ties(was),
            false => {
                let choices = function.target.choices(old, index, function.stage);
                old.touch(was) != Touch::MayWrite
                    && choices.is_some_and(|choices| choices.contains(to))
            }
        };
        require!(is_allowed, "operand {index} of {name} cannot be {to:?}");
    }

    let operands = || {
        old.registers()
            .zip(new.registers())
            .map(|((_, was), (_, is))| (was, is))
    };
    for (position, (a, new_a)) in operands().enumerate() {
        for (b, new_b) in operands().skip(position + 1) {
            let (met, meet) = (
                a.reg.physical().meets(b.reg.physical()),
                new_a.reg.physical().meets(new_b.reg.physical()),
            );
            if met && !meet {
                require!(
                    !are_one(old, a, b) && !are_one(old, b, a),
                    "{name} parts two operands that are one register"
                );
            } else if meet && !met {
                require!(
                    !are_apart(old, a, b) && !are_apart(old, b, a),
                    "{name} gets one register for two operands"
                );
            }
        }
    }
    Ok(())
}

fn are_one(inst: &Inst, a: &RegOperand, b: &RegOperand) -> bool {
    inst.ties(a) && b.is_def() || a.is_def() == b.is_def() && (a.is_def() || inst.echoes(a))
}

fn are_apart(inst: &Inst, a: &RegOperand, b: &RegOperand) -> bool {
    let writes_back = a.flags.contains(RegFlags::TIED) && inst.accesses_memory();
    let is_early = a
        .flags
        .intersects(RegFlags::EARLY_CLOBBER | RegFlags::HIDDEN);
    match a.is_def() {
        true => b.is_def() || writes_back || is_early,
        false => !b.is_def() && inst.is(InstFlags::PSEUDO),
    }
}
