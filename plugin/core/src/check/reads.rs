//! Proves a read that the old code did not make at that place: its bytes are readable there, and
//! aligned as the target needs, by facts that hold there.

use super::execute::Event;
use super::features::uses_vectors;
use super::term::Terms;
use super::transfer::Transfer;
use super::{Refusal, require};
use crate::machine::{BlockId, Function, InstFlags, Object, Storage};
use crate::settings::Settings;

/// A new load that is wider than the old one, or runs where the old one might not.
pub struct ExtraRead<'a> {
    pub function: &'a Function<'a>,
    pub terms: &'a Terms,
    /// The old load that starts where the new one does.
    pub old: &'a Transfer<'a>,
    pub new: &'a Transfer<'a>,
    /// The old events that run whenever the new load does, with no barrier between it and them.
    pub certain: &'a [Event<'a>],
    /// The block at whose end a branch may skip the old load.
    pub skipped_after: Option<BlockId>,
}

impl ExtraRead<'_> {
    pub fn prove(&self, settings: &Settings) -> Result<(), Refusal> {
        let (host, features) = (self.function.host, self.function.features());
        let unit = features
            .protection_unit
            .ok_or("this target forbids an extra read")?;
        for attribute in ["sanitize_memtag", "speculative_load_hardening"] {
            require!(
                !host.has_attribute(attribute),
                "{attribute} forbids an extra read"
            );
        }
        require!(
            !settings.exact_reads
                || self.is_stored(self.old.size, 1, |storage| storage == Storage::Frame),
            "-dovetail-exact-reads forbids an extra read"
        );
        let is_speculated = self.skipped_after.is_some();
        require!(
            !is_speculated || !uses_vectors(self.new.inst) || features.may_add_vector_code,
            "a vector load runs on a path that had none"
        );
        let has_tags = features.has_memory_tags;
        let is_alive = |storage| match storage {
            Storage::Frame => true,
            Storage::Global => !has_tags,
            Storage::Argument => {
                !has_tags
                    && self
                        .skipped_after
                        .is_some_and(|block| !self.may_be_freed_by(block))
            }
        };
        let facts: Vec<_> = self.facts().collect();
        require!(
            (0..self.new.size.into()).all(|byte| shares_unit(&facts, byte, unit))
                || self.is_stored(self.new.size, 1, is_alive),
            "an extra read might fault"
        );
        let needed = if features.needs_alignment {
            self.new.size.into()
        } else {
            1
        };
        // What the new load says of its alignment is a fact to whoever looks at it next.
        let claimed = if is_speculated {
            self.new.alignment()
        } else {
            1
        };
        require!(
            self.is_aligned(claimed.max(needed)),
            "an extra read might be misaligned"
        );
        Ok(())
    }

    /// Each certain access, with how far above the new load it starts.
    fn facts(&self) -> impl Iterator<Item = (&Transfer<'_>, i64)> + Clone {
        let (root, offset) = self.terms.split(self.new.address);
        self.certain.iter().filter_map(move |event| match event {
            Event::Transfer(done) => {
                let (other, start) = self.terms.split(done.address);
                (other == root).then_some((done, start - offset))
            }
            Event::Anchor(_) => None,
        })
    }

    fn is_aligned(&self, align: u32) -> bool {
        align == 1
            || self
                .facts()
                .any(|(done, start)| done.alignment() >= align && start % i64::from(align) == 0)
            || self.is_stored(self.old.size, align, |_| true)
    }

    /// Whether, on each path that the old load stands for, an accepted object has the bytes.
    fn is_stored(&self, size: u8, align: u32, accepts: impl Fn(Storage) -> bool) -> bool {
        self.old.inst.memory.iter().all(|memory| {
            let storage = match memory.object {
                Object::SpillSlot(_) if memory.align >= align => Some(Storage::Frame),
                Object::Ir(_) => self
                    .function
                    .host
                    .storage(memory.id, memory.size.into(), align),
                _ => None,
            };
            memory.size >= size.into() && storage.is_some_and(&accepts)
        })
    }

    /// Whether some path to the end of `block` calls, or does anything else that is ordered.
    fn may_be_freed_by(&self, block: BlockId) -> bool {
        let function = self.function;
        let (mut is_seen, mut pending) = (vec![false; function.outline.blocks.len()], vec![block]);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_seen[block.index()], true) {
                continue;
            }
            let mut body = function
                .block(block)
                .insts
                .iter()
                .filter(|inst| !inst.is_frame_code());
            if body.any(|inst| inst.is_ordered() && !inst.is(InstFlags::PURE_CALLEE)) {
                return true;
            }
            pending.extend(function.predecessors(block));
        }
        false
    }
}

/// Whether no placing of the boundaries between units leaves the byte in one that is untouched.
fn shares_unit(facts: &[(&Transfer, i64)], byte: i64, unit: i64) -> bool {
    let alignments = facts
        .iter()
        .map(|&(done, start)| (i64::from(done.alignment()), start));
    let (align, aligned) = alignments.max().unwrap_or((1, 0));
    // A unit is made of whole aligned blocks, so count in those.
    let block_of = |byte: i64| (byte - aligned).div_euclid(align);
    let spans = facts
        .iter()
        .map(|&(done, start)| (block_of(start), block_of(start + i64::from(done.size) - 1)));
    let (byte, unit) = (block_of(byte), unit / align);
    let below = spans
        .clone()
        .filter(|(first, _)| *first <= byte)
        .map(|(_, last)| last.min(byte))
        .max();
    let above = spans
        .filter(|(_, last)| *last >= byte)
        .map(|(first, _)| first.max(byte))
        .min();
    below
        .zip(above)
        .is_some_and(|(below, above)| above - below <= unit)
}
