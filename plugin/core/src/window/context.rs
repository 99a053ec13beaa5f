//! What all windows of one function share: what is allowed there, and what has been found out.

use crate::analysis::forwarding::NarrowStores;
use crate::analysis::loops::{LoopEffects, Loops};
use crate::analysis::pressure::Pressure;
use crate::machine::{Access, BlockId, Function, Loc, Place, RegSet, Stage};
use crate::plan::Plan;
use crate::settings::{Pass, Settings};
use std::cell::OnceCell;
use std::ops::Range;

/// What the settings and the function's attributes allow.
pub struct Policy {
    pub alias_check_limit: u32,
    /// Take every byte, even where it may cost time.
    pub for_size: bool,
    /// The registers that a value may be moved to.
    pub scratch: RegSet,
    /// What names one of these registers stays as it is.
    pub withheld: RegSet,
    /// With memory tags, SP plus an immediate escapes the tag check, and any other way there does not.
    pub has_tagged_stack: bool,
    pub may_read_more: bool,
    pub exact_reads: bool,
    pub pairs_early_everywhere: bool,
    pub late_pass_follows: bool,
}

impl Policy {
    /// `None` if the function's registers cannot be reasoned about.
    fn new(function: &Function, settings: &Settings) -> Option<Policy> {
        let (outline, has) = (&function.outline, |name| function.host.has_attribute(name));
        let unsaved = outline.callee_saved - outline.saved;
        let special = function.stack_registers | RegSet::of(Loc::LR);
        // Such a function has already listed the registers that it wipes.
        let wipes_registers = has("zero-call-used-regs");
        let has_tagged_stack = has("sanitize_memtag");
        let restrictions = function.restrictions();
        let is_allowed = !restrictions.is_frozen && function.target.allows_pairing(function);
        is_allowed.then(|| Policy {
            alias_check_limit: settings.alias_check_limit,
            for_size: outline.is_size_optimised,
            scratch: match wipes_registers || function.stage == Stage::VirtualRegisters {
                true => RegSet::EMPTY,
                false => {
                    function.target.registers()
                        - outline.reserved
                        - unsaved
                        - special
                        - restrictions.withheld
                }
            },
            withheld: restrictions.withheld,
            has_tagged_stack,
            may_read_more: !has_tagged_stack && !has("speculative_load_hardening"),
            exact_reads: settings.exact_reads,
            pairs_early_everywhere: settings.pairs_early_everywhere
                || !settings.is_enabled(Pass::PairLate),
            late_pass_follows: settings.is_enabled(Pass::PairLate),
        })
    }
}

pub struct Context {
    pub policy: Policy,
    loops: Loops,
    narrow_stores: NarrowStores,
    pressure: OnceCell<Pressure>,
}

impl Context {
    /// `None` if the function has to stay as it is.
    pub fn new(function: &Function, settings: &Settings) -> Option<Context> {
        Some(Context {
            policy: Policy::new(function, settings)?,
            loops: Loops::default(),
            narrow_stores: NarrowStores::default(),
            pressure: OnceCell::new(),
        })
    }

    /// What the innermost loop around a block does, its inner loops included.
    pub fn loop_around(&self, function: &Function, block: BlockId) -> Option<&LoopEffects> {
        self.loops.around(function, block)
    }

    /// Whether a narrower store of the function may write to the eight bytes at the load's address.
    pub fn may_be_fed_narrowly(&self, function: &Function, load: &Access<Place>) -> bool {
        self.narrow_stores.may_feed(function, load)
    }

    /// How many such stores of the function go to one of these offsets, outside the stack.
    pub fn stores_narrower_than(
        &self,
        function: &Function,
        size: u8,
        offsets: Range<i64>,
    ) -> usize {
        self.narrow_stores.count(function, false, size, offsets)
    }

    pub fn pressure(&self, function: &Function) -> &Pressure {
        self.pressure.get_or_init(|| Pressure::measure(function))
    }

    /// Brings the function's description and all that was found out from it up to date with a plan
    /// that has been applied.
    pub fn note_applied(&mut self, function: &mut Function, plan: &Plan) {
        if !self.policy.for_size && function.stage == Stage::Final {
            // A store that has been paired is as narrow as it was, but its offset may not say so.
            self.narrow_stores.collect(function);
        }
        for part in &plan.blocks {
            self.loops.forget(function, part.block);
            function.forget(part.block);
            for block in part.detour.iter().chain([&part.block]) {
                let live_in = &mut function.outline.blocks[block.index()].live_in;
                *live_in = (*live_in | part.newly_live) - part.newly_dead;
            }
        }
    }
}
