//! How many virtual registers are live where, against how many the allocator has.

use crate::machine::{Bank, Function, Inst};

/// Registers that are left for what the count misses: arguments, results and fragmentation.
const MARGIN: i32 = 4;

struct BankPressure {
    /// How many virtual registers are live from each position on.
    levels: Vec<(u32, i32)>,
    /// How many can be without a spill, and without saving one more register.
    ceiling: i32,
}

pub struct Pressure([BankPressure; 2]);

impl Pressure {
    pub fn measure(function: &Function) -> Pressure {
        let segments = function.host.live_segments();
        Pressure([Bank::General, Bank::Vector].map(|bank| {
            let own = segments
                .iter()
                .filter(|segment| function.isa.class(segment.class).meets(bank.registers()));
            let mut levels: Vec<_> = own
                .flat_map(|segment| [(segment.start, 1), (segment.end, -1)])
                .collect();
            levels.sort_unstable();
            let (mut live, mut peak) = (0, 0);
            for (_, level) in &mut levels {
                live += *level;
                (*level, peak) = (live, peak.max(live));
            }
            let usable = bank.registers() - function.outline.reserved;
            let [all, free] =
                [usable, usable - function.outline.callee_saved].map(|set| set.count() as i32);
            BankPressure {
                levels,
                ceiling: peak.clamp(free, all) - MARGIN,
            }
        }))
    }

    /// Whether each bank can hold `more` further values between two instructions.
    pub fn has_room(&self, function: &Function, between: [&Inst; 2], more: i32) -> bool {
        let [start, end] = between.map(|inst| function.host.position(inst.id));
        self.0.iter().all(|BankPressure { levels, ceiling }| {
            let first = levels
                .partition_point(|(position, _)| *position <= start)
                .saturating_sub(1);
            let mut within = levels[first..]
                .iter()
                .take_while(|(position, _)| *position <= end);
            within.all(|(_, live)| live + more <= *ceiling)
        })
    }
}
