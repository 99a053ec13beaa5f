//! `dovetail-dedupe`.

mod remove;
mod share;

use super::Run;
use dovetail_core::dedupe;
use dovetail_core::machine::{BlockId, Function, RegSet, Stage};
use std::collections::BTreeSet;

struct Editor<'a> {
    run: &'a Run<'a>,
    /// Kept up to date through the edits.
    function: Function<'a>,
    withheld: RegSet,
    /// The blocks whose kill flags are out of date.
    stale: BTreeSet<BlockId>,
}

pub fn run(run: &Run) -> bool {
    // An access that moves would no longer be seen to be in doubt.
    let Some((function, has_forgotten)) = run.describe_without_doubts(Stage::Final) else {
        return false;
    };
    let Some(withheld) = run.planning(|| dedupe::withheld(&function)).flatten() else {
        return has_forgotten;
    };
    let mut editor = Editor {
        run,
        function,
        withheld,
        stale: BTreeSet::new(),
    };
    // Either ends early only after a panic, which has been reported.
    editor.remove_all().and_then(|()| editor.share_all());
    editor
        .stale
        .iter()
        .for_each(|block| run.machine.recompute_kill_flags(*block));
    !editor.stale.is_empty() || has_forgotten
}

impl Editor<'_> {
    /// Makes a block's live-ins those of `live`, as far as the `concerned` registers go.
    fn relist(&mut self, block: BlockId, concerned: RegSet, live: RegSet, flags: bool) {
        let (machine, outline) = (self.run.machine, &mut self.function.outline);
        let concerned = concerned - outline.reserved;
        let listed = &mut outline.blocks[block.index()];
        concerned.for_each(|loc| machine.set_live_in(block, loc, live.contains(loc)));
        listed.live_in = (listed.live_in - concerned) | (live & concerned);
        if std::mem::replace(&mut listed.flags_live_in, flags) != flags {
            machine.set_flags_live_in(block, flags);
        }
    }
}
