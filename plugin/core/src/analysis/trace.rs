//! Traces: a block, or a chain of blocks in which each dominates the next, seen as straight code.
//!
//! Between two blocks of a chain stands a *gap*. It sums up the side exits and the blocks of the
//! detour, as if they were one instruction.

use super::neighbours::Partners;
use crate::machine::{BlockId, Function, Inst, InstFlags, Loc, RegSet, SkimmedInst};
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::ops::Range;

/// Every rewrite costs time in proportion to its window, so longer code is cut into several.
pub const WINDOW_LIMIT: usize = 96;
/// The most blocks in a chain, and in the detour of one gap.
const CHAIN_LIMIT: usize = 4;
const DETOUR_LIMIT: usize = 8;

#[derive(Clone)]
pub struct Gap {
    pub from: BlockId,
    pub detour: Vec<BlockId>,
    /// What the detour or a side exit needs.
    pub reads: RegSet,
    pub writes: RegSet,
    /// Whatever gets to the gap gets past it.
    pub always_passes: bool,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Inst {
        inst: &'a Inst,
        block: BlockId,
        position: usize,
    },
    Gap(&'a Gap),
}

impl<'a> Step<'a> {
    pub fn inst(self) -> Option<&'a Inst> {
        match self {
            Step::Inst { inst, .. } => Some(inst),
            Step::Gap(_) => None,
        }
    }

    /// The same instruction, borrowed for as long as the function is.
    pub fn in_function<'f>(self, function: &'f Function) -> Option<&'f Inst> {
        match self {
            Step::Inst {
                block, position, ..
            } => Some(&function.block(block).insts[position]),
            Step::Gap(_) => None,
        }
    }

    fn live_before(self, function: &Function, after: Live) -> Live {
        match self {
            Step::Inst { inst, .. } => Live {
                registers: inst.live_before(after.registers),
                flags: inst.reads_flags() || after.flags && !inst.writes_flags(),
            },
            Step::Gap(gap) => Live {
                registers: after.registers | gap.reads,
                flags: are_flags_live_out(function, gap.from),
            },
        }
    }
}

/// What matters after a window.
#[derive(Clone, Copy)]
pub struct Live {
    pub registers: RegSet,
    pub flags: bool,
}

pub fn are_flags_live_out(function: &Function, block: BlockId) -> bool {
    let mut successors = function.successors(block).iter();
    successors.any(|next| function.outline_of(*next).flags_live_in)
}

pub struct Trace {
    pub gaps: Vec<Gap>,
    pub last: BlockId,
}

impl Trace {
    pub fn within(block: BlockId) -> Trace {
        Trace {
            gaps: Vec::new(),
            last: block,
        }
    }

    pub fn steps<'a>(&'a self, function: &'a Function) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        let blocks = self
            .gaps
            .iter()
            .map(|gap| (gap.from, Some(gap)))
            .chain([(self.last, None)]);
        for (block, gap) in blocks {
            let insts = function.block(block).insts.iter().enumerate();
            steps.extend(insts.map(|(position, inst)| Step::Inst {
                inst,
                block,
                position,
            }));
            steps.extend(gap.map(Step::Gap));
        }
        steps
    }

    /// The stretches to work on, last first, each with what is live after it.
    /// Prologues, epilogues and unwind information stay outside, so nothing ever crosses them.
    pub fn windows(&self, function: &Function, steps: &[Step]) -> Vec<(Range<usize>, Live)> {
        let is_frame_code = |step: &Step| step.inst().is_some_and(Inst::is_frame_code);
        let is_wanted = |window: &[Step]| match self.gaps.is_empty() {
            true => window.len() > 1,
            false => window.iter().any(|step| step.inst().is_none()),
        };
        let mut ranges = Vec::new();
        let mut start = 0;
        for body in steps.split(is_frame_code) {
            let end = start + body.len();
            // Of equal lengths, so that none is too short to be of use.
            let count = body.len().div_ceil(WINDOW_LIMIT);
            let cut = |index| start + index * body.len() / count;
            ranges.extend((0..count).map(|index| cut(index)..cut(index + 1)));
            start = end + 1;
        }
        let mut live = Live {
            registers: function.live_out(self.last),
            flags: are_flags_live_out(function, self.last),
        };
        let mut known_at = steps.len();
        let wanted = ranges
            .into_iter()
            .rev()
            .filter(|range| is_wanted(&steps[range.clone()]));
        let with_liveness = wanted.map(|range| {
            live = steps[range.end..known_at]
                .iter()
                .rfold(live, |live, step| step.live_before(function, live));
            known_at = range.end;
            let registers = live.registers | function.outline.reserved;
            (range, Live { registers, ..live })
        });
        with_liveness.collect()
    }
}

/// Finds the chains along which accesses of different blocks might be rewritten together.
#[derive(Default)]
pub struct TraceFinder {
    /// By block: its number in a postorder walk from the entry.
    postorder: OnceCell<Vec<u32>>,
}

