//! Each case is a plan with one flaw, and the checker's reason for refusing it.

use crate::assembly::{add, load, opaque, store};
use crate::code::*;
use crate::host::Program;
use crate::removals;
use dovetail_core::check::{Doubt, RemovalChecker, check_renaming, check_step};
use dovetail_core::dedupe::{At, Layout, Removal, Step};
use dovetail_core::machine::*;
use dovetail_core::rename::{RenamedBlock, Renaming};

#[track_caller]
fn assert_reason<T>(verdict: Result<T, impl Into<Doubt>>, reason: &str) {
    match verdict.map_err(Into::into).err() {
        Some(Doubt::Refused(given)) => assert!(given.contains(reason), "refused because {given}"),
        other => panic!("{other:?}, not: {reason}"),
    }
}

fn outline(program: &mut Program) -> &mut Outline {
    program.outline.as_mut().unwrap()
}

/// `inst`, with another general register in one operand.
fn with(inst: &Inst, index: usize, number: u32) -> Inst {
    let mut inst = inst.clone();
    named(&mut inst, index).reg = Reg::One(Loc::x(number), View::X);
    inst
}

/// Spoils a valid plan, which gives x2's value to x3 and erases the move.
#[track_caller]
fn refuse_renaming(reason: &str, spoil: impl FnOnce(&mut Program, &mut Renaming)) {
    let first = vec![opaque(2, 0, 1), mov(3, 2), insert(3, 1), jump(1)];
    let second = vec![opaque(0, 3, 1), call(), ret()];
    let mut program = function(vec![first, second], Stage::FrameIndices);
    let unchanged = |block: &BlockOutline| RenamedBlock {
        live_in: block.live_in,
        ..RenamedBlock::default()
    };
    let blocks = program.outline().blocks.iter().map(unchanged).collect();
    let mut plan = Renaming { blocks, saving: 4 };
    plan.blocks[0].changes = vec![(0, Some(with(&program.blocks[0][0], 0, 3))), (1, None)];
    assert_eq!(check_renaming(&program.function(), &plan).err(), None);
    spoil(&mut program, &mut plan);
    assert_reason(check_renaming(&program.function(), &plan), reason);
}

fn renamed(plan: &mut Renaming) -> &mut Inst {
    plan.blocks[0].changes[0].1.as_mut().unwrap()
}

#[test]
fn malformed_renamings() {
    refuse_renaming("does not cover", |_, plan| drop(plan.blocks.pop()));
    refuse_renaming("edges that are not listed", |program, _| {
        outline(program).is_reentered = true
    });
    refuse_renaming("edges that are not listed", |program, _| {
        outline(program).has_funclets = true
    });
    refuse_renaming("must stay as it is", |program, _| {
        program.traits.push("split-stack")
    });
    refuse_renaming("out of order", |_, plan| plan.blocks[0].changes.reverse());
    refuse_renaming("outside its block", |_, plan| {
        plan.blocks[0].changes.push((9, None))
    });
    refuse_renaming("MOVKXi is erased", |_, plan| {
        plan.blocks[0].changes.push((2, None))
    });
}

#[test]
fn renamings_that_lose_a_value() {
    refuse_renaming("may not be what", |_, plan| {
        drop(plan.blocks[0].changes.remove(0))
    });
    for (to, from) in [(18, 2), (3, 18)] {
        refuse_renaming("of a reserved register is erased", |program, _| {
            program.blocks[0][1] = mov(to, from)
        });
    }
    refuse_renaming("the caller gets another", |program, _| {
        program.stage = Stage::Final;
        outline(program).callee_saved |= RegSet::of(Loc::x(2));
        program.blocks[1].remove(1);
    });
    let x3 = RegSet::of(Loc::x(3));
    refuse_renaming("would not be updated", |_, plan| {
        plan.blocks[1].live_in -= x3
    });
    refuse_renaming("would be missing", |_, plan| {
        plan.blocks[1].live_in -= x3;
        plan.blocks[1].relisted = x3;
    });
    refuse_renaming("the arguments change", |_, plan| {
        plan.blocks[0].live_in |= x3;
        plan.blocks[0].relisted = x3;
    });
}

