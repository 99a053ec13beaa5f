//! A few AArch64 instructions, described as the shim would describe them.

use dovetail_core::machine::*;
use dovetail_core::target::{InstructionSet, Target, aarch64::AArch64};
use std::sync::LazyLock;

/// Stands for every instruction that Dovetail does not understand.
const OPAQUE: &str = "EORXrr";

const SINGLES: [(&str, &str); 4] = [("R", "ui"), ("UR", "i"), ("R", "pre"), ("R", "post")];

pub static ISA: LazyLock<&Isa> = LazyLock::new(|| TARGET.isa());

pub static TARGET: LazyLock<AArch64> = LazyLock::new(|| {
    let mut names = vec![
        OPAQUE,
        "ADDXri",
        "SUBXri",
        "ORRWrs",
        "ORRXrs",
        "SBFMXri",
        "ADRP",
        "MOVIv2d_ns",
        "MOVZWi",
        "MOVZXi",
        "MOVKXi",
    ];
    names.extend(
        "B Bcc BL CBNZW CBZX CSELXr EH_LABEL RET SUBSWri SUBSXri FMOVDr ORRv16i8".split(' '),
    );
    names.extend(
        "MOVNWi MOVNXi MOVKWi ORRWri ORRXri ADDWrs ADDXrs SUBWrs SUBXrs ORNWrs ORNXrs \
         FMOVSi FMOVDi MOVID MOVIv2i32"
            .split(' '),
    );
    for stem in [
        "LD_W", "LD_X", "LD_SW", "ST_W", "ST_X", "LD_S", "LD_D", "LD_Q", "ST_S", "ST_D", "ST_Q",
    ] {
        let pairs = [("P", "i"), ("P", "pre"), ("P", "post")];
        for (kind, suffix) in SINGLES.into_iter().chain(pairs) {
            names.push((stem.replace('_', kind) + suffix).leak());
        }
    }
    for stem in ["LD_BB", "ST_BB", "LD_HH", "ST_HH"] {
        names.extend(SINGLES.map(|(kind, suffix)| &*(stem.replace('_', kind) + suffix).leak()));
    }
    AArch64::new(
        names,
        vec![Bank::General.registers(), Bank::Vector.registers()],
    )
});

/// x0 and x1 may point into one object. x2 points into another.
pub const POINTERS: u32 = 3;
pub const LONE_POINTER: u32 = 2;

pub fn x(number: u32) -> Place {
    Place::Reg(Loc::x(number))
}

pub fn load(to: u32, base: u32, offset: i64) -> Inst {
    access(false, Element::X, to, base, offset)
}

pub fn store(from: u32, base: u32, offset: i64) -> Inst {
    access(true, Element::X, from, base, offset)
}

pub fn access(is_store: bool, element: Element, data: u32, base: u32, offset: i64) -> Inst {
    let data = match element.bank() {
        Bank::Vector => Place::Reg(Loc::v(data)),
        Bank::General => x(data),
    };
    let mut inst = encode(Op::Access(Access::new(
        is_store,
        element,
        &[data],
        x(base),
        offset,
    )));
    let mut flags = MemoryFlags::empty();
    flags.set(MemoryFlags::WRITTEN, is_store);
    inst.memory.push(Memory {
        id: MemoryId(base),
        object: Object::Ir(base.into()),
        offset,
        size: element.size.into(),
        align: 4,
        flags,
    });
    inst
}

pub fn add(to: u32, from: u32, amount: i64) -> Inst {
    let (to, from) = (x(to), x(from));
    encode(Op::Add { to, from, amount })
}

pub fn constant(to: u32, bits: u64, view: View) -> Inst {
    let to = match view.bank() {
        Bank::Vector => Place::Reg(Loc::v(to)),
        Bank::General => x(to),
    };
    encode(Op::Constant { to, bits, view })
}

pub fn insert(to: u32, byte: u8, bits: u16) -> Inst {
    let (to, view) = (x(to), View::X);
    encode(Op::Insert {
        to,
        from: to,
        view,
        byte,
        bits,
    })
}

pub fn combine(how: Combination, view: View, to: u32, left: Place, right: u32) -> Inst {
    let (to, right) = (x(to), x(right));
    encode(Op::Combine {
        to,
        left,
        right,
        how,
        view,
    })
}

pub fn copy(view: View, to: u32, from: u32) -> Inst {
    let (to, from) = (x(to), x(from));
    encode(Op::Copy { to, from, view })
}

/// Something that is not understood, in W registers.
pub fn narrow_opaque(to: u32, a: u32, b: u32) -> Inst {
    let mut inst = opaque(to, a, b);
    for operand in &mut inst.operands {
        if let Operand::Reg(RegOperand {
            reg: Reg::One(_, view),
            ..
        }) = operand
        {
            *view = View::W;
        }
    }
    inst
}

pub fn opaque(to: u32, a: u32, b: u32) -> Inst {
    let none = RegFlags::empty();
    let operands = [(to, RegFlags::DEF), (a, none), (b, none)].map(|(number, flags)| {
        Operand::Reg(RegOperand {
            reg: Reg::One(Loc::x(number), View::X),
            flags,
            class: None,
        })
    });
    renamable(Inst {
        id: InstId(0),
        opcode: ISA.find(OPAQUE).unwrap(),
        flags: InstFlags::empty(),
        operands: operands.into_iter().collect(),
        memory: Default::default(),
    })
}

/// Something that may free memory, as a call may.
pub fn barrier() -> Inst {
    Inst {
        flags: InstFlags::SIDE_EFFECTS,
        ..opaque(7, 7, 7)
    }
}

pub fn encode(op: Op<Place>) -> Inst {
    renamable(TARGET.encode(&op, InstId(0)).unwrap())
}

fn renamable(mut inst: Inst) -> Inst {
    for operand in &mut inst.operands {
        if let Operand::Reg(register) = operand {
            register.flags |= RegFlags::RENAMABLE;
            register.class = Some(0);
        }
    }
    inst
}
