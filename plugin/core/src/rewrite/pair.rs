//! Two single accesses to neighbouring addresses become a pair.
//!
//! Pairs that lack only a base in reach, or a zero in a vector register, get a second chance: one
//! more instruction is added where those that share it more than repay it.

use super::common::early;
use super::common::join::{Neighbours, Setup, distance, is_single, join, neighbours, singles};
use super::{Rewrite, Search};
use crate::analysis::neighbours::{Halves, Partners, Spacing};
use crate::analysis::survey::{Root, Survey};
use crate::machine::{Function, Stage};
use crate::window::{Context, Miss, Transaction, Window};

/// How many accesses to the next address each access is tried with, nearest first.
const PARTNER_LIMIT: usize = 3;
/// How many pairs in a row may fail to share a new base before the search for more ends.
const SHARER_LIMIT: usize = 8;
/// How many elements from its base a pair can be, either way.
const PAIR_REACH: i64 = 64;
/// How far from a new base a pair is still offered it, in elements: two more, for rounding it down.
const SHARING_DISTANCE: i64 = PAIR_REACH + 2;

pub struct Pair;

impl Rewrite for Pair {
    fn suits(&self, _: &Function) -> bool {
        true
    }

    fn screen(&self, context: &Context, survey: &Survey) -> bool {
        if survey.function.stage == Stage::Final {
            return survey.has_run();
        }
        survey.has_run_of(|low, high| {
            let is_by_object = matches!(low.address.0, Root::Object(_));
            let data = [low, high].map(|one| Some(one.access.data[0]));
            !(is_by_object && low.access.base == high.access.base)
                && early::judge_values(survey.function, &context.policy, data, !is_by_object)
                    .is_ok()
        })
    }

    fn across_blocks(&self) -> Option<&dyn Partners> {
        Some(&Halves)
    }

    fn run(&self, search: &mut Search) {
        let lacking = pair_directly(search);
        if search.function().stage != Stage::Final {
            return;
        }
        for (index, &(first, _)) in lacking.iter().enumerate() {
            if is_open(search, first) {
                let between = base_between(search, &lacking[index..]).map(Setup::BaseAt);
                let _ = between.into_iter().chain([Setup::Allowed]).find(|setup| {
                    search
                        .commit(|tx| pair_with_shared_setup(tx, &lacking[index..], *setup))
                        .is_ok()
                });
            }
        }
    }
}

/// Exact fits first, and from the lowest address up: that pairs as many of a run as can be.
pub fn candidates(window: &Window) -> Vec<Neighbours> {
    let singles = singles(window);
    let steps_apart = |pair: &Neighbours| window[pair.low].step.abs_diff(window[pair.high].step);
    let mut all = Vec::new();
    for &low in &singles {
        let first = all.len();
        all.extend(
            singles
                .iter()
                .filter_map(|high| neighbours(window, low, *high)),
        );
        all[first..].sort_by_key(steps_apart);
        all.truncate(first + PARTNER_LIMIT);
    }
    all.sort_by_key(|pair| {
        let low = &window[pair.low];
        let is_widened = pair.spacing == Spacing::Widenable;
        (
            is_widened,
            low.is_store,
            low.address.root,
            low.address.offset,
            steps_apart(pair),
        )
    });
    all
}

/// What can be ruled out without an edit.
pub fn precheck(window: &Window, pair: Neighbours) -> Result<(), Miss> {
    if window[pair.low].region != window[pair.high].region {
        Err(Miss::Barrier)
    } else if window.function().stage == Stage::VirtualRegisters {
        let data = [pair.low, pair.high]
            .map(|cell| window.home(window.access_at(window.position_of(cell)).data[0]));
        let has_one_root = window[pair.low].address.root == window[pair.high].address.root;
        early::judge_values(window.function(), window.policy(), data, has_one_root)
    } else {
        Ok(())
    }
}

fn is_open(window: &Window, pair: Neighbours) -> bool {
    is_single(window, pair.low) && is_single(window, pair.high)
}

/// Returns the pairs, no two sharing a cell, that lack only a base or a zero, with what they lack.
fn pair_directly(search: &mut Search) -> Vec<(Neighbours, Miss)> {
    let mut is_taken = vec![false; search.cell_count()];
    let mut lacking = Vec::new();
    for pair in candidates(search) {
        let [low, high] = [pair.low.index(), pair.high.index()];
        if is_taken[low] || is_taken[high] {
            continue;
        }
        match precheck(search, pair)
            .and_then(|()| search.commit(|tx| join(tx, pair, Setup::Forbidden)))
        {
            Ok(()) => (is_taken[low], is_taken[high]) = (true, true),
            Err(reason @ (Miss::OutOfReach | Miss::NeedsZero)) => lacking.push((pair, reason)),
            Err(_) => {}
        }
    }
    lacking.retain(|(pair, _)| {
        let [low, high] = [pair.low.index(), pair.high.index()];
        let is_free = !is_taken[low] && !is_taken[high];
        if is_free {
            (is_taken[low], is_taken[high]) = (true, true);
        }
        is_free
    });
    // The first pair to run has to bring what the others share.
    lacking.sort_by_key(|(pair, _)| {
        let [low, high] = [pair.low, pair.high].map(|cell| search[cell].step);
        if search[pair.low].is_store {
            low.max(high)
        } else {
            low.min(high)
        }
    });
    lacking
}

/// How far above the first pair a base lies midway to the farthest one that could share it. `None` if
/// a base at the first pair reaches as many.
fn base_between(window: &Window, lacking: &[(Neighbours, Miss)]) -> Option<i64> {
    let (first, need) = lacking[0];
    let midway = |&(pair, other_need): &(Neighbours, Miss)| {
        let apart = distance(window, first.low, pair.low)?;
        let above = apart - (apart / 2).div_euclid(pair.distance) * pair.distance;
        let reaches = |offset: i64, size| {
            offset % size == 0 && (-PAIR_REACH..PAIR_REACH).contains(&(offset / size))
        };
        let is_shared = reaches(-above, first.distance) && reaches(apart - above, pair.distance);
        let is_far = !(-PAIR_REACH..PAIR_REACH - 4).contains(&(apart / pair.distance));
        ([need, other_need] == [Miss::OutOfReach; 2]
            && is_far
            && is_shared
            && is_open(window, pair))
        .then_some(above)
    };
    lacking[1..]
        .iter()
        .filter_map(midway)
        .max_by_key(|above| above.abs())
}

/// Joins the first pair with the instruction that it lacks, and then those that can share it.
fn pair_with_shared_setup(
    tx: &mut Transaction,
    lacking: &[(Neighbours, Miss)],
    setup: Setup,
) -> Result<(), Miss> {
    let (first, need) = lacking[0];
    join(tx, first, setup)?;
    let base = if let Setup::BaseAt(above) = setup {
        above
    } else {
        0
    };
    let mut failures = 0;
    for &(pair, other_need) in &lacking[1..] {
        let is_near = distance(tx, first.low, pair.low)
            .is_some_and(|apart| (apart - base).abs() <= SHARING_DISTANCE * pair.distance);
        if other_need == need && (is_near || need == Miss::NeedsZero) && is_open(tx, pair) {
            let is_joined = tx.if_smaller(|tx| join(tx, pair, Setup::Forbidden)).is_ok();
            failures = if is_joined { 0 } else { failures + 1 };
            if failures == SHARER_LIMIT {
                break;
            }
        }
    }
    Ok(())
}
