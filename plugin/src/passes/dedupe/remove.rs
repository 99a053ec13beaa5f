//! Removes what is already in place.

use super::{Editor, Run};
use dovetail_core::analysis::liveness::Liveness;
use dovetail_core::check::{DebugFix, Doubt, RemovalChecker};
use dovetail_core::dedupe::{self, Removal};
use dovetail_core::machine::{BlockId, Function, Inst, InstFlags, RegSet};
use dovetail_core::settings::Fault;
use std::collections::BTreeMap;

impl Editor<'_> {
    pub(super) fn remove_all(&mut self) -> Option<()> {
        let run = self.run;
        let (removals, debug_fixes) = run.planning(|| {
            let liveness = Liveness::of(&self.function);
            let mut removals = dedupe::removals(&self.function, &liveness, self.withheld);
            inject(run.settings.fault, &mut removals);
            proved(run, &self.function, removals)
        })?;
        if removals.is_empty() {
            return Some(());
        }
        debug_fixes
            .iter()
            .for_each(|fix| run.machine.fix_debug_use(fix));
        self.carry_out(&removals);
        self.extend_lifetimes(&removals);
        Some(())
    }

    fn carry_out(&mut self, removals: &[Removal]) {
        let run = self.run;
        // By block and position, since a later removal may change or erase an earlier one's reader.
        let mut edits: BTreeMap<BlockId, BTreeMap<usize, Option<&Inst>>> = BTreeMap::new();
        for removal in removals {
            report(run, &self.function, removal);
            let of_block = edits.entry(removal.block).or_default();
            of_block.extend(
                removal
                    .readers
                    .iter()
                    .map(|(position, reader)| (*position, Some(reader))),
            );
            of_block.extend(removal.feeder.map(|position| (position, None)));
            of_block.insert(removal.position, removal.replacement.as_ref());
        }
        for (block, edits) in edits {
            let old = &self.function.block(block).insts;
            edits
                .iter()
                .for_each(|(position, new)| run.machine.replace(block, &old[*position], *new));
            let planned = old
                .iter()
                .enumerate()
                .filter_map(|(position, inst)| edits.get(&position).copied().unwrap_or(Some(inst)));
            run.check_edit_if_strict(|| run.compare_block(block, planned));
            self.function.forget(block);
            self.stale.insert(block);
        }
    }

    /// What holds a result now lives from wherever it was set.
    fn extend_lifetimes(&mut self, removals: &[Removal]) {
        let holders: RegSet = removals
            .iter()
            .filter_map(|removal| Some(removal.holder?.0))
            .collect();
        let keeps_flags = removals.iter().any(|removal| removal.flags_are_set);
        // By block: what its predecessors have been asked to keep.
        let mut asked = vec![(RegSet::EMPTY, false); self.function.outline.blocks.len()];
        let mut pending = self.stale.clone();
        while let Some(block) = pending.pop_last() {
            let (registers, flags) = dedupe::needed_by(&self.function, block);
            let needed = (registers & holders, flags && keeps_flags);
            let listed = self.function.outline_of(block);
            let unlisted = needed.0 - listed.live_in;
            self.relist(block, unlisted, unlisted, listed.flags_live_in || needed.1);
            self.stale.insert(block);
            if std::mem::replace(&mut asked[block.index()], needed) != needed {
                pending.extend(self.function.predecessors(block));
            }
        }
    }
}

fn inject(fault: Option<Fault>, removals: &mut [Removal]) {
    match fault {
        Some(Fault::Plan) => removals
            .iter_mut()
            .for_each(|removal| removal.position += 1),
        Some(Fault::Panic) => panic!("-dovetail-inject-fault asked for this"),
        None => {}
    }
}

fn proved(
    run: &Run,
    function: &Function,
    mut removals: Vec<Removal>,
) -> (Vec<Removal>, Vec<DebugFix>) {
    if removals.is_empty() {
        return (removals, Vec::new());
    }
    let mut checker = RemovalChecker::new(function);
    let (mut debug_fixes, mut is_any_dropped) = (Vec::new(), false);
    removals.retain(|removal| {
        let verdict = run.may_rewrite().then(|| checker.check(removal));
        match &verdict {
            // It may have counted on one that was dropped.
            Some(Err(Doubt::Refused(reason))) if !is_any_dropped => run.refuse(reason),
            Some(Err(_)) => run.count("undecided", 1),
            _ => {}
        }
        let fixes = verdict.and_then(Result::ok);
        is_any_dropped |= fixes.is_none();
        fixes.map(|fixes| debug_fixes.extend(fixes)).is_some()
    });
    (removals, debug_fixes)
}

fn report(run: &Run, function: &Function, removal: &Removal) {
    let inst = &function.block(removal.block).insts[removal.position];
    let (kind, message) = match removal {
        Removal {
            replacement: Some(_),
            ..
        } => (
            "copied",
            "its result is in another register, so a move will do",
        ),
        _ if !removal.readers.is_empty() => (
            "forwarded",
            "its result is in another register, which its users can read",
        ),
        _ if inst.is(InstFlags::STORES) => ("spill", "the slot already holds that value"),
        Removal { holder: None, .. } => ("comparison", "the flags are already set so"),
        _ => ("in-place", "its result is already in place"),
    };
    run.count(kind, 1);
    if run.machine.wants_remarks() {
        let message = format!("removed {}: {message}", function.isa.name(inst.opcode));
        run.machine.remark(Some(inst.id), true, "Removed", &message);
    }
}
