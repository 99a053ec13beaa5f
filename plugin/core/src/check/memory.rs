//! Proves that the new code makes the old code's accesses, in an order that cannot matter.

use super::execute::{Event, Line, Transfer};
use super::features::{may_add_vector_code, uses_vectors};
use super::junction::Junction;
use super::reads::ExtraRead;
use super::term::{AnchorKey, Terms};
use super::{Refusal, require};
use crate::machine::{Function, Inst, InstFlags, Memory, Object, Stage};
use crate::plan::Origin;
use crate::settings::Settings;
use rustc_hash::FxHashMap;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Transfer(Option<Origin>),
    Anchor(AnchorKey),
}

fn key(event: &Event) -> Key {
    match event {
        Event::Transfer(transfer) => Key::Transfer(transfer.origin),
        Event::Anchor(line) => Key::Anchor(line.key()),
    }
}

struct Judge<'a> {
    function: &'a Function<'a>,
    terms: &'a Terms,
    old: &'a [Event<'a>],
    positions: FxHashMap<Key, usize>,
}

pub fn compare(
    function: &Function,
    settings: &Settings,
    terms: &Terms,
    old: &[Event],
    new: &[Event],
) -> Result<(), Refusal> {
    require!(old.len() == new.len(), "an access was dropped or invented");
    let judge = Judge {
        function,
        terms,
        old,
        positions: old.iter().map(key).zip(0..).collect(),
    };
    // The old positions of the events so far, in order. Each newcomer overtaken by some is rare.
    let mut done: Vec<usize> = Vec::with_capacity(new.len());
    for event in new {
        let position = *judge
            .positions
            .get(&key(event))
            .ok_or("an access was invented")?;
        if let (Event::Transfer(was), Event::Transfer(is)) = (&old[position], event) {
            judge.same_transfer(was, is)?;
        }
        let rank = done
            .binary_search(&position)
            .err()
            .ok_or("an access is made twice")?;
        done[rank..]
            .iter()
            .try_for_each(|overtaker| judge.may_swap(position, *overtaker))?;
        done.insert(rank, position);
    }
    judge.prove_extra_reads(settings, new)
}

/// Describing again gives a memory operand another id.
fn is_same_memory(a: &Memory, b: &Memory) -> bool {
    *a == Memory { id: a.id, ..*b }
}

