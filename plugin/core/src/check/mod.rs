//! The checker: it proves a plan, or the plan is dropped.
//!
//! It runs the old and the new code on symbols. Each instruction that it does not understand must get
//! the same inputs, the same bytes must be stored, every reordering and extra read must be harmless,
//! and the live registers must end up the same. It uses the description of the machine, and nothing of
//! any planner.

mod debug;
mod encoding;
mod equality;
mod execute;
mod features;
mod junction;
mod literals;
mod memory;
mod operands;
mod program;
mod reads;
mod removal;
mod renaming;
mod sharing;
mod slots;
mod term;
mod transfer;

pub use debug::DebugFix;
pub use literals::{check_literals, check_literals_applied};
pub use program::Doubt;
pub use removal::RemovalChecker;
pub use renaming::check_renaming;
pub use sharing::check_step;
pub use slots::{check_renumbered, check_slot_order, check_unused};

use crate::machine::{Function, Inst, InstFlags, Loc, REGISTER_LIMIT, RegSet, Stage};
use crate::plan::{Plan, Source, TransferId};
use crate::settings::Settings;
use execute::{Anchor, Line, Run, Side};
use junction::Junction;
use rustc_hash::FxHashSet;
use term::Terms;

/// Why a plan could not be proved.
pub type Refusal = String;

macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            return Err(format!($($reason)*).into());
        }
    };
}
use require;

/// On success, returns what keeps the debug information true under the plan.
pub fn check(
    function: &Function,
    settings: &Settings,
    plan: &Plan,
) -> Result<Vec<DebugFix>, Refusal> {
    let last = plan.blocks.last().ok_or("the plan is empty")?.block;
    let links = plan.blocks.windows(2);
    let junctions = links
        .map(|pair| Junction::between(function, pair[0].block, &pair[1]))
        .collect::<Result<Vec<_>, _>>()?;
    encoding::check(function, plan)?;
    features::check(function, plan)?;

    let (mut old_code, mut new_code) = (Vec::new(), Vec::new());
    for (index, part) in plan.blocks.iter().enumerate() {
        let entry = index
            .checked_sub(1)
            .map(|index| Line::Junction(&junctions[index]));
        let block = part.block;
        old_code.extend(entry);
        old_code.extend(function.block(block).insts.iter().map(|inst| Line::Inst {
            inst,
            source: &Source::Kept,
            block,
        }));
        new_code.extend(entry);
        new_code.extend(part.code.iter().map(|planned| Line::Inst {
            inst: &planned.inst,
            source: &planned.source,
            block,
        }));
    }
    let word = function
        .address_view
        .bytes()
        .expect("an address is not scalable");
    let mut terms = Terms::new(word, 4 * old_code.len());
    let mut watcher = debug::Watcher::new(function, plan);
    let side = Side::Old {
        claimed: &claimed_loads(plan),
    };
    let old = Run::of(function, &mut terms, side, &old_code, |at, state| {
        watcher.before_old(at, state)
    })?;
    let side = Side::New { old: &old };
    let new = Run::of(function, &mut terms, side, &new_code, |at, state| {
        watcher.before_new(at, state)
    })?;

    compare_anchors(function, &old.anchors, &new.anchors)?;
    memory::compare(function, settings, &mut terms, &old, &new)?;
    let physical = if function.stage == Stage::VirtualRegisters {
        RegSet::ALL
    } else {
        function.live_out(last)
    };
    let virtuals: Vec<Loc> = old
        .registers
        .virtuals()
        .chain(new.registers.virtuals())
        .collect();
    let is_written = |loc: &Loc| {
        old.registers
            .get(*loc)
            .or(new.registers.get(*loc))
            .is_some()
    };
    for loc in physical.filter(is_written).chain(virtuals) {
        require!(
            old.read(&mut terms, loc) == new.read(&mut terms, loc),
            "{loc:?} ends with another value"
        );
    }
    check_live_ins(function, plan, &junctions)?;
    Ok(watcher.fixes)
}

fn claimed_loads(plan: &Plan) -> FxHashSet<TransferId> {
    let mut claimed = FxHashSet::default();
    let code = plan.blocks.iter().flat_map(|part| &part.code);
    for planned in code.filter(|planned| planned.inst.is(InstFlags::LOADS)) {
        let inst = planned.inst.id;
        match &planned.source {
            Source::Built(claims) => claimed.extend(claims.iter().map(|claim| claim.old)),
            Source::Kept | Source::Moved => {
                let defined = planned
                    .inst
                    .registers()
                    .filter(|(_, operand)| operand.is_def());
                claimed.extend(
                    (0..)
                        .zip(defined.take(REGISTER_LIMIT))
                        .map(|(register, _)| TransferId { inst, register }),
                )
            }
        }
    }
    claimed
}

/// Each gets the same inputs, and all keep their order but those that the plan says are moved.
fn compare_anchors(function: &Function, old: &[Anchor], new: &[Anchor]) -> Result<(), Refusal> {
    require!(
        old.len() == new.len(),
        "an instruction was dropped or added"
    );
    let is_moved = |anchor: &&Anchor| {
        matches!(
            anchor.line,
            Line::Inst {
                source: Source::Moved,
                ..
            }
        )
    };
    let (moved, in_order): (Vec<_>, Vec<_>) = new.iter().partition(is_moved);
    let mut in_order = in_order.into_iter();
    for old in old {
        let name = || old.line.name(function);
        let is_it = |new: &&Anchor| new.line.key() == old.line.key();
        let new = moved
            .iter()
            .copied()
            .find(is_it)
            .or_else(|| in_order.next().filter(is_it));
        let new = new.ok_or_else(|| format!("{} has moved", name()))?;
        require!(old.inputs == new.inputs, "{} gets another input", name());
    }
    Ok(())
}

/// Later passes trust the lists of live registers, so they must cover what the new code needs.
fn check_live_ins(function: &Function, plan: &Plan, junctions: &[Junction]) -> Result<(), Refusal> {
    let needs = |code: &mut dyn DoubleEndedIterator<Item = &Inst>, after| {
        code.rev().fold(after, |live, inst| inst.live_before(live))
    };
    let first = &plan.blocks[0];
    require!(
        first.newly_live.is_empty() && first.newly_dead.is_empty(),
        "the first block's live-ins change"
    );
    let mut old = function.live_out(plan.blocks[junctions.len()].block);
    let mut new = old;
    // `live_out` and hidden operands overstate what is listed, so real sources are followed apart.
    let sources = |code: &mut dyn DoubleEndedIterator<Item = &Inst>, after: RegSet| {
        code.rev().fold(after, |live, inst| {
            (live - inst.writes()) | inst.explicit_reads()
        })
    };
    let (mut old_sources, mut new_sources) = (RegSet::EMPTY, RegSet::EMPTY);
    for (part, junction) in plan.blocks[1..].iter().zip(junctions).rev() {
        old = needs(&mut function.block(part.block).insts.iter(), old);
        new = needs(&mut part.code.iter().map(|planned| &planned.inst), new);
        old_sources = sources(&mut function.block(part.block).insts.iter(), old_sources);
        new_sources = sources(
            &mut part.code.iter().map(|planned| &planned.inst),
            new_sources,
        );
        let wanted =
            (new - old) | (new_sources - old_sources - function.outline_of(part.block).live_in);
        let unlisted = (wanted - part.newly_live - function.outline.reserved)
            | (part.newly_dead & (new | junction.needs));
        require!(
            unlisted.is_empty(),
            "{unlisted:?} would be missing from a block's live-ins"
        );
        (old, new) = (old | junction.needs, new | junction.needs);
    }
    Ok(())
}
