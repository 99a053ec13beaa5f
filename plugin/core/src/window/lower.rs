//! From windows back to instructions, and from those to a plan.

use super::code::History;
use super::{Fixed, Node, OpNode, Value, Window};
use crate::analysis::trace::{Step, Trace};
use crate::machine::{
    Access, Function, Inst, Op, Operand, Place, Reg, RegFlags, RegOperand, RegSet,
};
use crate::plan::{BlockPlan, Claim, Plan, Planned, Source, TransferId};
use smallvec::SmallVec;
use std::ops::Range;

/// `None` stands for a gap.
pub type Lowered = Vec<Option<Planned>>;

impl Window<'_> {
    pub fn lower(&self) -> Lowered {
        self.nodes
            .iter()
            .map(|node| self.lower_node(node))
            .collect()
    }

    pub(super) fn lower_node(&self, node: &Node) -> Option<Planned> {
        match *node {
            Node::Fixed { index, has_moved } => Some(Planned {
                inst: self.lower_fixed(&self.fixed[index])?,
                source: if has_moved {
                    Source::Moved
                } else {
                    Source::Kept
                },
            }),
            Node::Op(ref node) => Some(self.lower_op(node)),
        }
    }

    /// Enough of a node's instruction to tell its size.
    pub(super) fn bare_inst(&self, node: &Node) -> Option<Inst> {
        match node {
            Node::Fixed { index, .. } => self.lower_fixed(&self.fixed[*index]),
            Node::Op(node) => {
                (self.function.target).encode(&self.in_registers(&node.op), self.inst(node.step).id)
            }
        }
    }

    fn place_of(&self, value: Value) -> Place {
        self.home(value).expect("the window has settled")
    }

    pub(super) fn in_registers(&self, op: &Op<Value>) -> Op<Place> {
        op.map(|value, _| self.place_of(value))
    }

    /// An access of a settled window, as it would be built.
    pub fn access_in_registers(&self, access: &Access<Value>) -> Access<Place> {
        match self.in_registers(&Op::Access(*access)) {
            Op::Access(access) => access,
            _ => unreachable!("an access stays one"),
        }
    }

    fn lower_fixed(&self, fixed: &Fixed) -> Option<Inst> {
        let mut inst = self.steps[fixed.step].inst()?.clone();
        for mention in &fixed.mentions {
            if let Some(index) = mention.operand
                && let Operand::Reg(RegOperand {
                    reg: Reg::One(loc, _),
                    ..
                }) = &mut inst.operands[usize::from(index)]
                && let Place::Reg(home) = self.place_of(mention.value)
            {
                *loc = home;
            }
        }
        Some(inst)
    }

    fn lower_op(&self, node: &OpNode) -> Planned {
        let (target, old) = (self.function.target, self.inst(node.step));
        let op = self.in_registers(&node.op);
        let is_as_it_was = match node.history {
            History::Untouched if !self.is_renamed(&Node::Op(*node)) => true,
            History::Untouched | History::Edited => target.decode(old) == Some(op),
            History::Placed => false,
        };
        if is_as_it_was {
            return Planned {
                inst: old.clone(),
                source: Source::Kept,
            };
        }
        let mut inst = target
            .encode(&op, old.id)
            .expect("only what fits is planned");
        self.add_register_facts(&node.op, &mut inst);
        let mut claims = SmallVec::new();
        for (cell, register) in node.cells.iter().zip(0..) {
            for memory in self.memory_of(*cell) {
                if !inst.memory.contains(memory) {
                    inst.memory.push(*memory);
                }
            }
            claims.extend(self.originals(cell).iter().map(|original| Claim {
                register,
                old: TransferId {
                    inst: self.inst(self[*original].step).id,
                    register: self[*original].register,
                },
            }));
        }
        Planned {
            inst,
            source: Source::Built(claims),
        }
    }

    /// Tells later passes which registers they may rename, and which wider views are defined.
    fn add_register_facts(&self, op: &Op<Value>, inst: &mut Inst) {
        let is_tied = op.tie().is_some();
        let mut companions = SmallVec::<[Operand; 2]>::new();
        op.visit(|value, is_written| {
            for operand in &mut inst.operands {
                if let Operand::Reg(RegOperand {
                    reg: Reg::One(loc, view),
                    flags,
                    ..
                }) = operand
                    && self.place_of(value) == Place::Reg(*loc)
                    && flags.contains(RegFlags::DEF) == is_written
                {
                    let is_bound = is_tied
                        || self[value].is_constrained
                        || self.function.outline.reserved.contains(*loc);
                    flags.set(RegFlags::RENAMABLE, !is_bound);
                    if let Some(wider) = self[value]
                        .companion
                        .filter(|wider| is_written && wider != view)
                    {
                        let flags = RegFlags::DEF | RegFlags::IMPLICIT;
                        companions.push(Operand::Reg(RegOperand {
                            reg: Reg::One(*loc, wider),
                            flags,
                            class: None,
                        }));
                    }
                }
            }
        });
        inst.operands.extend(companions);
    }
}

#[derive(Clone, Copy)]
struct Needs {
    /// To be safe, this holds registers that LLVM does not list as live, such as the callee-saved ones
    /// ahead of a call that never returns.
    live: RegSet,
    /// Those that an explicit operand reads.
    named: RegSet,
}

impl Needs {
    fn before(self, inst: &Inst) -> Needs {
        Needs {
            live: inst.live_before(self.live),
            named: (self.named - inst.writes()) | inst.explicit_reads(),
        }
    }
}

/// Puts the changed windows, given last first, back among the trace's other steps.
pub fn assemble(
    function: &Function,
    trace: &Trace,
    steps: &[Step],
    windows: Vec<(Range<usize>, Lowered)>,
) -> Plan {
    let keep = |step: &Step| {
        step.inst().map(|inst| Planned {
            inst: inst.clone(),
            source: Source::Kept,
        })
    };
    let (mut code, mut copied) = (Vec::with_capacity(steps.len()), 0);
    for (range, lowered) in windows.into_iter().rev() {
        code.extend(steps[copied..range.start].iter().map(keep).chain(lowered));
        copied = range.end;
    }
    code.extend(steps[copied..].iter().map(keep));

    let mut code = code.into_iter();
    let ids = trace.gaps.iter().map(|gap| gap.from).chain([trace.last]);
    let mut blocks: Vec<_> = ids
        .map(|block| BlockPlan {
            block,
            detour: Vec::new(),
            code: code.by_ref().map_while(|planned| planned).collect(),
            newly_live: RegSet::EMPTY,
            newly_dead: RegSet::EMPTY,
        })
        .collect();

    let mut old = Needs {
        live: function.live_out(trace.last),
        named: RegSet::EMPTY,
    };
    let mut new = old;
    for (plan, gap) in blocks.iter_mut().rev().zip(trace.gaps.iter().rev()) {
        old = function
            .block(plan.block)
            .insts
            .iter()
            .rfold(old, Needs::before);
        new = plan
            .code
            .iter()
            .map(|planned| &planned.inst)
            .rfold(new, Needs::before);
        let unlisted = new.named - old.named - function.outline_of(plan.block).live_in;
        plan.detour = gap.detour.clone();
        plan.newly_live = ((new.live - old.live) | unlisted) - function.outline.reserved;
        plan.newly_dead = old.live - new.live - gap.reads - function.outline.reserved;
        (old.live, new.live) = (old.live | gap.reads, new.live | gap.reads);
    }
    Plan { blocks }
}
