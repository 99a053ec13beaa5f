//! Looks for the cheapest registers by simulated annealing.
//!
//! A step moves one range, and then whatever was in its way. Every state is a valid assignment. The
//! random numbers come from a fixed seed and all arithmetic is on integers, so the result is the
//! same on every host. The work of a step is bounded, and so is their number for each preference.

use super::problem::Problem;
use super::ranges::{RangeId, is_fixed};
use crate::machine::{Loc, RegSet};
use crate::target::prices::{BYTE, Condition, Price};

/// The most ranges that one step moves.
const CHAIN_LIMIT: usize = 48;
/// The most neighbours that one step looks at, beyond a multiple of its first range's.
const SCAN_LIMIT: usize = 400;
/// A first step for the worse by so much is taken half of the time.
const START_TEMPERATURE: Price = BYTE * 3 / 4;
/// With less effort than this there is no time to recover from such steps, so none is taken.
const ANNEALING_EFFORT: usize = 16;

/// Returns each range's register, and the saving.
pub fn search(problem: &Problem) -> (Vec<Loc>, Price) {
    let mut search = Search::new(problem);
    let goals: Vec<u32> = (0..problem.preferences.len() as u32).collect();
    let unmet = goals
        .iter()
        .filter(|goal| !search.is_met[**goal as usize])
        .count();
    if unmet == 0 {
        return (search.register, 0);
    }
    let effort = problem.policy.effort;
    let hottest = if effort >= ANNEALING_EFFORT {
        START_TEMPERATURE
    } else {
        0
    };
    for round in (0..effort).rev() {
        // The last fifth only descends.
        search.temperature =
            hottest * (round * 5).saturating_sub(effort) as Price / (effort * 4) as Price;
        for &goal in &goals {
            if !search.is_met[goal as usize] {
                search.pursue(goal);
            }
        }
        if hottest > 0 {
            (0..unmet / 4 + 1).for_each(|_| search.wander());
        }
        if round % 8 == 1 {
            search.send_home();
        }
    }
    search.send_home();
    (search.register, search.saving)
}

/// What becomes of a range that is in the way.
#[derive(Clone, Copy)]
struct Manner {
    /// It takes a free register if there is one. Otherwise the two swap, as in a Kempe chain.
    evicts: bool,
    /// A range takes along those with which it profitably shares a register.
    keeps_partners: bool,
}

