//! The rewrites of a window. Each is one file with its screen, its candidates and its edit, and one
//! entry in `ALL`. `common` holds the edits that several of them are built from. docs/pairing.md says
//! why each is safe.

mod add_fold;
pub mod common;
mod constant_store;
mod copy_fold;
mod derive;
mod extension_fold;
mod flag_free;
mod low_base;
mod merge;
mod multiple;
pub mod pair;
mod re_pair;

use crate::analysis::neighbours::Partners;
use crate::analysis::survey::Survey;
use crate::machine::{Function, Stage, View};
use crate::window::{Context, Miss, Transaction, Window};
use std::ops::Deref;

/// In the order in which they are tried.
pub const ALL: &[&dyn Rewrite] = &[
    &pair::Pair,
    &re_pair::RePair,
    &add_fold::AddFold,
    &extension_fold::ExtensionFold,
    &low_base::LowBase,
    &multiple::Multiple,
    &flag_free::FlagFree,
    &merge::Merge,
    &constant_store::ConstantStore,
    &derive::Derive,
    &copy_fold::CopyFold,
];

/// One rewrite can make room for another, so the search repeats, at most this often.
const ROUND_LIMIT: usize = 3;

fn is_final_aarch64(function: &Function) -> bool {
    function.stage == Stage::Final && function.address_view == View::X
}

pub trait Rewrite: Sync {
    /// Whether it is for this target and this stage.
    fn suits(&self, function: &Function) -> bool;

    /// Whether it may find something in the block. A wrong yes costs time and a wrong no an
    /// optimisation, so doubt means yes.
    fn screen(&self, context: &Context, survey: &Survey) -> bool;

    /// What makes it worth trying in a chain of blocks.
    fn across_blocks(&self) -> Option<&dyn Partners> {
        None
    }

    /// Whether it is tried only once in each block, since its trials take long and mostly fail again.
    fn is_costly(&self) -> bool {
        false
    }

    /// Finds its candidates, and offers an edit for each to `Search::commit`.
    fn run(&self, search: &mut Search);
}

/// A window, for the time in which rewrites are tried on it.
pub struct Search<'w, 'a> {
    window: &'w mut Window<'a>,
    may_rewrite: &'w dyn Fn() -> bool,
}

impl<'a> Deref for Search<'_, 'a> {
    type Target = Window<'a>;
    fn deref(&self) -> &Window<'a> {
        self.window
    }
}

impl<'a> Search<'_, 'a> {
    /// One rewrite, as `-dovetail-limit` counts them. The edit must settle, and stays if it is a gain.
    pub fn commit(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_, 'a>) -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        let approve = || (self.may_rewrite)().then_some(()).ok_or(Miss::RewriteLimit);
        self.window.commit(edit, approve)
    }

    /// Tries an edit for the sake of its result, and takes all of it back.
    pub fn probe<T>(&mut self, edit: impl FnOnce(&mut Transaction<'_, 'a>) -> T) -> T {
        self.window.probe(edit)
    }
}

/// `may_rewrite` is asked before each rewrite.
pub fn improve(window: &mut Window, rewrites: &[&dyn Rewrite], may_rewrite: &dyn Fn() -> bool) {
    let mut search = Search {
        window,
        may_rewrite,
    };
    // By rewrite: how many changes there were when it last began.
    let mut last_seen = vec![None; rewrites.len()];
    for round in 0..ROUND_LIMIT {
        for (rewrite, last_seen) in rewrites.iter().zip(&mut last_seen) {
            let made = Some(search.changes().len());
            let is_spent = rewrite.is_costly() && round > 0;
            if std::mem::replace(last_seen, made) != made && !is_spent {
                rewrite.run(&mut search);
            }
        }
    }
}
