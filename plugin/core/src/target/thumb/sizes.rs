//! When an instruction gets a 16-bit encoding. LLVM narrows instructions after our passes, so this
//! is a model of what it will do. plugin/core/tests/thumb_sizes.rs holds it against `llc`.

use super::LOW;
use crate::machine::{Inst, InstFlags, Loc, Operand, Reg};
use crate::target::prices::Condition;

const LOW_0: Condition = Condition::COMPACT[0];
const LOW_1: Condition = Condition::COMPACT[1];
const LOW_2: Condition = Condition::COMPACT[2];
const IN_PLACE: Condition = Condition::FIRST_IS_SECOND;
const COMMUTED: Condition = Condition::FIRST_IS_THIRD;

/// What decides an opcode's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Fixed(u8),
    /// `add` or `sub` of an immediate.
    AddImmediate {
        subtracts: bool,
    },
    Add,
    Subtract,
    /// Two registers, of which the first is also the result.
    InPlace {
        commutes: bool,
    },
    ShiftImmediate,
    MoveImmediate,
    /// `mvn`, and `rsb` from 0: one input, and the flags are set.
    Negate,
    /// One input, no rotation, and the flags are left alone.
    Extend,
    CompareImmediate,
    CompareLow,
    /// A load or store of so many bytes, at an immediate offset.
    Access(u8),
    Indexed,
    PcRelative,
    /// A conditional move, which becomes an IT instruction and a move.
    SelectImmediate,
    SelectShifted,
    /// `movw` and `movt`.
    MoveWord,
}

impl Encoding {
    pub fn of(name: &str) -> Encoding {
        use Encoding::*;
        let Some(wide) = name.strip_prefix("t2") else {
            return match name {
                "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP" | "tADJCALLSTACKDOWN" | "tADJCALLSTACKUP" => {
                    Fixed(0)
                }
                "tBL" | "tBLXi" | "tTAILJMPd" | "tTAILJMPdND" => Fixed(4),
                _ if name == "COPY" || name.starts_with('t') => Fixed(2),
                _ => Fixed(4),
            };
        };
        match wide {
            "ADDri" => AddImmediate { subtracts: false },
            "SUBri" => AddImmediate { subtracts: true },
            "ADDrr" => Add,
            "SUBrr" => Subtract,
            "ANDrr" | "EORrr" | "ORRrr" | "ADCrr" | "MUL" => InPlace { commutes: true },
            "BICrr" | "SBCrr" | "LSLrr" | "LSRrr" | "ASRrr" | "RORrr" => {
                InPlace { commutes: false }
            }
            "LSLri" | "LSRri" | "ASRri" => ShiftImmediate,
            "MOVi" | "MOVi16" => MoveImmediate,
            "MVNr" | "RSBri" => Negate,
            "SXTB" | "SXTH" | "UXTB" | "UXTH" | "REV" | "REV16" | "REVSH" => Extend,
            "CMPri" => CompareImmediate,
            "TSTrr" | "CMNzrr" => CompareLow,
            "LDRi12" | "STRi12" => Access(4),
            "LDRHi12" | "STRHi12" => Access(2),
            "LDRBi12" | "STRBi12" => Access(1),
            "LDRs" | "LDRHs" | "LDRBs" | "LDRSHs" | "LDRSBs" | "STRs" | "STRHs" | "STRBs" => {
                Indexed
            }
            "LDRpci" | "LEApcrel" => PcRelative,
            "MOVCCi" => SelectImmediate,
            "MOVCClsl" | "MOVCClsr" | "MOVCCasr" => SelectShifted,
            "MOVi32imm" => MoveWord,
            // Most branches turn out near enough.
            "CMPrr" | "MOVr" | "B" | "Bcc" | "IT" => Fixed(2),
            _ => Fixed(4),
        }
    }

