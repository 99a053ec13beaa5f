//! What every pass needs to know about an IR function.

use super::shim::{self, DtText};
use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use std::borrow::Cow;
use std::marker::PhantomData;

/// An `llvm::Function` that outlives `'a`.
#[derive(Clone, Copy)]
pub struct IrFunction<'a>(LLVMValueRef, PhantomData<&'a ()>);

impl<'a> IrFunction<'a> {
    /// # Safety
    /// `function` must be an `llvm::Function` that outlives `'a`.
    pub unsafe fn new(function: LLVMValueRef) -> Self {
        IrFunction(function, PhantomData)
    }

    pub(super) fn raw(self) -> LLVMValueRef {
        self.0
    }

    pub fn name(self) -> Cow<'a, str> {
        let mut size = 0;
        // SAFETY: the function is alive, and owns its name.
        unsafe {
            let data = LLVMGetValueName2(self.0, &mut size);
            DtText { data, size }.read()
        }
    }

    /// Whether it has a built-in attribute, such as `optsize`.
    pub fn has_attribute(self, name: &str) -> bool {
        // SAFETY: the function is alive, and the name is passed with its length.
        unsafe {
            let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
            !LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind).is_null()
        }
    }

    /// The value of an attribute such as `"tune-cpu"="apple-m1"`.
    pub fn string_attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let (key, key_size) = (name.as_ptr().cast(), name.len() as u32);
        // SAFETY: the function is alive, and its context owns the attribute's text.
        unsafe {
            let found =
                LLVMGetStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, key, key_size);
            if found.is_null() {
                return None;
            }
            let mut size = 0;
            let data = LLVMGetStringAttributeValue(found, &mut size);
            Some(
                DtText {
                    data,
                    size: size as usize,
                }
                .read(),
            )
        }
    }

    pub fn set_string_attribute(self, name: &str, value: &str) {
        let (key, key_size) = (name.as_ptr().cast(), name.len() as u32);
        let (text, text_size) = (value.as_ptr().cast(), value.len() as u32);
        // SAFETY: the function is alive, and its context copies both strings.
        unsafe {
            let context = LLVMGetTypeContext(LLVMTypeOf(self.0));
            let attribute = LLVMCreateStringAttribute(context, key, key_size, text, text_size);
            LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute);
        }
    }

    pub fn warn(self, message: &str) {
        // SAFETY: the function is alive, and the shim does not keep the message.
        unsafe { shim::dt_warn(self.0.cast(), message.into()) }
    }

    /// Fails the compilation. In hosts that collect their errors it returns.
    pub fn error(self, message: &str) {
        // SAFETY: as for `warn`.
        unsafe { shim::dt_error(self.0.cast(), message.into()) }
    }
}

/// The user behind each use of a value.
///
/// # Safety
/// `value` must be alive, with its uses unchanged, while the iterator is. It must not be plain
/// constant data, for which LLVM keeps no uses.
pub(super) unsafe fn users(value: LLVMValueRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller vouches for the value.
    let mut next = unsafe { LLVMGetFirstUse(value) };
    std::iter::from_fn(move || {
        let current = Some(next).filter(|current| !current.is_null())?;
        // SAFETY: `current` is one of the uses that the caller vouches for.
        unsafe {
            next = LLVMGetNextUse(current);
            Some(LLVMGetUser(current))
        }
    })
}
