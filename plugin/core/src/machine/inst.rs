//! One machine instruction, and the registers that it reads and writes.

use super::{BlockId, Memory, MemoryFlags, Opcode, Reg, RegSet};
use bitflags::bitflags;
use smallvec::SmallVec;

/// Names an instruction to the host. Describing a block again gives new names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstId(pub u32);

/// Names a symbol to the host. Equal names are the same symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

bitflags! {
    /// `DT_LOADS` and its neighbours in the shim's header.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstFlags: u32 {
        const LOADS = 1 << 0;
        const STORES = 1 << 1;
        const SIDE_EFFECTS = 1 << 2;
        const CALL = 1 << 3;
        const RETURN = 1 << 4;
        const BRANCH = 1 << 5;
        const TERMINATOR = 1 << 6;
        const PSEUDO = 1 << 7;
        const META = 1 << 8;
        const LABEL = 1 << 9;
        const CFI = 1 << 10;
        const FRAME_SETUP = 1 << 11;
        const FRAME_DESTROY = 1 << 12;
        const BUNDLE = 1 << 13;
        const INLINE_ASM = 1 << 14;
        const DEBUG = 1 << 15;
        const HAS_SYMBOL = 1 << 24;
        const HAS_METADATA = 1 << 25;
        const CALLEE_ONLY_READS = 1 << 26;
        const CALLEE_NEVER_THROWS = 1 << 27;
        const CALLEE_RETURNS = 1 << 28;

        // `with_conclusions` sets the rest.
        /// It carries something that a rebuilt instruction would lose.
        const ANNOTATED = 1 << 30;
        /// A load may cross this call.
        const PURE_CALLEE = 1 << 31;
    }

    /// `DT_DEF` and its neighbours in the shim's header.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RegFlags: u8 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        const UNDEF = 1 << 2;
        const TIED = 1 << 3;
        const EARLY_CLOBBER = 1 << 4;
        const RENAMABLE = 1 << 5;
        const BUILT_IN = 1 << 6;
        /// LLVM's instruction lacks the operand: `Target::add_hidden_operands` added it.
        const HIDDEN = 1 << 7;
    }
}

