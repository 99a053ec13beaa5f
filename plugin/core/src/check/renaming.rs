//! Proves a renaming, without live ranges or liveness.
//!
//! It runs the old and the new code side by side, and keeps for each new register the set of old
//! registers that surely hold the same value. A move changes those sets and needs no proof. Every
//! other instruction must read, in each operand, a register that equals the old operand's. Paths
//! meet by intersection, until nothing changes.

use super::operands::check_renamed_operands;
use super::{DebugFix, Refusal, require};
use crate::machine::{
    Bank, BlockId, Function, Inst, InstFlags, Loc, Move, Reg, RegSet, Stage, Touch, Width,
};
use crate::rename::Renaming;

/// For each bank, width and new register: the old registers of that bank that equal it so far up.
#[derive(Clone, PartialEq, Eq)]
struct Equalities([[[u32; 32]; Width::COUNT]; 2]);

fn split(loc: Loc) -> (usize, usize) {
    (loc.index() / 32, loc.index() % 32)
}

impl Equalities {
    fn identity() -> Equalities {
        Equalities([[std::array::from_fn(|number| 1 << number); _]; _])
    }

    fn holds(&self, old: Loc, new: Loc, width: Width) -> bool {
        let ((old_bank, old), (bank, new)) = (split(old), split(new));
        old_bank == bank && self.0[bank][width as usize][new] >> old & 1 != 0
    }

    /// Both get one new value.
    fn define(&mut self, old: Loc, new: Loc) {
        let ((bank, old), (_, new)) = (split(old), split(new));
        for sets in &mut self.0[bank] {
            sets.iter_mut().for_each(|set| *set &= !(1 << old));
            sets[new] = 1 << old;
        }
    }

    /// From `width` up, each of these registers may change, on both sides alike. What is surely lost
    /// is equal afterwards, since the old code cannot depend on it.
    fn disturb(&mut self, registers: RegSet, width: Width, is_lost: bool) {
        for (bank, widths) in self.0.iter_mut().enumerate() {
            let disturbed = (registers.bits() >> (32 * bank)) as u32;
            for sets in widths[width as usize..]
                .iter_mut()
                .filter(|_| disturbed != 0)
            {
                for (number, set) in sets.iter_mut().enumerate() {
                    let own = disturbed & 1 << number;
                    *set = match own != 0 {
                        true if is_lost => own,
                        true => *set & own,
                        false => *set & !disturbed,
                    };
                }
            }
        }
    }

    fn move_old(
        &mut self,
        Move {
            to, from, width, ..
        }: Move,
    ) {
        let ((bank, to), (_, from)) = (split(to), split(from));
        for (level, sets) in self.0[bank].iter_mut().enumerate() {
            let is_moved = u32::from(level <= width as usize);
            sets.iter_mut()
                .for_each(|set| *set = *set & !(1 << to) | (*set >> from & is_moved) << to);
        }
    }

    fn move_new(
        &mut self,
        Move {
            to, from, width, ..
        }: Move,
    ) {
        let ((bank, to), (_, from)) = (split(to), split(from));
        for (level, sets) in self.0[bank].iter_mut().enumerate() {
            sets[to] = if level <= width as usize {
                sets[from]
            } else {
                0
            };
        }
    }

    /// Returns whether it lost anything.
    fn meet(&mut self, other: &Equalities) -> bool {
        let mut lost = 0;
        let others = other.0.as_flattened().as_flattened();
        for (set, other) in self
            .0
            .as_flattened_mut()
            .as_flattened_mut()
            .iter_mut()
            .zip(others)
        {
            lost |= *set & !other;
            *set &= other;
        }
        lost != 0
    }
}

struct Proof<'a> {
    function: &'a Function<'a>,
    renaming: &'a Renaming,
    /// By block. `None` until a path reaches it.
    entry: Vec<Option<Box<Equalities>>>,
    is_pending: Vec<bool>,
    /// By block, from its latest run.
    fixes: Vec<Vec<DebugFix>>,
}

