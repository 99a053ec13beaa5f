//! Marks that may hold on one path only.
//!
//! LLVM's if-conversion keeps once what both arms of a branch begin or end with, and with the marks
//! of one arm. The other may have had another object, another type or no alignment, or have been
//! volatile. It may have needed a register that this one calls undefined. Such an instruction bears
//! no sign, but its block does: it has predicated code, or, if the arms were wholly alike, the flags
//! that the branch would have read.
//!
//! Branch folding does the same on every target, where both arms begin with arithmetic, or with a load
//! that is invariant in one of them.

use super::liveness::Effect;
use super::trace::are_flags_live_out;
use crate::machine::{
    BlockId, Function, Inst, InstFlags, InstId, Memory, MemoryFlags, MemoryId, Object, ObjectFlags,
    Op, Operand, RegFlags, RegSet,
};
use crate::target::Restrictions;
use std::cell::LazyCell;

/// In a frame of up to so many bytes, every kind of access reaches every slot from SP or FP.
const NEAR_FRAME: u64 = 128;

#[derive(Default)]
pub struct Doubts {
    /// The memory operands that must be forgotten, each with its instruction.
    pub memory: Vec<(BlockId, InstId, MemoryId)>,
    /// The accesses that may be of a spill slot on one path, which an unknown object never is.
    pub may_be_spills: Vec<(BlockId, InstId)>,
    /// For the sake of registers that may be live where LLVM does not say so.
    pub restrictions: Restrictions,
}

impl Doubts {
    /// `marked` has the blocks with an invariant load or an undefined operand.
    pub fn of(function: &Function, marked: &[BlockId]) -> Doubts {
        let mut doubts = Doubts::default();
        let is_suspect = match function.target.predicates_branch_arms(function) {
            true => suspect_blocks(function),
            false => Vec::new(),
        };
        let is_suspect = |block: &BlockId| is_suspect.get(block.index()) == Some(&true);
        let has_far_spills = LazyCell::new(|| has_far_spills(function));
        for block in function.block_ids().filter(is_suspect) {
            for inst in &function.block(block).insts {
                doubts.add_memory(function, block, inst, *has_far_spills, |one| {
                    is_doubtful(function, inst, one)
                });
                // Even new kill flags would be untrue, and an edit could hide the signs from the next pass.
                doubts.restrictions.is_frozen |= !undefined_sources(inst).is_empty();
            }
        }
        // Tail merging turns the mark into a definition, in each block that leads to the tail.
        let leads_to_suspect = |block: &BlockId| {
            is_suspect(block) || function.successors(*block).iter().any(is_suspect)
        };
        let leading = function.block_ids().filter(leads_to_suspect);
        doubts.restrictions.is_frozen |= (leading.flat_map(|block| &function.block(block).insts))
            .any(|inst| {
                inst.is(InstFlags::META) && function.isa.name(inst.opcode) == "IMPLICIT_DEF"
            });
        let is_invariant = |one: &Memory| {
            one.flags.contains(MemoryFlags::INVARIANT) && one.object != Object::Constant
        };
        let never_hoisted =
            InstFlags::STORES | InstFlags::CALL | InstFlags::TERMINATOR | InstFlags::META;
        for &block in marked.iter().filter(|one| !is_suspect(one)) {
            for inst in &function.block(block).insts {
                doubts.add_memory(function, block, inst, false, is_invariant);
                if function.successors(block).len() > 1 && !inst.is(never_hoisted) {
                    doubts.restrictions.withheld |= undefined_sources(inst);
                }
            }
        }
        doubts
    }

    fn add_memory(
        &mut self,
        function: &Function,
        block: BlockId,
        inst: &Inst,
        has_far_spills: bool,
        is_doubtful: impl Fn(&Memory) -> bool,
    ) {
        if inst.accesses_memory() && !inst.is_ordered() && !is_fixed(function, inst) {
            for memory in inst.memory.iter().filter(|one| is_doubtful(one)) {
                match matches!(memory.object, Object::SpillSlot(_)) || has_far_spills {
                    true => self.may_be_spills.push((block, inst.id)),
                    false => self.memory.push((block, inst.id, memory.id)),
                }
            }
        }
    }
}

