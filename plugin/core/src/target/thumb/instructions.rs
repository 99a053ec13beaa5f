//! Decoding and encoding the Thumb-2 instructions that Dovetail understands.
//!
//! Single accesses and adds are built in their 32-bit forms. LLVM's last size reduction narrows those
//! that it can, and it alone decides where the flags may be set for that.

use super::forms::{AccessForm, Addressing, Form, ListForm, WORD};
use super::{LOW, Thumb};
use crate::machine::*;
use crate::target::instructions::{Fields, InstructionSet, instruction_for};
use smallvec::{SmallVec, smallvec};

/// The condition code of an instruction that is not predicated.
const ALWAYS: i64 = 14;
/// A larger add is not understood, so that no sum of offsets wraps around at 32 bits.
const AMOUNT_LIMIT: i64 = 0xfff;

const NO_REGISTER: Operand = Operand::Reg(RegOperand {
    reg: Reg::None,
    flags: RegFlags::empty(),
    class: None,
});
const UNCONDITIONAL: [Operand; 2] = [Operand::Imm(ALWAYS), NO_REGISTER];

/// A skim may end before the condition.
fn is_unconditional(fields: Fields, index: usize) -> bool {
    index >= fields.0.len() || fields.imm(index) == Some(ALWAYS)
}

fn sets_flags(fields: Fields) -> bool {
    let is_flags =
        |operand: &Operand| matches!(operand, Operand::Reg(one) if one.reg == Reg::Flags);
    fields.0.iter().any(is_flags)
}

fn rises(data: &[Place]) -> bool {
    data.is_sorted_by(|a, b| matches!((a, b), (Place::Reg(a), Place::Reg(b)) if a < b))
}

/// The form of an access that is no list, and its immediate.
fn access_encoding(access: AccessShape) -> Option<(AccessForm, i64)> {
    let is_pair = access.count == 2;
    let (addressing, bytes) = match access.step {
        Some(step) if access.offset == 0 => (Addressing::PostIndex, step),
        Some(step) if access.offset == step => (Addressing::PreIndex, step),
        Some(_) => return None,
        None if is_pair => (Addressing::Offset, access.offset),
        None if access.offset < 0 => (Addressing::Negative, access.offset),
        None => (Addressing::Positive, access.offset),
    };
    let is_in_reach = match addressing {
        _ if is_pair => access.element == WORD && bytes % 4 == 0 && (-1020..=1020).contains(&bytes),
        Addressing::Positive => bytes < 4096,
        _ => (-255..=255).contains(&bytes),
    };
    let form = AccessForm {
        is_store: access.is_store,
        is_pair,
        element: access.element,
        addressing,
    };
    (is_in_reach && access.count <= 2 && access.element.view == View::W).then_some((form, bytes))
}

fn list_fits(access: AccessShape) -> bool {
    access.element == WORD
        && access.offset == 0
        && match access.step {
            Some(step) => step == 4 * access.count as i64,
            None => access.count > 1,
        }
}

fn list_form(access: &Access<Place>) -> Option<ListForm> {
    let writes_back = access.update.is_some();
    // The 16-bit forms always write back, except for a load of the base itself.
    let is_narrow = access
        .data
        .iter()
        .chain([&access.base])
        .all(|place| place.is_in(LOW))
        && (writes_back || !access.is_store && access.data.contains(&access.base));
    let is_valid =
        list_fits(access.shape()) && rises(&access.data) && (is_narrow || !access.is_single());
    is_valid.then_some(ListForm {
        is_store: access.is_store,
        is_narrow,
        writes_back,
    })
}

fn decode_access(form: AccessForm, fields: Fields) -> Option<Access<Place>> {
    let writes_back = matches!(
        form.addressing,
        Addressing::PreIndex | Addressing::PostIndex
    );
    let count = 1 + usize::from(form.is_pair);
    // What is written comes first: a store's new base, or a load's data.
    let (first, updated) = match form.is_store {
        true => (usize::from(writes_back), 0),
        false => (0, count),
    };
    let base = count + usize::from(writes_back);
    let scale = match form.addressing {
        Addressing::Narrow | Addressing::NarrowFromSp => form.element.size.into(),
        _ => 1,
    };
    let bytes = scale * fields.imm(base + 1)?;
    let mut access = Access::new(form.is_store, form.element, &[], fields.place(base)?, bytes);
    for index in first..first + count {
        access.data.push(fields.output(index)?);
    }
    if writes_back {
        access.update = Some(Update {
            to: fields.output(updated)?,
            by: bytes,
        });
    }
    if form.addressing == Addressing::PostIndex {
        access.offset = 0;
    }
    (is_unconditional(fields, base + 2) && bytes.abs() <= AMOUNT_LIMIT).then_some(access)
}

fn decode_list(form: ListForm, fields: Fields) -> Option<Access<Place>> {
    let base = usize::from(form.writes_back);
    let mut access = Access::new(form.is_store, WORD, &[], fields.output(base)?, 0);
    access.is_list = true;
    for operand in fields.0.get(base + 3..)? {
        if matches!(operand, Operand::Reg(register) if !register.is_implicit())
            && access.data.try_push(Place::of(operand)?).is_some()
        {
            return None;
        }
    }
    if form.writes_back {
        access.update = Some(Update {
            to: fields.output(0)?,
            by: access.bytes(),
        });
    }
    let is_as_written = !form.is_narrow || form.writes_back || access.data.contains(&access.base);
    (is_unconditional(fields, base + 1)
        && is_as_written
        && !access.data.is_empty()
        && rises(&access.data))
    .then_some(access)
}

