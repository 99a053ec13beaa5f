//! The checker follows memory byte by byte: it proves merged, split, narrowed and forwarded accesses,
//! and refuses each with one thing wrong.

use crate::assembly::*;
use crate::host::Program;
use dovetail_core::analysis::survey::Survey;
use dovetail_core::check::Refusal;
use dovetail_core::machine::*;
use dovetail_core::plan::*;
use dovetail_core::rewrite::{Rewrite, Search};
use dovetail_core::window::{Context, Kind, Node};

const HALF: Element = Element::plain(2, View::W);

/// A new instruction. For each of its registers, the old instructions that it claims.
pub fn built(program: &Program, mut inst: Inst, claimed: &[&[u32]]) -> Planned {
    inst.memory.clear();
    let mut claims = Vec::new();
    for (olds, register) in claimed.iter().zip(0..) {
        for &old in *olds {
            inst.memory
                .extend(program.blocks[0][old as usize].memory.iter().copied());
            let old = TransferId {
                inst: InstId(old),
                register: 0,
            };
            claims.push(Claim { register, old });
        }
    }
    Planned {
        inst,
        source: Source::Built(claims.into()),
    }
}

pub fn kept(program: &Program, index: usize) -> Planned {
    Planned {
        inst: program.blocks[0][index].clone(),
        source: Source::Kept,
    }
}

pub fn verdict(program: &Program, code: impl Into<Vec<Planned>>) -> Result<(), Refusal> {
    let part = BlockPlan {
        block: BlockId::ENTRY,
        detour: Vec::new(),
        code: code.into(),
        newly_live: RegSet::EMPTY,
        newly_dead: RegSet::EMPTY,
    };
    program.check(&Plan { blocks: vec![part] })
}

#[track_caller]
pub fn assert_refusal(verdict: Result<(), Refusal>, reason: &str) {
    let refusal = verdict.expect_err("it is wrong");
    assert!(refusal.contains(reason), "refused because {refusal}");
}

/// Copies a word and two halfwords from x0 to `to`.
fn mixed_copy(to: u32) -> Program {
    let fields = [(Element::W, 0), (HALF, 4), (HALF, 6)].into_iter();
    Program::straight(fields.flat_map(|(element, at)| {
        [
            access(false, element, 8, 0, at),
            access(true, element, 8, to, at),
        ]
    }))
}

fn as_one_copy(program: &Program, to: u32) -> [Planned; 2] {
    [
        built(program, load(8, 0, 0), &[&[0, 2, 4]]),
        built(program, store(8, to, 0), &[&[1, 3, 5]]),
    ]
}

#[test]
fn merged_copy() {
    let mut program = mixed_copy(LONE_POINTER);
    let right = as_one_copy(&program, LONE_POINTER);
    assert_eq!(verdict(&program, right.clone()), Ok(()));
    let unclaimed = built(&program, store(8, LONE_POINTER, 0), &[&[1, 3]]);
    assert_refusal(
        verdict(&program, [right[0].clone(), unclaimed]),
        "dropped or invented",
    );
    program.is_big_endian = true;
    assert_eq!(verdict(&program, right.clone()), Ok(()));
    program.traits.push("strict-align");
    assert_refusal(verdict(&program, right), "misaligned");

    let overlapping = mixed_copy(1);
    assert_refusal(
        verdict(&overlapping, as_one_copy(&overlapping, 1)),
        "may overlap",
    );
}

#[test]
fn merged_constants_in_both_byte_orders() {
    let word = |offset| access(true, Element::W, 8, 0, offset);
    let mut program = Program::straight([
        constant(8, 1, View::W),
        word(0),
        constant(8, 2, View::W),
        word(4),
    ]);
    for is_big_endian in [false, true] {
        program.is_big_endian = is_big_endian;
        let [little, big] = [(1, 2), (2, 1)].map(|(low, high)| {
            let value = [constant(8, low, View::X), insert(8, 4, high)]
                .map(|inst| built(&program, inst, &[]));
            verdict(
                &program,
                [&value[..], &[built(&program, store(8, 0, 0), &[&[1, 3]])]].concat(),
            )
        });
        let (right, wrong) = if is_big_endian {
            (big, little)
        } else {
            (little, big)
        };
        assert_eq!(right, Ok(()));
        assert_refusal(wrong, "stores something else");
    }
}

#[test]
fn store_split_into_equal_halves() {
    let in_halves = |upper| {
        let program =
            Program::straight([constant(8, 7, View::X), insert(8, 4, upper), store(8, 0, 0)]);
        let pair = encode(Op::Access(Access::new(
            true,
            Element::W,
            &[x(8), x(8)],
            x(0),
            0,
        )));
        verdict(
            &program,
            [kept(&program, 0), built(&program, pair, &[&[2], &[2]])],
        )
    };
    assert_eq!(in_halves(7), Ok(()));
    assert_refusal(in_halves(8), "stores something else");
}

