//! One `llvm::MachineFunction`, as the shim lends it to one run of a machine pass.

mod describe;
mod edit;
mod layout;
mod tables;

use super::ir::IrFunction;
use super::shim::{self, DtFunction};
use super::slice;
use dovetail_core::machine::{BlockId, InstId, Isa, RegSet};
use dovetail_core::target::{Architecture, Target};
use std::cell::Cell;
use std::ffi::c_void;
use std::path::Path;
use std::ptr;
use tables::Tables;

/// Every id that its methods take must come from its own descriptions, and must not name an
/// erased instruction.
pub struct MachineFunction<'a> {
    raw: *mut DtFunction,
    tables: &'static Tables,
    /// The last call's mask, and what it preserves. Most calls have the same.
    last_mask: Cell<(*const u32, RegSet)>,
    pub ir: IrFunction<'a>,
}

impl MachineFunction<'_> {
    /// # Safety
    /// `raw` must be the function that a pass is running on, and `ir` its `llvm::Function`. Both
    /// must outlive the result.
    pub unsafe fn new(raw: *mut DtFunction, ir: *mut c_void) -> Self {
        // SAFETY: the caller vouches for both.
        let (ir, tables) = unsafe { (IrFunction::new(ir.cast()), Tables::of(raw)) };
        MachineFunction {
            raw,
            tables,
            last_mask: Cell::new((ptr::null(), RegSet::EMPTY)),
            ir,
        }
    }

    pub fn architecture(&self) -> Architecture {
        self.tables.architecture
    }

    pub fn target(&self) -> &'static dyn Target {
        &*self.tables.target
    }

    pub fn isa(&self) -> &'static Isa {
        self.target().isa()
    }

    /// `optnone`, or past `-opt-bisect-limit`.
    pub fn should_skip(&self) -> bool {
        // SAFETY: `raw` is valid for as long as `self` is.
        unsafe { shim::dt_should_skip(self.raw) }
    }

    pub fn wants_remarks(&self) -> bool {
        // SAFETY: `raw` is valid for as long as `self` is.
        unsafe { shim::dt_wants_remarks(self.raw) }
    }

    /// Whether the function's IR has one.
    pub fn has_volatile_access(&self) -> bool {
        // SAFETY: `raw` is valid for as long as `self` is.
        unsafe { shim::dt_has_volatile_access(self.raw) }
    }

    /// Those with an undefined operand, or an invariant load that is not of a literal or the GOT.
    pub fn marked_blocks(&self) -> Vec<BlockId> {
        // SAFETY: `raw` is valid, and the array is copied before the next call.
        unsafe { block_ids(shim::dt_marked_blocks(self.raw)) }
    }

    /// Whether code is generated at `-O3`.
    pub fn is_at_o3(&self) -> bool {
        // SAFETY: `raw` is valid for as long as `self` is.
        unsafe { shim::dt_is_at_o3(self.raw) }
    }

    /// `FILE:LINE:COLUMN`, if the instruction has a source line.
    pub fn source_location(&self, inst: InstId) -> Option<String> {
        // SAFETY: `raw` is valid, the id is live, and the module owns the file's name.
        let (place, file) = unsafe {
            let place = shim::dt_source_location(self.raw, inst.0);
            (place, place.file.read())
        };
        // Clang splits the path wherever it parts from the working folder's.
        let file = Path::new(&*file).file_name()?.display();
        (place.line != 0).then(|| format!("{file}:{}:{}", place.line, place.column))
    }

    /// Reports a change that was made, or one that was missed, at an instruction or the function.
    pub fn remark(&self, at: Option<InstId>, made: bool, name: &str, message: &str) {
        // SAFETY: `raw` is valid, the id is live, and the shim copies the strings.
        unsafe {
            shim::dt_remark(
                self.raw,
                inst_or_none(at),
                made,
                name.into(),
                message.into(),
            )
        }
    }
}

fn inst_or_none(inst: Option<InstId>) -> u32 {
    inst.map_or(shim::DT_NONE, |inst| inst.0)
}

/// # Safety
/// The shim must have lent the list, and not yet reused it.
unsafe fn block_ids(list: shim::DtBlockList) -> Vec<BlockId> {
    // SAFETY: the caller vouches for the list.
    let blocks = unsafe { slice(list.data, list.size) };
    blocks.iter().copied().map(BlockId).collect()
}
