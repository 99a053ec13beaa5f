//! The module that an IR pass is given: its target, and where its remarks go.

use super::ir::IrFunction;
use super::shim::{self, DtIrModule, DtRemarkPart, DtText};
use inkwell::module::Module;
use inkwell::targets::TargetData;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use std::borrow::Cow;
use std::mem::ManuallyDrop;

pub struct IrModule<'a> {
    /// The host owns it.
    pub module: ManuallyDrop<Module<'a>>,
    pub layout: TargetData,
    host: &'a DtIrModule,
}

/// A piece of a remark's text, and its key in an optimisation record.
pub type RemarkPart = (&'static str, String);

impl<'a> IrModule<'a> {
    /// # Safety
    /// `host` must be what the shim lends to a pass, for as long as the result lives.
    pub unsafe fn new(host: &'a DtIrModule) -> Self {
        // SAFETY: the caller vouches for the module, and it is never dropped here.
        let module = ManuallyDrop::new(unsafe { Module::new(host.module.cast()) });
        let layout = TargetData::create(&module.get_data_layout().as_str().to_string_lossy());
        IrModule {
            module,
            layout,
            host,
        }
    }

    /// LLVM's name for the architecture, such as `thumbeb`.
    pub fn architecture(&self) -> Cow<'a, str> {
        // SAFETY: the name is one of LLVM's static strings.
        unsafe { self.host.architecture.read() }
    }

    pub fn is_darwin(&self) -> bool {
        self.host.is_darwin
    }

    pub fn is_position_independent(&self) -> bool {
        self.host.is_position_independent
    }

    /// Those of `features` that the function is compiled with, whether named or implied.
    pub fn features<'n>(&self, function: FunctionValue<'a>, features: &[&'n str]) -> Vec<&'n str> {
        let names: Vec<DtText> = features.iter().map(|&name| name.into()).collect();
        let mut present = vec![false; names.len()];
        let function = function.as_value_ref().cast();
        // SAFETY: the function is alive, and both arrays have the length that is passed.
        unsafe { shim::dt_features(function, names.as_ptr(), present.as_mut_ptr(), names.len()) };
        let answers = features.iter().zip(present);
        (answers.filter_map(|(name, present)| present.then_some(*name))).collect()
    }

    pub fn remark(&self, at: InstructionValue<'a>, passed: bool, name: &str, parts: &[RemarkPart]) {
        let to_c = |(key, text): &RemarkPart| DtRemarkPart {
            key: (*key).into(),
            text: text.as_str().into(),
        };
        let parts: Vec<_> = parts.iter().map(to_c).collect();
        let (at, name) = (at.as_value_ref().cast(), name.into());
        // SAFETY: the instruction is in this module, and the shim keeps none of the strings.
        unsafe { shim::dt_ir_remark(self.host, at, passed, name, parts.as_ptr(), parts.len()) }
    }
}

impl<'a> From<FunctionValue<'a>> for IrFunction<'a> {
    fn from(function: FunctionValue<'a>) -> Self {
        // SAFETY: no pass deletes a function.
        unsafe { IrFunction::new(function.as_value_ref()) }
    }
}
