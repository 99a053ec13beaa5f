//! Shows LLVM's outliner on 32-bit Arm two uses of `lr` that it overlooks.

use super::Run;
use dovetail_core::machine::{
    BlockId, Function, Host, Inst, InstFlags, Loc, Operand, Reg, RegFlags, RegOperand, Stage, View,
};

pub fn show_link_register(run: &Run) -> bool {
    let function = Function::new(run.machine.target(), run.machine, Stage::Final);
    function.outline.tracks_liveness
        && show_in_returning_blocks(run, &function) | show_past_conditional_returns(run, &function)
}

/// It takes `lr` for dead at the end of a block that returns, even if the return is conditional and a
/// successor reads `lr`. It believes an operand.
fn show_past_conditional_returns(run: &Run, function: &Function) -> bool {
    let needs_it = |next: &BlockId| function.outline_of(*next).live_in.contains(Loc::LR);
    (function.block_ids())
        .filter(|block| function.successors(*block).iter().any(needs_it))
        .fold(false, |changed, block| {
            changed | run.machine.add_read_to_pops(block, Loc::LR)
        })
}

/// It outlines any use of `sp` from a block where it expects never to push `lr`. In a block that
/// returns and calls nothing, it expects that whenever `lr` is dead at the start. So each such block
/// that puts a value in `lr` gets a read of it there, which emits nothing.
fn show_in_returning_blocks(run: &Run, function: &Function) -> bool {
    let machine = run.machine;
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