    /// The operands on which it depends, and when the instruction is 2 bytes shorter than its widest.
    pub fn narrow_when(self, inst: &Inst, flags_live_after: bool) -> ([usize; 3], Condition) {
        use Encoding::*;
        let at_most = |index: usize, limit: i64| matches!(inst.operands.get(index), Some(Operand::Imm(value)) if (0..=limit).contains(value));
        let is_multiple = |index: usize, unit: i64| matches!(inst.operands.get(index), Some(Operand::Imm(value)) if value % unit == 0);
        let is_stack = |index: usize| match inst.operands.get(index) {
            Some(Operand::Reg(base)) => matches!(base.reg, Reg::One(Loc::SP, _)),
            other => matches!(other, Some(Operand::FrameIndex(_))),
        };
        let flags = |defs: bool| {
            let mut explicit = inst
                .registers()
                .filter(|(_, operand)| !operand.is_implicit());
            explicit.any(|(_, operand)| operand.reg == Reg::Flags && operand.is_def() == defs)
        };
        // Most narrow forms set the flags outside an IT block, and leave them alone inside one.
        let may_set_flags = || {
            if flags(false) {
                !flags(true)
            } else {
                flags(true) || !flags_live_after
            }
        };
        const ONE: [usize; 3] = [0, 0, 0];
        const TWO: [usize; 3] = [0, 1, 0];
        const THREE: [usize; 3] = [0, 1, 2];
        let (both_low, all_low) = (LOW_0 & LOW_1, LOW_0 & LOW_1 & LOW_2);
        match self {
            Fixed(_) | MoveWord => (ONE, Condition::NEVER),
            AddImmediate { subtracts } if is_stack(1) => {
                let fits = at_most(2, 1020) && is_multiple(2, 4);
                (
                    ONE,
                    LOW_0.only_if(fits && !subtracts && !flags(false) && !flags(true)),
                )
            }
            AddImmediate { .. } => {
                let forms =
                    both_low.only_if(at_most(2, 7)) | (LOW_0 & IN_PLACE).only_if(at_most(2, 255));
                (TWO, forms.only_if(may_set_flags()))
            }
            Add => (
                THREE,
                all_low.only_if(may_set_flags()) | (IN_PLACE | COMMUTED).only_if(!flags(true)),
            ),
            Subtract => (THREE, all_low.only_if(may_set_flags())),
            InPlace { commutes } => (
                THREE,
                (all_low & (IN_PLACE | COMMUTED.only_if(commutes))).only_if(may_set_flags()),
            ),
            ShiftImmediate => (TWO, both_low.only_if(at_most(2, 31) && may_set_flags())),
            MoveImmediate => (ONE, LOW_0.only_if(at_most(1, 255) && may_set_flags())),
            Negate | Extend => {
                // The predicate takes two operands, and the flags that `Negate` may set another.
                let explicit = inst.operands.len()
                    - inst
                        .registers()
                        .filter(|(_, operand)| operand.is_implicit())
                        .count();
                let has_immediate = explicit > 4 + usize::from(self == Negate);
                (
                    TWO,
                    both_low.only_if(
                        (!has_immediate || at_most(2, 0)) && (self == Extend || may_set_flags()),
                    ),
                )
            }
            CompareImmediate => (ONE, LOW_0.only_if(at_most(1, 255))),
            CompareLow => (TWO, both_low),
            Access(size) if is_stack(1) => (
                ONE,
                LOW_0.only_if(size == 4 && at_most(2, 1020) && is_multiple(2, 4)),
            ),
            Access(size) => (
                TWO,
                both_low.only_if(at_most(2, 31 * i64::from(size)) && is_multiple(2, size.into())),
            ),
            Indexed => (THREE, all_low.only_if(at_most(3, 0))),
            PcRelative => (ONE, LOW_0),
            SelectImmediate => (ONE, LOW_0.only_if(at_most(2, 255))),
            SelectShifted => ([0, 2, 0], both_low),
        }
    }

    pub fn size(self, inst: &Inst, flags_live_after: bool) -> u32 {
        let widest = match self {
            _ if inst.is(InstFlags::META) => return 0,
            Encoding::Fixed(bytes) => return bytes.into(),
            Encoding::MoveWord => return 8,
            Encoding::SelectImmediate | Encoding::SelectShifted => 6,
            _ => 4,
        };
        let (operands, condition) = self.narrow_when(inst, flags_live_after);
        let register = |index: usize| match inst.operands.get(index) {
            Some(Operand::Reg(operand)) => operand.reg.physical().lowest().unwrap_or(Loc::SP),
            _ => Loc::SP,
        };
        widest - 2 * u32::from(condition.holds(operands.map(register), LOW))
    }
}