#[test]
fn invalid_operands() {
    refuse_renaming("becomes another instruction", |_, plan| {
        *renamed(plan) = add(3, 0, 1)
    });
    refuse_renaming("gets another operand", |_, plan| {
        renamed(plan).operands[2] = Operand::Imm(0)
    });
    let give = |reg| move |_: &mut Program, plan: &mut Renaming| named(renamed(plan), 0).reg = reg;
    refuse_renaming("not followed", give(Reg::Other));
    refuse_renaming(
        "another kind of register",
        give(Reg::One(Loc::x(3), View::W)),
    );
    refuse_renaming(
        "another kind of register",
        give(Reg::One(Loc::v(3), View::X)),
    );
    refuse_renaming("may not trade", give(Reg::One(Loc::x(18), View::X)));
    let change = |block: usize, position: usize, index| {
        move |program: &mut Program, plan: &mut Renaming| {
            let new = with(&program.blocks[block][position], index, 4);
            plan.blocks[block].changes.push((position, Some(new)));
        }
    };
    refuse_renaming("RET must keep its registers", change(1, 2, 0));
    refuse_renaming("operand 1 of BL cannot be", change(1, 1, 1));
    refuse_renaming("parts two operands", change(0, 2, 0));
    let mark = |flag, is_set, number| {
        move |program: &mut Program, plan: &mut Renaming| {
            named(&mut program.blocks[0][0], 0).flags.set(flag, is_set);
            *renamed(plan) = with(&program.blocks[0][0], 0, number);
        }
    };
    refuse_renaming(
        "operand 0 of EORXrr cannot be",
        mark(RegFlags::RENAMABLE, false, 3),
    );
    refuse_renaming(
        "one register for two operands",
        mark(RegFlags::EARLY_CLOBBER, true, 1),
    );
}

/// Spoils the planner's last removal from `code`, or the code under it.
#[track_caller]
fn refuse_removal(code: &[Inst], reason: &str, spoil: impl FnOnce(&mut Program, &mut Removal)) {
    let mut program = function(vec![[code, &[ret()]].concat()], Stage::Final);
    let mut removal = removals::plan(&program)
        .pop()
        .expect("there is something to remove");
    assert_eq!(
        RemovalChecker::new(&program.function())
            .check(&removal)
            .err(),
        None
    );
    spoil(&mut program, &mut removal);
    assert_reason(
        RemovalChecker::new(&program.function()).check(&removal),
        reason,
    );
}

fn replace(position: usize, inst: Inst) -> impl FnOnce(&mut Program, &mut Removal) {
    move |program, _| program.blocks[0][position] = inst
}

/// It touches nothing that the cases use.
fn filler() -> Inst {
    opaque(7, 7, 6)
}

#[test]
fn results_that_are_not_in_place() {
    let code = [load(2, 1, 0), filler(), load(2, 1, 0), opaque(0, 2, 2)];
    refuse_removal(&code, "edges that are not listed", |program, _| {
        outline(program).is_reentered = true
    });
    refuse_removal(&code, "must stay as it is", |program, _| {
        program.traits.push("naked")
    });
    refuse_removal(&code, "no such instruction", |_, removal| {
        removal.position = 9
    });
    refuse_removal(&code, "a result is nowhere", |_, removal| {
        removal.holder = None
    });
    refuse_removal(&code, "BL is not understood", replace(2, call()));
    refuse_removal(
        &code,
        "uses a reserved register",
        replace(2, load(18, 1, 0)),
    );
    refuse_removal(&code, "a store is no spill", replace(2, store(2, 1, 0)));
    for between in [store(3, 4, 0), add(1, 1, 8), constant(2, 0), call()] {
        refuse_removal(&code, "may not hold", replace(1, between));
    }
    let holder = |loc, width| {
        move |_: &mut Program, removal: &mut Removal| removal.holder = Some((loc, width))
    };
    refuse_removal(&code, "cannot stand for", holder(Loc::v(2), Width::All));
    refuse_removal(&code, "cannot stand for", holder(Loc::x(18), Width::All));
    refuse_removal(&code, "still reads Above", holder(Loc::x(2), Width::UpTo4));
    refuse_removal(&code, "for no reason", |_, removal| {
        removal.readers.push((3, filler()))
    });
    refuse_removal(&code, "no move from the holder", |_, removal| {
        removal.replacement = Some(mov(2, 3))
    });
}