#[test]
fn narrowed_load_and_store() {
    let program = Program::straight([load(8, 0, 0), access(true, Element::W, 8, 1, 0)]);
    let narrowed = |element, offset| built(&program, access(false, element, 8, 0, offset), &[&[0]]);
    assert_eq!(
        verdict(&program, [narrowed(Element::W, 0), kept(&program, 1)]),
        Ok(())
    );
    for wrong in [narrowed(Element::W, 4), narrowed(HALF, 0)] {
        assert_refusal(
            verdict(&program, [wrong, kept(&program, 1)]),
            "stores something else",
        );
    }
    let half = built(&program, access(true, HALF, 8, 1, 0), &[&[1]]);
    assert_refusal(
        verdict(&program, [kept(&program, 0), half]),
        "dropped or invented",
    );
}

#[test]
fn forwarded_load() {
    let forwarded = |between: Inst, reload: Inst, view| {
        let program = Program::straight([store(3, 0, 0), between, reload]);
        let copy = encode(Op::Copy {
            to: x(4),
            from: x(3),
            view,
        });
        verdict(
            &program,
            [
                kept(&program, 0),
                kept(&program, 1),
                built(&program, copy, &[]),
            ],
        )
    };
    let word = |offset| access(false, Element::W, 4, 0, offset);
    assert_eq!(
        forwarded(store(5, LONE_POINTER, 0), load(4, 0, 0), View::X),
        Ok(())
    );
    assert_eq!(forwarded(store(5, 0, 4), word(0), View::W), Ok(()));
    for wrong in [
        forwarded(store(5, 1, 0), load(4, 0, 0), View::X),
        forwarded(store(5, 0, 4), load(4, 0, 0), View::X),
        forwarded(barrier(), load(4, 0, 0), View::X),
        forwarded(opaque(7, 7, 7), word(4), View::W),
    ] {
        assert_refusal(wrong, "x4 ends with another value");
    }
}

#[test]
fn symbols_differ_by_name_offset_and_relocation() {
    let symbol = |number, offset, target_flags| Operand::Symbol {
        symbol: SymbolId(number),
        offset,
        target_flags,
    };
    let mut inst = add(3, 4, 0);
    inst.operands[2] = symbol(1, 8, 2);
    let program = Program::straight([inst]);
    let with = |operand| {
        let mut planned = kept(&program, 0);
        planned.inst.operands[2] = operand;
        verdict(&program, [planned])
    };
    assert_eq!(with(symbol(1, 8, 2)), Ok(()));
    for other in [symbol(2, 8, 2), symbol(1, 0, 2), symbol(1, 8, 1)] {
        assert_refusal(with(other), "no register changed");
    }
}

#[test]
fn moved_instruction() {
    let swapped = |first: Inst, second: Inst, source| {
        let program = Program::straight([first, second]);
        verdict(
            &program,
            [
                Planned {
                    source,
                    ..kept(&program, 1)
                },
                kept(&program, 0),
            ],
        )
    };
    assert_eq!(
        swapped(opaque(3, 4, 4), opaque(5, 4, 4), Source::Moved),
        Ok(())
    );
    assert_refusal(
        swapped(opaque(3, 4, 4), opaque(5, 4, 4), Source::Kept),
        "out of order",
    );
    assert_refusal(
        swapped(opaque(3, 4, 4), opaque(5, 3, 4), Source::Moved),
        "another input",
    );
    assert_refusal(
        swapped(opaque(3, 4, 4), barrier(), Source::Moved),
        "cannot move",
    );
}

/// Copies the first eight bytes of `mixed_copy` at once.
struct WholeCopy;

impl Rewrite for WholeCopy {
    fn suits(&self, _: &Function) -> bool {
        true
    }

    fn screen(&self, _: &Context, _: &Survey) -> bool {
        true
    }

    fn run(&self, search: &mut Search) {
        const KIND: Kind = Kind {
            name: "",
            remark: "",
            message: "",
        };
        let _ = search.commit(|tx| {
            let value = tx.new_value(Bank::General.registers());
            let merged = [false, true].map(|is_store| {
                let nodes = tx
                    .nodes()
                    .iter()
                    .filter(|node| node.access().is_some_and(|one| one.is_store == is_store));
                let parts: Vec<_> = nodes.flat_map(Node::cells).copied().collect();
                let base = tx.access_at(tx.position_of(parts[0])).base;
                let cell = tx.regroup(&parts, tx[parts[0]].address, Element::X);
                Node::accessing(
                    Access::new(is_store, Element::X, &[value], base, 0),
                    &[cell],
                    0,
                )
            });
            (0..tx.nodes().len()).for_each(|_| _ = tx.remove(0));
            merged.into_iter().rev().for_each(|node| tx.insert(0, node));
            let techniques = tx.settle()?;
            tx.record(0, &KIND, techniques);
            Ok(())
        });
    }
}

#[test]
fn regrouped_cells_make_the_claims() {
    let program = mixed_copy(LONE_POINTER);
    let plan = program.plan_with(&[&WholeCopy]).expect("it is shorter");
    assert_eq!(plan.blocks[0].code.len(), 2);
    assert_eq!(program.check(&plan), Ok(()));
}
