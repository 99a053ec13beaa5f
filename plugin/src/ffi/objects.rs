//! Stack slots and constants: the questions and edits that inkwell lacks.

use super::ir::users;
use super::shim::{self, DtConstant};
use inkwell::types::{AsTypeRef, StructType};
use inkwell::values::{ArrayValue, AsValueRef, GlobalValue, InstructionValue, PointerValue};
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

pub fn as_alloca(pointer: PointerValue) -> Option<InstructionValue> {
    // SAFETY: the value is alive, and is wrapped only if it is of the right class.
    unsafe {
        let alloca = LLVMIsAAllocaInst(pointer.as_value_ref());
        (!alloca.is_null()).then(|| InstructionValue::new(alloca))
    }
}

pub fn as_global_variable(pointer: PointerValue) -> Option<GlobalValue> {
    // SAFETY: as for `as_alloca`.
    unsafe {
        let global = LLVMIsAGlobalVariable(pointer.as_value_ref());
        (!global.is_null()).then(|| GlobalValue::new(global))
    }
}

/// Changes an alloca in place, so that its name, metadata and debug records stay.
pub fn set_allocated_type(alloca: InstructionValue, new: StructType) {
    // SAFETY: both are alive, and the class is tested.
    unsafe {
        let alloca = LLVMIsAAllocaInst(alloca.as_value_ref());
        assert!(!alloca.is_null());
        shim::dt_set_allocated_type(alloca.cast(), new.as_type_ref().cast());
    }
}

pub fn calls_using(alloca: InstructionValue) -> Vec<InstructionValue> {
    // SAFETY: the alloca is alive, nothing changes during the walk, and only calls are wrapped.
    unsafe {
        let calls = users(alloca.as_value_ref()).filter(|user| !LLVMIsACallInst(*user).is_null());
        calls.map(|call| InstructionValue::new(call)).collect()
    }
}

pub fn clear_metadata(instruction: InstructionValue, kind: u32) {
    // SAFETY: the instruction is alive, and null is how the C API removes an attachment.
    unsafe { LLVMSetMetadata(instruction.as_value_ref(), kind, std::ptr::null_mut()) }
}

pub fn describe_constant(global: GlobalValue) -> DtConstant {
    // SAFETY: the global is alive, and the shim tests its class.
    unsafe { shim::dt_describe_constant(global.as_value_ref().cast()) }
}

/// The initialiser as it lies in memory, unless it holds an address.
pub fn constant_bytes(global: GlobalValue, length: u32) -> Option<Vec<u8>> {
    // SAFETY: the global is alive. The shim gives null, an array of zeros or an array of data.
    unsafe {
        let array: LLVMValueRef = shim::dt_constant_bytes(global.as_value_ref().cast()).cast();
        if array.is_null() {
            None
        } else if LLVMIsNull(array) != 0 {
            Some(vec![0; length as usize])
        } else {
            ArrayValue::new(array).as_const_string().map(<[u8]>::to_vec)
        }
    }
}

pub fn count_uses(global: GlobalValue) -> usize {
    // SAFETY: the global is alive, and nothing changes during the walk.
    unsafe { users(global.as_value_ref()).count() }
}

/// Deletes an unused global. Its heir takes its name, its linkage and its debug information.
///
/// No copy of `global` may be used afterwards.
pub fn retire(global: GlobalValue, heir: Option<GlobalValue>) {
    assert_eq!(count_uses(global), 0);
    let old = global.as_value_ref();
    // SAFETY: no instruction or constant refers to `global`, and each entry is read within the count.
    unsafe {
        if let Some(heir) = heir {
            let new = heir.as_value_ref();
            let mut count = 0;
            let entries = LLVMGlobalCopyAllMetadata(old, &mut count);
            for index in 0..count as u32 {
                let kind = LLVMValueMetadataEntriesGetKind(entries, index);
                let node = LLVMValueMetadataEntriesGetMetadata(entries, index);
                shim::dt_add_metadata(new.cast(), kind, node.cast());
            }
            LLVMDisposeValueMetadataEntries(entries);
            // Debug records that hold the address are not uses.
            LLVMReplaceAllUsesWith(old, new);
            heir.set_linkage(global.get_linkage());
            let name = global.get_name().to_owned();
            global.set_name("");
            LLVMSetValueName2(new, name.as_ptr(), name.count_bytes());
        }
        global.delete();
    }
}
