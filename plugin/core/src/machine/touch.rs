//! What an operand does to its register, for the passes that follow values through a whole function.

use super::{Inst, InstFlags, Loc, Operand, Reg, RegFlags, RegOperand, RegSet, View};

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
    #[inline]
    pub fn touch(&self, operand: &RegOperand) -> Touch {
        let is_unusual = operand
            .flags
            .intersects(RegFlags::IMPLICIT | RegFlags::UNDEF)
            || self.is(InstFlags::META | InstFlags::BUNDLE)
            || matches!(operand.reg, Reg::Virtual { .. });
        match is_unusual {
            true => self.unusual_touch(operand),
            false if operand.is_def() => Touch::Write,
            false => Touch::Read(Width::of(operand.reg)),
        }
    }

    fn unusual_touch(&self, operand: &RegOperand) -> Touch {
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
    /// If its source is undefined, LLVM ends the old value's life there.
    pub fn relabels(&self) -> bool {
        if !self.is(InstFlags::META) || self.is(InstFlags::SIDE_EFFECTS) || self.operands.len() < 2
        {
            return false;
        }
        let defines = self.defines();
        let names_it = |operand: &Operand| {
            matches!(operand, Operand::Reg(named)
                if named.reg.physical() == defines && !named.flags.contains(RegFlags::UNDEF))
        };
        defines.len() == 1 && self.operands.iter().all(names_it)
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

    /// Whether both have one opcode and the same operands. What LLVM may rename does not matter.
    pub fn does_the_same_as(&self, other: &Inst) -> bool {
        let is_same = |pair: (&Operand, &Operand)| match pair {
            (Operand::Reg(a), Operand::Reg(b)) => {
                a.reg == b.reg && (a.flags ^ b.flags) - RegFlags::RENAMABLE == RegFlags::empty()
            }
            (a, b) => a == b,
        };
        self.opcode == other.opcode
            && self.operands.len() == other.operands.len()
            && self.operands.iter().zip(&other.operands).all(is_same)
    }

    /// The registers that a call leaves in an unknown state.
    pub fn clobbers(&self) -> RegSet {
        RegSet::ALL - self.preserved().unwrap_or(RegSet::ALL)
    }
}
