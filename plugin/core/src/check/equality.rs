//! Proves that two terms are equal at a point, by going back along every path that leads there.
//!
//! Each instruction on the way replaces what it writes with what it computes. A path is done when
//! both sides are the same term, and lost when one depends on something opaque.

use super::program::{Doubt, Program, SEARCH_LIMIT};
use crate::machine::{Bank, BlockId, Inst, InstFlags, Loc, Opcode, Operand, Reg, View, Width};
use crate::target::behaviour::{Behaviour, Branch, Comparison, Spill};
use rustc_hash::FxHashMap;

/// What the recursion and each block's bookkeeping cost, in instructions.
const BLOCK_COST: usize = 16;
const TERM_LIMIT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Register(Loc),
    Flags,
    Memory,
    /// So many bytes of a spill slot.
    Slot(u32, Width),
    Constant(u64),
    /// An operand that is no register, or the zero register.
    Literal(Operand),
    /// An instruction's first result under its view, or else its flags. Each input counts so far up.
    Result(Opcode, Option<View>, Vec<(Term, Width)>),
}

impl Term {
    /// What an instruction leaves in its first operand, and how much of that register this describes.
    pub fn result_of(program: &Program, inst: &Inst) -> Option<(Term, Width)> {
        let function = program.function;
        function.behaviour(inst)?;
        if let Some(found) = function.target.as_move(inst) {
            return Some((Term::Register(found.from), found.width));
        }
        let Operand::Reg(first) = inst.operands.first()? else {
            return None;
        };
        match (
            function.behaviour(inst)?,
            first.reg,
            Spill::of(function, inst),
        ) {
            (Behaviour::Store, ..) => None,
            (Behaviour::Constant(value), ..) => Some((Term::Constant(value), Width::All)),
            (Behaviour::Load, _, Some(reload)) => {
                Some((Term::Slot(reload.slot, reload.width), reload.width))
            }
            (behaviour, Reg::One(_, view), _) if first.is_def() => {
                Some((Term::applied(inst, behaviour, Some(view))?, Width::All))
            }
            _ => None,
        }
    }

    pub fn flags_of(program: &Program, inst: &Inst) -> Option<Term> {
        Term::applied(inst, program.function.behaviour(inst)?, None)
    }

    fn applied(inst: &Inst, behaviour: Behaviour, view: Option<View>) -> Option<Term> {
        let mut inputs =
            Vec::from_iter((behaviour == Behaviour::Load).then_some((Term::Memory, Width::All)));
        for operand in &inst.operands {
            inputs.push(match operand {
                Operand::Reg(named)
                    if named.is_def() || named.reg == Reg::None || inst.echoes(named) =>
                {
                    continue;
                }
                Operand::Reg(named) => match named.reg {
                    Reg::One(loc, _) => (Term::Register(loc), Width::of(named.reg)),
                    Reg::Flags => (Term::Flags, Width::All),
                    Reg::Zero(_) => (Term::Constant(0), Width::All),
                    _ => return None,
                },
                other => (Term::Literal(*other), Width::All),
            });
        }
        Some(Term::Result(inst.opcode, view, inputs))
    }

    fn size(&self) -> usize {
        match self {
            Term::Result(.., inputs) => {
                1 + inputs.iter().map(|(input, _)| input.size()).sum::<usize>()
            }
            _ => 1,
        }
    }

    /// Restates the term's low bytes for the moment before `inst`. Fails if they cannot be told.
    pub fn undo(&mut self, width: Width, program: &Program, inst: &Inst) -> Option<()> {
        let function = program.function;
        let behaviour = || function.behaviour(inst);
        match *self {
            Term::Register(loc) if inst.writes().contains(loc) => {
                let is_first = matches!(inst.operands[0], Operand::Reg(first) if first.is_def() && first.reg.physical().contains(loc));
                *self = Term::result_of(program, inst)
                    .filter(|(_, known)| is_first && *known >= width)?
                    .0;
            }
            Term::Register(loc)
                if loc.bank() == Bank::Vector
                    && width > Width::UpTo8
                    && inst.preserved().is_some() =>
            {
                return None;
            }
            Term::Flags if inst.writes_flags() => *self = Term::flags_of(program, inst)?,
            Term::Memory if inst.is(InstFlags::STORES) => return None,
            Term::Memory
                if inst.is_ordered()
                    && behaviour().is_none()
                    && (!inst.is(InstFlags::META)
                        || inst.is(InstFlags::LABEL | InstFlags::SIDE_EFFECTS)) =>
            {
                return None;
            }
            Term::Slot(slot, size) if Spill::may_be_overwritten(slot, inst) => {
                let spill = Spill::of(function, inst)
                    .filter(|spill| behaviour() == Some(Behaviour::Store) && spill.width == size)?;
                *self = Term::Register(spill.register);
            }
            Term::Result(.., ref mut inputs) => inputs
                .iter_mut()
                .try_for_each(|(input, width)| input.undo(*width, program, inst))?,
            _ => {}
        }
        Some(())
    }
}

