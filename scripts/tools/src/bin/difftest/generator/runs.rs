//! Runs of neighbouring accesses, and the obstacles that come between them.

use super::memory::Type::{self, *};
use super::memory::{Place, Pointer, side_by_side};
use super::{EDGE_ROOM, Writer};

#[derive(Clone, Copy)]
pub enum Direction {
    Load,
    Store,
    Update,
}

impl Writer {
    pub(super) fn direction(&mut self) -> Direction {
        use Direction::*;
        self.pick(&[Load, Load, Load, Store, Store, Store, Update])
    }

    pub(super) fn access(&mut self, place: &Place, direction: Direction) {
        let (ty, lvalue) = (place.ty, &place.lvalue);
        let is_one_access = ty == U32 || ty == U64 && !self.dialect.is_32_bit_arm;
        if place.aligned && is_one_access && self.percent(5) {
            return self.ordered_access(place, direction);
        }
        match direction {
            Direction::Load => self.absorb(ty, lvalue),
            Direction::Update if !matches!(ty, S8 | S16 | S32) => {
                let operand = self.value(ty);
                let update = self.combine(ty, lvalue, &operand);
                self.line(&format!("{lvalue} = {update};"));
            }
            _ => {
                let value = self.value(ty);
                self.line(&format!("{lvalue} = {value};"));
            }
        }
    }

    /// An access that is volatile, atomic, or hidden in inline assembly.
    fn ordered_access(&mut self, place: &Place, direction: Direction) {
        let (ty, address) = (place.ty, &place.address);
        let pointer = format!("(volatile {ty}_any *)({address})");
        let value = self.integer(ty);
        let order = self.pick(&["__ATOMIC_RELAXED", "__ATOMIC_SEQ_CST"]);
        match (direction, self.rng.u32(u32::from(!self.dialect.atomics)..3)) {
            (Direction::Load, 0) => {
                self.absorb(ty, &format!("__atomic_load_n({pointer}, {order})"))
            }
            (Direction::Load, _) => self.absorb(ty, &format!("*{pointer}")),
            (Direction::Update, _) if self.dialect.atomics => {
                self.line(&format!("__atomic_fetch_add({pointer}, {value}, {order});"))
            }
            (_, 0) => self.line(&format!("__atomic_store_n({pointer}, {value}, {order});")),
            (_, 1) => self.line(&format!("STORE_BY_ASM_{ty}(*{pointer}, {value});")),
            _ => self.line(&format!("*{pointer} = {value};")),
        }
    }

    pub(super) fn lone_access(&mut self) {
        let (place, direction) = (self.any_place(), self.direction());
        self.access(&place, direction);
    }

    /// With this chance in a hundred, something that makes the next access harder to pair.
    pub(super) fn obstacle(&mut self, chance: u32) {
        if self.percent(chance) {
            match self.rng.u32(..10) {
                0..3 => self.arithmetic(),
                3..7 => self.lone_access(),
                _ => self.statement(),
            }
        }
    }

    fn visit(&mut self, mut places: Vec<Place>, direction: Direction) {
        if self.percent(40) {
            self.rng.shuffle(&mut places);
        }
        let chance = self.pick(&[0, 30, 70]);
        for (index, place) in places.iter().enumerate() {
            if index > 0 {
                self.obstacle(chance);
            }
            if self.percent(6) {
                let head = format!("if ({})", self.condition());
                self.block(&head, |writer| writer.access(place, direction));
            } else {
                self.access(place, direction);
            }
        }
    }

    pub(super) fn run(&mut self) {
        let count = self.pick(&[2, 2, 2, 3, 4, 4, 4, 6]);
        let types = self.neighbouring_types(count);
        let (places, direction) = (self.neighbours(&types), self.direction());
        self.visit(places, direction);
    }

    /// Copies or exchanges two runs, so that values are only moved.
    pub(super) fn copy(&mut self) {
        let count = self.rng.usize(2..5);
        let types = self.neighbouring_types(count);
        let (from, mut to) = (self.neighbours(&types), self.neighbours(&types));
        let (loads_first, exchange) = (self.percent(60), self.percent(20));
        let mut stores = Vec::new();
        for (source, target) in from.iter().zip(to.drain(..)) {
            let (ty, held) = (source.ty, self.new_name("t"));
            self.line(&format!("{ty} {held} = {};", source.lvalue));
            if exchange {
                self.line(&format!("{ty} old_{held} = {};", target.lvalue));
                stores.push(format!("{} = old_{held};", source.lvalue));
            }
            if self.percent(25) {
                self.absorb(ty, &held);
            }
            stores.push(format!("{} = {held};", target.lvalue));
            if !loads_first {
                stores.drain(..).for_each(|store| self.line(&store));
            }
            self.obstacle(15);
        }
        stores.iter().for_each(|store| self.line(store));
    }

    /// Several constants of one type, stored or used together.
    pub(super) fn constant_table(&mut self) {
        let types = vec![self.any_type(); self.rng.usize(2..5)];
        let stored = self.percent(50);
        for place in self.neighbours(&types) {
            let constant = self.constant(place.ty);
            match stored || place.ty == U128 {
                true => self.line(&format!("{} = {constant};", place.lvalue)),
                false => self.absorb(place.ty, &constant),
            }
        }
    }

    pub(super) fn address_of_bytes(&mut self, bytes: i64) -> String {
        let pointer = self.pointer_to(bytes);
        format!("{} + {}", pointer.name, self.offset_in(&pointer, bytes, 8))
    }

    pub(super) fn block_operation(&mut self) {
        let bytes = self.pick(&[7, 11, 12, 16, 24, 32, 40, 64, 72, 96]);
        let (to, from) = (self.address_of_bytes(bytes), self.address_of_bytes(bytes));
        let byte = self.pick(&[0, 0, 0xa5]);
        let line = match self.percent(50) {
            true => format!("__builtin_memmove({to}, {from}, {bytes});"),
            false => format!("__builtin_memset({to}, {byte}, {bytes});"),
        };
        self.line(&line);
    }

    /// A run up to one end of `edge`, and a neighbour beyond it that exists only if `roomy`.
    /// A load that is hoisted or widened without proof faults.
    pub(super) fn guarded_edge(&mut self) {
        let Some(edge) = self.edge.clone() else {
            return self.run();
        };
        let mut types = self.neighbouring_types(3);
        let outer = types[2];
        types.pop();
        let span = |types: &[Type]| types.iter().map(|ty| ty.bytes()).sum::<i64>();
        if span(&types) > edge.bytes() || self.percent(25) {
            types = vec![if edge.bytes() < 12 { U32 } else { U64 }, U32];
        }
        let (start, beyond) = match self.percent(70) {
            true => (edge.range.end - span(&types), edge.range.end),
            false => (0, -outer.bytes()),
        };
        let direction = self.pick(&[Direction::Load, Direction::Load, Direction::Store]);
        let mut inside = side_by_side(&edge, &types, start);
        inside.drain(..self.rng.usize(..2));
        let roomy = Pointer {
            range: -EDGE_ROOM..edge.range.end + EDGE_ROOM,
            ..edge
        };
        let outside = Place::new(&roomy, outer, beyond);
        self.visit(inside, direction);
        self.block("if (roomy)", |writer| writer.access(&outside, direction));
    }
}
