//! Rewrites that move one instruction between neighbouring blocks, once their order is settled.

use super::motion::{At, Movable, heads, overlap, place_above, tails};
use crate::machine::{Bank, BlockId, Function, InstFlags, RegSet};
use crate::target::behaviour::{Behaviour, Branch};
use smallvec::SmallVec;

/// Outside `optsize`, a move is hoisted out of an arm only if so much of the flow takes that arm.
/// The others run one instruction more, and this arm one less.
const LIKELY_ENOUGH: f64 = 0.49;
/// Outside loops, the other arm runs it once in a call at most.
const LIKELY_ENOUGH_OUTSIDE_LOOPS: f64 = 0.3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Both arms of a branch begin with it. It goes before the instruction at `to`.
    Hoist { from: [At; 2], to: At },
    /// These predecessors end with it. It goes to the start of `join`, or, if other blocks lead there
    /// too, into a new block just before.
    Sink { from: Vec<At>, join: BlockId },
    /// The branch that led to `block` goes straight to its successor. Its only instruction, if it has
    /// one, goes before the instruction at `to`.
    Bypass { block: BlockId, to: Option<At> },
}

/// The order of the blocks, through edits that add and remove some.
pub struct Layout {
    previous: Vec<Option<BlockId>>,
    next: Vec<Option<BlockId>>,
}

impl Layout {
    pub fn of(function: &Function) -> Layout {
        let ids = || function.block_ids().map(Some);
        Layout {
            previous: [None]
                .into_iter()
                .chain(ids())
                .take(ids().count())
                .collect(),
            next: ids().skip(1).chain([None]).collect(),
        }
    }

    pub fn previous(&self, block: BlockId) -> Option<BlockId> {
        self.previous[block.index()]
    }

    fn link(&mut self, first: Option<BlockId>, second: Option<BlockId>) {
        first.inspect(|first| self.next[first.index()] = second);
        second.inspect(|second| self.previous[second.index()] = first);
    }

    pub fn remove(&mut self, block: BlockId) {
        self.link(self.previous(block), self.next[block.index()]);
    }

    /// `new` has the next free number.
    pub fn insert_before(&mut self, block: BlockId, new: BlockId) {
        self.previous.push(None);
        self.next.push(None);
        self.link(self.previous(block), Some(new));
        self.link(Some(new), Some(block));
    }
}

pub struct Sharing<'a> {
    pub function: &'a Function<'a>,
    pub layout: &'a Layout,
    pub withheld: RegSet,
}

