//! Finds instructions whose result is already in a register, or in its spill slot, on every path.

use super::values::{Held, Outcome, Values};
use crate::analysis::liveness::{Live, Liveness};
use crate::machine::{
    Bank, BlockId, Function, Inst, InstFlags, Loc, Op, Operand, Place, Reg, RegFlags, RegOperand,
    RegSet, Touch, View, Width,
};
use crate::target::behaviour::{Behaviour, Branch, Comparison, Spill};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// How far ahead the readers of a result are sought, to give them another register.
const READER_DISTANCE: usize = 24;

/// An instruction that need not run.
#[derive(Clone, Debug)]
pub struct Removal {
    pub block: BlockId,
    pub position: usize,
    /// An earlier instruction that only begins its result, as `adrp` or `movw` does, and goes with it.
    pub feeder: Option<usize>,
    /// Where its result is, and how much of it. `None` if it has no result but flags or a spill slot.
    pub holder: Option<(Loc, Width)>,
    /// Whether the flags are as it would set them. If not, nothing reads those that it sets.
    pub flags_are_set: bool,
    /// A shorter move from the holder, if one takes its place.
    pub replacement: Option<Inst>,
    /// The later instructions of the block that read the holder instead, each with its position.
    pub readers: Vec<(usize, Inst)>,
}

/// Each removal counts on those before it.
pub fn removals(function: &Function, liveness: &Liveness, withheld: RegSet) -> Vec<Removal> {
    let mut at_end: Vec<Option<End>> = vec![None; function.outline.blocks.len()];
    let mut found = Vec::new();
    for block in function.reverse_postorder() {
        let mut values = on_entry(
            function,
            block,
            &mut at_end,
            liveness.live_in(block).registers(),
        );
        let mut scan = Scan {
            function,
            liveness,
            withheld,
            block,
            insts: &function.block(block).insts,
            changed: BTreeMap::new(),
            live_after: OnceCell::new(),
        };
        let first = found.len();
        scan.run(&mut values, &mut found);
        let takers = function.successors(block).len();
        at_end[block.index()] = (takers > 0).then(|| End {
            values,
            equality: scan.equality_on_edge(&found[first..]),
            takers,
        });
    }
    found
}

/// What is known where a block ends.
#[derive(Clone)]
struct End {
    values: Box<Values>,
    /// The successor on the way to which a test has found equality, and that test.
    equality: Option<(BlockId, Comparison)>,
    /// How many successors have yet to begin with it. The last needs no copy.
    takers: usize,
}

/// Nothing is known where a loop begins, since its body has not been seen.
fn on_entry(
    function: &Function,
    block: BlockId,
    at_end: &mut [Option<End>],
    live: RegSet,
) -> Box<Values> {
    let earlier = function.predecessors(block);
    let is_sealed = block == BlockId::ENTRY || function.outline_of(block).is_entered_indirectly;
    let is_known = !is_sealed && earlier.iter().all(|from| at_end[from.index()].is_some());
    let along = |from: &BlockId| {
        let end = at_end[from.index()].as_mut()?;
        let equality = end.equality.filter(|(arm, _)| *arm == block);
        end.takers -= 1;
        let mut values = match end.takers {
            0 => at_end[from.index()].take()?.values,
            _ => end.values.clone(),
        };
        equality.inspect(|(_, test)| values.assume(*test));
        Some(values)
    };
    let joined = earlier
        .iter()
        .filter_map(along)
        .reduce(|mut values, other| {
            values.join(block, &other);
            values
        });
    match joined.filter(|_| is_known) {
        Some(mut values) => {
            values.enter(block, live);
            values
        }
        None => Box::new(Values::unknown(block, live)),
    }
}

struct Scan<'a> {
    function: &'a Function<'a>,
    liveness: &'a Liveness,
    withheld: RegSet,
    block: BlockId,
    insts: &'a [Inst],
    /// By position: the readers that earlier removals have changed.
    changed: BTreeMap<usize, Inst>,
    /// Computed when the block's first candidate is found.
    live_after: OnceCell<Vec<Live>>,
}

