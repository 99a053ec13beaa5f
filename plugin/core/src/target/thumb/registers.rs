//! The registers of 32-bit Arm. Dovetail follows the general ones and the flags.

use crate::machine::{Loc, Reg, RegSet, View};
use std::ops::BitOr;

/// r0 to r7, which 16-bit encodings can name.
pub const LOW: RegSet = RegSet::from_bits(0xff);

/// Reads one of LLVM's register names. A pair's name lists its members, as in `R0_R1`.
pub fn register(name: &str) -> Reg {
    match name {
        "" => Reg::None,
        "CPSR" => Reg::Flags,
        "SP" => Reg::One(Loc::SP, View::W),
        "LR" => Reg::One(Loc::LR, View::W),
        _ if name.starts_with('R') && name.contains('_') => {
            let members = name.split('_').map(|part| register(part).physical());
            match members.fold(RegSet::EMPTY, BitOr::bitor) {
                RegSet::EMPTY => Reg::Other,
                members => Reg::Several(members),
            }
        }
        _ => match name.strip_prefix('R').map(str::parse) {
            Some(Ok(number)) => Reg::One(Loc::x(number), View::W),
            _ => Reg::Other,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_general_registers_and_pairs() {
        assert_eq!(register("R12"), Reg::One(Loc::x(12), View::W));
        let members = register("R12_SP").locs().collect::<Vec<_>>();
        assert_eq!(members, [Loc::x(12), Loc::SP]);
        for name in ["PC", "S1", "D0_D1", "RA_AUTH_CODE", "ITSTATE", "ZR"] {
            assert_eq!(register(name), Reg::Other, "{name}");
        }
    }
}
