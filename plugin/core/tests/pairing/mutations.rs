//! Each test corrupts a valid plan in one way, and names the checker's reason for refusing it.

use crate::assembly::*;
use crate::host::{Program, USABLE};
use dovetail_core::machine::*;
use dovetail_core::plan::{Planned, Source};

#[track_caller]
fn assert_refused<const N: usize>(
    code: [Inst; N],
    reason: &str,
    corrupt: impl FnOnce(&mut Vec<Planned>),
) {
    let block = Program::straight(code);
    let mut plan = block.plan().expect("the code can be improved");
    assert_eq!(block.check(&plan), Ok(()));
    corrupt(&mut plan.blocks[0].code);
    let refusal = block.check(&plan).expect_err("the plan is corrupt");
    assert!(refusal.contains(reason), "refused because {refusal}");
}

pub fn rename(operand: &mut Operand, number: u32) {
    if let Operand::Reg(register) = operand
        && let Reg::One(loc, _) = &mut register.reg
    {
        *loc = if loc.bank() == Bank::Vector {
            Loc::v(number)
        } else {
            Loc::x(number)
        };
    }
}

fn two_loads() -> [Inst; 2] {
    [load(3, 0, 0), load(4, 0, 8)]
}

fn two_stores() -> [Inst; 2] {
    [store(3, 0, 0), store(4, 0, 8)]
}

/// The first value of x3 has to move to a free register, in its definition and in one other use.
fn renamed_stores() -> [Inst; 5] {
    [
        opaque(3, 4, 5),
        opaque(6, 3, 4),
        store(3, 0, 0),
        opaque(3, 6, 5),
        store(3, 0, 8),
    ]
}

#[test]
fn wrong_offset() {
    for code in [two_loads(), two_stores()] {
        assert_refused(code, "another address", |code| {
            code[0].inst.operands[3] = Operand::Imm(1)
        });
    }
}

#[test]
fn wrong_base() {
    assert_refused(two_stores(), "another address", |code| {
        rename(&mut code[0].inst.operands[2], 1)
    });
}

#[test]
fn swapped_registers() {
    let swap = |code: &mut Vec<Planned>| code[0].inst.operands.swap(0, 1);
    assert_refused(two_loads(), "x3 ends with another value", swap);
    assert_refused(two_stores(), "stores something else", swap);
}

#[test]
fn wrong_claim_about_the_halves() {
    assert_refused(two_loads(), "another address", |code| {
        if let Source::Built(claims) = &mut code[0].source {
            claims.iter_mut().for_each(|claim| claim.register ^= 1);
        }
    });
}

#[test]
fn missed_use() {
    assert_refused(renamed_stores(), "gets another input", |code| {
        rename(&mut code[1].inst.operands[1], 3)
    });
}

/// Moves the renamed value of `renamed_stores`, in all three places.
fn move_value(code: &mut [Planned], number: u32) {
    for (position, operand) in [(0, 0), (1, 1), (3, 0)] {
        rename(&mut code[position].inst.operands[operand], number);
    }
}

#[test]
fn renaming_into_a_live_register() {
    assert_refused(renamed_stores(), "x7 ends with another value", |code| {
        move_value(code, 7)
    });
}

#[test]
fn renaming_into_a_reserved_register() {
    assert_refused(renamed_stores(), "is reserved", |code| {
        move_value(code, USABLE)
    });
}

#[test]
fn store_moved_over_an_aliasing_load() {
    let code = [store(3, 0, 0), store(4, 0, 8), load(5, 1, 0)];
    assert_refused(code, "may overlap", |code| code.swap(0, 1));
}

#[test]
fn store_moved_over_a_load_of_its_own_bytes() {
    let code = [store(3, 0, 0), store(4, 0, 8), load(5, 0, 12)];
    assert_refused(code, "may overlap", |code| code.swap(0, 1));
}

#[test]
fn store_moved_over_a_volatile_load() {
    let mut volatile = load(5, LONE_POINTER, 0);
    volatile.memory[0].flags |= MemoryFlags::ORDERED;
    let code = [store(3, 0, 0), store(4, 0, 8), volatile];
    assert_refused(code, "crosses", |code| code.swap(0, 1));
}

#[test]
fn dropped_or_repeated_access() {
    assert_refused(two_stores(), "dropped or invented", Vec::clear);
    assert_refused(two_stores(), "dropped or invented", |code| {
        code.push(code[0].clone())
    });
}

#[test]
fn lost_memory_operand() {
    assert_refused(two_loads(), "lost a memory operand", |code| {
        code[0].inst.memory.pop();
    });
}

#[test]
fn lost_sign_extension() {
    let code = [0, 1].map(|half| access(false, Element::SW, 3 + half, 0, 4 * i64::from(half)));
    assert_refused(code, "ends with another value", |code| {
        code[0].inst.opcode = ISA.find("LDPWi").unwrap()
    });
}

#[test]
fn wrong_writeback() {
    let code = [load(3, 0, 0), load(4, 0, 8), add(0, 0, 16)];
    assert_refused(code, "x0 ends with another value", |code| {
        code[0].inst.operands[4] = Operand::Imm(1)
    });
}

#[test]
fn offset_out_of_reach() {
    assert_refused(two_loads(), "does not fit", |code| {
        code[0].inst.operands[3] = Operand::Imm(64)
    });
}