fn decode_arithmetic(form: Form, fields: Fields) -> Option<Op<Place>> {
    let (to, from) = (fields.output(0)?, fields.output(1)?);
    let (amount, condition) = match form {
        Form::Add {
            subtracts: true, ..
        } => (-fields.imm(2)?, 3),
        Form::Add { .. } => (fields.imm(2)?, 3),
        Form::AddWordsToSp => (4 * fields.imm(2)?, 3),
        _ => (0, 2),
    };
    let is_plain =
        is_unconditional(fields, condition) && !sets_flags(fields) && amount.abs() <= AMOUNT_LIMIT;
    is_plain.then_some(match form {
        Form::Move if from != Place::SP => Op::Copy {
            to,
            from,
            view: View::W,
        },
        _ => Op::Add { to, from, amount },
    })
}

fn encoding(op: &Op<Place>) -> Option<(Form, SmallVec<[Operand; 4]>)> {
    let def = |place: Place| place.as_operand(View::W, true);
    let read = |place: Place| place.as_operand(View::W, false);
    let mut operands: SmallVec<_> = smallvec![];
    let form = match *op {
        Op::Access(access) => {
            let update = access.update.map(|update| def(update.to));
            let data =
                (access.data.iter()).map(|place| place.as_operand(View::W, !access.is_store));
            if access.is_list {
                operands.extend(update.into_iter().chain([read(access.base)]));
                operands.extend(UNCONDITIONAL.into_iter().chain(data));
                return Some((Form::List(list_form(&access)?), operands));
            }
            let (form, bytes) = access_encoding(access.shape())?;
            match access.is_store {
                true => operands.extend(update.into_iter().chain(data)),
                false => operands.extend(data.chain(update)),
            }
            operands.extend([read(access.base), Operand::Imm(bytes)]);
            Form::Access(form)
        }
        Op::Add {
            to,
            from,
            amount: 0,
        }
        | Op::Copy {
            to,
            from,
            view: View::W,
        } => {
            operands.extend([def(to), read(from)]);
            Form::Move
        }
        Op::Add { to, from, amount } if amount.abs() <= AMOUNT_LIMIT => {
            let magnitude = amount.abs();
            operands.extend([def(to), read(from), Operand::Imm(magnitude)]);
            Form::Add {
                subtracts: amount < 0,
                has_12_bits: magnitude >> magnitude.trailing_zeros() > 0xff,
            }
        }
        _ => return None,
    };
    operands.extend(UNCONDITIONAL);
    if let Form::Add {
        has_12_bits: false, ..
    } = form
    {
        operands.push(NO_REGISTER);
    }
    Some((form, operands))
}

impl InstructionSet for Thumb {
    fn knows(&self, opcode: Opcode) -> bool {
        self.forms.form(opcode).is_some()
    }

    fn skimmed_opcodes(&self) -> Vec<bool> {
        self.forms.select(|_| true)
    }

    fn meaning(&self, opcode: Opcode, operands: &[Operand]) -> Option<Op<Place>> {
        let fields = Fields(operands);
        let access = match self.forms.form(opcode)? {
            Form::Access(form) => decode_access(form, fields)?,
            Form::List(form) => decode_list(form, fields)?,
            form => return decode_arithmetic(form, fields),
        };
        // With variable-length arrays SP itself is saved and restored, which only a single can do.
        (!access.data.contains(&Place::SP)).then_some(Op::Access(access))
    }

    fn encode(&self, op: &Op<Place>, id: InstId) -> Option<Inst> {
        let (form, operands) = encoding(op)?;
        Some(instruction_for(op, id, self.forms.opcode(form)?, operands))
    }

    fn fits(&self, access: AccessShape) -> bool {
        match access.is_list {
            true => list_fits(access),
            false => access_encoding(access).is_some(),
        }
    }

    fn add_fits(&self, amount: i64) -> bool {
        amount.abs() <= AMOUNT_LIMIT
    }

    fn objection(&self, function: &Function, op: &Op<Place>) -> Option<&'static str> {
        let access = match op {
            Op::Access(access) => access,
            Op::Copy { to, from, .. } if to.is_in(LOW) && from.is_in(LOW) => {
                let is_missing = !function.host.has_feature("v6");
                return is_missing.then_some("before Armv6 a move needs a high register");
            }
            _ => return None,
        };
        let is_pair = access.data.len() == 2 && !access.is_list;
        if access.is_list && list_form(access).is_none() {
            Some("no list can hold its registers")
        } else if is_pair
            && !access.is_store
            && access.data[0] == access.base
            && may_have_erratum(function)
        {
            Some("an interrupt would corrupt its base on a Cortex-M3 (erratum 602117)")
        } else {
            None
        }
    }

    fn required_alignment(&self, access: AccessShape) -> u32 {
        if access.is_list || access.count > 1 {
            4
        } else {
            1
        }
    }

    fn uniform_size(&self) -> Option<u32> {
        None
    }

    fn compact_registers(&self) -> RegSet {
        LOW
    }

    fn compact_reach(&self, access: AccessShape, base: Place) -> Option<i64> {
        let is_plain = access.count == 1
            && !access.is_list
            && access.step.is_none()
            && !access.element.sign_extends;
        match base {
            Place::SP => (is_plain && access.element == WORD).then_some(1020),
            _ => (is_plain && base.is_in(LOW)).then(|| 31 * i64::from(access.element.size)),
        }
    }

    /// The mark stands for A32's even-odd pairs and for a list's order, which `objection` tests.
    fn binds_data_registers(&self) -> bool {
        false
    }

    fn is_call_frame_marker(&self, _: Opcode) -> bool {
        false
    }
}

/// Code for a core without these features may run on a Cortex-M3.
pub fn may_have_erratum(function: &Function) -> bool {
    !["dsp", "v8m.main"]
        .iter()
        .any(|name| function.host.has_feature(name))
}
