//! The planners, the checker and the tests' interpreter all share one table of what AArch64's opcodes
//! mean. Here LLVM's assembler judges it: each case is written as assembly and as an `Op`.

use dovetail_core::machine::*;
use std::io::Write;
use std::process::Command;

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
fn accesses() -> Vec<(String, Op<Place>)> {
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
                    let access = Access {
                        is_store,
                        element,
                        first: data(1),
                        second: is_pair.then(|| data(2)),
                        base: x(3),
                        offset,
                        update,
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

fn arithmetic() -> Vec<(String, Op<Place>)> {
    let copy = |bank: fn(u32) -> Place, view| Op::Copy {
        to: bank(1),
        from: bank(2),
        view,
    };
    let (to, from) = (x(1), x(2));
    let plain = [
        ("mov w1, w2", copy(x, View::W)),
        ("mov x1, x2", copy(x, View::X)),
        ("fmov s1, s2", copy(v, View::S)),
        ("fmov d1, d2", copy(v, View::D)),
        ("mov v1.16b, v2.16b", copy(v, View::Q)),
        (
            "movi d1, #0",
            Op::ZeroVector {
                to: v(1),
                view: View::D,
            },
        ),
        (
            "movi v1.2d, #0",
            Op::ZeroVector {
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

#[derive(Debug, PartialEq)]
enum Field {
    Reg(Reg),
    Imm(i64),
}

/// The opcode and operands of each line, if the assembler takes it.
fn assemble(lines: &[&str]) -> Vec<Option<(&'static str, Vec<Field>)>> {
    let mut source = tempfile::NamedTempFile::new().unwrap();
    lines
        .iter()
        .for_each(|line| writeln!(source, ".byte 0\n{line}").unwrap());
    let flags = ["-triple=aarch64", "-mattr=+v8.5a,+mte,+sve", "-show-inst"];
    let output = Command::new("llvm-mc-22")
        .args(flags)
        .arg(source.path())
        .output();
    let listing = String::from_utf8(output.expect("llvm-22 is installed").stdout)
        .unwrap()
        .leak();
    let parse = |text: &'static str| {
        let mut parts = text.split_once("<MCInst #")?.1.split("<MCOperand ");
        let field = |part: &str| match part.split_once('>')?.0.split_once(':')? {
            ("Reg", name) => Some(Field::Reg(dovetail_core::target::aarch64::register(name))),
            (_, value) => value.parse().ok().map(Field::Imm),
        };
        Some((
            parts.next()?.split_whitespace().nth(1)?,
            parts.filter_map(field).collect(),
        ))
    };
    let parsed: Vec<_> = listing.split(".byte").skip(1).map(parse).collect();
    assert_eq!(parsed.len(), lines.len());
    parsed
}

#[test]
fn the_table_agrees_with_the_assembler() {
    let cases = [accesses(), arithmetic()].concat();
    let lines: Vec<_> = cases
        .iter()
        .map(|(text, _)| &text[..])
        .chain(LOOK_ALIKES)
        .collect();
    let assembled = assemble(&lines);
    let mut names: Vec<_> = assembled.iter().flatten().map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.dedup();
    let isa = Isa::new(names, Vec::new());
    let decode = |(name, fields): &(&str, Vec<Field>)| {
        let place = |index: usize| match fields.get(index)? {
            Field::Reg(reg) => Place::of(*reg),
            Field::Imm(_) => None,
        };
        let imm = |index: usize| match fields.get(index)? {
            Field::Imm(value) => Some(*value),
            Field::Reg(_) => None,
        };
        Op::from_operands(isa.find(name)?, &isa, place, imm)
    };
    let field = |operand: &Operand| match operand {
        Operand::Reg(register) => Field::Reg(register.reg),
        Operand::Imm(value) => Field::Imm(*value),
        other => panic!("{other:?} was encoded"),
    };
    for ((text, op), theirs) in cases.iter().zip(&assembled) {
        let ours = op.encode(&isa, InstId(0)).map(|inst| {
            (
                isa.name(inst.opcode),
                inst.operands.iter().map(field).collect(),
            )
        });
        assert_eq!(&ours, theirs, "{text}");
        assert!(
            theirs.iter().all(|theirs| decode(theirs) == Some(*op)),
            "{text}"
        );
    }
    for (text, theirs) in LOOK_ALIKES.iter().zip(&assembled[cases.len()..]) {
        assert_eq!(decode(theirs.as_ref().expect(text)), None, "{text}");
    }
}
