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
    /// One bit for each number that is a view of one register.
    singles: Vec<usize>,
    /// By register: the view whose bit in a call's mask says that it is preserved.
    mask_numbers: [u32; 64],
    /// The stack pointer, and the registers that the target lacks.
    never_clobbered: RegSet,
}

const WORD_BITS: usize = usize::BITS as usize;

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
        let mut singles = vec![0; registers.len().div_ceil(WORD_BITS)];
        for (register, number) in registers.iter().zip(0..) {
            match *register {
                Reg::One(loc, view) => {
                    numbers[loc.index()][view as usize] = number;
                    singles[number as usize / WORD_BITS] |= 1 << (number as usize % WORD_BITS);
                }
                Reg::Zero(view) => zero_numbers[view as usize] = number,
                Reg::Flags => flags_number = number,
                _ => {}
            }
        }
        let mut mask_numbers = [0; _];
        for loc in RegSet::ALL {
            let view = match loc.bank() {
                Bank::General => target.whole(Bank::General),
                Bank::Vector => View::B,
            };
            mask_numbers[loc.index()] = numbers[loc.index()][view as usize];
        }
        let lacking = RegSet::ALL.filter(|loc| mask_numbers[loc.index()] == 0);
        Tables {
            never_clobbered: lacking.collect::<RegSet>() | RegSet::of(Loc::SP),
            mask_numbers,
            singles,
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

    /// The registers that a bit vector names. Tuples do not count: LLVM reserves every tuple that has
    /// one reserved member.
    ///
    /// # Safety
    /// `bits` must have one bit for each register.
    pub unsafe fn wholly_in(&self, bits: *const usize) -> RegSet {
        // SAFETY: the caller vouches for the length.
        let words = unsafe { slice(bits, self.singles.len()) };
        let mut found = RegSet::EMPTY;
        for (index, (word, singles)) in words.iter().zip(&self.singles).enumerate() {
            let mut left = word & singles;
            while left != 0 {
                let number = index * WORD_BITS + left.trailing_zeros() as usize;
                found |= self.registers[number].physical();
                left &= left - 1;
            }
        }
        found
    }

    /// # Safety
    /// `mask` must be one of LLVM's register masks.
    pub unsafe fn preserved_by(&self, mask: *const u32) -> RegSet {
        // SAFETY: a mask has one bit for each register.
        let words = unsafe { slice(mask, self.registers.len().div_ceil(32)) };
        let bit = |number: u32| u64::from(words[number as usize / 32] >> (number % 32) & 1);
        let numbers = self.mask_numbers.iter();
        let preserved = numbers.rfold(0, |bits, number| bits << 1 | bit(*number));
        RegSet::from_bits(preserved) | self.never_clobbered
    }
}
