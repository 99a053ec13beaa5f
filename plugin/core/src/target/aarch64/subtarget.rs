//! AArch64's features, its cores' habits, and a model of LLVM's frame layout for it.

use super::AArch64;
use super::forms::Form;
use crate::machine::{Bank, Function, Loc, ObjectFlags, RegSet};
use crate::target::{Features, FrameBase, FrameModel, PairTuning, Subtarget, Tuning};

/// The smallest page, and the smallest unit of memory tagging.
const PAGE: i64 = 4096;
const GRANULE: i64 = 16;
/// How far below its base a single access reaches.
const UNSCALED_REACH: u64 = 256;
/// x8 to x15, which carry no argument and which no veneer uses.
const TEMPORARIES: RegSet = RegSet::from_bits(0xff00);

/// Functions that may run in SME's streaming mode, where most NEON instructions are illegal.
const STREAMING: [&str; 3] = [
    "aarch64_pstate_sm_enabled",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_body",
];

/// Eight registers, as one operand of inline assembly.
const LS64_BITS: u32 = 512;

impl Subtarget for AArch64 {
    /// In these two cases LLVM splits an access, and gives every part the first one's memory operand.
    fn allows_pairing(&self, function: &Function) -> bool {
        !function.host.has_feature("slow-misaligned-128store")
            && function.host.widest_assembly_operand() < LS64_BITS
    }

    fn features(&self, function: &Function) -> Features {
        let host = function.host;
        let has_memory_tags = host.has_feature("mte");
        Features {
            needs_alignment: host.has_feature("strict-align"),
            protection_unit: Some(if has_memory_tags { GRANULE } else { PAGE }),
            has_memory_tags,
            may_add_vector_code: host.has_feature("fp-armv8")
                && !host.has_attribute("noimplicitfloat"),
            has_vector_arithmetic: host.has_feature("neon")
                && !STREAMING.iter().any(|mode| host.has_attribute(mode)),
        }
    }

    fn places_blocks_after_pairing(&self) -> bool {
        true
    }

    fn tuning(&self, function: &Function) -> Tuning {
        let host = function.host;
        let is_slow_at_16_bytes = host.has_feature("slow-paired-128");
        let pairs = |disabled, aligned_only| PairTuning {
            is_disabled: host.has_feature(disabled),
            is_aligned_only: host.has_feature(aligned_only),
            is_slow_at_16_bytes,
        };
        let cpu = host.tune_cpu();
        let add = self.forms.opcode(Form::Add).and_then(|add| host.cost(add));
        Tuning {
            load_pairs: pairs("disable-ldp", "ldp-aligned-only"),
            store_pairs: pairs("disable-stp", "stp-aligned-only"),
            stalls_pairs_after_stores: cpu.starts_with("apple-") || cpu == "cyclone",
            splits_misaligned_stores: host.has_feature("slow-misaligned-128store"),
            is_in_order: add.is_some_and(|add| add.is_in_order),
            stalls_on_new_base: add.is_some_and(|add| add.is_in_order && add.latency > 1),
        }
    }

    fn frame_pointer(&self) -> Option<Loc> {
        Some(Loc::FP)
    }

    fn registers(&self) -> RegSet {
        RegSet::ALL
    }

    /// A register that is not in use nearby adds no false dependence for the scheduler.
    fn pick_register(&self, free: RegSet, unused: RegSet) -> Option<Loc> {
        let preferred = [unused & TEMPORARIES, unused, free];
        preferred.into_iter().find_map(RegSet::lowest)
    }

    fn frame_model(&self, function: &Function) -> Option<FrameModel> {
        let (frame, outline) = (function.frame(), &function.outline);
        let moves_sp = outline.has_funclets
            || (frame.objects.iter())
                .any(|object| object.flags.contains(ObjectFlags::VARIABLE_SIZE));
        let base = match (moves_sp, outline.reserved.contains(Loc::BASE_POINTER)) {
            (true, false) => FrameBase::Top,
            (false, _) if frame.has_frame_pointer && !frame.is_realigned => FrameBase::Either,
            _ => FrameBase::Bottom,
        };
        let has_gap = saved_registers(function) % 2 == 1 && frame.protector.is_none();
        Some(FrameModel {
            base,
            below_frame_pointer: 8 * u64::from((outline.saved & Bank::Vector.registers()).len()),
            gap: if has_gap { 8 } else { 0 },
            stack_align: 16,
            reach_below: UNSCALED_REACH,
            scaled_reach: 4096,
            pair_reach: 64,
        })
    }
}

/// How many registers the prologue will save.
fn saved_registers(function: &Function) -> u64 {
    let (frame, outline) = (function.frame(), &function.outline);
    let mut saved = outline.saved | (outline.reserved & RegSet::of(Loc::BASE_POINTER));
    if frame.has_frame_pointer {
        saved |= RegSet::from_iter([Loc::FP, Loc::LR]);
    }
    let count = u64::from(saved.len());
    let objects = frame
        .objects
        .iter()
        .filter(|object| object.is_placed_alone());
    let size = objects.map(|object| object.size).sum::<u64>() + frame.local_block_size + 8 * count;
    // For a large frame LLVM saves one more register, to have one for far offsets.
    let spare = (outline.callee_saved & Bank::General.registers()) - saved;
    count + u64::from(size >= UNSCALED_REACH && !spare.is_empty())
}
