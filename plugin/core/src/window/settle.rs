//! Settling a window: dead arithmetic goes, and every value gets a register of its own.
//!
//! Values keep their registers unless they clash. This one step is all the renaming there is: it
//! serves loads and stores, either access, and the new bases alike.

use super::code::History;
use super::{Miss, Node, Role, Techniques, Transaction, Value, Window};
use crate::machine::{Loc, LocMap, Op, Place, RegSet};
use crate::target::Target;

/// When a value is live. Each node has three moments: it reads, it clobbers, it writes.
#[derive(Clone, Copy)]
pub struct Span {
    start: i32,
    end: i32,
}

const MOMENTS: i32 = 3;

impl Span {
    const UNDEFINED: Span = Span {
        start: i32::MAX,
        end: i32::MIN,
    };

    fn overlaps(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn exists(self) -> bool {
        self.start <= self.end
    }

    /// The first position at which a node can read the value.
    pub fn available_from(self) -> usize {
        (self.start.div_euclid(MOMENTS) + 1) as usize
    }

    /// The position of the last node that needs it.
    pub fn needed_until(self) -> i32 {
        self.end.div_euclid(MOMENTS)
    }
}

/// A value that needs a register, with those that are tied to it.
struct LiveRange {
    value: Value,
    span: Span,
    home: Option<Loc>,
    choices: RegSet,
}

impl Transaction<'_, '_> {
    /// Returns whether it had to rename. After a failure the attempt must fail too.
    pub fn settle(&mut self) -> Result<Techniques, Miss> {
        self.sweep_dead_code();
        let mut spans = self.spans()?;
        let mut choices: Vec<_> = self.values().map(|value| choices(self, value)).collect();
        let ties = join_tied_values(self, &mut spans, &mut choices)?;
        let mut allocation = Allocation {
            target: self.function.target,
            ranges: live_ranges(self, &spans, &choices)?,
        };
        allocation.resolve_clashes()?;
        let mut has_renamed = false;
        for range in &allocation.ranges {
            let old = self.set_home(range.value, range.home.map(Place::Reg));
            has_renamed |= old.is_some() && old != range.home.map(Place::Reg);
        }
        for (follower, leader) in ties {
            self.set_home(follower, self.home(leader));
        }
        if self.nodes.iter().any(|node| is_objectionable(self, node)) {
            return Err(Miss::NoRegister);
        }
        Ok(if has_renamed {
            Techniques::RENAMING
        } else {
            Techniques::empty()
        })
    }

    fn sweep_dead_code(&mut self) {
        let is_needed = self
            .values
            .iter()
            .map(|info| info.is_exit || !info.was_read);
        let mut is_needed: Vec<_> = is_needed.collect();
        for position in (0..self.nodes.len()).rev() {
            let node = &self.nodes[position];
            match node.op().and_then(Op::result) {
                Some(result) if !is_needed[result.index()] => _ = self.remove(position),
                _ => self.visit(node, |value, role| {
                    is_needed[value.index()] |= role == Role::Read
                }),
            }
        }
    }
}

/// Whether the target forbids the registers that an access of several has got.
fn is_objectionable(window: &Window, whole: &Node) -> bool {
    let Node::Op(node) = whole else { return false };
    matches!(&node.op, Op::Access(access) if access.is_list || !access.is_single())
        && (node.history != History::Untouched || window.is_renamed(whole))
        && (window.function.target)
            .objection(window.function, &window.in_registers(&node.op))
            .is_some()
}

impl Window<'_> {
    /// The registers that a value cannot get whatever else moves: those that a call within its life
    /// overwrites, and those of values that must stay where they are, apart from the `ignored`.
    pub fn closed_to(&self, value: Value, spans: &[Span], ignored: &[Value]) -> RegSet {
        let (span, mut closed) = (spans[value.index()], RegSet::EMPTY);
        for (other, other_span) in self.values().zip(spans) {
            if other_span.overlaps(span)
                && let Some(Place::Reg(home)) = self.home(other)
                && choices(self, other) == RegSet::of(home)
                && !ignored.contains(&other)
            {
                closed |= RegSet::of(home);
            }
        }
        let last = (span.needed_until().max(0) as usize).min(self.nodes.len());
        let crossed = (span.available_from()..last).filter_map(|at| self.fixed_at(at));
        crossed.fold(closed, |closed, fixed| closed | fixed.clobbers)
    }

