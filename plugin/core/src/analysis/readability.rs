//! What may be read where: whether a load may run ahead of its branch, or read beyond its bytes.
//!
//! Only facts that hold at the new place count. An access tells that its bytes are readable and
//! aligned once it has run or is sure to, and for as long as no barrier comes between.

use crate::machine::{BlockId, Function, Inst, InstFlags, Memory, Object, Storage};
use smallvec::SmallVec;

/// No target needs more, and no unit of memory protection is smaller.
const ALIGNMENT_LIMIT: u32 = 16;
/// How many blocks are searched for something that may have freed an argument.
const ANCESTOR_LIMIT: usize = 32;

/// An access that is certain to run.
#[derive(Clone, Copy)]
pub struct CertainAccess {
    /// How far above the load it starts.
    pub start: i64,
    pub size: u8,
    pub align: u32,
}

/// What is known of a load's address at one place.
pub struct Readability<'a> {
    pub function: &'a Function<'a>,
    /// The load's memory operands and size, as the program has them.
    pub memory: &'a [Memory],
    pub size: u8,
    pub certain: SmallVec<[CertainAccess; 8]>,
    /// The block that ends in the next branch, if that is known.
    pub branching: Option<BlockId>,
}

impl Readability<'_> {
    pub fn is_in_frame(&self) -> bool {
        let is_in_frame = |memory| self.storage(memory, self.size, 1) == Some(Storage::Frame);
        self.memory.iter().all(is_in_frame)
    }

    /// Whether a load of `size` bytes cannot fault there.
    pub fn allows(&self, size: u8) -> bool {
        let features = self.function.features();
        let is_alive = |memory| match self.storage(memory, size, 1) {
            Some(Storage::Frame) => true,
            _ if features.has_memory_tags => false,
            Some(Storage::Global) => true,
            Some(Storage::Argument) => {
                (self.branching).is_some_and(|block| frees_nothing_up_to(self.function, block))
            }
            None => false,
        };
        features.protection_unit.is_some_and(|unit| {
            (!features.needs_alignment || self.is_aligned(size.into()))
                && (self.is_touched(size, unit) || self.memory.iter().all(is_alive))
        })
    }

    pub fn is_aligned(&self, align: u32) -> bool {
        let align = align.min(ALIGNMENT_LIMIT);
        let shows_it =
            |other: &CertainAccess| other.align >= align && other.start % i64::from(align) == 0;
        let is_declared = |memory| self.storage(memory, self.size, align).is_some();
        align == 1 || self.certain.iter().any(shows_it) || self.memory.iter().all(is_declared)
    }

    fn storage(&self, memory: &Memory, size: u8, align: u32) -> Option<Storage> {
        match memory.object {
            _ if memory.size < size.into() => None,
            Object::SpillSlot(_) => (memory.align >= align).then_some(Storage::Frame),
            Object::Ir(_) => (self.function.host).storage(memory.id, memory.size.into(), align),
            Object::Constant | Object::Unknown => None,
        }
    }

    /// A byte between two touched ones that are at most a unit apart is in the unit of one or the
    /// other.
    fn is_touched(&self, size: u8, unit: i64) -> bool {
        // The best aligned access shows where aligned blocks are, and each is there whole or not at all.
        let stated =
            |other: &CertainAccess| (i64::from(other.align.min(ALIGNMENT_LIMIT)), other.start);
        let (align, boundary) = self.certain.iter().map(stated).max().unwrap_or((1, 0));
        let block_of = |byte: i64| byte - (byte - boundary).rem_euclid(align);
        let extent = |other: &CertainAccess| {
            let last = other.start + i64::from(other.size) - 1;
            (block_of(other.start), block_of(last) + align - 1)
        };
        let mut extents: SmallVec<[_; 8]> = self.certain.iter().map(extent).collect();
        extents.sort_unstable();
        let mut run: Option<(i64, i64)> = None;
        extents.into_iter().any(|(first, last)| {
            let (start, end) = match run {
                Some((start, end)) if first - end <= unit => (start, end.max(last)),
                _ => (first, last),
            };
            run = Some((start, end));
            start <= 0 && end >= i64::from(size) - 1
        })
    }
}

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
