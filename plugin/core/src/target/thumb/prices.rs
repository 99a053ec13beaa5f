//! What registers cost on Thumb-2: most 16-bit encodings can name only r0 to r7.

use super::sizes::Encoding;
use super::{LOW, Thumb};
use crate::machine::{Function, Inst, InstFlags, Loc, Operand, Place, RegSet};
use crate::target::prices::{BYTE, Condition, OperandAt, Policy, Preference, Price, Prices};

/// r8 to r11. A `push` or `pop` with one of them is wide.
const HIGH_SAVED: RegSet = RegSet::from_bits(0xf00);
/// Stacks are tight, and each register that is saved takes a cycle each way.
const STACK_WORD: Price = 2 * BYTE;
const SAVED_REGISTER: Price = BYTE / 4;
/// Unless size is all that counts, no bytes make up for an instruction that stock code does not run.
const EXTRA_INSTRUCTION: Price = 64 * BYTE;
/// The most accesses that are taken to become one `ldm` or `stm`.
const LIST_LIMIT: usize = 8;

impl Prices for Thumb {
    fn policy(&self, function: &Function) -> Option<Policy> {
        let host = function.host;
        if !host.has_feature("thumb-mode") || !host.has_feature("thumb2") {
            return None;
        }
        let outline = &function.outline;
        let returns = function
            .block_ids()
            .filter(|block| function.outline_of(*block).returns);
        let is_tail_call = |block| {
            function
                .block(block)
                .insts
                .last()
                .is_some_and(|last| last.is(InstFlags::CALL))
        };
        let tail_calls = returns.clone().filter(|block| is_tail_call(*block)).count() as Price;
        // Tail merging leaves one epilogue for all plain returns.
        let plain_returns = (returns.count() as Price - tail_calls).min(1);
        let has_frame_pointer = outline
            .reserved
            .meets(RegSet::of(Loc::x(7)) & outline.callee_saved);
        let (for_size, stock) = (outline.is_size_optimised, outline.saved);
        let frame_price = move |saved: RegSet| {
            if saved.is_empty() {
                return 0;
            }
            let epilogues = plain_returns + tail_calls;
            let mut bytes = 2 + 4 * tail_calls;
            if saved.meets(HIGH_SAVED) {
                // The frame record must stay in one piece, so the high registers are pushed apart.
                bytes += if has_frame_pointer {
                    4 + 4 * epilogues
                } else {
                    2 + 2 * plain_returns
                };
            }
            // The stack stays aligned to 8 bytes, and the link register is pushed with any other.
            let words = |saved: RegSet| {
                if saved.is_empty() {
                    0
                } else {
                    (saved | RegSet::of(Loc::LR)).len().next_multiple_of(2) as Price
                }
            };
            let growth = (words(saved) - words(stock)).max(0);
            let first_push = if stock.is_empty() && !for_size {
                64 * BYTE
            } else {
                0
            };
            bytes * BYTE + growth * STACK_WORD + saved.len() as Price * SAVED_REGISTER + first_push
        };
        Some(Policy {
            assignable: RegSet::from_bits(0x1fff) | RegSet::of(Loc::LR),
            compact: LOW,
            move_price: 2 * BYTE,
            effort: 16,
            frame_price: Box::new(frame_price),
        })
    }