/// Whether a spill may go through a scratch base, and so look like any other access.
fn has_far_spills(function: &Function) -> bool {
    let frame = function.frame();
    let objects =
        || (frame.objects.iter()).filter(|object| !object.flags.contains(ObjectFlags::DEAD));
    let sizes = objects().map(|object| object.size.next_multiple_of(object.align));
    objects().any(|object| object.flags.contains(ObjectFlags::SPILL))
        && frame.outgoing_arguments_size + sizes.sum::<u64>() > NEAR_FRAME
}

/// A prologue pushes undefined registers only to make room.
fn undefined_sources(inst: &Inst) -> RegSet {
    let operands = inst.registers().filter(|(_, operand)| {
        operand.flags & (RegFlags::UNDEF | RegFlags::DEF) == RegFlags::UNDEF
            && !inst.is(InstFlags::FRAME_SETUP)
    });
    operands
        .flat_map(|(_, operand)| operand.reg.physical())
        .collect()
}

fn may_be_converted(function: &Function, block: BlockId) -> bool {
    // Under `minsize` arithmetic is narrow already, and sets flags for nobody. But there tail merging
    // joins equal arms first, unless inline assembly stops it.
    let is_narrowed = || function.host.has_attribute("minsize");
    let mut are_flags_live = are_flags_live_out(function, block);
    for inst in function.block(block).insts.iter().rev() {
        let effect = Effect::of(inst);
        let tests_in_vain = effect.writes_flags
            && !are_flags_live
            && !inst.is(InstFlags::CALL | InstFlags::TERMINATOR)
            && (effect.writes.is_empty() || !is_narrowed());
        let is_predicated = inst.is(InstFlags::BUNDLE) && inst.reads_flags();
        if tests_in_vain || is_predicated || inst.is(InstFlags::INLINE_ASM) {
            return true;
        }
        are_flags_live = effect.reads.flags || are_flags_live && !effect.writes_flags;
    }
    function.outline_of(block).flags_live_in && !are_flags_live
}

/// By block: whether it may hold code that two arms shared.
fn suspect_blocks(function: &Function) -> Vec<bool> {
    let converted: Vec<_> = function
        .block_ids()
        .filter(|block| may_be_converted(function, *block))
        .collect();
    // Tail merging may since have cut such a block, and more than once.
    let is_cut = |head: BlockId, tail: BlockId| {
        function.successors(head) == [tail]
            && function.predecessors(tail).len() > 1
            && !function.outline_of(head).returns
    };
    let mut is_suspect = vec![false; function.outline.blocks.len()];
    for is_downward in [false, true] {
        let (mut is_seen, mut pending) = (vec![false; is_suspect.len()], converted.clone());
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_seen[block.index()], true) {
                continue;
            }
            is_suspect[block.index()] = true;
            let (above, below) = (function.predecessors(block), function.successors(block));
            match is_downward {
                true => pending.extend(below.iter().filter(|tail| is_cut(block, **tail))),
                false => pending.extend(above.iter().filter(|head| is_cut(**head, block))),
            }
        }
    }
    is_suspect
}

/// A spill is in doubt only if it goes through a scratch base. An unknown object is in doubt too,
/// since the shim tells objects only to the passes that ask about aliases.
fn is_doubtful(function: &Function, inst: &Inst, memory: &Memory) -> bool {
    let frame_bases = function.stack_registers | function.outline.reserved;
    !matches!(memory.object, Object::SpillSlot(_)) || !inst.reads().meets(frame_bases)
}

/// Whether its address is the same on every path.
fn is_fixed(function: &Function, inst: &Inst) -> bool {
    match function.target.decode(inst) {
        Some(Op::Access(access)) => access.base.is_in(function.stack_registers),
        _ => (inst.operands.iter()).any(|operand| matches!(operand, Operand::PoolEntry { .. })),
    }
}
