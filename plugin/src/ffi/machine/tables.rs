//! An architecture's opcodes and registers, read from the host once.

use crate::ffi::shim::{self, DtFunction, DtRegisters};
use crate::ffi::slice;
use dovetail_core::machine::{Bank, Loc, Reg, RegSet, View};
use dovetail_core::target::{Architecture, Target};
use std::sync::OnceLock;

pub struct Tables {
    pub architecture: Architecture,
    pub target: Box<dyn Target>,
    pub skimmed_opcodes: Vec<bool>,
    /// By LLVM's number.
    registers: Vec<Reg>,
    numbers: [[u32; View::COUNT]; 64],
    zero_numbers: [u32; View::COUNT],
    flags_number: u32,
}

/// # Safety
/// The shim must have lent the list, and not yet reused it.
unsafe fn union(registers: &[Reg], list: DtRegisters) -> RegSet {
    // SAFETY: the caller vouches for the list.
    let numbers = unsafe { slice(list.data, list.size) };
    numbers.iter().fold(RegSet::EMPTY, |set, number| {
        set | registers[usize::from(*number)].physical()
    })
}

impl Tables {
    /// # Safety
    /// `raw` must be the function that a pass is running on.
    pub unsafe fn of(raw: *mut DtFunction) -> &'static Tables {
        static TABLES: [OnceLock<Tables>; 2] = [OnceLock::new(), OnceLock::new()];
        // SAFETY: the caller vouches for `raw`.
        unsafe {
            let architecture = match shim::dt_architecture(raw) {
                shim::DT_AARCH64 => Architecture::AArch64,
                _ => Architecture::Arm,
            };
            TABLES[architecture as usize].get_or_init(|| Tables::read(raw, architecture))
        }
    }

    /// # Safety
    /// As for `of`.
    unsafe fn read(raw: *mut DtFunction, architecture: Architecture) -> Tables {
        // SAFETY: `raw` is valid, each number is below its bound, names and classes are static,
        // and a name is a C++ identifier.
        let (registers, target) = unsafe {
            let sizes = shim::dt_target_sizes(raw);
            let register =
                |number| architecture.register(shim::dt_register_name(raw, number).read_ascii());
            let registers: Vec<_> = (0..sizes.registers).map(register).collect();
            let opcode = |number| shim::dt_opcode_name(raw, number).read_ascii();
            let class = |number| union(&registers, shim::dt_class_members(raw, number));
            let classes = (0..sizes.register_classes).map(class).collect();
            (
                registers,
                architecture.target((0..sizes.opcodes).map(opcode).collect(), classes),
            )
        };
        let (mut numbers, mut zero_numbers, mut flags_number) = ([[0; _]; _], [0; _], 0);
        for (register, number) in registers.iter().zip(0..) {
            match *register {
                Reg::One(loc, view) => numbers[loc.index()][view as usize] = number,
                Reg::Zero(view) => zero_numbers[view as usize] = number,
                Reg::Flags => flags_number = number,
                _ => {}
            }
        }
        Tables {
            skimmed_opcodes: target.skimmed_opcodes(),
            architecture,
            target,
            registers,
            numbers,
            zero_numbers,
            flags_number,
        }
    }

    pub fn register(&self, number: u32) -> Reg {
        self.registers[number as usize]
    }

    /// LLVM's number for a physical register. Anything else is its "no register".
    pub fn number(&self, register: Reg) -> u32 {
        match register {
            Reg::One(loc, view) => self.numbers[loc.index()][view as usize],
            Reg::Zero(view) => self.zero_numbers[view as usize],
            Reg::Flags => self.flags_number,
            _ => 0,
        }
    }

    pub fn whole_number(&self, loc: Loc) -> u32 {
        self.number(Reg::One(loc, self.target.whole(loc.bank())))
    }

    /// # Safety
    /// As for `union`.
    pub unsafe fn set(&self, list: DtRegisters) -> RegSet {
        // SAFETY: the caller vouches for the list.
        unsafe { union(&self.registers, list) }
    }

    /// Like `set`, without tuples: LLVM reserves every tuple that has one reserved member.
    ///
    /// # Safety
    /// As for `union`.
    pub unsafe fn wholly_in(&self, list: DtRegisters) -> RegSet {
        // SAFETY: the caller vouches for the list.
        let numbers = unsafe { slice(list.data, list.size) };
        let single = |number: &u16| match self.register((*number).into()) {
            Reg::One(loc, _) => Some(loc),
            _ => None,
        };
        numbers.iter().filter_map(single).collect()
    }

    /// # Safety
    /// `mask` must be one of LLVM's register masks.
    pub unsafe fn preserved_by(&self, mask: *const u32) -> RegSet {
        // SAFETY: a mask has one bit for each register.
        let words = unsafe { slice(mask, self.registers.len().div_ceil(32)) };
        let is_preserved = |loc: &Loc| {
            let view = if loc.bank() == Bank::General {
                self.target.whole(Bank::General)
            } else {
                View::B
            };
            let number = self.number(Reg::One(*loc, view));
            // Nothing writes a register that the target lacks.
            *loc == Loc::SP || number == 0 || words[number as usize / 32] >> (number % 32) & 1 != 0
        };
        RegSet::ALL.filter(is_preserved).collect()
    }
}
