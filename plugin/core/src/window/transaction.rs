//! The only way to change a window. Each step is logged, so that a failed attempt is taken back in
//! time proportional to what it did.

use super::code::History;
use super::cost::Lengths;
use super::{
    Address, Cell, CellId, Change, Kind, Miss, Node, OpNode, Regrouped, Techniques, Value,
    ValueInfo, Window,
};
use crate::machine::{Access, Element, Loc, Op, Place, RegSet};
use smallvec::SmallVec;
use std::ops::Deref;

pub(super) enum Undo {
    Inserted(usize),
    Removed(usize, Node),
    Replaced(usize, Node),
    Shifted {
        from: usize,
        to: usize,
    },
    Rehomed(Value, Option<Place>),
    Restricted(Value, RegSet),
    Redescribed(Value, ValueInfo),
    /// A mention of a fixed instruction, by their indices.
    Redirected(usize, usize, Value),
}

/// How long everything that only grows was when an attempt began.
struct Savepoint {
    undo: usize,
    values: usize,
    regrouped: usize,
    changes: usize,
}

pub struct Transaction<'w, 'a>(&'w mut Window<'a>);

impl<'a> Deref for Transaction<'_, 'a> {
    type Target = Window<'a>;
    fn deref(&self) -> &Window<'a> {
        self.0
    }
}

impl<'a> Window<'a> {
    /// Makes an edit if it settles on less code and is then approved. Otherwise nothing changes.
    pub fn commit(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_, 'a>) -> Result<(), Miss>,
        approve: impl FnOnce() -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        let before = self.committed.clone();
        self.committed = Transaction(self).attempt(|tx| {
            let after = tx.if_smaller_than(&before, edit)?;
            approve().map(|()| after)
        })?;
        self.undo.clear();
        Ok(())
    }

    /// Tries an edit for the sake of its result, and takes all of it back.
    pub fn probe<T>(&mut self, edit: impl FnOnce(&mut Transaction<'_, 'a>) -> T) -> T {
        Transaction(self).probe(edit)
    }
}

fn shift(nodes: &mut [Node], from: usize, to: usize) {
    match from < to {
        true => nodes[from..=to].rotate_left(1),
        false => nodes[to..=from].rotate_right(1),
    }
}

impl Transaction<'_, '_> {
    /// Makes an edit, and takes all of it back if it fails.
    pub fn attempt<T>(
        &mut self,
        edit: impl FnOnce(&mut Self) -> Result<T, Miss>,
    ) -> Result<T, Miss> {
        let savepoint = self.savepoint();
        edit(self).inspect_err(|_| self.roll_back(savepoint))
    }

