//! Keeps LLVM's outliner on 32-bit Arm from pushing `lr` around code that depends on `sp`.
//!
//! It outlines any use of `sp` from a block where it expects never to push `lr`. In a block that
//! returns and calls nothing, it expects that whenever `lr` is dead at the start.

use super::Run;
use dovetail_core::machine::{
    Function, Host, Inst, InstFlags, Loc, Operand, Reg, RegFlags, RegOperand, Stage, View,
};

/// Starts each such block that puts a value in `lr` with a read of `lr` that emits nothing.
pub fn show_link_register(run: &Run) -> bool {
    let machine = run.machine;
    let function = Function::new(machine.target(), machine, Stage::Final);
    let mut writers = machine.blocks_writing(Loc::LR);
    writers.sort_unstable_by_key(|block| block.index());
    writers.dedup();
    writers.retain(|block| {
        function.outline_of(*block).returns && misleads(&function.block(*block).insts)
    });
    for &block in &writers {
        let read = Inst {
            id: function.block(block).insts[0].id,
            opcode: function.isa.find("KILL").expect("every target has it"),
            flags: InstFlags::META,
            operands: FromIterator::from_iter([Operand::Reg(RegOperand {
                reg: Reg::One(Loc::LR, View::W),
                flags: RegFlags::IMPLICIT | RegFlags::UNDEF,
                class: None,
            })]),
            memory: Default::default(),
        };
        machine.insert(block, None, &read);
    }
    !writers.is_empty()
}

fn misleads(insts: &[Inst]) -> bool {
    let saves = |inst: &Inst| inst.is(InstFlags::FRAME_SETUP) && inst.reads().contains(Loc::LR);
    let fills = |inst: &Inst| !inst.is(InstFlags::FRAME_DESTROY) && inst.writes().contains(Loc::LR);
    let warns = |inst: &Inst| inst.is(InstFlags::CALL) || saves(inst);
    insts.iter().any(fills) && !insts.iter().any(warns)
}
