//! Whether two accesses can touch the same bytes.

use crate::machine::{Function, Memory, MemoryFlags, Object, ObjectFlags};

impl Memory {
    /// Whether the two can overlap while one is written, where that needs no alias analysis.
    pub fn plainly_conflicts(&self, other: &Memory) -> Option<bool> {
        if self.is_read_only() || other.is_read_only() {
            return Some(false);
        }
        match (self.object, other.object) {
            (Object::SpillSlot(a), Object::SpillSlot(b)) => Some(a == b),
            (Object::SpillSlot(_), _) | (_, Object::SpillSlot(_)) => Some(false),
            (Object::Ir(_), Object::Ir(_)) => self.distance_to(other).map(|distance| {
                distance < i64::from(self.size) && -i64::from(other.size) < distance
            }),
            _ => Some(true),
        }
    }

    /// How far `other` lies above this, if both are in one object. A pointer that is computed in a
    /// loop does not count: tail duplication can bring two iterations into one block.
    pub fn distance_to(&self, other: &Memory) -> Option<i64> {
        let is_known = self.object == other.object
            && self.flags.contains(MemoryFlags::FIXED_ADDRESS)
            && self.size > 0
            && other.size > 0;
        is_known.then(|| other.offset.wrapping_sub(self.offset))
    }

    /// A stack argument may be called invariant although a tail call overwrites it.
    fn is_read_only(&self) -> bool {
        !self.flags.contains(MemoryFlags::WRITTEN)
            && match self.object {
                Object::Constant => true,
                Object::Ir(_) => self.flags.contains(MemoryFlags::INVARIANT),
                Object::SpillSlot(_) | Object::Unknown => false,
            }
    }
}

impl Function<'_> {
    /// Whether alias analysis lets the two overlap. Ask `Memory::plainly_conflicts` first.
    ///
    /// Once two locals share a slot, types no longer tell their accesses apart. Nor do they after
    /// GlobalISel, which merges stores and keeps the first one's type.
    pub fn may_alias(&self, a: &Memory, b: &Memory) -> bool {
        let merged_away = ObjectFlags::DEAD | ObjectFlags::FROM_ALLOCA;
        let find_merged = || {
            self.frame()
                .objects
                .iter()
                .any(|object| object.flags.contains(merged_away))
        };
        let use_types = (a.flags | b.flags).contains(MemoryFlags::FROM_OUTSIDE)
            || !self.has_merged_locals.get_or_init(find_merged);
        self.host
            .may_alias(a.id, b.id, use_types && !self.outline.uses_global_isel)
    }
}
