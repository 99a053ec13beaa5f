//! The machine passes. Each is one straight line: describe, plan, check, apply.

mod dedupe;
mod dilute;
mod extensions;
mod literals;
mod misses;
mod outliner;
mod pair;
mod rename;
mod slot_order;

use crate::ffi::machine::MachineFunction;
use crate::{guard, settings, tally};
use dovetail_core::analysis::merged_arms::Doubts;
use dovetail_core::machine::{BlockId, Function, Host, Inst, Operand, Stage};
use dovetail_core::settings::{Pass, Settings};
use dovetail_core::target::Architecture;

/// One pass at work on one function.
pub struct Run<'a> {
    pub pass: Pass,
    pub machine: &'a MachineFunction<'a>,
    pub settings: Settings,
}

/// Returns whether the function changed.
pub fn run(pass: Pass, machine: &MachineFunction) -> bool {
    let mut changed = false;
    guard::editing(pass, machine.ir, || {
        let settings = settings::for_function(machine.ir);
        let is_wanted = settings.is_enabled(pass) && !machine.should_skip();
        // For the sake of all our passes, so even if this last one is disabled.
        let guards_later_passes = pass == Pass::PairLate
            && [Pass::Rename, Pass::Dedupe, Pass::PairLate]
                .into_iter()
                .any(|pass| settings.is_enabled(pass));
        let run = Run {
            pass,
            machine,
            settings,
        };
        changed = match pass {
            _ if !is_wanted => false,
            Pass::Rename => rename::run(&run),
            Pass::Dedupe => dedupe::run(&run),
            Pass::PairLate => pair::run(&run, Stage::Final),
            _ if machine.architecture() != Architecture::AArch64 => false,
            Pass::PairEarly => literals::run(&run) | pair::run(&run, Stage::VirtualRegisters),
            Pass::SlotOrder => slot_order::run(&run),
            Pass::Dilute => dilute::run(&run),
            Pass::PadMemcpy => false,
        };
        changed |= guards_later_passes
            && match machine.architecture() {
                Architecture::Arm => outliner::show_link_register(&run),
                Architecture::AArch64 => {
                    machine.is_at_o3() && extensions::show_zero_extensions(&run)
                }
            };
    });
    changed
}

impl<'a> Run<'a> {
    /// Runs work that edits nothing, so that a panic in it costs only the optimisation.
    pub fn planning<T>(&self, plan: impl FnOnce() -> T) -> Option<T> {
        guard::planning(self.pass, self.machine.ir, &self.settings, plan)
    }

    /// The function, without what merging branch arms may have made untrue, so that neither a planner nor
    /// a checker builds on that. Addresses go from LLVM's code too, and the flag says whether any did.
    pub fn describe_without_doubts(&self, stage: Stage) -> Option<(Function<'a>, bool)> {
        let mut function =
            self.planning(|| Function::new(self.machine.target(), self.machine, stage))?;
        if stage != Stage::Final {
            return Some((function, false));
        }
        let marked = self.machine.marked_blocks();
        let doubts = self.planning(|| Doubts::of(&function, &marked))?;
        function.doubts = doubts.restrictions;
        let may_be_volatile = !doubts.memory.is_empty() && self.machine.has_volatile_access();
        for &(block, inst, memory) in &doubts.memory {
            self.machine.forget_address(inst, memory, may_be_volatile);
            function.forget(block);
        }
        for &(block, inst) in &doubts.may_be_spills {
            self.machine.drop_memory_operands(inst);
            function.forget(block);
        }
        let has_forgotten = !doubts.memory.is_empty() || !doubts.may_be_spills.is_empty();
        Some((function, has_forgotten))
    }

    pub fn may_rewrite(&self) -> bool {
        self.settings.limit.is_none()
            || tally::may_rewrite(self.pass, &self.machine.ir.name(), &self.settings)
    }

    pub fn count(&self, kind: &str, count: usize) {
        if self.settings.stats {
            tally::count(
                self.pass,
                &self.machine.ir.name(),
                &self.settings,
                kind,
                count,
            );
        }
    }

    /// The checker could not prove a plan, so it is dropped.
    pub fn refuse(&self, reason: &str) {
        let problem = format!("the checker refused a plan: {reason}");
        self.count("refused", 1);
        if self.settings.strict {
            self.fail(&problem);
        } else if self.machine.wants_remarks() {
            self.machine.remark(None, false, "Refused", &problem);
        }
    }

    /// A check after the edits compares with a description from before them.
    pub fn describe_all_if_strict(&self, function: &Function) {
        if self.settings.strict {
            function
                .block_ids()
                .for_each(|block| _ = function.block(block));
        }
    }

    /// The checker proves a plan, but the shim applies it. This looks at the result.
    pub fn check_edit_if_strict(&self, check: impl FnOnce() -> Result<(), String>) {
        if let Some(Err(reason)) = self.settings.strict.then(check) {
            self.fail(&format!("the edited code is wrong: {reason}"));
        }
    }

    /// Whether a block now holds these instructions.
    pub fn compare_block<'i>(
        &self,
        block: BlockId,
        planned: impl Iterator<Item = &'i Inst>,
    ) -> Result<(), String> {
        let essence = |inst: &Inst| {
            let operands = inst.operands.iter().map(|operand| match operand {
                Operand::Reg(register) => Err((register.reg, register.is_def())),
                other => Ok(*other),
            });
            (inst.opcode, operands.collect::<Vec<_>>())
        };
        let actual = self.machine.describe(block).insts;
        match actual.iter().map(essence).eq(planned.map(essence)) {
            true => Ok(()),
            false => Err(format!("block {} is not as planned", block.0)),
        }
    }

    pub fn fail(&self, problem: &str) {
        self.machine
            .ir
            .error(&guard::complaint(self.pass, self.machine.ir, problem));
    }
}
