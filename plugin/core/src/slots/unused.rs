//! Locals that no instruction names. Instruction selection can forward all their contents, and LLVM
//! still makes room for them: in a leaf, that may be the only reason for a frame.

use crate::machine::{Frame, Function, ObjectFlags};

/// Whether something other than an instruction may name a local: a stack map, a table of exception
/// handlers, or the layout of tagged objects.
pub fn has_hidden_references(function: &Function) -> bool {
    function.frame().has_stack_map
        || function.outline.has_funclets
        || function.host.has_attribute("sanitize_memtag")
}

/// `named` tells by object whether an instruction names it. It is asked only if there are locals.
pub fn unused_locals(frame: &Frame, named: impl FnOnce() -> Vec<bool>) -> Vec<u32> {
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
