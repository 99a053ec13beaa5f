//! The part of `dovetail-pair-early` that merges literal-pool entries.

use super::Run;
use dovetail_core::check::{check_literals, check_literals_applied};
use dovetail_core::machine::{Function, Host, Stage};
use dovetail_core::pair::{may_merge_literals, plan_literals};
use dovetail_core::plan::LiteralGroup;
use dovetail_core::window::Context;

pub fn run(run: &Run) -> bool {
    let machine = run.machine;
    if machine.literal_count() < 2 {
        return false;
    }
    let describe = || Function::new(machine.target(), machine, Stage::VirtualRegisters);
    let planned = run.planning(|| {
        let literals = machine.literals();
        let function = may_merge_literals(&literals).then(describe)?;
        let mut groups = plan_literals(
            &function,
            &Context::new(&function, &run.settings)?,
            &literals,
        );
        groups.retain(|_| run.may_rewrite());
        let verdict =
            (!groups.is_empty()).then(|| check_literals(&function, &literals, &groups))?;
        Some((function, literals, groups, verdict))
    });
    let Some((before, literals, groups, verdict)) = planned.flatten() else {
        return false;
    };
    let Ok(pool) = verdict.inspect_err(|reason| run.refuse(reason)) else {
        return false;
    };
    run.describe_all_if_strict(&before);
    apply(run, &groups, &pool);
    run.check_edit_if_strict(|| check_literals_applied(&before, &literals, &describe(), &groups));
    true
}

fn apply(run: &Run, groups: &[LiteralGroup], pool: &[Vec<u8>]) {
    let machine = run.machine;
    for group in groups {
        // Each goes right behind an old instruction, so the last one is built first.
        for (after, inst) in group.built.iter().rev() {
            machine.insert(group.block, Some(*after), inst);
        }
        if machine.wants_remarks() {
            let message = format!(
                "paired {} loads of literals, which now share one address",
                group.entries.len()
            );
            machine.remark(Some(group.built[0].0), true, "Paired", &message);
        }
        let bytes = &pool[group.entries[0] as usize];
        machine.set_literal(group.entries[0], bytes, bytes.len() as u32);
        run.count("literal-pair", group.entries.len() / 2);
    }
    groups
        .iter()
        .flat_map(|group| &group.erased)
        .for_each(|inst| machine.erase(*inst));
    let mut absorbed: Vec<_> = groups
        .iter()
        .flat_map(|group| &group.entries[1..])
        .copied()
        .collect();
    absorbed.sort_unstable();
    machine.remove_literals(&absorbed);
}
