//! Proves that moving an instruction between blocks changes nothing on any path.
//!
//! Each path is written out in its old and its new order. Every instruction must get each register,
//! the flags and memory from the same writer, and whatever ends with another writer must be dead.

use super::features::uses_vectors;
use super::program::{Doubt, Part, Program};
use super::{DebugFix, require};
use crate::dedupe::{At, Layout, Step};
use crate::machine::{BlockId, Function, Inst, InstFlags, Loc, Object, Reg, RegSet};
use crate::target::behaviour::Behaviour;

/// On success, returns what keeps the debug information true.
pub fn check_step(
    function: &Function,
    layout: &Layout,
    step: &Step,
) -> Result<Vec<DebugFix>, Doubt> {
    require!(
        !function.outline.has_funclets && !function.outline.is_reentered,
        "control flow has edges that are not listed"
    );
    let restrictions = function.restrictions();
    require!(!restrictions.is_frozen, "the function must stay as it is");
    let mut proof = Proof {
        function,
        withheld: restrictions.withheld,
        program: Program::of(function),
        fixes: Vec::new(),
    };
    match *step {
        Step::Hoist { from, to } => {
            let moved = proof.movable(&from)?;
            let arms = proof.arms_below(to)?;
            require!(
                arms == from.map(|at| at.0) || arms == [from[1].0, from[0].0],
                "the blocks are not the branch's arms"
            );
            from.into_iter()
                .try_for_each(|at| proof.check_hoisted(moved, at, to))?;
        }
        Step::Sink { ref from, join } => {
            let moved = proof.movable(from)?;
            require!(
                join != BlockId::ENTRY && !function.outline_of(join).is_entered_indirectly,
                "the join has another way in"
            );
            let mut blocks: Vec<_> = from.iter().map(|at| at.0).collect();
            blocks.sort();
            require!(
                blocks.is_sorted_by(|a, b| a < b) && !blocks.contains(&join),
                "a block is listed twice"
            );
            let falls_in = layout
                .previous(join)
                .filter(|block| function.successors(*block).contains(&join));
            require!(
                falls_in.is_none_or(|block| blocks.contains(&block)),
                "another block would fall into the shared code"
            );
            for &(block, position) in from {
                let end = function
                    .straight_length(block)
                    .filter(|end| position < *end && function.successors(block) == [join]);
                let crossed = &function.block(block).insts
                    [position + 1..end.ok_or("a block may not go on to the join")?];
                proof.check_order(moved, crossed.iter().collect(), false, (join, 0))?;
                proof.hide(moved, block, position + 1..usize::MAX);
            }
        }
        Step::Bypass { block, to } => {
            let source = proof.only_way_into(block)?;
            let arms = function
                .fork(source)
                .ok_or("no branch leads to the block")?
                .arms;
            let other = arms[usize::from(arms[0] == block)];
            require!(
                function.straight_length(block) == Some(usize::from(to.is_some())),
                "the block does more"
            );
            require!(
                ![block, other].contains(&function.successors(block)[0]),
                "the branch would lead nowhere else"
            );
            if let Some(to) = to {
                let moved = proof.movable(&[(block, 0)])?;
                require!(
                    to.0 == source && proof.arms_below(to).is_ok(),
                    "the move does not go above the branch"
                );
                let cannot_fault = matches!(
                    function.behaviour(moved),
                    Some(Behaviour::Constant(_) | Behaviour::Computation)
                );
                require!(cannot_fault, "an access would run on another path");
                require!(
                    !uses_vectors(moved) || function.features().may_add_vector_code,
                    "vector code would run on a path that had none"
                );
                proof.check_hoisted(moved, (block, 0), to)?;
                // As if the other arm had begun with it, which it may if nothing reads the results.
                for loc in moved.defines() {
                    // The search also counts reads that LLVM knows to be of an undefined value.
                    let is_listed = function.outline_of(other).live_in.contains(loc);
                    let verdict = proof.program.require_dead(other, 0, Part::Register(loc));
                    verdict.map_err(|doubt| if is_listed { doubt } else { Doubt::Undecided })?;
                }
                if moved.writes_flags() {
                    proof.program.require_dead(other, 0, Part::Flags)?;
                }
            }
        }
    }
    Ok(proof.fixes)
}

struct Proof<'a> {
    function: &'a Function<'a>,
    withheld: RegSet,
    program: Program<'a>,
    fixes: Vec<DebugFix>,
}