/// On success, returns what keeps the debug information true.
pub fn check_renaming(function: &Function, renaming: &Renaming) -> Result<Vec<DebugFix>, Refusal> {
    let count = function.outline.blocks.len();
    require!(
        renaming.blocks.len() == count,
        "the plan does not cover the function"
    );
    require!(
        !function.outline.has_funclets && !function.outline.is_reentered,
        "control flow has edges that are not listed"
    );
    let restrictions = function.restrictions();
    require!(!restrictions.is_frozen, "the function must stay as it is");
    for block in function.block_ids() {
        let old = &function.block(block).insts;
        let changes = &renaming.blocks[block.index()].changes;
        require!(
            changes.is_sorted_by(|a, b| a.0 < b.0),
            "the changes are out of order"
        );
        for (position, new) in changes {
            let old = old.get(*position).ok_or("a change is outside its block")?;
            match new {
                Some(new) => check_renamed_operands(function, restrictions.withheld, old, new)?,
                None => require!(
                    function.target.as_move(old).is_some(),
                    "{} is erased",
                    function.isa.name(old.opcode)
                ),
            }
        }
        check_live_in(function, renaming, block)?;
    }

    let mut proof = Proof {
        function,
        renaming,
        entry: vec![None; count],
        is_pending: vec![false; count],
        fixes: function.block_ids().map(|_| Vec::new()).collect(),
    };
    proof.arrive(BlockId::ENTRY, &Equalities::identity());
    let order = function.reverse_postorder();
    while proof.is_pending.contains(&true) {
        for &block in &order {
            if std::mem::take(&mut proof.is_pending[block.index()]) {
                proof.run(block)?;
            }
        }
    }
    (function.block_ids()).try_for_each(|block| proof.check_new_live_ins(block))?;
    Ok(proof.fixes.into_iter().flatten().collect())
}

impl Proof<'_> {
    /// LLVM takes a listed register to have been written, so each stands for one that was listed.
    fn check_new_live_ins(&self, block: BlockId) -> Result<(), Refusal> {
        let Some(known) = &self.entry[block.index()] else {
            return Ok(());
        };
        let listed = self.function.outline_of(block).live_in;
        for new in self.renaming.blocks[block.index()].live_in - listed {
            require!(
                { listed }.any(|old| known.holds(old, new, Width::UpTo4)),
                "{new:?} would be listed as live, and holds nothing"
            );
        }
        Ok(())
    }

    fn arrive(&mut self, block: BlockId, known: &Equalities) {
        let mut known = known.clone();
        if self.function.outline_of(block).is_landing_pad {
            known.disturb(
                RegSet::ALL - self.function.target.restored_by_unwinding(),
                Width::UpTo4,
                false,
            );
        }
        self.is_pending[block.index()] |= match &mut self.entry[block.index()] {
            Some(entry) => entry.meet(&known),
            unreached => unreached.replace(Box::new(known)).is_none(),
        };
    }

    /// Sets only shrink, so a read that fails on an early run would fail on the last.
    fn run(&mut self, block: BlockId) -> Result<(), Refusal> {
        let function = self.function;
        let mut known = *self.entry[block.index()].clone().expect("it was reached");
        let code = function.block(block);
        let mut debug_uses = code.debug_uses.iter().peekable();
        let mut fixes = Vec::new();
        let mut follow_debug_uses = |position: usize, known: &Equalities| {
            while let Some(debug) = debug_uses.next_if(|debug| debug.position <= position) {
                let moved = relocate(known, debug.reg).filter(|reg| *reg != debug.reg);
                fixes.extend(moved.map(|reg| DebugFix {
                    inst: debug.inst,
                    operand: debug.operand,
                    reg,
                }));
            }
        };
        for (position, (old, new)) in self.renaming.blocks[block.index()]
            .pairs(&code.insts)
            .enumerate()
        {
            follow_debug_uses(position, &known);
            step(function, &mut known, old, new)?;
            function
                .exits_within(block, position)
                .for_each(|exit| self.arrive(exit, &known));
        }
        follow_debug_uses(usize::MAX, &known);
        self.fixes[block.index()] = fixes;

        let outline = function.outline_of(block);
        if function.stage == Stage::Final && (outline.returns || outline.successors.is_empty()) {
            for loc in function.outline.callee_saved {
                require!(
                    known.holds(loc, loc, Width::All),
                    "the caller gets another {loc:?}"
                );
            }
        }
        outline
            .successors
            .iter()
            .for_each(|next| self.arrive(*next, &known));
        Ok(())
    }
}

