//! The way from one block of a plan to the next, worked out afresh from the control flow.

use super::{Refusal, require};
use crate::machine::{BlockId, Function, InstFlags, Loc, RegSet};
use crate::plan::BlockPlan;

pub struct Junction {
    pub from: BlockId,
    pub to: BlockId,
    pub detour: Vec<BlockId>,
    /// The registers that code off the chain may look at, and those that it may change.
    pub needs: RegSet,
    pub changes: RegSet,
    /// `to` runs whenever `from` does.
    pub is_certain: bool,
}

impl Junction {
    pub fn between(
        function: &Function,
        from: BlockId,
        plan: &BlockPlan,
    ) -> Result<Junction, Refusal> {
        let (to, detour) = (plan.block, plan.detour.clone());
        require!(
            from != to && !detour.contains(&from) && !detour.contains(&to),
            "a block is on its own detour"
        );
        for &block in detour.iter().chain([&to]) {
            let comes_from_chain = |earlier: &BlockId| *earlier == from || detour.contains(earlier);
            let is_sealed = block != BlockId::ENTRY
                && !function.outline_of(block).is_entered_indirectly
                && function.predecessors(block).iter().all(comes_from_chain);
            require!(
                is_sealed,
                "block {} can be reached without block {}",
                block.0,
                from.0
            );
        }

        let mut junction = Junction {
            from,
            to,
            detour,
            needs: RegSet::EMPTY,
            changes: RegSet::EMPTY,
            is_certain: true,
        };
        let mut stores = false;
        for block in plan.detour.iter().copied().chain([from]) {
            if function.outline_of(block).returns {
                junction.needs |= function.outline.callee_saved | RegSet::of(Loc::LR);
                junction.is_certain = false;
            }
            for exit in function
                .successors(block)
                .iter()
                .filter(|next| **next != to && !plan.detour.contains(next))
            {
                junction.needs |= function.outline_of(*exit).live_in;
                junction.is_certain = false;
            }
            for inst in function.block(block).insts.iter().filter(|_| block != from) {
                require!(
                    !inst.is_ordered() && !inst.defines().meets(function.outline.reserved),
                    "a detour holds a barrier"
                );
                junction.needs |= inst.reads();
                junction.changes |= inst.writes();
                stores |= inst.is(InstFlags::STORES);
            }
        }
        junction.needs &= function.live_out(from);
        for &block in &plan.detour {
            require!(
                !stores || !junction.leads_back(function, block, |_| true),
                "a detour stores in a loop"
            );
            let may_spin = |block| !function.profile(block).loop_must_progress;
            junction.is_certain &= !(junction.leads_back(function, block, |_| true)
                && junction.leads_back(function, block, may_spin));
        }
        Ok(junction)
    }

    /// Whether a cycle through `start` has only detour blocks that `counts` accepts.
    fn leads_back(
        &self,
        function: &Function,
        start: BlockId,
        counts: impl Fn(BlockId) -> bool,
    ) -> bool {
        let (mut reached, mut pending) = (Vec::new(), vec![start]);
        while let Some(block) = pending.pop() {
            for &next in function.successors(block) {
                if self.detour.contains(&next) && !reached.contains(&next) && counts(next) {
                    reached.push(next);
                    pending.push(next);
                }
            }
        }
        reached.contains(&start)
    }
}
