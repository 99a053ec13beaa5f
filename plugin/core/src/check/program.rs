//! A function under edit, and a search for what it still reads.

use crate::machine::{BlockId, Function, Inst, InstFlags, Loc, Reg, RegFlags, Touch, Width};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions one search looks at.
pub const SEARCH_LIMIT: usize = 4000;

/// Why a rewrite is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Refused(super::Refusal),
    /// The proof ran out of time, or knows less than LLVM. That is no fault of the planner's.
    Undecided,
}

impl<Text: Into<String>> From<Text> for Doubt {
    fn from(reason: Text) -> Doubt {
        Doubt::Refused(reason.into())
    }
}

/// What may or may not be read again.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Register(Loc),
    /// The bytes of a register above a width.
    Above(Loc, Width),
    Flags,
}

pub struct Program<'a> {
    pub function: &'a Function<'a>,
    /// By block and position. `None` is an instruction that is erased.
    pub edits: FxHashMap<(BlockId, usize), Option<Inst>>,
}

impl<'a> Program<'a> {
    pub fn of(function: &'a Function<'a>) -> Self {
        Program {
            function,
            edits: FxHashMap::default(),
        }
    }

    pub fn length(&self, block: BlockId) -> usize {
        self.function.block(block).insts.len()
    }

    pub fn inst(&self, block: BlockId, position: usize) -> Option<&Inst> {
        match self.edits.get(&(block, position)) {
            Some(edited) => edited.as_ref(),
            None => self.function.block(block).insts.get(position),
        }
    }

    /// Follows every path from just before an instruction, until it overwrites `part`.
    pub fn require_dead(&self, block: BlockId, position: usize, part: Part) -> Result<(), Doubt> {
        let function = self.function;
        let (named, harmless) = match part {
            Part::Above(_, Width::All) => return Ok(()),
            Part::Above(loc, width) => (Some(loc), Some(width)),
            Part::Register(loc) => (Some(loc), None),
            Part::Flags => (None, None),
        };
        let names = |reg: Reg| named.map_or(reg == Reg::Flags, |loc| reg.physical().contains(loc));
        let is_callers =
            named.is_some_and(|loc| loc == Loc::LR || function.outline.callee_saved.contains(loc));
        let (mut pending, mut seen, mut budget) =
            (vec![(block, position)], FxHashSet::default(), SEARCH_LIMIT);
        'paths: while let Some((block, start)) = pending.pop() {
            let mut go_to = |next: BlockId| pending.extend(seen.insert(next).then_some((next, 0)));
            for position in start..self.length(block) {
                budget = budget.checked_sub(1).ok_or(Doubt::Undecided)?;
                let Some(inst) = self.inst(block, position) else {
                    continue;
                };
                let mut is_overwritten = named.map_or(inst.preserved().is_some(), |loc| {
                    inst.clobbers().contains(loc)
                });
                for (_, operand) in inst.registers().filter(|(_, operand)| names(operand.reg)) {
                    match (inst.touch(operand), named) {
                        (_, None) if operand.flags.contains(RegFlags::HIDDEN) => {}
                        (Touch::Read(width), _) if Some(width) > harmless => {
                            return Err(format!(
                                "{} still reads {part:?}",
                                function.isa.name(inst.opcode)
                            )
                            .into());
                        }
                        (Touch::Write, _) => is_overwritten = true,
                        (Touch::MayWrite, None) => is_overwritten = true,
                        _ => {}
                    }
                }
                if is_overwritten {
                    continue 'paths;
                }
                // A return that pops the program counter has no use for the link register.
                if is_callers && inst.is(InstFlags::RETURN) {
                    return Err(Doubt::Undecided);
                }
                function.exits_within(block, position).for_each(&mut go_to);
            }
            function.successors(block).iter().copied().for_each(go_to);
        }
        Ok(())
    }
}
