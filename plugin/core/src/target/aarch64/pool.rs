//! The instructions that reach the literal pool, in the small code model: `adrp`, and `add` or `ldr`
//! with `:lo12:`.

use super::forms::{AccessForm, Addressing, Form};
use crate::machine::{
    Inst, InstFlags, InstId, Loc, OpcodeTable, Operand, Place, PoolOp, Reg, RegOperand, View,
};
use smallvec::SmallVec;

/// The operand flags for a symbol's page, and for its offset in the page.
const PAGE: u32 = 0x1;
const PAGE_OFFSET: u32 = 0x2 | 0x20;

pub fn decode(forms: &OpcodeTable<Form>, inst: &Inst) -> Option<PoolOp> {
    let register = |operand: &Operand| match operand {
        Operand::Reg(RegOperand {
            reg: Reg::Virtual {
                loc,
                is_whole: true,
            },
            ..
        }) => Some(*loc),
        _ => None,
    };
    let entry = |operand: &Operand, part| match *operand {
        Operand::PoolEntry {
            index,
            offset: 0,
            target_flags,
        } if target_flags == part => Some(index),
        _ => None,
    };
    let op = match (forms.form(inst.opcode)?, &inst.operands[..]) {
        (Form::Page, [to, symbol]) => PoolOp::Page {
            to: register(to)?,
            entry: entry(symbol, PAGE)?,
        },
        (Form::Add, [to, page, symbol, Operand::Imm(0)]) => PoolOp::Address {
            to: register(to)?,
            page: register(page)?,
            entry: entry(symbol, PAGE_OFFSET)?,
        },
        (
            Form::Access(AccessForm {
                is_store: false,
                addressing: Addressing::Scaled,
                element,
                ..
            }),
            [to, page, symbol],
        ) => PoolOp::Load {
            entry: entry(symbol, PAGE_OFFSET)?,
            to: register(to)?,
            page: register(page)?,
            element,
        },
        _ => return None,
    };
    (!inst.is(InstFlags::ANNOTATED | InstFlags::BUNDLE)).then_some(op)
}

/// The two instructions that put an entry's address in a register.
pub fn encode_address(
    forms: &OpcodeTable<Form>,
    id: InstId,
    register: Loc,
    index: u32,
) -> Option<[Inst; 2]> {
    let [to, from] =
        [true, false].map(|is_written| Place::Reg(register).as_operand(View::X, is_written));
    let symbol = |target_flags| Operand::PoolEntry {
        index,
        offset: 0,
        target_flags,
    };
    let build = |form, operands: &[Operand]| {
        Some(Inst {
            id,
            opcode: forms.opcode(form)?,
            flags: InstFlags::empty(),
            operands: operands.into(),
            memory: SmallVec::new(),
        })
    };
    Some([
        build(Form::Page, &[to, symbol(PAGE)])?,
        build(Form::Add, &[to, from, symbol(PAGE_OFFSET), Operand::Imm(0)])?,
    ])
}