fn step(
    function: &Function,
    known: &mut Equalities,
    old: &Inst,
    new: Option<&Inst>,
) -> Result<(), Refusal> {
    let reserved = function.outline.reserved;
    // Hardware and the runtime read and write a reserved register at any time.
    if let Some(old_move) = function
        .target
        .as_move(old)
        .filter(|found| !reserved.contains(found.to) && !reserved.contains(found.from))
    {
        let new_move = new
            .map(|new| (function.target.as_move(new)).ok_or("a move is no longer one"))
            .transpose()?;
        // A COPY may pass on its source's upper bytes, where a real move clears them.
        let is_alike = [Width::UpTo4, Width::UpTo8, Width::UpTo16, Width::All].map(|width| {
            !old.is(InstFlags::PSEUDO)
                || new_move.is_some_and(|new| known.holds(old_move.from, new.from, width))
        });
        known.move_old(old_move);
        if let Some(new_move) = new_move {
            known.move_new(new_move);
            // Both treat the upper bytes alike, unless LLVM drops one as a move onto itself.
            if known.holds(old_move.to, new_move.to, old_move.width)
                && (new_move.to != new_move.from || old_move.to == old_move.from)
            {
                let ((bank, old), (_, new)) = (split(old_move.to), split(new_move.to));
                for (sets, is_alike) in known.0[bank].iter_mut().zip(is_alike) {
                    sets[new] |= u32::from(is_alike) << old;
                }
            }
        }
        return Ok(());
    }
    let new = new.ok_or("a move of a reserved register is erased")?;
    if old.relabels() {
        return Ok(());
    }
    let operands = || {
        old.registers()
            .zip(new.registers())
            .map(|((_, was), (_, is))| (was, is))
    };
    for (was, is) in operands().filter(|(was, _)| !was.is_def()) {
        if let Touch::Read(width) = old.touch(was) {
            for (was, is) in was.reg.physical().zip(is.reg.physical()) {
                let name = || function.isa.name(old.opcode);
                require!(
                    known.holds(was, is, width),
                    "{} reads {is:?}, which may not be what {was:?} was",
                    name()
                );
            }
        }
    }
    let clobbered = old.clobbers();
    if !clobbered.is_empty() {
        known.disturb(clobbered, Width::UpTo4, true);
        known.disturb(Bank::Vector.registers(), Width::UpTo16, false);
    }
    for (was, is) in operands().filter(|(was, _)| was.is_def()) {
        match old.touch(was) {
            Touch::Write => was
                .reg
                .physical()
                .zip(is.reg.physical())
                .for_each(|(was, is)| known.define(was, is)),
            _ => known.disturb(was.reg.physical(), Width::UpTo4, false),
        }
    }
    Ok(())
}

/// Where the value is that `reg` held, `Reg::Other` if nowhere. `None` if it is no register that moves.
fn relocate(known: &Equalities, reg: Reg) -> Option<Reg> {
    match reg {
        Reg::One(old, view) => {
            let mut candidates = RegSet::of(old).chain(old.bank().registers());
            let found = candidates.find(|new| known.holds(old, *new, Width::of(reg)));
            Some(found.map_or(Reg::Other, |new| Reg::One(new, view)))
        }
        Reg::Several(mut members) => members
            .any(|loc| !known.holds(loc, loc, Width::All))
            .then_some(Reg::Other),
        _ => None,
    }
}

/// Later passes trust the lists of live-in registers. Whatever a block's new list lacks, its old one
/// must have lacked too.
fn check_live_in(function: &Function, renaming: &Renaming, block: BlockId) -> Result<(), Refusal> {
    let (old, own) = (function.outline_of(block), &renaming.blocks[block.index()]);
    let changed = (own.live_in - old.live_in) | (old.live_in - own.live_in);
    require!(
        (changed - own.relisted).is_empty(),
        "a live-in list would not be updated"
    );
    if block == BlockId::ENTRY {
        require!(changed.is_empty(), "the arguments change");
        return Ok(());
    }
    let (mut old_after, mut new_after) = (RegSet::EMPTY, RegSet::EMPTY);
    for next in &old.successors {
        old_after |= function.outline_of(*next).live_in;
        new_after |= renaming.blocks[next.index()].live_in;
    }
    let code = &function.block(block).insts;
    let new_code = own.pairs(code).filter_map(|(_, new)| new);
    let mut missing = needs(new_code, new_after) - own.live_in - function.outline.reserved;
    if !missing.is_empty() {
        missing -= needs(code.iter(), old_after) - old.live_in;
    }
    require!(
        missing.is_empty(),
        "{missing:?} would be missing from a block's live-ins"
    );
    Ok(())
}

/// What must be live before `code`, by LLVM's rules.
pub(super) fn needs<'a>(code: impl Iterator<Item = &'a Inst>, after: RegSet) -> RegSet {
    let (mut needed, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
    for inst in code {
        let mut defined = inst.clobbers();
        for (_, operand) in inst.registers() {
            match inst.touch(operand) {
                Touch::Read(_) => needed |= operand.reg.physical() - written,
                Touch::Write | Touch::MayWrite => defined |= operand.reg.physical(),
                Touch::Undefined => {}
            }
        }
        written |= defined;
    }
    needed | (after - written)
}