impl Judge<'_> {
    fn old_transfer(&self, origin: Option<Origin>) -> Option<&Transfer<'_>> {
        match &self.old[*self.positions.get(&Key::Transfer(origin))?] {
            Event::Transfer(transfer) => Some(transfer),
            Event::Anchor(_) => None,
        }
    }

    fn distance(&self, from: &Transfer, to: &Transfer) -> Option<i64> {
        let ((a, low), (b, high)) = (self.terms.split(from.address), self.terms.split(to.address));
        (a == b).then(|| high - low)
    }

    fn same_transfer(&self, old: &Transfer, new: &Transfer) -> Result<(), Refusal> {
        let name = self.function.isa.name(new.inst.opcode);
        let partner = new.pair.and_then(|(_, origin)| self.old_transfer(origin));
        // Its partner's register may lead there, if both lie in one object.
        let is_there_by_object = || match (partner, &old.inst.memory[..]) {
            (Some(partner), [own])
                if self.function.stage == Stage::VirtualRegisters
                    && old.pair.is_none()
                    && partner.pair.is_none() =>
            {
                matches!(&partner.inst.memory[..], [other] if other.distance_to(own).is_some_and(|apart| self.distance(partner, new) == Some(apart)))
            }
            _ => false,
        };
        require!(
            old.address == new.address || is_there_by_object(),
            "{name} uses another address"
        );
        require!(old.stored == new.stored, "{name} stores something else");
        let is_described = |memory| {
            new.inst
                .memory
                .iter()
                .any(|other| is_same_memory(memory, other))
        };
        require!(
            old.inst.memory.iter().all(is_described),
            "{name} lost a memory operand"
        );
        let checks_tags_alike =
            old.escapes_tag_check == new.escapes_tag_check && old.size == new.size;
        require!(
            checks_tags_alike || !self.has_tagged_stack(),
            "{name} changes a tag check"
        );
        let is_wider_load =
            old.stored.is_none() && new.size > old.size && !self.function.outline.is_big_endian;
        require!(
            old.size == new.size || is_wider_load,
            "{name} has another size"
        );
        require!(
            uses_vectors(old.inst) || !uses_vectors(new.inst) || may_add_vector_code(self.function),
            "this function may not use {name}"
        );
        Ok(())
    }

    /// Every new event has been matched with an old one.
    fn prove_extra_reads(&self, settings: &Settings, new: &[Event]) -> Result<(), Refusal> {
        let is_barrier = |event: &Event| matches!(event, Event::Anchor(Line::Inst { inst, .. }) if self.is_barrier(inst));
        // The old position of the next barrier or branch, and the block that ends in that branch.
        let (mut horizon, mut branching) = (self.old.len(), None);
        for event in new.iter().rev() {
            let position = self.positions[&key(event)];
            match (&self.old[position], event) {
                (Event::Transfer(old), Event::Transfer(new))
                    if old.size != new.size || position > horizon =>
                {
                    let start = self.old[..horizon]
                        .iter()
                        .rposition(is_barrier)
                        .map_or(0, |barrier| barrier + 1);
                    let read = ExtraRead {
                        function: self.function,
                        terms: self.terms,
                        old,
                        new,
                        certain: &self.old[start..horizon],
                        skipped_after: branching.filter(|_| position > horizon),
                    };
                    read.prove(settings)?;
                }
                (_, Event::Anchor(Line::Junction(junction))) if !junction.is_certain => {
                    (horizon, branching) = (position, Some(junction.from))
                }
                _ if is_barrier(event) => (horizon, branching) = (position, None),
                _ => {}
            }
        }
        Ok(())
    }

    fn has_tagged_stack(&self) -> bool {
        self.function.host.has_attribute("sanitize_memtag")
    }

    /// Whether the old event at `second` may come before the one at `first`.
    fn may_swap(&self, first: usize, second: usize) -> Result<(), Refusal> {
        let (transfer, other) = match (&self.old[first], &self.old[second]) {
            (Event::Transfer(a), Event::Transfer(b)) => {
                let are_apart = match self.distance(a, b) {
                    _ if a.stored.is_none() && b.stored.is_none() => true,
                    Some(apart) => apart >= a.size.into() || apart <= -i64::from(b.size),
                    None => self.are_disjoint(a.inst, b.inst),
                };
                require!(are_apart, "two accesses that may overlap change places");
                return Ok(());
            }
            (Event::Transfer(transfer), Event::Anchor(line))
            | (Event::Anchor(line), Event::Transfer(transfer)) => (transfer, line),
            _ => return Err("two barriers change places".into()),
        };
        let may_cross = match *other {
            Line::Inst { inst, .. } => self.may_cross_inst(transfer, inst),
            Line::Junction(junction) => {
                (junction.is_certain || transfer.stored.is_none())
                    && self.may_cross_detour(transfer, junction)
            }
        };
        require!(may_cross, "an access crosses {}", other.name(self.function));
        Ok(())
    }

    fn may_cross_detour(&self, transfer: &Transfer, junction: &Junction) -> bool {
        let mut insts = junction
            .detour
            .iter()
            .flat_map(|block| &self.function.block(*block).insts);
        insts.all(|inst| !inst.accesses_memory() || self.may_cross_inst(transfer, inst))
    }

    fn is_barrier(&self, inst: &Inst) -> bool {
        !inst.is(InstFlags::PURE_CALLEE)
            && (inst.is_ordered() || inst.defines().meets(self.function.outline.reserved))
    }

    fn may_cross_inst(&self, transfer: &Transfer, inst: &Inst) -> bool {
        let is_load = transfer.stored.is_none();
        if inst.is(InstFlags::PURE_CALLEE) {
            return is_load
                && transfer
                    .inst
                    .memory
                    .iter()
                    .all(|memory| memory.object != Object::Unknown);
        }
        !self.is_barrier(inst)
            && (is_load && !inst.is(InstFlags::STORES) || self.are_disjoint(transfer.inst, inst))
    }

    fn are_disjoint(&self, a: &Inst, b: &Inst) -> bool {
        let conflict = |a: &Memory, b: &Memory| {
            a.plainly_conflicts(b)
                .unwrap_or_else(|| self.function.may_alias(a, b))
        };
        !a.memory
            .iter()
            .any(|a| b.memory.iter().any(|b| conflict(a, b)))
    }
}
