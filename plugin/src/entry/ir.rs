//! The IR pass's way in.

use crate::ffi::ir_pass::IrModule;
use crate::ffi::shim::DtIrModule;
use crate::memcpy;

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_pad_memcpy(host: &DtIrModule) -> bool {
    // SAFETY: the shim lends the module for this call.
    memcpy::run(&unsafe { IrModule::new(host) })
}
