//! What one function and its CPU allow.

use super::forwarding::NarrowStores;
use super::loops::Loops;
use super::pressure::Pressure;
use crate::machine::{Access, BlockId, Element, Function, Loc, Place, RegSet, Stage};
use crate::settings::{Pass, Settings};
use std::cell::OnceCell;

/// Functions that may run in SME's streaming mode, where most NEON instructions are illegal.
const STREAMING: [&str; 3] = [
    "aarch64_pstate_sm_enabled",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_body",
];

pub struct Rules {
    pub lists_misses: bool,
    pub(super) alias_check_limit: u32,
    /// Take every byte, even where it may cost time.
    pub(super) for_size: bool,
    /// The registers that a value may be moved to.
    pub(super) scratch: RegSet,
    /// What names one of these registers stays as it is.
    pub(super) withheld: RegSet,
    /// Under MTE, SP plus an immediate escapes the tag check, and any other way there does not.
    pub(super) has_tagged_stack: bool,
    pub(super) may_read_more: bool,
    pub(super) exact_reads: bool,
    pairs_early_everywhere: bool,
    pub(super) narrow_stores: NarrowStores,
    pub(super) late_pass_follows: bool,
    pub(super) loops: Loops,
    pub(super) pressure: OnceCell<Pressure>,
    cpu: OnceCell<Cpu>,
}

/// Read when the first pair comes up.
pub(super) struct Cpu {
    loads: PairFeatures,
    stores: PairFeatures,
    has_slow_quad_pairs: bool,
    pub needs_alignment: bool,
    /// Memory may have a tag for every 16 bytes.
    pub has_memory_tags: bool,
    /// Vector registers may be used where the program does not use them.
    pub may_add_vector_code: bool,
    /// LLVM's outliner will run.
    pub is_outlined: bool,
    pub has_vector_zero: bool,
    /// Apple's cores do not forward a single store to a pair.
    pub stalls_pairs_after_stores: bool,
    pub is_in_order: bool,
    /// It runs in order, and a sum takes more than a cycle to become an address.
    pub stalls_on_new_base: bool,
}

struct PairFeatures {
    is_disabled: bool,
    is_aligned_only: bool,
}

impl Rules {
    /// `None` if the function's registers cannot be reasoned about.
    pub fn new(function: &Function, settings: &Settings, lists_misses: bool) -> Option<Rules> {
        let (outline, has) = (&function.outline, |name| function.host.has_attribute(name));
        let unsaved = outline.callee_saved - outline.saved;
        let special = RegSet::from_iter([Loc::FP, Loc::LR, Loc::SP]);
        // Such a function has already listed the registers that it wipes.
        let wipes_registers = has("zero-call-used-regs");
        let has_tagged_stack = has("sanitize_memtag");
        let restrictions = function.target.restrictions(function);
        (!restrictions.is_frozen).then(|| Rules {
            withheld: restrictions.withheld,
            lists_misses,
            alias_check_limit: settings.alias_check_limit,
            for_size: outline.is_size_optimised,
            scratch: match wipes_registers || function.stage == Stage::VirtualRegisters {
                true => RegSet::EMPTY,
                false => RegSet::ALL - outline.reserved - unsaved - special - restrictions.withheld,
            },
            has_tagged_stack,
            may_read_more: !has_tagged_stack && !has("speculative_load_hardening"),
            exact_reads: settings.exact_reads,
            pairs_early_everywhere: settings.pairs_early_everywhere
                || !settings.is_enabled(Pass::PairLate),
            narrow_stores: NarrowStores::default(),
            late_pass_follows: settings.is_enabled(Pass::PairLate),
            loops: Loops::default(),
            pressure: OnceCell::new(),
            cpu: OnceCell::new(),
        })
    }

    /// Before allocation a pair may cost a copy or a spill, which only a tight loop repays.
    pub fn is_worth_searching(&self, function: &Function, block: BlockId) -> bool {
        function.stage != Stage::VirtualRegisters
            || self.pairs_early_everywhere
            || !self.for_size && function.successors(block).contains(&block)
    }

    /// Call it when a block has been edited, while `function` still has the old description.
    pub fn forget(&mut self, function: &Function, block: BlockId) {
        self.loops.forget(function, block);
        if !self.for_size && function.stage == Stage::Final {
            self.narrow_stores.survey(function);
        }
    }

    pub(super) fn cpu(&self, function: &Function) -> &Cpu {
        self.cpu.get_or_init(|| {
            let has = |name: &str| function.host.has_feature(name);
            let features = |pair| PairFeatures {
                is_disabled: has(&format!("disable-{pair}")),
                is_aligned_only: has(&format!("{pair}-aligned-only")),
            };
            let tuning = function.host.tune_cpu();
            let add = function.host.cost(function.isa.add());
            Cpu {
                is_in_order: add.is_some_and(|add| add.is_in_order),
                stalls_on_new_base: add.is_some_and(|add| add.is_in_order && add.latency > 1),
                loads: features("ldp"),
                stores: features("stp"),
                has_slow_quad_pairs: has("slow-paired-128"),
                needs_alignment: has("strict-align"),
                has_memory_tags: has("mte"),
                may_add_vector_code: has("fp-armv8")
                    && !function.host.has_attribute("noimplicitfloat"),
                is_outlined: function.host.has_attribute("minsize"),
                has_vector_zero: has("neon")
                    && !STREAMING
                        .iter()
                        .any(|mode| function.host.has_attribute(mode)),
                stalls_pairs_after_stores: tuning.starts_with("apple-") || tuning == "cyclone",
            }
        })
    }

    /// Whether the CPU wants a pair of such elements, at an address with this alignment.
    pub(super) fn welcomes_pair(
        &self,
        function: &Function,
        is_store: bool,
        element: Element,
        align: u32,
    ) -> bool {
        let cpu = self.cpu(function);
        let features = if is_store { &cpu.stores } else { &cpu.loads };
        let is_ruled_out = features.is_disabled
            || features.is_aligned_only && align < 2 * u32::from(element.size)
            || cpu.has_slow_quad_pairs && element == Element::Q;
        !is_ruled_out && (self.for_size || !is_rated_worse(function, is_store, element))
    }
}

/// Whether the scheduling model holds a pair's pipeline for longer than two single accesses do, or
/// makes a core that cannot run ahead wait longer for the values.
fn is_rated_worse(function: &Function, is_store: bool, element: Element) -> bool {
    const ROUNDING: f64 = 0.01;
    let cost = |second| {
        let any = Place::Zero;
        let access = Access {
            is_store,
            element,
            first: any,
            second,
            base: any,
            offset: 0,
            update: None,
        };
        function.host.cost(access.opcode(function.isa)?)
    };
    cost(Some(Place::Zero))
        .zip(cost(None))
        .is_some_and(|(pair, single)| {
            let second_arrives = single.latency + single.cycles_apart.ceil() as u32;
            pair.cycles_apart > 2.0 * single.cycles_apart + ROUNDING
                || pair.is_in_order && !is_store && pair.latency > second_arrives
        })
}
