//! Functions with branches, calls and landing pads. Every block ends in a jump or a return.

use crate::assembly::{self, ISA, x};
use crate::host::Program;
use dovetail_core::machine::*;

/// x19 to x28, and v8 to v15.
pub const CALLEE_SAVED: RegSet = RegSet::from_bits(0x3ff << 19 | 0xff << 40);
/// Calls preserve it, as under `preserve_most`, but unwinding does not.
pub const LOST_IN_UNWINDING: Loc = Loc::x(9);
pub const RESERVED: RegSet = RegSet::from_bits(1 << 18 | 1 << 29 | 1 << 31);
/// It points to what callees read and write.
pub const POINTER: u32 = 22;

pub fn operand(reg: Reg, flags: RegFlags) -> Operand {
    let is_free = matches!(reg, Reg::One(..)) && !flags.contains(RegFlags::IMPLICIT);
    Operand::Reg(RegOperand {
        reg,
        flags: if is_free {
            flags | RegFlags::RENAMABLE
        } else {
            flags
        },
        class: is_free.then_some(0),
    })
}

fn general(number: u32, view: View, flags: RegFlags) -> Operand {
    operand(Reg::One(Loc::x(number), view), flags)
}

const USE: RegFlags = RegFlags::empty();
const BUILT_IN: RegFlags = RegFlags::IMPLICIT.union(RegFlags::BUILT_IN);

fn inst(name: &str, flags: InstFlags, operands: &[Operand]) -> Inst {
    Inst {
        id: InstId(0),
        opcode: ISA.find(name).unwrap(),
        flags,
        operands: operands.into(),
        memory: Default::default(),
    }
}

pub fn constant(to: u32, bits: u64) -> Inst {
    let (to, view) = (x(to), View::X);
    assembly::encode(Op::Constant { to, bits, view })
}

/// A `movk`, for which `constant` is the feeder.
pub fn insert(to: u32, bits: u16) -> Inst {
    let (to, view, byte) = (x(to), View::X, 4);
    let mut inst = assembly::encode(Op::Insert {
        to,
        from: to,
        view,
        byte,
        bits,
    });
    (0..2).for_each(|index| named(&mut inst, index).flags |= RegFlags::TIED);
    inst
}

pub fn copy(to: Loc, from: Loc, view: View) -> Inst {
    let (to, from) = (Place::Reg(to), Place::Reg(from));
    assembly::encode(Op::Copy { to, from, view })
}

pub fn mov(to: u32, from: u32) -> Inst {
    copy(Loc::x(to), Loc::x(from), View::X)
}

pub fn spill(is_store: bool, element: Element, data: u32, slot: u32) -> Inst {
    let mut inst = assembly::access(is_store, element, data, 31, 16 * i64::from(slot));
    (inst.memory[0].object, inst.memory[0].offset) = (Object::SpillSlot(slot), 0);
    inst
}

pub fn compare(register: u32, view: View, with: i64) -> Inst {
    let operands = [
        operand(Reg::Zero(view), RegFlags::DEF),
        general(register, view, USE),
        Operand::Imm(with),
        Operand::Imm(0),
        operand(Reg::Flags, RegFlags::DEF | BUILT_IN),
    ];
    inst(&format!("SUBS{view:?}ri"), InstFlags::empty(), &operands)
}

pub fn select(to: u32, if_equal: u32, otherwise: u32) -> Inst {
    let operands = [
        general(to, View::X, RegFlags::DEF),
        general(if_equal, View::X, USE),
        general(otherwise, View::X, USE),
        Operand::Imm(0),
        operand(Reg::Flags, BUILT_IN),
    ];
    inst("CSELXr", InstFlags::empty(), &operands)
}

/// Takes x0 and x1, and returns x0.
pub fn call() -> Inst {
    let operands = [
        Operand::Preserved(CALLEE_SAVED | RESERVED | RegSet::of(LOST_IN_UNWINDING)),
        general(0, View::X, RegFlags::IMPLICIT),
        general(1, View::X, RegFlags::IMPLICIT),
        general(0, View::X, RegFlags::IMPLICIT | RegFlags::DEF),
    ];
    inst("BL", InstFlags::CALL, &operands)
}

pub fn invoke() -> [Inst; 3] {
    let label = || {
        inst(
            "EH_LABEL",
            InstFlags::LABEL | InstFlags::META,
            &[Operand::Other],
        )
    };
    [label(), call(), label()]
}

pub fn ret() -> Inst {
    let result = general(0, View::X, RegFlags::IMPLICIT);
    inst("RET", InstFlags::RETURN | InstFlags::TERMINATOR, &[result])
}

fn branch(name: &str, operands: &[Operand]) -> Inst {
    inst(name, InstFlags::BRANCH | InstFlags::TERMINATOR, operands)
}

pub fn jump(to: u32) -> Inst {
    branch("B", &[Operand::Block(BlockId(to))])
}

pub fn jump_if(is_equal: bool, to: u32) -> Inst {
    let (condition, to) = (
        Operand::Imm((!is_equal).into()),
        Operand::Block(BlockId(to)),
    );
    branch("Bcc", &[condition, to, operand(Reg::Flags, BUILT_IN)])
}