impl Sharing<'_> {
    fn is_arm(&self, block: BlockId) -> bool {
        block != BlockId::ENTRY
            && self.function.predecessors(block).len() == 1
            && !self.function.outline_of(block).is_entered_indirectly
    }

    pub fn hoist(&self, block: BlockId) -> Option<Step> {
        let function = self.function;
        let arms = function.successors(block);
        (arms.len() == 2 && arms.iter().all(|arm| self.is_arm(*arm) && *arm != block))
            .then_some(())?;
        let [one, other] = [0, 1].map(|arm| function.block(arms[arm]).insts.iter());
        let fork = overlap(one, other).then(|| function.fork(block))??;
        let first = heads(function, self.withheld, fork.arms[0]);
        let second = (!first.is_empty()).then(|| heads(function, self.withheld, fork.arms[1]))?;
        first.iter().find_map(|a| {
            let b = second.iter().find(|b| a.equals(b))?;
            let (position, size) = place_above(function, block, fork.position, a)?;
            (size < a.size + b.size).then_some(Step::Hoist {
                from: [a.at, b.at],
                to: (block, position),
            })
        })
    }

    /// With `may_split`, some of the predecessors will do.
    pub fn sink(&self, join: BlockId, may_split: bool) -> Option<Step> {
        let function = self.function;
        let (earlier, outline) = (function.predecessors(join), function.outline_of(join));
        if earlier.len() < 2 || join == BlockId::ENTRY || outline.is_entered_indirectly {
            return None;
        }
        // A new block would stand between the padding and the code that it aligns.
        let needed = if may_split && !outline.is_aligned {
            2
        } else {
            earlier.len()
        };
        let straight: SmallVec<[_; 8]> = earlier
            .iter()
            .filter(|block| **block != join && function.successors(**block).len() == 1)
            .collect();
        // The block that falls into the join will fall into the new one, so it must be among them.
        let before = self
            .layout
            .previous(join)
            .filter(|block| earlier.contains(block));
        if straight.len() < needed || before.is_some_and(|block| !straight.contains(&&block)) {
            return None;
        }
        if let [one, other] = straight[..] {
            let backwards = |block: BlockId| {
                let end = function.straight_length(block)?;
                Some(function.block(block).insts[..end].iter().rev())
            };
            overlap(backwards(*one)?, backwards(*other)?).then_some(())?;
        }
        let ends = |block: &BlockId| {
            function.straight_length(*block).map_or(Vec::new(), |end| {
                tails(function, self.withheld, *block, end)
            })
        };
        let ends: Vec<Vec<Movable>> = straight.into_iter().map(ends).collect();
        let leaders = ends
            .iter()
            .flatten()
            .filter(|tail| before.is_none_or(|block| tail.at.0 == block));
        let groups = leaders.take(LEADER_LIMIT).filter_map(|leader| {
            let group: Vec<_> = ends
                .iter()
                .filter_map(|tails| tails.iter().find(|tail| tail.equals(leader)))
                .collect();
            let size = leader
                .size_where(function, outline.flags_live_in)
                .filter(|_| group.len() >= needed)?;
            let saving = group
                .iter()
                .map(|tail| tail.size)
                .sum::<u32>()
                .checked_sub(size + 1)?;
            Some((saving, group))
        });
        let (_, group) = groups.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        Some(Step::Sink {
            from: group.iter().map(|tail| tail.at).collect(),
            join,
        })
    }

    pub fn bypass(&self, block: BlockId, may_hoist: bool) -> Option<Step> {
        let function = self.function;
        let (&[source], &[destination]) =
            (function.predecessors(block), function.successors(block))
        else {
            return None;
        };
        let length = function
            .straight_length(block)
            .filter(|length| *length <= usize::from(may_hoist))?;
        let fork = function
            .fork(source)
            .filter(|_| self.is_arm(block) && destination != block)?;
        let other = fork.arms[usize::from(fork.arms[0] == block)];
        if other == destination || !self.saves_a_jump(block, source, other, destination) {
            return None;
        }
        if length == 0 {
            return Some(Step::Bypass { block, to: None });
        }
        let only = heads(function, self.withheld, block).pop()?;
        let is_harmless = matches!(
            function.behaviour(only.inst)?,
            Behaviour::Constant(_) | Behaviour::Computation
        ) && !only
            .footprint
            .writes
            .meets(function.outline_of(other).live_in)
            && !(only.inst.writes_flags()
                && (function.outline_of(other).flags_live_in
                    || function.outline_of(destination).flags_live_in));
        // The branch may be what keeps vector code from running while the unit is off.
        let may_trap = (only.footprint.reads | only.footprint.writes)
            .meets(Bank::Vector.registers())
            && !function.features().may_add_vector_code;
        let (position, size) = place_above(function, source, fork.position, &only)
            .filter(|_| is_harmless && !may_trap)?;
        let is_worth_it = size <= only.size
            && (function.outline.is_size_optimised || self.is_likely(source, block, only));
        is_worth_it.then_some(Step::Bypass {
            block,
            to: Some((source, position)),
        })
    }

    fn is_likely(&self, source: BlockId, arm: BlockId, moved: Movable) -> bool {
        let function = self.function;
        let is_cheap = !moved.inst.is(InstFlags::LOADS) && moved.inst.reads().len() <= 1;
        let (before, taken) = (function.profile(source), function.profile(arm));
        let enough = if before.loop_header.is_some() {
            LIKELY_ENOUGH
        } else {
            LIKELY_ENOUGH_OUTSIDE_LOOPS
        };
        // From an arm that leaves a loop, it would move into that loop.
        is_cheap
            && taken.loop_header == before.loop_header
            && taken.frequency >= enough * before.frequency
    }

    /// Whether the layout has one jump fewer without `block`.
    fn saves_a_jump(
        &self,
        block: BlockId,
        source: BlockId,
        other: BlockId,
        destination: BlockId,
    ) -> bool {
        let function = self.function;
        let jumps = |block: BlockId| {
            let last = function.block(block).insts.last();
            last.is_some_and(|last| function.target.as_branch(last) == Some(Branch::Always))
        };
        let (previous, next) = (self.layout.previous(block), self.layout.next[block.index()]);
        match previous {
            Some(previous) if previous == source => jumps(block) && next == Some(other),
            Some(previous) => {
                jumps(block) || jumps(previous) && function.successors(previous) == [destination]
            }
            None => false,
        }
    }
}

/// How many instructions are tried as the one that a join's predecessors may share.
const LEADER_LIMIT: usize = 24;
