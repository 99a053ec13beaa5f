//! The machine passes' way in.

use crate::ffi::machine::MachineFunction;
use crate::ffi::shim::{self, DtFunction, DtMachinePass};
use crate::passes;
use dovetail_core::settings::Pass;
use std::ffi::c_void;

#[unsafe(no_mangle)]
unsafe extern "C" fn dovetail_run_machine_pass(
    pass: DtMachinePass,
    raw: *mut DtFunction,
    ir: *mut c_void,
) -> bool {
    let pass = match pass {
        shim::DT_PAIR_EARLY => Pass::PairEarly,
        shim::DT_RENAME => Pass::Rename,
        shim::DT_SLOT_ORDER => Pass::SlotOrder,
        shim::DT_DEDUPE => Pass::Dedupe,
        shim::DT_PAIR_LATE => Pass::PairLate,
        shim::DT_DILUTE => Pass::Dilute,
        _ => return false,
    };
    // SAFETY: the shim passes the function that it is running on, which outlives this call.
    passes::run(pass, &unsafe { MachineFunction::new(raw, ir) })
}
