//! Load/store pairing, for `dovetail-pair-early` and `dovetail-pair-late`.
//!
//! A stretch of code is lifted into a *window* in which operands are values, not registers. Each
//! rewrite edits the window freely, and then has to *settle*: dead address arithmetic goes, and
//! every value must find a register. A rewrite stays only if it settles and the code got shorter.
//! Instructions that Dovetail does not understand never move; at most their registers change.
//! docs/pairing.md says why each rewrite is safe.

mod bases;
mod forwarding;
mod hazards;
mod join;
mod lift;
mod literals;
mod loops;
mod lower;
mod neighbours;
mod pressure;
mod prospects;
mod readable;
mod registers;
mod report;
mod rules;
mod search;
mod trace;
mod unify;
mod window;
mod writeback;

pub use literals::{may_merge_literals, plan_literals};
pub use neighbours::{SpillAccess, spill_pairs};
pub use prospects::has_prospects;
pub use report::{Means, Miss, Missed, Rewrite, RewriteKind};
pub use rules::Rules;
pub use trace::{Trace, TraceFinder};

use crate::machine::Function;
use crate::plan::Plan;
use window::Window;

#[derive(Default)]
pub struct Outcome {
    pub plan: Option<Plan>,
    pub rewrites: Vec<Rewrite>,
    /// Filled only if the rules ask for it.
    pub missed: Vec<Missed>,
}

/// Plans the rewrites of one trace. `may_rewrite` is asked before each one.
pub fn plan(
    function: &Function,
    rules: &Rules,
    trace: &Trace,
    may_rewrite: &dyn Fn() -> bool,
) -> Outcome {
    let steps = trace.steps(function);
    let mut outcome = Outcome::default();
    let mut replacements = Vec::new();
    for (range, live_after) in trace.windows(function, &steps) {
        let mut window = Window::lift(function, rules, &steps[range.clone()], live_after);
        window.improve(may_rewrite);
        if rules.lists_misses {
            outcome.missed.extend(window.missed());
        }
        if !window.log.is_empty() {
            replacements.push((range, window.lower()));
            outcome.rewrites.append(&mut window.log);
        }
    }
    if !replacements.is_empty() {
        outcome.plan = Some(lower::assemble(function, trace, &steps, replacements));
    }
    outcome
}