    fn preferences(
        &self,
        function: &Function,
        insts: &[Inst],
        flags_live_after: &[bool],
        found: &mut Vec<Preference<OperandAt>>,
    ) {
        let [low_0, low_1, _] = Condition::COMPACT;
        let for_speed = !function.outline.is_size_optimised;
        if for_speed {
            self.keep_lists_in_order(insts, found);
        }
        for (position, inst) in insts.iter().enumerate() {
            let mut prefer = |operands: [usize; 3], condition: Condition, saves: Price| {
                let operands = operands.map(|operand| (position, operand));
                found.extend((condition != Condition::NEVER).then_some(Preference {
                    operands,
                    condition,
                    saves,
                }));
            };
            let encoding = self.encoding(inst);
            let (operands, condition) = encoding.narrow_when(inst, flags_live_after[position]);
            let neighbour = |step: isize| insts.get(position.wrapping_add_signed(step));
            match encoding {
                // A test for zero and the branch that reads it become one `cbz`, if that branch is short and forward.
                Encoding::CompareImmediate
                    if inst.operands[1] == Operand::Imm(0)
                        && (insts[position + 1..].iter())
                            .find(|later| later.reads_flags() || later.writes_flags())
                            .is_some_and(branches_on_zero) =>
                {
                    let is_kept = for_speed && inst.reads().meets(LOW);
                    prefer(
                        operands,
                        condition,
                        if is_kept { EXTRA_INSTRUCTION } else { 3 * BYTE },
                    );
                }
                // LLVM makes one `ldrd` or `strd` of the two, whatever their registers.
                Encoding::Access(4)
                    if [-1, 1]
                        .into_iter()
                        .filter_map(neighbour)
                        .any(|other| are_adjacent(inst, other)) =>
                {
                    prefer(operands, condition, BYTE / 2);
                }
                Encoding::Fixed(4) => match self.isa.name(inst.opcode) {
                    // An `ldm` and an `stm`, each narrow if its base and all of the scratch registers are low.
                    "MEMCPY" => {
                        (0..2).for_each(|base| prefer([base; 3], low_0, 5 * BYTE / 4));
                        (5..inst.operands.len())
                            .for_each(|scratch| prefer([scratch; 3], low_0, 5 * BYTE / 4));
                    }
                    // These become an `ldm` or `stm` of one register.
                    "t2LDR_POST" | "t2STR_POST"
                        if inst.operands[3] == Operand::Imm(4)
                            && function.host.has_attribute("minsize") =>
                    {
                        prefer([0, 1, 0], low_0 & low_1, 2 * BYTE);
                    }
                    _ => {}
                },
                _ => prefer(operands, condition, 2 * BYTE),
            }
        }
    }
}

impl Thumb {
    /// LLVM makes one `ldm` or `stm` of three or more neighbours, if their registers rise with the
    /// address. Which slots will be neighbours is not yet known.
    fn keep_lists_in_order(&self, insts: &[Inst], found: &mut Vec<Preference<OperandAt>>) {
        let is_word =
            |inst: &Inst| matches!(self.encoding(inst), Encoding::Access(4)) && !inst.is_ordered();
        let base = |inst: &Inst| {
            Place::of(&inst.operands[1]).filter(|base| !matches!(base, Place::Slot(_)))
        };
        let may_merge = |a: &Inst, b: &Inst| {
            is_word(a)
                && is_word(b)
                && a.is(InstFlags::STORES) == b.is(InstFlags::STORES)
                && base(a) == base(b)
        };
        let mut start = 0;
        for run in insts
            .chunk_by(may_merge)
            .flat_map(|run| run.chunks(LIST_LIMIT))
        {
            let positions = start..start + run.len();
            start = positions.end;
            if run.len() < 3 {
                continue;
            }
            let data = |position: usize| match Place::of(&insts[position].operands[0])? {
                Place::Reg(register) => Some((register, (position, 0))),
                _ => None,
            };
            let mut rising: Vec<_> = positions.filter_map(data).collect();
            rising.sort_unstable();
            let distinct = rising.windows(2).filter(|two| two[0].0 != two[1].0);
            found.extend(distinct.map(|two| Preference {
                operands: [two[0].1, two[1].1, two[0].1],
                condition: Condition::FIRST_BELOW_SECOND,
                saves: EXTRA_INSTRUCTION,
            }));
        }
    }
}

/// Whether two word accesses are neighbours in memory too, and may be merged.
fn are_adjacent(a: &Inst, b: &Inst) -> bool {
    let is_aligned =
        |inst: &Inst| !inst.is_ordered() && inst.memory.iter().all(|memory| memory.align >= 4);
    let base = |inst: &Inst| Place::of(&inst.operands[1]);
    a.opcode == b.opcode
        && matches!((a.operands[2], b.operands[2]), (Operand::Imm(a), Operand::Imm(b)) if a.abs_diff(b) == 4)
        && base(a) == base(b)
        && is_aligned(a)
        && is_aligned(b)
}

fn branches_on_zero(inst: &Inst) -> bool {
    // Conditions 0 and 1 are `eq` and `ne`.
    inst.is(InstFlags::BRANCH)
        && matches!(
            inst.operands[..],
            [Operand::Block(_), Operand::Imm(0 | 1), ..]
        )
}
