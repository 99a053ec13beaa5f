//! Proves that a new slot order only renames slots, and that a local which goes was not read.

use super::{Refusal, require};
use crate::machine::{Function, Memory, MemoryId, Object, ObjectFlags, Op, Operand, Place};
use crate::slots::Unused;

/// `new_index` must permute spill slots that nothing outside the code refers to.
pub fn check_slot_order(function: &Function, new_index: &[u32]) -> Result<(), Refusal> {
    let frame = function.frame();
    let mut sorted = new_index.to_vec();
    sorted.sort_unstable();
    require!(
        sorted.into_iter().eq(0..frame.objects.len() as u32),
        "the order is no permutation"
    );
    for (old, &new) in (0..).zip(new_index) {
        require!(
            old == new || frame.may_reorder(old),
            "frame object {old} may not move"
        );
    }
    Ok(())
}

/// Each object must be a plain local that nothing refers to but the stores, which write nothing else.
pub fn check_unused(function: &Function, unused: &Unused) -> Result<(), Refusal> {
    let (frame, objects) = (function.frame(), &unused.locals);
    require!(
        !frame.has_stack_map
            && !function.outline.has_funclets
            && !function.host.has_attribute("sanitize_memtag"),
        "a table may name the locals"
    );
    for &object in objects {
        let flags = frame
            .objects
            .get(object as usize)
            .map(|object| object.flags);
        require!(
            flags == Some(ObjectFlags::FROM_ALLOCA) && frame.protector != Some(object),
            "frame object {object} is no plain local"
        );
    }
    for inst in function
        .block_ids()
        .flat_map(|block| &function.block(block).insts)
    {
        let name = || function.isa.name(inst.opcode);
        if !unused.stores.contains(&inst.id) {
            let names_one =
                |object: &u32| inst.operands.contains(&Operand::FrameIndex(*object as i32));
            require!(!objects.iter().any(names_one), "{} uses the local", name());
            continue;
        }
        let only_fills = |object: &u32| match function.target.decode(inst) {
            Some(Op::Access(access)) => {
                let end = access.offset + access.bytes();
                access.is_store
                    && access.update.is_none()
                    && access.base == Place::Slot(*object as i32)
                    && access.offset >= 0
                    && end as u64 <= frame.objects[*object as usize].size
            }
            _ => false,
        };
        require!(
            objects.iter().any(only_fills),
            "{} does more than fill a local",
            name()
        );
    }
    Ok(())
}

/// `after` must be `before` with every mention of a slot renamed, and with nothing else changed.
/// All of `before` must have been described ahead of the edit.
pub fn check_renumbered(
    before: &Function,
    after: &Function,
    new_index: &[u32],
) -> Result<(), Refusal> {
    for (object, new) in before.frame().objects.iter().zip(new_index) {
        require!(
            after.frame().objects[*new as usize] == *object,
            "frame object {new} has the wrong shape"
        );
    }
    let operand = |operand: &Operand| match *operand {
        Operand::FrameIndex(old) if old >= 0 => Operand::FrameIndex(new_index[old as usize] as i32),
        other => other,
    };
    let without_id = |memory: &Memory| Memory {
        id: MemoryId(0),
        ..*memory
    };
    let memory = |memory: &Memory| match memory.object {
        Object::SpillSlot(old) => Memory {
            object: Object::SpillSlot(new_index[old as usize]),
            ..without_id(memory)
        },
        _ => without_id(memory),
    };
    for block in before.block_ids() {
        let (old, new) = (&before.block(block).insts, &after.block(block).insts);
        let is_renamed = old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| {
                old.opcode == new.opcode
                    && old
                        .operands
                        .iter()
                        .map(operand)
                        .eq(new.operands.iter().copied())
                    && old
                        .memory
                        .iter()
                        .map(memory)
                        .eq(new.memory.iter().map(without_id))
            });
        require!(
            is_renamed,
            "block {} does not use the slots that it should",
            block.0
        );
    }
    Ok(())
}
