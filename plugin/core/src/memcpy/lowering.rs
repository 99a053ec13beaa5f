//! Predicts how LLVM lowers a short memcpy or memset for Arm.
//!
//! It tries three forms in turn: a few separate moves, then `ldm`/`stm` with a tail, then a call.

use super::target::Isa;
use super::{Goal, INLINE_LIMIT, Source, Target, Transfer, WORD};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub offset: u32,
    /// 1, 2 or 4 for a core register; 8 or 16 for a NEON register.
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lowering {
    Moves(Vec<Move>),
    Multiple {
        /// How many `ldm`/`stm` pairs share the words.
        groups: u32,
        /// The words in the largest of them.
        widest: u32,
        /// How many half-word and byte moves follow.
        tail: u32,
    },
    Call,
}

pub fn of(transfer: &Transfer, target: &Target) -> Lowering {
    let is_memset = matches!(transfer.source, Source::Fill(_));
    let limit = match (is_memset, target.goal) {
        (true, Goal::Speed) => 8,
        (true, _) | (false, Goal::Speed) => 4,
        (false, _) => 2,
    };
    let moves = split(transfer, target);
    if moves.len() <= limit {
        return Lowering::Moves(moves);
    }
    if is_memset || transfer.source_alignment < WORD || transfer.length > INLINE_LIMIT {
        return Lowering::Call;
    }
    let words = transfer.length / WORD;
    let groups = words.div_ceil(if target.isa == Isa::Thumb1 { 4 } else { 6 });
    if groups > 1 && target.goal == Goal::MinimumSize {
        return Lowering::Call;
    }
    Lowering::Multiple {
        groups,
        widest: words.div_ceil(groups),
        tail: (transfer.length % WORD).count_ones(),
    }
}

/// Starts with the widest move that fits and halves it as the end comes near. Where unaligned
/// accesses are fast, a remainder that needs several moves is covered by one that overlaps.
fn split(transfer: &Transfer, target: &Target) -> Vec<Move> {
    let length = transfer.length;
    let may_use_neon = match transfer.source {
        Source::Fill(value) => value == Some(0),
        _ => !transfer.is_store,
    };
    let mut width = match length {
        16.. if target.neon && may_use_neon => 16,
        8.. if target.neon && may_use_neon => 8,
        _ => WORD,
    };
    let mut moves = Vec::new();
    let mut done = 0;
    while done < length {
        let left = length - done;
        let may_overlap = done > 0 && (width > WORD || target.overlaps_words);
        if width > left && !(may_overlap && width / 2 < left) {
            width /= 2;
            continue;
        }
        let offset = done.min(length - width);
        moves.push(Move { offset, width });
        done = offset + width;
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy(length: u32, goal: Goal, features: &[&str]) -> Lowering {
        let transfer = Transfer {
            length,
            source: Source::Local,
            source_alignment: WORD,
            is_store: false,
        };
        of(&transfer, &Target::new(goal, |f| features.contains(&f)))
    }

    fn moves(list: &[(u32, u32)]) -> Lowering {
        let to_move = |&(offset, width)| Move { offset, width };
        Lowering::Moves(list.iter().map(to_move).collect())
    }

    #[test]
    fn a_three_byte_tail_overlaps_only_where_that_is_fast() {
        let overlapping = moves(&[(0, 4), (3, 4)]);
        assert_eq!(copy(7, Goal::Speed, &["v7"]), overlapping);
        let exact = moves(&[(0, 4), (4, 2), (6, 1)]);
        assert_eq!(copy(7, Goal::Speed, &["v7", "strict-align"]), exact);
        let vectors = moves(&[(0, 16), (13, 8)]);
        assert_eq!(copy(21, Goal::Speed, &["v7", "neon"]), vectors);
    }

    #[test]
    fn minimum_size_allows_one_ldm() {
        let one = Lowering::Multiple {
            groups: 1,
            widest: 4,
            tail: 2,
        };
        assert_eq!(copy(19, Goal::MinimumSize, &["thumb-mode"]), one);
        assert_eq!(copy(20, Goal::MinimumSize, &["thumb-mode"]), Lowering::Call);
    }
}
