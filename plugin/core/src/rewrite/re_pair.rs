//! Single, pair, single becomes two pairs.

use super::common::join::{Setup, distance, is_single, join_using, neighbours, singles, split};
use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{Function, Stage};
use crate::window::{CellId, Context, Miss, Node, Techniques, Transaction, Window};

/// How many pairs may be taken apart to join the singles at both ends of their run.
const RE_PAIR_LIMIT: usize = 6;

pub struct RePair;

impl Rewrite for RePair {
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        survey.has_run()
    }

    fn run(&self, search: &mut Search) {
        let singles = singles(search);
        for &low in &singles {
            if singles.iter().any(|high| may_end_run(search, low, *high)) && is_single(search, low)
            {
                let _ = search.commit(|tx| shift_pairs(tx, low, 0));
            }
        }
    }
}

/// Whether there is room for a whole number of pairs between two singles.
fn may_end_run(window: &Window, low: CellId, high: CellId) -> bool {
    let pair_size = 2 * i64::from(window[low].element.size);
    let between = distance(window, low, high).map(|apart| apart - pair_size / 2);
    (window[high].is_store, window[high].region) == (window[low].is_store, window[low].region)
        && between.is_some_and(|bytes| {
            bytes % pair_size == 0 && (1..=RE_PAIR_LIMIT as i64).contains(&(bytes / pair_size))
        })
}

/// Joins `free` with the next cell up. If that is paired, its partner must find another.
fn shift_pairs(tx: &mut Transaction, free: CellId, depth: usize) -> Result<(), Miss> {
    let above = |node: &Node| {
        let access = node.access()?;
        let (high, partner) = match *node.cells() {
            [high] if depth > 0 => (high, None),
            [high, partner] if depth < RE_PAIR_LIMIT && access.update.is_none() => {
                (high, Some(partner))
            }
            _ => return None,
        };
        let is_alike =
            (tx[high].region, tx[high].element.size) == (tx[free].region, tx[free].element.size);
        Some((
            neighbours(tx, free, high).filter(|_| is_alike && !access.is_list)?,
            partner,
        ))
    };
    let nearest = (tx.nodes().iter().filter_map(above))
        .min_by_key(|(pair, _)| tx[pair.high].step.abs_diff(tx[free].step));
    let (pair, partner) = nearest.ok_or(Miss::NoGain)?;
    if let Some(partner) = partner {
        split(tx, tx.position_of(partner));
        shift_pairs(tx, partner, depth + 1)?;
    }
    join_using(tx, pair, Setup::Forbidden, Techniques::RE_PAIRING)
}
