//! Settling a window: dead arithmetic goes, and every value gets a register of its own.
//!
//! Values keep their registers unless they clash. This one step is all the renaming there is: it
//! serves loads and stores, either access, and the new bases alike. Every trial ends with it, so it
//! walks the code once, backwards.

use super::allocation::{Allocation, Constraints, register_of};
use super::code::History;
use super::spans::{MOMENTS, ON_ENTRY, Span};
use super::{Fixed, Miss, Node, OpNode, Role, Techniques, Transaction, Value, Window};
use crate::machine::{LocMap, Op, Place, RegSet};
use smallvec::SmallVec;

impl Transaction<'_, '_> {
    /// Returns whether it had to rename. After a failure the attempt must fail too.
    pub fn settle(&mut self) -> Result<Techniques, Miss> {
        let Findings {
            constraints,
            mut troubled,
            dead,
            ties,
            wide,
        } = Walk::over(self)?;
        let mut has_renamed = false;
        if !troubled.is_empty() {
            for (value, register) in Allocation::solve(self, &constraints, &mut troubled)? {
                let old = self.set_home(value, Some(Place::Reg(register)));
                has_renamed |= old.is_some_and(|old| old != Place::Reg(register));
            }
        }
        for &(old, new) in ties.iter().rev() {
            self.set_home(new, self.home(old));
        }
        if wide
            .iter()
            .any(|at| is_objectionable(self, &self.nodes[*at]))
        {
            return Err(Miss::NoRegister);
        }
        dead.into_iter()
            .for_each(|position| _ = self.remove(position));
        Ok(if has_renamed {
            Techniques::RENAMING
        } else {
            Techniques::empty()
        })
    }
}

/// Whether the target forbids the registers that an access of several has got.
fn is_objectionable(window: &Window, whole: &Node) -> bool {
    let Node::Op(node) = whole else { return false };
    (node.history != History::Untouched || window.is_renamed(whole))
        && (window.function.target)
            .objection(window.function, &window.in_registers(&node.op))
            .is_some()
}

/// Each list goes from the last node to the first.
#[derive(Default)]
struct Findings {
    constraints: Constraints,
    /// The values that lack a register, or may have to leave theirs.
    troubled: SmallVec<[Value; 8]>,
    /// The positions of arithmetic whose result nothing needs.
    dead: SmallVec<[usize; 4]>,
    /// An input and the output that stays in its register. The two have one range.
    ties: SmallVec<[(Value, Value); 8]>,
    /// The positions of the accesses that name a list, or several registers.
    wide: SmallVec<[usize; 16]>,
}

struct Walk<'w, 'a> {
    window: &'w Window<'a>,
    /// By value. A start is undefined until the walk has passed it, and an end until it meets a use.
    starts: &'w mut [i32],
    ends: &'w mut [i32],
    /// By register: when it is next written.
    next_write: LocMap<i32>,
    next_clobber: i32,
    is_in_order: bool,
    found: Findings,
}

impl Walk<'_, '_> {
    /// Fails if something is read before it is written, or follows a terminator.
    fn over(window: &Window) -> Result<Findings, Miss> {
        let span = |is_exit| {
            if is_exit {
                Span::WHOLE
            } else {
                Span::UNDEFINED
            }
        };
        let values = window.values.iter();
        let mut ends: Vec<_> = values.map(|info| span(info.is_exit).end).collect();
        let mut starts = vec![Span::UNDEFINED.start; ends.len()];
        let mut walk = Walk {
            window,
            starts: &mut starts,
            ends: &mut ends,
            next_write: LocMap::default(),
            next_clobber: i32::MAX,
            is_in_order: true,
            found: Findings::default(),
        };
        let mut is_before_op = false;
        for (position, node) in window.nodes.iter().enumerate().rev() {
            match node {
                Node::Op(node) if walk.is_dead(node) => walk.found.dead.push(position),
                Node::Op(node) => {
                    walk.pass_op(node, position);
                    is_before_op = true;
                }
                Node::Fixed { index, .. } => {
                    let fixed = &window.fixed[*index];
                    walk.is_in_order &= !(std::mem::take(&mut is_before_op) && fixed.is_terminator);
                    walk.pass_fixed(fixed, position as i32 * MOMENTS);
                }
            }
        }
        for value in window.values() {
            if walk.starts[value.index()] == Span::UNDEFINED.start
                && walk.ends[value.index()] != Span::UNDEFINED.end
            {
                walk.is_in_order &= window[value].is_entry;
                walk.write(value, ON_ENTRY, ON_ENTRY);
            }
        }
        let (is_in_order, mut found) = (walk.is_in_order, walk.found);
        (found.constraints.starts, found.constraints.ends) = (starts, ends);
        for &(leader, choices) in &found.constraints.tied_choices {
            if !(register_of(window.home(leader)) - choices).is_empty() {
                found.troubled.push(leader);
            }
        }
        is_in_order.then_some(found).ok_or(Miss::Dependence)
    }

