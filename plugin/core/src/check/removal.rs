//! Proves that instructions need not run, one after another, each in the code that the last one left.

use super::equality::{Term, are_equal};
use super::operands::check_renamed_operands;
use super::program::{Doubt, Part, Program};
use super::{DebugFix, require};
use crate::dedupe::Removal;
use crate::machine::{DebugUse, Function, Inst, InstFlags, Loc, Reg, RegSet, Width};
use crate::target::Restrictions;
use crate::target::behaviour::{Behaviour, Spill};

pub struct RemovalChecker<'a> {
    program: Program<'a>,
    restrictions: Restrictions,
}

impl<'a> RemovalChecker<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        RemovalChecker {
            program: Program::of(function),
            restrictions: function.restrictions(),
        }
    }

    /// What is proved counts as done. Returns what keeps the debug information true.
    pub fn check(&mut self, removal: &Removal) -> Result<Vec<DebugFix>, Doubt> {
        let positions = removal
            .feeder
            .into_iter()
            .chain([removal.position])
            .chain(removal.readers.iter().map(|reader| reader.0));
        let places = positions.map(|position| (removal.block, position));
        let before: Vec<_> = places
            .map(|place| (place, self.program.edits.get(&place).cloned()))
            .collect();
        self.carry_out(removal).inspect_err(|_| {
            for (place, edit) in before {
                self.program.edits.remove(&place);
                self.program.edits.extend(edit.map(|edit| (place, edit)));
            }
        })
    }

    fn carry_out(&mut self, removal: &Removal) -> Result<Vec<DebugFix>, Doubt> {
        let (function, block) = (self.program.function, removal.block);
        require!(
            !function.outline.has_funclets && !function.outline.is_reentered,
            "control flow has edges that are not listed"
        );
        require!(
            !self.restrictions.is_frozen,
            "the function must stay as it is"
        );
        let inst = self
            .program
            .inst(block, removal.position)
            .ok_or("there is no such instruction")?
            .clone();
        // While the feeder is there, it hides the last round's result from `inst` in a loop.
        self.check_upper_bytes(removal, &inst)?;
        let feeder = removal
            .feeder
            .map(|position| self.take_feeder(removal, position, &inst))
            .transpose()?;
        let Some(result) = self.check_results(removal, &inst, feeder.as_ref())? else {
            require!(
                removal.readers.is_empty() && removal.replacement.is_none(),
                "there is no result to pass on"
            );
            self.program.edits.insert((block, removal.position), None);
            return Ok(Vec::new());
        };
        let holder = removal.holder.ok_or("a result is nowhere")?.0;
        let is_forwarded = holder != result && removal.replacement.is_none();
        require!(
            is_forwarded || removal.readers.is_empty(),
            "readers change for no reason"
        );
        self.check_readers(removal, result, holder)?;
        let readers = removal
            .readers
            .iter()
            .map(|(position, reader)| ((block, *position), Some(reader.clone())));
        self.program
            .edits
            .extend(readers.chain([((block, removal.position), removal.replacement.clone())]));
        if !is_forwarded {
            return Ok(Vec::new());
        }
        self.program
            .require_dead(block, removal.position, Part::Register(result))?;
        Ok(self.debug_fixes(removal, result, holder))
    }

    /// Nothing reads more of the result than the holder has, or than the replacement copies.
    fn check_upper_bytes(&self, removal: &Removal, inst: &Inst) -> Result<(), Doubt> {
        let Some((result, (holder, mut width))) = inst.defines().lowest().zip(removal.holder)
        else {
            return Ok(());
        };
        if let Some(replacement) = &removal.replacement {
            let found = (self.program.function.target.as_move(replacement))
                .filter(|found| (found.to, found.from) == (result, holder))
                .ok_or("the replacement is no move from the holder")?;
            let function = self.program.function;
            let op = function.target.decode(replacement);
            if let Some(objection) = op.and_then(|op| function.target.objection(function, &op)) {
                return Err(objection.into());
            }
            width = width.min(found.width);
        }
        let above = Part::Above(result, width);
        self.program
            .require_dead(removal.block, removal.position + 1, above)
    }

    /// Erases an instruction that could as well stand right before `fed`, which overwrites its result.
    fn take_feeder(
        &mut self,
        removal: &Removal,
        position: usize,
        fed: &Inst,
    ) -> Result<Inst, Doubt> {
        let (program, block) = (&self.program, removal.block);
        let feeder = program
            .inst(block, position)
            .filter(|_| position < removal.position)
            .ok_or("there is no such feeder")?
            .clone();
        let is_standalone = matches!(
            program.function.behaviour(&feeder),
            Some(Behaviour::Constant(_) | Behaviour::Computation)
        ) && feeder.reads().is_empty()
            && !feeder.reads_flags()
            && !feeder.writes_flags();
        require!(
            is_standalone && feeder.defines() == fed.defines() && !fed.writes_flags(),
            "the feeder does more"
        );
        for between in (position + 1..removal.position).filter_map(|at| program.inst(block, at)) {
            let may_leave = between.is(InstFlags::CALL
                | InstFlags::INLINE_ASM
                | InstFlags::RETURN
                | InstFlags::BRANCH);
            require!(
                !may_leave && !(between.reads() | between.writes()).meets(fed.defines()),
                "the feeder has another reader"
            );
        }
        self.program.edits.insert((block, position), None);
        Ok(feeder)
    }

    /// All that the instruction writes is in place, or is never read. Returns the register that it writes.
    fn check_results(
        &self,
        removal: &Removal,
        inst: &Inst,
        feeder: Option<&Inst>,
    ) -> Result<Option<Loc>, Doubt> {
        let (
            program,
            &Removal {
                block, position, ..
            },
        ) = (&self.program, removal);
        let function = program.function;
        let name = function.isa.name(inst.opcode);
        let require_equal = |place: Term, value: Term, width| {
            let holds = are_equal(program, block, position, [place.clone(), value], width)?;
            require!(holds, "{place:?} may not hold the result of {name}");
            Ok::<_, Doubt>(())
        };
        let behaviour = function
            .target
            .behaviour(inst)
            .ok_or_else(|| format!("{name} is not understood"))?;
        let untouchable = function.outline.reserved | self.restrictions.withheld;
        require!(
            !(inst.defines() | (inst.reads() - function.stack_registers)).meets(untouchable),
            "{name} uses a reserved register"
        );
        if behaviour == Behaviour::Store {
            let spill = Spill::of(function, inst).ok_or("a store is no spill")?;
            require_equal(
                Term::Slot(spill.slot, spill.width),
                Term::Register(spill.register),
                spill.width,
            )?;
        }
        if inst.writes_flags() && removal.flags_are_set {
            require_equal(
                Term::Flags,
                Term::flags_of(program, inst).ok_or("flags are not understood")?,
                Width::All,
            )?;
        } else if inst.writes_flags() {
            program.require_dead(block, position + 1, Part::Flags)?;
        }
        let Some(result) = inst.defines().lowest() else {
            return Ok(None);
        };
        let (mut value, known) = Term::result_of(program, inst)
            .filter(|_| inst.defines().len() == 1)
            .ok_or("a result is not understood")?;
        feeder
            .map_or(Some(()), |feeder| value.undo(known, program, feeder))
            .ok_or("the feeder is not understood")?;
        let (holder, width) = removal.holder.ok_or("a result is nowhere")?;
        require!(
            width <= known && holder.bank() == result.bank() && !untouchable.contains(holder),
            "{holder:?} cannot stand for {result:?}"
        );
        require_equal(Term::Register(holder), value, width)?;
        Ok(Some(result))
    }

    /// Each reader differs only by reading `holder` for `result`, while neither has been written.
    fn check_readers(&self, removal: &Removal, result: Loc, holder: Loc) -> Result<(), Doubt> {
        let (program, block) = (&self.program, removal.block);
        let mut checked = removal.position;
        for (position, new) in &removal.readers {
            require!(*position > checked, "the readers are out of order");
            for between in (checked.max(removal.position + 1)..*position)
                .filter_map(|at| program.inst(block, at))
            {
                let is_disturbed = between
                    .writes()
                    .meets(RegSet::of(result) | RegSet::of(holder))
                    || between.is(InstFlags::CALL);
                require!(
                    !is_disturbed,
                    "{holder:?} and {result:?} may differ at a reader"
                );
            }
            checked = *position;
            let old = program
                .inst(block, *position)
                .ok_or("there is no such reader")?;
            check_renamed_operands(program.function, self.restrictions.withheld, old, new)?;
            for ((_, was), (_, is)) in old
                .registers()
                .zip(new.registers())
                .filter(|(was, is)| was != is)
            {
                let is_forwarded = !was.is_def()
                    && was.reg.physical().contains(result)
                    && is.reg.physical().contains(holder);
                require!(is_forwarded, "a reader changes another register");
            }
        }
        Ok(())
    }

    fn debug_fixes(&self, removal: &Removal, result: Loc, holder: Loc) -> Vec<DebugFix> {
        let (program, block) = (&self.program, removal.block);
        let next_write = |loc| {
            let writes = |at: &usize| {
                program
                    .inst(block, *at)
                    .is_some_and(|inst| inst.writes().contains(loc))
            };
            (removal.position + 1..program.length(block))
                .find(writes)
                .unwrap_or(usize::MAX)
        };
        let uses = program.function.block(block).debug_uses.iter();
        let stale = uses.filter(|debug| {
            debug.position > removal.position
                && debug.reg.physical().contains(result)
                && debug.position <= next_write(result)
        });
        let fix = |debug: &DebugUse| match debug.reg {
            Reg::One(_, view) if debug.position <= next_write(holder) => Reg::One(holder, view),
            _ => Reg::Other,
        };
        stale
            .map(|debug| DebugFix {
                inst: debug.inst,
                operand: debug.operand,
                reg: fix(debug),
            })
            .collect()
    }
}
