//! When two accesses lie close enough to pair. Screens, chains and searches all ask here.

use crate::machine::{Access, Function, Place, Stage};

/// How two single accesses of one direction lie to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    /// They are of one size, and the second starts where the first ends.
    Exact,
    /// They are loads a whole register apart, and would be exact if both filled their registers.
    Widenable,
    /// They are as far apart as the halves of a pair, but one cannot become such a half.
    Uneven,
}

fn register_size(function: &Function) -> i64 {
    function.address_view.bytes().map_or(0, i64::from)
}

/// `None` if they are no neighbours. The second starts `distance` bytes above the first.
pub fn spacing(
    function: &Function,
    is_store: bool,
    sizes: [u8; 2],
    distance: i64,
) -> Option<Spacing> {
    let (narrower, wider) = (
        i64::from(sizes[0].min(sizes[1])),
        i64::from(sizes[0].max(sizes[1])),
    );
    let is_a_register_apart = distance == register_size(function);
    if narrower == distance && wider == distance {
        Some(Spacing::Exact)
    } else if is_a_register_apart && !is_store && wider <= distance {
        Some(Spacing::Widenable)
    } else {
        (is_a_register_apart || wider == distance).then_some(Spacing::Uneven)
    }
}

/// How far above an access the next one of a run can start.
pub fn reach(function: &Function, access: &Access<Place>) -> i64 {
    access.bytes().max(register_size(function))
}

/// Which accesses of different blocks make it worth looking at those blocks together.
pub trait Partners {
    fn is_candidate(&self, function: &Function, access: &Access<Place>) -> bool;
    /// Both are candidates. Their registers may have changed between them.
    fn are_partners(&self, function: &Function, a: &Access<Place>, b: &Access<Place>) -> bool;
}

/// Singles that may be the halves of a pair.
pub struct Halves;

impl Partners for Halves {
    fn is_candidate(&self, function: &Function, access: &Access<Place>) -> bool {
        // Before the frame is laid out, only slots are of interest.
        (function.stage != Stage::FrameIndices || matches!(access.base, Place::Slot(_)))
            && access.element.has_pairs()
            && access.is_single()
    }

    fn are_partners(&self, function: &Function, a: &Access<Place>, b: &Access<Place>) -> bool {
        let sizes = [a.element.size, b.element.size];
        let is_stack = |base: Place| base.is_in(function.stack_registers);
        a.is_store == b.is_store
            && match (a.base, b.base) {
                (Place::Slot(one), Place::Slot(other)) => one != other && sizes[0] == sizes[1],
                (one, other) if one == other => {
                    spacing(function, a.is_store, sizes, (a.offset - b.offset).abs()).is_some()
                }
                (one, other) => is_stack(one) && is_stack(other) && sizes[0] == sizes[1],
            }
    }
}
