//! Stands in for LLVM: a function of one block, after register allocation.

use crate::assembly::{ISA, LONE_POINTER, TARGET};
use dovetail_core::check::{self, Refusal};
use dovetail_core::machine::*;
use dovetail_core::pair::{self, Rules, Trace};
use dovetail_core::plan::Plan;
use dovetail_core::settings::Settings;

/// x0 to x7 are live at the end. x8 to x11 are free, and the rest reserved.
pub const LIVE_OUT: u32 = 8;
pub const USABLE: u32 = 12;

#[derive(Debug)]
pub struct OneBlock(pub Vec<Inst>);

impl OneBlock {
    pub fn new(insts: impl IntoIterator<Item = Inst>) -> OneBlock {
        let number = |(inst, id)| Inst {
            id: InstId(id),
            ..inst
        };
        OneBlock(insts.into_iter().zip(0..).map(number).collect())
    }

    pub fn plan(&self) -> Option<Plan> {
        let function = Function::new(&*TARGET, self, Stage::Final);
        let rules = Rules::new(&function, &Settings::default(), false).unwrap();
        let trace = Trace::within(&function, BlockId::ENTRY).next()?;
        pair::plan(&function, &rules, &trace, &|| true).plan
    }

    pub fn check(&self, plan: &Plan) -> Result<(), Refusal> {
        check::check(&Function::new(&*TARGET, self, Stage::Final), plan).map(drop)
    }
}

impl Host for OneBlock {
    fn outline(&self) -> Outline {
        let body = BlockOutline {
            successors: [BlockId(1)].into_iter().collect(),
            ..BlockOutline::default()
        };
        let exit = BlockOutline {
            live_in: (0..LIVE_OUT).map(Loc::x).collect(),
            ..BlockOutline::default()
        };
        Outline {
            blocks: vec![body, exit],
            reserved: RegSet::ALL - (0..USABLE).map(Loc::x).collect(),
            tracks_liveness: true,
            is_size_optimised: true,
            ..Outline::default()
        }
    }

    fn skim(&self, _: BlockId) -> Skim {
        let ops = self.0.iter().filter_map(|inst| Op::decode(inst, &ISA));
        Skim {
            glimpses: ops.map(|op| Glimpse::Op { op, object: None }).collect(),
            length: self.0.len(),
        }
    }

    fn describe(&self, block: BlockId) -> Block {
        assert_eq!(block, BlockId::ENTRY);
        Block {
            insts: self.0.clone(),
            ..Block::default()
        }
    }

    fn may_alias(&self, a: MemoryId, b: MemoryId, _: bool) -> bool {
        (a.0 == LONE_POINTER) == (b.0 == LONE_POINTER)
    }

    fn profile(&self) -> Vec<BlockProfile> {
        vec![BlockProfile::default(); 2]
    }

    fn frame(&self) -> Frame {
        Frame::default()
    }

    fn blocks_writing(&self, _: Loc) -> Vec<BlockId> {
        Vec::new()
    }

    fn is_dereferenceable(&self, _: MemoryId, _: u64) -> bool {
        false
    }

    fn has_attribute(&self, _: &str) -> bool {
        false
    }

    fn has_feature(&self, _: &str) -> bool {
        false
    }

    fn tune_cpu(&self) -> String {
        String::new()
    }

    fn cost(&self, _: Opcode) -> Option<Cost> {
        None
    }

    fn live_segments(&self) -> Vec<LiveSegment> {
        unreachable!("registers are allocated")
    }

    fn position(&self, _: InstId) -> u32 {
        unreachable!("registers are allocated")
    }

    fn register_use(&self, _: Loc) -> RegisterUse {
        unreachable!("registers are allocated")
    }

    fn literal_count(&self) -> u32 {
        0
    }

    fn literals(&self) -> Vec<Literal> {
        Vec::new()
    }
}
