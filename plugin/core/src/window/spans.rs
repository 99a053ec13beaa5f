//! When each value of a window is live.

use super::{Node, Role, Value, Window};
use crate::machine::{Place, RegSet};
use std::cell::OnceCell;

/// Each node has three moments: it reads, it clobbers, it writes.
pub(super) const MOMENTS: i32 = 3;
/// The moment at which the values that a window begins with are written.
pub(super) const ON_ENTRY: i32 = -1;

/// When a value is live.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) start: i32,
    pub(super) end: i32,
}

impl Span {
    pub(super) const WHOLE: Span = Span {
        start: ON_ENTRY,
        end: i32::MAX - 1,
    };
    pub(super) const UNDEFINED: Span = Span {
        start: i32::MAX,
        end: i32::MIN,
    };

    pub(super) fn overlaps(self, other: Span) -> bool {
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

/// The spans of one window, found when a question first needs them. Most are about a base that was
/// there on entry, and do not.
#[derive(Default)]
pub struct Spans(OnceCell<Vec<Span>>);

impl Spans {
    pub fn of(&self, window: &Window, value: Value) -> Span {
        match window[value].is_entry && window[value].is_exit {
            true => Span::WHOLE,
            false => self.0.get_or_init(|| window.spans())[value.index()],
        }
    }

    pub fn exists(&self, window: &Window, value: Value) -> bool {
        window[value].is_entry || self.of(window, value).exists()
    }

    pub fn available_from(&self, window: &Window, value: Value) -> usize {
        match window[value].is_entry {
            true => 0,
            false => self.of(window, value).available_from(),
        }
    }
}

impl Window<'_> {
    /// The registers that a value cannot get whatever else moves: those that a call within its life
    /// overwrites, and those of values that must stay where they are, apart from the `ignored`.
    pub fn closed_to(&self, value: Value, spans: &[Span], ignored: &[Value]) -> RegSet {
        let (span, mut closed) = (spans[value.index()], RegSet::EMPTY);
        for (other, other_span) in self.values().zip(spans) {
            if other_span.overlaps(span)
                && let Some(Place::Reg(home)) = self.home(other)
                && (self.alternatives(other) - RegSet::of(home)).is_empty()
                && !ignored.contains(&other)
            {
                closed |= RegSet::of(home);
            }
        }
        let last = (span.needed_until().max(0) as usize).min(self.nodes.len());
        let crossed = (span.available_from()..last).filter_map(|at| self.fixed_at(at));
        crossed.fold(closed, |closed, fixed| closed | fixed.clobbers)
    }

    /// By value. Only settling finds out whether each is written before it is read.
    pub fn spans(&self) -> Vec<Span> {
        let at_entry = |is_entry| match is_entry {
            true => Span {
                start: ON_ENTRY,
                end: ON_ENTRY,
            },
            false => Span::UNDEFINED,
        };
        let values = self.values.iter();
        let mut spans: Vec<_> = values.map(|info| at_entry(info.is_entry)).collect();
        let mut note = |node: &Node, now: i32| {
            self.visit(node, |value, role| {
                let span = &mut spans[value.index()];
                (span.start, span.end) = match role {
                    Role::Read => (span.start, now),
                    Role::Write => (span.start.min(now + 2), now + 2),
                    Role::EarlyWrite => (now, now + 2),
                }
            })
        };
        (self.nodes.iter().zip(0..)).for_each(|(node, position)| note(node, position * MOMENTS));
        for (span, info) in spans.iter_mut().zip(&self.values) {
            if info.is_exit {
                span.end = Span::WHOLE.end;
            }
        }
        spans
    }
}
