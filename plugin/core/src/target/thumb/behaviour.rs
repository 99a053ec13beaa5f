//! The Thumb-2 instructions that `dedupe` understands. Left out are those that use the Q or GE bits,
//! that can trap, that carry a label for position-independent code, and a jump table's address.

use super::Thumb;
use crate::machine::{Inst, Operand, Reg, Width};
use crate::target::behaviour::{Behaviour, Behaviours, Branch, Comparison, if_plain};

const ARITHMETIC: &str =
    "ADD SUB RSB ADC SBC AND ORR ORN EOR BIC LSL LSR ASR ROR CMP CMN CMNz TST TEQ MVN";
const OTHERS: &str = "MUL MLA MLS UMULL SMULL CLZ RBIT REV REV16 REVSH UBFX SBFX BFC BFI \
    UXTB UXTH SXTB SXTH UXTAB UXTAH SXTAB SXTAH MOVr MOVi MOVi8 MOVi16 MOVTi16 LDRpci ADDrSPi";

/// By opcode alone. A constant's value is filled in later.
pub fn of_opcode(name: &str) -> Option<Behaviour> {
    let name = name.strip_prefix("t2").or(name.strip_prefix('t'))?;
    let (stem, form) = name.split_at(name.rfind(char::is_uppercase)? + 1);
    let is_addressing = matches!(form, "i" | "i8" | "i12" | "r" | "s" | "spi");
    let is_operand_form = matches!(
        form.trim_start_matches('z'),
        "" | "i" | "r" | "s" | "ri" | "rr" | "rs" | "ri12" | "i3" | "i8" | "hirr" | "hir"
    );
    match stem {
        "LDR" | "LDRB" | "LDRH" | "LDRSB" | "LDRSH" | "LDRD" if is_addressing => {
            Some(Behaviour::Load)
        }
        "STR" | "STRB" | "STRH" | "STRD" if is_addressing => Some(Behaviour::Store),
        _ if matches!(name, "MOVi" | "MOVi8" | "MOVi16") => Some(Behaviour::Constant(0)),
        _ if name == "MVNi" => Some(Behaviour::Constant(u32::MAX.into())),
        _ if is_operand_form && ARITHMETIC.split(' ').any(|known| known == stem) => {
            Some(Behaviour::Computation)
        }
        _ => OTHERS
            .split_whitespace()
            .any(|known| known == name)
            .then_some(Behaviour::Computation),
    }
}

fn is_predicated(inst: &Inst) -> bool {
    inst.registers().any(|(_, operand)| {
        operand.reg == Reg::Flags && !operand.is_def() && !operand.is_implicit()
    })
}

impl Behaviours for Thumb {
    fn behaviour(&self, inst: &Inst) -> Option<Behaviour> {
        let behaviour = match self.behaviours.get(&self.isa, inst.opcode)? {
            Behaviour::Constant(inverted) => match inst
                .operands
                .iter()
                .find(|operand| !matches!(operand, Operand::Reg(_)))?
            {
                Operand::Imm(value) => Behaviour::Constant(u64::from(*value as u32) ^ inverted),
                _ => Behaviour::Computation,
            },
            other => other,
        };
        if_plain(inst, behaviour).filter(|_| !is_predicated(inst))
    }

    fn as_branch(&self, inst: &Inst) -> Option<Branch> {
        match (self.isa.name(inst.opcode), &inst.operands[..]) {
            ("t2B", _) if !is_predicated(inst) => Some(Branch::Always),
            // Conditions 0 and 1 are `eq` and `ne`.
            ("t2Bcc", &[Operand::Block(target), Operand::Imm(condition), ..]) => Some(Branch::If {
                target,
                equal: (condition < 2).then_some(condition == 0),
                zero_test: None,
            }),
            _ => None,
        }
    }

    fn as_comparison(&self, inst: &Inst) -> Option<Comparison> {
        let (Operand::Reg(tested), &Operand::Imm(value)) =
            (inst.operands.first()?, inst.operands.get(1)?)
        else {
            return None;
        };
        let Reg::One(register, _) = tested.reg else {
            return None;
        };
        let is_comparison = matches!(self.isa.name(inst.opcode), "t2CMPri" | "tCMPi8")
            && self.behaviour(inst).is_some();
        is_comparison.then_some(Comparison {
            register,
            width: Width::All,
            constant: u64::from(value as u32),
        })
    }

    fn live_flags_cost_bytes(&self) -> bool {
        true
    }
}
