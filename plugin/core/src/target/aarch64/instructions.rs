//! Decoding and encoding the AArch64 instructions that Dovetail understands.

use super::forms::{AccessForm, Addressing, Form};
use super::immediates::*;
use super::{AArch64, pool};
use crate::machine::*;
use crate::target::instructions::{Fields, InstructionSet, instruction_for};
use smallvec::{SmallVec, smallvec};

/// Whether a word of code is an `ldp`, `stp`, `ldpsw`, `ldnp` or `stnp`.
pub fn is_pair(word: u32) -> bool {
    let is_stgp = word & 0xfe40_0000 == 0x6800_0000;
    word & 0x3a00_0000 == 0x2800_0000 && !is_stgp
}

/// The form of an access, and its immediate.
fn access_encoding(access: AccessShape) -> Option<(AccessForm, i64)> {
    let is_pair = access.count == 2;
    let try_form = |addressing, bytes: i64| {
        let form = AccessForm {
            is_store: access.is_store,
            is_pair,
            element: access.element,
            addressing,
        };
        let range = match addressing {
            _ if is_pair => -64..64,
            Addressing::Scaled => 0..4096,
            _ => -256..256,
        };
        let units = bytes / form.scale();
        (bytes % form.scale() == 0 && range.contains(&units)).then_some((form, units))
    };
    match access.step {
        _ if access.is_list || access.count > 2 || is_pair && !access.element.has_pairs() => None,
        Some(step) if access.offset == 0 => try_form(Addressing::PostIndex, step),
        Some(step) if access.offset == step => try_form(Addressing::PreIndex, step),
        Some(_) => None,
        None if is_pair => try_form(Addressing::Scaled, access.offset),
        None => try_form(Addressing::Scaled, access.offset)
            .or_else(|| try_form(Addressing::Unscaled, access.offset)),
    }
}

/// The immediate and shift of an `add` or `sub`.
fn add_encoding(amount: i64) -> Option<(i64, i64)> {
    match amount.checked_abs()? {
        small @ 0..4096 => Some((small, 0)),
        large => (large % 4096 == 0 && large >> 12 < 4096).then_some((large >> 12, 12)),
    }
}

/// The form, immediate and shift of a `movz` or `movn`.
fn constant_encoding(bits: u64, view: View) -> Option<(Form, i64, i64)> {
    let one_halfword = |form, bits: u64| {
        let shift = bits.trailing_zeros() / 16 * 16 % 64;
        (bits >> shift <= 0xffff).then_some((form, (bits >> shift) as i64, shift.into()))
    };
    one_halfword(Form::MoveWide(view), bits)
        .or_else(|| one_halfword(Form::MoveWideNot(view), !bits & view.mask()))
}

fn decode_access(form: AccessForm, fields: Fields) -> Option<Access<Place>> {
    let writes_back = matches!(
        form.addressing,
        Addressing::PreIndex | Addressing::PostIndex
    );
    let first = usize::from(writes_back);
    let base = first + 1 + usize::from(form.is_pair);
    let bytes = fields.imm(base + 1)? * form.scale();
    let mut data = PerRegister::new();
    for index in first..base {
        data.push(fields.data(index, form.is_store)?);
    }
    Some(Access {
        is_store: form.is_store,
        is_list: false,
        element: form.element,
        data,
        base: fields.place(base)?,
        offset: match form.addressing {
            Addressing::PostIndex => 0,
            _ => bytes,
        },
        update: match writes_back {
            true => Some(Update {
                to: fields.output(0)?,
                by: bytes,
            }),
            false => None,
        },
    })
}