impl<'a> Proof<'a> {
    /// The one instruction that stands at all these places.
    fn movable(&self, places: &[At]) -> Result<&'a Inst, Doubt> {
        let function = self.function;
        let inst_at = |(block, position): &At| {
            function
                .block(*block)
                .insts
                .get(*position)
                .ok_or("there is no such instruction")
        };
        let first = inst_at(places.first().ok_or("nothing moves")?)?;
        let name = function.isa.name(first.opcode);
        for place in places {
            let other = inst_at(place)?;
            require!(
                function.behaviour(other).is_some() && other.does_the_same_as(first),
                "{name} has no equal"
            );
        }
        require!(
            !first.writes().meets(function.outline.reserved),
            "{name} writes a reserved register"
        );
        require!(
            !(first.reads() | first.writes()).meets(self.withheld),
            "{name} uses a withheld register"
        );
        Ok(first)
    }

    fn only_way_into(&self, block: BlockId) -> Result<BlockId, Doubt> {
        let is_sealed =
            block != BlockId::ENTRY && !self.function.outline_of(block).is_entered_indirectly;
        match *self.function.predecessors(block) {
            [source] if is_sealed && source != block => Ok(source),
            _ => Err("a block has another way in".into()),
        }
    }

    fn arms_below(&self, (block, position): At) -> Result<[BlockId; 2], Doubt> {
        let fork = self
            .function
            .fork(block)
            .filter(|fork| position <= fork.position);
        Ok(fork.ok_or("the place is not above a branch")?.arms)
    }

    fn check_hoisted(
        &mut self,
        moved: &Inst,
        (arm, position): At,
        (block, place): At,
    ) -> Result<(), Doubt> {
        let function = self.function;
        self.only_way_into(arm)?;
        let crossed = function.block(block).insts[place..]
            .iter()
            .chain(&function.block(arm).insts[..position]);
        self.check_order(moved, crossed.collect(), true, (arm, position + 1))?;
        self.hide(moved, block, place + 1..usize::MAX);
        self.hide(moved, arm, 0..position + 1);
        Ok(())
    }

    /// `moved` goes from one end of `crossed` to the other. The code goes on at `then`.
    fn check_order(
        &self,
        moved: &Inst,
        crossed: Vec<&Inst>,
        goes_up: bool,
        then: At,
    ) -> Result<(), Doubt> {
        let function = self.function;
        let leaves = InstFlags::CALL | InstFlags::RETURN | InstFlags::INLINE_ASM | InstFlags::LABEL;
        for inst in &crossed {
            let is_seen_from_outside = inst.is(leaves)
                || inst.is_frame_code()
                || inst.is(InstFlags::TERMINATOR) && function.target.as_branch(inst).is_none();
            require!(
                !is_seen_from_outside,
                "it would cross {}",
                function.isa.name(inst.opcode)
            );
        }
        let others = || crossed.iter().copied().zip(2..);
        let first = Writers::after(function, [(moved, 1)].into_iter().chain(others()));
        let last = Writers::after(function, others().chain([(moved, 1)]));
        let name = function.isa.name(moved.opcode);
        require!(
            first.seen == last.seen,
            "{name} would {} what it depends on",
            if goes_up { "rise above" } else { "sink below" }
        );
        require!(
            first.latest[..FLAGS] == last.latest[..FLAGS],
            "{name} and another would write in another order"
        );
        match first.latest[FLAGS] == last.latest[FLAGS] {
            true => Ok(()),
            false => self.program.require_dead(then.0, then.1, Part::Flags),
        }
    }

    /// Debug instructions at these positions no longer find what they did in the results' registers.
    fn hide(&mut self, moved: &Inst, block: BlockId, positions: std::ops::Range<usize>) {
        let uses = self.function.block(block).debug_uses.iter();
        let stale = uses.filter(|debug| {
            positions.contains(&debug.position) && debug.reg.physical().meets(moved.defines())
        });
        self.fixes.extend(stale.map(|debug| DebugFix {
            inst: debug.inst,
            operand: debug.operand,
            reg: Reg::Other,
        }));
    }
}

const MEMORY: usize = Loc::PHYSICAL as usize;
const FLAGS: usize = MEMORY + 1;

/// Instructions are numbered from 1. What was written before them all has the writer 0.
struct Writers {
    /// By register, then for memory and the flags.
    latest: [usize; FLAGS + 1],
    /// Each reader, what it reads and who wrote that. Sorted.
    seen: Vec<(usize, usize, usize)>,
}

impl Writers {
    fn after<'a>(function: &Function, code: impl Iterator<Item = (&'a Inst, usize)>) -> Writers {
        let mut writers = Writers {
            latest: [0; _],
            seen: Vec::new(),
        };
        for (inst, number) in code {
            let is_literal = matches!(&inst.memory[..], [only] if only.object == Object::Constant)
                || function.behaviour(inst) == Some(Behaviour::Computation);
            let has_effects = inst.is_ordered() && function.target.as_branch(inst).is_none();
            // What may be touched depends on the stack pointer.
            let changes_memory =
                inst.is(InstFlags::STORES) || has_effects || inst.writes().contains(Loc::SP);
            let others = [
                (inst.is(InstFlags::LOADS) && !is_literal).then_some(MEMORY),
                changes_memory.then_some(MEMORY),
                inst.reads_flags().then_some(FLAGS),
            ];
            for place in inst
                .reads()
                .map(Loc::index)
                .chain(others.into_iter().flatten())
            {
                writers.seen.push((number, place, writers.latest[place]));
            }
            let others = [
                changes_memory.then_some(MEMORY),
                inst.writes_flags().then_some(FLAGS),
            ];
            for place in inst
                .writes()
                .map(Loc::index)
                .chain(others.into_iter().flatten())
            {
                writers.latest[place] = number;
            }
        }
        writers.seen.sort_unstable();
        writers
    }
}
