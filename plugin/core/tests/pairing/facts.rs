//! Each test takes a valid plan, and withdraws a fact that it rests on. The planner's caution then
//! plays no part: the checker has to see it.

use crate::assembly::*;
use crate::host::Program;
use dovetail_core::machine::*;
use dovetail_core::plan::Plan;

#[track_caller]
pub fn assert_refused(
    mut program: Program,
    reason: &str,
    change: impl FnOnce(&mut Program, &mut Plan),
) {
    let mut plan = program.plan().expect("the code can be improved");
    assert_eq!(program.check(&plan), Ok(()));
    change(&mut program, &mut plan);
    let refusal = program.check(&plan).expect_err("a fact is missing");
    assert!(refusal.contains(reason), "refused because {refusal}");
}

#[track_caller]
fn assert_refused_with(name: &'static str, program: Program, reason: &str) {
    assert_refused(program, reason, |program, _| program.traits.push(name));
}

/// Block 1 may leave before block 2 runs.
fn guarded(storage: Option<Storage>, before: Vec<Inst>, mut after: Vec<Inst>) -> Program {
    after.push(opaque(3, 3, 8));
    Program {
        storage,
        ..Program::new(
            vec![vec![opaque(7, 7, 7)], before, after],
            &[&[1], &[2, 3], &[3]],
        )
    }
}

fn guarded_argument() -> Program {
    guarded(
        Some(Storage::Argument),
        vec![load(3, 0, 0)],
        vec![load(8, 0, 8)],
    )
}

fn guarded_gap() -> Program {
    guarded(
        None,
        vec![load(3, 0, 0), load(4, 0, 40)],
        vec![load(8, 0, 8)],
    )
}

/// The word's upper neighbour is read too, as the pair is aligned.
fn widened() -> Program {
    let mut aligned = load(3, 0, 0);
    aligned.memory[0].align = 16;
    let extend = Op::SignExtend {
        to: x(4),
        from: x(8),
    };
    Program::straight([aligned, access(false, Element::W, 8, 0, 8), encode(extend)])
}

/// Block 1 may run between the two stores.
fn stores_around_a_detour() -> Program {
    let blocks = vec![
        vec![store(3, 0, 0)],
        vec![opaque(5, 5, 5)],
        vec![store(4, 0, 8)],
    ];
    Program::new(blocks, &[&[1, 2], &[2], &[3]])
}

#[test]
fn object_of_unknown_size() {
    assert_refused(guarded_argument(), "might fault", |program, _| {
        program.storage = None
    });
}

#[test]
fn argument_that_may_have_been_freed() {
    assert_refused(guarded_argument(), "might fault", |program, _| {
        program.blocks[0][0] = barrier()
    });
}

#[test]
fn memory_tags() {
    assert_refused_with("mte", guarded_argument(), "might fault");
    assert_refused_with("mte", guarded_gap(), "might fault");
}

#[test]
fn alignment_that_only_the_skipped_load_states() {
    let mut program = guarded_argument();
    program.blocks[2][0].memory[0].align = 8;
    assert_refused_with("strict-align", program, "misaligned");
}

#[test]
fn widening_without_alignment() {
    assert_refused(widened(), "might fault", |program, plan| {
        program.blocks[0][0].memory[0].align = 4;
        plan.blocks[0].code[0].inst.memory[0].align = 4;
    });
}

#[test]
fn functions_that_allow_no_extra_read() {
    for program in [guarded_gap, widened] {
        assert_refused_with("speculative_load_hardening", program(), "forbids");
        assert_refused(program(), "forbids", |program, _| {
            program.settings.exact_reads = true
        });
    }
}

#[test]
fn integer_moved_through_a_vector_register() {
    let copy = || {
        Program::straight([
            load(8, 0, 0),
            access(false, Element::D, 3, 0, 8),
            store(8, LONE_POINTER, 0),
        ])
    };
    assert_refused_with("noimplicitfloat", copy(), "may not use");
    assert_refused(copy(), "may not use", |program, _| program.traits.clear());
}

#[test]
fn new_vector_zero() {
    let zero = |offset| {
        let mut store = store(3, 0, offset);
        store.operands[0] = Operand::Reg(RegOperand {
            reg: Reg::Zero(View::X),
            flags: RegFlags::empty(),
            class: None,
        });
        store
    };
    let double = |offset| access(true, Element::D, 3, 0, offset);
    let stores = || Program::straight([zero(0), double(8), zero(32), double(40)]);
    for name in ["noimplicitfloat", "aarch64_pstate_sm_compatible"] {
        assert_refused_with(name, stores(), "may not use MOVI");
    }
    assert_refused(stores(), "may not use MOVI", |program, _| {
        program.traits.retain(|name| *name != "neon")
    });
}

#[test]
fn register_that_would_not_be_wiped() {
    let far = Program::straight((0..4).map(|index| store(3, 0, 2048 + 8 * index)));
    assert_refused_with("zero-call-used-regs", far, "wiped");
}

#[test]
fn way_into_the_chain_from_outside() {
    assert_refused(
        stores_around_a_detour(),
        "can be reached without",
        |_, plan| plan.blocks[1].detour.clear(),
    );
    assert_refused(stores_around_a_detour(), "its own detour", |_, plan| {
        plan.blocks[1].detour.push(BlockId(0))
    });
}

#[test]
fn store_moved_past_a_side_exit_or_an_endless_loop() {
    for next in [3, 1] {
        assert_refused(
            stores_around_a_detour(),
            "crosses the way into",
            |program, _| program.successors[1].push(next),
        );
    }
}

#[test]
fn what_a_detour_holds() {
    let refused = |inst: Inst, reason| {
        assert_refused(stores_around_a_detour(), reason, |program, _| {
            program.blocks[1][0] = inst
        })
    };
    refused(barrier(), "holds a barrier");
    refused(load(5, 1, 0), "crosses the way into");
    refused(opaque(3, 5, 5), "stores something else");
}

#[test]
fn detour_that_stores_in_a_loop() {
    assert_refused(
        stores_around_a_detour(),
        "stores in a loop",
        |program, _| {
            program.blocks[1][0] = store(5, LONE_POINTER, 0);
            program.successors[1].push(1);
        },
    );
}

#[test]
fn live_ins_that_miss_a_register() {
    let missing = "missing from a block's live-ins";
    assert_refused(guarded_argument(), missing, |_, plan| {
        plan.blocks[1].newly_live = RegSet::EMPTY
    });
    assert_refused(guarded_argument(), missing, |_, plan| {
        plan.blocks[1].newly_dead = RegSet::of(Loc::x(3))
    });
    assert_refused(guarded_argument(), "first block's", |_, plan| {
        plan.blocks[0].newly_live = RegSet::of(Loc::x(9))
    });
}