struct Search<'a> {
    problem: &'a Problem,
    register: Vec<Loc>,
    is_met: Vec<bool>,
    /// By register: how many ranges are in it.
    population: [u32; Loc::PHYSICAL as usize],
    frame_price: Price,
    saved: RegSet,
    saving: Price,
    temperature: Price,
    random: u64,
    /// The step under way: each range that it moved, and from where.
    moved: Vec<(RangeId, Loc)>,
    is_moved: Vec<bool>,
    scans_left: usize,
    flipped: Vec<u32>,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem) -> Self {
        let register: Vec<Loc> = problem.ranges.iter().map(|range| range.home).collect();
        let mut population = [0; _];
        for range in &problem.ranges[Loc::PHYSICAL as usize..] {
            population[range.home.index()] += 1;
        }
        let mut search = Search {
            problem,
            is_met: Vec::new(),
            is_moved: vec![false; register.len()],
            register,
            population,
            frame_price: 0,
            saved: RegSet::EMPTY,
            saving: 0,
            temperature: 0,
            random: 0x9e37_79b9_7f4a_7c15,
            moved: Vec::new(),
            scans_left: 0,
            flipped: Vec::new(),
        };
        search.is_met = (0..problem.preferences.len() as u32)
            .map(|goal| search.holds(goal))
            .collect();
        let inhabited = problem
            .callee_saved
            .filter(|loc| search.population[loc.index()] > 0);
        search.saved = inhabited.collect::<RegSet>() | problem.always_saved;
        search.frame_price = (problem.policy.frame_price)(search.saved);
        search
    }

    fn next_random(&mut self) -> u32 {
        self.random = self
            .random
            .wrapping_mul(0x5851_f42d_4c95_7f2d)
            .wrapping_add(1);
        (self.random >> 32) as u32
    }

    fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.next_random()) * bound as u64) >> 32) as usize
    }

    fn any_of(&mut self, mut registers: RegSet) -> Option<Loc> {
        registers.nth(self.below(registers.len() as usize))
    }

    fn any_manner(&mut self) -> Manner {
        let bits = self.next_random() >> 28;
        Manner {
            evicts: bits & 1 != 0,
            keeps_partners: bits & 6 != 0,
        }
    }

    fn holds(&self, goal: u32) -> bool {
        let preference = &self.problem.preferences[goal as usize];
        let registers = preference
            .operands
            .map(|range| self.register[range as usize]);
        preference
            .condition
            .holds(registers, self.problem.policy.compact)
    }

    /// Tries one step that meets a preference, moving one of its ranges after another.
    fn pursue(&mut self, goal: u32) {
        let preference = &self.problem.preferences[goal as usize];
        let (first, manner) = (self.below(3), self.any_manner());
        self.scans_left = SCAN_LIMIT;
        for slot in (first..first + 3).map(|slot| slot % 3) {
            let range = preference.operands[slot];
            if is_fixed(range) || self.is_moved[range as usize] {
                continue;
            }
            let mut helpful = self.meeting(goal, range);
            let compact = self.problem.policy.compact;
            if helpful.is_empty()
                && preference.condition.depends_on(Condition::COMPACT[slot])
                && !compact.contains(self.register[range as usize])
            {
                helpful = self.problem.ranges[range as usize].allowed & compact;
            }
            if helpful.is_empty() {
                continue;
            }
            if !self.start(range, helpful, manner) {
                break;
            }
            if self.holds(goal) {
                return self.settle();
            }
        }
        self.undo_to(0);
    }

    /// The registers for `range` that would meet a preference.
    fn meeting(&self, goal: u32, range: RangeId) -> RegSet {
        let preference = &self.problem.preferences[goal as usize];
        let (allowed, compact) = (
            self.problem.ranges[range as usize].allowed,
            self.problem.policy.compact,
        );
        let meets = |loc: &Loc| {
            let with = |other| {
                if other == range {
                    *loc
                } else {
                    self.register[other as usize]
                }
            };
            preference
                .condition
                .holds(preference.operands.map(with), compact)
        };
        if preference
            .condition
            .depends_on(Condition::FIRST_BELOW_SECOND)
        {
            return allowed.filter(meets).collect();
        }
        // Apart from the partners' registers, the compact ones are all alike, and so are the others.
        let partners: RegSet = preference
            .operands
            .iter()
            .map(|other| self.register[*other as usize])
            .collect();
        let alike = [(allowed - partners) & compact, allowed - partners - compact];
        let met = alike
            .into_iter()
            .filter(|set| set.lowest().as_ref().is_some_and(meets));
        met.fold((allowed & partners).filter(meets).collect(), |all, set| {
            all | set
        })
    }

    /// Tries a step with no goal, which may make room for a later one.
    fn wander(&mut self) {
        let range = (Loc::PHYSICAL as usize
            + self.below(self.register.len() - Loc::PHYSICAL as usize))
            as RangeId;
        let others =
            self.problem.ranges[range as usize].allowed - RegSet::of(self.register[range as usize]);
        let manner = self.any_manner();
        self.attempt(range, others, manner);
    }

    /// Puts back what has moved for no gain: tail merging and the outliner look for equal code.
    fn send_home(&mut self) {
        for range in Loc::PHYSICAL..self.register.len() as RangeId {
            let home = self.problem.ranges[range as usize].home;
            for keeps_partners in [true, false] {
                if self.register[range as usize] != home {
                    self.attempt(
                        range,
                        RegSet::of(home),
                        Manner {
                            evicts: !keeps_partners,
                            keeps_partners,
                        },
                    );
                }
            }
        }
    }

    fn attempt(&mut self, range: RangeId, targets: RegSet, manner: Manner) {
        self.scans_left = SCAN_LIMIT;
        match self.start(range, targets, manner) {
            true => self.settle(),
            false => self.undo_to(0),
        }
    }

    fn start(&mut self, range: RangeId, mut targets: RegSet, manner: Manner) -> bool {
        self.scans_left += 4 * self.problem.neighbours.of(range).len();
        if targets.len() > 1 && manner.evicts {
            let free = targets - self.taken_around(range);
            targets = if free.is_empty() { targets } else { free };
        }
        self.any_of(targets)
            .is_some_and(|target| self.push(range, target, manner))
    }

    fn taken_around(&self, range: RangeId) -> RegSet {
        let neighbours = self.problem.neighbours.of(range).iter();
        neighbours
            .map(|other| self.register[*other as usize])
            .collect()
    }

    /// Moves a range, and makes room for it. After a failure the caller undoes what has moved.
    fn push(&mut self, range: RangeId, to: Loc, manner: Manner) -> bool {
        let problem = self.problem;
        let neighbours = problem.neighbours.of(range);
        if self.is_moved[range as usize]
            || !problem.ranges[range as usize].allowed.contains(to)
            || self.moved.len() == CHAIN_LIMIT
            || neighbours.len() > self.scans_left
        {
            return false;
        }
        self.scans_left -= neighbours.len();
        let from = std::mem::replace(&mut self.register[range as usize], to);
        self.moved.push((range, from));
        self.is_moved[range as usize] = true;
        for &other in neighbours {
            if self.register[other as usize] == to {
                let refuge = self.refuge(other, from, manner);
                if !refuge.is_some_and(|refuge| self.push(other, refuge, manner)) {
                    return false;
                }
            }
        }
        if manner.keeps_partners {
            for &(partner, goal) in problem.partners.of(range) {
                let kept = self.moved.len();
                let is_parted = self.register[partner as usize] == from
                    && self.is_met[goal as usize]
                    && !self.holds(goal);
                if is_parted && !self.push(partner, to, manner) {
                    self.undo_to(kept);
                }
            }
        }
        true
    }

    /// Where a range goes that is in the way of one from `vacated`.
    fn refuge(&mut self, range: RangeId, vacated: Loc, manner: Manner) -> Option<Loc> {
        let problem = self.problem;
        let own = &problem.ranges[range as usize];
        if self.is_moved[range as usize] || problem.neighbours.of(range).len() > self.scans_left {
            return None;
        }
        if !manner.evicts && own.allowed.contains(vacated) {
            return Some(vacated);
        }
        let free = own.allowed - self.taken_around(range);
        let partners = problem.partners.of(range).iter();
        let wanted: RegSet = partners
            .map(|(partner, _)| self.register[*partner as usize])
            .collect();
        let cheap = RegSet::ALL - (problem.callee_saved - self.saved);
        let compact = problem.policy.compact;
        let ranked = [
            wanted & compact,
            RegSet::of(own.home) & compact,
            compact & cheap,
            wanted,
            RegSet::of(own.home),
            cheap,
            free,
        ];
        match ranked.into_iter().find(|set| set.meets(free)) {
            Some(best) => self.any_of(best & free),
            None if own.allowed.contains(vacated) => Some(vacated),
            None => self.any_of(own.allowed - RegSet::of(self.register[range as usize])),
        }
    }

    fn undo_to(&mut self, length: usize) {
        for (range, from) in self.moved.drain(length..) {
            self.register[range as usize] = from;
            self.is_moved[range as usize] = false;
        }
    }

    /// Prices the step under way, and keeps or undoes it.
    fn settle(&mut self) {
        let problem = self.problem;
        let (mut gain, mut touched) = (0, RegSet::EMPTY);
        for index in 0..self.moved.len() {
            let (range, from) = self.moved[index];
            let (to, own) = (
                self.register[range as usize],
                &problem.ranges[range as usize],
            );
            gain +=
                problem.unrest(own) * (Price::from(to == own.home) - Price::from(from == own.home));
            self.population[from.index()] -= 1;
            self.population[to.index()] += 1;
            touched |= RegSet::of(from) | RegSet::of(to);
            for &goal in problem.preferences_of.of(range) {
                let holds = self.holds(goal);
                if std::mem::replace(&mut self.is_met[goal as usize], holds) != holds {
                    let saves = problem.preferences[goal as usize].saves;
                    gain += if holds { saves } else { -saves };
                    self.flipped.push(goal);
                }
            }
        }
        touched = (touched & problem.callee_saved) - problem.always_saved;
        let inhabited = touched.filter(|loc| self.population[loc.index()] > 0);
        let saved = (self.saved - touched) | inhabited.collect();
        let frame_price = match saved == self.saved {
            true => self.frame_price,
            false => (problem.policy.frame_price)(saved),
        };
        gain += self.frame_price - frame_price;

        // The count of leading zeros falls off as the exponential that annealing calls for.
        let random = self.next_random();
        let tolerated = self.temperature * (random.leading_zeros() * 4 + (random & 3)) as Price / 4;
        if gain >= -tolerated {
            (self.saved, self.frame_price) = (saved, frame_price);
            self.saving += gain;
            self.flipped.clear();
            for (range, _) in self.moved.drain(..) {
                self.is_moved[range as usize] = false;
            }
            return;
        }
        for goal in self.flipped.drain(..) {
            self.is_met[goal as usize] ^= true;
        }
        for &(range, from) in &self.moved {
            self.population[from.index()] += 1;
            self.population[self.register[range as usize].index()] -= 1;
        }
        self.undo_to(0);
    }
}