    /// By value. Fails if something is read before it is written, or follows a terminator.
    pub fn spans(&self) -> Result<Vec<Span>, Miss> {
        let at_entry = |is_entry| {
            if is_entry {
                Span { start: -1, end: -1 }
            } else {
                Span::UNDEFINED
            }
        };
        let mut spans: Vec<_> = self
            .values
            .iter()
            .map(|info| at_entry(info.is_entry))
            .collect();
        let (mut is_in_order, mut is_terminated) = (true, false);
        for (node, now) in self.nodes.iter().zip((0..).step_by(MOMENTS as usize)) {
            match node {
                Node::Fixed { index, .. } => is_terminated = self.fixed[*index].is_terminator,
                Node::Op(_) => is_in_order &= !is_terminated,
            }
            self.visit(node, |value, role| {
                let span = &mut spans[value.index()];
                match role {
                    Role::Read => (is_in_order, span.end) = (is_in_order && span.start < now, now),
                    Role::Write => {
                        *span = Span {
                            start: span.start.min(now + 2),
                            end: now + 2,
                        }
                    }
                    Role::EarlyWrite => {
                        *span = Span {
                            start: now,
                            end: now + 2,
                        }
                    }
                }
            });
        }
        for (span, _) in spans
            .iter_mut()
            .zip(&self.values)
            .filter(|(_, info)| info.is_exit)
        {
            span.end = i32::MAX;
        }
        if is_in_order {
            Ok(spans)
        } else {
            Err(Miss::Dependence)
        }
    }
}

fn choices(window: &Window, value: Value) -> RegSet {
    let home = match window.home(value) {
        Some(Place::Reg(loc)) => RegSet::of(loc),
        _ => RegSet::EMPTY,
    };
    window[value].allowed & window.scratch | home
}

/// A written-back base stays in its register, so the old and the new value become one live range.
/// Returns each new value with the value that leads its range.
fn join_tied_values(
    window: &Window,
    spans: &mut [Span],
    choices: &mut [RegSet],
) -> Result<Vec<(Value, Value)>, Miss> {
    let mut ties: Vec<(Value, Value)> = Vec::new();
    for (position, node) in window.nodes.iter().enumerate() {
        let Some((old, new)) = node.op().and_then(Op::tie) else {
            continue;
        };
        let led_by = ties.iter().find(|(follower, _)| *follower == old);
        let leader = led_by.map_or(old, |(_, leader)| *leader);
        if spans[leader.index()].needed_until() > position as i32
            || node
                .access()
                .is_some_and(|access| access.data.contains(&old))
        {
            return Err(Miss::Dependence);
        }
        spans[leader.index()].end = std::mem::replace(&mut spans[new.index()], Span::UNDEFINED).end;
        choices[leader.index()] &= choices[new.index()];
        ties.push((new, leader));
    }
    Ok(ties)
}

