//! The stack frame: its objects, and how far FP is from SP.

use super::BlockId;
use bitflags::bitflags;

bitflags! {
    /// `DT_OBJECT_SPILL` and its neighbours in the shim's header.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ObjectFlags: u8 {
        const SPILL = 1 << 0;
        const DEAD = 1 << 1;
        const VARIABLE_SIZE = 1 << 2;
        const FROM_ALLOCA = 1 << 3;
        const IN_LOCAL_BLOCK = 1 << 4;
        const SPECIAL = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameObject {
    pub size: u64,
    pub align: u64,
    pub flags: ObjectFlags,
}

impl FrameObject {
    /// Whether it gets a place of its own among the ordinary objects.
    pub fn is_placed_alone(&self) -> bool {
        let elsewhere = ObjectFlags::DEAD | ObjectFlags::SPECIAL | ObjectFlags::IN_LOCAL_BLOCK;
        !self.flags.intersects(elsewhere)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// By frame index. LLVM lays them out in this order, downwards.
    pub objects: Vec<FrameObject>,
    pub outgoing_arguments_size: u64,
    pub local_block_size: u64,
    pub protector: Option<u32>,
    pub has_frame_pointer: bool,
    pub is_realigned: bool,
    pub has_stack_map: bool,
}

impl Frame {
    /// Only the code refers to a plain spill slot. A stack map tells a runtime where slots are.
    pub fn may_reorder(&self, object: u32) -> bool {
        self.objects[object as usize].flags == ObjectFlags::SPILL
            && self.protector != Some(object)
            && !self.has_stack_map
    }
}

/// What holds for SP and FP when only the prologue and the epilogues move them.
#[derive(Debug, Default)]
pub struct FrameLink {
    /// A call leaves SP as it was. A callee that pops its arguments makes the caller move SP too.
    pub sp_survives_calls: bool,
    /// The block of the prologue, and FP minus SP once it has run.
    pub(crate) prologue: Option<(BlockId, i64)>,
    /// By block: whether some path gets there before the prologue or after an epilogue.
    pub(crate) is_outside: Vec<bool>,
}
