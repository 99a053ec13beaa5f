//! What a pairing planner hands to the checker, and the checker to the shim.

use crate::machine::{BlockId, Inst, InstId, RegSet};
use smallvec::SmallVec;

/// One register's worth of an old load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TransferId {
    pub inst: InstId,
    /// 1 for the second register of a pair.
    pub register: u8,
}

/// The planner's word that a register of a new load or store takes over an old transfer, in the bytes
/// that the two have in common. The checker proves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub register: u8,
    pub old: TransferId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The old instruction with this id stays where it is, perhaps with other registers.
    Kept,
    /// Likewise, but it is built again in another place.
    Moved,
    /// A new instruction, whose id only lends it a source line.
    Built(SmallVec<[Claim; 2]>),
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub inst: Inst,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub struct BlockPlan {
    pub block: BlockId,
    /// The blocks that can run between the plan's previous block and this one.
    pub detour: Vec<BlockId>,
    /// All of the block's new code. What is not in it is erased.
    pub code: Vec<Planned>,
    /// Registers that become live into this block and its detour.
    pub newly_live: RegSet,
    /// Registers that are no longer live into them.
    pub newly_dead: RegSet,
}

/// New code for one block, or for a chain of blocks in which each dominates the next.
#[derive(Clone, Debug)]
pub struct Plan {
    pub blocks: Vec<BlockPlan>,
}

/// Entries of the literal pool that become one, so that their loads can share an address and pair.
#[derive(Clone, Debug)]
pub struct LiteralGroup {
    /// In their new order. The first lends the merged entry its index.
    pub entries: Vec<u32>,
    pub block: BlockId,
    /// Each new instruction, with the old one behind which it goes. In the order of the code.
    pub built: Vec<(InstId, Inst)>,
    pub erased: Vec<InstId>,
}
