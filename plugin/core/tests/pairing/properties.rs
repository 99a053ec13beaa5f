//! What must hold for any code.

use crate::assembly::*;
use crate::host::{Program, USABLE};
use crate::idioms;
use crate::interpreter::run;
use crate::mutations::rename;
use dovetail_core::machine::*;
use dovetail_core::plan::{Plan, Planned};
use dovetail_core::rewrite;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn instruction() -> impl Strategy<Value = Inst> {
    let (data, pointer) = (|| POINTERS..USABLE - 2, || 0..POINTERS);
    let kinds = vec![
        (false, Element::X),
        (false, Element::W),
        (false, Element::SW),
        (true, Element::X),
        (true, Element::W),
        (false, Element::D),
        (true, Element::D),
        (false, Element::S),
        (true, Element::S),
        (false, Element::Q),
        (true, Element::Q),
    ];
    let origins = select(vec![0, 0, 0, -16, 1024]);
    let transfer = (select(kinds), data(), pointer(), origins, 0..4i64).prop_map(
        |((is_store, element), data, base, origin, index)| {
            let offset = origin + index * i64::from(element.size);
            access(is_store, element, data, base, offset)
        },
    );
    let extend = |(to, from)| Op::SignExtend {
        to: x(to),
        from: x(from),
    };
    let zero = |to| Op::Constant {
        bits: 0,
        to: Place::Reg(Loc::v(to)),
        view: View::Q,
    };
    prop_oneof![
        20 => transfer,
        1 => data().prop_map(zero).prop_map(encode),
        3 => (data(), data(), data()).prop_map(|(to, a, b)| opaque(to, a, b)),
        1 => (pointer(), -2..3i64).prop_map(|(base, steps)| add(base, base, 8 * steps)),
        1 => (data(), data()).prop_map(extend).prop_map(encode),
    ]
}

/// What takes more than one instruction, or an access of more than one register.
fn idiom() -> impl Strategy<Value = Vec<Inst>> {
    let (data, pointer) = (|| POINTERS..USABLE - 2, || 0..POINTERS);
    let through_a_sum = (any::<bool>(), data(), pointer(), 0..3i64, 0..3i64).prop_map(
        |(is_store, data, base, steps, index)| {
            let (temporary, amount) = (USABLE - 1, 8 * steps);
            let mut inst = access(is_store, Element::X, data, temporary, 8 * index);
            inst.memory = access(is_store, Element::X, data, base, amount + 8 * index).memory;
            let copy = Op::Copy {
                to: x(temporary),
                from: x(base),
                view: View::X,
            };
            vec![
                if amount == 0 {
                    encode(copy)
                } else {
                    add(temporary, base, amount)
                },
                inst,
            ]
        },
    );
    let kinds = select(vec![
        (false, Element::W),
        (false, Element::X),
        (true, Element::X),
    ]);
    let pair_in_a_run =
        (kinds, pointer(), any::<[bool; 3]>()).prop_map(|((is_store, element), base, wanted)| {
            let single = |data, index| {
                access(
                    is_store,
                    element,
                    data,
                    base,
                    index * i64::from(element.size),
                )
            };
            let halves = Access::new(
                is_store,
                element,
                &[x(8), x(9)],
                x(base),
                element.size.into(),
            );
            let mut pair = encode(Op::Access(halves));
            pair.memory = [single(8, 1).memory[0], single(9, 2).memory[0]]
                .into_iter()
                .collect();
            let extend = encode(Op::SignExtend {
                to: x(5),
                from: x(8),
            });
            let others = [single(3, 0), single(4, 3), extend].into_iter().zip(wanted);
            [pair]
                .into_iter()
                .chain(others.filter_map(|(inst, is_wanted)| is_wanted.then_some(inst)))
                .collect()
        });
    let constant = (data(), any::<[u16; 2]>()).prop_map(|(to, [low, bits])| {
        let (to, view) = (x(to), View::X);
        [
            Op::Constant {
                to,
                bits: low.into(),
                view,
            },
            Op::Insert {
                to,
                from: to,
                view,
                byte: 4,
                bits,
            },
        ]
        .map(encode)
        .into()
    });
    prop_oneof![
        25 => instruction().prop_map(|inst| vec![inst]),
        1 => through_a_sum,
        1 => pair_in_a_run,
        1 => constant,
        1 => idioms::copied_fields(),
        1 => idioms::constant_fields(),
        1 => idioms::stored_constant(),
        1 => idioms::related_constants(),
        1 => idioms::moved_result(),
    ]
}

