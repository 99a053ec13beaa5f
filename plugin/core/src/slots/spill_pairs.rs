//! Which spills and reloads would pair, if only their slots were neighbours. Trying every pair of
//! slots takes too long, so this goes by the skims, and counts on renaming to find the registers.

use crate::analysis::neighbours::Halves;
use crate::analysis::trace::{Trace, TraceFinder};
use crate::machine::{BlockId, Element, Function, Place, SkimmedInst};
use rustc_hash::FxHashMap;

/// How many of the following accesses each one is tried with.
const FOLLOWER_LIMIT: usize = 5;
/// How many skimmed instructions further on they may be.
const DISTANCE_LIMIT: usize = 12;

/// A load or store of all of a spill slot.
#[derive(Clone, Copy, Debug)]
pub struct SpillAccess {
    /// Its place among the function's skimmed instructions.
    pub number: u32,
    pub block: BlockId,
    pub slot: u32,
    is_store: bool,
    element: Element,
}

#[derive(Clone, Copy)]
enum Event {
    Spill(SpillAccess),
    Barrier,
    SideExit,
    Other,
}

/// The earlier access of each pair comes first.
pub fn spill_pairs(function: &Function) -> Vec<[SpillAccess; 2]> {
    let events = events(function);
    let (finder, mut pairs) = (TraceFinder::default(), Vec::new());
    for (block, own) in function.block_ids().zip(&events) {
        if own.iter().any(|event| matches!(event, Event::Spill(_))) {
            list_pairs(own, |_, _| true, &mut pairs);
            if let Some(chain) = finder.ending_in(function, block, &Halves) {
                // Pairs within an earlier block come with that block.
                let is_new = |first, second| first != block && second == block;
                list_pairs(&along(&chain, &events), is_new, &mut pairs);
            }
        }
    }
    pairs
}

/// By block.
fn events(function: &Function) -> Vec<Vec<Event>> {
    let (frame, mut number) = (function.frame(), 0);
    let mut is_welcome = FxHashMap::default();
    let mut spill = |block, inst: &SkimmedInst| {
        number += 1;
        let access = inst.access().filter(|access| access.is_single())?;
        let (is_store, element) = (access.is_store, access.element);
        let Place::Slot(slot) = access.base else {
            return None;
        };
        let slot = u32::try_from(slot)
            .ok()
            .filter(|slot| frame.may_reorder(*slot))?;
        let welcomes =
            || (function.tuning()).welcomes_pair(function, is_store, element, element.size.into());
        let may_pair = element.has_pairs()
            && frame.objects[slot as usize].size == u64::from(element.size)
            && *is_welcome
                .entry((is_store, element))
                .or_insert_with(welcomes);
        may_pair.then_some(Event::Spill(SpillAccess {
            number,
            block,
            slot,
            is_store,
            element,
        }))
    };
    let of_block = |block| {
        let event = |inst: &SkimmedInst| match inst.is_barrier() {
            true => Event::Barrier,
            false => spill(block, inst).unwrap_or(Event::Other),
        };
        function.skim(block).insts.iter().map(event).collect()
    };
    function.block_ids().map(of_block).collect()
}

fn along(chain: &Trace, events: &[Vec<Event>]) -> Vec<Event> {
    let mut all = Vec::new();
    for gap in &chain.gaps {
        all.extend(&events[gap.from.index()]);
        all.extend((!gap.always_passes).then_some(Event::SideExit));
    }
    all.extend(&events[chain.last.index()]);
    all
}

fn list_pairs(
    events: &[Event],
    is_new: impl Fn(BlockId, BlockId) -> bool,
    pairs: &mut Vec<[SpillAccess; 2]>,
) {
    for (index, event) in events.iter().enumerate() {
        let Event::Spill(early) = *event else {
            continue;
        };
        let (followers, first) = (&events[index + 1..], pairs.len());
        for (distance, event) in followers.iter().take(DISTANCE_LIMIT).enumerate() {
            let late = match *event {
                Event::Spill(late) => late,
                Event::Barrier => break,
                Event::SideExit if early.is_store => break,
                Event::SideExit | Event::Other => continue,
            };
            // A store goes down and a load up, but not past another access to its slot.
            let moving = if early.is_store {
                early.slot
            } else {
                late.slot
            };
            let is_in_the_way =
                |event: &Event| matches!(event, Event::Spill(other) if other.slot == moving);
            if (late.is_store, late.element) == (early.is_store, early.element)
                && late.slot != early.slot
                && is_new(early.block, late.block)
                && !followers[..distance].iter().any(is_in_the_way)
            {
                pairs.push([early, late]);
                if pairs.len() - first == FOLLOWER_LIMIT {
                    break;
                }
            }
        }
    }
}
