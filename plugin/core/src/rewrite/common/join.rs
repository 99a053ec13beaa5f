//! Joining two single accesses into a pair, and taking an access of several registers apart.

pub use super::bases::Setup;

use super::bases::{Base, bases_for};
use super::early;
use super::motion::{Motion, techniques_of_meeting};
use super::reads::{horizon, may_read};
use super::unify::unify;
use super::writeback::{fold_add, split_writeback};
use crate::analysis::neighbours::{Spacing, spacing};
use crate::machine::{Access, MemoryFlags, Stage};
use crate::window::{CellId, Kind, Miss, Node, Role, Techniques, Transaction, Value, Window};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

const LOAD_PAIR: Kind = Kind {
    name: "load-pair",
    remark: "Paired",
    message: "paired two loads",
};
const STORE_PAIR: Kind = Kind {
    name: "store-pair",
    remark: "Paired",
    message: "paired two stores",
};

/// Two cells, and how many bytes the second lies above the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Neighbours {
    pub low: CellId,
    pub high: CellId,
    pub distance: i64,
    pub spacing: Spacing,
}

/// The cells that could be half of a pair and are not, in the order of the code.
pub fn singles(window: &Window) -> Vec<CellId> {
    let is_final = window.function().stage == Stage::Final;
    let single = |node: &Node| {
        let access = node
            .access()
            .filter(|access| access.is_single() && !access.is_list)?;
        (access.element.has_pairs() && (is_final || access.update.is_none()))
            .then(|| node.cells()[0])
    };
    window.nodes().iter().filter_map(single).collect()
}

pub fn is_single(window: &Window, cell: CellId) -> bool {
    window.nodes().iter().any(|node| node.cells() == [cell])
}

/// How far `high` lies above `low`. Before allocation, a common object also tells.
pub fn distance(window: &Window, low: CellId, high: CellId) -> Option<i64> {
    let by_object = || {
        let is_early = window.function().stage == Stage::VirtualRegisters;
        (is_early && !window.policy().has_tagged_stack).then_some(())?;
        match (window.memory_of(low), window.memory_of(high)) {
            ([a], [b]) => a.distance_to(b),
            _ => None,
        }
    };
    window[low]
        .address
        .distance_to(window[high].address)
        .or_else(by_object)
}

/// `None` unless a pair could do the work of both.
#[inline]
pub fn neighbours(window: &Window, low: CellId, high: CellId) -> Option<Neighbours> {
    let (a, b) = (&window[low], &window[high]);
    (a.is_store == b.is_store).then_some(())?;
    let distance = distance(window, low, high)?;
    let spacing = spacing(
        window.function(),
        a.is_store,
        [a.element.size, b.element.size],
        distance,
    )?;
    (spacing != Spacing::Uneven).then_some(Neighbours {
        low,
        high,
        distance,
        spacing,
    })
}

/// Pairs two singles, settles, and records it.
pub fn join(tx: &mut Transaction, neighbours: Neighbours, setup: Setup) -> Result<(), Miss> {
    join_using(tx, neighbours, setup, Techniques::empty())
}

/// Like `join`, for a caller that has done something to make it possible.
pub fn join_using(
    tx: &mut Transaction,
    neighbours: Neighbours,
    setup: Setup,
    used: Techniques,
) -> Result<(), Miss> {
    let cells = [neighbours.low, neighbours.high];
    let updates = cells.map(|cell| split_writeback(tx, cell));
    let techniques = used | unify(tx, cells, neighbours.distance, setup)?;
    let meeting = Meeting::arrange(tx, cells)?;
    if tx.function().stage == Stage::VirtualRegisters {
        early::judge_pressure(tx, meeting.early, meeting.late)?;
    }
    let mut outcome = Err(Miss::OutOfReach);
    for base in bases_for(tx, meeting.pair, cells, *meeting.places.end(), setup) {
        outcome = meeting.hold(tx, &base);
        if outcome.is_ok() {
            break;
        }
    }
    let kind = if meeting.pair.is_store {
        &STORE_PAIR
    } else {
        &LOAD_PAIR
    };
    tx.record(
        tx[cells[0]].step.min(tx[cells[1]].step),
        kind,
        techniques | outcome?,
    );
    for (updated, cell) in updates.into_iter().zip(cells) {
        if let Some(updated) = updated {
            // If the add has to stay, the caller sees that nothing was gained.
            let _ = fold_add(tx, updated, Some(cell));
        }
    }
    Ok(())
}

/// Two accesses that memory and the CPU allow to become one.
pub struct Meeting {
    cells: [CellId; 2],
    early: usize,
    late: usize,
    places: RangeInclusive<usize>,
    /// Still with the lower access's base and offset.
    pub pair: Access<Value>,
}

impl Meeting {
    pub fn arrange(window: &Window, cells: [CellId; 2]) -> Result<Meeting, Miss> {
        let [low, high] = cells.map(|cell| window.position_of(cell));
        let (early, late) = (low.min(high), low.max(high));
        let places = Motion::new(window)
            .meeting_places(early, late)
            .map_err(|obstacle| obstacle.reason)?;
        let mut pair = window.access_at(low);
        pair.data.push(window.access_at(high).data[0]);
        consult_target(window, cells, &pair)?;
        Ok(Meeting {
            cells,
            early,
            late,
            places,
            pair,
        })
    }