    /// Tries an edit for the sake of its result, and takes all of it back.
    pub fn probe<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let savepoint = self.savepoint();
        let result = edit(self);
        self.roll_back(savepoint);
        result
    }

    /// Makes an edit that settles, if it is a gain.
    pub fn if_smaller(
        &mut self,
        edit: impl FnOnce(&mut Self) -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        self.if_smaller_than(&self.lengths(), edit).map(drop)
    }

    fn if_smaller_than(
        &mut self,
        before: &Lengths,
        edit: impl FnOnce(&mut Self) -> Result<(), Miss>,
    ) -> Result<Lengths, Miss> {
        self.attempt(|tx| {
            edit(tx)?;
            let after = tx.lengths();
            tx.is_gain(before, &after)
                .then_some(after)
                .ok_or(Miss::NoGain)
        })
    }

    fn savepoint(&self) -> Savepoint {
        Savepoint {
            undo: self.undo.len(),
            values: self.values.len(),
            regrouped: self.regrouped.len(),
            changes: self.changes.len(),
        }
    }

    fn roll_back(&mut self, savepoint: Savepoint) {
        let window = &mut *self.0;
        for step in window.undo.drain(savepoint.undo..).rev() {
            match step {
                Undo::Inserted(position) => _ = window.nodes.remove(position),
                Undo::Removed(position, node) => window.nodes.insert(position, node),
                Undo::Replaced(position, node) => window.nodes[position] = node,
                Undo::Shifted { from, to } => shift(&mut window.nodes, to, from),
                Undo::Rehomed(value, home) => window.homes[value.index()] = home,
                Undo::Redescribed(value, info) => window.values[value.index()] = info,
                Undo::Redirected(fixed, mention, value) => {
                    window.fixed[fixed].mentions[mention].value = value
                }
                Undo::Restricted(value, allowed) => window.values[value.index()].allowed = allowed,
            }
        }
        window.values.truncate(savepoint.values);
        window.homes.truncate(savepoint.values);
        window
            .cells
            .truncate(window.original_cells().len() + savepoint.regrouped);
        window.regrouped.truncate(savepoint.regrouped);
        window.changes.truncate(savepoint.changes);
    }

    pub fn insert(&mut self, position: usize, mut node: Node) {
        match &mut node {
            Node::Fixed { has_moved, .. } => *has_moved = true,
            Node::Op(node) => node.history = History::Placed,
        }
        self.0.nodes.insert(position, node);
        self.0.undo.push(Undo::Inserted(position));
    }

    pub fn remove(&mut self, position: usize) -> Node {
        let node = self.0.nodes.remove(position);
        self.0.undo.push(Undo::Removed(position, node));
        node
    }

    pub fn replace(&mut self, position: usize, node: Node) {
        let old = std::mem::replace(&mut self.0.nodes[position], node);
        self.0.undo.push(Undo::Replaced(position, old));
    }

    /// Moves a node that has just been made. Those between move by one.
    pub fn shift(&mut self, from: usize, to: usize) {
        shift(&mut self.0.nodes, from, to);
        self.0.undo.push(Undo::Shifted { from, to });
    }

    /// The node keeps its cells.
    pub fn set_op(&mut self, position: usize, op: Op<Value>) {
        let Node::Op(node) = self.nodes[position] else {
            unreachable!("a fixed instruction cannot be rebuilt")
        };
        let history = match node.history {
            History::Placed => History::Placed,
            History::Untouched | History::Edited => History::Edited,
        };
        self.replace(
            position,
            Node::Op(OpNode {
                op,
                history,
                ..node
            }),
        );
    }

    pub fn set_access(&mut self, position: usize, access: Access<Value>) {
        self.set_op(position, Op::Access(access));
    }

    /// Settling finds it one of the `allowed` registers, and drops its definition if nothing reads it.
    pub fn new_value(&mut self, allowed: RegSet) -> Value {
        let value = self.0.add_value(None, allowed);
        self.0.values[value.index()].was_read = true;
        value
    }

    /// A new value, and the operation that makes it `from + amount`.
    pub fn new_sum(&mut self, from: Value, amount: i64, allowed: RegSet) -> (Value, Op<Value>) {
        let to = self.new_value(allowed);
        self.0.values[to.index()].address = self[from].address.plus(amount);
        (to, Op::Add { to, from, amount })
    }

    pub fn zero_register(&mut self) -> Value {
        let zero = self.0.add_value(Some(Place::Zero), RegSet::EMPTY);
        self.0.values[zero.index()].is_entry = true;
        zero
    }

    /// Moves a value to its home or one of its `alternatives`. Settling may move it on.
    pub fn suggest(&mut self, value: Value, register: Loc) -> Result<(), Miss> {
        let home = Some(Place::Reg(register));
        if self.home(value) != home && !self.alternatives(value).contains(register) {
            return Err(Miss::NoRegister);
        }
        self.set_home(value, home);
        Ok(())
    }

    /// Like `suggest`, but the value stays there for good, and others have to make room.
    pub fn pin(&mut self, value: Value, register: Loc) -> Result<(), Miss> {
        self.suggest(value, register)?;
        let allowed = std::mem::take(&mut self.0.values[value.index()].allowed);
        self.0.undo.push(Undo::Restricted(value, allowed));
        Ok(())
    }

    /// Makes one value of two with the same bits, in a register that suits both. The definition of
    /// `later` has been removed.
    pub fn coalesce(&mut self, earlier: Value, later: Value) -> Result<(), Miss> {
        // It may have yielded to another value already.
        if !self[earlier].is_entry && self.users(earlier).next().is_none() {
            return Err(Miss::Dependence);
        }
        let may_yield = |gone: Value, kept: Value| {
            !self[gone].is_entry
                && !self[gone].is_exit
                && (self.home(gone) == self.home(kept)
                    || self.lives_in(kept, self.alternatives(gone)))
        };
        let mut orders = [(earlier, later), (later, earlier)].into_iter();
        let (gone, kept) = orders
            .find(|(gone, kept)| may_yield(*gone, *kept))
            .ok_or(Miss::NoRegister)?;
        let (old, other) = (self[kept], self[gone]);
        self.0.undo.push(Undo::Redescribed(kept, old));
        self.0.values[kept.index()] = ValueInfo {
            address: self[earlier].address,
            allowed: old.allowed & other.allowed,
            is_constrained: old.is_constrained || other.is_constrained,
            bytes_read_by_fixed: old.bytes_read_by_fixed.max(other.bytes_read_by_fixed),
            companion: old.companion.or(other.companion),
            ..old
        };
        for position in self.users(gone).collect::<SmallVec<[usize; 8]>>() {
            match self.nodes[position] {
                Node::Op(node) => self.set_op(
                    position,
                    node.op
                        .map(|value, _| if value == gone { kept } else { value }),
                ),
                Node::Fixed { index, .. } => {
                    let mentions = self.0.fixed[index].mentions.iter_mut().enumerate();
                    for (number, mention) in mentions.filter(|(_, mention)| mention.value == gone) {
                        mention.value = kept;
                        self.0.undo.push(Undo::Redirected(index, number, gone));
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the old home.
    pub(super) fn set_home(&mut self, value: Value, home: Option<Place>) -> Option<Place> {
        let old = std::mem::replace(&mut self.0.homes[value.index()], home);
        if old != home {
            self.0.undo.push(Undo::Rehomed(value, old));
        }
        old
    }

    /// A cell for an element at `address`, which takes over the bytes that it shares with `parts`.
    /// Several parts merge into it, and a wider part is split among several such cells.
    pub fn regroup(&mut self, parts: &[CellId], address: Address, element: Element) -> CellId {
        let mut regrouped = Regrouped {
            originals: SmallVec::new(),
            memory: SmallVec::new(),
        };
        let mut align = 1;
        for part in parts {
            let overlaps = |original: &&CellId| {
                let Cell {
                    address: start,
                    element: Element { size, .. },
                    ..
                } = self[**original];
                (address.distance_to(start))
                    .is_some_and(|apart| apart < element.size.into() && -apart < size.into())
            };
            // Two parts may be the halves of one original.
            for original in self.originals(part).iter().filter(overlaps) {
                if !regrouped.originals.contains(original) {
                    regrouped.originals.push(*original);
                }
            }
            regrouped.memory.extend_from_slice(self.memory_of(*part));
            if let Some(apart) = address.distance_to(self[*part].address) {
                let known = apart | i64::from(self[*part].align);
                align = align.max(1 << known.trailing_zeros());
            }
        }
        let latest = parts
            .iter()
            .map(|part| self[*part])
            .max_by_key(|part| part.step);
        self.0.regrouped.push(regrouped);
        self.0.add_cell(Cell {
            element,
            address,
            align,
            ..latest.expect("a cell has parts")
        })
    }

    /// Notes a rewrite for remarks and counts, at the source line of a step.
    pub fn record(&mut self, step: usize, kind: &'static Kind, techniques: Techniques) {
        let at = self.inst(step).id;
        self.0.changes.push(Change {
            at,
            kind,
            techniques,
        });
    }
}
