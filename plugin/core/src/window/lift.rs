//! From instructions over registers to a window over values.

use super::code::*;
use super::{Context, Window};
use crate::analysis::trace::{Gap, Live, Step};
use crate::machine::*;
use smallvec::SmallVec;

/// The marks around a call's arguments leave no code in a frame of fixed size.
fn is_call_frame_marker(function: &Function, inst: &Inst) -> bool {
    function.stage == Stage::FrameIndices && function.target.is_call_frame_marker(inst.opcode)
}

/// A call or a gap. It may change many registers, so it defines a value only once one is read.
struct Clobberer {
    fixed: usize,
    /// Of its clobbers, those that keep some of their bits, or all of them on some path.
    carries: RegSet,
}

struct Lifter<'a> {
    window: Window<'a>,
    /// The value last put in each register, and how many clobberers had come before.
    current: LocMap<(Value, usize)>,
    clobberers: Vec<Clobberer>,
    mentioned: RegSet,
    constants: Vec<(Place, Value)>,
    region: u32,
}

impl<'a> Window<'a> {
    pub fn lift(
        function: &'a Function,
        context: &'a Context,
        steps: &'a [Step<'a>],
        live_after: Live,
    ) -> Self {
        let window = Window {
            function,
            context,
            steps,
            scratch: RegSet::EMPTY,
            are_flags_live_after: live_after.flags,
            values: Vec::with_capacity(2 * steps.len()),
            homes: Vec::with_capacity(2 * steps.len()),
            fixed: Vec::with_capacity(steps.len()),
            cells: Vec::new(),
            regrouped: Vec::new(),
            nodes: Vec::with_capacity(steps.len()),
            changes: Vec::new(),
            undo: Vec::new(),
            baseline: Default::default(),
            committed: Default::default(),
        };
        let mut lifter = Lifter {
            window,
            current: LocMap::default(),
            clobberers: Vec::new(),
            mentioned: RegSet::EMPTY,
            constants: Vec::new(),
            region: 0,
        };
        lifter.link_frame_registers();
        for (index, step) in steps.iter().enumerate() {
            match *step {
                Step::Gap(gap) => lifter.lift_gap(index, gap),
                Step::Inst { inst, .. } if is_call_frame_marker(function, inst) => {}
                Step::Inst { inst, .. } => match lifter.understand(inst) {
                    Some(op) => lifter.lift_op(index, inst, op),
                    None => lifter.lift_fixed(index, inst),
                },
            }
        }
        lifter.finish(live_after.registers)
    }
}

impl<'a> Lifter<'a> {
    fn link_frame_registers(&mut self) {
        let Window {
            function,
            context,
            steps,
            ..
        } = self.window;
        if let Some(Step::Inst {
            block, position, ..
        }) = steps.first()
            && !context.policy.has_tagged_stack
            && let Some(frame_pointer) = function.target.frame_pointer()
            && let Some(distance) = function.link().distance_before(function, *block, *position)
        {
            let (sp, fp) = (self.read(Loc::SP), self.read(frame_pointer));
            self.info(fp).address = Address {
                root: sp,
                offset: distance,
            };
        }
    }