    /// Puts the pair in the best place where its registers work out, and settles.
    pub fn hold(&self, tx: &mut Transaction, base: &Base) -> Result<Techniques, Miss> {
        let mut outcome = Err(Miss::Dependence);
        for place in self.places_to_try(tx, base) {
            if !self.may_read_behind(tx, place) {
                outcome = Err(Miss::MayFault);
                continue;
            }
            let techniques =
                base.techniques | techniques_of_meeting(tx, self.early, place, self.late);
            outcome = tx.attempt(|tx| {
                self.place_pair(tx, base, place);
                Ok(techniques | tx.settle()?)
            });
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Whether what widening added can be read behind `place`.
    fn may_read_behind(&self, window: &Window, place: usize) -> bool {
        let size = self.pair.element.size;
        let may_read = |cell: &CellId| {
            window[*cell].element.size == size
                || may_read(window, *cell, size, horizon(window, place))
        };
        self.cells.iter().all(may_read)
    }

    /// Loads as early as can be and stores as late, then the nearest place at which the moving
    /// access's own register is no obstacle, then the other end.
    fn places_to_try(&self, window: &Window, base: &Base) -> SmallVec<[usize; 3]> {
        let is_open = |place: &usize| {
            !window
                .fixed_at(*place)
                .is_some_and(|fixed| fixed.is_terminator)
        };
        let earliest = (*self.places.start()).max(base.available_from.saturating_sub(1));
        let places = (earliest..=*self.places.end()).filter(is_open);
        let is_store = self.pair.is_store;
        let moving = window
            .access_at(if is_store { self.early } else { self.late })
            .data[0];
        let is_in_the_way = |place: &usize| {
            let mut shares_home = false;
            window.visit(&window.nodes()[*place], |value, role| {
                shares_home |= value != moving
                    && window.home(value) == window.home(moving)
                    && (!is_store || role != Role::Read);
            });
            shares_home && *place != self.early
        };
        let (first, last) = (places.clone().next(), places.clone().next_back());
        let ordered = match is_store {
            true => [
                last,
                places.clone().find(|place| is_in_the_way(&(place + 1))),
                first,
            ],
            false => [first, places.clone().rfind(is_in_the_way), last],
        };
        let mut distinct: SmallVec<_> = ordered.into_iter().flatten().collect();
        distinct.dedup();
        distinct
    }

    fn place_pair(&self, tx: &mut Transaction, base: &Base, place: usize) {
        let step = tx.step_at(if self.pair.is_store {
            self.late
        } else {
            self.early
        });
        let (value, definition) = base.provide(tx);
        let pair = Access {
            base: value,
            offset: base.offset,
            ..self.pair
        };
        let mut gone: SmallVec<[usize; 3]> = [self.early, self.late]
            .into_iter()
            .chain(base.hoisted_from())
            .collect();
        gone.sort_unstable();
        let position = place + 1 - gone.partition_point(|position| *position <= place);
        // The first lends the pair its room, which spares moving all that follows.
        (gone[1..].iter().rev()).for_each(|position| _ = tx.remove(*position));
        tx.replace(gone[0], Node::accessing(pair, &self.cells, step));
        tx.shift(gone[0], position);
        if let Some(definition) = definition {
            tx.insert(position, Node::computing(definition, step));
        }
    }
}

pub fn consult_target(
    window: &Window,
    cells: [CellId; 2],
    pair: &Access<Value>,
) -> Result<(), Miss> {
    let function = window.function();
    let (tuning, needed) = (
        function.tuning(),
        function.target.required_alignment(pair.shape()),
    );
    if cells.iter().any(|cell| window[*cell].align < needed) {
        return Err(Miss::Misaligned);
    }
    let mut memory = cells.iter().flat_map(|cell| window.memory_of(*cell));
    if memory.any(|memory| memory.flags.contains(MemoryFlags::SUPPRESS_PAIR))
        || !tuning.welcomes_pair(
            function,
            pair.is_store,
            pair.element,
            window[cells[0]].align,
        )
    {
        return Err(Miss::CpuPolicy);
    }
    if !pair.is_store && !window.policy().for_size && tuning.stalls_pairs_after_stores {
        let mut motion = Motion::new(window);
        for cell in cells {
            if let Some(effects) = window
                .context()
                .loop_around(function, window.block_of(window[cell].step))
            {
                let stores = effects.single_stores.as_ref().ok_or(Miss::Forwarding)?;
                motion.avoids(cell, stores).map_err(|_| Miss::Forwarding)?;
            }
        }
    }
    Ok(())
}

/// Makes singles of the access at `position`, which has no writeback. They may not be encodable until
/// they are joined again.
pub fn split(tx: &mut Transaction, position: usize) {
    let (whole, step) = (tx.access_at(position), tx.step_at(position));
    let node = tx.nodes()[position];
    let mut order: SmallVec<[usize; 4]> = (0..whole.data.len()).collect();
    // A load into the base register has to come last.
    order.sort_by_key(|index| tx.home(whole.data[*index]) == tx.home(whole.base));
    for (earlier, index) in order.into_iter().enumerate() {
        let data = &whole.data[index..=index];
        let single = Access::new(
            whole.is_store,
            whole.element,
            data,
            whole.base,
            whole.offset_of(index),
        );
        let single = Node::accessing(single, &node.cells()[index..=index], step);
        match earlier {
            0 => tx.replace(position, single),
            _ => tx.insert(position + earlier, single),
        }
    }
}
