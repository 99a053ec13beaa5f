//! How far an access can move.

use super::reads::may_read;
use crate::machine::{Access, Bank, Inst, InstFlags, Memory, Object};
use crate::window::{CellId, Effect, Fixed, Miss, Role, Techniques, Value, Window};
use std::ops::RangeInclusive;

/// A load may ride along with one that runs up to this many times as often: the pair adds no
/// instruction there, only bytes to fetch.
const HOTTER_LIMIT: f64 = 8.0;

/// The node that an access cannot cross.
#[derive(Clone, Copy)]
pub struct Obstacle {
    pub position: usize,
    pub reason: Miss,
}

/// The moves of one rewrite, which share a limit on alias queries.
pub struct Motion<'w, 'a> {
    window: &'w Window<'a>,
    queries_left: u32,
}

impl<'w, 'a> Motion<'w, 'a> {
    pub fn new(window: &'w Window<'a>) -> Self {
        Motion {
            window,
            queries_left: window.policy().alias_check_limit,
        }
    }

    /// Where the accesses at two positions can meet: behind any node of the range.
    pub fn meeting_places(
        &mut self,
        early: usize,
        late: usize,
    ) -> Result<RangeInclusive<usize>, Obstacle> {
        let is_store = self.window.access_at(early).is_store;
        // Loads go up and stores go down if they can, so that access gets the queries first.
        let (above, below);
        if is_store {
            below = self.sink(early, late - 1).err();
            above = self.hoist(late, early).err();
        } else {
            above = self.hoist(late, early).err();
            below = self.sink(early, late - 1).err();
        }
        let earliest = above.map_or(early, |obstacle| obstacle.position);
        let latest = below.map_or(late - 1, |obstacle| obstacle.position - 1);
        match if is_store { below } else { above } {
            Some(obstacle) if earliest > latest => Err(obstacle),
            _ => Ok(earliest..=latest),
        }
    }

    /// Whether the access can move up to stand behind the node at `place`.
    pub fn hoist(&mut self, position: usize, place: usize) -> Result<(), Obstacle> {
        (place + 1..position)
            .rev()
            .try_for_each(|over| self.cross(position, over))
    }

    /// Whether the access can move down to stand behind the node at `place`.
    pub fn sink(&mut self, position: usize, place: usize) -> Result<(), Obstacle> {
        (position + 1..=place).try_for_each(|over| self.cross(position, over))
    }

    /// The base is not looked at: the caller picks one for the new place.
    pub fn cross(&mut self, position: usize, over: usize) -> Result<(), Obstacle> {
        let window = self.window;
        let (node, is_upward) = (&window.nodes()[position], over < position);
        let access = node.access().expect("the node is an access");
        let outcome = match access.is_store == is_upward && depends(window, access, over) {
            true => Err(Miss::Dependence),
            false => node
                .cells()
                .iter()
                .try_for_each(|cell| match window.fixed_at(over) {
                    Some(fixed) => self.cross_fixed(*cell, access, fixed, is_upward),
                    None => (window.nodes()[over].cells().iter())
                        .try_for_each(|other| self.cross_cell(*cell, *other)),
                }),
        };
        outcome.map_err(|reason| Obstacle {
            position: over,
            reason,
        })
    }

    fn cross_cell(&mut self, cell: CellId, other: CellId) -> Result<(), Miss> {
        let window = self.window;
        let (a, b) = (&window[cell], &window[other]);
        match a.address.distance_to(b.address) {
            _ if !a.is_store && !b.is_store => Ok(()),
            Some(apart) if apart >= a.element.size.into() || -apart >= b.element.size.into() => {
                Ok(())
            }
            Some(_) => Err(Miss::Alias),
            None => self.avoids(cell, window.memory_of(other)),
        }
    }

