//! Proves that each instruction of a plan is one that the hardware and LLVM accept.

use super::execute::interpret;
use super::{Refusal, require};
use crate::machine::*;
use crate::plan::{Plan, Source};

pub fn check(function: &Function, plan: &Plan) -> Result<(), Refusal> {
    for part in &plan.blocks {
        let old = &function.block(part.block).insts;

        let (mut unmatched, mut is_terminated) = (old.iter(), false);
        for planned in &part.code {
            let inst = &planned.inst;
            let outcome = match planned.source {
                Source::Built(_) => check_built(function, inst, is_terminated),
                Source::Moved => match old.iter().find(|old| old.id == inst.id) {
                    Some(old) => check_moved(function, old, inst, is_terminated),
                    None => Err("it comes from another block".into()),
                },
                Source::Kept => match unmatched.find(|old| old.id == inst.id) {
                    Some(old) => check_kept(function, old, inst),
                    None => Err("it is kept out of order".into()),
                },
            };
            outcome.map_err(|reason| format!("{}: {reason}", function.isa.name(inst.opcode)))?;
            is_terminated |= inst.is(InstFlags::TERMINATOR);
        }
    }
    Ok(())
}

fn check_built(function: &Function, inst: &Inst, follows_terminator: bool) -> Result<(), Refusal> {
    require!(!follows_terminator, "it follows a terminator");
    let is_of_its_bank = |(_, operand): (usize, &RegOperand)| !matches!(operand.reg, Reg::One(loc, view) if loc.bank() != view.bank());
    require!(
        inst.registers().all(is_of_its_bank),
        "a register is of the wrong bank"
    );
    let op = interpret(function, inst).ok_or("it is not understood")?;
    if let Some(objection) = function.target.objection(function, &op) {
        return Err(objection.into());
    }
    if let Op::Access(access) = op {
        require!(
            function.target.fits(access.shape()),
            "its offset does not fit"
        );
        let data = &access.data;
        require!(
            access.is_store || (1..data.len()).all(|index| !data[..index].contains(&data[index])),
            "it loads one register twice"
        );
        require!(
            access.update.is_none() || !data.contains(&access.base),
            "it writes back to a register that it transfers"
        );
    }
    require!(
        op.tie().is_none_or(|(old, new)| old == new),
        "it writes back to another register"
    );
    Ok(())
}

/// What moves must be a function of its operands, and those must be registers that are followed.
fn check_moved(
    function: &Function,
    old: &Inst,
    new: &Inst,
    follows_terminator: bool,
) -> Result<(), Refusal> {
    require!(!follows_terminator, "it follows a terminator");
    let is_followed = |operand: &Operand| match operand {
        Operand::Reg(register) => {
            (!register.is_implicit() || old.is_companion(register))
                && matches!(register.reg, Reg::One(..) | Reg::None)
        }
        other => matches!(other, Operand::Imm(_)),
    };
    require!(
        old.flags.is_empty()
            && old.operands.iter().all(is_followed)
            && !old.defines().meets(function.outline.reserved),
        "it cannot move"
    );
    check_kept(function, old, new)
}

fn check_kept(function: &Function, old: &Inst, new: &Inst) -> Result<(), Refusal> {
    let has_same_shape =
        (old.opcode, old.flags, old.operands.len()) == (new.opcode, new.flags, new.operands.len());
    require!(has_same_shape, "it is not the instruction that it was");
    for (was, is) in old
        .operands
        .iter()
        .zip(&new.operands)
        .filter(|(was, is)| was != is)
    {
        let (Operand::Reg(was), Operand::Reg(is)) = (was, is) else {
            return Err("an operand that is no register changed".into());
        };
        let (Reg::One(from, old_view), Reg::One(to, new_view)) = (was.reg, is.reg) else {
            return Err("a tuple or a special register was renamed".into());
        };
        require!(
            old_view == new_view && was.flags == is.flags,
            "an operand changed its kind"
        );
        require!(
            !old.is_ordered() && !old.is(InstFlags::PSEUDO),
            "its registers are fixed"
        );
        require!(
            !was.flags
                .intersects(RegFlags::TIED | RegFlags::EARLY_CLOBBER),
            "a tied operand was renamed"
        );
        let is_allowed = match was.is_implicit() {
            true => old.is_companion(was) && new.is_companion(is),
            false => {
                was.flags.contains(RegFlags::RENAMABLE)
                    && was
                        .class
                        .is_some_and(|class| function.isa.class(class).contains(to))
            }
        };
        require!(is_allowed, "{from:?} cannot become {to:?}");
        for ((_, other_was), (_, other_is)) in old.registers().zip(new.registers()) {
            let (met, meets) = (
                other_was.reg.physical().contains(from),
                other_is.reg.physical().contains(to),
            );
            let matters = other_is.is_def()
                && (is.is_def() || other_is.flags.contains(RegFlags::EARLY_CLOBBER));
            require!(
                !matters || met == meets,
                "two of its operands now meet or part"
            );
        }
    }
    Ok(())
}
