//! How far an instruction can move within its block, and to or from a neighbouring one.

use crate::analysis::liveness::Effect;
use crate::analysis::trace::are_flags_live_out;
use crate::machine::{
    BlockId, Function, Inst, InstFlags, Loc, RegFlags, RegOperand, RegSet, Touch,
};
use crate::target::behaviour::Behaviour;

/// How many instructions from a block's end are looked at.
const REACH: usize = 10;

/// An instruction's block and position.
pub type At = (BlockId, usize);

/// All that an instruction touches, or that a run of them does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub reads: RegSet,
    pub writes: RegSet,
    reads_flags: bool,
    writes_flags: bool,
    loads: bool,
    stores: bool,
}

impl Footprint {
    fn of(function: &Function, inst: &Inst) -> Footprint {
        let (reads, writes) = (inst.reads(), inst.writes());
        // Memory comes and goes with the stack pointer.
        let stores = inst.is(InstFlags::STORES) || inst.is_ordered() || writes.contains(Loc::SP);
        let loads =
            inst.is(InstFlags::LOADS) && function.behaviour(inst) != Some(Behaviour::Computation);
        Footprint {
            reads,
            writes,
            reads_flags: inst.reads_flags(),
            writes_flags: inst.writes_flags(),
            loads,
            stores,
        }
    }

    fn add(&mut self, other: &Footprint) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.reads_flags |= other.reads_flags;
        self.writes_flags |= other.writes_flags;
        self.loads |= other.loads;
        self.stores |= other.stores;
    }

    fn commutes_with(&self, other: &Footprint) -> bool {
        let disturbs = |a: &Footprint, b: &Footprint| {
            a.writes.meets(b.reads | b.writes)
                || a.writes_flags && (b.reads_flags || b.writes_flags)
                || a.stores && (b.loads || b.stores)
        };
        !disturbs(self, other) && !disturbs(other, self)
    }
}

/// Nothing moves across these.
fn is_wall(inst: &Inst) -> bool {
    inst.is(InstFlags::CALL
        | InstFlags::LABEL
        | InstFlags::INLINE_ASM
        | InstFlags::RETURN
        | InstFlags::ANNOTATED)
        || inst.is_frame_code()
}

/// An instruction that can leave its block.
#[derive(Clone, Copy, Debug)]
pub struct Movable<'a> {
    pub at: At,
    pub inst: &'a Inst,
    /// Without flags that it sets for nobody: it may stand wherever the flags are dead.
    pub footprint: Footprint,
    spoils_flags: bool,
    pub size: u32,
}

impl Movable<'_> {
    /// Whether the two do the same.
    pub fn equals(&self, other: &Movable) -> bool {
        self.spoils_flags == other.spoils_flags && self.inst.does_the_same_as(other.inst)
    }

    /// Its size at a place where the flags are live or not, if it can stand there.
    pub fn size_where(&self, function: &Function, flags_live: bool) -> Option<u32> {
        let sets_them = self.footprint.writes_flags;
        (!self.spoils_flags || !flags_live)
            .then(|| function.target.size(self.inst, flags_live || sets_them))
    }
}

/// Whether the flags are live before each instruction of a block, and at its end.
fn flags_live(function: &Function, block: BlockId) -> Vec<bool> {
    let insts = &function.block(block).insts;
    let mut live = vec![are_flags_live_out(function, block); insts.len() + 1];
    for (position, inst) in insts.iter().enumerate().rev() {
        let effect = Effect::of(inst);
        live[position] = effect.reads.flags || live[position + 1] && !effect.writes_flags;
    }
    live
}

/// Those at `positions` that can cross all that come before them in that list.
fn movable<'a>(
    function: &'a Function,
    withheld: RegSet,
    block: BlockId,
    positions: impl Iterator<Item = usize>,
) -> Vec<Movable<'a>> {
    let insts = &function.block(block).insts;
    let (mut found, mut crossed, mut flags) = (Vec::new(), Footprint::default(), None);
    for position in positions
        .take(REACH)
        .take_while(|position| !is_wall(&insts[*position]))
    {
        let inst = &insts[position];
        let own = Footprint::of(function, inst);
        let is_allowed = !own.writes.meets(function.outline.reserved)
            && !(own.reads | own.writes).meets(withheld);
        if is_allowed
            && function.behaviour(inst).is_some()
            && (Footprint {
                writes_flags: false,
                ..own
            })
            .commutes_with(&crossed)
        {
            let matters = own.writes_flags || function.target.live_flags_cost_bytes();
            let live_after =
                matters && flags.get_or_insert_with(|| flags_live(function, block))[position + 1];
            let footprint = Footprint {
                writes_flags: own.writes_flags && live_after,
                ..own
            };
            if footprint.commutes_with(&crossed) {
                let size = function.target.size(inst, live_after);
                found.push(Movable {
                    at: (block, position),
                    inst,
                    footprint,
                    spoils_flags: own.writes_flags && !live_after,
                    size,
                });
            }
        }
        crossed.add(&own);
    }
    found
}

