//! `dovetail-slot-order`.

use super::Run;
use dovetail_core::check::{check_renumbered, check_slot_order, check_unused};
use dovetail_core::machine::{Function, Host, Stage};
use dovetail_core::slots;
use dovetail_core::window::Context;

pub fn run(run: &Run) -> bool {
    remove_unused_locals(run) | reorder(run)
}

fn remove_unused_locals(run: &Run) -> bool {
    let machine = run.machine;
    let planned = run.planning(|| {
        let unread = slots::unread_locals(&machine.frame(), || machine.named_objects());
        unread.first()?;
        let function = Function::new(machine.target(), machine, Stage::FrameIndices);
        Context::new(&function, &run.settings)?;
        let unused = slots::plan_removal(&function, unread)?;
        Some(check_unused(&function, &unused).map(|()| unused))
    });
    match planned.flatten() {
        Some(Ok(unused)) if run.may_rewrite() => {
            for &store in &unused.stores {
                machine.erase(store);
            }
            for &local in &unused.locals {
                machine.remove_frame_object(local);
            }
            run.count("unused-local", unused.locals.len() as _);
            if !unused.stores.is_empty() {
                run.count("unread-store", unused.stores.len() as _);
            }
            if machine.wants_remarks() {
                machine.remark(
                    None,
                    true,
                    "Removed",
                    "made no room for locals that nothing reads",
                );
            }
            return true;
        }
        Some(Err(reason)) => run.refuse(&reason),
        _ => {}
    }
    false
}

fn reorder(run: &Run) -> bool {
    let machine = run.machine;
    let describe = || Function::new(machine.target(), machine, Stage::FrameIndices);
    let planned = run.planning(|| {
        // Most functions spill next to nothing, and the frame alone tells.
        slots::is_worth_planning(&machine.frame()).then_some(())?;
        let function = describe();
        Context::new(&function, &run.settings)?;
        let order = slots::plan(&function)?;
        let verdict = check_slot_order(&function, &order.new_index);
        Some((function, order, verdict))
    });
    let Some((before, order, verdict)) = planned.flatten() else {
        return false;
    };
    if let Err(reason) = verdict {
        run.refuse(&reason);
        return false;
    }
    if !run.may_rewrite() {
        return false;
    }
    run.describe_all_if_strict(&before);
    machine.renumber_frame(&order.new_index);
    run.check_edit_if_strict(|| check_renumbered(&before, &describe(), &order.new_index));
    run.count("frame", 1);
    if machine.wants_remarks() {
        let message = format!(
            "reordered the spill slots; instructions saved, as modelled: {:.0}",
            order.saving
        );
        machine.remark(None, true, "Reordered", &message);
        if run.settings.strict {
            let depths = order
                .depths
                .iter()
                .map(|(slot, depth)| format!(" {slot}:{depth}"));
            let message = format!("modelled depth of each slot:{}", depths.collect::<String>());
            machine.remark(None, true, "FrameModel", &message);
        }
    }
    true
}
