//! Finds registers for the values of a window that have none, or that share one.

use super::spans::Span;
use super::{Miss, Value, Window};
use crate::machine::{Loc, Place, RegSet};
use smallvec::SmallVec;
use std::ops::BitOr;

/// What limits the registers of a window's values.
#[derive(Default)]
pub(super) struct Constraints {
    /// By value. One that is tied to an earlier value has no span, and lengthens that one's.
    pub starts: Vec<i32>,
    pub ends: Vec<i32>,
    /// The calls and gaps, the last first, each with the moment at which it overwrites registers.
    pub clobbers: SmallVec<[(i32, RegSet); 8]>,
    /// For a value with others tied to it: the registers that suit those.
    pub tied_choices: SmallVec<[(Value, RegSet); 4]>,
}

impl Constraints {
    pub fn span(&self, value: Value) -> Span {
        Span {
            start: self.starts[value.index()],
            end: self.ends[value.index()],
        }
    }

    pub fn clobbered_within(&self, span: Span) -> RegSet {
        let clobbers = self.clobbers.iter().rev();
        let crossed = (clobbers.skip_while(|(moment, _)| *moment < span.start))
            .take_while(|(moment, _)| *moment < span.end);
        crossed.fold(RegSet::EMPTY, |all, (_, clobbered)| all | *clobbered)
    }

    /// The registers that a value can have, if no other is in the way.
    pub fn choices(&self, window: &Window, value: Value) -> RegSet {
        let tied = self
            .tied_choices
            .iter()
            .find(|(leader, _)| *leader == value);
        let own = window.alternatives(value) | register_of(window.home(value));
        (own & tied.map_or(RegSet::ALL, |(_, choices)| *choices))
            - self.clobbered_within(self.span(value))
    }
}

pub(super) fn register_of(home: Option<Place>) -> RegSet {
    match home {
        Some(Place::Reg(loc)) => RegSet::of(loc),
        _ => RegSet::EMPTY,
    }
}

pub(super) struct Allocation<'w, 'a> {
    window: &'w Window<'a>,
    constraints: &'w Constraints,
    /// By value: one register, or none.
    registers: Vec<RegSet>,
    moved: SmallVec<[Value; 16]>,
}

impl<'w, 'a> Allocation<'w, 'a> {
    /// Returns the values that move, each with its register. A value that is not `troubled` has a
    /// register that suits it, and no later value comes into that while it is live.
    pub fn solve(
        window: &'w Window<'a>,
        constraints: &'w Constraints,
        troubled: &mut [Value],
    ) -> Result<SmallVec<[(Value, Loc); 4]>, Miss> {
        let homes = window.homes.iter();
        let mut allocation = Allocation {
            window,
            constraints,
            registers: homes.map(|home| register_of(*home)).collect(),
            moved: SmallVec::new(),
        };
        for &value in &*troubled {
            let choices = constraints.choices(window, value);
            (!choices.is_empty())
                .then_some(())
                .ok_or(Miss::NoRegister)?;
            allocation.registers[value.index()] &= choices;
        }
        troubled.sort_by_key(|value| constraints.starts[value.index()]);
        for &value in &*troubled {
            allocation.make_room_for(value)?;
        }
        let register =
            |value: &Value| Some((*value, allocation.registers[value.index()].lowest()?));
        Ok(allocation.moved.iter().filter_map(register).collect())
    }

    /// Of two that share a register, the later yields if it can. No move makes a new clash.
    fn make_room_for(&mut self, value: Value) -> Result<(), Miss> {
        loop {
            let (own, span) = (self.registers[value.index()], self.constraints.span(value));
            let mates = (self.window.values().zip(&self.registers))
                .filter(|(_, register)| register.meets(own))
                .map(|(other, _)| other);
            let rival = mates
                .filter(|other| *other != value && self.constraints.span(*other).overlaps(span))
                .min_by_key(|other| self.constraints.starts[other.index()]);
            if rival.is_none() && !own.is_empty() {
                return Ok(());
            }
            let mut movable = rival.into_iter().chain([value]);
            let is_solved = movable.clone().any(|one| self.move_to_free(one))
                || movable.any(|one| self.move_by_evicting(one));
            match is_solved {
                false => return Err(Miss::NoRegister),
                true if self.registers[value.index()] != own => return Ok(()),
                true => {}
            }
        }
    }

    /// Each value's register, if it is live at some moment of the span. It takes no branch, so that
    /// the processor can work on several values at once.
    fn live_within(&self, span: Span) -> impl Iterator<Item = RegSet> {
        let spans = self.constraints.starts.iter().zip(&self.constraints.ends);
        spans
            .zip(&self.registers)
            .map(move |((start, end), register)| {
                let is_live = (*start <= span.end) & (span.start <= *end);
                RegSet::from_bits(register.bits() & u64::from(is_live).wrapping_neg())
            })
    }

    fn move_to_free(&mut self, mover: Value) -> bool {
        let others = self.constraints.choices(self.window, mover) - self.registers[mover.index()];
        !others.is_empty() && self.move_within(mover, others)
    }

    fn move_within(&mut self, mover: Value, choices: RegSet) -> bool {
        let taken = self.live_within(self.constraints.span(mover));
        let free = choices - taken.fold(RegSet::EMPTY, RegSet::bitor);
        if free.is_empty() {
            return false;
        }
        let used = self
            .live_within(Span::WHOLE)
            .fold(RegSet::EMPTY, RegSet::bitor);
        let picked = self.window.function.target.pick_register(free, free - used);
        self.registers[mover.index()] = picked.into_iter().collect();
        self.moved.push(mover);
        true
    }

    /// Takes a register whose occupants can all move to free ones.
    fn move_by_evicting(&mut self, mover: Value) -> bool {
        let (window, constraints) = (self.window, self.constraints);
        let old_register = self.registers[mover.index()];
        let mut choices = constraints.choices(window, mover);
        if choices.is_empty() {
            return false;
        }
        let mut others = SmallVec::<[Neighbour; 64]>::new();
        let span = constraints.span(mover);
        for (value, &register) in window.values().zip(&self.registers) {
            let own = constraints.span(value);
            if own.overlaps(span) && value != mover {
                if window.alternatives(value).is_empty() {
                    choices -= register;
                }
                others.push(Neighbour {
                    value,
                    span: own,
                    register,
                });
            }
        }
        for wanted in choices.map(RegSet::of) {
            self.registers[mover.index()] = wanted;
            let kept = self.moved.len();
            // Most cannot move because of another neighbour, and those are few.
            let mut evict = |occupant: &Neighbour| {
                let around = others.iter().filter(|one| one.span.overlaps(occupant.span));
                let taken = around.fold(RegSet::EMPTY, |taken, one| taken | one.register);
                let left = constraints.choices(window, occupant.value) - taken;
                !left.is_empty() && self.move_within(occupant.value, left)
            };
            if (others.iter().filter(|one| one.register == wanted)).all(&mut evict) {
                self.moved.push(mover);
                return true;
            }
            for other in self.moved.drain(kept..) {
                self.registers[other.index()] = wanted;
            }
        }
        self.registers[mover.index()] = old_register;
        false
    }
}

struct Neighbour {
    value: Value,
    span: Span,
    register: RegSet,
}
