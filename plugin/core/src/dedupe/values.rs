//! Value numbering over physical registers, the flags and spill slots.
//!
//! A value's number is a hash of how it was computed. A collision costs an optimisation and no more,
//! since the checker proves each equality in its own way.

use crate::machine::{
    BlockId, Function, Inst, InstFlags, Loc, Operand, Reg, RegFlags, RegOperand, RegSet, Width,
};
use crate::target::behaviour::{Behaviour, Comparison, Spill};

/// The most spill slots whose contents are remembered at once.
const SLOT_LIMIT: usize = 48;

/// A number, and how much of the register it describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub number: u64,
    pub width: Width,
}

impl Value {
    const fn whole(number: u64) -> Value {
        Value {
            number,
            width: Width::All,
        }
    }

    fn cut(self, width: Width) -> Value {
        Value {
            width: self.width.min(width),
            ..self
        }
    }
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3)
        * u128::from(b.rotate_left(29) ^ 0x1319_8a2e_0370_7345);
    (product as u64 ^ (product >> 64) as u64).wrapping_add(a)
}

/// Keeps the kinds of number apart.
#[derive(Clone, Copy)]
enum Kind {
    Opaque = 1,
    Entry,
    Join,
    Constant,
    Computed,
    Operand,
}

fn number(kind: Kind, a: u64, b: u64) -> u64 {
    mix(mix(kind as u64, a), b)
}

pub fn constant(value: u64) -> Value {
    Value::whole(number(Kind::Constant, value, 0))
}

/// What a set of registers hold.
#[derive(Clone)]
struct Contents {
    known: RegSet,
    numbers: [u64; Loc::PHYSICAL as usize],
    widths: [Width; Loc::PHYSICAL as usize],
}

impl Contents {
    const UNKNOWN: Contents = Contents {
        known: RegSet::EMPTY,
        numbers: [0; _],
        widths: [Width::All; _],
    };

    fn get(&self, loc: Loc) -> Option<Value> {
        self.known.contains(loc).then(|| Value {
            number: self.numbers[loc.index()],
            width: self.widths[loc.index()],
        })
    }

    fn set(&mut self, loc: Loc, value: Option<Value>) {
        self.known -= RegSet::of(loc);
        if let Some(value) = value {
            self.known |= RegSet::of(loc);
            (self.numbers[loc.index()], self.widths[loc.index()]) = (value.number, value.width);
        }
    }
}

#[derive(Clone)]
pub struct Values {
    registers: Contents,
    /// A register can be a constant besides, as after a test for equality.
    constants: Contents,
    flags: u64,
    memory: u64,
    slots: Vec<(u32, Value)>,
    /// The source of numbers for what is opaque.
    fresh: u64,
}

/// All that is known of one register.
pub type Held = [Option<Value>; 2];

/// What an instruction gives its results.
pub struct Outcome {
    /// Of its first result.
    pub value: Value,
    pub constant: Option<Value>,
    /// From which the numbers of any other results derive.
    computed: u64,
}

impl Values {
    /// Nothing is known, other than that each live register holds something.
    pub fn unknown(block: BlockId, live: RegSet) -> Values {
        let fresh = number(Kind::Entry, block.0.into(), 0);
        let mut values = Values {
            registers: Contents::UNKNOWN,
            constants: Contents::UNKNOWN,
            flags: mix(fresh, 1),
            memory: mix(fresh, 2),
            slots: Vec::new(),
            fresh,
        };
        values.enter(block, live);
        values
    }

    pub fn enter(&mut self, block: BlockId, live: RegSet) {
        self.fresh = number(Kind::Opaque, block.0.into(), 0);
        (live - self.registers.known).for_each(|loc| self.forget(loc));
    }

    fn next_fresh(&mut self) -> u64 {
        self.fresh = self.fresh.wrapping_add(1);
        self.fresh
    }

    fn forget(&mut self, loc: Loc) {
        let value = Value::whole(self.next_fresh());
        self.registers.set(loc, Some(value));
        self.constants.set(loc, None);
    }

    pub fn held(&self, loc: Loc) -> Held {
        [self.registers.get(loc), self.constants.get(loc)]
    }

