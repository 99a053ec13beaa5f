//! The edits that the shim can apply.

use super::{MachineFunction, inst_or_none};
use crate::ffi::shim::{self, DtNewInst, DtOperand, DtPayload};
use dovetail_core::check::DebugFix;
use dovetail_core::machine::{
    BlockId, Inst, InstId, Loc, MemoryId, Operand, Reg, RegFlags, RegOperand,
};

/// Whether the two differ in nothing but which ordinary registers they name.
fn is_renaming(old: &Inst, new: &Inst) -> bool {
    let is_alike = |pair: (&Operand, &Operand)| match pair {
        (was, is) if was == is => true,
        (Operand::Reg(was), Operand::Reg(is)) => {
            matches!((was.reg, is.reg), (Reg::One(..), Reg::One(..)))
        }
        _ => false,
    };
    (new.opcode, new.operands.len()) == (old.opcode, old.operands.len())
        && old.operands.iter().zip(&new.operands).all(is_alike)
}

impl MachineFunction<'_> {
    fn raw_register(&self, operand: &RegOperand) -> DtOperand {
        let (kind, index) = match operand.reg {
            Reg::Virtual { loc, .. } => (
                shim::DT_VIRTUAL_REGISTER,
                loc.virtual_index().expect("it is virtual"),
            ),
            physical => (shim::DT_REGISTER, self.tables.number(physical)),
        };
        DtOperand {
            kind,
            index,
            flags: operand.flags.bits().into(),
            ..DtOperand::default()
        }
    }

    fn raw_operand(&self, operand: &Operand) -> DtOperand {
        let (kind, index, value, flags) = match *operand {
            Operand::Reg(register) => return self.raw_register(&register),
            Operand::Imm(value) => (shim::DT_IMMEDIATE, 0, value, 0),
            Operand::PoolEntry {
                index,
                offset,
                target_flags,
            } => (shim::DT_POOL_ENTRY, index, offset, target_flags),
            Operand::Symbol {
                symbol,
                offset,
                target_flags,
            } => (shim::DT_SYMBOL, symbol.0, offset, target_flags),
            Operand::FrameIndex(slot) => (shim::DT_FRAME_INDEX, 0, slot.into(), 0),
            _ => unreachable!("no pass builds {operand:?}"),
        };
        DtOperand {
            kind,
            index,
            flags,
            payload: DtPayload { value },
            ..DtOperand::default()
        }
    }

    /// Builds `inst` behind `after`, or first in the block, with the source line of `inst.id`.
    pub fn insert(&self, block: BlockId, after: Option<InstId>, inst: &Inst) -> InstId {
        let operands: Vec<_> = inst
            .operands
            .iter()
            .map(|operand| self.raw_operand(operand))
            .collect();
        let memory: Vec<_> = inst.memory.iter().map(|memory| memory.id.0).collect();
        let new = DtNewInst {
            opcode: inst.opcode.0,
            located_at: inst.id.0,
            operands: operands.as_ptr(),
            operand_count: operands.len(),
            memory: memory.as_ptr(),
            memory_count: memory.len(),
        };
        // SAFETY: `raw` is valid, the ids are live, and the arrays outlive the call.
        InstId(unsafe { shim::dt_insert(self.raw, block.0, inst_or_none(after), &new) })
    }

    pub fn erase(&self, inst: InstId) {
        // SAFETY: `raw` is valid, and the id is live.
        unsafe { shim::dt_erase(self.raw, inst.0) }
    }

    /// One of its memory operands loses its object, type and alignment. It may become volatile besides.
    pub fn forget_address(&self, inst: InstId, memory: MemoryId, make_volatile: bool) {
        // SAFETY: `raw` is valid, and the ids are live.
        unsafe { shim::dt_forget_address(self.raw, inst.0, memory.0, make_volatile) }
    }

    /// The access may then be of anything, a spill slot too.
    pub fn drop_memory_operands(&self, inst: InstId) {
        // SAFETY: `raw` is valid, and the id is live.
        unsafe { shim::dt_drop_memory_operands(self.raw, inst.0) }
    }

    pub fn set_register(&self, inst: InstId, operand: usize, register: &RegOperand) {
        // SAFETY: `raw` is valid, the id is live, and its description had this register operand.
        unsafe {
            shim::dt_set_register(
                self.raw,
                inst.0,
                operand as u32,
                &self.raw_register(register),
            )
        }
    }

    /// Erases `old`, gives it the registers of `new`, or builds `new` in its place.
    pub fn replace(&self, block: BlockId, old: &Inst, new: Option<&Inst>) {
        match new {
            Some(new) if is_renaming(old, new) => {
                for (index, (was, is)) in old.operands.iter().zip(&new.operands).enumerate() {
                    if let Operand::Reg(register) = is
                        && was != is
                    {
                        self.set_register(old.id, index, register);
                    }
                }
            }
            _ => {
                new.inspect(|new| _ = self.insert(block, Some(old.id), new));
                self.erase(old.id);
            }
        }
    }

    /// To just before an instruction of `block`, or to its start.
    pub fn move_inst(&self, inst: InstId, block: BlockId, before: Option<InstId>) {
        // SAFETY: `raw` is valid, and the ids are live.
        unsafe { shim::dt_move(self.raw, inst.0, block.0, inst_or_none(before)) }
    }

    /// Erases `twin`, for which `kept` now stands too.
    pub fn absorb(&self, kept: InstId, twin: InstId) {
        // SAFETY: `raw` is valid, the ids are live, and the checker has compared their operands.
        unsafe { shim::dt_absorb(self.raw, kept.0, twin.0) }
    }

    /// Adds an empty block just before `join`, and sends `sources` there.
    pub fn split_edges(&self, join: BlockId, sources: &[BlockId]) {
        let sources: Vec<_> = sources.iter().map(|block| block.0).collect();
        // SAFETY: `raw` is valid, the blocks are its own, and the array outlives the call.
        unsafe { shim::dt_split_edges(self.raw, join.0, sources.as_ptr(), sources.len()) }
    }

    pub fn bypass(&self, block: BlockId) {
        // SAFETY: `raw` is valid, and the checker has seen one predecessor and one successor.
        unsafe { shim::dt_bypass(self.raw, block.0) }
    }

    pub fn set_flags_live_in(&self, block: BlockId, is_live: bool) {
        // SAFETY: `raw` is valid, and the block is its own.
        unsafe { shim::dt_set_live_in(self.raw, block.0, self.tables.number(Reg::Flags), is_live) }
    }

    pub fn fix_debug_use(&self, fix: &DebugFix) {
        let register = RegOperand {
            reg: fix.reg,
            flags: RegFlags::empty(),
            class: None,
        };
        self.set_register(fix.inst, fix.operand, &register);
    }

    pub fn set_live_in(&self, block: BlockId, register: Loc, is_live: bool) {
        // SAFETY: `raw` is valid, and the block is its own.
        unsafe {
            shim::dt_set_live_in(
                self.raw,
                block.0,
                self.tables.whole_number(register),
                is_live,
            )
        }
    }

    /// Gives each of the block's returns that loads a read of a register. Says whether there was one.
    pub fn add_read_to_pops(&self, block: BlockId, register: Loc) -> bool {
        // SAFETY: `raw` is valid, and the block and the register are its own.
        unsafe { shim::dt_add_read_to_pops(self.raw, block.0, self.tables.whole_number(register)) }
    }

    pub fn recompute_kill_flags(&self, block: BlockId) {
        // SAFETY: `raw` is valid, and the block is its own.
        unsafe { shim::dt_recompute_kill_flags(self.raw, block.0) }
    }

    /// Gives a pool entry new contents.
    pub fn set_literal(&self, entry: u32, bytes: &[u8], align: u32) {
        let bytes = shim::DtText {
            data: bytes.as_ptr().cast(),
            size: bytes.len(),
        };
        // SAFETY: `raw` is valid, the entry is its own, and the shim copies the bytes.
        unsafe { shim::dt_set_literal(self.raw, entry, bytes, align) }
    }

    /// `entries` are in rising order, and nothing mentions them.
    pub fn remove_literals(&self, entries: &[u32]) {
        // SAFETY: `raw` is valid, and the array outlives the call.
        unsafe { shim::dt_remove_literals(self.raw, entries.as_ptr(), entries.len()) }
    }

    /// By frame object: whether an instruction other than a store names it.
    pub fn named_objects(&self) -> Vec<bool> {
        // SAFETY: `raw` is valid, and there is an entry for each of its objects.
        unsafe {
            let mut is_named = vec![false; shim::dt_frame(self.raw).object_count];
            shim::dt_mark_named_objects(self.raw, is_named.as_mut_ptr());
            is_named
        }
    }

    pub fn remove_frame_object(&self, object: u32) {
        // SAFETY: `raw` is valid, and the checker has seen that only debug instructions name the object.
        unsafe { shim::dt_remove_frame_object(self.raw, object) }
    }

    /// `new_index` has an entry for each frame object.
    pub fn renumber_frame(&self, new_index: &[u32]) {
        // SAFETY: `raw` is valid, and the checker has seen that every object has an entry.
        unsafe { shim::dt_renumber_frame(self.raw, new_index.as_ptr()) }
    }
}
