//! AArch64's registers.

use crate::machine::{Loc, Reg, RegSet, View};
use std::ops::BitOr;

impl Loc {
    pub const BASE_POINTER: Loc = Loc::x(19);
    pub const FP: Loc = Loc::x(29);
}

/// Reads one of LLVM's register names. A tuple's name lists its members, as in `Q0_Q1`.
pub fn register(name: &str) -> Reg {
    if name.contains('_') {
        let members = name.split('_').map(|part| register(part).physical());
        return match members.fold(RegSet::EMPTY, BitOr::bitor) {
            RegSet::EMPTY => Reg::Other,
            members => Reg::Several(members),
        };
    }
    match name {
        "NZCV" => return Reg::Flags,
        "" => return Reg::None,
        "FP" => return Reg::One(Loc::FP, View::X),
        "LR" => return Reg::One(Loc::LR, View::X),
        "SP" => return Reg::One(Loc::SP, View::X),
        "WSP" => return Reg::One(Loc::SP, View::W),
        "XZR" => return Reg::Zero(View::X),
        "WZR" => return Reg::Zero(View::W),
        _ => {}
    }
    let Some(Ok(number)) = name.get(1..).map(str::parse) else {
        return Reg::Other;
    };
    match name.as_bytes()[0] {
        b'W' => Reg::One(Loc::x(number), View::W),
        b'X' => Reg::One(Loc::x(number), View::X),
        b'B' => Reg::One(Loc::v(number), View::B),
        b'H' => Reg::One(Loc::v(number), View::H),
        b'S' => Reg::One(Loc::v(number), View::S),
        b'D' => Reg::One(Loc::v(number), View::D),
        b'Q' => Reg::One(Loc::v(number), View::Q),
        b'Z' => Reg::One(Loc::v(number), View::Z),
        _ => Reg::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_views_and_tuple_members() {
        assert_eq!(register("W30"), Reg::One(Loc::LR, View::W));
        assert_eq!(register("Z3"), Reg::One(Loc::v(3), View::Z));
        let members = |name| register(name).locs().collect::<Vec<_>>();
        assert_eq!(members("Q31_Q0"), [Loc::v(0), Loc::v(31)]);
        assert_eq!(members("X28_FP"), [Loc::x(28), Loc::FP]);
        assert_eq!(members("W7_HI"), [Loc::x(7)]);
        for name in ["FPCR", "P0_P1", "ZAB0", "ZT0", "ZA"] {
            assert_eq!(register(name), Reg::Other, "{name}");
        }
    }
}
