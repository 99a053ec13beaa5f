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
    let plain = [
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
    plain
        .into_iter()
        .map(|(text, op)| (text.to_owned(), op))
        .chain(adds)
        .collect()
}

/// What looks like a known instruction to a careless table.
const LOOK_ALIKES: [&str; 16] = [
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
    "movi d1, #0xff",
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
