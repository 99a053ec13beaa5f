//! Keeps LLVM's last copy propagation on AArch64 from dropping a move that clears a register's top half.
//!
//! At `-O3`, LLVM makes a move of a load that reads what was just stored, and forgets that the load
//! defined the whole register. Our passes bring more loads and stores to one base.

use super::Run;
use dovetail_core::analysis::liveness::Liveness;
use dovetail_core::machine::{
    Function, Inst, Op, Operand, Place, Reg, RegFlags, RegOperand, SkimmedInst, Stage, View, Width,
};

/// Has each such move say that it defines the whole register.
pub fn show_zero_extensions(run: &Run) -> bool {
    let machine = run.machine;
    let planned = run.planning(|| {
        let function = Function::new(machine.target(), machine, Stage::Final);
        let has_move = |block: &_| function.skim(*block).insts.iter().any(is_word_move);
        let blocks: Vec<_> = function.block_ids().filter(has_move).collect();
        blocks.first()?;
        let (liveness, mut whole) = (Liveness::of(&function), Vec::new());
        for block in blocks {
            liveness.walk(&function, block, |position, after| {
                let inst = &function.block(block).insts[position];
                if let Some(Op::Copy {
                    to: Place::Reg(to),
                    view: View::W,
                    ..
                }) = function.target.decode(inst)
                    && !after.fits(to, Width::UpTo4)
                    && !inst
                        .registers()
                        .any(|(_, operand)| operand.is_def() && operand.is_implicit())
                {
                    whole.push((block, with_definition(inst, Reg::One(to, View::X))));
                }
            });
        }
        Some(whole)
    });
    let whole = planned.flatten().unwrap_or_default();
    for (block, inst) in &whole {
        machine.insert(*block, Some(inst.id), inst);
        machine.erase(inst.id);
    }
    !whole.is_empty()
}

fn is_word_move(inst: &SkimmedInst) -> bool {
    matches!(
        inst,
        SkimmedInst::Op {
            op: Op::Copy { view: View::W, .. },
            ..
        }
    )
}

fn with_definition(inst: &Inst, reg: Reg) -> Inst {
    let mut inst = inst.clone();
    inst.operands.push(Operand::Reg(RegOperand {
        reg,
        flags: RegFlags::DEF | RegFlags::IMPLICIT,
        class: None,
    }));
    inst
}
