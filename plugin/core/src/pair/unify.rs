//! Making two accesses of different kinds alike, so that one pair can do both.

use super::report::{Means, Miss, RewriteKind};
use super::window::{CellId, Node, Value, Window};
use crate::machine::{Access, Bank, Element, Object, Op, Place, Stage, View};

impl Window<'_> {
    /// Gives both cells the element that their distance calls for. With `may_invest` it may add an
    /// instruction to do so.
    pub fn unify(
        &mut self,
        cells: [CellId; 2],
        distance: i64,
        may_invest: bool,
    ) -> Result<Means, Miss> {
        let elements =
            |window: &Self| cells.map(|cell| window.access_at(window.position_of(cell)).element);
        let [low, high] = elements(self);
        if low == high && i64::from(low.size) == distance {
            return Ok(Means::empty());
        }
        if self.function.stage != Stage::Final {
            return Err(Miss::Mismatch);
        }
        let mut means = Means::empty();
        if i64::from(low.size.min(high.size)) < distance {
            self.widen(cells)?;
            means |= Means::WIDENING;
        }
        let [low, high] = elements(self);
        if low.bank() != high.bank() {
            self.match_banks(cells, may_invest)?;
            means |= Means::MIXED_BANKS;
        }
        let [low, high] = elements(self);
        if low != high {
            let plain = self.position_of(cells[usize::from(low.sign_extends)]);
            self.load_more(plain, Element::SW)?;
            means |= Means::SIGN_EXTENSION;
        }
        Ok(means)
    }

    /// Whether nothing looks at more than the low four bytes of a value.
    fn is_read_narrowly(&self, value: Value) -> bool {
        let is_narrow = |node: &Node| match node.op() {
            Some(Op::Access(access)) => {
                access.base != value
                    && (!access.is_store
                        || access.element.size <= 4
                        || access.data().all(|data| data != value))
            }
            Some(Op::Copy { from, view, .. }) => *from != value || view.bytes() == Some(4),
            Some(Op::Add { from, .. } | Op::Relabel { from, .. }) => *from != value,
            Some(Op::SignExtend { .. } | Op::ZeroVector { .. }) | None => true,
        };
        self[value].bytes_read_by_fixed <= 4 && self.code.nodes.iter().all(is_narrow)
    }

    /// Lets a load of four bytes fill the rest of its register with something other than zero.
    fn load_more(&mut self, position: usize, element: Element) -> Result<(), Miss> {
        let access = self.access_at(position);
        if access.is_store || access.element.sign_extends || !self.is_read_narrowly(access.first) {
            return Err(Miss::Mismatch);
        }
        self.set_access(position, Access { element, ..access });
        Ok(())
    }

    /// Loads eight bytes where four are wanted.
    fn widen(&mut self, cells: [CellId; 2]) -> Result<(), Miss> {
        let may_ever_read = |cell: &CellId| {
            self[*cell].element.size == 8 || self.may_read(*cell, 8, self.steps.len())
        };
        if self.function.outline.is_big_endian || !cells.iter().all(may_ever_read) {
            return Err(Miss::Mismatch);
        }
        for cell in cells {
            let position = self.position_of(cell);
            let element = self.access_at(position).element;
            if element.size < 8 {
                self.load_more(
                    position,
                    if element.bank() == Bank::General {
                        Element::X
                    } else {
                        Element::D
                    },
                )?;
                if !self.rules.for_size && self.may_be_freshly_stored(cell) {
                    return Err(Miss::Forwarding);
                }
            }
        }
        Ok(())
    }

    /// A load that is wider than a store still in flight has to wait for it.
    fn may_be_freshly_stored(&self, cell: CellId) -> bool {
        let load = &self[cell];
        let is_near = |distance: i64| (-15..8).contains(&distance);
        let is_stored_elsewhere = matches!(Op::decode(self.inst(load.step), self.function.isa),
            Some(Op::Access(old)) if self.rules.narrow_stores.may_feed(self.function, &old));
        is_stored_elsewhere
            || self.cells.iter().any(|other| {
                other.is_store && load.address.distance_to(other.address).is_some_and(is_near)
            })
            || self
                .memory_of(cell)
                .iter()
                .any(|memory| matches!(memory.object, Object::SpillSlot(_)))
            || self
                .rules
                .loops
                .around(self.function, self.block_of(load.step))
                .is_some_and(|effects| effects.has_stores)
    }

    fn match_banks(&mut self, cells: [CellId; 2], may_invest: bool) -> Result<(), Miss> {
        let mut positions = cells.map(|cell| self.position_of(cell));
        positions.sort_by_key(|position| self.access_at(*position).element.bank() == Bank::General);
        let [vector, general] = positions;
        if self.store_zero_register(vector) || self.change_bank(vector) {
            return Ok(());
        }
        if !self.rules.cpu(self.function).may_add_vector_code {
            return Err(Miss::Mismatch);
        }
        if self.change_bank(general) {
            return Ok(());
        }
        self.store_vector_zero(general, vector.min(general), may_invest)
    }

    /// Moves a value that is only loaded and stored into the other bank.
    fn change_bank(&mut self, position: usize) -> bool {
        let Access {
            first: value,
            element,
            ..
        } = self.access_at(position);
        let users: Vec<_> = (0..self.code.nodes.len())
            .filter(|at| self.mentions(&self.code.nodes[*at], value))
            .collect();
        let only_moves_it = |at: &usize| {
            self.code.nodes[*at].access().is_some_and(|access| {
                access.element == element
                    && access.first == value
                    && access.second.is_none()
                    && access.base != value
            })
        };
        let info = &self[value];
        if info.is_entry || info.is_exit || element.sign_extends || !users.iter().all(only_moves_it)
        {
            return false;
        }
        let element = in_other_bank(element);
        let first = self.new_value(None, element.bank().registers());
        for at in users {
            self.set_access(
                at,
                Access {
                    first,
                    element,
                    ..self.access_at(at)
                },
            );
        }
        true
    }

    fn vector_zeros(&self, before: usize) -> impl DoubleEndedIterator<Item = Value> {
        self.code.nodes[..before]
            .iter()
            .filter_map(|node| match node.op() {
                Some(Op::ZeroVector { to, .. }) => Some(*to),
                _ => None,
            })
    }

    fn store_zero_register(&mut self, position: usize) -> bool {
        let store = self.access_at(position);
        if !store.is_store || self.vector_zeros(position).all(|zero| zero != store.first) {
            return false;
        }
        let zero = self.new_value(Some(Place::Zero), Default::default());
        self[zero].is_entry = true;
        self.set_access(
            position,
            Access {
                first: zero,
                element: in_other_bank(store.element),
                ..store
            },
        );
        true
    }

    fn store_vector_zero(
        &mut self,
        position: usize,
        earliest: usize,
        may_invest: bool,
    ) -> Result<(), Miss> {
        let store = self.access_at(position);
        if self.home(store.first) != Some(Place::Zero)
            || !self.rules.cpu(self.function).has_vector_zero
        {
            return Err(Miss::Mismatch);
        }
        let existing = self.vector_zeros(position).next_back();
        let zero = match existing {
            Some(zero) => zero,
            None if may_invest => self.new_value(None, Bank::Vector.registers()),
            None => return Err(Miss::NeedsZero),
        };
        self.set_access(
            position,
            Access {
                first: zero,
                element: in_other_bank(store.element),
                ..store
            },
        );
        if existing.is_none() {
            let step = self.op_node(earliest).step;
            self.code.nodes.insert(
                earliest,
                Node::built(
                    Op::ZeroVector {
                        to: zero,
                        view: View::Q,
                    },
                    step,
                ),
            );
        }
        Ok(())
    }

    /// Turns `ldp w, w` into `ldpsw` where each half is either sign-extended or read narrowly.
    pub fn fold_extensions(&mut self, cell: CellId) -> Result<(), Miss> {
        let position = self.position_of(cell);
        let pair = self.access_at(position);
        if !self
            .rules
            .welcomes_pair(self.function, false, Element::SW, self.alignment_of(cell))
        {
            return Err(Miss::CpuPolicy);
        }
        let mut halves = [pair.first, pair.second.ok_or(Miss::Mismatch)?];
        for half in &mut halves {
            match self.sole_extension(*half) {
                Some((extended, nodes)) => {
                    *half = extended;
                    for at in nodes.into_iter().rev().flatten() {
                        self.code.nodes.remove(at);
                    }
                }
                None if self.is_read_narrowly(*half) => {}
                None => return Err(Miss::Mismatch),
            }
        }
        self.set_access(
            position,
            Access {
                element: Element::SW,
                first: halves[0],
                second: Some(halves[1]),
                ..pair
            },
        );
        let means = self.settle()?;
        self.record(self[cell].step, RewriteKind::ExtensionFold, means);
        Ok(())
    }

    /// If a loaded value is only sign-extended: the result, and the nodes that lead to it.
    fn sole_extension(&self, loaded: Value) -> Option<(Value, [Option<usize>; 2])> {
        let sole_reader = |value: Value| {
            let mut users = (0..self.code.nodes.len())
                .filter(|at| self.mentions(&self.code.nodes[*at], value))
                .skip(1);
            let at = users
                .next()
                .filter(|_| !self[value].is_exit && users.next().is_none())?;
            Some((at, *self.code.nodes[at].op()?))
        };
        match sole_reader(loaded)? {
            (at, Op::SignExtend { to, .. }) => Some((to, [None, Some(at)])),
            (label, Op::Relabel { to, .. }) => match sole_reader(to)? {
                (at, Op::SignExtend { to, .. }) => Some((to, [Some(label), Some(at)])),
                _ => None,
            },
            _ => None,
        }
    }
}

fn in_other_bank(element: Element) -> Element {
    match element.view {
        View::W => Element::S,
        View::X => Element::D,
        View::S => Element::W,
        _ => Element::X,
    }
}
