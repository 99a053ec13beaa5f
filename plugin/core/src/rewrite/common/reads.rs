//! Whether a load may read what the program does not.
//!
//! The *horizon* of a place is the next step at which execution may turn away. Each access before it
//! has run or is sure to.

use crate::analysis::readability::{CertainAccess, Readability};
use crate::window::{CellId, Window};

/// The horizon of a node that stands behind `place`.
pub fn horizon(window: &Window, place: usize) -> usize {
    let steps = (place + 1..window.nodes().len()).filter_map(|at| Some(window.fixed_at(at)?.step));
    { steps }
        .find(|step| window.gap(*step).is_some_and(|gap| !gap.always_passes))
        .unwrap_or(window.step_count())
}

/// What is known of the cell's address at a place with this horizon.
pub fn readability<'w>(window: &'w Window, cell: CellId, horizon: usize) -> Readability<'w> {
    let wanted = &window[cell];
    let certain = (window.original_cells().iter())
        .take_while(|other| other.step < horizon)
        .filter(|other| other.region == wanted.region)
        .filter_map(|other| {
            Some(CertainAccess {
                start: wanted.address.distance_to(other.address)?,
                size: other.element.size,
                align: other.align,
            })
        });
    Readability {
        function: window.function(),
        memory: window.memory_of(cell),
        size: wanted.element.size,
        certain: certain.collect(),
        branching: (horizon < window.step_count()).then(|| window.block_of(horizon)),
    }
}

/// Whether `size` bytes at the cell's address can be loaded at a place with this horizon.
pub fn may_read(window: &Window, cell: CellId, size: u8, horizon: usize) -> bool {
    let (policy, known) = (window.policy(), readability(window, cell, horizon));
    policy.may_read_more && (!policy.exact_reads || known.is_in_frame()) && known.allows(size)
}
