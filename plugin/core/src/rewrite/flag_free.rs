//! An instruction moves to where the condition flags are dead. Most 16-bit arithmetic sets them, so
//! between a compare and its branch only the 32-bit forms fit.

use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{Function, Inst, Op, Operand, Reg, RegFlags, Stage};
use crate::window::{Context, Effect, Kind, Miss, Transaction, Window};

const FLAG_FREE: Kind = Kind {
    name: "flag-free",
    remark: "Narrowed",
    message: "moved an instruction to where its 16-bit form may set the flags",
};

pub struct FlagFree;

impl Rewrite for FlagFree {
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final && function.target.uniform_size().is_none()
    }

    /// A skim shows neither flags nor arithmetic, so this reads the block itself.
    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        let (function, target) = (survey.function, survey.function.target);
        let mut are_live = false;
        function.block(survey.block).insts.iter().any(|inst| {
            are_live |= inst.writes_flags() || function.outline_of(survey.block).flags_live_in;
            are_live && target.size(inst, false) < target.size(inst, true)
        })
    }

    fn run(&self, search: &mut Search) {
        // A move can shift the positions behind it either way, but what it misses the next round finds.
        for position in 0..search.nodes().len() {
            if position < search.nodes().len()
                && is_movable(search, position)
                && search.size_at(position, false) < search.size_at(position, true)
            {
                let mut places = places_without_flags(search, position).into_iter().flatten();
                places.any(|place| search.commit(|tx| relocate(tx, position, place)).is_ok());
            }
        }
    }
}

/// Whether it is a function of its operands, and those are registers that Dovetail follows.
fn is_pure(inst: &Inst) -> bool {
    let is_followed = |operand: &Operand| match operand {
        Operand::Reg(register) => {
            !register
                .flags
                .intersects(RegFlags::IMPLICIT | RegFlags::UNDEF)
                && matches!(register.reg, Reg::One(..) | Reg::None)
        }
        other => matches!(other, Operand::Imm(_)),
    };
    inst.flags.is_empty() && inst.operands.iter().all(is_followed)
}

fn is_movable(window: &Window, position: usize) -> bool {
    match window.fixed_at(position) {
        Some(fixed) => {
            let is_withheld =
                |inst: &Inst| (inst.reads() | inst.defines()).meets(window.policy().withheld);
            fixed.effect == Effect::None
                && is_pure(window.inst(fixed.step))
                && !is_withheld(window.inst(fixed.step))
        }
        None => matches!(window.nodes()[position].op(), Some(Op::Add { .. })),
    }
}

/// The nearest positions of the same block, above and below, that the node could have with the flags
/// dead. Both are `None` if they are dead where it is.
fn places_without_flags(window: &Window, position: usize) -> [Option<usize>; 2] {
    let mut are_live_before = vec![window.are_flags_live_before(); window.nodes().len() + 1];
    for (at, are_live_after) in window.flag_liveness() {
        are_live_before[at + 1] = are_live_after;
    }
    let can_cross = |at: &usize| {
        window
            .fixed_at(*at)
            .is_none_or(|fixed| fixed.effect != Effect::Gap && !fixed.is_terminator)
    };
    let above = (0..position)
        .rev()
        .take_while(can_cross)
        .find(|at| !are_live_before[*at]);
    let below = (position + 1..window.nodes().len())
        .take_while(can_cross)
        .find(|at| !are_live_before[at + 1]);
    [above, below].map(|place| place.filter(|_| are_live_before[position]))
}

fn relocate(tx: &mut Transaction, position: usize, place: usize) -> Result<(), Miss> {
    let step = tx.step_at(position);
    let node = tx.remove(position);
    tx.insert(place, node);
    let techniques = tx.settle()?;
    tx.record(step, &FLAG_FREE, techniques);
    Ok(())
}
