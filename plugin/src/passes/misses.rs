//! Remarks on the neighbours that pairing leaves apart.

use super::Run;
use dovetail_core::machine::{Function, Inst, InstFlags, Stage};
use dovetail_core::pair::{Missed, list_misses};
use dovetail_core::window::Context;
use std::cell::RefCell;
use std::collections::HashSet;

thread_local! {
    /// The function that this thread is compiling, and what has been said of it. The pass may run
    /// twice, and an unrolled loop repeats its source lines.
    static TOLD: RefCell<(String, HashSet<(String, String)>)> = RefCell::default();
}

pub fn report(run: &Run, function: &Function, context: &Context) {
    if function.stage != Stage::Final && context.policy.late_pass_follows {
        return;
    }
    let machine = run.machine;
    for missed in list_misses(function, context) {
        let message = describe(run, &missed);
        let place = machine.source_location(missed.at.id);
        if place.is_none_or(|place| is_news(&machine.ir.name(), place, &message)) {
            machine.remark(Some(missed.at.id), false, "NotPaired", &message);
        }
    }
}

fn is_news(function: &str, place: String, message: &str) -> bool {
    TOLD.with_borrow_mut(|(name, told)| {
        if name != function {
            (*name, *told) = (function.to_owned(), HashSet::new());
        }
        told.insert((place, message.to_owned()))
    })
}

fn noun(inst: &Inst) -> &'static str {
    let nouns = [
        (InstFlags::CALL, "call"),
        (InstFlags::INLINE_ASM, "inline assembly"),
        (InstFlags::STORES, "store"),
        (InstFlags::LOADS, "load"),
    ];
    let known = nouns.into_iter().find(|(flag, _)| inst.is(*flag));
    known.map_or("instruction", |(_, noun)| noun)
}

fn describe(run: &Run, missed: &Missed) -> String {
    let place = |inst: &Inst| run.machine.source_location(inst.id);
    let mut message = format!(
        "two neighbouring {}s were not paired: {}",
        noun(missed.at),
        missed.reason
    );
    if let Some(place) = place(missed.partner) {
        message += &format!("; the other is at {place}");
    }
    if let Some(blocker) = missed.blocker {
        let place = place(blocker).map_or(String::new(), |place| format!(" at {place}"));
        message += &format!("; the {}{place} is in the way", noun(blocker));
    }
    message
}
