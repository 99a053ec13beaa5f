//! The checker proves derived constants and folded moves, and refuses each with one thing wrong.

use crate::assembly::*;
use crate::byte_ranges::{assert_refusal, built, kept, verdict};
use crate::host::Program;
use dovetail_core::machine::Combination::{Add, OrHigh, OrNot, Subtract};
use dovetail_core::machine::*;
use dovetail_core::plan::{Planned, Source};

const DIFFERS: &str = "ends with another value";

/// Of new code that is built from nothing.
fn replacing<const N: usize>(old: &[Inst], new: [Inst; N]) -> Result<(), String> {
    let program = Program::straight(old.to_vec());
    verdict(&program, new.map(|inst| built(&program, inst, &[])))
}

#[test]
fn subtracting_the_negation() {
    let subtracts = |bits, old_view, view, left, right| {
        replacing(
            &[
                constant(8, 5000, View::X),
                combine(Add, old_view, 3, x(4), 8),
            ],
            [
                constant(8, bits, View::X),
                combine(Subtract, view, 3, x(left), right),
            ],
        )
    };
    let (negation, w, whole) = (5000u64.wrapping_neg(), View::W, View::X);
    let in_a_word = negation & 0xffff_ffff;
    assert_eq!(subtracts(negation, whole, whole, 4, 8), Ok(()));
    assert_refusal(subtracts(negation + 1, whole, whole, 4, 8), DIFFERS);
    assert_refusal(subtracts(negation, whole, whole, 8, 4), DIFFERS);
    assert_refusal(subtracts(negation, whole, w, 4, 8), DIFFERS);
    for (view, is_right) in [(w, true), (whole, false)] {
        let outcome = replacing(
            &[constant(8, 5000, w), combine(Add, view, 3, x(4), 8)],
            [
                constant(8, in_a_word, w),
                combine(Subtract, view, 3, x(4), 8),
            ],
        );
        assert_eq!(outcome.is_ok(), is_right);
    }
}

#[test]
fn constants_from_constants() {
    let derives = |wanted, view, inst| {
        let seven = || constant(8, 7, View::X);
        replacing(&[seven(), constant(3, wanted, view)], [seven(), inst])
    };
    let from_zero = |how, view| combine(how, view, 3, Place::Zero, 8);
    let cases = [
        (12, add(3, 8, 5), add(3, 8, 6)),
        (
            !6,
            from_zero(Subtract, View::X),
            from_zero(Subtract, View::W),
        ),
        (!7, from_zero(OrNot, View::X), from_zero(Subtract, View::X)),
        (
            7 << 32,
            from_zero(OrHigh, View::X),
            combine(OrHigh, View::X, 3, x(8), 8),
        ),
    ];
    for (wanted, right, wrong) in cases {
        assert_eq!(derives(wanted, View::X, right), Ok(()));
        assert_refusal(derives(wanted, View::X, wrong), DIFFERS);
    }
}

#[test]
fn a_narrow_move_goes_only_if_the_top_half_is_clear() {
    let folds = |make: fn(u32, u32, u32) -> Inst, flags| {
        let made_in = |to| Inst {
            flags,
            ..make(to, 4, 5)
        };
        let program = Program::straight([made_in(3), copy(View::W, 3, 3)]);
        verdict(&program, [kept(&program, 0)])
    };
    assert_eq!(folds(narrow_opaque, InstFlags::empty()), Ok(()));
    assert_refusal(folds(opaque, InstFlags::empty()), DIFFERS);
    for may_be_no_code in [InstFlags::PSEUDO, InstFlags::INLINE_ASM] {
        assert_refusal(folds(narrow_opaque, may_be_no_code), DIFFERS);
    }
}

#[test]
fn a_moved_instruction_names_no_register_but_its_operands() {
    let moves = |implicit| {
        let mut sinking = narrow_opaque(3, 4, 5);
        sinking.operands.push(Operand::Reg(RegOperand {
            reg: Reg::One(Loc::x(implicit), View::X),
            flags: RegFlags::DEF | RegFlags::IMPLICIT,
            class: None,
        }));
        let program = Program::straight([sinking, opaque(6, 4, 5)]);
        let moved = Planned {
            source: Source::Moved,
            ..kept(&program, 0)
        };
        verdict(&program, [kept(&program, 1), moved])
    };
    assert_eq!(moves(3), Ok(()));
    assert_refusal(moves(7), "cannot move");
}