fn decode_arithmetic(form: Form, fields: Fields) -> Option<Op<Place>> {
    let to = fields.output(0)?;
    let copy = |index, view| {
        let from = fields.input(index)?;
        Some(Op::Copy { to, from, view })
    };
    let constant = |bits: i64, view: View| {
        let bits = bits as u64 & view.mask();
        Some(Op::Constant { to, bits, view })
    };
    let combine = |how, view| {
        let (left, right) = (fields.input(1)?, fields.input(2)?);
        Some(Op::Combine {
            to,
            left,
            right,
            how,
            view,
        })
    };
    match form {
        Form::Add | Form::Subtract => {
            let amount = fields.imm(2)? << fields.imm(3)?;
            Some(Op::Add {
                to,
                from: fields.input(1)?,
                amount: if form == Form::Add { amount } else { -amount },
            })
        }
        Form::OrShifted(view) if fields.input(1)? == Place::Zero && fields.imm(3)? == 0 => {
            copy(2, view)
        }
        Form::OrShifted(View::X) if fields.imm(3)? == 32 => combine(Combination::OrHigh, View::X),
        Form::AddShifted(view) if fields.imm(3)? == 0 => combine(Combination::Add, view),
        Form::SubtractShifted(view) if fields.imm(3)? == 0 => combine(Combination::Subtract, view),
        Form::OrNotShifted(view) if fields.imm(3)? == 0 => combine(Combination::OrNot, view),
        Form::OrImmediate(view) if fields.input(1)? == Place::Zero => {
            constant(decode_logical(fields.imm(2)?, view)? as i64, view)
        }
        Form::MoveFloatImmediate(view) => constant(decode_float(fields.imm(1)?, view) as i64, view),
        Form::OrVector if fields.input(1)? == fields.input(2)? => copy(1, View::Q),
        Form::MoveFloat(view) => copy(1, view),
        Form::MoveVectorImmediate(view) if fields.imm(1)? == 0 => constant(0, view),
        Form::MoveVectorImmediate(View::D) => constant(decode_mask(fields.imm(1)?) as i64, View::D),
        Form::MoveWordsImmediate => {
            constant(decode_words(fields.imm(1)?, fields.imm(2)?) as i64, View::D)
        }
        Form::MoveWide(view) => constant(fields.imm(1)? << fields.imm(2)?, view),
        Form::MoveWideNot(view) => constant(!(fields.imm(1)? << fields.imm(2)?), view),
        Form::MoveKeep(view) => Some(Op::Insert {
            to,
            from: fields.input(1)?,
            view,
            byte: (fields.imm(3)? / 8) as u8,
            bits: fields.imm(2)? as u16,
        }),
        Form::SignedBitfield if (fields.imm(2)?, fields.imm(3)?) == (0, 31) => {
            Some(Op::SignExtend {
                to,
                from: fields.input(1)?,
            })
        }
        Form::Kill if fields.input(1)? == to => Some(Op::Relabel { to, from: to }),
        _ => None,
    }
}

fn encoding(op: &Op<Place>) -> Option<(Form, SmallVec<[Operand; 4]>)> {
    use Operand::Imm;
    let def = |place: Place, view| place.as_operand(view, true);
    let read = |place: Place, view| place.as_operand(view, false);
    Some(match *op {
        Op::Access(access) => {
            let (form, units) = access_encoding(access.shape())?;
            let update = access.update.map(|update| def(update.to, View::X));
            let data = (access.data.iter())
                .map(|place| place.as_operand(access.element.view, !access.is_store));
            let address = [read(access.base, View::X), Imm(units)];
            let operands = update.into_iter().chain(data).chain(address);
            (Form::Access(form), operands.collect())
        }
        Op::Add { to, from, amount } => {
            let (imm, shift) = add_encoding(amount)?;
            let form = if amount < 0 {
                Form::Subtract
            } else {
                Form::Add
            };
            let (to, from) = (def(to, View::X), read(from, View::X));
            (form, smallvec![to, from, Imm(imm), Imm(shift)])
        }
        Op::Copy { to, from, view } => {
            let (to, from, zero) = (def(to, view), read(from, view), read(Place::Zero, view));
            match view {
                View::W | View::X => (Form::OrShifted(view), smallvec![to, zero, from, Imm(0)]),
                View::Q => (Form::OrVector, smallvec![to, from, from]),
                _ => (Form::MoveFloat(view), smallvec![to, from]),
            }
        }
        Op::Constant { to, bits, view } if view.bank() == Bank::Vector => {
            let to = def(to, view);
            let is_double = view == View::D;
            if let Some(mask) = encode_mask(bits).filter(|_| is_double || bits == 0) {
                (Form::MoveVectorImmediate(view), smallvec![to, Imm(mask)])
            } else if let Some((byte, shift)) = encode_words(bits).filter(|_| is_double) {
                (
                    Form::MoveWordsImmediate,
                    smallvec![to, Imm(byte), Imm(shift)],
                )
            } else {
                let field = encode_float(bits, view)?;
                (Form::MoveFloatImmediate(view), smallvec![to, Imm(field)])
            }
        }
        Op::Constant { bits, view, .. } if bits & !view.mask() != 0 => return None,
        Op::Constant { to, bits, view } => match constant_encoding(bits, view) {
            Some((form, imm, shift)) => (form, smallvec![def(to, view), Imm(imm), Imm(shift)]),
            None => {
                let (zero, imm) = (read(Place::Zero, view), encode_logical(bits, view)?);
                (
                    Form::OrImmediate(view),
                    smallvec![def(to, view), zero, Imm(imm)],
                )
            }
        },
        Op::Combine {
            to,
            left,
            right,
            how,
            view,
        } => {
            let (form, shift) = match how {
                Combination::Add => (Form::AddShifted(view), 0),
                Combination::Subtract => (Form::SubtractShifted(view), 0),
                Combination::OrNot => (Form::OrNotShifted(view), 0),
                Combination::OrHigh => (Form::OrShifted(view), 32),
            };
            (
                form,
                smallvec![
                    def(to, view),
                    read(left, view),
                    read(right, view),
                    Imm(shift)
                ],
            )
        }
        Op::Insert {
            to,
            from,
            view,
            byte,
            bits,
        } => {
            (byte % 2 == 0 && byte < view.bytes()?).then_some(())?;
            let (to, from, shift) = (def(to, view), read(from, view), 8 * i64::from(byte));
            (
                Form::MoveKeep(view),
                smallvec![to, from, Imm(bits.into()), Imm(shift)],
            )
        }
        Op::SignExtend { to, from } => {
            let (to, from) = (def(to, View::X), read(from, View::X));
            (Form::SignedBitfield, smallvec![to, from, Imm(0), Imm(31)])
        }
        Op::Relabel { .. } => return None,
    })
}

