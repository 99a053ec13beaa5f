//! What each loop writes, to judge whether a rewrite inside it costs time.

use crate::machine::{BlockId, Function, InstFlags, Memory, Op, RegSet};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

/// A larger loop is taken to read and write everything, as each edit has it looked at again.
const LOOP_LIMIT: usize = 64;

#[derive(Default)]
pub struct LoopEffects {
    pub writes: RegSet,
    /// The registers that loads read.
    pub load_inputs: RegSet,
    /// Of the stores that are not pairs. `None` if they are not known.
    pub single_stores: Option<Vec<Memory>>,
    pub has_stores: bool,
}

#[derive(Default)]
struct Loop {
    blocks: Vec<BlockId>,
    effects: OnceCell<LoopEffects>,
}

/// By header.
#[derive(Default)]
pub struct Loops(OnceCell<FxHashMap<BlockId, Loop>>);

impl Loops {
    /// Drops what is known of the loops around an edited block.
    pub fn forget(&mut self, function: &Function, block: BlockId) {
        if let Some(loops) = self.0.get_mut() {
            for header in headers_around(function, block) {
                loops.entry(header).or_default().effects.take();
            }
        }
    }

    /// Of the innermost loop around `block`, its inner loops included.
    pub fn around(&self, function: &Function, block: BlockId) -> Option<&LoopEffects> {
        let header = function.profile(block).loop_header?;
        let found = &self.0.get_or_init(|| collect(function))[&header];
        Some(
            found
                .effects
                .get_or_init(|| effects_of(function, &found.blocks)),
        )
    }
}

fn headers_around(function: &Function, block: BlockId) -> impl Iterator<Item = BlockId> {
    let innermost = function.profile(block).loop_header;
    std::iter::successors(innermost, |header| function.profile(*header).outer_header)
}

fn collect(function: &Function) -> FxHashMap<BlockId, Loop> {
    let mut loops = FxHashMap::<_, Loop>::default();
    for block in function.block_ids() {
        for header in headers_around(function, block) {
            loops.entry(header).or_default().blocks.push(block);
        }
    }
    loops
}

fn effects_of(function: &Function, blocks: &[BlockId]) -> LoopEffects {
    if blocks.len() > LOOP_LIMIT {
        return LoopEffects {
            writes: RegSet::ALL,
            load_inputs: RegSet::ALL,
            single_stores: None,
            has_stores: true,
        };
    }
    let mut effects = LoopEffects::default();
    let mut single_stores = Vec::new();
    for inst in blocks
        .iter()
        .flat_map(|block| &function.block(*block).insts)
    {
        if !inst.is(InstFlags::CALL) {
            effects.writes |= inst.writes();
        }
        if inst.is(InstFlags::LOADS) {
            effects.load_inputs |= inst.reads();
        }
        if inst.is(InstFlags::STORES) {
            effects.has_stores = true;
            if !matches!(function.target.decode(inst), Some(Op::Access(store)) if !store.is_single())
            {
                single_stores.extend(&inst.memory);
            }
        }
    }
    LoopEffects {
        single_stores: Some(single_stores),
        ..effects
    }
}
