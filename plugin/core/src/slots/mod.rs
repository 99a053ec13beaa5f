//! `dovetail-slot-order`: spill slots that are used together become neighbours in the frame.
//!
//! Accesses that stand near each other wish to pair. Slots are linked into chains along the most
//! rewarding of those wishes, the chains are put in a few promising orders, and each order is priced
//! in a model of LLVM's frame layout. LLVM's own order stays unless another is cheaper. Any order is
//! correct, as a slot's index is only its name; a wrong price costs bytes and nothing else.

mod chains;
mod layout;
mod spill_pairs;
mod unused;
mod wishes;

pub use unused::{Unused, plan_removal, unread_locals};

use crate::machine::{Frame, Function};
use chains::Chain;
use layout::{Layout, Price};
use std::cmp::Reverse;
use wishes::Wishes;

pub struct SlotOrder {
    /// For each frame object, the index that it gets.
    pub new_index: Vec<u32>,
    /// How many instructions the model expects it to save.
    pub saving: f32,
    /// By their new indices, how far below the saved registers the model expects the slots.
    pub depths: Vec<(u32, u64)>,
}

fn movable(frame: &Frame) -> impl Iterator<Item = u32> {
    (0..frame.objects.len() as u32).filter(|object| frame.may_reorder(*object))
}

/// Two slots are neighbours in any order.
pub fn is_worth_planning(frame: &Frame) -> bool {
    movable(frame).count() > 2
}

pub fn plan(function: &Function) -> Option<SlotOrder> {
    let frame = function.frame();
    let slots: Vec<_> = movable(frame).collect();
    let wishes = Wishes::collect(function);
    let layout = Layout::new(function, &slots)?;
    let current = layout.price(&slots, &wishes);
    let priced =
        candidates(&layout, &wishes, &slots).map(|order| (layout.price(&order, &wishes), order));
    let cost = |price: &Price| price.weighted + price.frame_penalty(&current);
    let (best, order) = priced.min_by(|(a, _), (b, _)| cost(a).total_cmp(&cost(b)))?;
    let saving = current.instructions - best.instructions - best.frame_penalty(&current);
    if saving < 1.0 || cost(&best) >= cost(&current) {
        return None;
    }
    let mut new_index: Vec<_> = (0..frame.objects.len() as u32).collect();
    for (slot, index) in order.iter().zip(&slots) {
        new_index[*slot as usize] = *index;
    }
    let mut depths = layout.depths(&order);
    depths
        .iter_mut()
        .for_each(|(slot, _)| *slot = new_index[*slot as usize]);
    Some(SlotOrder {
        new_index,
        saving,
        depths,
    })
}

fn size(layout: &Layout, chain: &Chain) -> u64 {
    layout.size_of(chain.slots[0])
}

fn bytes(layout: &Layout, chain: &Chain) -> f32 {
    size(layout, chain) as f32 * chain.slots.len() as f32
}

/// The chains' slots, by a rank and then by a weight, lowest first.
fn sorted<Rank: Ord>(chains: &[Chain], key: impl Fn(&Chain) -> (Rank, f32)) -> Vec<u32> {
    let mut keyed: Vec<_> = chains.iter().map(|chain| (key(chain), chain)).collect();
    keyed.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let slots = keyed.into_iter().flat_map(|(_, chain)| &chain.slots);
    slots.copied().collect()
}

/// Orders of the slots, from the top of the frame down.
fn candidates(layout: &Layout, wishes: &Wishes, slots: &[u32]) -> impl Iterator<Item = Vec<u32>> {
    let chains = chains::link(wishes, slots);
    let size = |chain: &Chain| size(layout, chain);
    let density = |chain: &Chain| chain.gain / bytes(layout, chain);
    let mut orders = match layout.is_addressed_from_top() {
        true => busiest_first(layout, wishes, slots, &chains),
        // Narrow pairs have the shortest reach, so they go last, nearest to SP.
        false => vec![
            sorted(&chains, |chain| {
                let has_pairs = chain.slots.len() > 1;
                ((has_pairs, Reverse(size(chain))), density(chain))
            }),
            sorted(&chains, |chain| ((), density(chain) / size(chain) as f32)),
        ],
    };
    // These two waste no padding.
    orders.push(sorted(&chains, |chain| {
        (Reverse(size(chain)), density(chain))
    }));
    orders.push(sorted(&chains, |chain| (size(chain), density(chain))));
    orders.into_iter()
}

/// Orders for a frame that is addressed from its top.
fn busiest_first(
    layout: &Layout,
    wishes: &Wishes,
    slots: &[u32],
    chains: &[Chain],
) -> Vec<Vec<u32>> {
    let size = |chain: &Chain| size(layout, chain);
    let bytes_per_use = |chain: &Chain| {
        let accesses = chain.slots.iter().map(|slot| wishes.accesses(*slot));
        bytes(layout, chain) / (chain.gain + accesses.sum::<f32>())
    };
    // Only the busiest slots are in a single access's reach. Chains must not drag others in.
    let uses_per_byte = |slot: &u32| wishes.accesses(*slot) / layout.size_of(*slot) as f32;
    let mut busiest = slots.to_vec();
    busiest.sort_by(|a, b| uses_per_byte(b).total_cmp(&uses_per_byte(a)));
    let (near, far) = busiest.split_at(layout.count_in_reach_of_top(&busiest));
    let (near, far) = (chains::link(wishes, near), chains::link(wishes, far));
    let smallest_first = |chain: &Chain| (size(chain), bytes_per_use(chain));
    let largest_first = |chain: &Chain| (Reverse(size(chain)), bytes_per_use(chain));
    let far = sorted(&far, smallest_first);
    vec![
        sorted(chains, |chain| ((), bytes_per_use(chain))),
        [sorted(&near, largest_first), far.clone()].concat(),
        [sorted(&near, smallest_first), far].concat(),
    ]
}
