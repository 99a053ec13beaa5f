//! `dovetail-pair-early` and `dovetail-pair-late`.

use super::Run;
use dovetail_core::check::{DebugFix, Refusal, check};
use dovetail_core::machine::{
    Function, Host, InstId, Operand, Outline, RegFlags, RegOperand, Stage,
};
use dovetail_core::pair::{self, Outcome, RewriteKind, Rules, Trace, TraceFinder};
use dovetail_core::plan::{BlockPlan, Plan, Source};
use dovetail_core::settings::Fault;

struct Pairing<'a> {
    run: &'a Run<'a>,
    function: Function<'a>,
    rules: Rules,
    changed: bool,
}

pub fn run(run: &Run, stage: Stage) -> bool {
    let prepared = run.planning(|| {
        let function = Function::new(run.machine.target(), run.machine, stage);
        let rules = Rules::new(&function, &run.settings, run.machine.wants_remarks())?;
        Some(Pairing {
            run,
            function,
            rules,
            changed: false,
        })
    });
    let Some(mut pairing) = prepared.flatten() else {
        return false;
    };
    // It ends early only after a panic, which has been reported.
    pairing.improve_all();
    if pairing.changed {
        run.check_edit_if_strict(|| pairing.compare_live_ins());
    }
    pairing.changed
}

fn inject(fault: Option<Fault>, plan: &mut Plan) {
    match fault {
        Some(Fault::Plan) => plan
            .blocks
            .iter_mut()
            .for_each(|part| part.code.retain(|planned| planned.source == Source::Kept)),
        Some(Fault::Panic) => panic!("-dovetail-inject-fault asked for this"),
        None => {}
    }
}