/// In the order in which they start. One whose home is not among its choices has none.
fn live_ranges(
    window: &Window,
    spans: &[Span],
    choices: &[RegSet],
) -> Result<Vec<LiveRange>, Miss> {
    let mut clobbers = Vec::new();
    for (node, now) in window.nodes.iter().zip((1..).step_by(MOMENTS as usize)) {
        if let Node::Fixed { index, .. } = node
            && !window.fixed[*index].clobbers.is_empty()
        {
            clobbers.push((now, window.fixed[*index].clobbers));
        }
    }
    let mut ranges = Vec::with_capacity(spans.len());
    for (value, span) in window.values().zip(spans).filter(|(_, span)| span.exists()) {
        let later = &clobbers[clobbers.partition_point(|(moment, _)| *moment < span.start)..];
        let crossed = later.iter().take_while(|(moment, _)| *moment < span.end);
        let choices = crossed.fold(choices[value.index()], |choices, (_, clobbered)| {
            choices - *clobbered
        });
        let home = match window.home(value) {
            Some(Place::Zero | Place::Slot(_)) => continue,
            Some(Place::Reg(loc)) if loc.is_virtual() || choices.contains(loc) => Some(loc),
            _ if choices.is_empty() => return Err(Miss::NoRegister),
            _ => None,
        };
        ranges.push(LiveRange {
            value,
            span: *span,
            home,
            choices,
        });
    }
    ranges.sort_by_key(|range| range.span.start);
    Ok(ranges)
}

struct Allocation<'a> {
    target: &'a dyn Target,
    ranges: Vec<LiveRange>,
}

impl Allocation<'_> {
    fn resolve_clashes(&mut self) -> Result<(), Miss> {
        while let Some(clashing) = self.first_clash() {
            let mut movable = clashing.into_iter().flatten();
            let is_solved = movable.clone().any(|range| self.move_to_free(range))
                || movable.any(|range| self.move_by_evicting(range));
            if !is_solved {
                return Err(Miss::NoRegister);
            }
        }
        Ok(())
    }

    /// A range without a home, or two that share one.
    fn first_clash(&self) -> Option<[Option<usize>; 2]> {
        let mut occupants = LocMap::<u32>::default();
        for (index, range) in self.ranges.iter().enumerate() {
            let Some(home) = range.home else {
                return Some([Some(index), None]);
            };
            if let Some(earlier) = occupants.insert(home, index as u32)
                && self.ranges[earlier as usize].span.overlaps(range.span)
            {
                return Some([Some(index), Some(earlier as usize)]);
            }
        }
        None
    }

    /// The other ranges that are live at some moment when this one is, with their homes.
    fn interfering(&self, mover: usize) -> impl Iterator<Item = (usize, Loc)> {
        let span = self.ranges[mover].span;
        let begun = (self.ranges.iter().enumerate())
            .take_while(move |(_, other)| other.span.start <= span.end);
        let overlapping =
            begun.filter(move |(index, other)| *index != mover && other.span.overlaps(span));
        overlapping.filter_map(|(index, other)| Some((index, other.home?)))
    }

    fn move_to_free(&mut self, mover: usize) -> bool {
        let taken: RegSet = self.interfering(mover).map(|(_, home)| home).collect();
        let free = self.ranges[mover].choices - taken;
        let unused = free - self.ranges.iter().filter_map(|range| range.home).collect();
        let Some(home) = self.target.pick_register(free, unused) else {
            return false;
        };
        self.ranges[mover].home = Some(home);
        true
    }

    /// Takes a register whose occupants can all move to free ones.
    fn move_by_evicting(&mut self, mover: usize) -> bool {
        let others: Vec<_> = self.interfering(mover).collect();
        let is_pinned = |(other, home): &&(usize, Loc)| {
            (self.ranges[*other].choices - RegSet::of(*home)).is_empty()
        };
        let blocked: RegSet = others
            .iter()
            .filter(is_pinned)
            .map(|(_, home)| *home)
            .collect();
        let old_home = self.ranges[mover].home;
        for wanted in self.ranges[mover].choices - blocked {
            self.ranges[mover].home = Some(wanted);
            let occupants = others
                .iter()
                .filter(|(_, home)| *home == wanted)
                .map(|(other, _)| *other);
            if occupants.clone().all(|other| self.move_to_free(other)) {
                return true;
            }
            occupants.for_each(|other| self.ranges[other].home = Some(wanted));
        }
        self.ranges[mover].home = old_home;
        false
    }
}
