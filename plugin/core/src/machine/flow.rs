//! How blocks end, and the edges that no branch shows.

use super::{BlockId, Function, Inst, InstFlags};
use crate::target::behaviour::Branch;

/// A block's only conditional branch, where it has two successors and nothing but jumps ends it.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub position: usize,
    pub branch: Branch,
    pub arms: [BlockId; 2],
}

impl Function<'_> {
    /// How many instructions come before the plain jump that may end a block.
    fn before_jump(&self, block: BlockId) -> usize {
        let insts = &self.block(block).insts;
        let is_jump = |last: &Inst| {
            last.is(InstFlags::BRANCH) && self.target.as_branch(last) == Some(Branch::Always)
        };
        insts.len() - usize::from(insts.last().is_some_and(is_jump))
    }

    fn runs_to(&self, block: BlockId, end: usize) -> bool {
        let leaves = InstFlags::TERMINATOR | InstFlags::RETURN | InstFlags::BRANCH;
        self.block(block).insts[..end]
            .iter()
            .all(|inst| !inst.is(leaves))
            && self
                .successors(block)
                .iter()
                .all(|next| !self.outline_of(*next).is_landing_pad)
    }

    pub fn fork(&self, block: BlockId) -> Option<Fork> {
        let arms: [BlockId; 2] = self.successors(block).try_into().ok()?;
        let position = self.before_jump(block).checked_sub(1)?;
        let branch = self.target.as_branch(&self.block(block).insts[position])?;
        let is_fork = matches!(branch, Branch::If { target, .. } if arms.contains(&target))
            && arms[0] != arms[1];
        (is_fork && self.runs_to(block, position)).then_some(Fork {
            position,
            branch,
            arms,
        })
    }

    /// Of a block that always goes on to one other: how many instructions it has besides its jump.
    pub fn straight_length(&self, block: BlockId) -> Option<usize> {
        let length = (self.successors(block).len() == 1).then(|| self.before_jump(block))?;
        self.runs_to(block, length).then_some(length)
    }

    /// The blocks to which control may go from within the instruction at `position`: the landing
    /// pads of a call, or the targets of an `asm goto`.
    pub fn exits_within(&self, block: BlockId, position: usize) -> impl Iterator<Item = BlockId> {
        let insts = &self.block(block).insts;
        let inst = &insts[position];
        let is_label = |inst: &Inst| inst.is(InstFlags::LABEL);
        // Labels stand around a call that may throw, so one that precedes two of them does not.
        let may_throw = move || {
            insts[..position].iter().any(is_label)
                || insts[position..]
                    .iter()
                    .filter(|inst| is_label(inst))
                    .count()
                    < 2
        };
        let successors = match inst.is(InstFlags::CALL | InstFlags::INLINE_ASM) {
            true => self.successors(block),
            false => &[],
        };
        successors.iter().copied().filter(move |next| {
            let target = self.outline_of(*next);
            target.is_landing_pad && may_throw()
                || target.is_entered_indirectly && inst.is(InstFlags::INLINE_ASM)
        })
    }

    /// Every block, each before its successors except along a loop's back edge. Blocks that the
    /// entry does not reach come last.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut is_seen = vec![false; self.outline.blocks.len()];
        let (mut order, mut path) = (Vec::with_capacity(is_seen.len()), vec![(BlockId::ENTRY, 0)]);
        is_seen[0] = true;
        while let Some((block, visited)) = path.pop() {
            let Some(&next) = self.successors(block).get(visited) else {
                order.push(block);
                continue;
            };
            path.push((block, visited + 1));
            if !std::mem::replace(&mut is_seen[next.index()], true) {
                path.push((next, 0));
            }
        }
        order.reverse();
        order.extend(self.block_ids().filter(|block| !is_seen[block.index()]));
        order
    }
}