impl Pairing<'_> {
    fn improve_all(&mut self) -> Option<()> {
        for block in self.function.block_ids() {
            if !self.rules.is_worth_searching(&self.function, block) {
                continue;
            }
            let has_prospects = self
                .run
                .planning(|| pair::has_prospects(&self.function, &self.rules, block))?;
            // Remarks need a closer look, which must not change the code.
            if has_prospects || self.rules.lists_misses {
                for trace in Trace::within(&self.function, block) {
                    self.improve(&trace, has_prospects)?;
                }
            }
        }
        if self.function.stage == Stage::Final {
            let finder = TraceFinder::default();
            for block in self.function.block_ids() {
                if let Some(trace) = self
                    .run
                    .planning(|| finder.ending_in(&self.function, block))?
                {
                    self.improve(&trace, true)?;
                }
            }
        }
        Some(())
    }

    fn improve(&mut self, trace: &Trace, may_change: bool) -> Option<()> {
        let (outcome, verdict) = self.run.planning(|| {
            let mut outcome = pair::plan(&self.function, &self.rules, trace, &|| {
                may_change && self.run.may_rewrite()
            });
            let verdict = outcome.plan.as_mut().map(|plan| {
                inject(self.run.settings.fault, plan);
                check(&self.function, &self.run.settings, plan)
            });
            (outcome, verdict)
        })?;
        if let Some(Err(reason)) = &verdict {
            self.run.refuse(reason);
            return Some(());
        }
        self.report(&outcome);
        if let (Some(plan), Some(Ok(debug_fixes))) = (outcome.plan, verdict) {
            self.apply(&plan, &debug_fixes);
            self.run
                .check_edit_if_strict(|| self.check_again(plan.clone()));
            self.note_changes(&plan);
        }
        Some(())
    }

    fn report(&self, outcome: &Outcome) {
        let machine = self.run.machine;
        for missed in &outcome.missed {
            machine.remark(Some(missed.at), false, "NotPaired", &missed.to_string());
        }
        for rewrite in &outcome.rewrites {
            if self.rules.lists_misses {
                let is_pair =
                    matches!(rewrite.kind, RewriteKind::LoadPair | RewriteKind::StorePair);
                machine.remark(
                    Some(rewrite.at),
                    true,
                    if is_pair { "Paired" } else { "Folded" },
                    &rewrite.to_string(),
                );
            }
            if self.run.settings.stats {
                self.run.count(rewrite.kind.name(), 1);
                rewrite
                    .means
                    .names()
                    .for_each(|means| self.run.count(&means, 1));
            }
        }
    }

    /// Builds before it erases, as new instructions take their source lines from old ones.
    fn apply(&self, plan: &Plan, debug_fixes: &[DebugFix]) {
        let machine = self.run.machine;
        let obsolete: Vec<_> = plan
            .blocks
            .iter()
            .flat_map(|part| self.build(part))
            .collect();
        obsolete.into_iter().for_each(|inst| machine.erase(inst));
        for fix in debug_fixes {
            machine.set_register(
                fix.inst,
                fix.operand,
                &RegOperand {
                    reg: fix.reg,
                    flags: RegFlags::empty(),
                    class: None,
                },
            );
        }
        for part in &plan.blocks {
            for &block in part.detour.iter().chain([&part.block]) {
                part.newly_live
                    .for_each(|register| machine.set_live_in(block, register, true));
                part.newly_dead
                    .for_each(|register| machine.set_live_in(block, register, false));
            }
        }
        if self.function.stage == Stage::Final {
            let blocks = plan
                .blocks
                .iter()
                .flat_map(|part| part.detour.iter().chain([&part.block]));
            blocks.for_each(|block| machine.recompute_kill_flags(*block));
        }
    }

    /// Inserts and renames. Returns the instructions that are left to erase.
    fn build(&self, part: &BlockPlan) -> Vec<InstId> {
        let machine = self.run.machine;
        let mut old = self.function.block(part.block).insts.iter();
        let (mut previous, mut obsolete) = (None, Vec::new());
        for planned in &part.code {
            let inst = &planned.inst;
            if planned.source != Source::Kept {
                previous = Some(machine.insert(part.block, previous, inst));
                continue;
            }
            obsolete.extend(
                old.clone()
                    .map(|old| old.id)
                    .take_while(|id| *id != inst.id),
            );
            let kept = old
                .find(|old| old.id == inst.id)
                .expect("the checker has matched it");
            for (index, (was, is)) in kept.operands.iter().zip(&inst.operands).enumerate() {
                if let Operand::Reg(register) = is
                    && was != is
                {
                    machine.set_register(inst.id, index, register);
                }
            }
            previous = Some(inst.id);
        }
        obsolete.extend(old.map(|inst| inst.id));
        obsolete
    }

    /// Proves the code that is really there now, in place of the code that was planned.
    fn check_again(&self, mut plan: Plan) -> Result<(), Refusal> {
        for part in &mut plan.blocks {
            let actual = self.run.machine.describe(part.block).insts;
            if actual.len() != part.code.len() {
                return Err("a block is not as long as its plan".into());
            }
            for (planned, mut inst) in part.code.iter_mut().zip(actual) {
                inst.id = planned.inst.id;
                planned.inst = inst;
            }
        }
        check(&self.function, &self.run.settings, &plan).map(drop)
    }

    fn note_changes(&mut self, plan: &Plan) {
        for part in &plan.blocks {
            self.rules.forget(&self.function, part.block);
            self.function.forget(part.block);
            for block in part.detour.iter().chain([&part.block]) {
                let live_in = &mut self.function.outline.blocks[block.index()].live_in;
                *live_in = (*live_in | part.newly_live) - part.newly_dead;
            }
        }
        self.changed = true;
    }

    fn compare_live_ins(&self) -> Result<(), Refusal> {
        let live_ins = |outline: &Outline| {
            outline
                .blocks
                .iter()
                .map(|block| block.live_in)
                .collect::<Vec<_>>()
        };
        let are_as_planned =
            live_ins(&self.run.machine.outline()) == live_ins(&self.function.outline);
        are_as_planned
            .then_some(())
            .ok_or("its live-ins are not those of the plans".into())
    }
}
