//! Joining two single accesses into a pair, and taking a pair apart again.

use super::bases::Base;
use super::report::{Means, Miss, RewriteKind};
use super::window::{CellId, Node, OpNode, Role, Value, Window};
use crate::machine::{Access, MemoryFlags, Op, Place, Stage};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// Two cells, and how many bytes the second lies above the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Neighbours {
    pub low: CellId,
    pub high: CellId,
    pub distance: i64,
}

/// Two accesses that memory and the CPU allow to become one.
pub struct Meeting {
    cells: [CellId; 2],
    pub early: usize,
    pub late: usize,
    pub places: RangeInclusive<usize>,
    /// The pair, still with the lower access's base and offset.
    pub pair: Access<Value>,
}

impl Window<'_> {
    /// Pairs two singles. With `may_invest` it may add an instruction that later pairs can share.
    pub fn join(&mut self, neighbours: Neighbours, may_invest: bool) -> Result<(), Miss> {
        let cells = [neighbours.low, neighbours.high];
        let updates = cells.map(|cell| self.split_writeback(cell));
        let mut means = self.unify(cells, neighbours.distance, may_invest)?;
        let meeting = self.arrange(cells)?;
        if self.function.stage == Stage::VirtualRegisters {
            self.admit_early(&meeting)?;
        }
        let mut outcome = Err(Miss::OutOfReach);
        for base in self.bases_for(&meeting, cells, may_invest)? {
            outcome = self.meet(&meeting, &base);
            if outcome.is_ok() {
                break;
            }
        }
        means |= outcome?;
        let kind = if meeting.pair.is_store {
            RewriteKind::StorePair
        } else {
            RewriteKind::LoadPair
        };
        self.record(
            self[neighbours.low].step.min(self[neighbours.high].step),
            kind,
            means,
        );
        for (updated, cell) in updates.into_iter().zip(cells) {
            if let Some(updated) = updated {
                // If the add has to stay, the caller sees that nothing was gained.
                let _ = self.fold_add(updated, Some(cell));
            }
        }
        Ok(())
    }

    pub fn arrange(&self, cells: [CellId; 2]) -> Result<Meeting, Miss> {
        let [low, high] = cells.map(|cell| self.position_of(cell));
        let (early, late) = (low.min(high), low.max(high));
        let places = self.meeting_places(early, late)?;
        let pair = Access {
            second: Some(self.access_at(high).first),
            ..self.access_at(low)
        };
        self.consult_cpu(cells, &pair)?;
        Ok(Meeting {
            cells,
            early,
            late,
            places,
            pair,
        })
    }

    fn consult_cpu(&self, cells: [CellId; 2], pair: &Access<Value>) -> Result<(), Miss> {
        let (function, rules) = (self.function, self.rules);
        let mut memory = cells.iter().flat_map(|cell| self.memory_of(*cell));
        if memory.any(|memory| memory.flags.contains(MemoryFlags::SUPPRESS_PAIR))
            || !rules.welcomes_pair(
                function,
                pair.is_store,
                pair.element,
                self.alignment_of(cells[0]),
            )
        {
            return Err(Miss::CpuPolicy);
        }
        if !pair.is_store && !rules.for_size && rules.cpu(function).stalls_pairs_after_stores {
            let mut budget = self.budget();
            for cell in cells {
                if let Some(effects) = rules.loops.around(function, self.block_of(self[cell].step))
                {
                    let stores = effects.single_stores.as_ref().ok_or(Miss::Forwarding)?;
                    self.avoids(cell, stores, &mut budget)
                        .map_err(|_| Miss::Forwarding)?;
                }
            }
        }
        Ok(())
    }

    /// Puts the pair in the best place where its registers work out.
    pub fn meet(&mut self, meeting: &Meeting, base: &Base) -> Result<Means, Miss> {
        let mut outcome = Err(Miss::Dependence);
        for place in self.places_to_try(meeting, base) {
            if !self.may_read_pair_at(meeting, place) {
                outcome = Err(Miss::MayFault);
                continue;
            }
            let means = base.means | self.means_of_meeting(meeting.early, place, meeting.late);
            outcome = self.tentatively(|window| {
                window.place_pair(meeting, base, place);
                Ok(means | window.settle()?)
            });
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Whether what widening added can be read behind `place`.
    fn may_read_pair_at(&self, meeting: &Meeting, place: usize) -> bool {
        let size = meeting.pair.element.size;
        meeting.cells.iter().all(|cell| {
            self[*cell].element.size == size || self.may_read(*cell, size, self.horizon(place))
        })
    }

    /// Loads as early as can be and stores as late, then the nearest place at which the moving
    /// access's own register is no obstacle, then the other end.
    fn places_to_try(&self, meeting: &Meeting, base: &Base) -> SmallVec<[usize; 3]> {
        let nodes = &self.code.nodes;
        let is_open = |place: &usize| !matches!(nodes[*place], Node::Fixed(index) if self.fixed[index].is_terminator);
        let earliest = (*meeting.places.start()).max(base.available_from.saturating_sub(1));
        let places = (earliest..=*meeting.places.end()).filter(is_open);
        let is_store = meeting.pair.is_store;
        let moving = self
            .access_at(if is_store {
                meeting.early
            } else {
                meeting.late
            })
            .first;
        let is_in_the_way = |place: &usize| {
            let mut shares_home = false;
            self.visit(&nodes[*place], |value, role| {
                shares_home |= value != moving
                    && self.home(value) == self.home(moving)
                    && (!is_store || role != Role::Read);
            });
            shares_home && *place != meeting.early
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

    /// A quick sufficient test: one access can go to the other, and its register is not used between.
    pub fn meets_without_renaming(&self, meeting: &Meeting) -> bool {
        let between = &self.code.nodes[meeting.early + 1..meeting.late];
        let can_travel = |position: usize| {
            let moving = self.access_at(position).first;
            let Some(Place::Reg(home)) = self.home(moving) else {
                return true;
            };
            between.iter().all(|node| {
                let mut is_clear = !matches!(node, Node::Fixed(index) if self.fixed[*index].clobbers.contains(home));
                self.visit(node, |value, _| is_clear &= value == moving || self.home(value) != Some(Place::Reg(home)));
                is_clear
            })
        };
        let Access { first, second, .. } = meeting.pair;
        (second == Some(first)
            || second.is_some_and(|second| self.home(second) != self.home(first)))
            && (meeting.places.contains(&meeting.early) && can_travel(meeting.late)
                || meeting.places.contains(&(meeting.late - 1)) && can_travel(meeting.early))
    }

    fn place_pair(&mut self, meeting: &Meeting, base: &Base, place: usize) {
        let step = self
            .op_node(if meeting.pair.is_store {
                meeting.late
            } else {
                meeting.early
            })
            .step;
        let (value, definition) = self.provide(base, step);
        let op = Op::Access(Access {
            base: value,
            offset: base.offset,
            ..meeting.pair
        });
        let pair = Node::Op(OpNode {
            op,
            step,
            is_in_place: false,
            cells: meeting.cells.map(Some),
        });
        let old = std::mem::take(&mut self.code.nodes);
        self.code.nodes.reserve(old.len() + 1);
        for (position, node) in old.into_iter().enumerate() {
            if position != meeting.early
                && position != meeting.late
                && Some(position) != base.hoisted_from()
            {
                self.code.nodes.push(node);
            }
            if position == place {
                self.code.nodes.extend(definition.into_iter().chain([pair]));
            }
        }
    }

    /// Makes two singles of the pair at `position`. They may not be encodable until joined again.
    pub fn split_pair(&mut self, position: usize) {
        let (pair, node) = (self.access_at(position), *self.op_node(position));
        let half = |first, half: usize| {
            let offset = pair.offset + half as i64 * i64::from(pair.element.size);
            let op = Op::Access(Access {
                first,
                second: None,
                offset,
                ..pair
            });
            Node::Op(OpNode {
                op,
                is_in_place: false,
                cells: [node.cells[half], None],
                ..node
            })
        };
        let mut halves: SmallVec<[Node; 2]> = pair
            .data()
            .zip(0..)
            .map(|(data, index)| half(data, index))
            .collect();
        // A load into the base register has to come last.
        if self.home(pair.first) == self.home(pair.base) {
            halves.reverse();
        }
        self.code.nodes.splice(position..=position, halves);
    }
}
