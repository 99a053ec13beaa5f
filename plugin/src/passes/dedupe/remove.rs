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
        let (mut liveness, (removals, debug_fixes)) = run.planning(|| {
            let liveness = Liveness::of(&self.function);
            let mut removals = dedupe::removals(&self.function, &liveness, self.withheld);
            inject(run.settings.fault, &mut removals);
            (liveness, proved(run, &self.function, removals))
        })?;
        if removals.is_empty() {
            return Some(());
        }
        debug_fixes
            .iter()
            .for_each(|fix| run.machine.fix_debug_use(fix));
        self.carry_out(&removals);
        liveness.update(&self.function, self.stale.iter().copied());
        self.extend_lifetimes(&liveness, &removals);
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
    fn extend_lifetimes(&mut self, liveness: &Liveness, removals: &[Removal]) {
        let holders: RegSet = removals
            .iter()
            .filter_map(|removal| Some(removal.holder?.0))
            .collect();
        let keeps_flags = removals.iter().any(|removal| removal.flags_are_set);
        for block in self.function.block_ids() {
            let (live, listed) = (liveness.live_in(block), self.function.outline_of(block));
            let unlisted = (live.registers() & holders) - listed.live_in;
            self.relist(
                block,
                unlisted,
                unlisted,
                listed.flags_live_in || live.flags && keeps_flags,
            );
            let live = liveness.live_out(&self.function, block);
            if live.registers().meets(holders) || live.flags && keeps_flags {
                self.stale.insert(block);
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