impl TraceFinder {
    /// The chain that ends in `last` and starts at the farthest block with a likely partner.
    pub fn ending_in(
        &self,
        function: &Function,
        last: BlockId,
        partners: &dyn Partners,
    ) -> Option<Trace> {
        let is_open = |inst: &&SkimmedInst| !inst.is_barrier();
        let head = function.skim(last).insts.iter().take_while(is_open);
        let candidates: SmallVec<[_; 8]> = (head.take(WINDOW_LIMIT))
            .filter_map(SkimmedInst::access)
            .filter(|access| partners.is_candidate(function, access))
            .collect();
        if candidates.is_empty() {
            return None;
        }
        let mut links = Vec::new();
        let (mut block, mut length, mut useful) = (last, function.skim(last).length, 0);
        while links.len() + 1 < CHAIN_LIMIT
            && let Some((from, detour)) = self.way_in(function, block)
        {
            length += function.skim(from).length + 1;
            if length > WINDOW_LIMIT {
                break;
            }
            links.push((from, detour, block));
            let insts = &function.skim(from).insts;
            let tail = insts.iter().rev().take_while(is_open);
            let has_partner = |other| {
                partners.is_candidate(function, other)
                    && candidates
                        .iter()
                        .any(|one| partners.are_partners(function, one, other))
            };
            if tail.filter_map(SkimmedInst::access).any(has_partner) {
                useful = links.len();
            }
            if insts.iter().any(SkimmedInst::is_barrier) {
                break;
            }
            block = from;
        }
        links.truncate(useful);
        let mut gaps: Vec<_> = links
            .into_iter()
            .map_while(|(from, detour, to)| Gap::new(function, from, detour, to))
            .collect();
        gaps.reverse();
        (!gaps.is_empty()).then_some(Trace { gaps, last })
    }

    /// The nearest block through which every path to `to` goes, and the blocks between the two.
    /// `None` if `to` can run again without passing that block.
    fn way_in(&self, function: &Function, to: BlockId) -> Option<(BlockId, Vec<BlockId>)> {
        let (mut frontier, mut detour) = (Vec::new(), Vec::new());
        let mut block = to;
        loop {
            if block == BlockId::ENTRY || function.outline_of(block).is_entered_indirectly {
                return None;
            }
            for &earlier in function.predecessors(block) {
                if earlier == to || frontier.len() > DETOUR_LIMIT {
                    return None;
                }
                if !detour.contains(&earlier) && !frontier.contains(&earlier) {
                    frontier.push(earlier);
                }
            }
            // A partner inside a loop that the chain leaves is of no use, so go on past the loop.
            if let [only] = frontier[..]
                && !function.successors(only).contains(&only)
            {
                return Some((only, detour));
            }
            let postorder = self.postorder.get_or_init(|| postorder(function));
            let latest = (0..frontier.len()).min_by_key(|at| postorder[frontier[*at].index()])?;
            block = frontier.swap_remove(latest);
            detour.push(block);
            if detour.len() > DETOUR_LIMIT {
                return None;
            }
        }
    }
}

fn postorder(function: &Function) -> Vec<u32> {
    let mut numbers = vec![0; function.outline.blocks.len()];
    let mut is_seen = vec![false; numbers.len()];
    let mut stack = vec![(BlockId::ENTRY, 0)];
    let mut finished = 0;
    is_seen[0] = true;
    while let Some((block, next)) = stack.pop() {
        let Some(&successor) = function.successors(block).get(next) else {
            finished += 1;
            numbers[block.index()] = finished;
            continue;
        };
        stack.push((block, next + 1));
        if !std::mem::replace(&mut is_seen[successor.index()], true) {
            stack.push((successor, 0));
        }
    }
    numbers
}

impl Gap {
    fn new(function: &Function, from: BlockId, detour: Vec<BlockId>, to: BlockId) -> Option<Gap> {
        if detour
            .iter()
            .map(|block| function.skim(*block).length)
            .sum::<usize>()
            > WINDOW_LIMIT
        {
            return None;
        }
        let (mut reads, mut writes, mut stores) = (RegSet::EMPTY, RegSet::EMPTY, false);
        for inst in detour
            .iter()
            .flat_map(|block| &function.block(*block).insts)
        {
            if inst.is_ordered() || inst.writes().meets(function.outline.reserved) {
                return None;
            }
            reads |= inst.reads();
            writes |= inst.writes();
            stores |= inst.is(InstFlags::STORES);
        }
        let mut has_exit = false;
        for &next in detour
            .iter()
            .chain([&from])
            .flat_map(|block| function.successors(*block))
        {
            if next != to && !detour.contains(&next) {
                has_exit = true;
                reads |= function.outline_of(next).live_in;
            }
        }
        // A block may also leave by a conditional return or tail call, which has no successor.
        let returns = |block: &BlockId| function.outline_of(*block).returns;
        if detour.iter().chain([&from]).any(returns) {
            has_exit = true;
            reads |= function.outline.callee_saved | RegSet::of(Loc::LR);
        }
        let has_cycle = !is_acyclic(function, &detour, |_| false);
        // Alias analysis speaks of one iteration, not of all that a loop stores.
        if has_cycle && stores {
            return None;
        }
        let always_ends = !has_cycle
            || is_acyclic(function, &detour, |header| {
                function.profile(header).loop_must_progress
            });
        let reads = reads & function.live_out(from);
        Some(Gap {
            from,
            detour,
            reads,
            writes,
            always_passes: !has_exit && always_ends,
        })
    }
}

/// Whether `blocks` hold no cycle, apart from those through a header that `is_excused`.
fn is_acyclic(
    function: &Function,
    blocks: &[BlockId],
    is_excused: impl Fn(BlockId) -> bool,
) -> bool {
    let mut left: Vec<_> = blocks
        .iter()
        .copied()
        .filter(|block| !is_excused(*block))
        .collect();
    let has_no_way_on = |left: &[BlockId], block| {
        !function
            .successors(block)
            .iter()
            .any(|next| left.contains(next))
    };
    while let Some(at) = left.iter().position(|block| has_no_way_on(&left, *block)) {
        left.swap_remove(at);
    }
    left.is_empty()
}
