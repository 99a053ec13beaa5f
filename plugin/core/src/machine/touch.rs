//! What an operand does to its register, for the passes that follow values through a whole function.

use super::{BlockId, Function, Inst, InstFlags, Loc, Reg, RegFlags, RegOperand, RegSet, View};

/// How many of a register's low bytes matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    UpTo4,
    UpTo8,
    UpTo16,
    All,
}

impl Width {
    pub const COUNT: usize = 4;

    pub fn of(reg: Reg) -> Width {
        match reg {
            Reg::One(_, View::B | View::H | View::S | View::W) => Width::UpTo4,
            Reg::One(_, View::D) => Width::UpTo8,
            Reg::One(_, View::Q) => Width::UpTo16,
            _ => Width::All,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// It names the register, and any contents will do.
    Undefined,
    Read(Width),
    Write,
    /// The register may keep what it held: the definition is LLVM's bookkeeping, or a hidden one.
    MayWrite,
}

/// A move from one register to another of the same bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub to: Loc,
    pub from: Loc,
    /// The position of `from` among the operands. `to` comes first.
    pub source: usize,
    /// Nothing is promised of the bytes above.
    pub width: Width,
}

impl Inst {
    pub fn touch(&self, operand: &RegOperand) -> Touch {
        if !operand.is_def() {
            return match operand.flags.contains(RegFlags::UNDEF) {
                true => Touch::Undefined,
                false if self.echoes(operand) || self.relabels() => Touch::Read(Width::UpTo4),
                false => Touch::Read(Width::of(operand.reg)),
            };
        }
        // IMPLICIT_DEF has this one operand.
        let gives_any_value = self.is(InstFlags::META) && self.operands.len() == 1;
        let is_hidden_write =
            operand.flags & (RegFlags::HIDDEN | RegFlags::BUILT_IN) == RegFlags::HIDDEN;
        match is_hidden_write || self.reads_operand(operand) && !gives_any_value {
            true => Touch::MayWrite,
            false => Touch::Write,
        }
    }

    /// Whether an implicit operand stands for an explicit one under another view, and so follows it.
    /// Those of a call or a return are the calling convention's.
    pub fn echoes(&self, operand: &RegOperand) -> bool {
        let follows_convention =
            InstFlags::CALL | InstFlags::RETURN | InstFlags::INLINE_ASM | InstFlags::BUNDLE;
        let is_twin = |other: &RegOperand| {
            !other.is_implicit() && other.reg == operand.reg && other.is_def() == operand.is_def()
        };
        operand.is_implicit()
            && !operand.flags.contains(RegFlags::HIDDEN)
            && !self.is(follows_convention)
            && self.is_companion(operand)
            && !self.registers().any(|(_, other)| is_twin(other))
    }

    /// Whether it emits nothing, and only gives one register's contents another view, as KILL does.
    pub fn relabels(&self) -> bool {
        if !self.is(InstFlags::META) || self.is(InstFlags::SIDE_EFFECTS) || self.operands.len() < 2
        {
            return false;
        }
        let locs = || self.registers().map(|(_, operand)| operand.reg.physical());
        let defines = self.defines();
        defines.len() == 1
            && locs().count() == self.operands.len()
            && locs().all(|set| set == defines)
    }

    /// Whether the register that this operand reads must be the one that the instruction writes. A
    /// predicated instruction says with an implicit use that it may keep the old value.
    pub fn ties(&self, operand: &RegOperand) -> bool {
        let may_keep = || {
            operand.is_implicit()
                && self.reads_flags()
                && self.defines().meets(operand.reg.physical())
        };
        !operand.is_def() && (operand.flags.contains(RegFlags::TIED) || may_keep())
    }

    /// The registers that a call leaves in an unknown state.
    pub fn clobbers(&self) -> RegSet {
        RegSet::ALL - self.preserved().unwrap_or(RegSet::ALL)
    }
}

impl Function<'_> {
    /// The blocks to which control may go from within the instruction at `position`: the landing
    /// pads of a call, or the targets of an `asm goto`.
    pub fn exits_within(&self, block: BlockId, position: usize) -> impl Iterator<Item = BlockId> {
        let insts = &self.block(block).insts;
        let inst = &insts[position];
        let is_label = |inst: &Inst| inst.is(InstFlags::LABEL);
        // Labels stand around a call that may throw, so one that precedes two of them does not.
        let may_throw = move || {
            insts[..position].iter().any(is_label)
                || insts[position..]
                    .iter()
                    .filter(|inst| is_label(inst))
                    .count()
                    < 2
        };
        let successors = match inst.is(InstFlags::CALL | InstFlags::INLINE_ASM) {
            true => self.successors(block),
            false => &[],
        };
        successors.iter().copied().filter(move |next| {
            let target = self.outline_of(*next);
            target.is_landing_pad && may_throw()
                || target.is_entered_indirectly && inst.is(InstFlags::INLINE_ASM)
        })
    }

    /// Every block, each before its successors except along a loop's back edge. Blocks that the
    /// entry does not reach come last.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut is_seen = vec![false; self.outline.blocks.len()];
        let (mut order, mut path) = (Vec::with_capacity(is_seen.len()), vec![(BlockId::ENTRY, 0)]);
        is_seen[0] = true;
        while let Some((block, visited)) = path.pop() {
            let Some(&next) = self.successors(block).get(visited) else {
                order.push(block);
                continue;
            };
            path.push((block, visited + 1));
            if !std::mem::replace(&mut is_seen[next.index()], true) {
                path.push((next, 0));
            }
        }
        order.reverse();
        order.extend(self.block_ids().filter(|block| !is_seen[block.index()]));
        order
    }
}
