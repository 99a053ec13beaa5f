//! Proves that the new code writes the old code's bytes and reads no others unsafely, in an order that
//! cannot matter. A load may go: whatever needed its value must then have got it elsewhere.

use super::execute::{Event, Line, Run};
use super::features::uses_vectors;
use super::junction::Junction;
use super::reads::ExtraRead;
use super::term::{Atom, Terms};
use super::transfer::{
    Part, Transfer, are_disjoint, is_barrier, mask, old_transfer, value_in_old_code,
};
use super::{Refusal, require};
use crate::machine::{Function, Inst, InstFlags, Memory, Object};
use crate::settings::Settings;

/// How many events either side of an extra read are searched for facts. No window has more.
const FACT_DISTANCE: usize = 1024;

struct Judge<'a> {
    function: &'a Function<'a>,
    terms: &'a Terms,
    old: &'a [Event<'a>],
}

/// The anchors of the two runs have been matched.
pub fn compare(
    function: &Function,
    settings: &Settings,
    terms: &mut Terms,
    old: &Run,
    new: &Run,
) -> Result<(), Refusal> {
    compare_stores(function, terms, &old.events, &new.events)?;
    let judge = Judge {
        function,
        terms,
        old: &old.events,
    };
    // Anchors keep their order, so each new one is the next old one.
    let anchors =
        (0..judge.old.len()).filter(|position| matches!(judge.old[*position], Event::Anchor(_)));
    let mut later_anchors = anchors.clone();
    // The old positions of the events so far, in order. A newcomer that some have overtaken is rare.
    let mut done: Vec<usize> = Vec::with_capacity(new.events.len());
    let mut arrive = |position| {
        let rank = done.partition_point(|earlier| *earlier <= position);
        done[rank..]
            .iter()
            .try_for_each(|overtaker| judge.may_swap(position, *overtaker))?;
        done.insert(rank, position);
        Ok::<_, Refusal>(())
    };
    for event in &new.events {
        match event {
            Event::Anchor(_) => arrive(later_anchors.next().ok_or("an access was invented")?)?,
            Event::Transfer(transfer) => {
                judge.check_alignment(transfer)?;
                for part in &transfer.parts {
                    judge.check_part(transfer, part)?;
                    arrive(part.position)?;
                }
            }
        }
    }
    require!(later_anchors.next().is_none(), "an access was dropped");
    judge.prove_extra_reads(settings, &new.events, anchors)
}

/// Each byte of each old store is written once, with what it was, and no other byte is.
fn compare_stores(
    function: &Function,
    terms: &mut Terms,
    old: &[Event],
    new: &[Event],
) -> Result<(), Refusal> {
    const MISCOUNTED: &str = "a store was dropped or invented";
    let whole = |event: &Event| event.store().map_or(0, |store| mask(0..store.size.into()));
    let mut unwritten: Vec<_> = old.iter().map(whole).collect();
    for store in new.iter().filter_map(Event::store) {
        require!(store.is_claimed_whole(), "{MISCOUNTED}");
        require!(
            store.value == value_in_old_code(function, terms, old, store, Atom::Extra(usize::MAX)),
            "{} stores something else",
            function.isa.name(store.inst.opcode)
        );
        for part in &store.parts {
            let common = part.within(store.size);
            let bytes = mask(common.start - part.start..common.end - part.start);
            require!(unwritten[part.position] & bytes == bytes, "{MISCOUNTED}");
            unwritten[part.position] -= bytes;
        }
    }
    require!(unwritten.iter().all(|bytes| *bytes == 0), "{MISCOUNTED}");
    Ok(())
}

/// Describing again gives a memory operand another id.
fn is_same_memory(a: &Memory, b: &Memory) -> bool {
    *a == Memory { id: a.id, ..*b }
}

