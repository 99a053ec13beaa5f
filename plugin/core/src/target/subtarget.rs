//! What a function's CPU can do, what is fast on it, and how its frame is laid out.

use crate::machine::{Access, Element, Function, InstId, Loc, Op, Place, RegSet};

pub trait Subtarget {
    /// Whether pairing may work on the function at all.
    fn allows_pairing(&self, function: &Function) -> bool;

    /// Whether block placement, which copies short blocks, runs after late pairing.
    fn places_blocks_after_pairing(&self) -> bool;

    /// Whether LLVM's late if-conversion runs, ahead of the passes that see final instructions.
    fn predicates_branch_arms(&self, _: &Function) -> bool {
        false
    }

    /// Ask `Function::features`, which keeps the answer.
    fn features(&self, function: &Function) -> Features;

    /// Ask `Function::tuning`, which keeps the answer.
    fn tuning(&self, function: &Function) -> Tuning;

    /// `None` unless it is the same register in every function, and its distance from SP is followed.
    fn frame_pointer(&self) -> Option<Loc>;

    /// Those that exist and that Dovetail follows.
    fn registers(&self) -> RegSet;

    /// The best of the `free` registers for a value that must move. Nothing nearby uses the `unused`.
    fn pick_register(&self, free: RegSet, unused: RegSet) -> Option<Loc>;

    /// Before the frame is laid out. `None` where the order of its slots does not matter.
    fn frame_model(&self, _function: &Function) -> Option<FrameModel> {
        None
    }

    /// SP and the frame pointer.
    fn stack_registers(&self) -> RegSet {
        self.frame_pointer().into_iter().chain([Loc::SP]).collect()
    }
}

/// What code may do. A wrong answer here can miscompile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Every access must be aligned to its size.
    pub needs_alignment: bool,
    /// Memory is readable in aligned units of so many bytes. Without any, no extra read is made.
    pub protection_unit: Option<i64>,
    /// So an object that exists may still not be readable through a given pointer.
    pub has_memory_tags: bool,
    /// Vector registers may be used where the program does not use them.
    pub may_add_vector_code: bool,
    /// Vector registers can be computed on, and not only loaded and stored.
    pub has_vector_arithmetic: bool,
}

/// What is fast. A wrong answer here costs time and nothing else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub load_pairs: PairTuning,
    pub store_pairs: PairTuning,
    /// A pair of loads does not get its data forwarded from a single store.
    pub stalls_pairs_after_stores: bool,
    /// A store of 16 bytes is slow unless it is aligned to them.
    pub splits_misaligned_stores: bool,
    pub is_in_order: bool,
    /// It runs in order, and a sum takes more than a cycle to become an address.
    pub stalls_on_new_base: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PairTuning {
    pub is_disabled: bool,
    /// Only at a multiple of the whole pair's size.
    pub is_aligned_only: bool,
    pub is_slow_at_16_bytes: bool,
}

impl Tuning {
    /// Whether the CPU wants a pair of such elements, at an address with this alignment.
    pub fn welcomes_pair(
        &self,
        function: &Function,
        is_store: bool,
        element: Element,
        align: u32,
    ) -> bool {
        let pairs = [self.load_pairs, self.store_pairs][usize::from(is_store)];
        let is_ruled_out = pairs.is_disabled
            || pairs.is_aligned_only && align < 2 * u32::from(element.size)
            || pairs.is_slow_at_16_bytes && element.size == 16;
        !is_ruled_out
            && (function.outline.is_size_optimised || !is_rated_worse(function, is_store, element))
    }
}

/// Whether the scheduling model holds a pair's pipeline for longer than two single accesses do, or
/// makes a core that cannot run ahead wait longer for the values.
fn is_rated_worse(function: &Function, is_store: bool, element: Element) -> bool {
    const ROUNDING: f64 = 0.01;
    let cost = |data: &[Place]| {
        let op = Op::Access(Access::new(is_store, element, data, Place::SP, 0));
        let inst = function.target.encode(&op, InstId(0))?;
        function.host.cost(inst.opcode)
    };
    let any = [Place::default(); 2];
    cost(&any)
        .zip(cost(&any[..1]))
        .is_some_and(|(pair, single)| {
            let second_arrives = single.latency + single.cycles_apart.ceil() as u32;
            pair.cycles_apart > 2.0 * single.cycles_apart + ROUNDING
                || pair.is_in_order && !is_store && pair.latency > second_arrives
        })
}

/// From which end of the frame its slots are addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBase {
    /// SP, or a base pointer that stands for it.
    Bottom,
    /// The frame pointer.
    Top,
    Either,
}

/// What LLVM will put around a frame's objects, and how far instructions reach into them.
#[derive(Clone, Copy, Debug)]
pub struct FrameModel {
    pub base: FrameBase,
    /// The bytes between the frame pointer and the objects.
    pub below_frame_pointer: u64,
    /// The free bytes among the saved registers, which the first objects that fit move into.
    pub gap: u64,
    pub stack_align: u64,
    /// How many bytes below its base a single access reaches.
    pub reach_below: u64,
    /// How many times its own size above its base.
    pub scaled_reach: u64,
    /// How many times one register's size a pair reaches, either way.
    pub pair_reach: u64,
}