    fn finish(mut self, live_after: RegSet) -> Window<'a> {
        let virtuals: Vec<_> = self.current.virtuals().collect();
        for loc in (live_after & self.mentioned).chain(virtuals) {
            let value = self.read(loc);
            let info = self.info(value);
            (info.is_exit, info.allowed, info.bytes_read_by_fixed) = (true, RegSet::EMPTY, u8::MAX);
        }
        let mut window = self.window;
        window.scratch = window.context.policy.scratch - (live_after - self.mentioned);
        window.note_baseline();
        window
    }

    fn info(&mut self, value: Value) -> &mut ValueInfo {
        &mut self.window.values[value.index()]
    }

    fn pinned_value(&mut self, loc: Loc) -> Value {
        self.window.add_value(Some(Place::Reg(loc)), RegSet::EMPTY)
    }

    fn entry_value(&mut self, place: Place) -> Value {
        let value = self.window.add_value(Some(place), RegSet::EMPTY);
        self.info(value).is_entry = true;
        value
    }

    fn read(&mut self, loc: Loc) -> Value {
        self.mentioned |= RegSet::of(loc);
        let (mut value, since) = self
            .current
            .get(loc)
            .map_or((None, 0), |(value, since)| (Some(value), since));
        for index in since..self.clobberers.len() {
            let Clobberer { fixed, carries } = self.clobberers[index];
            if !self.window.fixed[fixed].clobbers.contains(loc) {
                continue;
            }
            if carries.contains(loc) {
                let carried = value.unwrap_or_else(|| self.entry_value(Place::Reg(loc)));
                let mention = self.pinning_read(carried);
                self.window.fixed[fixed].mentions.insert(0, mention);
            }
            let left = self.pinned_value(loc);
            self.window.fixed[fixed].mentions.push(Mention {
                value: left,
                role: Role::Write,
                operand: None,
            });
            value = Some(left);
        }
        let value = value.unwrap_or_else(|| self.entry_value(Place::Reg(loc)));
        self.current.insert(loc, (value, self.clobberers.len()));
        self.info(value).was_read = true;
        value
    }

    fn pinning_read(&mut self, value: Value) -> Mention {
        let info = self.info(value);
        (info.allowed, info.bytes_read_by_fixed, info.was_read) = (RegSet::EMPTY, u8::MAX, true);
        Mention {
            value,
            role: Role::Read,
            operand: None,
        }
    }

    fn write(&mut self, loc: Loc) -> Value {
        let is_movable = !loc.is_virtual()
            && !(self.window.function.outline.reserved | self.window.context.policy.withheld)
                .contains(loc);
        let allowed = if is_movable {
            loc.bank().registers()
        } else {
            RegSet::EMPTY
        };
        let value = self.window.add_value(Some(Place::Reg(loc)), allowed);
        self.mentioned |= RegSet::of(loc);
        self.current.insert(loc, (value, self.clobberers.len()));
        value
    }

    fn constant(&mut self, place: Place) -> Value {
        if let Some((_, value)) = self.constants.iter().find(|(known, _)| *known == place) {
            return *value;
        }
        let value = self.entry_value(place);
        self.constants.push((place, value));
        value
    }

    fn constrain(&mut self, value: Value) {
        let info = self.info(value);
        (info.allowed, info.is_constrained) = (RegSet::EMPTY, true);
    }

    /// The instruction's meaning, if it may be rebuilt here.
    fn understand(&self, inst: &Inst) -> Option<Op<Place>> {
        let (function, policy) = (self.window.function, &self.window.context.policy);
        let op = function.target.decode(inst)?;
        let mut is_free = match op {
            Op::Add { from, .. } | Op::Copy { from, .. }
                if from.is_in(function.stack_registers) =>
            {
                !policy.has_tagged_stack
            }
            Op::Access(_) | Op::Add { .. } => true,
            _ => function.stage != Stage::VirtualRegisters,
        };
        op.visit(|place, is_written| {
            is_free &= match (place, function.stage) {
                (Place::Zero, _) => true,
                (Place::Slot(_), stage) => stage == Stage::FrameIndices,
                (Place::Reg(loc), Stage::VirtualRegisters) => loc.is_virtual(),
                (Place::Reg(loc), _) if policy.withheld.contains(loc) => false,
                (Place::Reg(loc), _) => !(is_written && function.outline.reserved.contains(loc)),
            }
        });
        is_free.then_some(op)
    }

    fn lift_op(&mut self, step: usize, inst: &Inst, op: Op<Place>) {
        let op = op.map(|place, is_written| match place {
            Place::Reg(loc) if is_written => self.write(loc),
            Place::Reg(loc) => self.read(loc),
            _ => self.constant(place),
        });
        for (_, operand) in inst
            .registers()
            .filter(|(_, operand)| operand.is_def() && operand.is_implicit())
        {
            if let Reg::One(loc, view) = operand.reg
                && let Some((value, _)) = self.current.get(loc)
            {
                self.info(value).companion = Some(view);
            }
        }
        let mut cells = PerRegister::new();
        match op {
            Op::Access(access) => cells = self.add_cells(step, inst, &access),
            Op::Add { to, from, amount } => {
                self.info(to).address = self.window[from].address.plus(amount)
            }
            Op::Copy { to, from, view }
                if view == self.window.function.address_view
                    && self.window.home(from) != Some(Place::Zero) =>
            {
                self.info(to).address = self.window[from].address
            }
            Op::Relabel { to, from } => [to, from]
                .into_iter()
                .for_each(|value| self.constrain(value)),
            _ => {}
        }
        self.window.nodes.push(Node::Op(OpNode {
            op,
            step,
            cells,
            history: History::Untouched,
        }));
    }

    fn add_cells(
        &mut self,
        step: usize,
        inst: &Inst,
        access: &Access<Value>,
    ) -> PerRegister<CellId> {
        let base = self.window[access.base].address;
        if let Some(update) = access.update {
            self.info(update.to).address = base.plus(update.by);
        }
        let target = self.window.function.target;
        if target.binds_data_registers() {
            let operands = inst.registers().skip(usize::from(access.update.is_some()));
            for (value, (_, operand)) in access.data.iter().zip(operands) {
                if !operand.flags.contains(RegFlags::RENAMABLE) {
                    self.constrain(*value);
                }
            }
        }
        // An access of several registers does not say which memory operand is whose.
        let align = match access.is_single() {
            true => inst
                .memory
                .iter()
                .map(|memory| memory.align)
                .min()
                .unwrap_or(1),
            false => target.required_alignment(access.shape()),
        };
        let cell = |index| {
            self.window.add_cell(Cell {
                step,
                register: index as u8,
                is_store: access.is_store,
                element: access.element,
                address: base.plus(access.offset_of(index)),
                align,
                region: self.region,
            })
        };
        (0..access.data.len()).map(cell).collect()
    }

    /// The registers that an operand could name instead.
    fn alternatives(&self, inst: &Inst, operand: &RegOperand) -> RegSet {
        let function = self.window.function;
        // Before the frame is laid out only estimates are made, and most pseudos will be plain code.
        let is_estimate = function.stage == Stage::FrameIndices;
        let is_unknown = inst.is_ordered()
            || inst.is(if is_estimate {
                InstFlags::META
            } else {
                InstFlags::PSEUDO
            });
        let binding = RegFlags::IMPLICIT | RegFlags::TIED | RegFlags::EARLY_CLOBBER;
        if is_unknown || !matches!(operand.reg, Reg::One(..)) {
            RegSet::EMPTY
        } else if inst.is_companion(operand) {
            RegSet::ALL
        } else if operand.flags.intersects(binding) || !operand.flags.contains(RegFlags::RENAMABLE)
        {
            RegSet::EMPTY
        } else {
            let unstated = if is_estimate {
                RegSet::ALL
            } else {
                RegSet::EMPTY
            };
            operand
                .class
                .map_or(unstated, |class| function.isa.class(class))
        }
    }

    fn mention(
        &mut self,
        inst: &Inst,
        index: usize,
        operand: &RegOperand,
        value: Value,
        role: Role,
    ) -> Mention {
        let alternatives = self.alternatives(inst, operand);
        if alternatives.is_empty() {
            self.constrain(value);
        }
        let info = self.info(value);
        info.allowed &= alternatives;
        if role == Role::Read {
            let bytes = match operand.reg {
                Reg::One(_, view) if !operand.is_implicit() && !inst.is(InstFlags::PSEUDO) => {
                    view.bytes()
                }
                _ => None,
            };
            info.bytes_read_by_fixed = info.bytes_read_by_fixed.max(bytes.unwrap_or(u8::MAX));
        }
        Mention {
            value,
            role,
            operand: (!alternatives.is_empty()).then_some(index as u16),
        }
    }

    fn lift_fixed(&mut self, step: usize, inst: &Inst) {
        let function = self.window.function;
        let mut mentions = SmallVec::<[Mention; 4]>::new();
        for (index, operand) in inst
            .registers()
            .filter(|(_, operand)| inst.reads_operand(operand))
        {
            for loc in operand.reg.locs() {
                let value = self.read(loc);
                mentions.push(self.mention(inst, index, operand, value, Role::Read));
            }
        }

        for loc in function.live_if_leaving(self.window.block_of(step), inst) {
            let value = self.read(loc);
            mentions.push(self.pinning_read(value));
        }

        let effect = effect_of(function, inst);
        // Code that Dovetail cannot see may change a reserved register, such as a global in x18.
        let shared = function.outline.reserved - function.stack_registers;
        let (clobbers, carries) = match inst.preserved() {
            Some(kept) => (
                (RegSet::ALL - kept) | Bank::Vector.registers() | shared,
                kept,
            ),
            None if inst.is(InstFlags::INLINE_ASM) => (shared, shared),
            None => (RegSet::EMPTY, RegSet::EMPTY),
        };
        let fixed = self.add_fixed(step, effect, clobbers, carries);

        let first_new = self.window.values.len();
        for (index, operand) in inst.registers().filter(|(_, operand)| operand.is_def()) {
            for loc in operand.reg.locs() {
                if loc == Loc::SP && inst.is(InstFlags::CALL) && function.link().sp_survives_calls {
                    continue;
                }
                let written = self
                    .current
                    .get(loc)
                    .map(|(value, _)| value)
                    .filter(|value| value.index() >= first_new);
                let value = written.unwrap_or_else(|| self.write(loc));
                let is_read_too = |mention: &Mention| {
                    mention.role == Role::Read
                        && self.window.home(mention.value) == Some(Place::Reg(loc))
                };
                let is_early = operand.flags.contains(RegFlags::EARLY_CLOBBER)
                    && !clobbers.contains(loc)
                    && !mentions.iter().any(is_read_too);
                mentions.push(self.mention(
                    inst,
                    index,
                    operand,
                    value,
                    if is_early {
                        Role::EarlyWrite
                    } else {
                        Role::Write
                    },
                ));
            }
        }
        self.window.fixed[fixed].mentions = mentions;
    }

    fn lift_gap(&mut self, step: usize, gap: &Gap) {
        let mut mentions = SmallVec::new();
        for loc in gap.reads {
            let value = self.read(loc);
            mentions.push(self.pinning_read(value));
        }
        let fixed = self.add_fixed(step, Effect::Gap, gap.writes, gap.writes);
        self.window.fixed[fixed].mentions = mentions;
    }

    fn add_fixed(
        &mut self,
        step: usize,
        effect: Effect,
        clobbers: RegSet,
        carries: RegSet,
    ) -> usize {
        let fixed = self.window.fixed.len();
        let is_terminator = self.window.steps[step]
            .inst()
            .is_some_and(|inst| inst.is(InstFlags::TERMINATOR));
        self.window.fixed.push(Fixed {
            step,
            effect,
            is_terminator,
            mentions: SmallVec::new(),
            clobbers,
        });
        self.window.nodes.push(Node::Fixed {
            index: fixed,
            has_moved: false,
        });
        self.region += u32::from(effect == Effect::Barrier);
        if !clobbers.is_empty() {
            self.clobberers.push(Clobberer { fixed, carries });
        }
        fixed
    }
}

fn effect_of(function: &Function, inst: &Inst) -> Effect {
    if inst.is(InstFlags::PURE_CALLEE) {
        Effect::PureCall
    } else if inst.is_ordered() || inst.defines().meets(function.outline.reserved) {
        Effect::Barrier
    } else if inst.accesses_memory() {
        Effect::Memory
    } else {
        Effect::None
    }
}