#[test]
fn spills_and_comparisons_that_are_needed() {
    let code = [
        spill(false, Element::X, 2, 0),
        filler(),
        spill(true, Element::X, 2, 0),
    ];
    refuse_removal(
        &code,
        "may not hold",
        replace(1, spill(true, Element::W, 3, 0)),
    );
    refuse_removal(&code, "no result to pass on", |_, removal| {
        removal.replacement = Some(filler())
    });
    let code = [
        compare(1, View::X, 0),
        filler(),
        compare(1, View::X, 0),
        select(0, 2, 3),
    ];
    refuse_removal(
        &code,
        "Flags may not hold",
        replace(1, compare(1, View::W, 0)),
    );
    refuse_removal(&code, "still reads Flags", |_, removal| {
        removal.flags_are_set = false
    });
}

#[test]
fn wrong_feeders() {
    let code = [
        constant(0, 1),
        insert(0, 1),
        constant(0, 1),
        filler(),
        insert(0, 1),
    ];
    refuse_removal(&code, "no such feeder", |_, removal| {
        removal.feeder = Some(4)
    });
    refuse_removal(&code, "the feeder does more", replace(2, add(0, 1, 1)));
    refuse_removal(&code, "has another reader", replace(3, store(0, 1, 0)));
    refuse_removal(&code, "may not hold", replace(2, constant(0, 2)));
}

#[test]
fn wrong_readers() {
    let code = [
        add(2, 1, 1),
        add(3, 1, 1),
        store(3, 0, 0),
        filler(),
        store(3, 0, 8),
    ];
    refuse_removal(&code, "out of order", |_, removal| {
        removal.readers.reverse()
    });
    refuse_removal(&code, "still reads Register", |_, removal| {
        drop(removal.readers.pop())
    });
    refuse_removal(&code, "may differ at a reader", replace(3, opaque(2, 7, 6)));
    refuse_removal(&code, "no such reader", |_, removal| {
        removal.readers[1].0 = 9
    });
    refuse_removal(&code, "changes another register", |_, removal| {
        removal.readers[0].1 = with(&removal.readers[0].1, 1, 4);
    });
}

fn at(block: u32, position: usize) -> At {
    (BlockId(block), position)
}

/// Spoils a valid step in a diamond, whose arms hold the same load between other instructions.
#[track_caller]
fn refuse_step(mut step: Step, reason: &str, spoil: impl FnOnce(&mut Vec<Vec<Inst>>, &mut Step)) {
    let check = |blocks: &Vec<Vec<Inst>>, step: &Step| {
        let program = function(blocks.clone(), Stage::Final);
        let function = program.function();
        check_step(&function, &Layout::of(&function), step)
    };
    let arm = vec![filler(), load(2, 1, 0), filler(), jump(3)];
    let top = vec![filler(), jump_on(0, View::X, 1), jump(2)];
    let mut blocks = vec![top, arm.clone(), arm, vec![opaque(0, 2, 3), ret()]];
    if matches!(step, Step::Bypass { .. }) {
        blocks[1] = vec![constant(2, 1), jump(3)];
    }
    assert_eq!(check(&blocks, &step).err(), None);
    spoil(&mut blocks, &mut step);
    assert_reason(check(&blocks, &step), reason);
}

fn put(block: usize, position: usize, inst: Inst) -> impl FnOnce(&mut Vec<Vec<Inst>>, &mut Step) {
    move |blocks, _| blocks[block][position] = inst
}

fn instead(other: Step) -> impl FnOnce(&mut Vec<Vec<Inst>>, &mut Step) {
    move |_, step| *step = other
}

#[test]
fn wrong_hoists() {
    let hoist = |from, to| Step::Hoist { from, to };
    let from = [at(1, 1), at(2, 1)];
    let valid = || hoist(from, at(0, 1));
    refuse_step(
        valid(),
        "no such instruction",
        instead(hoist([at(1, 9), at(2, 1)], at(0, 1))),
    );
    refuse_step(
        valid(),
        "not the branch's arms",
        instead(hoist([at(1, 1); 2], at(0, 1))),
    );
    refuse_step(
        valid(),
        "not above a branch",
        instead(hoist(from, at(0, 2))),
    );
    refuse_step(valid(), "has no equal", put(2, 1, load(2, 1, 8)));
    refuse_step(valid(), "another way in", put(1, 3, jump(2)));
    refuse_step(valid(), "would cross BL", put(2, 0, call()));
    refuse_step(valid(), "would rise above", put(2, 0, store(3, 4, 0)));
    refuse_step(
        valid(),
        "would rise above",
        put(0, 1, jump_on(2, View::X, 1)),
    );
    refuse_step(valid(), "in another order", put(2, 0, constant(2, 0)));
    refuse_step(valid(), "writes a reserved register", |blocks, _| {
        (1..3).for_each(|arm| blocks[arm][1] = load(18, 1, 0));
    });
    refuse_step(valid(), "still reads Flags", |blocks, _| {
        (1..3).for_each(|arm| blocks[arm][1] = compare(1, View::X, 0));
        (blocks[2][0], blocks[2][2]) = (compare(1, View::X, 1), select(3, 4, 5));
    });
}

