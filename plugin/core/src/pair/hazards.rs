//! How far an access can move.

use super::report::{Means, Miss};
use super::window::{CellId, Effect, Node, Role, Value, Window};
use crate::machine::{Bank, Element, Inst, InstFlags, Memory, Object};
use std::ops::RangeInclusive;

/// A load may ride along with one that runs up to this many times as often: the pair adds no
/// instruction there, only bytes to fetch.
const HOTTER_LIMIT: f64 = 8.0;

/// The alias queries that one rewrite has left.
pub struct Budget(u32);

impl Window<'_> {
    pub fn budget(&self) -> Budget {
        Budget(self.rules.alias_check_limit)
    }

    /// Where the accesses at two positions can meet: behind any node of the range.
    pub fn meeting_places(&self, early: usize, late: usize) -> Result<RangeInclusive<usize>, Miss> {
        let is_store = self.access_at(early).is_store;
        let mut budget = self.budget();
        // Loads go up and stores go down if they can, so that access gets the queries first.
        let ((earliest, above), (latest, below)) = if is_store {
            let sunk = self.sink(early, late - 1, &mut budget);
            (self.hoist(late, early, &mut budget), sunk)
        } else {
            (
                self.hoist(late, early, &mut budget),
                self.sink(early, late - 1, &mut budget),
            )
        };
        match if is_store { below } else { above } {
            Some(reason) if earliest > latest => Err(reason),
            _ => Ok(earliest..=latest),
        }
    }

    /// The earliest node, down to `limit`, behind which the access can stand, and what stops it.
    pub fn hoist(
        &self,
        position: usize,
        limit: usize,
        budget: &mut Budget,
    ) -> (usize, Option<Miss>) {
        let stop = |over| Some((over, Some(self.may_cross(position, over, budget).err()?)));
        (limit + 1..position)
            .rev()
            .find_map(stop)
            .unwrap_or((limit, None))
    }

    /// The latest node, up to `limit`, behind which the access can stand, and what stops it.
    pub fn sink(
        &self,
        position: usize,
        limit: usize,
        budget: &mut Budget,
    ) -> (usize, Option<Miss>) {
        let stop = |over| {
            Some((
                over - 1,
                Some(self.may_cross(position, over, budget).err()?),
            ))
        };
        (position + 1..=limit)
            .find_map(stop)
            .unwrap_or((limit, None))
    }

    /// The base is not looked at: the caller picks one for the new place.
    fn may_cross(&self, position: usize, over: usize, budget: &mut Budget) -> Result<(), Miss> {
        let (access, other) = (self.access_at(position), &self.code.nodes[over]);
        let is_upward = over < position;
        if access.is_store == is_upward
            && access
                .data()
                .any(|data| self.depends(other, data, is_upward))
        {
            return Err(Miss::Dependence);
        }
        for cell in self.code.nodes[position].cells().into_iter().flatten() {
            match other {
                Node::Fixed(index) => {
                    self.may_cross_fixed(cell, access.element, *index, is_upward, budget)?
                }
                Node::Op(node) => node
                    .cells
                    .into_iter()
                    .flatten()
                    .try_for_each(|other| self.may_cross_cell(cell, other, budget))?,
            }
        }
        Ok(())
    }

    fn depends(&self, node: &Node, data: Value, on_write: bool) -> bool {
        let mut depends = false;
        self.visit(node, |value, role| {
            depends |= value == data && (role != Role::Read) == on_write
        });
        depends
    }

    fn may_cross_cell(&self, cell: CellId, other: CellId, budget: &mut Budget) -> Result<(), Miss> {
        let (a, b) = (&self[cell], &self[other]);
        if !a.is_store && !b.is_store {
            return Ok(());
        }
        match a.address.distance_to(b.address) {
            Some(distance)
                if distance >= a.element.size.into() || -distance >= b.element.size.into() =>
            {
                Ok(())
            }
            Some(_) => Err(Miss::Alias),
            None => self.avoids(cell, &self.inst(b.step).memory, budget),
        }
    }

    fn may_cross_fixed(
        &self,
        cell: CellId,
        element: Element,
        fixed: usize,
        is_upward: bool,
        budget: &mut Budget,
    ) -> Result<(), Miss> {
        let (fixed, is_store) = (&self.fixed[fixed], self[cell].is_store);
        let mut may_cross_inst = |inst: &Inst| match inst.is(InstFlags::STORES)
            || is_store && inst.is(InstFlags::LOADS)
        {
            true => self.avoids(cell, &inst.memory, budget),
            false => Ok(()),
        };
        match fixed.effect {
            Effect::None => Ok(()),
            Effect::Memory => may_cross_inst(self.inst(fixed.step)),
            // Even a pure callee owns its stack arguments, which have no known object.
            Effect::PureCall
                if !is_store
                    && self
                        .memory_of(cell)
                        .iter()
                        .all(|memory| memory.object != Object::Unknown) =>
            {
                Ok(())
            }
            Effect::PureCall | Effect::Barrier => Err(Miss::Barrier),
            Effect::Gap => {
                let gap = self.gap(fixed.step).expect("the effect says so");
                if !gap.always_passes && is_store {
                    return Err(Miss::ConditionalStore);
                }
                if !gap.always_passes && is_upward {
                    self.may_speculate(cell, element, fixed.step)?;
                }
                gap.detour
                    .iter()
                    .flat_map(|block| &self.function.block(*block).insts)
                    .try_for_each(may_cross_inst)
            }
        }
    }

    fn may_speculate(&self, cell: CellId, element: Element, gap_step: usize) -> Result<(), Miss> {
        // The branch may be what keeps vector code from running while the unit is off.
        let may_trap =
            element.bank() == Bank::Vector && !self.rules.cpu(self.function).may_add_vector_code;
        if may_trap || !self.may_read(cell, element.size, gap_step) {
            return Err(Miss::MayFault);
        }
        if self.rules.for_size {
            return Ok(());
        }
        let [from, to] =
            [self[cell].step, gap_step].map(|step| self.function.profile(self.block_of(step)));
        let is_hotter =
            to.loop_header != from.loop_header || to.frequency > HOTTER_LIMIT * from.frequency;
        if is_hotter { Err(Miss::Hotter) } else { Ok(()) }
    }

    pub fn memory_of(&self, cell: CellId) -> &[Memory] {
        &self.inst(self[cell].step).memory
    }

    /// Succeeds if the cell cannot overlap any of `others`.
    pub fn avoids(&self, cell: CellId, others: &[Memory], budget: &mut Budget) -> Result<(), Miss> {
        for (own, other) in self
            .memory_of(cell)
            .iter()
            .flat_map(|own| others.iter().map(move |other| (own, other)))
        {
            let conflicts = match own.plainly_conflicts(other) {
                Some(conflicts) => conflicts,
                None => {
                    budget.0 = budget.0.checked_sub(1).ok_or(Miss::AliasLimit)?;
                    self.function.may_alias(own, other)
                }
            };
            if conflicts {
                return Err(Miss::Alias);
            }
        }
        Ok(())
    }

    /// What it means for two accesses to meet behind `place`.
    pub fn means_of_meeting(&self, early: usize, place: usize, late: usize) -> Means {
        let mut means = Means::empty();
        for position in early..late {
            if let Node::Fixed(index) = self.code.nodes[position] {
                let fixed = &self.fixed[index];
                if let Some(gap) = self.gap(fixed.step) {
                    means |= Means::ACROSS_BLOCKS;
                    if !gap.always_passes && position > place {
                        means |= Means::SPECULATION;
                    }
                } else if fixed.effect == Effect::PureCall {
                    means |= Means::ACROSS_CALL;
                }
            }
        }
        means
    }
}