    fn cross_fixed(
        &mut self,
        cell: CellId,
        access: &Access<Value>,
        fixed: &Fixed,
        is_upward: bool,
    ) -> Result<(), Miss> {
        let window = self.window;
        // Even a pure callee owns its stack arguments, which have no known object.
        let is_known = || {
            window
                .memory_of(cell)
                .iter()
                .all(|memory| memory.object != Object::Unknown)
        };
        match fixed.effect {
            Effect::None => Ok(()),
            Effect::Memory => self.cross_inst(cell, window.inst(fixed.step)),
            Effect::PureCall if !access.is_store && is_known() => Ok(()),
            Effect::PureCall | Effect::Barrier => Err(Miss::Barrier),
            Effect::Gap => {
                let gap = window.gap(fixed.step).expect("the effect says so");
                if !gap.always_passes && access.is_store {
                    return Err(Miss::ConditionalStore);
                }
                if !gap.always_passes && is_upward {
                    may_speculate(window, cell, access, fixed.step)?;
                }
                let mut detour = gap
                    .detour
                    .iter()
                    .flat_map(|block| &window.function().block(*block).insts);
                detour.try_for_each(|inst| self.cross_inst(cell, inst))
            }
        }
    }

    fn cross_inst(&mut self, cell: CellId, inst: &Inst) -> Result<(), Miss> {
        match inst.is(InstFlags::STORES) || self.window[cell].is_store && inst.is(InstFlags::LOADS)
        {
            true => self.avoids(cell, &inst.memory),
            false => Ok(()),
        }
    }

    /// Succeeds if the cell cannot overlap any of `others`.
    pub fn avoids(&mut self, cell: CellId, others: &[Memory]) -> Result<(), Miss> {
        for own in self.window.memory_of(cell) {
            for other in others {
                let conflicts = match own.plainly_conflicts(other) {
                    Some(conflicts) => conflicts,
                    None => {
                        self.queries_left =
                            self.queries_left.checked_sub(1).ok_or(Miss::AliasLimit)?;
                        self.window.function().may_alias(own, other)
                    }
                };
                if conflicts {
                    return Err(Miss::Alias);
                }
            }
        }
        Ok(())
    }
}

/// Whether the node makes what a store stores, or reads what a load loads.
fn depends(window: &Window, access: &Access<Value>, position: usize) -> bool {
    let mut depends = false;
    window.visit(&window.nodes()[position], |value, role| {
        depends |= (role != Role::Read) == access.is_store && access.data.contains(&value)
    });
    depends
}

fn may_speculate(
    window: &Window,
    cell: CellId,
    load: &Access<Value>,
    gap_step: usize,
) -> Result<(), Miss> {
    let function = window.function();
    // The branch may be what keeps vector code from running while the unit is off.
    let may_trap = load.element.bank() == Bank::Vector && !function.features().may_add_vector_code;
    if may_trap || !may_read(window, cell, load.element.size, gap_step) {
        return Err(Miss::MayFault);
    }
    if window.policy().for_size {
        return Ok(());
    }
    let [from, to] =
        [window[cell].step, gap_step].map(|step| function.profile(window.block_of(step)));
    let is_hotter =
        to.loop_header != from.loop_header || to.frequency > HOTTER_LIMIT * from.frequency;
    if is_hotter { Err(Miss::Hotter) } else { Ok(()) }
}

/// What it takes for the accesses at `early` and `late` to meet behind `place`.
pub fn techniques_of_meeting(
    window: &Window,
    early: usize,
    place: usize,
    late: usize,
) -> Techniques {
    let techniques = |position| match window.fixed_at(position) {
        Some(fixed) if fixed.effect == Effect::PureCall => Techniques::ACROSS_CALL,
        Some(fixed) => match window.gap(fixed.step) {
            Some(gap) if !gap.always_passes && position > place => {
                Techniques::ACROSS_BLOCKS | Techniques::SPECULATION
            }
            Some(_) => Techniques::ACROSS_BLOCKS,
            None => Techniques::empty(),
        },
        None => Techniques::empty(),
    };
    (early..late).map(techniques).collect()
}
