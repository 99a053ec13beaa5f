//! A function's outline, with its blocks described only when somebody asks for them.

use super::{
    Bank, Frame, FrameLink, Inst, InstFlags, InstId, Isa, Loc, MemoryId, Opcode, Reg, RegSet, Skim,
    View,
};
use crate::target::{Features, Restrictions, Target, Tuning};
use smallvec::SmallVec;
use std::cell::OnceCell;

/// A block's place in the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How far code generation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    VirtualRegisters,
    /// Registers are allocated, but the frame is not laid out.
    FrameIndices,
    Final,
}

#[derive(Clone, Debug, Default)]
pub struct BlockOutline {
    pub successors: SmallVec<[BlockId; 4]>,
    pub live_in: RegSet,
    pub flags_live_in: bool,
    pub returns: bool,
    pub is_entered_indirectly: bool,
    pub is_landing_pad: bool,
    pub is_aligned: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub blocks: Vec<BlockOutline>,
    pub reserved: RegSet,
    pub callee_saved: RegSet,
    /// The callee-saved registers that this function saves, or will.
    pub saved: RegSet,
    pub tracks_liveness: bool,
    pub has_funclets: bool,
    /// It calls `setjmp` or its like, so control can arrive where no edge leads.
    pub is_reentered: bool,
    pub is_big_endian: bool,
    pub is_size_optimised: bool,
    pub is_elf: bool,
    pub uses_global_isel: bool,
}

/// A register operand of a debug instruction.
#[derive(Clone, Copy, Debug)]
pub struct DebugUse {
    pub inst: InstId,
    pub operand: usize,
    pub reg: Reg,
    /// How many of the block's real instructions come before it.
    pub position: usize,
}

/// Debug instructions are kept apart, so that no planner can depend on them.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub debug_uses: Vec<DebugUse>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockProfile {
    /// The entry's is 1.
    pub frequency: f64,
    /// The header of the innermost loop around the block, and of the loop around that one.
    pub loop_header: Option<BlockId>,
    pub outer_header: Option<BlockId>,
    /// Of a header: the language promises that the loop ends or has a side effect.
    pub loop_must_progress: bool,
}

/// An opcode's rating in the CPU's scheduling model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub latency: u32,
    /// Reciprocal throughput.
    pub cycles_apart: f64,
    pub is_in_order: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LiveSegment {
    pub start: u32,
    pub end: u32,
    pub class: u16,
}

/// How a virtual register is used in the whole function.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterUse {
    pub mentions: u32,
    pub is_copied: bool,
    pub is_tied: bool,
    pub spans_blocks: bool,
}

/// An entry of the literal pool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    /// Empty unless it is plain data.
    pub bytes: Vec<u8>,
    /// How many operands refer to it.
    pub mentions: u32,
}

/// Where an object of known size lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Frame,
    Global,
    /// It was there when the function was entered, and may have been freed since.
    Argument,
}

/// The questions that LLVM answers. The shim's header gives each one's contract.
pub trait Host {
    fn outline(&self) -> Outline;
    fn skim(&self, block: BlockId) -> Skim;
    fn describe(&self, block: BlockId) -> Block;
    fn profile(&self) -> Vec<BlockProfile>;
    fn frame(&self) -> Frame;
    fn blocks_writing(&self, register: Loc) -> Vec<BlockId>;
    fn may_alias(&self, a: MemoryId, b: MemoryId, use_types: bool) -> bool;
    fn storage(&self, memory: MemoryId, size: u64, align: u32) -> Option<Storage>;
    fn tail_duplication_limit(&self) -> usize;
    fn widest_assembly_operand(&self) -> u32;
    fn has_attribute(&self, name: &str) -> bool;
    fn has_feature(&self, name: &str) -> bool;
    fn tune_cpu(&self) -> String;
    fn cost(&self, opcode: Opcode) -> Option<Cost>;
    fn live_segments(&self) -> Vec<LiveSegment>;
    fn position(&self, inst: InstId) -> u32;
    fn register_use(&self, register: Loc) -> RegisterUse;
    fn literal_count(&self) -> u32;
    fn literals(&self) -> Vec<Literal>;
}

pub struct Function<'a> {
    pub target: &'a dyn Target,
    pub isa: &'a Isa,
    pub host: &'a dyn Host,
    pub stage: Stage,
    pub outline: Outline,
    /// The target's answers, which are asked for at every instruction.
    pub stack_registers: RegSet,
    pub address_view: View,
    /// Beyond the target's: what follows from registers that may be live where LLVM does not say so.
    pub doubts: Restrictions,
    skims: Vec<OnceCell<Skim>>,
    blocks: Vec<OnceCell<Block>>,
    predecessors: OnceCell<Vec<SmallVec<[BlockId; 4]>>>,
    profile: OnceCell<Vec<BlockProfile>>,
    frame: OnceCell<Frame>,
    features: OnceCell<Features>,
    tuning: OnceCell<Tuning>,
    // `analysis` fills these. No edit of a pass outdates them.
    pub(crate) link: OnceCell<FrameLink>,
    pub(crate) has_merged_locals: OnceCell<bool>,
    pub(crate) is_on_a_cycle: OnceCell<Vec<bool>>,
}

