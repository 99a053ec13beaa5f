//! The planner of `dovetail-pair-early` and `dovetail-pair-late`: which stretches of code are worth a
//! look, and the plan that the rewrites make of each.

mod literals;
mod misses;

pub use literals::{may_merge_literals, plan_literals};
pub use misses::{Missed, list_misses};

use crate::analysis::survey::Survey;
use crate::analysis::trace::{Trace, TraceFinder};
use crate::machine::{BlockId, Function, SkimmedInst, Stage};
use crate::plan::Plan;
use crate::rewrite::common::early;
use crate::rewrite::{self, Rewrite};
use crate::settings::Settings;
use crate::window::{Change, Context, Window, assemble};
use smallvec::SmallVec;

/// Plans the rewrites of one function, a trace at a time.
pub struct Planner<'r> {
    pub context: Context,
    rewrites: SmallVec<[&'r dyn Rewrite; 12]>,
    finder: TraceFinder,
}

impl<'r> Planner<'r> {
    /// Takes those of `rewrites` that suit the function. `None` if it has to stay as it is.
    pub fn new(
        function: &Function,
        settings: &Settings,
        rewrites: &[&'r dyn Rewrite],
    ) -> Option<Self> {
        Some(Planner {
            context: Context::new(function, settings)?,
            rewrites: rewrites
                .iter()
                .copied()
                .filter(|rewrite| rewrite.suits(function))
                .collect(),
            finder: TraceFinder::default(),
        })
    }

    /// Whether some rewrite's screen lets the block through.
    pub fn has_prospects(&self, function: &Function, block: BlockId) -> bool {
        // Where all instructions are of one size, a gain takes a move, or two that are skimmed.
        let is_too_plain = || {
            function.target.uniform_size().is_some()
                && matches!(&function.skim(block).insts[..], skimmed @ ([] | [_])
                    if !skimmed.iter().any(SkimmedInst::is_move))
        };
        if !early::is_worth_searching(function, &self.context.policy, block) || is_too_plain() {
            return false;
        }
        let survey = Survey::of(function, block);
        self.rewrites
            .iter()
            .any(|rewrite| rewrite.screen(&self.context, &survey))
    }

    /// The longest chain of blocks that ends in this one and that some rewrite asks for.
    pub fn chain_ending_in(&self, function: &Function, block: BlockId) -> Option<Trace> {
        let wishes = self
            .rewrites
            .iter()
            .filter_map(|rewrite| rewrite.across_blocks());
        let chains = wishes
            .filter(|_| function.stage == Stage::Final)
            .filter_map(|partners| self.finder.ending_in(function, block, partners));
        chains.max_by_key(|chain| chain.gaps.len())
    }

    /// `may_rewrite` is asked before each rewrite.
    pub fn plan(
        &self,
        function: &Function,
        trace: &Trace,
        may_rewrite: &dyn Fn() -> bool,
    ) -> Option<(Plan, Vec<Change>)> {
        let steps = trace.steps(function);
        let mut rewrites = self.rewrites.clone();
        rewrites.retain(|rewrite| trace.gaps.is_empty() || !rewrite.is_costly());
        let (mut replacements, mut changes) = (Vec::new(), Vec::new());
        for (range, live_after) in trace.windows(function, &steps) {
            let mut window =
                Window::lift(function, &self.context, &steps[range.clone()], live_after);
            rewrite::improve(&mut window, &rewrites, may_rewrite);
            if !window.changes().is_empty() {
                replacements.push((range, window.lower()));
                changes.extend(window.changes());
            }
        }
        (!changes.is_empty()).then(|| (assemble(function, trace, &steps, replacements), changes))
    }
}
