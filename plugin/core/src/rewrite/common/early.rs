//! Whether a pair of virtual registers is worth forming before they are allocated.
//!
//! An early pair lengthens a live range and changes the allocator's choices, for better or worse.
//! So it needs registers to spare, and a reason why the late pass could not form it.

use crate::machine::{BlockId, Function, Place, RegisterUse, Stage};
use crate::window::{Miss, Node, Policy, Window};

/// A pair may cost a copy or a spill, which only a tight loop repays.
pub fn is_worth_searching(function: &Function, policy: &Policy, block: BlockId) -> bool {
    function.stage != Stage::VirtualRegisters
        || policy.pairs_early_everywhere
        || !policy.for_size && function.successors(block).contains(&block)
}

/// The tests that need no more than the two values. Most candidates end here.
pub fn judge_values(
    function: &Function,
    policy: &Policy,
    data: [Option<Place>; 2],
    has_one_root: bool,
) -> Result<(), Miss> {
    let uses = data.map(|place| match place {
        Some(Place::Reg(register)) if register.is_virtual() => function.host.register_use(register),
        _ => RegisterUse::default(),
    });
    // After allocation, a value can be renamed unless it leaves the block or is tied.
    let is_pinned_later = |uses: &RegisterUse| uses.spans_blocks || uses.is_tied;
    if policy.late_pass_follows && has_one_root && !uses.iter().any(is_pinned_later) {
        Err(Miss::LeftToLatePass)
    } else if uses.iter().any(|uses| uses.is_copied) {
        Err(Miss::Pressure)
    } else {
        Ok(())
    }
}

/// Whether the accesses at two positions can meet without a spill.
pub fn judge_pressure(window: &Window, early: usize, late: usize) -> Result<(), Miss> {
    let function = window.function();
    let [first, last] = [early, late].map(|at| window[window.nodes()[at].cells()[0]].step);
    let overlaps = |node: &&Node| match *node.cells() {
        [a, b] => {
            window[a].step.min(window[b].step) <= last
                && first <= window[a].step.max(window[b].step)
        }
        _ => false,
    };
    let lengthened = window.nodes().iter().filter(overlaps).count() as i32 + 1;
    let crosses_call = (first..last).any(|step| window.inst(step).preserved().is_some());
    let between = [first, last].map(|step| window.inst(step));
    let is_safe = !crosses_call
        && window
            .context()
            .pressure(function)
            .has_room(function, between, lengthened);
    is_safe.then_some(()).ok_or(Miss::Pressure)
}
