//! `dovetail-rename`.

use super::Run;
use dovetail_core::check::{DebugFix, Refusal, check_renaming};
use dovetail_core::machine::{Function, Host, Stage};
use dovetail_core::rename::{self, Renaming};
use dovetail_core::settings::Fault;

pub fn run(run: &Run) -> bool {
    let machine = run.machine;
    let planned = run.planning(|| {
        let function = Function::new(machine.target(), machine, Stage::FrameIndices);
        rename::is_worth_planning(&function, || machine.copies()).then_some(())?;
        let mut renaming = rename::plan(&function)?;
        inject(run.settings.fault, &mut renaming);
        let verdict = check_renaming(&function, &renaming);
        Some((function, renaming, verdict))
    });
    let Some((function, renaming, verdict)) = planned.flatten() else {
        return false;
    };
    let debug_fixes = match verdict {
        Ok(fixes) => fixes,
        Err(reason) => {
            run.refuse(&reason);
            return false;
        }
    };
    if !run.may_rewrite() {
        return false;
    }
    apply(run, &function, &renaming, &debug_fixes);
    run.check_edit_if_strict(|| compare(run, &function, &renaming));

    let changes = renaming.blocks.iter().flat_map(|block| &block.changes);
    let erased = changes.filter(|(_, new)| new.is_none()).count();
    run.count("function", 1);
    if erased > 0 {
        run.count("move", erased);
    }
    if machine.wants_remarks() {
        let saving = renaming.saving;
        let message = format!(
            "renamed registers; moves removed: {erased}; bytes saved, as modelled: {saving}"
        );
        machine.remark(None, true, "Renamed", &message);
    }
    true
}

fn inject(fault: Option<Fault>, renaming: &mut Renaming) {
    match fault {
        Some(Fault::Plan) => {
            let changed = renaming
                .blocks
                .iter_mut()
                .find(|block| !block.changes.is_empty());
            changed.map(|block| block.changes.remove(0));
        }
        Some(Fault::Panic) => panic!("-dovetail-inject-fault asked for this"),
        None => {}
    }
}

fn apply(run: &Run, function: &Function, renaming: &Renaming, debug_fixes: &[DebugFix]) {
    let machine = run.machine;
    for (block, renamed) in function.block_ids().zip(&renaming.blocks) {
        for (position, new) in &renamed.changes {
            machine.replace(block, &function.block(block).insts[*position], new.as_ref());
        }
        for loc in renamed.relisted {
            machine.set_live_in(block, loc, renamed.live_in.contains(loc));
        }
    }
    debug_fixes
        .iter()
        .for_each(|fix| machine.fix_debug_use(fix));
    for (block, renamed) in function.block_ids().zip(&renaming.blocks) {
        let mut next = function.successors(block).iter();
        if !renamed.changes.is_empty()
            || next.any(|next| !renaming.blocks[next.index()].relisted.is_empty())
        {
            machine.recompute_kill_flags(block);
        }
    }
}

/// Whether the code that is really there is the code that was proved.
fn compare(run: &Run, function: &Function, renaming: &Renaming) -> Result<(), Refusal> {
    let outline = run.machine.outline();
    for (block, renamed) in function.block_ids().zip(&renaming.blocks) {
        let planned = renamed
            .pairs(&function.block(block).insts)
            .filter_map(|(_, new)| new);
        run.compare_block(block, planned)?;
        if outline.blocks[block.index()].live_in != renamed.live_in {
            return Err("its live-ins are not those of the plan".into());
        }
    }
    Ok(())
}
