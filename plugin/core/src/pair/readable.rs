//! Whether a load may read what the program does not: ahead of its branch, or beyond its bytes.
//!
//! Only facts that hold at the new place count. The *horizon* of a place is the next step at which
//! execution may turn away. Each access before it has run or is sure to, and tells that its bytes are
//! readable and aligned for as long as no barrier comes between.

use super::window::{CellId, Node, Window};
use crate::machine::{BlockId, Function, Inst, InstFlags, Memory, Object, Storage};
use smallvec::SmallVec;

/// The smallest page, and the smallest unit of memory tagging.
const PAGE: i64 = 4096;
const GRANULE: u32 = 16;
/// How many blocks are searched for something that may have freed an argument.
const ANCESTOR_LIMIT: usize = 32;

/// Whether nothing on any way from the entry through `block` can free memory, or tell another
/// thread that it may.
fn frees_nothing_up_to(function: &Function, block: BlockId) -> bool {
    let may_free = |inst: &Inst| {
        inst.is_ordered() && !inst.is_frame_code() && !inst.is(InstFlags::PURE_CALLEE)
    };
    let mut ancestors = vec![block];
    for next in 0..ANCESTOR_LIMIT {
        let Some(&block) = ancestors.get(next) else {
            return true;
        };
        if function.block(block).insts.iter().any(may_free) {
            return false;
        }
        for earlier in function.predecessors(block) {
            if ancestors.len() <= ANCESTOR_LIMIT && !ancestors.contains(earlier) {
                ancestors.push(*earlier);
            }
        }
    }
    false
}

impl Window<'_> {
    /// The horizon of a node that stands behind `place`.
    pub fn horizon(&self, place: usize) -> usize {
        let turns_away = |node: &Node| match node {
            Node::Fixed(index) => Some(self.fixed[*index].step)
                .filter(|step| self.gap(*step).is_some_and(|gap| !gap.always_passes)),
            Node::Op(_) => None,
        };
        self.code.nodes[place + 1..]
            .iter()
            .find_map(turns_away)
            .unwrap_or(self.steps.len())
    }

    /// Whether `size` bytes at the cell's address can be loaded at a place with this horizon.
    pub fn may_read(&self, cell: CellId, size: u8, horizon: usize) -> bool {
        let (cpu, memory) = (self.rules.cpu(self.function), self.memory_of(cell));
        let is_in_frame =
            |memory| self.storage(memory, self[cell].element.size, 1) == Some(Storage::Frame);
        let is_alive = |memory| match self.storage(memory, size, 1) {
            Some(Storage::Frame) => true,
            _ if cpu.has_memory_tags => false,
            Some(Storage::Global) => true,
            Some(Storage::Argument) => {
                horizon < self.steps.len()
                    && frees_nothing_up_to(self.function, self.block_of(horizon))
            }
            None => false,
        };
        self.rules.may_read_more
            && (!self.rules.exact_reads || memory.iter().all(is_in_frame))
            && (!cpu.needs_alignment || self.is_aligned(cell, size.into(), horizon))
            && (self.is_touched(cell, size, horizon) || memory.iter().all(is_alive))
    }

    pub fn is_aligned(&self, cell: CellId, align: u32, horizon: usize) -> bool {
        let align = align.min(GRANULE);
        let shows_it = |(other, distance)| {
            self.alignment_of(other) >= align && distance % i64::from(align) == 0
        };
        let is_declared = |memory: &Memory| {
            self.storage(memory, self[cell].element.size, align)
                .is_some()
        };
        align == 1
            || self.accesses_near(cell, horizon).any(shows_it)
            || self.memory_of(cell).iter().all(is_declared)
    }

    fn storage(&self, memory: &Memory, size: u8, align: u32) -> Option<Storage> {
        match memory.object {
            _ if memory.size < size.into() => None,
            Object::SpillSlot(_) => (memory.align >= align).then_some(Storage::Frame),
            Object::Ir(_) => self
                .function
                .host
                .storage(memory.id, memory.size.into(), align),
            Object::Constant | Object::Unknown => None,
        }
    }

    /// The accesses that count at this horizon, with how far above the cell each one lies.
    fn accesses_near(&self, cell: CellId, horizon: usize) -> impl Iterator<Item = (CellId, i64)> {
        let wanted = self[cell];
        let certain = self
            .cells
            .iter()
            .zip(0..)
            .take_while(move |(other, _)| other.step < horizon);
        certain
            .filter(move |(other, _)| other.region == wanted.region)
            .filter_map(move |(other, id)| {
                Some((CellId(id), wanted.address.distance_to(other.address)?))
            })
    }

    /// A byte between two touched ones that are at most a page apart is on the page of one or the
    /// other. With memory tags, the same goes for granules.
    fn is_touched(&self, cell: CellId, size: u8, horizon: usize) -> bool {
        let unit = if self.rules.cpu(self.function).has_memory_tags {
            GRANULE.into()
        } else {
            PAGE
        };
        // The best aligned access shows where the aligned units are, and each is there whole or not at all.
        let stated = |(other, start)| (i64::from(self.alignment_of(other).min(GRANULE)), start);
        let (align, boundary) = self
            .accesses_near(cell, horizon)
            .map(stated)
            .max()
            .unwrap_or((1, 0));
        let unit_of = |byte: i64| byte - (byte - boundary).rem_euclid(align);
        let extent = |(other, start): (CellId, i64)| {
            let last = start + i64::from(self[other].element.size) - 1;
            (unit_of(start), unit_of(last) + align - 1)
        };
        let mut extents: SmallVec<[_; 8]> = self.accesses_near(cell, horizon).map(extent).collect();
        extents.sort_unstable();
        let joined =
            extents
                .into_iter()
                .scan(None, |run: &mut Option<(i64, i64)>, (first, last)| {
                    *run = match *run {
                        Some((start, end)) if first - end <= unit => Some((start, end.max(last))),
                        _ => Some((first, last)),
                    };
                    *run
                });
        { joined }.any(|(first, last)| first <= 0 && last >= i64::from(size) - 1)
    }

    /// What is known of a cell's alignment. A pair does not say which memory operand is whose.
    pub fn alignment_of(&self, cell: CellId) -> u32 {
        let is_paired =
            |other: &super::window::Cell| other.step == self[cell].step && other.half == 1;
        match self.cells[cell.0 as usize..].iter().take(2).any(is_paired) {
            true => 1,
            false => self
                .memory_of(cell)
                .iter()
                .map(|memory| memory.align)
                .min()
                .unwrap_or(1),
        }
    }
}
