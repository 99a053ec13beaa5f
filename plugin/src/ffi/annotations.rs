//! Reads `__attribute__((annotate("…")))` on functions.
//!
//! Clang lists annotations in one array for the module, as `{ function, text, file, line, … }`.
//! Going from a function to its entries through its uses costs the same however long that array is.

use super::ir::{IrFunction, users};
use super::shim::DtText;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

impl IrFunction<'_> {
    pub fn annotations(self) -> Vec<String> {
        let function = self.raw();
        // SAFETY: the function and its users are alive and unchanged during the walk, and each
        // value's class is tested before it is read as one.
        unsafe {
            let module = LLVMGetGlobalParent(function);
            let list = LLVMGetNamedGlobal(module, c"llvm.global.annotations".as_ptr());
            if list.is_null() {
                return Vec::new();
            }
            let entries = LLVMGetInitializer(list);
            users(function)
                .filter(|&entry| !LLVMIsAConstantStruct(entry).is_null())
                .filter(|&entry| LLVMGetNumOperands(entry) > 1)
                .filter(|&entry| LLVMGetOperand(entry, 0) == function)
                .filter(|&entry| users(entry).any(|array| array == entries))
                .filter_map(|entry| c_string(LLVMGetOperand(entry, 1)))
                .collect()
        }
    }
}

/// # Safety
/// `global` must be a live value.
unsafe fn c_string(global: LLVMValueRef) -> Option<String> {
    // SAFETY: each value's class is tested before it is read as one.
    unsafe {
        if LLVMIsAGlobalVariable(global).is_null() {
            return None;
        }
        let array = LLVMIsAConstantDataArray(LLVMGetInitializer(global));
        if array.is_null() || LLVMIsConstantString(array) == 0 {
            return None;
        }
        let mut size = 0;
        let data = LLVMGetAsString(array, &mut size);
        let text = DtText { data, size }.read();
        Some(text.trim_end_matches('\0').to_owned())
    }
}