#[test]
fn steps_that_later_passes_forbid() {
    let arm = vec![constant(16, 1), opaque(0, 16, 0), ret()];
    let blocks = vec![vec![jump_on(0, View::X, 1), jump(2)], arm.clone(), arm];
    let step = Step::Hoist {
        from: [at(1, 0), at(2, 0)],
        to: at(0, 0),
    };
    let check = |attribute| {
        let mut program = function(blocks.clone(), Stage::FrameIndices);
        program.traits.push(attribute);
        let function = program.function();
        check_step(&function, &Layout::of(&function), &step)
    };
    assert_eq!(check("nounwind").err(), None);
    assert_reason(check("naked"), "must stay as it is");
    assert_reason(check("branch-protection-pauth-lr"), "must stay as it is");
    assert_reason(check("sign-return-address"), "uses a withheld register");
}

#[test]
fn wrong_sinks() {
    let sink = |from: &[At], join| Step::Sink {
        from: from.to_vec(),
        join: BlockId(join),
    };
    let both = [at(1, 1), at(2, 1)];
    let valid = || sink(&both, 3);
    refuse_step(valid(), "nothing moves", instead(sink(&[], 3)));
    refuse_step(
        valid(),
        "the join has another way in",
        instead(sink(&both, 0)),
    );
    refuse_step(valid(), "listed twice", instead(sink(&[at(2, 1); 2], 3)));
    refuse_step(valid(), "would fall into", instead(sink(&[at(1, 1)], 3)));
    refuse_step(
        valid(),
        "may not go on to the join",
        put(1, 2, jump_on(0, View::X, 2)),
    );
    refuse_step(valid(), "would sink below", put(1, 2, add(1, 1, 8)));
}

#[test]
fn wrong_bypasses() {
    let bypass = |to| Step::Bypass {
        block: BlockId(1),
        to,
    };
    let valid = || bypass(Some(at(0, 1)));
    refuse_step(valid(), "the block does more", instead(bypass(None)));
    refuse_step(
        valid(),
        "does not go above the branch",
        instead(bypass(Some(at(2, 0)))),
    );
    refuse_step(valid(), "no branch leads", |blocks, _| {
        blocks[0] = vec![jump(1)]
    });
    refuse_step(valid(), "lead nowhere else", put(1, 1, jump(2)));
    refuse_step(
        valid(),
        "would run on another path",
        put(1, 0, load(2, 1, 0)),
    );
    refuse_step(valid(), "still reads Register", put(1, 0, constant(3, 1)));
    refuse_step(valid(), "still reads Flags", |blocks, _| {
        (blocks[1][0], blocks[2][0]) = (compare(1, View::X, 0), select(3, 4, 5));
    });
}

/// LLVM leaves a register out of a block's list where the value that is read does not matter.
#[test]
fn a_read_that_llvm_does_not_list_is_no_fault_of_the_planner() {
    let blocks = vec![
        vec![jump_on(0, View::X, 1), jump(2)],
        vec![constant(2, 1), jump(3)],
        vec![jump(3)],
        vec![opaque(0, 2, 3), ret()],
    ];
    let step = Step::Bypass {
        block: BlockId(1),
        to: Some(at(0, 0)),
    };
    let check = |program: &Program| {
        let function = program.function();
        check_step(&function, &Layout::of(&function), &step)
    };
    let mut program = function(blocks, Stage::Final);
    assert_reason(check(&program), "still reads Register");
    outline(&mut program).blocks[2].live_in -= RegSet::of(Loc::x(2));
    assert_eq!(check(&program).err(), Some(Doubt::Undecided));
}
