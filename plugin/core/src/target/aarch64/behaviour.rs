//! The AArch64 instructions that `dedupe` understands. Left out are those that use the floating-point
//! state, and those whose relocation a linker may rewrite together with a neighbour's.

use super::AArch64;
use crate::machine::{Inst, Op, Operand, Place, Reg, Width};
use crate::target::InstructionSet;
use crate::target::behaviour::{Behaviour, Behaviours, Branch, Comparison, if_plain};

/// Each is followed by W or X, and then by lower-case letters for its operands.
const INTEGER: &str = "ADD ADDS SUB SUBS AND ANDS BIC BICS ORR ORN EOR EON UBFM SBFM BFM EXTR CSEL CSINC \
    CSINV CSNEG CCMP CCMN MOVZ MOVN MOVK MADD MSUB LSLV LSRV ASRV RORV CLZ RBIT REV";
const OTHERS: &str = "ADRP SMADDLrrr UMADDLrrr SMULHrr UMULHrr ORRv16i8 \
    FMOVSr FMOVDr FMOVSi FMOVDi FMOVWSr FMOVXDr FMOVSWr FMOVDXr";

/// LLVM's flags for a symbol's page, and for its offset in that page.
const PLAIN_RELOCATIONS: [u32; 2] = [0x01, 0x22];

pub fn of_opcode(name: &str) -> Option<Behaviour> {
    let (stem, form) = name.split_at(name.find(char::is_lowercase).unwrap_or(name.len()));
    let is_access = |kinds: [&str; 3]| {
        let size = kinds.iter().find_map(|kind| stem.strip_prefix(kind));
        let sizes = "B H S D Q W X BB HH SW SBW SBX SHW SHX";
        size.is_some_and(|size| sizes.split(' ').any(|known| known == size))
            && matches!(form, "i" | "ui" | "roW" | "roX")
    };
    let is_integer = stem
        .strip_suffix(['W', 'X'])
        .is_some_and(|stem| INTEGER.split_whitespace().any(|known| known == stem));
    match name {
        _ if is_access(["LDR", "LDUR", "LDP"]) => Some(Behaviour::Load),
        _ if is_access(["STR", "STUR", "STP"]) => Some(Behaviour::Store),
        _ if is_integer || matches!(stem, "MOVI" | "MOVID" | "MVNI") => {
            Some(Behaviour::Computation)
        }
        _ => OTHERS
            .split_whitespace()
            .any(|known| known == name)
            .then_some(Behaviour::Computation),
    }
}

fn register(inst: &Inst, index: usize) -> Reg {
    match inst.operands.get(index) {
        Some(Operand::Reg(operand)) => operand.reg,
        _ => Reg::None,
    }
}

fn comparison(tested: Reg, constant: u64) -> Option<Comparison> {
    match tested {
        Reg::One(register, _) => Some(Comparison {
            register,
            width: Width::of(tested),
            constant,
        }),
        _ => None,
    }
}

impl Behaviours for AArch64 {
    fn behaviour(&self, inst: &Inst) -> Option<Behaviour> {
        let listed = self.behaviours.get(&self.isa, inst.opcode)?;
        let behaviour = match self
            .knows(inst.opcode)
            .then(|| self.meaning(inst.opcode, &inst.operands))
            .flatten()
        {
            Some(Op::Constant { bits, .. }) => Behaviour::Constant(bits),
            Some(Op::Copy {
                from: Place::Zero, ..
            }) => Behaviour::Constant(0),
            _ => listed,
        };
        let is_relocated_oddly = |operand: &Operand| matches!(operand, Operand::Symbol { target_flags, .. } if !PLAIN_RELOCATIONS.contains(target_flags));
        if_plain(inst, behaviour).filter(|_| !inst.operands.iter().any(is_relocated_oddly))
    }

    fn as_branch(&self, inst: &Inst) -> Option<Branch> {
        let target = inst.operands.iter().find_map(|operand| match operand {
            Operand::Block(target) => Some(*target),
            _ => None,
        })?;
        let (equal, zero_test) = match (self.isa.name(inst.opcode), inst.operands[0]) {
            ("B", _) => return Some(Branch::Always),
            // Conditions 0 and 1 are `eq` and `ne`.
            ("Bcc", Operand::Imm(condition)) => ((condition < 2).then_some(condition == 0), None),
            ("CBZW" | "CBZX", _) => (Some(true), Some(comparison(register(inst, 0), 0)?)),
            ("CBNZW" | "CBNZX", _) => (Some(false), Some(comparison(register(inst, 0), 0)?)),
            ("TBZW" | "TBZX" | "TBNZW" | "TBNZX", _) => (None, None),
            _ => return None,
        };
        Some(Branch::If {
            target,
            equal,
            zero_test,
        })
    }

    fn as_comparison(&self, inst: &Inst) -> Option<Comparison> {
        let &[_, _, Operand::Imm(value), Operand::Imm(0), ..] = &inst.operands[..] else {
            return None;
        };
        let is_comparison = matches!(self.isa.name(inst.opcode), "SUBSWri" | "SUBSXri")
            && matches!(register(inst, 0), Reg::Zero(_))
            && self.behaviour(inst).is_some();
        comparison(register(inst, 1), value as u64).filter(|_| is_comparison)
    }

    fn live_flags_cost_bytes(&self) -> bool {
        false
    }
}
