//! What LLVM knows about the memory that an instruction touches.

use bitflags::bitflags;

/// Names a memory operand to the host. It stays valid through edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Unknown,
    /// An IR pointer. The number is an identity only, and differs from run to run.
    Ir(u64),
    SpillSlot(u32),
    /// A literal pool, a jump table or the GOT.
    Constant,
}

bitflags! {
    /// `DT_MEMORY_WRITTEN` and its neighbours in the shim's header.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemoryFlags: u16 {
        const WRITTEN = 1 << 0;
        const VOLATILE = 1 << 1;
        const INVARIANT = 1 << 2;
        /// The first target flag: on AArch64, LLVM found that a pair would be slower here.
        const SUPPRESS_PAIR = 1 << 3;
        const ATOMIC = 1 << 4;
        const ARGUMENT = 1 << 5;
        const GLOBAL = 1 << 6;
        const FROM_ENTRY_BLOCK = 1 << 7;
        const BY_VALUE = 1 << 8;

        // `with_conclusions` sets the rest.
        /// It may not be moved, merged or dropped.
        const ORDERED = 1 << 13;
        /// The object is no local of this function.
        const FROM_OUTSIDE = 1 << 14;
        /// The object's address is computed at most once in a call.
        const FIXED_ADDRESS = 1 << 15;
    }
}

impl MemoryFlags {
    /// LLVM merges accesses to neighbouring arguments on the stack, and names only the first.
    pub fn may_misname_object(self) -> bool {
        self.contains(Self::BY_VALUE)
    }

    /// Adds what follows from the facts that the shim gives.
    pub fn with_conclusions(mut self) -> MemoryFlags {
        if self.may_misname_object() {
            self -= Self::ARGUMENT;
        }
        let is_outside = self.intersects(Self::ARGUMENT | Self::GLOBAL);
        self.set(
            Self::ORDERED,
            self.intersects(Self::VOLATILE | Self::ATOMIC),
        );
        self.set(Self::FROM_OUTSIDE, is_outside);
        self.set(
            Self::FIXED_ADDRESS,
            is_outside || self.contains(Self::FROM_ENTRY_BLOCK),
        );
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub id: MemoryId,
    pub object: Object,
    pub offset: i64,
    /// 0 if unknown or scalable.
    pub size: u32,
    pub align: u32,
    pub flags: MemoryFlags,
}