impl<'a> Function<'a> {
    pub fn new(target: &'a dyn Target, host: &'a dyn Host, stage: Stage) -> Self {
        let outline = host.outline();
        Function {
            target,
            isa: target.isa(),
            host,
            stage,
            stack_registers: target.stack_registers(),
            address_view: target.whole(Bank::General),
            doubts: Restrictions::default(),
            skims: vec![OnceCell::new(); outline.blocks.len()],
            blocks: vec![OnceCell::new(); outline.blocks.len()],
            outline,
            predecessors: OnceCell::new(),
            profile: OnceCell::new(),
            frame: OnceCell::new(),
            features: OnceCell::new(),
            tuning: OnceCell::new(),
            link: OnceCell::new(),
            has_merged_locals: OnceCell::new(),
            is_on_a_cycle: OnceCell::new(),
        }
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn outline_of(&self, block: BlockId) -> &BlockOutline {
        &self.outline.blocks[block.index()]
    }

    pub fn skim(&self, block: BlockId) -> &Skim {
        self.skims[block.index()].get_or_init(|| self.host.skim(block))
    }

    pub fn block(&self, block: BlockId) -> &Block {
        self.blocks[block.index()].get_or_init(|| self.host.describe(block))
    }

    /// Drops a block's description, which an edit has outdated.
    pub fn forget(&mut self, block: BlockId) {
        self.skims[block.index()].take();
        self.blocks[block.index()].take();
    }

    /// Notes a block that an edit has added. It is numbered last, wherever it stands.
    pub fn add_block(&mut self, outline: BlockOutline) -> BlockId {
        let block = BlockId(self.blocks.len() as u32);
        if let Some(predecessors) = self.predecessors.get_mut() {
            predecessors.push(SmallVec::new());
            outline
                .successors
                .iter()
                .for_each(|next| predecessors[next.index()].push(block));
        }
        if let Some(known) = self.is_on_a_cycle.get_mut() {
            known.push(outline.successors.iter().any(|next| known[next.index()]));
        }
        self.outline.blocks.push(outline);
        self.skims.push(OnceCell::new());
        self.blocks.push(OnceCell::new());
        self.profile.take();
        block
    }

    /// Notes that an edge now leads elsewhere, or nowhere.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: Option<BlockId>) {
        if let Some(predecessors) = self.predecessors.get_mut() {
            predecessors[old.index()].retain(|block| *block != from);
            new.inspect(|new| predecessors[new.index()].push(from));
        }
        let successors = &mut self.outline.blocks[from.index()].successors;
        successors.retain(|block| *block != old);
        successors.extend(new);
        self.forget(from);
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.outline_of(block).successors
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let all = self.predecessors.get_or_init(|| {
            let mut all = vec![SmallVec::new(); self.blocks.len()];
            for from in self.block_ids() {
                self.successors(from)
                    .iter()
                    .for_each(|to| all[to.index()].push(from));
            }
            all
        });
        &all[block.index()]
    }

    pub fn profile(&self, block: BlockId) -> &BlockProfile {
        &self.profile.get_or_init(|| self.host.profile())[block.index()]
    }

    pub fn frame(&self) -> &Frame {
        self.frame.get_or_init(|| self.host.frame())
    }

    pub fn restrictions(&self) -> Restrictions {
        let own = self.target.restrictions(self);
        Restrictions {
            is_frozen: own.is_frozen || self.doubts.is_frozen,
            withheld: own.withheld | self.doubts.withheld,
        }
    }

    pub fn features(&self) -> &Features {
        self.features.get_or_init(|| self.target.features(self))
    }

    pub fn tuning(&self) -> &Tuning {
        self.tuning.get_or_init(|| self.target.tuning(self))
    }

    /// The registers whose contents matter after a block. Where the function ends, a caller or an
    /// unwinder needs the callee-saved ones.
    pub fn live_out(&self, block: BlockId) -> RegSet {
        let outline = self.outline_of(block);
        let mut live = self.outline.reserved;
        if outline.returns || outline.successors.is_empty() {
            live |= self.outline.callee_saved | RegSet::of(Loc::LR);
        }
        outline
            .successors
            .iter()
            .fold(live, |live, next| live | self.outline_of(*next).live_in)
    }

    /// The registers that matter if `inst` throws, or is an `asm goto` that jumps.
    pub fn live_if_leaving(&self, block: BlockId, inst: &Inst) -> RegSet {
        if !inst.is(InstFlags::CALL | InstFlags::INLINE_ASM) {
            return RegSet::EMPTY;
        }
        let targets = self
            .successors(block)
            .iter()
            .map(|next| self.outline_of(*next));
        let live = targets
            .filter(|target| target.is_entered_indirectly)
            .fold(RegSet::EMPTY, |live, target| live | target.live_in);
        live - inst.writes()
    }
}
