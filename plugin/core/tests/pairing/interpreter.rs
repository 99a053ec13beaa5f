//! Runs code on numbers: a judge that shares no reasoning with the checker.

use crate::assembly::TARGET;
use crate::host::{LIVE_OUT, first_of_each_bank};
use dovetail_core::machine::*;
use dovetail_core::target::InstructionSet;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq)]
pub struct Observed {
    live_registers: Vec<u128>,
    stored: BTreeMap<u64, u8>,
}

pub struct Machine {
    pub registers: [u128; 64],
    pub stored: BTreeMap<u64, u8>,
}

pub fn scramble(value: u64) -> u64 {
    let product = value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

fn in_view(value: u64, view: View) -> u64 {
    match view {
        View::W => (value as u32).into(),
        _ => value,
    }
}

/// x1 starts `overlap` bytes above x0.
pub fn run<'a>(code: impl IntoIterator<Item = &'a Inst>, overlap: i64) -> Observed {
    let mut machine = Machine {
        registers: std::array::from_fn(|index| scramble(index as u64).into()),
        stored: BTreeMap::new(),
    };
    machine.registers[1] = machine.registers[0].wrapping_add_signed(overlap.into());
    code.into_iter().for_each(|inst| machine.execute(inst));
    Observed {
        live_registers: first_of_each_bank(LIVE_OUT)
            .map(|loc| machine.registers[loc.index()])
            .collect(),
        stored: machine.stored,
    }
}

impl Machine {
    fn read_whole(&self, place: Place) -> u128 {
        match place {
            Place::Reg(loc) => self.registers[loc.index()],
            _ => 0,
        }
    }

    fn read(&self, place: Place) -> u64 {
        self.read_whole(place) as u64
    }

    fn write(&mut self, place: Place, value: impl Into<u128>) {
        let Place::Reg(loc) = place else {
            unreachable!("only registers are written")
        };
        self.registers[loc.index()] = value.into();
    }

    pub fn execute(&mut self, inst: &Inst) {
        let (to, value) = match TARGET.decode(inst) {
            Some(Op::Access(access)) => return self.transfer(access),
            Some(Op::Add { to, from, amount }) => (to, self.read(from).wrapping_add_signed(amount)),
            Some(Op::Copy {
                to,
                from,
                view: View::W,
            }) => (to, u64::from(self.read(from) as u32)),
            Some(Op::Copy { to, from, .. }) => (to, self.read(from)),
            Some(Op::SignExtend { to, from }) => (to, self.read(from) as i32 as u64),
            Some(Op::Constant { to, bits, .. }) => (to, bits),
            Some(Op::Insert {
                to,
                from,
                byte,
                bits,
                view,
            }) => {
                let shift = 8 * byte;
                let whole = self.read(from) & !(0xffff << shift) | u64::from(bits) << shift;
                (to, in_view(whole, view))
            }
            Some(Op::Combine {
                to,
                left,
                right,
                how,
                view,
            }) => {
                let (left, right) = (self.read(left), self.read(right));
                let whole = match how {
                    Combination::Add => left.wrapping_add(right),
                    Combination::Subtract => left.wrapping_sub(right),
                    Combination::OrHigh => left | right << 32,
                    Combination::OrNot => left | !right,
                };
                (to, in_view(whole, view))
            }
            Some(other) => unreachable!("{other:?} is not in the test's instruction set"),
            None => {
                let operand = |(_, operand): (usize, &RegOperand)| match operand.reg {
                    Reg::One(loc, view) => Some((Place::Reg(loc), view)),
                    _ => None,
                };
                let operands: Vec<_> = inst.registers().filter_map(operand).collect();
                let input = |index: usize| in_view(self.read(operands[index].0), operands[index].1);
                let (to, view) = operands[0];
                (to, in_view(scramble(input(1)) ^ input(2), view))
            }
        };
        self.write(to, value);
    }

    fn transfer(&mut self, access: Access<Place>) {
        let (base, size) = (self.read(access.base), u64::from(access.element.size));
        for (data, half) in access.data.into_iter().zip(0..) {
            let start = base.wrapping_add_signed(access.offset) + half * size;
            if access.is_store {
                let bytes = self.read_whole(data).to_le_bytes();
                self.stored.extend((start..start + size).zip(bytes));
                continue;
            }
            let byte = |at| *self.stored.get(&at).unwrap_or(&(scramble(at) as u8));
            let loaded =
                (start..start + size).rfold(0, |word, at| word << 8 | u128::from(byte(at)));
            match access.element.sign_extends {
                true => self.write(data, loaded as i32 as u64),
                false => self.write(data, loaded),
            }
        }
        if let Some(update) = access.update {
            self.write(update.to, base.wrapping_add_signed(update.by));
        }
    }
}
