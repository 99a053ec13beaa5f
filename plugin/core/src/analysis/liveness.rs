//! Which physical registers are live where, and how much of each.
//!
//! It is computed from the instructions. LLVM's lists of live-in registers may name more, and do not
//! say whether the upper half of a register matters.

use crate::machine::{
    BlockId, Function, Inst, InstFlags, Loc, Move, Operand, Reg, RegFlags, RegSet, Stage, Touch,
    Width,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// By `Width`: the registers of which at least so much matters.
    at_least: [RegSet; Width::COUNT],
    pub flags: bool,
}

impl Live {
    pub fn registers(&self) -> RegSet {
        self.at_least[0]
    }

    /// The registers of which more than `width` matters.
    pub fn wider_than(&self, width: Width) -> RegSet {
        self.at_least
            .get(width as usize + 1)
            .copied()
            .unwrap_or_default()
    }

    /// Whether no byte of the register matters above `width`.
    pub fn fits(&self, loc: Loc, width: Width) -> bool {
        !self.wider_than(width).contains(loc)
    }

    pub fn add(&mut self, registers: RegSet, width: Width) {
        for (level, set) in self.at_least.iter_mut().enumerate() {
            if level <= width as usize {
                *set |= registers;
            }
        }
    }

    pub fn join(&mut self, other: &Live) {
        self.at_least
            .iter_mut()
            .zip(other.at_least)
            .for_each(|(set, more)| *set |= more);
        self.flags |= other.flags;
    }

    pub fn before(mut self, effect: &Effect) -> Live {
        for set in &mut self.at_least {
            let passed_on = effect.copy.filter(|copy| set.contains(copy.to));
            *set -= effect.writes;
            *set |= passed_on.map_or(RegSet::EMPTY, |copy| RegSet::of(copy.from));
        }
        self.flags &= !effect.writes_flags;
        self.join(&effect.reads);
        self
    }
}

/// What one instruction reads, and what it surely overwrites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    pub reads: Live,
    pub writes: RegSet,
    pub writes_flags: bool,
    /// LLVM may widen or drop a narrow COPY, so as much of its source matters as of its result.
    copy: Option<Move>,
}

impl Effect {
    fn of_each(function: &Function, block: BlockId) -> Vec<Effect> {
        let effect = |inst: &Inst| Effect {
            copy: (inst.is(InstFlags::PSEUDO))
                .then(|| function.target.as_move(inst))
                .flatten(),
            ..Effect::of(inst)
        };
        function.block(block).insts.iter().map(effect).collect()
    }

    pub fn of(inst: &Inst) -> Effect {
        let mut effect = Effect::default();
        for operand in &inst.operands {
            let operand = match operand {
                Operand::Reg(operand) => operand,
                Operand::Preserved(kept) => {
                    effect.writes |= RegSet::ALL - *kept;
                    effect.writes_flags |= *kept != RegSet::ALL;
                    continue;
                }
                _ => continue,
            };
            match operand.reg {
                // What may spoil the flags neither needs them nor surely ends their life.
                Reg::Flags if operand.flags.contains(RegFlags::HIDDEN) => {}
                Reg::Flags if operand.is_def() => effect.writes_flags = true,
                Reg::Flags => effect.reads.flags |= inst.touch(operand) != Touch::Undefined,
                Reg::One(..) | Reg::Several(_) => match inst.touch(operand) {
                    Touch::Read(width) => effect.reads.add(operand.reg.physical(), width),
                    Touch::Write => effect.writes |= operand.reg.physical(),
                    Touch::Undefined | Touch::MayWrite => {}
                },
                _ => {}
            }
        }
        effect
    }
}

pub struct Liveness {
    /// By block, then by instruction.
    effects: Vec<Vec<Effect>>,
    live_in: Vec<Live>,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let effects = |block| Effect::of_each(function, block);
        let mut liveness = Liveness {
            effects: function.block_ids().map(effects).collect(),
            live_in: vec![Live::default(); function.outline.blocks.len()],
        };
        liveness.solve(function);
        liveness
    }

    fn solve(&mut self, function: &Function) {
        let mut is_pending = vec![true; self.live_in.len()];
        // In sweeps, so that a change crosses the whole function before a loop's header is met again.
        let order = function.reverse_postorder();
        while is_pending.contains(&true) {
            for &block in order.iter().rev() {
                if !std::mem::take(&mut is_pending[block.index()]) {
                    continue;
                }
                let (before, found) = (
                    self.live_in[block.index()],
                    self.walk(function, block, |_, _| {}),
                );
                self.live_in[block.index()].join(&found);
                if self.live_in[block.index()] != before {
                    for earlier in function.predecessors(block) {
                        is_pending[earlier.index()] = true;
                    }
                }
            }
        }
    }

    pub fn live_in(&self, block: BlockId) -> &Live {
        &self.live_in[block.index()]
    }

    pub fn effects(&self, block: BlockId) -> &[Effect] {
        &self.effects[block.index()]
    }

    /// What whoever runs after the function needs. Until there is a prologue, that is its concern.
    pub fn needed_outside(function: &Function, block: BlockId) -> RegSet {
        let outline = function.outline_of(block);
        let ends = outline.returns || outline.successors.is_empty();
        match ends && function.stage == Stage::Final {
            true => function.outline.callee_saved | RegSet::of(Loc::LR),
            false => RegSet::EMPTY,
        }
    }

    pub fn live_out(&self, function: &Function, block: BlockId) -> Live {
        let mut live = Live::default();
        live.add(Liveness::needed_outside(function, block), Width::All);
        for next in function.successors(block) {
            live.join(self.live_in(*next));
        }
        live
    }

    /// Shows what is live after each instruction, from the last. Returns what is live before the first.
    pub fn walk(
        &self,
        function: &Function,
        block: BlockId,
        mut visit: impl FnMut(usize, &Live),
    ) -> Live {
        let mut live = self.live_out(function, block);
        let is_indirect = |next: &BlockId| function.outline_of(*next).is_entered_indirectly;
        let has_exits = function.successors(block).iter().any(is_indirect);
        for (position, effect) in self.effects(block).iter().enumerate().rev() {
            if has_exits {
                for exit in function.exits_within(block, position) {
                    live.join(self.live_in(exit));
                }
            }
            visit(position, &live);
            live = live.before(effect);
        }
        live
    }

    /// What is live after each of a block's instructions.
    pub fn after_each(&self, function: &Function, block: BlockId) -> Vec<Live> {
        let mut after = vec![Live::default(); self.effects(block).len()];
        self.walk(function, block, |position, live| after[position] = *live);
        after
    }
}
