//! AArch64's instructions.

use crate::{Cases, judge};
use dovetail_core::machine::*;
use dovetail_core::target::Architecture;

fn x(number: u32) -> Place {
    Place::Reg(Loc::x(number))
}

fn v(number: u32) -> Place {
    Place::Reg(Loc::v(number))
}

/// The end of the mnemonic, the registers' letter, bytes, view, and whether the sign is extended.
const ELEMENTS: [(&str, char, u8, View, bool); 14] = [
    ("b", 'w', 1, View::W, false),
    ("h", 'w', 2, View::W, false),
    ("", 'w', 4, View::W, false),
    ("", 'x', 8, View::X, false),
    ("sb", 'w', 1, View::W, true),
    ("sb", 'x', 1, View::X, true),
    ("sh", 'w', 2, View::W, true),
    ("sh", 'x', 2, View::X, true),
    ("sw", 'x', 4, View::X, true),
    ("", 'b', 1, View::B, false),
    ("", 'h', 2, View::H, false),
    ("", 's', 4, View::S, false),
    ("", 'd', 8, View::D, false),
    ("", 'q', 16, View::Q, false),
];

/// Every access, at and just beyond the ends of each range.
fn accesses() -> Cases {
    let mut cases = Vec::new();
    for (suffix, letter, size, view, sign_extends) in ELEMENTS {
        let data = if "wx".contains(letter) { x } else { v };
        let scaled = [-65, -64, 1, 63, 64, 4095, 4096].map(|units| units * i64::from(size));
        for bytes in scaled.into_iter().chain([-257, -256, 1, 255, 257]) {
            let update = Some(Update {
                to: x(3),
                by: bytes,
            });
            let addresses = [
                (format!("[x3, #{bytes}]"), bytes, None),
                (format!("[x3, #{bytes}]!"), bytes, update),
                (format!("[x3], #{bytes}"), 0, update),
            ];
            for (address, offset, update) in addresses {
                for mnemonic in ["ldr", "ldp", "str", "stp"] {
                    let (is_store, is_pair) = (mnemonic.starts_with("st"), mnemonic.ends_with('p'));
                    let registers = if is_pair {
                        format!("{letter}1, {letter}2")
                    } else {
                        format!("{letter}1")
                    };
                    let element = Element {
                        size,
                        view,
                        sign_extends,
                    };
                    let data = &[data(1), data(2)][..1 + usize::from(is_pair)];
                    let access = Access {
                        update,
                        ..Access::new(is_store, element, data, x(3), offset)
                    };
                    cases.push((
                        format!("{mnemonic}{suffix} {registers}, {address}"),
                        Op::Access(access),
                    ));
                }
            }
        }
    }
    cases
}