    fn is_dead(&self, node: &OpNode) -> bool {
        node.op.result().is_some_and(|result| {
            self.ends[result.index()] == Span::UNDEFINED.end && self.window[result].was_read
        })
    }

    #[inline]
    fn pass_fixed(&mut self, fixed: &Fixed, now: i32) {
        if !fixed.clobbers.is_empty() {
            self.next_clobber = now + 1;
            (self.found.constraints.clobbers).push((now + 1, fixed.clobbers));
        }
        // Its reads come first.
        for mention in fixed.mentions.iter().rev() {
            match mention.role {
                Role::Read => self.read(mention.value, now),
                Role::Write => self.write(mention.value, now + 2, now + 2),
                Role::EarlyWrite => self.write(mention.value, now, now + 2),
            }
        }
    }

    fn pass_op(&mut self, OpNode { op, .. }: &OpNode, position: usize) {
        let now = position as i32 * MOMENTS;
        if matches!(op, Op::Access(access) if access.is_list || !access.is_single()) {
            self.found.wide.push(position);
        }
        let follower = op.tie().map(|(old, new)| {
            self.is_in_order &= !matches!(op, Op::Access(access) if access.data.contains(&old));
            self.tie(old, new, now);
            new
        });
        op.visit(|value, is_written| {
            if is_written && Some(value) != follower {
                self.write(value, now + 2, now + 2)
            }
        });
        op.visit(|value, is_written| {
            if !is_written {
                self.read(value, now)
            }
        });
    }

    /// The new value stays in the old one's register, so the old one takes over its span.
    fn tie(&mut self, old: Value, new: Value, now: i32) {
        self.is_in_order &= self.ends[old.index()] == Span::UNDEFINED.end;
        let end = std::mem::replace(&mut self.ends[new.index()], Span::UNDEFINED.end);
        self.ends[old.index()] = end.max(now + 2);
        let own = self.window.alternatives(new) | register_of(self.window.home(new));
        let all = &mut self.found.constraints.tied_choices;
        let later = all.iter().position(|(leader, _)| *leader == new);
        let later = later.map_or(RegSet::ALL, |at| all.swap_remove(at).1);
        all.push((old, own & later));
        self.found.ties.push((old, new));
    }

    #[inline(always)]
    fn read(&mut self, value: Value, now: i32) {
        self.is_in_order &= self.starts[value.index()] == Span::UNDEFINED.start;
        self.ends[value.index()] = now.max(self.ends[value.index()]);
    }

    /// Two operands of one instruction may define one value.
    #[inline(always)]
    fn write(&mut self, value: Value, start: i32, done: i32) {
        if start >= self.starts[value.index()] {
            return;
        }
        let end = done.max(self.ends[value.index()]);
        (self.starts[value.index()], self.ends[value.index()]) = (start, end);
        let is_troubled = match self.window.home(value) {
            Some(Place::Reg(home)) => {
                let next_write = self.next_write.insert(home, start);
                next_write.is_some_and(|next| next <= end)
                    || self.next_clobber < end
                        && (self.found.constraints.clobbered_within(Span { start, end }))
                            .contains(home)
            }
            Some(Place::Zero | Place::Slot(_)) => false,
            None => true,
        };
        if is_troubled {
            self.found.troubled.push(value);
        }
    }
}