impl Judge<'_> {
    fn check_part(&self, new: &Transfer, part: &Part) -> Result<(), Refusal> {
        let (function, old) = (self.function, old_transfer(self.old, part.position));
        let name = || function.isa.name(new.inst.opcode);
        let is_described = |memory| {
            new.inst
                .memory
                .iter()
                .any(|other| is_same_memory(memory, other))
        };
        require!(
            old.inst.memory.iter().all(is_described),
            "{} lost a memory operand",
            name()
        );
        let checks_tags_alike =
            old.escapes_tag_check == new.escapes_tag_check && old.size == new.size;
        require!(
            checks_tags_alike || !function.host.has_attribute("sanitize_memtag"),
            "{} changes a tag check",
            name()
        );
        require!(
            old.inst.opcode == new.inst.opcode
                || !uses_vectors(new.inst)
                || uses_vectors(old.inst)
                || function.features().may_add_vector_code,
            "this function may not use {}",
            name()
        );
        Ok(())
    }

    /// A load that only got wider is an extra read, and is judged as one.
    fn check_alignment(&self, new: &Transfer) -> Result<(), Refusal> {
        let name = || self.function.isa.name(new.inst.opcode);
        require!(
            !new.is_single || new.parts.iter().any(|part| part.start == 0),
            "the memory operands of {} would describe another address",
            name()
        );
        let is_regrouped =
            !matches!(new.parts[..], [part] if part.start == 0 && part.size <= new.size);
        let needed = match is_regrouped && self.function.features().needs_alignment {
            true => new.required_alignment.max(new.size.into()),
            false => new.required_alignment,
        };
        let shows_it = |part: &Part| {
            old_transfer(self.old, part.position).alignment() >= needed
                && part.start % i64::from(needed) == 0
        };
        require!(
            needed == 1 || new.parts.iter().any(shows_it),
            "{} might be misaligned",
            name()
        );
        Ok(())
    }

    /// `anchors` are the old positions of the new anchors.
    fn prove_extra_reads(
        &self,
        settings: &Settings,
        new: &[Event],
        mut anchors: impl DoubleEndedIterator<Item = usize>,
    ) -> Result<(), Refusal> {
        let is_barrier = |event: &Event| matches!(event, Event::Anchor(Line::Inst { inst, .. }) if is_barrier(self.function, inst));
        // The old position of the next barrier or branch, and the block that ends in that branch.
        let (mut horizon, mut branching) = (self.old.len(), None);
        for event in new.iter().rev() {
            let load = match event {
                Event::Transfer(transfer) => transfer,
                Event::Anchor(line) => {
                    let position = anchors.next_back().expect("each has been matched");
                    match line {
                        Line::Junction(junction) if !junction.is_certain => {
                            (horizon, branching) = (position, Some(junction.from))
                        }
                        _ if is_barrier(event) => (horizon, branching) = (position, None),
                        _ => {}
                    }
                    continue;
                }
            };
            let is_speculated = load.parts.iter().any(|part| part.position > horizon);
            if is_speculated || load.claimed_bytes()? != mask(0..load.size.into()) {
                let first = load.parts.iter().find(|part| part.start == 0);
                let first = first
                    .ok_or("an extra read starts where no load did")?
                    .position;
                let near = first.min(horizon).saturating_sub(FACT_DISTANCE)
                    ..horizon.min(first + FACT_DISTANCE);
                let mut stretches = self.old[near.start..horizon].rsplit(is_barrier);
                let start = horizon - stretches.next().map_or(0, <[_]>::len);
                let read = ExtraRead {
                    function: self.function,
                    terms: self.terms,
                    old: old_transfer(self.old, first),
                    new: load,
                    certain: &self.old[start..near.end.max(start)],
                    skipped_after: branching.filter(|_| is_speculated),
                };
                load.claimed_bytes().and_then(|_| read.prove(settings))?;
            }
        }
        Ok(())
    }

    /// Whether the old event at `second` may come before the one at `first`.
    fn may_swap(&self, first: usize, second: usize) -> Result<(), Refusal> {
        let (transfer, other) = match (&self.old[first], &self.old[second]) {
            (Event::Transfer(a), Event::Transfer(b)) => {
                let are_apart = match self.terms.distance(a.address, b.address) {
                    _ if !a.is_store && !b.is_store => true,
                    Some(apart) => apart >= a.size.into() || apart <= -i64::from(b.size),
                    None => are_disjoint(self.function, a.inst, b.inst),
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
                (junction.is_certain || !transfer.is_store)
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

    fn may_cross_inst(&self, transfer: &Transfer, inst: &Inst) -> bool {
        if inst.is(InstFlags::PURE_CALLEE) {
            let is_known = |memory: &Memory| memory.object != Object::Unknown;
            return !transfer.is_store && transfer.inst.memory.iter().all(is_known);
        }
        !is_barrier(self.function, inst)
            && (!transfer.is_store && !inst.is(InstFlags::STORES)
                || are_disjoint(self.function, transfer.inst, inst))
    }
}
