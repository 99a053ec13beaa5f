//! Memory operands that may hold on one path only.
//!
//! LLVM's if-conversion keeps once what both arms of a branch begin or end with, and with the memory
//! operands of one arm. The other may have had another object, another type or no alignment. Such an
//! access bears no mark, but it stands in a block with predicated code.

use crate::machine::{
    BlockId, Function, Inst, InstFlags, InstId, Memory, MemoryId, Object, Op, Operand,
};

/// Those that must be forgotten, each with its instruction.
pub fn doubtful_memory(function: &Function) -> Vec<(BlockId, InstId, MemoryId)> {
    if !function.target.predicates_branch_arms() {
        return Vec::new();
    }
    let is_predicated = |inst: &Inst| inst.is(InstFlags::BUNDLE) && inst.reads_flags();
    let is_converted = |block| function.block(block).insts.iter().any(is_predicated);
    let converted: Vec<_> = function.block_ids().map(is_converted).collect();
    let mut is_suspect = converted.clone();
    // Tail merging may since have cut such a block in two.
    for head in function.block_ids() {
        if let &[tail] = function.successors(head)
            && function.predecessors(tail).len() > 1
            && !function.outline_of(head).returns
        {
            is_suspect[head.index()] |= converted[tail.index()];
            is_suspect[tail.index()] |= converted[head.index()];
        }
    }
    let mut found = Vec::new();
    for block in function.block_ids().filter(|one| is_suspect[one.index()]) {
        for inst in &function.block(block).insts {
            if inst.accesses_memory() && !inst.is_ordered() && !is_fixed(function, inst) {
                let doubtful = inst.memory.iter().filter(|memory| is_doubtful(memory));
                found.extend(doubtful.map(|memory| (block, inst.id, memory.id)));
            }
        }
    }
    found
}

/// A spill slot must stay known: no access to an unknown object is taken to reach it. An unknown
/// object is in doubt too, since the shim tells objects only to the passes that ask about aliases.
fn is_doubtful(memory: &Memory) -> bool {
    !matches!(memory.object, Object::SpillSlot(_))
}

/// Whether its address is the same on every path.
fn is_fixed(function: &Function, inst: &Inst) -> bool {
    match function.target.decode(inst) {
        Some(Op::Access(access)) => access.base.is_in(function.stack_registers),
        _ => (inst.operands.iter()).any(|operand| matches!(operand, Operand::PoolEntry { .. })),
    }
}
