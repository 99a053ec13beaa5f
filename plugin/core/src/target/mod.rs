//! What differs between targets. The passes and their checkers ask it short questions.

pub mod aarch64;
pub mod behaviour;
mod hidden;
mod instructions;
mod moves;
pub mod prices;
mod subtarget;
pub mod thumb;

pub use instructions::InstructionSet;
pub use subtarget::{Features, FrameBase, FrameModel, PairTuning, Subtarget, Tuning};

use crate::machine::{Bank, Function, Inst, Isa, Move, Reg, RegSet, Stage, View};
use behaviour::Behaviours;
use prices::Prices;

/// One of LLVM's back ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    AArch64,
    /// 32-bit Arm. Each function has its own instruction set: Thumb-2, Thumb-1 or A32.
    Arm,
}

impl Architecture {
    /// Reads one of LLVM's register names. That of "no register" is empty.
    pub fn register(self, name: &str) -> Reg {
        match self {
            Architecture::AArch64 => aarch64::register(name),
            Architecture::Arm => thumb::register(name),
        }
    }

    /// Takes the name of each opcode and the members of each register class, by number.
    pub fn target(self, opcodes: Vec<&'static str>, classes: Vec<RegSet>) -> Box<dyn Target> {
        match self {
            Architecture::AArch64 => Box::new(aarch64::AArch64::new(opcodes, classes)),
            Architecture::Arm => Box::new(thumb::Thumb::new(opcodes, classes)),
        }
    }
}

/// What LLVM's later passes ask of a whole function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    /// Every instruction stays as it is.
    pub is_frozen: bool,
    /// No value may move into these registers or out of them, nor stay in them for longer.
    pub withheld: RegSet,
}

pub trait Target: Behaviours + InstructionSet + Prices + Subtarget + Send + Sync {
    fn isa(&self) -> &Isa;

    /// The widest view of fixed size.
    fn whole(&self, bank: Bank) -> View;

    /// Appends, as implicit operands, what an instruction reads and writes without saying so.
    fn add_hidden_operands(&self, inst: &mut Inst);

    /// Pins the operands that a Mach-O linker counts on when it follows LLVM's optimisation hints.
    fn pin_for_linker_hints(&self, _inst: &mut Inst) {}

    fn restrictions(&self, function: &Function) -> Restrictions;

    /// The bytes that LLVM will emit for an instruction, as far as can be told before it does.
    fn size(&self, inst: &Inst, flags_live_after: bool) -> u32;

    /// If it does nothing but move one register to another, on every path.
    fn as_move(&self, inst: &Inst) -> Option<Move>;

    /// The registers that an explicit operand could name. `None` if it must keep its own.
    fn choices(&self, inst: &Inst, operand: usize, stage: Stage) -> Option<RegSet>;

    /// The registers that hold in a landing pad what they held at the call that threw.
    fn restored_by_unwinding(&self) -> RegSet;
}
