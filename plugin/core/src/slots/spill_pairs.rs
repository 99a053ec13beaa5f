//! Which spills and reloads would pair, if only their slots were neighbours.

use crate::analysis::neighbours::Halves;
use crate::analysis::trace::{Trace, TraceFinder};
use crate::machine::{BlockId, Function, InstId, Object, Place, RegSet};
use crate::rewrite::common::join::{Meeting, singles};
use crate::window::{CellId, Context, Window};
use std::cell::LazyCell;

/// How many of the following accesses each one is tried with.
const FOLLOWER_LIMIT: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct SpillAccess {
    pub inst: InstId,
    pub block: BlockId,
    pub slot: u32,
}

/// The earlier access of each pair comes first.
pub fn spill_pairs(function: &Function, context: &Context) -> Vec<[SpillAccess; 2]> {
    let finder = TraceFinder::default();
    let mut pairs = Vec::new();
    for block in function.block_ids() {
        let is_movable = |slot: &u32| function.frame().may_reorder(*slot);
        let count = function.skim(block).slots().filter(is_movable).count();
        let within = Trace::within(function, block).next().filter(|_| count > 1);
        let across = (count > 0)
            .then(|| finder.ending_in(function, block, &Halves))
            .flatten();
        for trace in within.into_iter().chain(across) {
            let steps = trace.steps(function);
            for (range, live_after) in trace.windows(function, &steps) {
                let window = Window::lift(function, context, &steps[range], live_after);
                list_spill_pairs(&window, &trace, &mut pairs);
            }
        }
    }
    pairs
}

fn list_spill_pairs(window: &Window, trace: &Trace, pairs: &mut Vec<[SpillAccess; 2]>) {
    let spills: Vec<_> = singles(window)
        .into_iter()
        .filter_map(|cell| Some((cell, spill_access(window, cell)?)))
        .collect();
    let occupied = LazyCell::new(|| occupied(window));
    for (index, &(early, first)) in spills.iter().enumerate() {
        let this = window[early];
        let is_partner = |(late, second): &&(CellId, SpillAccess)| {
            let other = &window[*late];
            // Pairs within an earlier block of a chain come with that block's own trace.
            let is_new =
                trace.gaps.is_empty() || first.block != trace.last && second.block == trace.last;
            is_new
                && second.slot != first.slot
                && (other.is_store, other.element) == (this.is_store, this.element)
        };
        let followers = spills[index + 1..]
            .iter()
            .take_while(|(late, _)| window[*late].region == this.region);
        let mut has_met = false;
        let followers = followers.enumerate().filter(|(_, other)| is_partner(other));
        for (distance, &(late, second)) in followers.take(FOLLOWER_LIMIT) {
            // Within a block, only an access to the slot of the one that moves can be in its way.
            let moving = if this.is_store {
                first.slot
            } else {
                second.slot
            };
            let mut crossed = spills[index + 1..][..distance].iter();
            let is_clear = has_met
                && first.block == second.block
                && crossed.all(|(_, other)| other.slot != moving);
            let cells = [early, late];
            let has_room = has_room(window, &occupied, cells);
            let is_possible = |meeting: Meeting| has_room || meeting.needs_no_renaming(window);
            if is_clear && has_room || Meeting::arrange(window, cells).is_ok_and(is_possible) {
                has_met = true;
                pairs.push([first, second]);
            }
        }
    }
}

/// If the cell is all of a spill slot.
fn spill_access(window: &Window, cell: CellId) -> Option<SpillAccess> {
    let (info, inst) = (&window[cell], window.inst(window[cell].step));
    let (Some(Place::Slot(slot)), [memory]) = (window.home(info.address.root), &inst.memory[..])
    else {
        return None;
    };
    let slot = u32::try_from(slot)
        .ok()
        .filter(|slot| memory.object == Object::SpillSlot(*slot))?;
    let is_whole =
        window.function().frame().objects[slot as usize].size == u64::from(info.element.size);
    is_whole.then_some(SpillAccess {
        inst: inst.id,
        block: window.block_of(info.step),
        slot,
    })
}

/// By position: the registers that hold a value on the way into that node, or that it overwrites.
fn occupied(window: &Window) -> Vec<RegSet> {
    let clobbers = |at| {
        window
            .fixed_at(at)
            .map_or(RegSet::EMPTY, |fixed| fixed.clobbers)
    };
    let mut occupied: Vec<_> = (0..window.nodes().len()).map(clobbers).collect();
    for (value, span) in window.values().zip(window.spans().unwrap_or_default()) {
        if let (Some(Place::Reg(home)), true) = (window.home(value), span.exists()) {
            let live = occupied.iter_mut().take((span.needed_until() + 1) as usize);
            live.skip(span.available_from())
                .for_each(|set| *set |= RegSet::of(home));
        }
    }
    occupied
}

/// An estimate, as renaming for every pair of slots takes too long: it will succeed if some
/// register is free at each point between the two.
fn has_room(window: &Window, occupied: &[RegSet], cells: [CellId; 2]) -> bool {
    let [early, late] = cells.map(|cell| window.position_of(cell));
    let choices = |position| window.alternatives(window.access_at(position).data[0]);
    let choices = choices(early) | choices(late);
    let is_free = |taken: &RegSet| !(choices - *taken).is_empty();
    occupied[early + 1..=late].iter().all(is_free)
}