/// The low bytes of both terms are the same.
#[derive(Clone, Debug, PartialEq)]
struct Goal {
    sides: [Term; 2],
    width: Width,
    /// The path goes on along a branch's edge on which the flags, as they are here, say "equal".
    flags_say_equal: bool,
}

struct Prover<'a> {
    program: &'a Program<'a>,
    budget: usize,
    /// The goals that were tried at the start of each block. One that is under way counts as lost.
    tried: FxHashMap<BlockId, Vec<(Goal, bool)>>,
}

/// Whether the terms are equal just before an instruction.
pub fn are_equal(
    program: &Program,
    block: BlockId,
    position: usize,
    sides: [Term; 2],
    width: Width,
) -> Result<bool, Doubt> {
    let mut prover = Prover {
        program,
        budget: SEARCH_LIMIT,
        tried: FxHashMap::default(),
    };
    prover.prove(
        block,
        position,
        Goal {
            sides,
            width,
            flags_say_equal: false,
        },
    )
}

impl Prover<'_> {
    fn spend(&mut self, cost: usize) -> Result<(), Doubt> {
        self.budget = self.budget.checked_sub(cost).ok_or(Doubt::Undecided)?;
        Ok(())
    }

    fn prove(
        &mut self,
        block: BlockId,
        mut position: usize,
        mut goal: Goal,
    ) -> Result<bool, Doubt> {
        let program = self.program;
        loop {
            match &goal.sides {
                [a, b] if a == b => return Ok(true),
                [Term::Constant(a), Term::Constant(b)] => {
                    return Ok(goal.width == Width::UpTo4 && *a as u32 == *b as u32);
                }
                [
                    Term::Result(a, a_view, a_inputs),
                    Term::Result(b, b_view, b_inputs),
                ] => {
                    let mut holds = (a, a_view, a_inputs.len()) == (b, b_view, b_inputs.len());
                    for ((a, width), (b, other_width)) in a_inputs.iter().zip(b_inputs) {
                        let part = Goal {
                            sides: [a.clone(), b.clone()],
                            width: *width.max(other_width),
                            ..goal
                        };
                        holds = holds && self.prove(block, position, part)?;
                    }
                    return Ok(holds);
                }
                [a, b] if a.size() + b.size() > TERM_LIMIT => return Err(Doubt::Undecided),
                _ if position == 0 => return self.prove_on_entry(block, goal),
                _ => position -= 1,
            }
            self.spend(1)?;
            let Some(inst) = program
                .inst(block, position)
                .filter(|inst| !inst.relabels())
            else {
                continue;
            };
            if goal
                .sides
                .iter_mut()
                .any(|side| side.undo(goal.width, program, inst).is_none())
            {
                return Ok(false);
            }
            if goal.flags_say_equal && inst.writes_flags() {
                goal.flags_say_equal = false;
                if self.prove_from(
                    program.function.target.as_comparison(inst),
                    block,
                    position,
                    &goal,
                )? {
                    return Ok(true);
                }
            }
        }
    }

    /// Tries the goal with a constant for the register that a test found equal to it.
    fn prove_from(
        &mut self,
        test: Option<Comparison>,
        block: BlockId,
        position: usize,
        goal: &Goal,
    ) -> Result<bool, Doubt> {
        let Some(test) = test.filter(|test| test.width >= goal.width) else {
            return Ok(false);
        };
        let Some(side) = goal
            .sides
            .iter()
            .position(|side| *side == Term::Register(test.register))
        else {
            return Ok(false);
        };
        let mut goal = goal.clone();
        goal.sides[side] = Term::Constant(test.constant);
        self.prove(block, position, goal)
    }

    fn prove_on_entry(&mut self, block: BlockId, goal: Goal) -> Result<bool, Doubt> {
        let function = self.program.function;
        let earlier = function.predecessors(block);
        if block == BlockId::ENTRY
            || earlier.is_empty()
            || function.outline_of(block).is_entered_indirectly
        {
            return Ok(false);
        }
        let tried = self.tried.entry(block).or_default();
        if let Some((_, holds)) = tried.iter().find(|(known, _)| *known == goal) {
            return Ok(*holds);
        }
        let number = tried.len();
        tried.push((goal.clone(), false));
        for &from in earlier {
            self.spend(BLOCK_COST)?;
            let (mut goal, end) = (goal.clone(), self.program.length(from));
            let fork = function.fork(from).and_then(|fork| {
                function
                    .target
                    .as_branch(self.program.inst(from, fork.position)?)
            });
            if let Some(Branch::If {
                target,
                equal,
                zero_test,
            }) = fork
                && equal == Some(target == block)
            {
                goal.flags_say_equal |= zero_test.is_none();
                if self.prove_from(zero_test, from, end, &goal)? {
                    continue;
                }
            }
            if !self.prove(from, end, goal)? {
                return Ok(false);
            }
        }
        self.tried.entry(block).or_default()[number].1 = true;
        Ok(true)
    }
}