impl Scan<'_> {
    fn inst(&self, position: usize) -> &Inst {
        self.changed.get(&position).unwrap_or(&self.insts[position])
    }

    fn live_after(&self, position: usize) -> &Live {
        let compute = || self.liveness.after_each(self.function, self.block);
        &self.live_after.get_or_init(compute)[position]
    }

    fn run(&mut self, values: &mut Values, found: &mut Vec<Removal>) {
        let function = self.function;
        // By register: the instruction that began its value and that nothing has read yet, and what was there.
        let mut begun: Vec<(Loc, usize, Held)> = Vec::new();
        for position in 0..self.insts.len() {
            let inst = self.inst(position);
            let behaviour = function.behaviour(inst);
            let outcome =
                behaviour.and_then(|behaviour| values.evaluate(function, inst, behaviour));
            let result = result_of(inst);
            let fed = begun
                .iter()
                .find(|(loc, ..)| {
                    Some(*loc) == result && inst.reads() == RegSet::of(*loc) && !inst.writes_flags()
                })
                .copied();
            if !begun.is_empty() {
                let touched = inst.reads() | inst.writes();
                begun.retain(|(loc, ..)| {
                    !touched.contains(*loc)
                        && !inst.is(InstFlags::CALL
                            | InstFlags::INLINE_ASM
                            | InstFlags::RETURN
                            | InstFlags::BRANCH)
                });
            }
            // The pair is judged by what the register held before both.
            let since = fed.map(|(loc, _, before)| (loc, values.exchange(loc, before)));
            let removal = behaviour.and_then(|behaviour| {
                self.consider(
                    values,
                    position,
                    fed.map(|(_, at, _)| at),
                    behaviour,
                    outcome.as_ref(),
                )
            });
            match &removal {
                None => {
                    since.inspect(|(loc, held)| _ = values.exchange(*loc, *held));
                    if let Some(result) = result.filter(|_| {
                        outcome.is_some()
                            && behaviour != Some(Behaviour::Load)
                            && inst.reads().is_empty()
                            && !inst.reads_flags()
                            && !inst.writes_flags()
                    }) {
                        begun.push((result, position, values.held(result)));
                    }
                    values.execute(function, inst, behaviour, outcome.as_ref());
                }
                Some(Removal {
                    replacement: Some(copy),
                    ..
                }) => {
                    let outcome = values.evaluate(function, copy, Behaviour::Computation);
                    values.execute(
                        function,
                        copy,
                        Some(Behaviour::Computation),
                        outcome.as_ref(),
                    );
                }
                Some(removal) => self.changed.extend(removal.readers.iter().cloned()),
            }
            if let Some((holder, _)) = removal.as_ref().and_then(|removal| removal.holder) {
                begun.retain(|(loc, ..)| *loc != holder);
            }
            found.extend(removal);
        }
    }

    /// It reads the code that the block's removals leave, whose test may be of another register.
    fn equality_on_edge(&self, removals: &[Removal]) -> Option<(BlockId, Comparison)> {
        let function = self.function;
        let fork = function.fork(self.block)?;
        let Branch::If {
            target,
            equal: Some(equal),
            zero_test,
        } = function.target.as_branch(self.inst(fork.position))?
        else {
            return None;
        };
        let arm = (fork.arms.into_iter()).find(|arm| (*arm == target) == equal)?;
        let test = zero_test.or_else(|| {
            let compared_at = (0..fork.position).rfind(|at| {
                self.inst(*at).writes_flags() && removals.iter().all(|gone| gone.position != *at)
            })?;
            let test = function.target.as_comparison(self.inst(compared_at))?;
            let is_kept = (compared_at..fork.position)
                .all(|at| !self.inst(at).writes().contains(test.register));
            is_kept.then_some(test)
        })?;
        Some((arm, test))
    }

    fn consider(
        &self,
        values: &Values,
        position: usize,
        feeder: Option<usize>,
        behaviour: Behaviour,
        outcome: Option<&Outcome>,
    ) -> Option<Removal> {
        let (function, inst) = (self.function, self.inst(position));
        let removal = Removal {
            block: self.block,
            position,
            feeder,
            holder: None,
            flags_are_set: false,
            replacement: None,
            readers: Vec::new(),
        };
        if behaviour == Behaviour::Store {
            return values
                .is_stored(Spill::of(function, inst)?)
                .then_some(removal);
        }
        let (outcome, result) = (outcome?, result_of(inst));
        let untouchable = function.outline.reserved | self.withheld;
        let holders = result
            .map(|result| (values.holders(outcome) & result.bank().registers()) - untouchable);
        // Where live flags widen instructions, a second comparison is the cheaper.
        let flags_are_set =
            values.has_flags_of(outcome) && !function.target.live_flags_cost_bytes();
        if holders.map_or(!flags_are_set, RegSet::is_empty) {
            return None;
        }
        // The platform may change a register that it reserves.
        if inst.defines().len() > 1
            || inst.defines().meets(untouchable)
            || inst.reads().meets(untouchable - function.stack_registers)
        {
            return None;
        }
        let live = self.live_after(position);
        if inst.writes_flags() && live.flags && !flags_are_set {
            return None;
        }
        let removal = Removal {
            flags_are_set: flags_are_set && live.flags,
            ..removal
        };
        let Some((result, holders)) = result.zip(holders) else {
            return Some(removal);
        };
        let sufficient = |loc: Loc| {
            Some((
                loc,
                values
                    .agreement(loc, outcome)
                    .filter(|width| live.fits(result, *width))?,
            ))
        };
        if let Some(holder) = sufficient(result) {
            return Some(Removal {
                holder: Some(holder),
                ..removal
            });
        }
        let options = holders.filter_map(sufficient).flat_map(|holder| {
            let removal = Removal {
                holder: Some(holder),
                ..removal.clone()
            };
            let forwarded = self
                .forward(position, result, holder.0)
                .map(|(readers, growth)| {
                    (
                        growth,
                        Removal {
                            readers,
                            ..removal.clone()
                        },
                    )
                });
            let copied = self.copy(position, result, holder.0).map(|copy| {
                (
                    function.target.size(&copy, live.flags) as i32,
                    Removal {
                        replacement: Some(copy),
                        ..removal
                    },
                )
            });
            [forwarded, copied]
        });
        let (cost, best) = options.flatten().min_by_key(|(cost, _)| *cost)?;
        let removed = feeder.into_iter().chain([position]).map(|at| {
            function
                .target
                .size(self.inst(at), self.live_after(at).flags)
        });
        (cost < removed.sum::<u32>() as i32).then_some(best)
    }

    /// Every reader of `result`, reading `holder` instead, and how many bytes they grow by.
    fn forward(
        &self,
        position: usize,
        result: Loc,
        holder: Loc,
    ) -> Option<(Vec<(usize, Inst)>, i32)> {
        let target = self.function.target;
        let (mut readers, mut growth) = (Vec::new(), 0);
        for at in (position + 1..self.insts.len()).take(READER_DISTANCE) {
            let (inst, live) = (self.inst(at), self.live_after(at));
            if inst.reads().contains(result) {
                let reader = self.with_source(inst, result, holder)?;
                growth +=
                    target.size(&reader, live.flags) as i32 - target.size(inst, live.flags) as i32;
                readers.push((at, reader));
            }
            if !live.registers().contains(result)
                || self.liveness.effects(self.block)[at]
                    .writes
                    .contains(result)
            {
                return (!readers.is_empty()).then_some((readers, growth));
            }
            if inst.writes().contains(holder) || inst.is(InstFlags::CALL | InstFlags::INLINE_ASM) {
                return None;
            }
        }
        None
    }

    fn with_source(&self, inst: &Inst, old: Loc, new: Loc) -> Option<Inst> {
        // What the target understands has no constraint but its operands' classes.
        let target = self.function.target;
        if target.behaviour(inst).is_none() && target.as_branch(inst).is_none()
            || inst.is(InstFlags::PSEUDO) && inst.reads().contains(new)
        {
            return None;
        }
        let mut changed = inst.clone();
        for (index, operand) in inst
            .registers()
            .filter(|(_, operand)| operand.reg.physical().contains(old))
        {
            let (Reg::One(_, view), Touch::Read(_)) = (operand.reg, inst.touch(operand)) else {
                continue;
            };
            let fits = operand.is_implicit()
                || target
                    .choices(inst, index, self.function.stage)?
                    .contains(new);
            if !fits || inst.ties(operand) {
                return None;
            }
            changed.operands[index] = Operand::Reg(RegOperand {
                reg: Reg::One(new, view),
                ..*operand
            });
        }
        let is_early = |operand: &RegOperand| operand.flags.contains(RegFlags::EARLY_CLOBBER);
        inst.registers()
            .all(|(_, operand)| !is_early(operand))
            .then_some(changed)
    }

    fn copy(&self, position: usize, result: Loc, holder: Loc) -> Option<Inst> {
        let function = self.function;
        let view = if self.live_after(position).fits(result, Width::UpTo4) {
            View::W
        } else {
            function.address_view
        };
        let copy = Op::Copy {
            to: Place::Reg(result),
            from: Place::Reg(holder),
            view,
        };
        (result.bank() == Bank::General && function.target.objection(function, &copy).is_none())
            .then(|| function.target.encode(&copy, self.inst(position).id))?
    }
}

fn result_of(inst: &Inst) -> Option<Loc> {
    match inst.operands.first()? {
        Operand::Reg(RegOperand {
            reg: Reg::One(loc, _),
            flags,
            ..
        }) if flags.contains(RegFlags::DEF) => Some(*loc),
        _ => None,
    }
}
