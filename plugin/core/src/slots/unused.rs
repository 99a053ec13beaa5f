//! Locals that nothing reads or takes the address of. Instruction selection can forward all their
//! contents, and LLVM still makes room for them, and may store to them: in a leaf, that may be the
//! only reason for a frame.

use crate::machine::{Frame, Function, InstId, ObjectFlags, Op, Operand, Place};

/// Locals that can go, with all the stores to them.
pub struct Unused {
    pub locals: Vec<u32>,
    pub stores: Vec<InstId>,
}

/// Whether something other than an instruction may name a local: a stack map, a table of exception
/// handlers, or the layout of tagged objects.
fn has_hidden_references(function: &Function) -> bool {
    function.frame().has_stack_map
        || function.outline.has_funclets
        || function.host.has_attribute("sanitize_memtag")
}

/// `named` tells by object whether anything but a store names it. It is asked only if there are locals.
pub fn unread_locals(frame: &Frame, named: impl FnOnce() -> Vec<bool>) -> Vec<u32> {
    let is_local = |object: &u32| {
        let object = &frame.objects[*object as usize];
        object.flags == ObjectFlags::FROM_ALLOCA && object.size > 0
    };
    // LLVM would go on realigning the stack for a local that is gone.
    if frame.is_realigned {
        return Vec::new();
    }
    let mut locals: Vec<_> = (0..frame.objects.len() as u32).filter(is_local).collect();
    if !locals.is_empty() {
        let is_named = named();
        locals.retain(|local| !is_named[*local as usize] && frame.protector != Some(*local));
    }
    locals
}

/// Those of the unread locals whose stores, if any, are plain ones within their bounds.
pub fn plan_removal(function: &Function, mut locals: Vec<u32>) -> Option<Unused> {
    (!has_hidden_references(function)).then_some(())?;
    let mut stores = Vec::new();
    for inst in function
        .block_ids()
        .flat_map(|id| &function.block(id).insts)
    {
        locals.retain(|&local| {
            if !inst.operands.contains(&Operand::FrameIndex(local as i32)) {
                return true;
            }
            stores.push((local, inst.id));
            let room = function.frame().objects[local as usize].size as i64;
            matches!(function.target.decode(inst), Some(Op::Access(store))
                if store.is_store
                    && store.base == Place::Slot(local as i32)
                    && (0..=room - store.bytes()).contains(&store.offset))
        });
    }
    stores.retain(|(local, _)| locals.contains(local));
    let stores = stores.into_iter().map(|(_, store)| store).collect();
    (!locals.is_empty()).then_some(Unused { locals, stores })
}
