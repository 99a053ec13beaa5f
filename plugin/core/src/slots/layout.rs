//! A model of where LLVM will put each slot, and of what reaching it there will cost.

use super::wishes::Wishes;
use crate::machine::{Frame, Function};
use crate::target::{FrameBase, FrameModel};

/// What a pair is worth where it needs a new base, which other pairs may or may not share.
const WORTH_OUT_OF_REACH: f32 = 0.25;
/// The instructions that one more unit of the stack's alignment has to save.
const PRICE_OF_STACK: f32 = 3.0;

pub struct Layout<'a> {
    frame: &'a Frame,
    model: FrameModel,
    /// The bytes of the objects above the slots.
    locals: u64,
    /// What those objects leave of the model's gap.
    gap: u64,
}

/// In instructions, relative to a frame in which nothing pairs and everything is in reach.
#[derive(Default)]
pub struct Price {
    pub instructions: f32,
    pub weighted: f32,
    /// In units of the stack's alignment.
    frame_size: u64,
}

impl Price {
    pub fn frame_penalty(&self, current: &Price) -> f32 {
        PRICE_OF_STACK * self.frame_size.saturating_sub(current.frame_size) as f32
    }
}

impl<'a> Layout<'a> {
    pub fn new(function: &'a Function, slots: &[u32]) -> Option<Self> {
        let (frame, model) = (function.frame(), function.target.frame_model(function)?);
        let mut layout = Layout {
            frame,
            model,
            locals: 0,
            gap: 0,
        };
        let (mut depth, mut gap) = (frame.local_block_size, model.gap);
        for (index, object) in (0..).zip(&frame.objects) {
            if object.is_placed_alone() && slots.binary_search(&index).is_err() {
                layout.place(index, &mut depth, &mut gap);
            }
        }
        (layout.locals, layout.gap) = (depth, gap);
        Some(layout)
    }

    pub fn size_of(&self, slot: u32) -> u64 {
        self.frame.objects[slot as usize].size
    }

    pub fn is_addressed_from_top(&self) -> bool {
        self.model.base == FrameBase::Top
    }

    /// How many of these slots, in this order, a single access reaches from FP.
    pub fn count_in_reach_of_top(&self, slots: &[u32]) -> usize {
        let mut depth = self.model.below_frame_pointer + self.locals;
        let is_in_reach = |slot: &&u32| {
            depth += self.size_of(**slot);
            depth <= self.model.reach_below + self.gap
        };
        slots.iter().take_while(is_in_reach).count()
    }

    /// The distance from the top of the objects to this one's start. `None` if it fills the gap.
    fn place(&self, object: u32, depth: &mut u64, gap: &mut u64) -> Option<u64> {
        let object = self.frame.objects[object as usize];
        if object.size.max(object.align) <= *gap {
            *gap -= object.size;
            return None;
        }
        *depth = (*depth + object.size).next_multiple_of(object.align);
        Some(*depth)
    }

    /// Each slot outside the gap with its depth, and the depth at which SP is.
    fn place_all(&self, order: &[u32]) -> (Vec<(u32, u64)>, u64) {
        let (mut depth, mut gap) = (self.locals, self.gap);
        let placed = order
            .iter()
            .filter_map(|slot| Some((*slot, self.place(*slot, &mut depth, &mut gap)?)))
            .collect();
        let bottom = depth + self.frame.outgoing_arguments_size;
        (placed, bottom.next_multiple_of(self.model.stack_align))
    }

    /// Each slot outside the gap, with how far below the saved registers it starts.
    pub fn depths(&self, order: &[u32]) -> Vec<(u32, u64)> {
        self.place_all(order).0
    }

    pub fn price(&self, order: &[u32], wishes: &Wishes) -> Price {
        let (placed, frame_size) = self.place_all(order);
        let needs_add = |slot, depth: u64| match self.model.base {
            FrameBase::Top => self.model.below_frame_pointer + depth > self.model.reach_below,
            _ => frame_size - depth >= self.model.scaled_reach * self.size_of(slot),
        };
        let mut price = Price {
            frame_size: frame_size / self.model.stack_align,
            ..Price::default()
        };
        for (slot, _) in placed
            .iter()
            .filter(|(slot, depth)| needs_add(*slot, *depth))
        {
            let (plain, weighted) = wishes.counts(*slot);
            (price.instructions, price.weighted) =
                (price.instructions + plain, price.weighted + weighted);
        }
        let mut is_paired = vec![false; wishes.id_bound];
        for (&(upper, upper_depth), &(lower, depth)) in placed.iter().zip(placed.iter().skip(1)) {
            let size = self.size_of(lower);
            if depth - upper_depth != size {
                continue;
            }
            let from_bottom = self.model.base != FrameBase::Top
                && frame_size - depth < self.model.pair_reach * size;
            let from_top = self.model.base != FrameBase::Bottom
                && self.model.below_frame_pointer + depth <= self.model.pair_reach * size;
            // A pair needs at most one of the adds that its two accesses would.
            let adds = f32::from(
                u8::from(needs_add(upper, upper_depth)) + u8::from(needs_add(lower, depth)),
            );
            let worth = if from_bottom || from_top {
                1.0 + adds
            } else {
                adds.max(WORTH_OUT_OF_REACH)
            };
            for wish in wishes.grant([upper, lower], &mut is_paired) {
                (price.instructions, price.weighted) = (
                    price.instructions - worth,
                    price.weighted - worth * wish.weight,
                );
            }
        }
        price
    }
}
