//! The features of Thumb-2's cores.

use super::{LOW, Thumb};
use crate::machine::{Function, Loc, RegSet};
use crate::target::{Features, Subtarget, Tuning};

impl Subtarget for Thumb {
    fn allows_pairing(&self, function: &Function) -> bool {
        ["thumb-mode", "thumb2"]
            .iter()
            .all(|name| function.host.has_feature(name))
    }

    /// A microcontroller has no pages, and the word next to a variable may be a device's.
    fn features(&self, function: &Function) -> Features {
        Features {
            needs_alignment: function.host.has_feature("strict-align"),
            protection_unit: None,
            ..Features::default()
        }
    }

    fn places_blocks_after_pairing(&self) -> bool {
        false
    }

    fn predicates_branch_arms(&self, function: &Function) -> bool {
        !function.host.has_feature("thumb-mode") || function.host.has_feature("thumb2")
    }

    fn tuning(&self, function: &Function) -> Tuning {
        Tuning {
            is_in_order: function.host.has_feature("mclass"),
            ..Tuning::default()
        }
    }

    /// It is r7 or r11.
    fn frame_pointer(&self) -> Option<Loc> {
        None
    }

    fn registers(&self) -> RegSet {
        (0..=12).map(Loc::x).chain([Loc::LR, Loc::SP]).collect()
    }

    fn pick_register(&self, free: RegSet, _: RegSet) -> Option<Loc> {
        (free & LOW).lowest().or(free.lowest())
    }
}
