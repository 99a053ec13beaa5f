//! `dovetail-rename`: new registers for live ranges, chosen to save bytes.
//!
//! LLVM's allocator minimises spills, and hardly weighs which register a value gets. This pass keeps
//! its spills and its ranges, and colours them again: for short encodings, for moves that vanish and
//! for a cheaper prologue. It adds no instruction and moves none. docs/renaming.md has the method.

mod problem;
mod ranges;
mod search;

use crate::analysis::liveness::Liveness;
use crate::machine::{
    BlockId, Function, Inst, InstFlags, Loc, Operand, Reg, RegFlags, RegOperand, RegSet, Stage,
};
use crate::target::prices::{BYTE, Price};
use problem::Problem;
use ranges::Ranges;

/// The same instructions in the same order, with other registers, and without some moves.
#[derive(Clone, Debug)]
pub struct Renaming {
    /// One for each block.
    pub blocks: Vec<RenamedBlock>,
    /// In bytes, as modelled.
    pub saving: u32,
}

#[derive(Clone, Debug, Default)]
pub struct RenamedBlock {
    /// By rising position: the instruction's new form, or `None` where it is erased.
    pub changes: Vec<(usize, Option<Inst>)>,
    /// The new list of live-in registers, and those whose entry is written anew.
    pub live_in: RegSet,
    pub relisted: RegSet,
}

impl RenamedBlock {
    /// Each old instruction, with what becomes of it.
    pub fn pairs<'a>(
        &'a self,
        old: &'a [Inst],
    ) -> impl Iterator<Item = (&'a Inst, Option<&'a Inst>)> {
        let mut changes = self.changes.iter().peekable();
        old.iter().enumerate().map(move |(position, inst)| {
            match changes.next_if(|(at, _)| *at == position) {
                Some((_, new)) => (inst, new.as_ref()),
                None => (inst, Some(inst)),
            }
        })
    }
}

/// Where all instructions are of one size, the gain is in copies that vanish, and most cannot.
pub fn is_worth_planning(function: &Function, copies: impl FnOnce() -> Vec<[Operand; 2]>) -> bool {
    let is_free = |end: &RegOperand| end.flags.contains(RegFlags::RENAMABLE);
    // The allocator gave it such a register because it crosses a call, which an argument's does not survive.
    let is_saved = |end: &RegOperand| end.reg.physical().meets(function.outline.callee_saved);
    let may_join =
        |end: &RegOperand, other: &RegOperand| is_free(end) && (is_free(other) || !is_saved(end));
    let may_vanish = |ends: &[Operand; 2]| match ends {
        [
            Operand::Reg(to),
            Operand::Reg(
                from @ RegOperand {
                    reg: Reg::One(..), ..
                },
            ),
        ] => may_join(to, from) || may_join(from, to),
        _ => false,
    };
    function.target.uniform_size().is_none() || copies().iter().any(may_vanish)
}

pub fn plan(function: &Function) -> Option<Renaming> {
    let (outline, restrictions) = (&function.outline, function.restrictions());
    if restrictions.is_frozen || outline.has_funclets || outline.is_reentered {
        return None;
    }
    let policy = function.target.policy(function)?;
    let liveness = Liveness::of(function);
    let mut assignable = policy.assignable - outline.reserved - restrictions.withheld;
    if function.stage == Stage::Final {
        assignable -= outline.callee_saved - outline.saved;
    }
    let mut fixed = restrictions.withheld;
    if policy.compact.is_empty() {
        fixed |= RegSet::ALL - banks_with_moves(function);
    }
    let mut ranges = Ranges::of(function, &liveness, assignable, fixed);
    if function.stage == Stage::FrameIndices && !function.host.has_attribute("minsize") {
        keep_early_exits_frameless(function, &mut ranges);
    }
    let problem = Problem::new(function, &liveness, &ranges, policy)?;
    let (register, mut saving) = search::search(&problem);
    if saving <= 0 {
        return None;
    }
    let moved = ranges
        .ranges
        .iter()
        .zip(&register)
        .filter(|(range, to)| range.home != **to);
    let mut touched = RegSet::EMPTY;
    for (range, to) in moved {
        touched |= RegSet::of(range.home) | RegSet::of(*to);
        saving += problem.unrest(range);
    }
    let mut blocks: Vec<_> = function
        .block_ids()
        .map(|block| renamed(function, &ranges, &register, block, touched))
        .collect();
    erase_moves_in_place(function, &ranges, &mut blocks);
    Some(Renaming {
        blocks,
        saving: (saving as Price / BYTE) as u32,
    })
}

