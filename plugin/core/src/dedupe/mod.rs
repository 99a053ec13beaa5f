//! `dovetail-dedupe`: work that is done twice, or written twice.
//!
//! It removes instructions whose result is already in place, keeps once what several blocks begin or
//! end with, and leaves out blocks that are little but a jump. It runs once the blocks are laid out:
//! any earlier, it would spoil the tails that LLVM merges. docs/dedupe.md has the method.

mod motion;
mod redundant;
mod sharing;
mod values;

pub use motion::{At, needed_by};
pub use redundant::{Removal, removals};
pub use sharing::{Layout, Sharing, Step};

use crate::machine::{Function, RegSet};

/// The registers to keep clear of, or `None` if the function must stay as it is.
pub fn withheld(function: &Function) -> Option<RegSet> {
    let (outline, restrictions) = (&function.outline, function.restrictions());
    // The moves that wipe registers look dead, and a mask must stay between its branch and its barrier.
    let is_hardened = ["zero-call-used-regs", "speculative_load_hardening"]
        .iter()
        .any(|name| function.host.has_attribute(name));
    (!restrictions.is_frozen && !outline.has_funclets && !outline.is_reentered && !is_hardened)
        .then_some(restrictions.withheld)
}
