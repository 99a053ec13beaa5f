//! The neighbours that stay apart, and why. This looks at the code when all rewrites have been made,
//! so asking for remarks can change none of them.

use crate::analysis::neighbours::{Halves, Spacing, spacing};
use crate::analysis::trace::{Trace, TraceFinder};
use crate::machine::{Function, Inst, InstFlags, MemoryFlags, Op, Stage};
use crate::rewrite::common::early;
use crate::rewrite::common::join::{Neighbours, Setup, join, singles};
use crate::rewrite::common::motion::Motion;
use crate::rewrite::pair::{candidates, precheck};
use crate::window::{Address, Context, Effect, Miss, Role, Window};
use rustc_hash::FxHashSet;

/// Two neighbours in memory that stay apart.
#[derive(Clone, Copy, Debug)]
pub struct Missed<'a> {
    /// The access to the lower address.
    pub at: &'a Inst,
    pub partner: &'a Inst,
    /// What one of them would have to cross.
    pub blocker: Option<&'a Inst>,
    pub reason: Miss,
}

/// Each access comes at most once as the lower of two.
pub fn list_misses<'a>(function: &'a Function, context: &Context) -> Vec<Missed<'a>> {
    let finder = TraceFinder::default();
    let blocks = function
        .block_ids()
        .filter(|block| early::is_worth_searching(function, &context.policy, *block));
    let chains = (function
        .block_ids()
        .filter(|_| function.stage == Stage::Final))
    .filter_map(|block| finder.ending_in(function, block, &Halves));
    let (mut misses, mut told) = (Vec::new(), FxHashSet::default());
    for trace in blocks.map(Trace::within).chain(chains) {
        let steps = trace.steps(function);
        for (range, live_after) in trace.windows(function, &steps).into_iter().rev() {
            let mut window = Window::lift(function, context, &steps[range.clone()], live_after);
            let inst = |step: usize| steps[range.start + step].in_function(function);
            for found in [plain_misses(&mut window), volatile_misses(&window)].concat() {
                if let [Some(at), Some(partner)] = found.steps.map(inst)
                    && told.insert(at.id)
                {
                    misses.push(Missed {
                        at,
                        partner,
                        blocker: found.blocker.and_then(inst),
                        reason: found.reason,
                    });
                }
            }
        }
    }
    misses
}

/// A miss in one window.
#[derive(Clone, Copy)]
struct Found {
    steps: [usize; 2],
    blocker: Option<usize>,
    reason: Miss,
}

fn plain_misses(window: &mut Window) -> Vec<Found> {
    let mut pairs = candidates(window);
    pairs.retain(|pair| pair.spacing == Spacing::Exact);
    pairs.sort_by_key(|pair| window[pair.low].step);
    let explain = |pair: Neighbours| {
        let verdict = precheck(window, pair);
        let attempt = |()| window.probe(|tx| tx.if_smaller(|tx| join(tx, pair, Setup::Forbidden)));
        let reason = verdict
            .and_then(attempt)
            .err()
            .unwrap_or(Miss::RewriteLimit);
        // Two short instructions are as good as a pair.
        let is_no_loss =
            reason == Miss::NoGain && window.function().target.uniform_size().is_none();
        (!is_no_loss).then(|| Found {
            steps: [pair.low, pair.high].map(|cell| window[cell].step),
            blocker: blocker(window, pair, reason).map(|position| window.step_at(position)),
            reason,
        })
    };
    pairs.into_iter().filter_map(explain).collect()
}

fn blocker(window: &Window, pair: Neighbours, reason: Miss) -> Option<usize> {
    let [low, high] = [pair.low, pair.high].map(|cell| window.position_of(cell));
    let (early, late) = (low.min(high), low.max(high));
    if window[pair.low].region != window[pair.high].region {
        return (early..late).find(|at| {
            window
                .fixed_at(*at)
                .is_some_and(|fixed| fixed.effect == Effect::Barrier)
        });
    }
    let obstacle = Motion::new(window).meeting_places(early, late).err()?;
    (obstacle.reason == reason).then_some(obstacle.position)
}

#[derive(Clone, Copy)]
struct Single {
    step: usize,
    is_store: bool,
    is_volatile: bool,
    size: u8,
    address: Address,
}

fn volatile_single(window: &Window, position: usize) -> Option<Single> {
    let fixed = window
        .fixed_at(position)
        .filter(|fixed| fixed.effect == Effect::Barrier)?;
    let inst = window.inst(fixed.step);
    let Op::Access(access) = window
        .function()
        .target
        .meaning(inst.opcode, &inst.operands)?
    else {
        return None;
    };
    let mut read = fixed
        .mentions
        .iter()
        .filter(|mention| mention.role == Role::Read);
    let base = read.find(|mention| window.home(mention.value) == Some(access.base))?;
    let is_volatile = inst
        .memory
        .iter()
        .any(|memory| memory.flags.contains(MemoryFlags::ORDERED));
    (is_volatile && access.is_single() && access.element.has_pairs()).then(|| Single {
        step: fixed.step,
        is_store: inst.is(InstFlags::STORES),
        is_volatile,
        size: access.element.size,
        address: window[base.value].address.plus(access.offset),
    })
}

fn volatile_misses(window: &Window) -> Vec<Found> {
    let plain = singles(window).into_iter().map(|cell| Single {
        step: window[cell].step,
        is_store: window[cell].is_store,
        is_volatile: false,
        size: window[cell].element.size,
        address: window[cell].address,
    });
    let volatile =
        (0..window.nodes().len()).filter_map(|position| volatile_single(window, position));
    let all: Vec<_> = volatile.chain(plain).collect();
    let explain = |low: &Single| {
        let is_partner = |high: &&Single| {
            let spacing = |distance| {
                spacing(
                    window.function(),
                    low.is_store,
                    [low.size, high.size],
                    distance,
                )
            };
            (low.is_volatile || high.is_volatile)
                && low.is_store == high.is_store
                && low.address.distance_to(high.address).and_then(spacing) == Some(Spacing::Exact)
        };
        let high = all
            .iter()
            .filter(is_partner)
            .min_by_key(|high| high.step.abs_diff(low.step))?;
        Some(Found {
            steps: [low.step, high.step],
            blocker: None,
            reason: Miss::Volatile,
        })
    };
    all.iter().filter_map(explain).collect()
}
