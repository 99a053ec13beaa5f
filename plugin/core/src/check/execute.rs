//! Runs code on symbols, and notes all that could be observed.

use super::junction::Junction;
use super::term::{AnchorKey, Atom, Byte, Term, Terms};
use super::transfer::{Part, Transfer, forwarded_value, old_transfer, value_in_old_code};
use super::{Refusal, require};
use crate::machine::*;
use crate::plan::{Claim, Source, TransferId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub enum Line<'a> {
    Inst {
        inst: &'a Inst,
        source: &'a Source,
        block: BlockId,
    },
    Junction(&'a Junction),
}

impl Line<'_> {
    pub fn key(self) -> AnchorKey {
        match self {
            Line::Inst { inst, .. } => AnchorKey::Inst(inst.id),
            Line::Junction(junction) => AnchorKey::Junction(junction.to),
        }
    }

    pub fn name(self, function: &Function) -> String {
        match self {
            Line::Inst { inst, block, .. } => {
                format!("{} in block {}", function.isa.name(inst.opcode), block.0)
            }
            Line::Junction(junction) => format!("the way into block {}", junction.to.0),
        }
    }
}

pub struct Anchor<'a> {
    pub line: Line<'a>,
    pub inputs: SmallVec<[Term; 4]>,
}

/// What takes part in the order of memory accesses.
#[derive(Clone)]
pub enum Event<'a> {
    Transfer(Transfer<'a>),
    Anchor(Line<'a>),
}

impl Event<'_> {
    pub fn store(&self) -> Option<&Transfer<'_>> {
        match self {
            Event::Transfer(transfer) if transfer.is_store => Some(transfer),
            _ => None,
        }
    }
}

/// Which code is run.
#[derive(Clone, Copy)]
pub enum Side<'r, 'a> {
    /// With the loads that the new code claims. Any other may be known from what went before it.
    Old {
        claimed: &'r FxHashSet<TransferId>,
    },
    New {
        old: &'r Run<'a>,
    },
}

#[derive(Default)]
pub struct Run<'a> {
    pub registers: LocMap<Term>,
    pub anchors: Vec<Anchor<'a>>,
    pub events: Vec<Event<'a>>,
    /// Of the old code: where each transfer is among the events.
    positions: FxHashMap<TransferId, usize>,
}

