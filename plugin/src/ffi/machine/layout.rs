//! Dilution's description and edits.

use super::describe::optional;
use super::{MachineFunction, inst_or_none};
use crate::ffi::shim::{self, DtNops, DtPiece, DtPlacedBlock};
use crate::ffi::slice;
use dovetail_core::dilute::{Code, CodeBlock, Piece, Place, Site};
use dovetail_core::machine::{
    BlockId, BlockOutline, BlockProfile, Host, InstFlags, InstId, Opcode,
};
use std::sync::OnceLock;

impl MachineFunction<'_> {
    pub fn layout(&self) -> Code {
        let (isa, outline, profile) = (self.isa(), self.outline(), self.profile());
        // SAFETY: `raw` is valid and outlined, and the arrays are copied before the next call.
        let (raw, placed, mut pieces) = unsafe {
            let raw = shim::dt_layout(self.raw);
            let pieces = slice(raw.pieces, raw.piece_count);
            (raw, slice(raw.blocks, raw.block_count), pieces.iter())
        };
        let piece = |raw: &DtPiece| Piece {
            identity: raw.identity,
            id: InstId(raw.id),
            name: isa.name(Opcode(raw.opcode)),
            flags: InstFlags::from_bits_truncate(raw.flags),
            size: raw.size,
            target: optional(raw.target).map(BlockId),
            taken: raw.taken,
            is_inside_bundle: raw.is_inside_bundle,
            is_barrier: raw.is_barrier,
        };
        let is_cold = |frequency: f64| {
            raw.has_profile && (raw.entry_count as f64 * frequency).round() as u64 <= raw.cold_count
        };
        let block =
            |((placed, outline), profile): ((&DtPlacedBlock, BlockOutline), BlockProfile)| {
                CodeBlock {
                    identity: placed.identity,
                    pieces: pieces
                        .by_ref()
                        .take(placed.piece_count as usize)
                        .map(piece)
                        .collect(),
                    successors: outline.successors.into_vec(),
                    alignment: placed.alignment,
                    max_skip: Some(placed.max_skip).filter(|bytes| *bytes > 0),
                    frequency: profile.frequency,
                    is_cold: is_cold(profile.frequency),
                    begins_section: placed.begins_section,
                    begins_funclet: placed.begins_funclet,
                    is_landing_pad: placed.is_landing_pad,
                }
            };
        Code {
            blocks: placed
                .iter()
                .zip(outline.blocks)
                .zip(profile)
                .map(block)
                .collect(),
            alignment: raw.alignment,
            max_alignment: raw.max_alignment,
            prefix_size: optional(raw.prefix_size),
            is_outlined: raw.is_outlined,
            has_windows_unwind: raw.has_windows_unwind,
            has_nop_entry: self.has_attribute("patchable-function-entry"),
        }
    }

    /// `code` is the latest layout. Pad its sites from last to first: an edit can move what follows
    /// it into a new block.
    pub fn pad(&self, code: &Code, site: Site, count: u32) {
        static NOP: OnceLock<Opcode> = OnceLock::new();
        // Where LLVM has no opcode for it, a NOP is `HINT #0`.
        let find = || self.isa().find("NOP").or(self.isa().find("HINT"));
        let nop = NOP.get_or_init(|| find().expect("AArch64 has a NOP"));
        let (before, after) = code.blocks[site.block].pieces.split_at(site.position);
        // With the line of the instruction before them, the NOPs start no new row in the line table.
        let previous = before.iter().rfind(|piece| !piece.is_note());
        let previous = previous.filter(|piece| !piece.is(InstFlags::FRAME_SETUP));
        let nops = DtNops {
            opcode: nop.0,
            count,
            block: site.block as u32,
            before: inst_or_none(after.first().map(|piece| piece.id)),
            located_at: inst_or_none(previous.map(|piece| piece.id)),
        };
        let pad = match site.place {
            Place::Inside => shim::dt_pad_inside,
            Place::FallThrough => shim::dt_pad_fall_through,
            Place::Filler => shim::dt_pad_filler,
        };
        // SAFETY: `raw` is valid, the ids are live, and the checker has seen that the place fits.
        unsafe { pad(self.raw, &nops) }
    }

    /// Raises the function's alignment to `bytes`, a power of two.
    pub fn align(&self, bytes: u64) {
        // SAFETY: `raw` is valid for as long as `self` is.
        unsafe { shim::dt_align_function(self.raw, bytes) }
    }
}