fn code(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Inst>> {
    prop::collection::vec(idiom(), length).prop_map(|idioms| idioms.concat())
}

/// Short blocks, so that the screen does not say yes to all of them.
#[test]
fn whatever_a_rewrite_would_make_its_screen_lets_through() {
    let mut runner = TestRunner::deterministic();
    let blocks = (code(1..8), any::<bool>());
    let draw = |_| {
        let (insts, for_size) = blocks.new_tree(&mut runner).unwrap().current();
        Program {
            for_size,
            ..Program::straight(insts)
        }
    };
    let programs: Vec<_> = (0..20_000).map(draw).collect();
    let suitable = rewrite::ALL
        .iter()
        .filter(|rewrite| rewrite.suits(&programs[0].function()));
    for (index, rewrite) in suitable.enumerate() {
        let (mut made, mut screened_out) = (0, 0);
        for program in &programs {
            let passes = program
                .planner(&[*rewrite])
                .has_prospects(&program.function(), BlockId::ENTRY);
            let is_made = program.plan_with(&[*rewrite]).is_some();
            assert!(
                passes || !is_made,
                "the screen of rewrite {index} stops\n{}",
                program.listing()
            );
            (made, screened_out) = (made + u32::from(is_made), screened_out + u32::from(!passes));
        }
        assert!(
            made > 20 && screened_out > 20,
            "rewrite {index}: {made} made, {screened_out} screened out"
        );
    }
}

/// One block; a branch over a block; and the same with a side exit from either block.
const SHAPES: [&[&[u32]]; 4] = [
    &[&[1]],
    &[&[1, 2], &[2], &[3]],
    &[&[1, 3], &[2], &[3]],
    &[&[1, 2], &[2, 3], &[3]],
];

fn program() -> impl Strategy<Value = Program> {
    let insts = code(4..32);
    let storage = select(vec![None, Some(Storage::Argument)]);
    (insts, select(&SHAPES[..]), any::<bool>(), storage).prop_map(
        |(mut insts, shape, for_size, storage)| {
            let later: Vec<_> = match shape.len() {
                1 => Vec::new(),
                _ => {
                    let mut last = insts.split_off(insts.len() / 2);
                    vec![last.drain(..1).collect(), last]
                }
            };
            Program {
                for_size,
                storage,
                ..Program::new([vec![insts], later].concat(), shape)
            }
        },
    )
}

/// A program that the planner improves, with its plan.
fn planned() -> impl Strategy<Value = (Program, Plan)> {
    program().prop_filter_map("nothing to improve", |program| {
        let plan = program.plan()?;
        Some((program, plan))
    })
}

fn apply(program: &Program, plan: &Plan) -> Vec<Vec<Inst>> {
    let mut blocks = program.blocks.clone();
    for part in &plan.blocks {
        blocks[part.block.index()] = part
            .code
            .iter()
            .map(|planned| planned.inst.clone())
            .collect();
    }
    blocks
}

fn paths_from(program: &Program, block: u32) -> Vec<Vec<usize>> {
    let Some(successors) = program.successors.get(block as usize) else {
        return vec![Vec::new()];
    };
    let tails = successors
        .iter()
        .flat_map(|next| paths_from(program, *next));
    tails
        .map(|tail| [vec![block as usize], tail].concat())
        .collect()
}

fn behaves_alike(program: &Program, plan: &Plan) -> bool {
    let new = apply(program, plan);
    paths_from(program, 0).iter().all(|path| {
        let along = |blocks: &[Vec<Inst>], overlap| {
            run(path.iter().flat_map(|block| &blocks[*block]), overlap)
        };
        let overlaps = [-16, -8, -4, 0, 4, 8, 16, 1024];
        overlaps
            .into_iter()
            .all(|overlap| along(&program.blocks, overlap) == along(&new, overlap))
    })
}

#[derive(Clone, Debug)]
enum Fault {
    Drop,
    Move(Index),
    Operand(Index, u32),
}

fn fault() -> impl Strategy<Value = Fault> {
    prop_oneof![
        1 => Just(Fault::Drop),
        3 => any::<Index>().prop_map(Fault::Move),
        3 => (any::<Index>(), 0..USABLE).prop_map(|(which, number)| Fault::Operand(which, number)),
    ]
}

fn inject(code: &mut Vec<Planned>, at: usize, fault: Fault) {
    match fault {
        Fault::Drop => _ = code.remove(at),
        Fault::Move(to) => {
            let moved = code.remove(at);
            code.insert(to.index(code.len() + 1), moved);
        }
        Fault::Operand(which, number) => match which.get_mut(&mut code[at].inst.operands) {
            Operand::Imm(value) => *value += 1,
            register => rename(register, number),
        },
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 4000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_local_rejects: u32::MAX,
        ..Config::default()
    })]

    #[test]
    fn every_plan_is_shorter_proved_and_right((program, plan) in planned()) {
        prop_assert!(apply(&program, &plan).concat().len() < program.blocks.concat().len());
        prop_assert!(behaves_alike(&program, &plan));
        prop_assert_eq!(program.check(&plan), Ok(()));
    }

    #[test]
    fn every_fault_that_changes_the_result_is_refused(
        (program, mut plan) in planned(), part: Index, at: Index, fault in fault()
    ) {
        let code = &mut part.get_mut(&mut plan.blocks).code;
        prop_assume!(!code.is_empty());
        inject(code, at.index(code.len()), fault);
        prop_assert!(program.check(&plan).is_err() || behaves_alike(&program, &plan));
    }
}