/// The registers at one point of a run.
pub struct State<'s, 'a>(pub &'s Run<'a>, pub &'s mut Terms);

/// The meaning of an instruction that may move. One that writes a reserved register may not.
pub fn interpret(function: &Function, inst: &Inst) -> Option<Op<Place>> {
    let op = function.target.decode(inst);
    op.filter(|_| !inst.defines().meets(function.outline.reserved))
}

impl<'a> Run<'a> {
    /// Calls `watch` before each line, and at the end.
    pub fn of(
        function: &Function,
        terms: &mut Terms,
        side: Side<'_, 'a>,
        code: &[Line<'a>],
        mut watch: impl FnMut(usize, State),
    ) -> Result<Self, Refusal> {
        let mut machine = Machine {
            function,
            terms,
            side,
            run: Run {
                anchors: Vec::with_capacity(code.len()),
                events: Vec::with_capacity(code.len()),
                ..Run::default()
            },
        };
        let link = code
            .first()
            .and_then(|line| FrameStart::find(function, *line, code));
        machine.link_frame(link.as_ref().filter(|link| link.after.is_none()));
        for (index, line) in code.iter().enumerate() {
            watch(index, State(&machine.run, machine.terms));
            match *line {
                Line::Junction(junction) => machine.pass_junction(junction),
                Line::Inst {
                    inst,
                    source,
                    block,
                } => {
                    match interpret(function, inst) {
                        Some(op) => machine.perform(op, inst, source)?,
                        None => machine.pass_anchor(*line, inst, block),
                    }
                    let starts_here =
                        |link: &&FrameStart| link.after == Some(inst.id) && *source == Source::Kept;
                    machine.link_frame(link.as_ref().filter(starts_here));
                }
            }
        }
        watch(code.len(), State(&machine.run, machine.terms));
        Ok(machine.run)
    }

    pub fn read(&self, terms: &mut Terms, loc: Loc) -> Term {
        let known = self.registers.get(loc);
        known.unwrap_or_else(|| terms.filling(loc, Atom::Initial(loc)))
    }
}

struct Machine<'m, 'a> {
    function: &'m Function<'m>,
    terms: &'m mut Terms,
    side: Side<'m, 'a>,
    run: Run<'a>,
}

fn bytes_of(view: View) -> u8 {
    view.bytes().expect("no operation is scalable")
}

impl<'a> Machine<'_, 'a> {
    fn link_frame(&mut self, link: Option<&FrameStart>) {
        if let Some(link) = link
            && let Some(frame_pointer) = self.function.target.frame_pointer()
        {
            let sp = self.read(Loc::SP);
            self.run
                .registers
                .insert(frame_pointer, self.terms.sum(sp, link.distance));
        }
    }

    fn read(&mut self, loc: Loc) -> Term {
        self.run.read(self.terms, loc)
    }

    fn value(&mut self, place: Place) -> Term {
        match place {
            Place::Reg(loc) => self.read(loc),
            Place::Zero => self.terms.constant(0),
            Place::Slot(slot) => self.terms.address(Atom::SlotAddress(slot)),
        }
    }

    fn write(&mut self, place: Place, term: Term) {
        if let Place::Reg(loc) = place {
            self.run.registers.insert(loc, term);
        }
    }

    fn fill(&mut self, loc: Loc, atom: Atom) {
        self.run
            .registers
            .insert(loc, self.terms.filling(loc, atom));
    }

    fn perform(&mut self, op: Op<Place>, inst: &'a Inst, source: &Source) -> Result<(), Refusal> {
        let (to, result) = match op {
            Op::Access(access) => return self.access(access, inst, source),
            Op::Constant { to, bits, .. } => (to, self.terms.constant(bits)),
            Op::Relabel { to, from } => (to, self.value(from)),
            Op::Add { to, from, amount } => {
                let input = self.value(from);
                (to, self.terms.sum(input, amount))
            }
            Op::Copy { to, from, view } => {
                let input = self.value(from);
                (to, self.terms.low(input, bytes_of(view)))
            }
            Op::Combine {
                to,
                left,
                right,
                how,
                view,
            } => {
                let (left, right) = (self.value(left), self.value(right));
                (to, self.terms.combined(how, left, right, bytes_of(view)))
            }
            Op::SignExtend { to, from } => {
                let input = self.value(from);
                (to, self.terms.signed(input, 4, 8))
            }
            Op::Insert {
                to,
                from,
                view,
                byte,
                bits,
            } => {
                let input = self.value(from);
                let mut row = self.terms.unpack(input);
                row[byte.into()..][..2].copy_from_slice(&bits.to_le_bytes().map(Byte::Constant));
                row[bytes_of(view).into()..].fill(Byte::Constant(0));
                (to, self.terms.pack(row))
            }
        };
        self.write(to, result);
        Ok(())
    }

    fn access(
        &mut self,
        access: Access<Place>,
        inst: &'a Inst,
        source: &Source,
    ) -> Result<(), Refusal> {
        let (function, element) = (self.function, access.element);
        let base = self.value(access.base);
        let own = |register| TransferId {
            inst: inst.id,
            register,
        };
        let kept: SmallVec<[_; REGISTER_LIMIT]>;
        let claims = match source {
            Source::Built(claims) => &claims[..],
            Source::Kept | Source::Moved => {
                let claim = |register| Claim {
                    register,
                    old: own(register),
                };
                kept = (0..access.data.len() as u8).map(claim).collect();
                &kept
            }
        };
        for (&data, register) in access.data.iter().zip(0..) {
            let mut transfer = Transfer {
                inst,
                is_store: access.is_store,
                is_single: access.is_single(),
                address: self.terms.sum(base, access.offset_of(register.into())),
                size: element.size,
                value: base,
                required_alignment: function.target.required_alignment(access.shape()),
                escapes_tag_check: access.base == Place::SP && access.update.is_none(),
                parts: SmallVec::new(),
            };
            match self.side {
                Side::Old { .. } => {
                    _ = self
                        .run
                        .positions
                        .insert(own(register), self.run.events.len())
                }
                Side::New { old } => {
                    transfer.parts = self.parts(old, &transfer, claims, register)?
                }
            }
            if access.is_store {
                let whole = self.value(data);
                transfer.value = self.terms.low(whole, element.size);
            } else {
                transfer.value = self.load(&transfer, own(register));
                let extended = match element.sign_extends {
                    true => self
                        .terms
                        .signed(transfer.value, element.size, bytes_of(element.view)),
                    false => transfer.value,
                };
                self.write(data, extended);
            }
            self.run.events.push(Event::Transfer(transfer));
        }
        if let Some(update) = access.update {
            let updated = self.terms.sum(base, update.by);
            self.write(update.to, updated);
        }
        Ok(())
    }

    fn load(&mut self, load: &Transfer, id: TransferId) -> Term {
        let (function, events) = (self.function, &self.run.events);
        match self.side {
            Side::Old { claimed } if claimed.contains(&id) => {
                self.terms.atom(Atom::Loaded(id), load.size)
            }
            Side::Old { .. } => forwarded_value(function, self.terms, events, load, id),
            Side::New { old } => value_in_old_code(
                function,
                self.terms,
                &old.events,
                load,
                Atom::Extra(events.len()),
            ),
        }
    }

    /// Finds the old transfers that one register of a new access claims, in their order.
    fn parts(
        &self,
        old: &Run,
        new: &Transfer,
        claims: &[Claim],
        register: u8,
    ) -> Result<SmallVec<[Part; 1]>, Refusal> {
        let find = |claim: &Claim| {
            let position = *old.positions.get(&claim.old)?;
            let transfer = old_transfer(&old.events, position);
            Some((position, transfer)).filter(|_| transfer.is_store == new.is_store)
        };
        let mut parts = SmallVec::<[Part; 1]>::new();
        for claim in claims.iter().filter(|claim| claim.register == register) {
            let (position, claimed) = find(claim).ok_or("an access was invented")?;
            let by_object = || match claims {
                [a, b] => self
                    .is_there_by_object(claimed, find(if a == claim { b } else { a })?.1, new)
                    .then_some(0),
                _ => None,
            };
            let start = self
                .terms
                .distance(new.address, claimed.address)
                .or_else(by_object);
            let part = start.map(|start| Part {
                position,
                start,
                size: claimed.size,
            });
            let name = self.function.isa.name(new.inst.opcode);
            let overlapping = part.filter(|part| !part.within(new.size).is_empty());
            parts.push(overlapping.ok_or_else(|| format!("{name} uses another address"))?);
        }
        require!(!parts.is_empty(), "an access was invented");
        parts.sort_unstable_by_key(|part| part.position);
        Ok(parts)
    }

    /// Before allocation, its partner's register may lead to an old access, if both lie in one object.
    fn is_there_by_object(&self, old: &Transfer, partner: &Transfer, new: &Transfer) -> bool {
        let ([own], [other]) = (&old.inst.memory[..], &partner.inst.memory[..]) else {
            return false;
        };
        self.function.stage == Stage::VirtualRegisters
            && old.is_single
            && partner.is_single
            && other.distance_to(own).is_some_and(|apart| {
                self.terms.distance(partner.address, new.address) == Some(apart)
            })
    }

    fn pass_anchor(&mut self, line: Line<'a>, inst: &Inst, block: BlockId) {
        let function = self.function;
        let mut inputs = SmallVec::new();
        for (_, operand) in inst
            .registers()
            .filter(|(_, operand)| inst.reads_operand(operand))
        {
            let bytes = match operand.reg {
                Reg::One(_, view) if !operand.is_implicit() && !inst.is(InstFlags::PSEUDO) => {
                    view.bytes()
                }
                _ => None,
            };
            for loc in operand.reg.locs() {
                let whole = self.read(loc);
                inputs.push(bytes.map_or(whole, |bytes| self.terms.low(whole, bytes)));
            }
        }
        inputs.extend(
            function
                .live_if_leaving(block, inst)
                .map(|loc| self.read(loc)),
        );
        self.run.anchors.push(Anchor { line, inputs });
        let is_ordered = inst.is_ordered();
        if is_ordered || inst.accesses_memory() || inst.defines().meets(function.outline.reserved) {
            self.run.events.push(Event::Anchor(line));
        }

        let key = line.key();
        let globals = function.outline.reserved - function.stack_registers;
        if let Some(preserved) = inst.preserved() {
            self.carry(
                key,
                preserved & (Bank::Vector.registers() | globals) & function.target.registers(),
            );
            (RegSet::ALL - preserved).for_each(|loc| self.fill(loc, Atom::Clobbered(key, loc)));
        } else if inst.is(InstFlags::INLINE_ASM) {
            self.carry(key, globals);
        }
        let keeps_sp = inst.is(InstFlags::CALL) && function.link().sp_survives_calls;
        for (index, operand) in inst.registers().filter(|(_, operand)| operand.is_def()) {
            for (loc, member) in operand
                .reg
                .locs()
                .zip(0..)
                .filter(|(loc, _)| !(keeps_sp && *loc == Loc::SP))
            {
                self.fill(loc, Atom::Output(key, index as u16, member));
            }
        }
        if !is_ordered && !inst.is(InstFlags::PSEUDO | InstFlags::META) {
            for (_, operand) in inst.registers().filter(|(_, operand)| operand.is_def()) {
                // The hardware clears the rest of the register.
                if let Reg::One(loc, View::W) = operand.reg
                    && !operand.is_implicit()
                {
                    let whole = self.read(loc);
                    self.run.registers.insert(loc, self.terms.low(whole, 4));
                }
            }
        }
    }

    fn pass_junction(&mut self, junction: &'a Junction) {
        let line = Line::Junction(junction);
        let inputs = junction.needs.map(|loc| self.read(loc)).collect();
        self.run.anchors.push(Anchor { line, inputs });
        self.run.events.push(Event::Anchor(line));
        self.carry(line.key(), junction.changes);
    }

    fn carry(&mut self, key: AnchorKey, registers: RegSet) {
        for loc in registers {
            let before = self.read(loc);
            self.fill(loc, Atom::Carried(key, loc, before));
        }
    }
}

/// From where on in some code FP is a known distance from SP.
struct FrameStart {
    /// `None` for the very start.
    after: Option<InstId>,
    distance: i64,
}

impl FrameStart {
    fn find(function: &Function, first: Line, code: &[Line]) -> Option<FrameStart> {
        let distance = |block, position| function.link().distance_before(function, block, position);
        let start = match first {
            Line::Inst { block, .. } => block,
            Line::Junction(junction) => junction.from,
        };
        if let Some(distance) = distance(start, 0) {
            return Some(FrameStart {
                after: None,
                distance,
            });
        }
        code.iter().find_map(|line| match *line {
            Line::Inst { inst, block, .. } if inst.is(InstFlags::FRAME_SETUP) => {
                let position = function
                    .block(block)
                    .insts
                    .iter()
                    .position(|old| old.id == inst.id)?;
                Some(FrameStart {
                    after: Some(inst.id),
                    distance: distance(block, position + 1)?,
                })
            }
            _ => None,
        })
    }
}
