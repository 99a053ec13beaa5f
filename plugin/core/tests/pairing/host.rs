//! Stands in for LLVM: a function whose facts a test can set.

use crate::assembly::{LONE_POINTER, TARGET};
use dovetail_core::analysis::trace::Trace;
use dovetail_core::check::{self, Refusal};
use dovetail_core::machine::*;
use dovetail_core::pair::Planner;
use dovetail_core::plan::Plan;
use dovetail_core::rewrite::{self, Rewrite};
use dovetail_core::settings::Settings;
use dovetail_core::target::InstructionSet;

/// In each bank, registers 0 to 7 are live at the end, 8 to 11 are free, and the rest reserved.
pub const LIVE_OUT: u32 = 8;
pub const USABLE: u32 = 12;

pub fn first_of_each_bank(count: u32) -> RegSet {
    (0..count)
        .flat_map(|number| [Loc::x(number), Loc::v(number)])
        .collect()
}

#[derive(Clone, Debug)]
pub struct Program {
    pub blocks: Vec<Vec<Inst>>,
    /// By block. The number after the last block's stands for the exit.
    pub successors: Vec<Vec<u32>>,
    pub stage: Stage,
    pub for_size: bool,
    pub is_big_endian: bool,
    /// Features and attributes.
    pub traits: Vec<&'static str>,
    /// Where every pointer points. Nothing is known of its alignment.
    pub storage: Option<Storage>,
    pub frame: Frame,
    pub literals: Vec<Literal>,
    pub settings: Settings,
    /// Replaces the outline that follows from the fields above, for code with loops or calls.
    pub outline: Option<Outline>,
}

impl Program {
    pub fn new(mut blocks: Vec<Vec<Inst>>, successors: &[&[u32]]) -> Program {
        for (inst, id) in blocks.iter_mut().flatten().zip(0..) {
            inst.id = InstId(id);
        }
        Program {
            blocks,
            successors: successors.iter().map(|list| list.to_vec()).collect(),
            stage: Stage::Final,
            for_size: true,
            is_big_endian: false,
            traits: vec!["fp-armv8", "neon"],
            storage: None,
            frame: Frame::default(),
            literals: Vec::new(),
            settings: Settings::default(),
            outline: None,
        }
    }

    pub fn straight(insts: impl IntoIterator<Item = Inst>) -> Program {
        Program::new(vec![insts.into_iter().collect()], &[&[1]])
    }

    pub fn function(&self) -> Function<'_> {
        Function::new(&*TARGET, self, self.stage)
    }

    pub fn planner<'r>(&self, rewrites: &[&'r dyn Rewrite]) -> Planner<'r> {
        Planner::new(&self.function(), &self.settings, rewrites).unwrap()
    }

    /// For the chain that ends in the last block, or for the only block.
    pub fn plan(&self) -> Option<Plan> {
        self.plan_with(rewrite::ALL)
    }

    pub fn plan_with(&self, rewrites: &[&dyn Rewrite]) -> Option<Plan> {
        let (function, planner) = (self.function(), self.planner(rewrites));
        let trace = match self.blocks.len() as u32 - 1 {
            0 => Trace::within(BlockId::ENTRY),
            last => planner.chain_ending_in(&function, BlockId(last))?,
        };
        Some(planner.plan(&function, &trace, &|| true)?.0)
    }

    pub fn check(&self, plan: &Plan) -> Result<(), Refusal> {
        check::check(&self.function(), &self.settings, plan).map(drop)
    }

    pub fn listing(&self) -> String {
        let line = |inst: &Inst| match TARGET.decode(inst) {
            Some(op) => format!("{op:?}\n"),
            None => format!("{:?} from {:?}\n", inst.defines(), inst.reads()),
        };
        self.blocks.iter().flatten().map(line).collect()
    }

    fn live_in(&self, block: u32) -> RegSet {
        let Some(insts) = self.blocks.get(block as usize) else {
            return first_of_each_bank(LIVE_OUT);
        };
        let later = self.successors[block as usize]
            .iter()
            .filter(|next| **next > block);
        let live_out = later.fold(RegSet::EMPTY, |live, next| live | self.live_in(*next));
        insts
            .iter()
            .rfold(live_out, |live, inst| inst.live_before(live))
    }
}

impl Host for Program {
    fn outline(&self) -> Outline {
        if let Some(outline) = &self.outline {
            return outline.clone();
        }
        let block = |block: u32| BlockOutline {
            successors: self
                .successors
                .get(block as usize)
                .into_iter()
                .flatten()
                .copied()
                .map(BlockId)
                .collect(),
            live_in: self.live_in(block),
            ..BlockOutline::default()
        };
        Outline {
            blocks: (0..=self.blocks.len() as u32).map(block).collect(),
            reserved: RegSet::ALL - first_of_each_bank(USABLE),
            tracks_liveness: true,
            is_size_optimised: self.for_size,
            is_big_endian: self.is_big_endian,
            is_elf: true,
            ..Outline::default()
        }
    }

    fn skim(&self, block: BlockId) -> Skim {
        let insts = self.describe(block).insts;
        let listed = TARGET.skimmed_opcodes();
        let skimmed = insts.iter().filter(|inst| listed[inst.opcode.0 as usize]);
        let ops = skimmed.filter_map(|inst| TARGET.meaning(inst.opcode, &inst.operands));
        Skim {
            insts: ops.map(|op| SkimmedInst::Op { op, object: None }).collect(),
            length: insts.len(),
        }
    }

    fn describe(&self, block: BlockId) -> Block {
        Block {
            insts: self.blocks.get(block.index()).cloned().unwrap_or_default(),
            ..Block::default()
        }
    }

    fn may_alias(&self, a: MemoryId, b: MemoryId, _: bool) -> bool {
        (a.0 == LONE_POINTER) == (b.0 == LONE_POINTER)
    }

    fn profile(&self) -> Vec<BlockProfile> {
        vec![BlockProfile::default(); self.blocks.len() + 1]
    }

    fn frame(&self) -> Frame {
        self.frame.clone()
    }

    fn blocks_writing(&self, _: Loc) -> Vec<BlockId> {
        Vec::new()
    }

    fn storage(&self, _: MemoryId, _: u64, align: u32) -> Option<Storage> {
        self.storage.filter(|_| align == 1)
    }

    fn tail_duplication_limit(&self) -> usize {
        2
    }

    fn widest_assembly_operand(&self) -> u32 {
        0
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    fn has_feature(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    fn tune_cpu(&self) -> String {
        String::new()
    }

    fn cost(&self, _: Opcode) -> Option<Cost> {
        None
    }

    fn live_segments(&self) -> Vec<LiveSegment> {
        Vec::new()
    }

    fn position(&self, inst: InstId) -> u32 {
        inst.0
    }

    fn register_use(&self, register: Loc) -> RegisterUse {
        let operands = self.blocks.iter().flatten().flat_map(Inst::registers);
        let named = operands.flat_map(|(_, operand)| operand.reg.locs());
        RegisterUse {
            mentions: named.filter(|loc| *loc == register).count() as u32,
            ..RegisterUse::default()
        }
    }

    fn literal_count(&self) -> u32 {
        self.literals.len() as u32
    }

    fn literals(&self) -> Vec<Literal> {
        self.literals.clone()
    }
}
