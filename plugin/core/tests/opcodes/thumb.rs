//! Thumb-2's instructions.

use crate::{Cases, assemble, judge};
use dovetail_core::machine::*;
use dovetail_core::target::Architecture;

const FLAGS: [&str; 1] = ["-triple=thumbv7em"];
const WORD: Element = Element::plain(4, View::W);

fn r(number: u32) -> Place {
    Place::Reg(Loc::x(number))
}

/// Every access, at and just beyond the ends of each range. High registers keep it 32 bits long.
fn accesses() -> Cases {
    let kinds = [
        ("", WORD, 1),
        ("d", WORD, 2),
        ("b", Element::plain(1, View::W), 1),
        ("h", Element::plain(2, View::W), 1),
        ("sb", Element::signed(1, View::W), 1),
        ("sh", Element::signed(2, View::W), 1),
    ];
    let mut cases = Vec::new();
    for (suffix, element, count) in kinds {
        let (registers, data) = (["r9", "r9, r8"][count - 1], &[r(9), r(8)][..count]);
        for bytes in [
            -1024_i64, -1020, -256, -255, -4, 2, 255, 256, 1020, 1024, 4095, 4096,
        ] {
            let update = Some(Update {
                to: r(3),
                by: bytes,
            });
            let addresses = [
                (format!("[r3, #{bytes}]"), bytes, None),
                (format!("[r3, #{bytes}]!"), bytes, update),
                (format!("[r3], #{bytes}"), 0, update),
            ];
            // The assembler does not test the range of a post-index.
            let is_tested = bytes.abs() < [256, 1024][count - 1] && (count == 1 || bytes % 4 == 0);
            for (address, offset, update) in &addresses[..2 + usize::from(is_tested)] {
                let (offset, update) = (*offset, *update);
                for (mnemonic, is_store) in [("ldr", false), ("str", true)] {
                    let access = Access {
                        update,
                        ..Access::new(is_store, element, data, r(3), offset)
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

fn list(is_store: bool, numbers: &[u32], writes_back: bool) -> Op<Place> {
    let data: Vec<_> = numbers.iter().copied().map(r).collect();
    let access = Access::new(is_store, WORD, &data, r(3), 0);
    Op::Access(Access {
        is_list: true,
        update: writes_back.then_some(Update {
            to: r(3),
            by: access.bytes(),
        }),
        ..access
    })
}

/// The assembler writes a narrow `ldm` with writeback without its new base, so that one is left to the
/// tests that run code.
fn lists_and_arithmetic() -> Cases {
    let (to, from) = (r(9), r(2));
    let add = |amount| Op::Add { to, from, amount };
    let cases = [
        ("ldm r3, {r1, r3}", list(false, &[1, 3], false)),
        ("ldm r3, {r1, r2, r4}", list(false, &[1, 2, 4], false)),
        ("ldm r3!, {r1, r8}", list(false, &[1, 8], true)),
        ("stm r3!, {r1}", list(true, &[1], true)),
        ("stm r3!, {r0, r1, r2, r7}", list(true, &[0, 1, 2, 7], true)),
        ("stm r3!, {r1, r8}", list(true, &[1, 8], true)),
        ("stm r3, {r1, r2}", list(true, &[1, 2], false)),
        (
            "mov r9, r2",
            Op::Copy {
                to,
                from,
                view: View::W,
            },
        ),
        ("add r9, r2, #255", add(255)),
        ("add r9, r2, #257", add(257)),
        ("add r9, r2, #4080", add(4080)),
        ("sub r9, r2, #1020", add(-1020)),
        ("sub r9, r2, #4095", add(-4095)),
    ];
    cases.map(|(text, op)| (text.to_owned(), op)).into()
}

const LOOK_ALIKES: [&str; 14] = [
    "ldrt r1, [r3]",
    "ldrex r1, [r3]",
    "ldr r1, [r3, r2]",
    "ldr.w r1, [r3, r2, lsl #2]",
    "ldr r1, [pc, #8]",
    "ldr pc, [r3]",
    "str sp, [r3]",
    "ldmdb r3, {r1, r2}",
    "ldm r3, {r0, r1, r2, r4, r5}",
    "adds r9, r2, #1",
    "adds r1, r2, #1",
    "movs r1, r2",
    "it eq; ldreq r1, [r3]",
    "it ne; addne r9, r2, #1",
];

#[test]
fn the_table_agrees_with_the_assembler() {
    judge(
        Architecture::Arm,
        &FLAGS,
        [accesses(), lists_and_arithmetic()].concat(),
        &LOOK_ALIKES,
    );
}

#[test]
fn narrow_forms_mean_what_their_wide_twins_do() {
    let narrow = [
        "ldr r1, [r3, #124]",
        "strh r1, [r3, #62]",
        "ldrb r1, [r3, #31]",
        "str r1, [sp, #1020]",
        "add r1, sp, #1020",
    ];
    for line in narrow {
        let lines = [line, &line.replacen(' ', ".w ", 1)];
        let both: Vec<_> = assemble(Architecture::Arm, &FLAGS, &lines)
            .into_iter()
            .flatten()
            .collect();
        let target = Architecture::Arm.target(vec![both[0].0, both[1].0], Vec::new());
        let [narrow, wide] =
            [0, 1].map(|index| target.meaning(Opcode(index), &both[index as usize].1));
        assert!(
            both[0].0 != both[1].0 && narrow.is_some() && narrow == wide,
            "{line}"
        );
    }
}
