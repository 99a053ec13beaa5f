//! How far the frame pointer is from SP, and where that holds.

use crate::machine::{BlockId, FrameLink, Function, Inst, InstFlags, Loc, Op, Place, Stage};

impl Function<'_> {
    pub fn link(&self) -> &FrameLink {
        self.link.get_or_init(|| FrameLink::find(self))
    }
}

fn moves_frame(function: &Function, inst: &Inst) -> bool {
    !inst.is(InstFlags::CALL) && inst.defines().meets(function.stack_registers)
}

impl FrameLink {
    fn find(function: &Function) -> FrameLink {
        let mut link = FrameLink::default();
        if function.stage != Stage::Final {
            return link;
        }
        let frame_pointer = function
            .target
            .frame_pointer()
            .filter(|register| function.outline.reserved.contains(*register));
        let mut writers = function.host.blocks_writing(Loc::SP);
        if let Some(frame_pointer) = frame_pointer {
            writers.extend(function.host.blocks_writing(frame_pointer));
        }
        writers.sort();
        writers.dedup();
        let (mut prologues, mut epilogues) = (Vec::new(), Vec::new());
        for block in writers {
            let moves = function
                .block(block)
                .insts
                .iter()
                .filter(|inst| moves_frame(function, inst));
            for inst in
                moves.filter(|inst| frame_pointer.is_some() || inst.defines().contains(Loc::SP))
            {
                match (
                    inst.is(InstFlags::FRAME_SETUP),
                    inst.is(InstFlags::FRAME_DESTROY),
                ) {
                    (true, false) => prologues.push(block),
                    (false, true) => epilogues.push(block),
                    _ => return link,
                }
            }
        }
        link.sp_survives_calls = true;
        prologues.dedup();
        if let [prologue] = prologues[..]
            && let Some(frame_pointer) = frame_pointer
            && !function.outline.has_funclets
            && let Some(distance) = distance_after(function, prologue, frame_pointer)
        {
            link.prologue = Some((prologue, distance));
            link.is_outside = blocks_outside(function, prologue, &epilogues);
        }
        link
    }

    /// FP minus SP just before the instruction at `position`, if it is known.
    pub fn distance_before(
        &self,
        function: &Function,
        block: BlockId,
        position: usize,
    ) -> Option<i64> {
        let (prologue, distance) = self.prologue?;
        let (before, after) = function.block(block).insts.split_at(position);
        let any_moves = |insts: &[Inst], part| {
            insts
                .iter()
                .any(|inst| inst.is(part) && moves_frame(function, inst))
        };
        let is_set_up = match block == prologue {
            true => !any_moves(after, InstFlags::FRAME_SETUP),
            false => !self.is_outside[block.index()],
        };
        (is_set_up && !any_moves(before, InstFlags::FRAME_DESTROY)).then_some(distance)
    }
}

fn distance_after(function: &Function, prologue: BlockId, frame_pointer: Loc) -> Option<i64> {
    let mut distance = None;
    let insts = function.block(prologue).insts.iter();
    for inst in insts.filter(|inst| inst.is(InstFlags::FRAME_SETUP) && moves_frame(function, inst))
    {
        let unflagged = Inst {
            flags: inst.flags - InstFlags::FRAME_SETUP,
            ..inst.clone()
        };
        distance = match function.target.decode(&unflagged) {
            Some(Op::Add {
                to,
                from: Place::SP,
                amount,
            }) if to == Place::Reg(frame_pointer) => Some(amount),
            Some(Op::Add {
                to: Place::SP,
                from: Place::SP,
                amount,
            }) => distance.map(|distance| distance - amount),
            _ => None,
        };
    }
    distance
}

fn blocks_outside(function: &Function, prologue: BlockId, epilogues: &[BlockId]) -> Vec<bool> {
    let mut is_outside = vec![false; function.outline.blocks.len()];
    let mut pending = vec![BlockId::ENTRY];
    pending.extend(
        epilogues
            .iter()
            .flat_map(|block| function.successors(*block)),
    );
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_outside[block.index()], true) && block != prologue {
            pending.extend(function.successors(block));
        }
    }
    is_outside
}
