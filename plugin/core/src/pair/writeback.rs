//! Pre- and post-indexing: folding an add into an access, and taking it out again.

use super::report::{Miss, RewriteKind};
use super::window::{Cell, CellId, Node, Value, Window};
use crate::machine::{Access, Loc, Op, Place, Stage, Update};

impl Window<'_> {
    /// Makes the cell's writeback, if it has one, an add of its own. Returns the new address.
    pub fn split_writeback(&mut self, cell: CellId) -> Option<Value> {
        let position = self.position_of(cell);
        let access = self.access_at(position);
        let Update { to, by } = access.update?;
        self.set_access(
            position,
            Access {
                update: None,
                ..access
            },
        );
        let add = Node::built(
            Op::Add {
                to,
                from: access.base,
                amount: by,
            },
            self[cell].step,
        );
        self.code.nodes.insert(position + 1, add);
        Some(to)
    }

    /// Lets an access to the old or the new address make `sum`, in place of its add. If the
    /// add was a cell's writeback, that cell's access may always have it back.
    pub fn fold_add(&mut self, sum: Value, former_host: Option<CellId>) -> Result<(), Miss> {
        let defines = |(position, node): (usize, &Node)| match node.op() {
            Some(&Op::Add { to, from, amount }) if to == sum && amount != 0 => {
                Some((position, from, amount))
            }
            _ => None,
        };
        let (add, from, by) = self
            .code
            .nodes
            .iter()
            .enumerate()
            .find_map(defines)
            .ok_or(Miss::NoGain)?;
        if self.function.stage != Stage::Final || self[from].is_exit {
            return Err(Miss::Dependence);
        }
        if former_host.is_none() && self.is_likely_outlined(from) {
            return Err(Miss::NoGain);
        }
        let indexed = |(position, node): (usize, &Node)| {
            let access = node.access().filter(|access| access.update.is_none())?;
            let offset = self[from].address.distance_to(self[access.base].address)? + access.offset;
            let indexed = Access {
                base: from,
                offset,
                update: Some(Update { to: sum, by }),
                ..*access
            };
            let had_it = former_host.is_some() && node.cells().contains(&former_host);
            (indexed.fits() && (had_it || !self.writeback_costs_time(position, from)))
                .then_some((position, indexed))
        };
        let mut hosts: Vec<_> = self
            .code
            .nodes
            .iter()
            .enumerate()
            .filter_map(indexed)
            .collect();
        hosts.sort_by_key(|(position, _)| position.abs_diff(add));
        let mut outcome = Err(Miss::OutOfReach);
        for (position, access) in hosts.into_iter().take(HOST_LIMIT) {
            outcome = self.tentatively(|window| window.write_back(position, access, add, position));
            if outcome.is_err() && self.may_move(position, add) {
                outcome = self.tentatively(|window| window.write_back(position, access, add, add));
            }
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Code that walks through the frame, as `va_start` does, is alike in many functions. The outliner
    /// keeps one copy of it, unless a new dependence lets the scheduler order the copies differently.
    fn is_likely_outlined(&self, base: Value) -> bool {
        matches!(
            self.home(self[base].address.root),
            Some(Place::Reg(Loc::SP | Loc::FP))
        ) && self.rules.cpu(self.function).is_outlined
    }

    /// In a loop the next iteration waits for the new address. An add has it ready at once, but a
    /// store only once it has its data, and a load on an in-order core only along with its result.
    /// Any other core splits the add off again, and only the accesses behind it have to wait.
    fn writeback_costs_time(&self, host: usize, base: Value) -> bool {
        let (Node::Op(node), Some(Place::Reg(register)), false) =
            (&self.code.nodes[host], self.home(base), self.rules.for_size)
        else {
            return false;
        };
        let block = self.block_of(node.step);
        let Some(effects) = self.rules.loops.around(self.function, block) else {
            return false;
        };
        let is_in_order = self.rules.cpu(self.function).is_in_order;
        let waits = |at: &usize| *at > host && self.code.nodes[*at].access().is_some();
        if !is_in_order && self.readers(base).iter().any(waits) {
            return true;
        }
        if !self.access_at(host).is_store {
            return is_in_order;
        }
        let is_load_nearby =
            |cell: &Cell| !cell.is_store && cell.address.root == self[base].address.root;
        effects.load_inputs.contains(register) || self.cells.iter().any(is_load_nearby)
    }

    fn may_move(&self, access: usize, to: usize) -> bool {
        let mut budget = self.budget();
        let (_, obstacle) = if to < access {
            self.hoist(access, to, &mut budget)
        } else {
            self.sink(access, to, &mut budget)
        };
        // A single load takes its stated alignment along, and later rewrites rely on that.
        let keeps_its_word = || match self.code.nodes[access].cells() {
            [Some(cell), None] if self[cell].step > self.horizon(to) => {
                self.is_aligned(cell, self.alignment_of(cell), self.horizon(to))
            }
            _ => true,
        };
        obstacle.is_none() && keeps_its_word()
    }

    /// Puts `indexed` at `place`, for both the access at `position` and the add at `add`. Whatever
    /// reads the old address after it, or the new one before it, is offset from the other.
    fn write_back(
        &mut self,
        position: usize,
        indexed: Access<Value>,
        add: usize,
        place: usize,
    ) -> Result<(), Miss> {
        let (old, new) = (indexed.base, indexed.update.expect("it is indexed").to);
        let too_late = self
            .readers(old)
            .into_iter()
            .filter(|at| *at > place)
            .map(|at| (at, old, new));
        let too_early = self
            .readers(new)
            .into_iter()
            .filter(|at| *at < place)
            .map(|at| (at, new, old));
        for (at, gone, other) in too_late
            .chain(too_early)
            .filter(|(at, ..)| ![position, add].contains(at))
        {
            self.op_node(at).op = self.readdressed(at, gone, other).ok_or(Miss::Dependence)?;
        }
        let means = self.means_of_meeting(place.min(position), place, place.max(position));
        let mut node = *self.op_node(position);
        (node.op, node.is_in_place) = (Op::Access(indexed), false);
        self.code.nodes[place] = Node::Op(node);
        self.code
            .nodes
            .remove(if place == add { position } else { add });
        let means = means | self.settle()?;
        self.record(node.step, RewriteKind::Writeback, means);
        Ok(())
    }
}

/// How many accesses are offered one add.
const HOST_LIMIT: usize = 3;
