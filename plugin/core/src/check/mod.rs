//! The checker: it proves a plan, or the plan is dropped.
//!
//! It runs the old and the new code on symbols. Each instruction that it does not understand must
//! get the same inputs in the same order, each load and store must happen once with the same
//! address and data, every reordering must be harmless, and the live registers must end up the
//! same. It uses the description of the machine, and nothing of any planner.

mod debug;
mod encoding;
mod execute;
mod features;
mod junction;
mod literals;
mod memory;
mod reads;
mod slots;
mod term;

pub use debug::DebugFix;
pub use literals::{check_literals, check_literals_applied};
pub use slots::{check_renumbered, check_slot_order};

use crate::machine::{Function, Inst, Loc, RegSet, Stage};
use crate::plan::{Plan, Source};
use crate::settings::Settings;
use execute::{Line, Run};
use junction::Junction;
use term::Terms;

/// Why a plan could not be proved.
pub type Refusal = String;

macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            return Err(format!($($reason)*));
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
    let mut terms = Terms::default();
    let mut watcher = debug::Watcher::new(function, plan);
    let mut old = Run::of(function, &mut terms, &old_code, |at, state| {
        watcher.before_old(at, state)
    });
    let mut new = Run::of(function, &mut terms, &new_code, |at, state| {
        watcher.before_new(at, state)
    });

    require!(
        old.anchors.len() == new.anchors.len(),
        "an instruction was dropped or added"
    );
    for (old, new) in old.anchors.iter().zip(&new.anchors) {
        let name = || old.line.name(function);
        require!(old.line.key() == new.line.key(), "{} has moved", name());
        require!(old.inputs == new.inputs, "{} gets another input", name());
    }
    memory::compare(function, settings, &terms, &old.events, &new.events)?;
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
    for loc in physical.chain(virtuals) {
        require!(
            old.read(&mut terms, loc) == new.read(&mut terms, loc),
            "{loc:?} ends with another value"
        );
    }
    check_live_ins(function, plan, &junctions)?;
    Ok(watcher.fixes)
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
    for (part, junction) in plan.blocks[1..].iter().zip(junctions).rev() {
        old = needs(&mut function.block(part.block).insts.iter(), old);
        new = needs(&mut part.code.iter().map(|planned| &planned.inst), new);
        let unlisted = (new - old - part.newly_live - function.outline.reserved)
            | (part.newly_dead & (new | junction.needs));
        require!(
            unlisted.is_empty(),
            "{unlisted:?} would be missing from a block's live-ins"
        );
        (old, new) = (old | junction.needs, new | junction.needs);
    }
    Ok(())
}
