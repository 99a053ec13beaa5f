//! What registers cost on AArch64: every instruction has one size, so only moves and saves count.

use super::AArch64;
use crate::machine::{Bank, Function, Inst, Loc, RegSet};
use crate::target::prices::{BYTE, OperandAt, Policy, Preference, Price, Prices};

/// Veneers and late expansions use x16 and x17, and LLVM may yet make a frame record of x29 and x30.
const NEVER_ASSIGNED: RegSet = RegSet::from_bits(3 << 16 | 7 << 29);

impl Prices for AArch64 {
    fn policy(&self, function: &Function) -> Option<Policy> {
        let outline = &function.outline;
        let frame_price = |saved: RegSet| {
            let pairs = |bank: Bank| {
                ((saved - RegSet::of(Loc::SP)) & bank.registers())
                    .len()
                    .div_ceil(2) as Price
            };
            8 * BYTE * (pairs(Bank::General) + pairs(Bank::Vector))
        };
        Some(Policy {
            // One more register to save costs more than a move.
            assignable: RegSet::ALL - NEVER_ASSIGNED - (outline.callee_saved - outline.saved),
            compact: RegSet::EMPTY,
            move_price: 4 * BYTE,
            effort: 6,
            frame_price: Box::new(frame_price),
        })
    }

    fn preferences(
        &self,
        _: &Function,
        _: &[Inst],
        _: &[bool],
        _: &mut Vec<Preference<OperandAt>>,
    ) {
    }
}
