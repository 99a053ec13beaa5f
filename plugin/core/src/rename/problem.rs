//! What the search is given: ranges, their conflicts, and what each choice of registers saves.

use super::ranges::{Range, RangeId, Ranges, is_fixed};
use crate::analysis::liveness::Liveness;
use crate::machine::{Function, Loc, RegSet, Stage};
use crate::target::prices::{BYTE, Condition, Policy, Preference, Price};

/// A list for each range, in one array.
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    fn new(ranges: usize, entries: impl Iterator<Item = (RangeId, T)> + Clone) -> Self {
        let mut starts = vec![0; ranges + 1];
        entries
            .clone()
            .for_each(|(range, _)| starts[range as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![T::default(); total as usize];
        entries.for_each(|(range, item)| {
            starts[range as usize] -= 1;
            items[starts[range as usize] as usize] = item;
        });
        Lists { starts, items }
    }

    pub fn of(&self, range: RangeId) -> &[T] {
        &self.items[self.starts[range as usize] as usize..self.starts[range as usize + 1] as usize]
    }
}

impl Lists<RangeId> {
    fn without_repeats(mut self) -> Self {
        let mut last_listed_by = vec![RangeId::MAX; self.starts.len()];
        let (mut kept, mut start) = (0, 0);
        for range in 0..self.starts.len() - 1 {
            let end = self.starts[range + 1] as usize;
            for index in std::mem::replace(&mut start, end)..end {
                let item = self.items[index];
                if std::mem::replace(&mut last_listed_by[item as usize], range as RangeId)
                    != range as RangeId
                {
                    self.items[kept] = item;
                    kept += 1;
                }
            }
            self.starts[range + 1] = kept as u32;
        }
        self
    }
}

pub struct Problem {
    pub policy: Policy,
    pub ranges: Vec<Range>,
    pub neighbours: Lists<RangeId>,
    pub preferences: Vec<Preference<RangeId>>,
    pub preferences_of: Lists<u32>,
    /// The ranges with which one would like to share a register, each with that preference.
    pub partners: Lists<(RangeId, u32)>,
    /// The registers that cost something to use, and those that are paid for in any case.
    pub callee_saved: RegSet,
    pub always_saved: RegSet,
    is_outlined: bool,
}

impl Problem {
    /// `None` if nothing can be gained.
    pub fn new(
        function: &Function,
        liveness: &Liveness,
        ranges: &Ranges,
        policy: Policy,
    ) -> Option<Problem> {
        let preferences = preferences(function, liveness, ranges, &policy);
        let homes = |preference: &Preference<RangeId>| {
            preference
                .operands
                .map(|range| ranges.ranges[range as usize].home)
        };
        if preferences.iter().all(|preference| {
            preference
                .condition
                .holds(homes(preference), policy.compact)
        }) {
            return None;
        }
        let count = ranges.ranges.len();
        let conflicts = ranges.conflicts.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let numbered = || preferences.iter().zip(0..);
        let concerned = numbered().flat_map(|(preference, number)| {
            let [a, b, c] = preference.operands;
            let distinct = [
                Some(a),
                (b != a).then_some(b),
                (c != a && c != b).then_some(c),
            ];
            distinct
                .into_iter()
                .flatten()
                .map(move |range| (range, number))
        });
        let partners = numbered().flat_map(|(preference, number)| {
            let [a, b, c] = preference.operands;
            let shares = [
                (b, Condition::FIRST_IS_SECOND),
                (c, Condition::FIRST_IS_THIRD),
            ]
            .into_iter();
            let shares = shares.filter(move |(other, basic)| {
                *other != a && preference.condition.depends_on(*basic)
            });
            shares.flat_map(move |(other, _)| [(a, (other, number)), (other, (a, number))])
        });
        let outline = &function.outline;
        let fixed = ranges.ranges[..Loc::PHYSICAL as usize]
            .iter()
            .filter(|range| range.mentions > 0);
        let held = fixed.map(|range| range.home).collect::<RegSet>() | outline.reserved;
        Some(Problem {
            ranges: ranges.ranges.clone(),
            neighbours: Lists::new(count, conflicts).without_repeats(),
            preferences_of: Lists::new(count, concerned),
            partners: Lists::new(count, partners),
            preferences,
            policy,
            callee_saved: if function.stage == Stage::Final {
                RegSet::EMPTY
            } else {
                outline.callee_saved
            },
            always_saved: held & outline.callee_saved,
            is_outlined: function.host.has_attribute("minsize"),
        })
    }

    /// The price of being away from home. Code that differs from stock's matches less other code.
    pub fn unrest(&self, range: &Range) -> Price {
        match self.is_outlined {
            true => (range.mentions as Price).clamp(1, BYTE / 2),
            false => 1,
        }
    }
}

fn preferences(
    function: &Function,
    liveness: &Liveness,
    ranges: &Ranges,
    policy: &Policy,
) -> Vec<Preference<RangeId>> {
    let mut all = Vec::new();
    for &(block, position) in &ranges.moves {
        let found = function
            .target
            .as_move(&function.block(block).insts[position]);
        let ends = [0, found.expect("it is a move").source]
            .map(|operand| ranges.at(block, (position, operand)));
        if let [Some(to), Some(from)] = ends
            && ranges.ranges[to as usize]
                .allowed
                .meets(ranges.ranges[from as usize].allowed)
        {
            let (low, high) = (to.min(from), to.max(from));
            all.push(Preference {
                operands: [low, high, low],
                condition: Condition::FIRST_IS_SECOND,
                saves: policy.move_price,
            });
        }
    }
    let (mut found, mut flags_live) = (Vec::new(), Vec::new());
    for block in function.block_ids().filter(|_| !policy.compact.is_empty()) {
        let insts = &function.block(block).insts;
        flags_live.resize(insts.len(), false);
        liveness.walk(function, block, |position, after| {
            flags_live[position] = after.flags
        });
        function
            .target
            .preferences(function, insts, &flags_live, &mut found);
        all.extend(found.drain(..).filter_map(
            |Preference {
                 operands: [a, b, c],
                 condition,
                 saves,
             }| {
                let operands = [
                    ranges.at(block, a)?,
                    ranges.at(block, b)?,
                    ranges.at(block, c)?,
                ];
                Some(Preference {
                    operands,
                    condition,
                    saves,
                })
            },
        ));
    }
    all.retain(|preference| !preference.operands.into_iter().all(is_fixed));
    all.sort_by_key(|preference| (preference.operands, preference.condition));
    all.dedup_by(|next, kept| {
        let is_same = (next.operands, next.condition) == (kept.operands, kept.condition);
        kept.saves += if is_same { next.saves } else { 0 };
        is_same
    });
    all
}
