//! Runs a whole function on numbers. Callees, the unwinder and LLVM's later passes spoil all they may.

use crate::assembly::ISA;
use crate::code::{CALLEE_SAVED, POINTER, RESERVED, pad_of, target_of};
use crate::generator::Dice;
use crate::host::Program;
use crate::interpreter::{Machine, scramble};
use dovetail_core::machine::*;
use std::collections::BTreeMap;

const INPUTS: u64 = 12;
/// No rewrite changes how many conditional branches run, so endless loops are cut off alike.
const BRANCH_LIMIT: u32 = 24;
const OBJECT: u64 = 0x10_0000;
const STACK: u64 = 0x20_0000;

/// For each input: what each callee was given, and then what the caller got.
pub fn behaviour(program: &Program) -> Vec<Vec<u128>> {
    let outline = program.outline();
    (0..INPUTS)
        .map(|input| Run::new(input).finish(program, &outline))
        .collect()
}

struct Run {
    machine: Machine,
    is_equal: bool,
    /// Only calls roll them, so that both versions of a function meet the same callees.
    dice: Dice,
    seen: Vec<u128>,
}

/// Often one that branches tell apart, or that only the upper half tells from another.
fn value(dice: &mut Dice) -> u128 {
    let any = dice.roll();
    dice.pick(&[0, 1, 1 << 32, 1 << 32 | 1, any, any]).into()
}

fn garbage(salt: u64, loc: Loc) -> u128 {
    scramble(salt ^ loc.index() as u64).into()
}

impl Run {
    fn new(input: u64) -> Run {
        let mut dice = Dice::new(input);
        let mut registers: [u128; 64] = std::array::from_fn(|_| value(&mut dice));
        registers[POINTER as usize] = OBJECT.into();
        registers[Loc::SP.index()] = STACK.into();
        let machine = Machine {
            registers,
            stored: BTreeMap::new(),
        };
        Run {
            machine,
            is_equal: input.is_multiple_of(2),
            dice,
            seen: Vec::new(),
        }
    }

    fn finish(mut self, program: &Program, outline: &Outline) -> Vec<u128> {
        let (mut block, mut branches) = (0, 0);
        'blocks: while branches < BRANCH_LIMIT {
            self.spoil(RegSet::ALL - outline.blocks[block].live_in, 0);
            let mut is_between_labels = false;
            for inst in &program.blocks[block] {
                let mut next = None;
                match ISA.name(inst.opcode) {
                    "EH_LABEL" => is_between_labels ^= true,
                    "BL" => {
                        if self.call(inst, is_between_labels) {
                            next = pad_of(&program.blocks, block);
                        }
                    }
                    "RET" => return self.leave(program.stage),
                    "B" => next = target_of(inst),
                    name if inst.is(InstFlags::BRANCH) => {
                        branches += 1;
                        next = target_of(inst).filter(|_| match name {
                            "Bcc" => self.is_equal == (inst.operands[0] == Operand::Imm(0)),
                            _ => (self.read(inst, 0) == 0) == (name == "CBZX"),
                        });
                    }
                    name => self.compute(name, inst),
                }
                if let Some(next) = next {
                    block = next.index();
                    continue 'blocks;
                }
            }
            // Only a corrupt plan takes a block's jump away.
            return Vec::new();
        }
        self.seen
    }

    fn read(&self, inst: &Inst, index: usize) -> u128 {
        let Operand::Reg(RegOperand {
            reg: Reg::One(loc, view),
            ..
        }) = inst.operands[index]
        else {
            unreachable!("only registers are read")
        };
        self.machine.registers[loc.index()]
            & u128::MAX >> (128 - 8 * u32::from(view.bytes().unwrap()))
    }

    fn compute(&mut self, name: &str, inst: &Inst) {
        let result = match (name, inst.operands.get(2)) {
            ("SUBSWri" | "SUBSXri", Some(&Operand::Imm(with))) => {
                self.is_equal = self.read(inst, 1) == with as u128;
                return;
            }
            ("CSELXr", _) => self.read(inst, if self.is_equal { 1 } else { 2 }),
            ("ORRv16i8", _) => self.read(inst, 1) | self.read(inst, 2),
            _ => return self.machine.execute(inst),
        };
        self.machine.registers[inst.defines().lowest().unwrap().index()] = result;
    }

    fn spoil(&mut self, registers: RegSet, salt: u64) {
        for loc in registers - RESERVED {
            self.machine.registers[loc.index()] = garbage(salt, loc);
        }
    }

    fn show_memory(&mut self) {
        let bytes = self.machine.stored.range(OBJECT..OBJECT + 64);
        let digest = bytes.fold(0, |digest, (at, byte)| {
            scramble(digest ^ at << 8 ^ u64::from(*byte))
        });
        self.seen.push(digest.into());
    }

    /// Returns whether the callee throws.
    fn call(&mut self, inst: &Inst, may_throw: bool) -> bool {
        self.seen.extend(&self.machine.registers[..2]);
        self.show_memory();
        let (salt, throws) = (self.dice.roll(), self.dice.one_in(2) && may_throw);
        self.machine
            .stored
            .extend((OBJECT..OBJECT + 16).step_by(4).zip(salt.to_le_bytes()));
        self.spoil(
            RegSet::ALL
                - if throws {
                    CALLEE_SAVED
                } else {
                    inst.preserved().unwrap()
                },
            salt,
        );
        for loc in Bank::Vector.registers() {
            self.machine.registers[loc.index()] ^= garbage(salt, loc) << 64;
        }
        self.machine.registers[0] = value(&mut self.dice);
        self.is_equal = self.dice.one_in(2);
        throws
    }

    fn leave(mut self, stage: Stage) -> Vec<u128> {
        self.seen.push(self.machine.registers[0]);
        self.show_memory();
        if stage == Stage::Final {
            let low_half = |loc: Loc| u128::from(self.machine.registers[loc.index()] as u64);
            self.seen.extend(CALLEE_SAVED.map(low_half));
        }
        self.seen
    }
}