/// `cbz` on an X register, or `cbnz` on a W register.
pub fn jump_on(register: u32, view: View, to: u32) -> Inst {
    let name = if view == View::X { "CBZX" } else { "CBNZW" };
    branch(
        name,
        &[general(register, view, USE), Operand::Block(BlockId(to))],
    )
}

pub fn named(inst: &mut Inst, index: usize) -> &mut RegOperand {
    match &mut inst.operands[index] {
        Operand::Reg(operand) => operand,
        other => panic!("{other:?} is no register"),
    }
}

/// `inst`, with `new` for `old` in the explicit operands that `is_meant`.
pub fn with_register(
    inst: &Inst,
    old: Loc,
    new: Loc,
    is_meant: impl Fn(usize, &RegOperand) -> bool,
) -> Inst {
    let mut changed = inst.clone();
    for (index, operand) in inst.registers() {
        if let Reg::One(loc, view) = operand.reg
            && loc == old
            && !operand.is_implicit()
            && is_meant(index, operand)
        {
            named(&mut changed, index).reg = Reg::One(new, view);
        }
    }
    changed
}

pub fn target_of(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(|operand| match operand {
        Operand::Block(target) => Some(*target),
        _ => None,
    })
}

/// The landing pad of a block with an `invoke` is the next block.
pub fn pad_of(blocks: &[Vec<Inst>], block: usize) -> Option<BlockId> {
    let throws = blocks[block].iter().any(|inst| inst.is(InstFlags::LABEL));
    throws.then_some(BlockId(block as u32 + 1))
}

/// The registers that are live, and whether the flags are.
pub type Live = (RegSet, bool);

pub fn live_before(inst: &Inst, (registers, flags): Live) -> Live {
    (
        inst.live_before(registers),
        inst.reads_flags() || flags && !inst.writes_flags(),
    )
}

pub fn live_after(outline: &Outline, stage: Stage, block: usize) -> Live {
    let own = &outline.blocks[block];
    let is_needed = own.returns && stage == Stage::Final;
    let for_caller = if is_needed {
        CALLEE_SAVED
    } else {
        RegSet::EMPTY
    };
    own.successors
        .iter()
        .fold((for_caller, false), |(registers, flags), next| {
            let next = &outline.blocks[next.index()];
            (registers | next.live_in, flags || next.flags_live_in)
        })
}

/// Works out the edges and the lists of live-in registers.
pub fn function(mut blocks: Vec<Vec<Inst>>, stage: Stage) -> Program {
    for operand in blocks
        .iter_mut()
        .flatten()
        .flat_map(|inst| &mut inst.operands)
    {
        if let Operand::Reg(register) = operand
            && register.reg.physical().meets(Bank::Vector.registers())
        {
            register.class = Some(1);
        }
    }
    let outline_of = |block: usize| {
        let is_landing_pad = block > 0 && pad_of(&blocks, block - 1).is_some();
        let targets = blocks[block].iter().filter_map(target_of);
        BlockOutline {
            successors: targets.chain(pad_of(&blocks, block)).collect(),
            returns: blocks[block].iter().any(|inst| inst.is(InstFlags::RETURN)),
            is_landing_pad,
            is_entered_indirectly: is_landing_pad,
            ..BlockOutline::default()
        }
    };
    let mut outline = Outline {
        blocks: (0..blocks.len()).map(outline_of).collect(),
        reserved: RESERVED,
        callee_saved: CALLEE_SAVED,
        saved: RegSet::from_bits(0xf << 19 | 3 << 40),
        tracks_liveness: true,
        is_size_optimised: true,
        is_elf: true,
        ..Outline::default()
    };
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for (block, insts) in blocks.iter().enumerate().rev() {
            let after = live_after(&outline, stage, block);
            let (registers, flags) = insts
                .iter()
                .rfold(after, |live, inst| live_before(inst, live));
            let (live, own) = ((registers - RESERVED, flags), &mut outline.blocks[block]);
            is_growing |= live != (own.live_in, own.flags_live_in);
            (own.live_in, own.flags_live_in) = live;
        }
    }
    Program {
        stage,
        outline: Some(outline),
        ..Program::new(blocks, &[])
    }
}

pub fn listing(program: &Program) -> String {
    let operand = |operand: &Operand| match operand {
        Operand::Reg(RegOperand {
            reg: Reg::One(loc, view),
            ..
        }) => format!(" {loc:?}.{view:?}"),
        Operand::Imm(value) => format!(" #{value}"),
        Operand::Block(block) => format!(" ->{}", block.0),
        _ => String::new(),
    };
    let mut text = String::new();
    for (block, (insts, outline)) in program
        .blocks
        .iter()
        .zip(program.outline().blocks)
        .enumerate()
    {
        text += &format!("{block}: {:?}\n", outline.live_in);
        for inst in insts {
            let operands: String = inst.operands.iter().map(operand).collect();
            text += &format!("    {}{operands}\n", ISA.name(inst.opcode));
        }
    }
    text
}