/// Whether two runs of instructions have one in common within reach. Few do, and this is cheap.
pub fn overlap<'a>(
    one: impl Iterator<Item = &'a Inst>,
    other: impl Iterator<Item = &'a Inst> + Clone,
) -> bool {
    let is_open = |inst: &&Inst| !is_wall(inst);
    let others = other.take(REACH).take_while(is_open);
    let has_twin = |a: &Inst| others.clone().any(|b| a.does_the_same_as(b));
    one.take(REACH).take_while(is_open).any(has_twin)
}

/// The instructions that could be a block's first.
pub fn heads<'a>(function: &'a Function, withheld: RegSet, block: BlockId) -> Vec<Movable<'a>> {
    movable(
        function,
        withheld,
        block,
        0..function.block(block).insts.len(),
    )
}

/// Those that could be the last before `end`.
pub fn tails<'a>(
    function: &'a Function,
    withheld: RegSet,
    block: BlockId,
    end: usize,
) -> Vec<Movable<'a>> {
    movable(function, withheld, block, (0..end).rev())
}

/// Where an instruction from a successor can go in `block`, at or above its branch, and its size there.
/// It keeps clear of live flags if it can: cores fuse a comparison with its branch.
pub fn place_above(
    function: &Function,
    block: BlockId,
    branch: usize,
    moved: &Movable,
) -> Option<(usize, u32)> {
    let (insts, flags) = (&function.block(block).insts, flags_live(function, block));
    let crosses = |position: &usize| {
        !is_wall(&insts[*position]) && {
            let mut other = Footprint::of(function, &insts[*position]);
            // A branch has no effect of its own, whatever its flags say.
            other.stores &= *position < branch;
            moved.footprint.commutes_with(&other)
        }
    };
    // LLVM makes one instruction of a test for zero and its branch, if the register keeps its value.
    let parts_test_from_branch = |position: usize| {
        let setter = insts[..position].iter().rfind(|inst| inst.writes_flags());
        let test = setter.and_then(|inst| function.target.as_comparison(inst));
        let spoiled = moved.footprint.writes & function.target.compact_registers();
        flags[position]
            && test.is_some_and(|test| test.constant == 0 && spoiled.contains(test.register))
    };
    let reachable = (0..insts.len())
        .rev()
        .take(REACH)
        .take_while(crosses)
        .filter(|position| *position <= branch && !parts_test_from_branch(*position));
    let places = reachable
        .filter_map(|position| Some((position, moved.size_where(function, flags[position])?)));
    places.min_by_key(|&(position, size)| (size, flags[position]))
}

/// The registers that must be live into a block, and whether the flags must, by its successors' lists.
pub fn needed_by(function: &Function, block: BlockId) -> (RegSet, bool) {
    let mut live = function.live_out(block);
    let mut are_flags_live = are_flags_live_out(function, block);
    for (position, inst) in function.block(block).insts.iter().enumerate().rev() {
        for exit in function.exits_within(block, position) {
            live |= function.outline_of(exit).live_in;
        }
        let effect = Effect::of(inst);
        // A hidden operand may read a register that nothing has written.
        let declared = |(_, operand): &(_, &RegOperand)| {
            !operand.flags.contains(RegFlags::HIDDEN)
                && matches!(inst.touch(operand), Touch::Read(_))
        };
        let reads = inst.registers().filter(declared);
        live = reads.fold(live - effect.writes, |live, (_, read)| {
            live | read.reg.physical()
        });
        are_flags_live = effect.reads.flags || are_flags_live && !effect.writes_flags;
    }
    (live, are_flags_live)
}