    pub fn exchange(&mut self, loc: Loc, [value, constant]: Held) -> Held {
        let before = self.held(loc);
        self.registers.set(loc, value);
        self.constants.set(loc, constant);
        before
    }

    /// Where two paths meet. Places that are equal on each path stay equal.
    pub fn join(&mut self, block: BlockId, other: &Values) {
        let either = |a: u64, b: u64| {
            if a == b {
                a
            } else {
                number(Kind::Join, mix(a, block.0.into()), b)
            }
        };
        let value = |a: Value, b: Value| Value {
            number: either(a.number, b.number),
            width: a.width.min(b.width),
        };
        for loc in self.registers.known {
            let both = self.registers.get(loc).zip(other.registers.get(loc));
            self.registers.set(loc, both.map(|(a, b)| value(a, b)));
        }
        for loc in self.constants.known {
            let both = self.constants.get(loc).zip(other.constants.get(loc));
            self.constants.set(
                loc,
                both.filter(|(a, b)| a.number == b.number)
                    .map(|(a, b)| value(a, b)),
            );
        }
        // Which bytes a narrow spill shares with a wide one depends on the byte order.
        self.slots.retain_mut(|(slot, own)| {
            other
                .slot(*slot)
                .filter(|theirs| theirs.width == own.width)
                .map(|theirs| *own = value(*own, theirs))
                .is_some()
        });
        (self.flags, self.memory) = (
            either(self.flags, other.flags),
            either(self.memory, other.memory),
        );
    }

    /// On the edge along which a test found equality.
    pub fn assume(&mut self, test: Comparison) {
        self.constants
            .set(test.register, Some(constant(test.constant).cut(test.width)));
    }

    fn slot(&self, slot: u32) -> Option<Value> {
        self.slots
            .iter()
            .find(|(known, _)| *known == slot)
            .map(|(_, value)| *value)
    }

    /// How much of a register surely holds an instruction's first result.
    pub fn agreement(&self, loc: Loc, outcome: &Outcome) -> Option<Width> {
        let agree = |held: Option<Value>, wanted: Option<Value>| {
            held.zip(wanted)
                .filter(|(a, b)| a.number == b.number)
                .map(|(a, b)| a.width.min(b.width))
        };
        agree(self.registers.get(loc), Some(outcome.value))
            .max(agree(self.constants.get(loc), outcome.constant))
    }

    /// The registers that hold some of it.
    pub fn holders(&self, outcome: &Outcome) -> RegSet {
        let among = |contents: &Contents, wanted: Value| {
            contents
                .known
                .filter(|loc| contents.numbers[loc.index()] == wanted.number)
                .collect::<RegSet>()
        };
        among(&self.registers, outcome.value)
            | outcome
                .constant
                .map_or(RegSet::EMPTY, |wanted| among(&self.constants, wanted))
    }

    pub fn has_flags_of(&self, outcome: &Outcome) -> bool {
        self.flags == mix(outcome.computed, u64::MAX)
    }

    /// Whether a spill stores what its slot holds.
    pub fn is_stored(&self, spill: Spill) -> bool {
        let held = self
            .registers
            .get(spill.register)
            .map(|value| value.cut(spill.width));
        held.is_some_and(|value| value.width == spill.width) && self.slot(spill.slot) == held
    }

    fn read(&self, operand: &RegOperand) -> Option<u64> {
        match operand.reg {
            Reg::One(loc, _) => {
                let value = self.registers.get(loc)?;
                (value.width >= Width::of(operand.reg))
                    .then(|| mix(value.number, Width::of(operand.reg) as u64))
            }
            Reg::Flags => Some(self.flags),
            Reg::Zero(view) => Some(view as u64),
            _ => Some(u64::MAX),
        }
    }