impl InstructionSet for AArch64 {
    fn knows(&self, opcode: Opcode) -> bool {
        self.forms.form(opcode).is_some()
    }

    fn skimmed_opcodes(&self) -> Vec<bool> {
        self.forms.select(|form| {
            !matches!(
                form,
                Form::AddShifted(_)
                    | Form::SubtractShifted(_)
                    | Form::OrNotShifted(_)
                    | Form::Page
                    | Form::CallFrameSetup
                    | Form::CallFrameDestroy
            )
        })
    }

    fn meaning(&self, opcode: Opcode, operands: &[Operand]) -> Option<Op<Place>> {
        match self.forms.form(opcode)? {
            Form::Access(form) => decode_access(form, Fields(operands)).map(Op::Access),
            form => decode_arithmetic(form, Fields(operands)),
        }
    }

    fn encode(&self, op: &Op<Place>, id: InstId) -> Option<Inst> {
        let (form, operands) = encoding(op)?;
        Some(instruction_for(op, id, self.forms.opcode(form)?, operands))
    }

    fn fits(&self, access: AccessShape) -> bool {
        access_encoding(access).is_some()
    }

    fn add_fits(&self, amount: i64) -> bool {
        add_encoding(amount).is_some()
    }

    /// One number stands for SP in some operands and for zero in the others.
    fn objection(&self, _: &Function, op: &Op<Place>) -> Option<&'static str> {
        let is_confused = match *op {
            Op::Access(access) => access.base == Place::Zero || access.data.contains(&Place::SP),
            Op::Add { from, .. } => from == Place::Zero,
            Op::Copy { from, .. } | Op::SignExtend { from, .. } => from == Place::SP,
            Op::Combine { left, right, .. } => [left, right].contains(&Place::SP),
            Op::Constant { .. } | Op::Insert { .. } | Op::Relabel { .. } => false,
        };
        is_confused.then_some("it confuses SP and zero")
    }

    fn required_alignment(&self, _: AccessShape) -> u32 {
        1
    }

    fn uniform_size(&self) -> Option<u32> {
        Some(4)
    }

    fn compact_registers(&self) -> RegSet {
        RegSet::EMPTY
    }

    fn binds_data_registers(&self) -> bool {
        true
    }

    fn is_call_frame_marker(&self, opcode: Opcode) -> bool {
        let form = self.forms.form(opcode);
        matches!(form, Some(Form::CallFrameSetup | Form::CallFrameDestroy))
    }

    fn decode_pool(&self, inst: &Inst) -> Option<PoolOp> {
        pool::decode(&self.forms, inst)
    }

    fn encode_pool_address(&self, id: InstId, to: Loc, entry: u32) -> Option<[Inst; 2]> {
        pool::encode_address(&self.forms, id, to, entry)
    }
}

#[cfg(test)]
mod tests {
    use super::is_pair;

    #[test]
    fn pairs_are_told_from_their_look_alikes() {
        let (stp_pre_index, ldp_q, ldpsw) = (0xa9bf_7bfd, 0xad40_0400, 0x6940_0400);
        assert!([stp_pre_index, ldp_q, ldpsw].into_iter().all(is_pair));
        let (ldr, ldxp, stgp) = (0xf940_0000, 0xc87f_0400, 0x6900_0400);
        assert!(![ldr, ldxp, stgp].into_iter().any(is_pair));
    }
}
