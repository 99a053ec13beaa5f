//! How many bytes a window's code takes, and whether an edit is a gain.

use super::code::History;
use super::{Effect, Node, Window};
use crate::analysis::trace::{Step, are_flags_live_out};
use crate::machine::{Op, Place};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Default)]
pub(super) struct Length {
    bytes: u32,
    instructions: u32,
}

/// Of each block's part of the window.
pub(super) type Lengths = SmallVec<[Length; 4]>;

/// How an instruction of the original code fares, where sizes differ.
#[derive(Clone, Copy, Default)]
struct StepCost {
    /// With the flags dead after it, and with the flags live.
    sizes: [u32; 2],
    reads_flags: bool,
    writes_flags: bool,
}

/// The window before its first edit.
#[derive(Default)]
pub(super) struct Baseline {
    homes: Vec<Option<Place>>,
    lengths: Lengths,
    /// By step. Empty where all instructions are of one size.
    steps: Vec<StepCost>,
}

impl Window<'_> {
    pub(super) fn note_baseline(&mut self) {
        let (function, target) = (self.function, self.function.target);
        let cost = |step: &Step| match *step {
            Step::Inst { inst, .. } => StepCost {
                sizes: [false, true].map(|are_flags_live| target.size(inst, are_flags_live)),
                reads_flags: inst.reads_flags(),
                writes_flags: inst.writes_flags(),
            },
            Step::Gap(gap) => StepCost {
                sizes: [0; 2],
                reads_flags: are_flags_live_out(function, gap.from),
                writes_flags: true,
            },
        };
        if target.uniform_size().is_none() {
            self.baseline.steps = self.steps.iter().map(cost).collect();
        }
        self.baseline.homes = self.homes.clone();
        self.baseline.lengths = self.lengths();
        self.committed = self.baseline.lengths.clone();
    }

    /// Whether one of its values is not in the register where the original code has it.
    pub(super) fn is_renamed(&self, node: &Node) -> bool {
        let mut is_renamed = false;
        self.visit(node, |value, _| {
            is_renamed |= self.baseline.homes.get(value.index()) != Some(&self.home(value))
        });
        is_renamed
    }

    /// The bytes of the node at a position of a settled window.
    pub fn size_at(&self, position: usize, are_flags_live_after: bool) -> u32 {
        let (node, target) = (&self.nodes[position], self.function.target);
        let is_edited = matches!(node, Node::Op(node) if node.history != History::Untouched);
        match self.baseline.steps.get(self.step_at(position)) {
            Some(cost) if !is_edited && !self.is_renamed(node) => {
                cost.sizes[usize::from(are_flags_live_after)]
            }
            _ => (self.bare_inst(node)).map_or(0, |inst| target.size(&inst, are_flags_live_after)),
        }
    }

    /// From the last position to the first, each with whether the condition flags are live after it.
    /// Only for a target whose instructions differ in size.
    pub fn flag_liveness(&self) -> impl Iterator<Item = (usize, bool)> {
        let mut are_live = self.are_flags_live_after;
        (0..self.nodes.len()).rev().map(move |position| {
            let are_live_after = are_live;
            are_live = self.are_flags_live_across(position, are_live_after);
            (position, are_live_after)
        })
    }

    /// Only for a target whose instructions differ in size.
    pub fn are_flags_live_before(&self) -> bool {
        let first = self.flag_liveness().last();
        first.is_some_and(|(position, are_live_after)| {
            self.are_flags_live_across(position, are_live_after)
        })
    }

    /// Whether they are live before the node at a position.
    fn are_flags_live_across(&self, position: usize, are_live_after: bool) -> bool {
        match self
            .fixed_at(position)
            .map(|fixed| &self.baseline.steps[fixed.step])
        {
            Some(cost) => cost.reads_flags || are_live_after && !cost.writes_flags,
            None => are_live_after,
        }
    }

    /// Without the edit that may be under way.
    pub fn committed_bytes(&self) -> u32 {
        self.committed.iter().map(|length| length.bytes).sum()
    }

    /// Of a settled window.
    pub fn bytes(&self) -> u32 {
        self.lengths().iter().map(|length| length.bytes).sum()
    }

    pub(super) fn lengths(&self) -> Lengths {
        let mut lengths: Lengths = smallvec![];
        let mut length = Length::default();
        let mut count = |node: &Node, bytes| match node {
            Node::Fixed { index, .. } if self.fixed[*index].effect == Effect::Gap => {
                lengths.push(std::mem::take(&mut length))
            }
            Node::Op(node) if matches!(node.op, Op::Relabel { .. }) => {}
            _ => {
                (length.bytes, length.instructions) =
                    (length.bytes + bytes, length.instructions + 1)
            }
        };
        match self.function.target.uniform_size() {
            Some(size) => self.nodes.iter().rev().for_each(|node| count(node, size)),
            None => self.flag_liveness().for_each(|(position, are_flags_live)| {
                count(
                    &self.nodes[position],
                    self.size_at(position, are_flags_live),
                )
            }),
        }
        lengths.push(length);
        lengths.reverse();
        lengths
    }

    /// The code must get smaller. Unless size is all that counts, no way out of the window may get
    /// more bytes or more instructions.
    pub(super) fn is_gain(&self, before: &[Length], after: &[Length]) -> bool {
        let (mut bytes_saved, mut instructions_saved, mut spares_exits) = (0, 0, true);
        for (old, new) in before.iter().zip(after) {
            bytes_saved += i64::from(old.bytes) - i64::from(new.bytes);
            instructions_saved += i64::from(old.instructions) - i64::from(new.instructions);
            spares_exits &= bytes_saved >= 0 && instructions_saved >= 0;
        }
        bytes_saved > 0
            && (self.policy().for_size || spares_exits && !self.invites_duplication(before, after))
    }

    /// Whether a block that joins paths and parts them again gets so short that block placement will
    /// copy it into its predecessors, which costs more than the rewrite saves.
    fn invites_duplication(&self, before: &[Length], after: &[Length]) -> bool {
        let function = self.function;
        let ends = (0..self.steps.len()).filter(|step| self.gap(*step).is_some());
        let blocks = ends
            .chain([self.steps.len() - 1])
            .map(|step| self.block_of(step));
        function.target.places_blocks_after_pairing()
            && blocks.enumerate().any(|(index, block)| {
                let own = |lengths: &[Length]| lengths[index].instructions as usize;
                let length = |lengths| {
                    function.skim(block).length + own(lengths) - own(&self.baseline.lengths)
                };
                function.successors(block).len() > 1
                    && (length(after)..length(before))
                        .contains(&function.host.tail_duplication_limit())
                    && function.predecessors(block).len() > 1
            })
    }
}