    /// `None` for a store, or where an input is unknown.
    pub fn evaluate(
        &self,
        function: &Function,
        inst: &Inst,
        behaviour: Behaviour,
    ) -> Option<Outcome> {
        if let Some(found) = function.target.as_move(inst) {
            let cut =
                |contents: &Contents| contents.get(found.from).map(|value| value.cut(found.width));
            return Some(Outcome {
                value: cut(&self.registers)?,
                constant: cut(&self.constants),
                computed: 0,
            });
        }
        let mut computed = number(Kind::Computed, inst.opcode.0.into(), 0);
        for operand in &inst.operands {
            let part = match *operand {
                // The view tells a move between banks from another.
                Operand::Reg(named)
                    if named.is_def() && !named.is_implicit() && named.reg != Reg::Flags =>
                {
                    match named.reg {
                        Reg::One(_, view) | Reg::Zero(view) => view as u64,
                        _ => 0,
                    }
                }
                Operand::Reg(named)
                    if named.is_def() || named.is_implicit() && named.reg != Reg::Flags =>
                {
                    continue;
                }
                Operand::Reg(named) if named.reg == Reg::None => continue,
                Operand::Reg(named) => self.read(&named)?,
                Operand::Imm(value) => value as u64,
                Operand::PoolEntry { index, offset, .. } => {
                    number(Kind::Operand, mix(1, index.into()), offset as u64)
                }
                Operand::Symbol { symbol, offset, .. } => {
                    number(Kind::Operand, mix(2, symbol.0.into()), offset as u64)
                }
                _ => return None,
            };
            computed = mix(computed, part);
        }
        let whole = |computed| Outcome {
            value: Value::whole(computed),
            constant: None,
            computed,
        };
        match behaviour {
            Behaviour::Constant(value) => Some(Outcome {
                value: constant(value),
                constant: Some(constant(value)),
                computed,
            }),
            Behaviour::Computation => Some(whole(computed)),
            Behaviour::Load => match Spill::of(function, inst) {
                Some(reload) => {
                    let value = self
                        .slot(reload.slot)
                        .filter(|value| value.width == reload.width)?;
                    Some(Outcome {
                        value,
                        constant: None,
                        computed,
                    })
                }
                None => Some(whole(mix(computed, self.memory))),
            },
            Behaviour::Store => None,
        }
    }

    pub fn execute(
        &mut self,
        function: &Function,
        inst: &Inst,
        behaviour: Option<Behaviour>,
        outcome: Option<&Outcome>,
    ) {
        if inst.relabels() {
            return;
        }
        let spill = behaviour.and_then(|_| Spill::of(function, inst));
        let is_harmless = behaviour.is_some_and(|behaviour| behaviour != Behaviour::Store)
            || inst.is(InstFlags::META) && !inst.is(InstFlags::LABEL | InstFlags::SIDE_EFFECTS);
        if !is_harmless && (inst.is(InstFlags::STORES) || inst.is_ordered()) {
            self.memory = self.next_fresh();
            self.slots
                .retain(|(slot, _)| !Spill::may_be_overwritten(*slot, inst));
        }
        if let Some(mask) = inst.preserved() {
            self.flags = self.next_fresh();
            for contents in [&mut self.registers, &mut self.constants] {
                contents.known &= mask;
                // No more than 8 bytes of a vector register surely survive.
                contents.widths[32..]
                    .iter_mut()
                    .for_each(|width| *width = Width::UpTo8.min(*width));
            }
        }
        for (index, operand) in inst.registers().filter(|(_, operand)| operand.is_def()) {
            match (operand.reg, outcome) {
                (Reg::Flags, Some(outcome)) => self.flags = mix(outcome.computed, u64::MAX),
                (Reg::Flags, None) => self.flags = self.next_fresh(),
                (_, Some(_)) if operand.flags.contains(RegFlags::IMPLICIT) => {}
                (Reg::One(loc, _), Some(outcome)) if index == 0 => {
                    self.registers.set(loc, Some(outcome.value));
                    self.constants.set(loc, outcome.constant);
                }
                (reg, _) => reg.physical().for_each(|loc| self.forget(loc)),
            }
        }
        if let Some(spill) = spill {
            self.slots.retain(|(slot, _)| *slot != spill.slot);
            if self.slots.len() == SLOT_LIMIT {
                self.slots.remove(0);
            }
            // Bytes that its number does not describe were stored too.
            if self
                .registers
                .get(spill.register)
                .is_none_or(|value| value.width < spill.width)
            {
                self.forget(spill.register);
            }
            self.slots.extend(
                self.registers
                    .get(spill.register)
                    .map(|value| (spill.slot, value.cut(spill.width))),
            );
        }
    }
}