impl InstFlags {
    /// Adds what follows from the facts that the shim gives.
    pub fn with_conclusions(mut self) -> InstFlags {
        let harmless = Self::CALLEE_ONLY_READS | Self::CALLEE_NEVER_THROWS | Self::CALLEE_RETURNS;
        self.set(
            Self::PURE_CALLEE,
            self.contains(harmless) && !self.contains(Self::BUNDLE),
        );
        self.set(
            Self::ANNOTATED,
            self.intersects(Self::HAS_SYMBOL | Self::HAS_METADATA),
        );
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegOperand {
    pub reg: Reg,
    pub flags: RegFlags,
    /// The register class that the opcode demands here.
    pub class: Option<u16>,
}

impl RegOperand {
    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    FrameIndex(i32),
    PoolEntry {
        index: u32,
        offset: i64,
        target_flags: u32,
    },
    /// A global, a label or a jump table, plus an offset.
    Symbol {
        symbol: SymbolId,
        offset: i64,
        /// Which part of the address is meant, and through which relocation.
        target_flags: u32,
    },
    /// What a call preserves. Of a vector register it may preserve only the low part.
    Preserved(RegSet),
    Block(BlockId),
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Inst {
    pub id: InstId,
    pub opcode: Opcode,
    pub flags: InstFlags,
    pub operands: SmallVec<[Operand; 4]>,
    pub memory: SmallVec<[Memory; 1]>,
}

/// A derived one would copy the lists item by item.
impl Clone for Inst {
    fn clone(&self) -> Inst {
        Inst {
            operands: SmallVec::from_slice(&self.operands),
            memory: SmallVec::from_slice(&self.memory),
            ..*self
        }
    }
}

impl Inst {
    pub fn is(&self, any_of: InstFlags) -> bool {
        self.flags.intersects(any_of)
    }

    /// Part of a prologue or an epilogue, or unwind information.
    pub fn is_frame_code(&self) -> bool {
        self.is(InstFlags::FRAME_SETUP | InstFlags::FRAME_DESTROY | InstFlags::CFI)
    }

    pub fn accesses_memory(&self) -> bool {
        self.is(InstFlags::LOADS | InstFlags::STORES)
    }

    /// Whether its effect on memory is more than its memory operands say. Calls are.
    pub fn is_ordered(&self) -> bool {
        let is_special = |memory: &Memory| memory.flags.contains(MemoryFlags::ORDERED);
        let always = InstFlags::SIDE_EFFECTS
            | InstFlags::CALL
            | InstFlags::LABEL
            | InstFlags::BUNDLE
            | InstFlags::INLINE_ASM
            | InstFlags::ANNOTATED;
        self.is(always)
            || self.is_frame_code()
            || self.accesses_memory()
                && (self.memory.is_empty() || self.memory.iter().any(is_special))
    }

    /// The register operands, each with its position among all operands.
    pub fn registers(&self) -> impl Iterator<Item = (usize, &RegOperand)> {
        self.operands
            .iter()
            .enumerate()
            .filter_map(|(index, operand)| match operand {
                Operand::Reg(register) => Some((index, register)),
                _ => None,
            })
    }

    /// Whether an implicit operand only repeats an explicit one under another view, as
    /// `implicit-def $x8` does beside `$w8`.
    pub fn is_companion(&self, operand: &RegOperand) -> bool {
        let Reg::One(loc, _) = operand.reg else {
            return false;
        };
        operand.is_implicit()
            && !operand.flags.contains(RegFlags::BUILT_IN)
            && self.registers().any(|(_, other)| {
                matches!(other.reg, Reg::One(same, _) if same == loc)
                    && other.is_def() == operand.is_def()
                    && !other.flags.intersects(RegFlags::IMPLICIT | RegFlags::UNDEF)
            })
    }

    /// Whether what the register held before can matter. That is so for a definition that only
    /// LLVM's bookkeeping makes: the hardware leaves the register as it was.
    pub fn reads_operand(&self, operand: &RegOperand) -> bool {
        if !operand.is_def() {
            return !operand.flags.contains(RegFlags::UNDEF);
        }
        match operand.reg {
            Reg::Virtual { is_whole, .. } => !is_whole,
            // A member of a bundle may be predicated.
            _ if self.is(InstFlags::META | InstFlags::BUNDLE) => true,
            _ if self.is(InstFlags::CALL | InstFlags::INLINE_ASM) => false,
            _ => {
                operand.is_implicit()
                    && !operand.flags.contains(RegFlags::BUILT_IN)
                    && !self.is_companion(operand)
            }
        }
    }

    pub fn reads(&self) -> RegSet {
        let read = self
            .registers()
            .filter(|(_, operand)| self.reads_operand(operand));
        read.fold(RegSet::EMPTY, |set, (_, operand)| {
            set | operand.reg.physical()
        })
    }

    /// Those of `reads` that an explicit source names. LLVM is sure to count these as live.
    pub fn explicit_reads(&self) -> RegSet {
        let skipped = RegFlags::DEF | RegFlags::IMPLICIT | RegFlags::UNDEF;
        let sources = self
            .registers()
            .filter(|(_, operand)| !operand.flags.intersects(skipped));
        sources.fold(RegSet::EMPTY, |set, (_, operand)| {
            set | operand.reg.physical()
        })
    }

    /// The physical registers that its operands define.
    pub fn defines(&self) -> RegSet {
        let defs = self.registers().filter(|(_, operand)| operand.is_def());
        defs.fold(RegSet::EMPTY, |set, (_, operand)| {
            set | operand.reg.physical()
        })
    }

    /// `None` unless it is a call.
    pub fn preserved(&self) -> Option<RegSet> {
        let masks = self.operands.iter().filter_map(|operand| match operand {
            Operand::Preserved(mask) => Some(*mask),
            _ => None,
        });
        masks.reduce(|a, b| a & b)
    }

    /// The physical registers that hold something new afterwards.
    pub fn writes(&self) -> RegSet {
        self.defines() | (RegSet::ALL - self.preserved().unwrap_or(RegSet::ALL))
    }

    pub fn reads_flags(&self) -> bool {
        self.registers()
            .any(|(_, operand)| operand.reg == Reg::Flags && self.reads_operand(operand))
    }

    /// A call does, whatever its convention: a veneer may.
    pub fn writes_flags(&self) -> bool {
        self.operands.iter().any(|operand| match operand {
            Operand::Reg(register) => register.reg == Reg::Flags && register.is_def(),
            other => matches!(other, Operand::Preserved(_)),
        })
    }

    pub fn live_before(&self, live_after: RegSet) -> RegSet {
        (live_after - self.writes()) | self.reads()
    }
}
