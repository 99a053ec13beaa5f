//! A block in brief. It tells whether the block is worth describing, and may be wrong in details:
//! no rewrite rests on it.

use super::{Access, Op, Place};

#[derive(Clone, Copy, Debug)]
pub enum SkimmedInst {
    Op {
        op: Op<Place>,
        /// Before allocation: an object whose address is fixed, and the access's offset in it.
        object: Option<(u64, i64)>,
    },
    /// No access crosses it: a call that may write memory, or code of a prologue or an epilogue.
    Barrier,
}

#[derive(Clone, Debug, Default)]
pub struct Skim {
    /// Those that have nothing to do with addresses, moves or constants are left out.
    pub insts: Vec<SkimmedInst>,
    /// Of the whole block, without unwind information, which `-g` can add.
    pub length: usize,
}

impl SkimmedInst {
    pub fn access(&self) -> Option<&Access<Place>> {
        match self {
            SkimmedInst::Op {
                op: Op::Access(access),
                ..
            } => Some(access),
            _ => None,
        }
    }

    pub fn is_move(&self) -> bool {
        matches!(
            self,
            SkimmedInst::Op {
                op: Op::Copy { .. },
                ..
            }
        )
    }

    pub fn is_barrier(&self) -> bool {
        matches!(self, SkimmedInst::Barrier)
    }
}

impl Skim {
    pub fn accesses(&self) -> impl Iterator<Item = &Access<Place>> {
        self.insts.iter().filter_map(SkimmedInst::access)
    }

    /// The frame object of each access that names one.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.accesses().filter_map(|access| match access.base {
            Place::Slot(slot) => u32::try_from(slot).ok(),
            _ => None,
        })
    }
}