fn arithmetic() -> Cases {
    let copy = |bank: fn(u32) -> Place, view| Op::Copy {
        to: bank(1),
        from: bank(2),
        view,
    };
    let (to, from) = (x(1), x(2));
    let constant = |bits, view| Op::Constant { to, bits, view };
    let insert = |byte, view| Op::Insert {
        to,
        from: to,
        view,
        byte,
        bits: 0xbeef,
    };
    let vector = |bits, view| Op::Constant {
        to: v(1),
        bits,
        view,
    };
    let combine = |left, how, view| Op::Combine {
        to,
        left,
        right: x(3),
        how,
        view,
    };
    let plain = [
        ("add w1, w2, w3", combine(from, Combination::Add, View::W)),
        ("add x1, x2, x3", combine(from, Combination::Add, View::X)),
        (
            "sub x1, x2, x3",
            combine(from, Combination::Subtract, View::X),
        ),
        (
            "neg w1, w3",
            combine(Place::Zero, Combination::Subtract, View::W),
        ),
        ("orn w1, w2, w3", combine(from, Combination::OrNot, View::W)),
        (
            "mvn x1, x3",
            combine(Place::Zero, Combination::OrNot, View::X),
        ),
        (
            "orr x1, x2, x3, lsl #32",
            combine(from, Combination::OrHigh, View::X),
        ),
        (
            "fmov s1, #-0.125",
            vector((-0.125f32).to_bits().into(), View::S),
        ),
        ("fmov s1, #31.0", vector(31f32.to_bits().into(), View::S)),
        ("fmov d1, #1.9375", vector(1.9375f64.to_bits(), View::D)),
        ("fmov d1, #-2.0", vector((-2f64).to_bits(), View::D)),
        ("fmov d1, #100.0", vector(100f64.to_bits(), View::D)),
        (
            "movi d1, #0xff0000ffff00ff",
            vector(0xff_0000_ffff_00ff, View::D),
        ),
        ("movi v1.2s, #7", vector(0x7_0000_0007, View::D)),
        (
            "movi v1.2s, #0x86, lsl #24",
            vector(0x8600_0000_8600_0000, View::D),
        ),
        ("movz w1, #0", constant(0, View::W)),
        ("movz x1, #0xbeef, lsl #48", constant(0xbeef << 48, View::X)),
        ("movn w1, #0xbeef, lsl #16", constant(0x4110_ffff, View::W)),
        ("movn x1, #0xbeef", constant(!0xbeef, View::X)),
        ("mov w1, #0x12345", constant(0x12345, View::W)),
        ("movk w1, #0xbeef, lsl #16", insert(2, View::W)),
        ("movk w1, #0xbeef, lsl #32", insert(4, View::W)),
        ("movk x1, #0xbeef, lsl #48", insert(6, View::X)),
        ("mov w1, w2", copy(x, View::W)),
        ("mov x1, x2", copy(x, View::X)),
        ("fmov s1, s2", copy(v, View::S)),
        ("fmov d1, d2", copy(v, View::D)),
        ("mov v1.16b, v2.16b", copy(v, View::Q)),
        (
            "movi d1, #0",
            Op::Constant {
                bits: 0,
                to: v(1),
                view: View::D,
            },
        ),
        (
            "movi v1.2d, #0",
            Op::Constant {
                bits: 0,
                to: v(1),
                view: View::Q,
            },
        ),
        ("sxtw x1, w2", Op::SignExtend { to, from }),
        (
            "mov x1, sp",
            Op::Add {
                to,
                from: Place::Reg(Loc::SP),
                amount: 0,
            },
        ),
    ];
    let amounts = [1, 4095, 4096, 4097, 4095 << 12, 4096 << 12]
        .into_iter()
        .flat_map(|amount: i64| [amount, -amount]);
    let adds = amounts.map(|amount| {
        (
            format!("add x1, x2, #{amount}"),
            Op::Add { to, from, amount },
        )
    });
    let patterns = [
        (0x5555_5555, View::W),
        (0x00ff_ff00, View::W),
        (0xe007_e007, View::W),
        (0x3c3c_3c3c_3c3c_3c3c, View::X),
        (0x8000_0001_8000_0001, View::X),
        (0xffc0_0000_0000_03ff, View::X),
        (0x0000_0fff_ffff_f000, View::X),
    ];
    let patterns = patterns.map(|(bits, view)| {
        let letter = if view == View::W { 'w' } else { 'x' };
        (
            format!("orr {letter}1, {letter}zr, #{bits:#x}"),
            constant(bits, view),
        )
    });
    plain
        .into_iter()
        .map(|(text, op)| (text.to_owned(), op))
        .chain(adds)
        .chain(patterns)
        .collect()
}

/// What looks like a known instruction to a careless table.
const LOOK_ALIKES: [&str; 24] = [
    "ldnp x1, x2, [x3]",
    "ldtr x1, [x3]",
    "ldar x1, [x3]",
    "ldapur x1, [x3]",
    "ldr x1, [x3, x2]",
    "ldraa x1, [x3]",
    "stgp x1, x2, [x3]",
    "stg x1, [x3]",
    "ldr z1, [x3]",
    "adds x1, x2, #1",
    "add w1, w2, #1",
    "orr x1, x2, x3",
    "orr x1, xzr, x2, lsl #1",
    "orr v1.16b, v2.16b, v3.16b",
    "movi v1.2d, #0xff",
    "movi v1.4s, #7",
    "movi v1.2s, #7, msl #8",
    "fmov v1.2d, #2.0",
    "orr x1, x2, #0xff",
    "orr x1, x2, x3, lsr #32",
    "orn x1, x2, x3, lsl #1",
    "add x1, x2, x3, lsl #1",
    "sub x1, x2, w3, sxtw",
    "sxth x1, w2",
];

#[test]
fn the_table_agrees_with_the_assembler() {
    let flags = ["-triple=aarch64", "-mattr=+v8.5a,+mte,+sve"];
    judge(
        Architecture::AArch64,
        &flags,
        [accesses(), arithmetic()].concat(),
        &LOOK_ALIKES,
    );
}
