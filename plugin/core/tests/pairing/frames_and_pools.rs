//! The checks of slot order and of literal merging refuse what is wrong.

use crate::assembly::*;
use crate::host::Program;
use dovetail_core::check::*;
use dovetail_core::machine::*;
use dovetail_core::pair::plan_literals;
use dovetail_core::plan::LiteralGroup;
use dovetail_core::slots::Unused;
use dovetail_core::target::InstructionSet;

#[track_caller]
fn assert_refusal<T: std::fmt::Debug>(verdict: Result<T, Refusal>, reason: &str) {
    let refusal = verdict.expect_err("it is wrong");
    assert!(refusal.contains(reason), "refused because {refusal}");
}

/// Reloads a slot. Objects 0 and 1 are spill slots, and 2 is a local.
fn reloading(slot: i32, sizes: [u64; 2]) -> Program {
    let mut reload = load(3, 0, 0);
    reload.operands[1] = Operand::FrameIndex(slot);
    reload.memory[0].object = Object::SpillSlot(slot as u32);
    let mut program = Program::straight([reload]);
    let objects = [
        (sizes[0], ObjectFlags::SPILL),
        (sizes[1], ObjectFlags::SPILL),
        (8, ObjectFlags::FROM_ALLOCA),
    ];
    program.frame.objects = objects
        .map(|(size, flags)| FrameObject {
            size,
            align: 8,
            flags,
        })
        .into();
    program
}

#[test]
fn slot_orders() {
    let mut program = reloading(0, [8, 16]);
    assert_eq!(check_slot_order(&program.function(), &[1, 0, 2]), Ok(()));
    assert_refusal(
        check_slot_order(&program.function(), &[1, 1, 2]),
        "no permutation",
    );
    assert_refusal(
        check_slot_order(&program.function(), &[2, 1, 0]),
        "may not move",
    );
    program.frame.has_stack_map = true;
    assert_refusal(
        check_slot_order(&program.function(), &[1, 0, 2]),
        "may not move",
    );
}

fn removing(program: &Program, object: u32, stores: Vec<InstId>) -> Result<(), Refusal> {
    let locals = vec![object];
    check_unused(&program.function(), &Unused { locals, stores })
}

#[test]
fn stores_to_unread_locals() {
    let verdict = |mut inst: Inst, object| {
        inst.operands[1] = Operand::FrameIndex(object);
        let program = Program {
            frame: reloading(0, [8, 8]).frame,
            ..Program::straight([inst])
        };
        removing(&program, 2, vec![InstId(0)])
    };
    assert_eq!(verdict(store(3, 0, 0), 2), Ok(()));
    let ordered = Inst {
        flags: InstFlags::SIDE_EFFECTS,
        ..store(3, 0, 0)
    };
    for (inst, object) in [
        (store(3, 0, 0), 1),
        (store(3, 0, 4), 2),
        (store(3, 0, -8), 2),
        (load(3, 0, 0), 2),
        (ordered, 2),
    ] {
        assert_refusal(verdict(inst, object), "does more than fill");
    }
}

#[test]
fn unused_locals() {
    let verdict = |program: &Program, object| removing(program, object, Vec::new());
    let plain = || reloading(0, [8, 8]);
    assert_eq!(verdict(&plain(), 2), Ok(()));
    assert_refusal(verdict(&reloading(2, [8, 8]), 2), "uses the local");
    for object in [1, 3] {
        assert_refusal(verdict(&plain(), object), "no plain local");
    }
    let [mut protected, mut in_a_block, mut mapped, mut tagged] = [(); 4].map(|()| plain());
    protected.frame.protector = Some(2);
    in_a_block.frame.objects[2].flags |= ObjectFlags::IN_LOCAL_BLOCK;
    mapped.frame.has_stack_map = true;
    tagged.traits.push("sanitize_memtag");
    assert_refusal(verdict(&protected, 2), "no plain local");
    assert_refusal(verdict(&in_a_block, 2), "no plain local");
    assert_refusal(verdict(&mapped, 2), "a table may name");
    assert_refusal(verdict(&tagged, 2), "a table may name");
}

#[test]
fn renumbered_slots() {
    let before = reloading(0, [8, 16]);
    let verdict =
        |after: Program| check_renumbered(&before.function(), &after.function(), &[1, 0, 2]);
    assert_eq!(verdict(reloading(1, [16, 8])), Ok(()));
    assert_refusal(verdict(reloading(1, [8, 16])), "wrong shape");
    assert_refusal(verdict(reloading(0, [16, 8])), "does not use the slots");
}

fn virtual_register(index: u32, flags: RegFlags) -> Operand {
    let reg = Reg::Virtual {
        loc: Loc::virtual_register(index),
        is_whole: true,
    };
    Operand::Reg(RegOperand {
        reg,
        flags,
        class: None,
    })
}

/// Loads two literals, each with its own `adrp`.
fn two_literals() -> (Program, Vec<LiteralGroup>) {
    let insts = [0, 1].into_iter().flat_map(|entry| {
        let page = Loc::virtual_register(2 * entry);
        let [adrp, add] = TARGET.encode_pool_address(InstId(0), page, entry).unwrap();
        let mut load = access(false, Element::D, 0, 0, 0);
        load.operands = [
            virtual_register(2 * entry + 1, RegFlags::DEF),
            add.operands[1],
            add.operands[2],
        ]
        .into_iter()
        .collect();
        [adrp, load]
    });
    let literal = |value: f64| Literal {
        bytes: value.to_le_bytes().into(),
        mentions: 2,
    };
    let program = Program {
        stage: Stage::VirtualRegisters,
        literals: vec![literal(1.2345678912345), literal(6.7891234567891)],
        ..Program::straight(insts)
    };
    let function = program.function();
    let groups = plan_literals(&function, &program.planner(&[]).context, &program.literals);
    assert!(check_literals(&function, &program.literals, &groups).is_ok());
    assert_eq!(groups.len(), 1);
    drop(function);
    (program, groups)
}

#[track_caller]
fn assert_merge_refused(reason: &str, change: impl FnOnce(&mut Program, &mut LiteralGroup)) {
    let (mut program, mut groups) = two_literals();
    change(&mut program, &mut groups[0]);
    assert_refusal(
        check_literals(&program.function(), &program.literals, &groups),
        reason,
    );
}

#[test]
fn merged_literals() {
    assert_merge_refused("another literal", |_, group| {
        group.built[2].1.operands.swap(0, 1)
    });
    assert_merge_refused("merged twice", |_, group| group.entries.push(0));
    assert_merge_refused("a merged literal has another user", |program, _| {
        program.literals[1].mentions += 1
    });
    assert_merge_refused("an erased page address has another user", |program, _| {
        let mut user = Inst {
            id: InstId(9),
            ..opaque(3, 3, 3)
        };
        user.operands[1] = virtual_register(2, RegFlags::empty());
        program.blocks[0].push(user);
    });
}

#[test]
fn pool_that_was_not_merged_as_planned() {
    let (before, groups) = two_literals();
    let mut after = before.clone();
    after.blocks[0] = groups[0]
        .built
        .iter()
        .map(|(_, inst)| inst.clone())
        .collect();
    let mut verdict = |order: [usize; 2]| {
        after.literals[0].bytes = order
            .map(|entry| &before.literals[entry].bytes[..])
            .concat();
        check_literals_applied(
            &before.function(),
            &before.literals,
            &after.function(),
            &groups,
        )
    };
    assert_eq!(verdict([0, 1]), Ok(()));
    assert_refusal(verdict([1, 0]), "another literal");
}
