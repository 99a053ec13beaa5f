//! Holds the checkers' verdicts against the interpreter's.

use crate::code::listing;
use crate::execution::behaviour;
use crate::host::Program;
use std::collections::BTreeMap;
use std::fmt::Debug;

pub struct Original {
    pub program: Program,
    behaviour: Vec<Vec<u128>>,
}

impl Original {
    pub fn new(program: Program) -> Original {
        Original {
            behaviour: behaviour(&program),
            program,
        }
    }

    #[track_caller]
    pub fn assert_agrees(&self, edited: &Program, plan: &dyn Debug) {
        let agrees = behaviour(edited) == self.behaviour;
        assert!(
            agrees,
            "{}\nbecame\n{}\nby {plan:?}",
            listing(&self.program),
            listing(edited)
        );
    }
}

#[derive(Debug, Default)]
struct Verdicts {
    accepted: u32,
    refused: u32,
    /// Refused, and the interpreter saw it go wrong.
    harmful: u32,
}

/// By the kind of corruption.
#[derive(Default)]
pub struct Mutants(BTreeMap<&'static str, Verdicts>);

impl Mutants {
    /// Some corruptions are harmless. Those are the only ones that the checker may accept.
    #[track_caller]
    pub fn judge(
        &mut self,
        kind: &'static str,
        original: &Original,
        is_accepted: bool,
        edit: impl FnOnce() -> Program,
        plan: &dyn Debug,
    ) {
        let verdicts = self.0.entry(kind).or_default();
        if is_accepted {
            verdicts.accepted += 1;
            original.assert_agrees(&edit(), &(kind, plan));
        } else {
            verdicts.refused += 1;
            if verdicts.harmful < ENOUGH {
                verdicts.harmful += u32::from(behaviour(&edit()) != original.behaviour);
            }
        }
    }

    /// Each kind does harm that the interpreter sees, so a checker that let it through would fail.
    #[track_caller]
    pub fn assert_telling(&self, kinds: usize) {
        let (all, summary) = (|| self.0.values(), format!("{:?}", self.0));
        println!("{summary}");
        assert_eq!(self.0.len(), kinds, "{summary}");
        assert!(all().all(|kind| kind.harmful == ENOUGH), "{summary}");
        let (accepted, refused): (u32, u32) = (
            all().map(|kind| kind.accepted).sum(),
            all().map(|kind| kind.refused).sum(),
        );
        assert!(refused > accepted && accepted > 0, "{summary}");
    }
}

const ENOUGH: u32 = 10;

/// Counts the kinds of rewrite that a planner makes.
#[derive(Default)]
pub struct Census(BTreeMap<&'static str, u32>);

impl Census {
    pub fn count(&mut self, kind: &'static str) {
        *self.0.entry(kind).or_default() += 1;
    }

    #[track_caller]
    pub fn assert_has(&self, kinds: &[&str]) {
        println!("{:?}", self.0);
        for kind in kinds {
            assert!(
                self.0.get(kind) >= Some(&ENOUGH),
                "too few of {kind}: {:?}",
                self.0
            );
        }
    }
}
