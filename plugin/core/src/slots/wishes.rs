//! What the code would gain if two slots were neighbours.

use super::spill_pairs::spill_pairs;
use crate::machine::Function;
use rustc_hash::FxHashMap;

/// How much more an instruction counts each time its block runs twice as often. Size leads, and
/// heat decides between orders of about one size.
const WEIGHT_OF_HEAT: f32 = 0.125;

/// Two accesses that would pair, by their numbers.
pub struct Wish {
    pub accesses: [u32; 2],
    pub weight: f32,
}

#[derive(Default)]
pub struct Wishes {
    /// By the two slots, lower index first.
    between: FxHashMap<[u32; 2], Vec<Wish>>,
    /// By slot: its accesses, counted plainly and by weight.
    counts: FxHashMap<u32, (f32, f32)>,
    /// Above every id in a wish.
    pub id_bound: usize,
}

impl Wishes {
    pub fn collect(function: &Function) -> Wishes {
        let weight = |block| match function.outline.is_size_optimised {
            true => 1.0,
            false => {
                1.0 + WEIGHT_OF_HEAT * (function.profile(block).frequency as f32).max(1.0).log2()
            }
        };
        let mut wishes = Wishes::default();
        for [first, second] in spill_pairs(function) {
            wishes.add(
                [first.slot, second.slot],
                Wish {
                    accesses: [first.number, second.number],
                    weight: weight(second.block),
                },
            );
        }
        for block in function.block_ids() {
            for slot in function.skim(block).slots() {
                let (plain, weighted) = wishes.counts.entry(slot).or_default();
                (*plain, *weighted) = (*plain + 1.0, *weighted + weight(block));
            }
        }
        wishes
    }

    pub fn add(&mut self, [a, b]: [u32; 2], wish: Wish) {
        self.id_bound = self
            .id_bound
            .max(wish.accesses[0].max(wish.accesses[1]) as usize + 1);
        self.between
            .entry([a.min(b), a.max(b)])
            .or_default()
            .push(wish);
    }

    /// The pairs of slots that have a wish, in a fixed order.
    pub fn links(&self) -> Vec<[u32; 2]> {
        let mut links: Vec<_> = self.between.keys().copied().collect();
        links.sort_unstable();
        links
    }

    pub fn accesses(&self, slot: u32) -> f32 {
        self.counts(slot).1
    }

    pub fn counts(&self, slot: u32) -> (f32, f32) {
        self.counts.get(&slot).copied().unwrap_or_default()
    }

    /// Grants the wishes of two slots whose accesses are still unpaired, and marks those as paired.
    pub fn grant<'a>(
        &'a self,
        [a, b]: [u32; 2],
        is_paired: &'a mut [bool],
    ) -> impl Iterator<Item = &'a Wish> {
        self.between
            .get(&[a.min(b), a.max(b)])
            .into_iter()
            .flatten()
            .filter(|wish| {
                let [first, second] = wish.accesses.map(|access| access as usize);
                let is_open = !is_paired[first] && !is_paired[second];
                if is_open {
                    (is_paired[first], is_paired[second]) = (true, true);
                }
                is_open
            })
    }
}
