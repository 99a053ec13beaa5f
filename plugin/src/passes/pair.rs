//! `dovetail-pair-early` and `dovetail-pair-late`.

use super::{Run, misses};
use dovetail_core::analysis::trace::Trace;
use dovetail_core::check::{DebugFix, Refusal, check};
use dovetail_core::machine::{
    BlockId, Function, Host, Inst, InstId, Memory, MemoryId, Operand, Outline, RegFlags,
    RegOperand, Stage,
};
use dovetail_core::pair::Planner;
use dovetail_core::plan::{BlockPlan, Plan, Source};
use dovetail_core::rewrite;
use dovetail_core::settings::Fault;
use dovetail_core::window::Change;
use std::collections::BTreeSet;

struct Pairing<'a> {
    run: &'a Run<'a>,
    function: Function<'a>,
    planner: Planner<'static>,
    /// The blocks that were edited, whose kill flags are out of date.
    stale: BTreeSet<BlockId>,
}

pub fn run(run: &Run, stage: Stage) -> bool {
    let Some((function, has_forgotten)) = run.describe_without_doubts(stage) else {
        return false;
    };
    let prepare = || Planner::new(&function, &run.settings, rewrite::ALL);
    let Some(planner) = run.planning(prepare).flatten() else {
        return has_forgotten;
    };
    let mut pairing = Pairing {
        run,
        function,
        planner,
        stale: BTreeSet::new(),
    };
    // It ends early only after a panic, which has been reported.
    if pairing.improve_all().is_some() && run.machine.wants_remarks() {
        run.planning(|| misses::report(run, &pairing.function, &pairing.planner.context));
    }
    if stage == Stage::Final {
        (pairing.stale.iter()).for_each(|block| run.machine.recompute_kill_flags(*block));
    }
    let changed = !pairing.stale.is_empty();
    if changed {
        run.check_edit_if_strict(|| pairing.compare_live_ins());
    }
    changed || has_forgotten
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
            if self
                .run
                .planning(|| self.planner.has_prospects(&self.function, block))?
            {
                self.improve(&Trace::within(block))?;
            }
        }
        for block in self.function.block_ids() {
            if let Some(trace) = self
                .run
                .planning(|| self.planner.chain_ending_in(&self.function, block))?
            {
                self.improve(&trace)?;
            }
        }
        Some(())
    }

    fn improve(&mut self, trace: &Trace) -> Option<()> {
        let run = self.run;
        let planned = run.planning(|| {
            let (mut plan, changes) = self
                .planner
                .plan(&self.function, trace, &|| run.may_rewrite())?;
            inject(run.settings.fault, &mut plan);
            let verdict = check(&self.function, &run.settings, &plan);
            Some((plan, changes, verdict))
        })?;
        match planned {
            Some((_, _, Err(reason))) => run.refuse(&reason),
            Some((plan, changes, Ok(debug_fixes))) => {
                self.report(&changes);
                let outdated = self.apply(&plan, &debug_fixes);
                run.check_edit_if_strict(|| self.check_again(plan.clone()));
                for (inst, memory) in outdated {
                    run.machine.forget_address(inst, memory, false);
                }
                self.planner.context.note_applied(&mut self.function, &plan);
                for part in &plan.blocks {
                    self.stale.extend(part.detour.iter().chain([&part.block]));
                }
            }
            None => {}
        }
        Some(())
    }

    fn report(&self, changes: &[Change]) {
        let (run, wants_remarks) = (self.run, self.run.machine.wants_remarks());
        for change in changes {
            if wants_remarks {
                (run.machine).remark(
                    Some(change.at),
                    true,
                    change.kind.remark,
                    &change.to_string(),
                );
            }
            if run.settings.stats {
                run.count(change.kind.name, 1);
                change
                    .techniques
                    .names()
                    .for_each(|name| run.count(&name, 1));
            }
        }
    }

    /// Builds before it erases, as new instructions take their source lines from old ones. Returns the
    /// memory operands that may now speak of another iteration.
    fn apply(&self, plan: &Plan, debug_fixes: &[DebugFix]) -> Vec<(InstId, MemoryId)> {
        let machine = self.run.machine;
        let (mut obsolete, mut outdated) = (Vec::new(), Vec::new());
        for part in &plan.blocks {
            obsolete.extend(self.build(part, |id, inst| {
                let memory =
                    (inst.memory.iter()).filter(|one| self.is_outdated(one, plan, part.block));
                outdated.extend(memory.map(|one| (id, one.id)));
            }));
        }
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
        outdated
    }

    fn is_outdated(&self, memory: &Memory, plan: &Plan, home: BlockId) -> bool {
        let function = &self.function;
        let was_here = || {
            let mut old = function.block(home).insts.iter();
            old.any(|inst| inst.memory.contains(memory))
        };
        plan.blocks.len() > 1
            && (plan.blocks.iter()).any(|part| function.is_outdated_by_moving(memory, part.block))
            && !was_here()
    }

    /// Inserts and renames. Returns the instructions that are left to erase.
    fn build(&self, part: &BlockPlan, mut on_insert: impl FnMut(InstId, &Inst)) -> Vec<InstId> {
        let machine = self.run.machine;
        let mut old = self.function.block(part.block).insts.iter();
        let (mut previous, mut obsolete) = (None, Vec::new());
        for planned in &part.code {
            let inst = &planned.inst;
            if planned.source != Source::Kept {
                let id = machine.insert(part.block, previous, inst);
                on_insert(id, inst);
                previous = Some(id);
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