fn banks_with_moves(function: &Function) -> RegSet {
    let insts = (function.block_ids()).flat_map(|block| &function.block(block).insts);
    let moves = insts.filter_map(|inst| function.target.as_move(inst));
    moves.fold(RegSet::EMPTY, |banks, found| {
        banks | found.to.bank().registers()
    })
}

/// LLVM gives a path that needs no frame no prologue. One callee-saved register on it would end that.
fn keep_early_exits_frameless(function: &Function, ranges: &mut Ranges) {
    let callee_saved = function.outline.callee_saved;
    let needs_frame = |inst: &Inst| {
        inst.is(InstFlags::CALL) && !inst.is(InstFlags::RETURN)
            || inst.operands.iter().any(|operand| match operand {
                Operand::Reg(named) => {
                    !inst.is(InstFlags::RETURN) && named.reg.physical().meets(callee_saved)
                }
                other => matches!(other, Operand::FrameIndex(_)),
            })
    };
    let mut is_reached = vec![false; function.outline.blocks.len()];
    let (mut pending, mut frameless) = (vec![BlockId::ENTRY], Vec::new());
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true)
            && !function.block(block).insts.iter().any(needs_frame)
        {
            frameless.push(block);
            pending.extend(function.successors(block));
        }
    }
    let exits_early = frameless
        .iter()
        .any(|block| function.outline_of(*block).returns);
    if !exits_early || frameless.len() == is_reached.len() {
        return;
    }
    for block in frameless {
        for (position, inst) in function.block(block).insts.iter().enumerate() {
            for (operand, _) in inst.registers() {
                if let Some(range) = ranges.at(block, (position, operand)) {
                    let range = &mut ranges.ranges[range as usize];
                    range.allowed -= callee_saved - RegSet::of(range.home);
                }
            }
        }
    }
}

fn renamed(
    function: &Function,
    ranges: &Ranges,
    register: &[Loc],
    block: BlockId,
    touched: RegSet,
) -> RenamedBlock {
    let mut changes = Vec::new();
    for (position, inst) in function.block(block).insts.iter().enumerate() {
        let mut new: Option<Inst> = None;
        for (index, operand) in inst.registers() {
            if let (Reg::One(old, view), Some(range)) =
                (operand.reg, ranges.at(block, (position, index)))
                && register[range as usize] != old
                && let Operand::Reg(changed) =
                    &mut new.get_or_insert_with(|| inst.clone()).operands[index]
            {
                changed.reg = Reg::One(register[range as usize], view);
            }
        }
        changes.extend(new.map(|new| (position, Some(new))));
    }
    let listed = function.outline_of(block).live_in;
    let (mut live_in, mut relisted) = (listed, RegSet::EMPTY);
    if block != BlockId::ENTRY {
        let entering = ranges.entering(block).iter().map(|range| {
            (
                ranges.ranges[*range as usize].home,
                register[*range as usize],
            )
        });
        // A hidden operand may read a register that nothing has written. LLVM must not hear of it.
        let entering = entering.filter(|(home, _)| listed.contains(*home));
        // The unwinder sets the registers that it does not restore, whether they are read or not.
        let given = match function.outline_of(block).is_landing_pad {
            true => listed - function.target.restored_by_unwinding(),
            false => RegSet::EMPTY,
        };
        live_in = (listed - touched)
            | given
            | entering.clone().map(|(_, to)| to).collect::<RegSet>() & touched;
        let arrivals = entering.filter(|(home, to)| home != to).map(|(_, to)| to);
        relisted = arrivals.collect::<RegSet>() | (listed - live_in) | (live_in - listed);
    }
    RenamedBlock {
        changes,
        live_in,
        relisted,
    }
}

fn erase_moves_in_place(function: &Function, ranges: &Ranges, blocks: &mut [RenamedBlock]) {
    for &(block, position) in &ranges.moves {
        let changes = &mut blocks[block.index()].changes;
        if let Ok(index) = changes.binary_search_by_key(&position, |(at, _)| *at) {
            let as_move = |new: &mut Inst| function.target.as_move(new);
            changes[index]
                .1
                .take_if(|new| as_move(new).is_some_and(|found| found.to == found.from));
        }
    }
}
