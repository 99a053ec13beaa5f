//! What `dedupe` may know of an instruction. An opcode that a target does not list is opaque: it may
//! read state that no operand shows, or stand in a sequence that a later pass looks for.

use crate::machine::{
    BlockId, Function, Inst, InstFlags, Isa, Loc, Memory, Object, Op, Opcode, Operand, Place, Reg,
    RegFlags, Touch, Width,
};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// It sets the whole of its first operand to this, and may set the flags.
    Constant(u64),
    /// Its results depend on its operands alone, and it cannot fault.
    Computation,
    /// As `Computation`, but for what it reads from memory.
    Load,
    Store,
}

/// What a branch does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    Always,
    /// `equal` says whether it is taken on equality or on inequality, if it tests for either.
    If {
        target: BlockId,
        equal: Option<bool>,
        zero_test: Option<Comparison>,
    },
}

/// A test of so much of a register against a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub register: Loc,
    pub width: Width,
    pub constant: u64,
}

pub trait Behaviours {
    fn behaviour(&self, inst: &Inst) -> Option<Behaviour>;

    /// `None` unless it is a plain jump to a block, conditional or not.
    fn as_branch(&self, inst: &Inst) -> Option<Branch>;

    /// If it sets the flags for such a test, and writes nothing else.
    fn as_comparison(&self, inst: &Inst) -> Option<Comparison>;

    /// Whether an instruction can be longer for standing where the flags are live.
    fn live_flags_cost_bytes(&self) -> bool;
}

impl Function<'_> {
    /// The target's answer, unless the instruction reads a register that the platform or the user
    /// reserves. Such a register can change at any time.
    pub fn behaviour(&self, inst: &Inst) -> Option<Behaviour> {
        let foreign = self.outline.reserved - self.stack_registers;
        self.target
            .behaviour(inst)
            .filter(|_| foreign.is_empty() || !inst.reads().meets(foreign))
    }
}

/// By opcode. Most opcodes are never seen, so each name is read when it is.
pub struct BehaviourTable {
    read_name: fn(&str) -> Option<Behaviour>,
    known: Vec<OnceLock<Option<Behaviour>>>,
}

impl BehaviourTable {
    pub fn new(opcodes: usize, read_name: fn(&str) -> Option<Behaviour>) -> Self {
        BehaviourTable {
            read_name,
            known: vec![OnceLock::new(); opcodes],
        }
    }

    pub fn get(&self, isa: &Isa, opcode: Opcode) -> Option<Behaviour> {
        *self.known[opcode.0 as usize].get_or_init(|| (self.read_name)(isa.name(opcode)))
    }
}

/// What an instruction needs besides a listed opcode: that its operands tell the whole story.
pub fn if_plain(inst: &Inst, behaviour: Behaviour) -> Option<Behaviour> {
    let is_plain = |operand: &Operand| match operand {
        Operand::Reg(named) => {
            let is_followed = matches!(
                named.reg,
                Reg::One(..) | Reg::Zero(_) | Reg::Flags | Reg::None
            );
            let is_accounted_for =
                !named.is_implicit() || named.reg == Reg::Flags || inst.echoes(named);
            is_followed
                && is_accounted_for
                && !named.flags.contains(RegFlags::HIDDEN)
                && (named.reg == Reg::None || inst.touch(named) != Touch::Undefined)
        }
        Operand::Imm(_) | Operand::PoolEntry { .. } | Operand::Symbol { .. } => true,
        Operand::FrameIndex(_) | Operand::Preserved(_) | Operand::Block(_) | Operand::Other => {
            false
        }
    };
    let is_special = match behaviour {
        Behaviour::Load | Behaviour::Store => inst.is_ordered(),
        _ => {
            inst.is(InstFlags::SIDE_EFFECTS | InstFlags::BUNDLE | InstFlags::ANNOTATED)
                || inst.is_frame_code()
        }
    };
    (!is_special && inst.operands.iter().all(is_plain)).then_some(behaviour)
}

/// A store of one register to the start of a spill slot, or a load from there.
#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub register: Loc,
    pub slot: u32,
    pub width: Width,
}

impl Spill {
    /// Of an instruction that behaves as `Load` or `Store`.
    pub fn of(function: &Function, inst: &Inst) -> Option<Spill> {
        let &[
            Memory {
                object: Object::SpillSlot(slot),
                offset: 0,
                size,
                ..
            },
        ] = &inst.memory[..]
        else {
            return None;
        };
        let Op::Access(access) = function.target.decode(inst)? else {
            return None;
        };
        // Through a scratch base it may stand for an ordinary access of another arm too.
        let frame_bases = function.stack_registers | function.outline.reserved;
        if !access.base.is_in(frame_bases) && function.target.predicates_branch_arms(function) {
            return None;
        }
        let (&[Place::Reg(register)], view) = (&access.data[..], access.element.view) else {
            return None;
        };
        let is_whole = size >= 4
            && size == access.element.size.into()
            && view.bytes() == Some(access.element.size);
        let width = if view == function.address_view {
            Width::All
        } else {
            Width::of(Reg::One(register, view))
        };
        is_whole.then_some(Spill {
            register,
            slot,
            width,
        })
    }

    /// A spill slot's address is never taken, so no callee can reach it, nor a store to another object.
    pub fn may_be_overwritten(slot: u32, inst: &Inst) -> bool {
        // A bundle may hold a spill beside its call.
        let is_only_a_call = inst.is(InstFlags::CALL) && !inst.is(InstFlags::BUNDLE);
        let is_unknown = inst.memory.is_empty() && !is_only_a_call;
        let may_be_slot = |memory: &Memory| memory.object == Object::SpillSlot(slot);
        inst.is(InstFlags::STORES) && (is_unknown || inst.memory.iter().any(may_be_slot))
    }
}
