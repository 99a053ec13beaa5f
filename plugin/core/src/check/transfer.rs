//! Loads and stores by byte range: which old bytes a new access stands for, and what a load finds.

use super::execute::{Event, Line};
use super::term::{Atom, Byte, Term, Terms, ZEROS};
use super::{Refusal, require};
use crate::machine::{Function, Inst, InstFlags, Memory};
use crate::plan::TransferId;
use smallvec::SmallVec;
use std::ops::Range;

/// How many earlier events are searched for the bytes of a load that the new code does not make.
const FORWARDING_LIMIT: usize = 256;

/// One register's worth of a load or store.
#[derive(Clone)]
pub struct Transfer<'a> {
    pub inst: &'a Inst,
    pub is_store: bool,
    /// The only register of its instruction.
    pub is_single: bool,
    pub address: Term,
    pub size: u8,
    /// The bytes in memory, as a number.
    pub value: Term,
    /// Below this alignment the instruction faults.
    pub required_alignment: u32,
    /// SP plus an immediate, without writeback: its memory tag is not checked.
    pub escapes_tag_check: bool,
    /// Empty in the old code.
    pub parts: SmallVec<[Part; 1]>,
}

/// An old transfer that a new one takes over, in the bytes that they have in common.
#[derive(Clone, Copy)]
pub struct Part {
    /// Its position among the old events.
    pub position: usize,
    /// How far above the new one it starts.
    pub start: i64,
    pub size: u8,
}

impl Part {
    /// The common bytes, counted from the start of a new transfer of this size.
    pub fn within(&self, size: u8) -> Range<i64> {
        self.start.max(0)..(self.start + i64::from(self.size)).min(size.into())
    }
}

/// A bit for each byte of a range.
pub fn mask(bytes: Range<i64>) -> u32 {
    (1 << bytes.end) - (1 << bytes.start)
}

impl Transfer<'_> {
    /// What it shows of its address, up to the largest alignment that matters. An instruction with
    /// several registers does not say which memory operand is whose.
    pub fn alignment(&self) -> u32 {
        let stated = self.inst.memory.iter().map(|memory| memory.align).min();
        (stated.filter(|_| self.is_single).unwrap_or(1)).clamp(self.required_alignment, 16)
    }

    /// The bytes that its parts stand for. No two may stand for the same.
    pub fn claimed_bytes(&self) -> Result<u32, Refusal> {
        self.parts.iter().try_fold(0, |claimed, part| {
            let bytes = mask(part.within(self.size));
            require!(claimed & bytes == 0, "a byte is claimed twice");
            Ok(claimed | bytes)
        })
    }

    pub fn is_claimed_whole(&self) -> bool {
        self.claimed_bytes() == Ok(mask(0..self.size.into()))
    }
}

pub fn old_transfer<'e, 'a>(old: &'e [Event<'a>], position: usize) -> &'e Transfer<'a> {
    match &old[position] {
        Event::Transfer(transfer) => transfer,
        Event::Anchor(_) => unreachable!("a part is a transfer"),
    }
}

/// Which byte of a number of this size is at an offset in memory.
fn significance(function: &Function, offset: i64, size: u8) -> usize {
    match function.outline.is_big_endian {
        true => usize::from(size) - 1 - offset as usize,
        false => offset as usize,
    }
}

/// Each byte that an earlier transfer has in common with one of `size` bytes, and its significance
/// in the latter.
fn common_bytes(
    function: &Function,
    terms: &Terms,
    part: Part,
    value: Term,
    size: u8,
) -> impl Iterator<Item = (usize, Byte)> {
    let row = terms.unpack(value);
    part.within(size).map(move |offset| {
        let source = significance(function, offset - part.start, part.size);
        (significance(function, offset, size), row[source])
    })
}

/// What a new transfer's bytes are in the old code. `extra` stands in for those of no part.
pub fn value_in_old_code(
    function: &Function,
    terms: &mut Terms,
    old: &[Event],
    new: &Transfer,
    extra: Atom,
) -> Term {
    if let [part] = &new.parts[..]
        && (part.start, part.size) == (0, new.size)
    {
        return old_transfer(old, part.position).value;
    }
    let extra = terms.atom(extra, new.size);
    let mut row = terms.unpack(extra);
    for part in &new.parts {
        for (index, byte) in common_bytes(
            function,
            terms,
            *part,
            old_transfer(old, part.position).value,
            new.size,
        ) {
            row[index] = byte;
        }
    }
    terms.pack(row)
}

/// What an old load finds, as far as the latest accesses to its bytes tell.
pub fn forwarded_value(
    function: &Function,
    terms: &mut Terms,
    earlier: &[Event],
    load: &Transfer,
    id: TransferId,
) -> Term {
    let mut known = [None; ZEROS.len()];
    for (position, event) in earlier.iter().enumerate().rev().take(FORWARDING_LIMIT) {
        let writer = match event {
            Event::Transfer(other) => match terms.distance(load.address, other.address) {
                Some(start) => {
                    let part = Part {
                        position,
                        start,
                        size: other.size,
                    };
                    for (index, byte) in common_bytes(function, terms, part, other.value, load.size)
                    {
                        known[index].get_or_insert(byte);
                    }
                    continue;
                }
                None => other.inst,
            },
            Event::Anchor(Line::Inst { inst, .. }) if !is_barrier(function, inst) => inst,
            Event::Anchor(_) => break,
        };
        if writer.is(InstFlags::CALL)
            || writer.is(InstFlags::STORES) && !are_disjoint(function, load.inst, writer)
        {
            break;
        }
    }
    let unknown = terms.atom(Atom::Loaded(id), load.size);
    let row = terms.unpack(unknown);
    terms.pack(std::array::from_fn(|index| {
        known[index].unwrap_or(row[index])
    }))
}

pub fn is_barrier(function: &Function, inst: &Inst) -> bool {
    !inst.is(InstFlags::PURE_CALLEE)
        && (inst.is_ordered() || inst.defines().meets(function.outline.reserved))
}

pub fn are_disjoint(function: &Function, a: &Inst, b: &Inst) -> bool {
    let conflict = |a: &Memory, b: &Memory| {
        a.plainly_conflicts(b)
            .unwrap_or_else(|| function.may_alias(a, b))
    };
    !a.memory
        .iter()
        .any(|a| b.memory.iter().any(|b| conflict(a, b)))
}
