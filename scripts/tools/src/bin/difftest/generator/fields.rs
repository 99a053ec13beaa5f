//! Neighbouring fields of mixed widths that are copied or given constants, which invites fewer and
//! wider accesses.

use super::Writer;
use super::memory::Type::{self, *};
use super::memory::{Place, side_by_side};

impl Writer {
    /// Mostly as a compiler would lay out a struct that has no holes.
    fn field_types(&mut self) -> Vec<Type> {
        let mut choices = self
            .pick(&[&[U8, U16, U32][..], &[U16, U32, U64], &[U32, U64], &[U64]])
            .to_vec();
        if self.percent(25) {
            choices.push(self.any_type());
        }
        let (mut types, mut bytes) = (Vec::new(), 0);
        let wanted = self.pick(&[4, 8, 8, 12, 16, 16, 24, 32, 32]);
        while bytes < wanted {
            let ty = self.pick(&choices);
            if bytes % ty.bytes() == 0 || self.percent(5) {
                bytes += ty.bytes();
                types.push(ty);
            }
        }
        types
    }

    /// Now and then one field is left out, and must keep its value.
    fn in_some_order<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        if items.len() > 2 && self.percent(20) {
            items.remove(self.rng.usize(..items.len()));
        }
        if self.percent(40) {
            self.rng.shuffle(&mut items);
        }
        items
    }

    fn fields(&mut self, types: &[Type]) -> Vec<Place> {
        let bytes = types.iter().map(|ty| ty.bytes()).sum();
        let pointer = self.pointer_to(bytes);
        let unit = self.pick(&[4, 8, 16]);
        let start = self.offset_in(&pointer, bytes, unit);
        side_by_side(&pointer, types, start)
    }

    pub(super) fn copy_fields(&mut self) {
        let types = self.field_types();
        let (from, to) = (self.fields(&types), self.fields(&types));
        let copies = self.in_some_order(from.into_iter().zip(to).collect());
        let (loads_first, chance) = (self.percent(60), self.pick(&[0, 0, 25]));
        let mut stores = Vec::new();
        for (source, target) in copies {
            let held = self.new_name("t");
            self.line(&format!("{} {held} = {};", source.ty, source.lvalue));
            if self.percent(8) {
                self.absorb(source.ty, &held);
            }
            stores.push(format!("{} = {held};", target.lvalue));
            if !loads_first {
                stores.drain(..).for_each(|store| self.line(&store));
            }
            self.obstacle(chance);
        }
        for store in stores {
            self.line(&store);
            self.obstacle(chance);
        }
    }

    /// Copies or clears fields that just fill one access, and that stock LLVM does not merge.
    pub(super) fn whole_record(&mut self) {
        let layouts: [&[Type]; 4] = [
            &[U8, U16, U8],
            &[U16, U32, U16],
            &[U8, U64, U32, U16, U8],
            &[U32, U64, U64, U32, U64],
        ];
        let types = self.pick(&layouts).to_vec();
        let (from, to) = (self.fields(&types), self.fields(&types));
        let (is_copy, mut loads, mut stores) = (self.percent(70), String::new(), String::new());
        for (source, target) in from.iter().zip(to) {
            let mut value = self.pick(&["0", "0", "0", "0x81"]).to_owned();
            if is_copy {
                value = self.new_name("t");
                loads += &format!("{} {value} = {}; ", source.ty, source.lvalue);
            }
            stores += &format!("{} = {value}; ", target.lvalue);
        }
        self.line((loads + &stores).trim_end());
    }

    /// Through a local, which is left without a use if its bytes stay in registers.
    pub(super) fn swap_blocks(&mut self) {
        let (bytes, alignment) = (self.pick(&[12, 16, 24, 32]), self.pick(&[8, 16, 64]));
        let (a, b) = (self.address_of_bytes(bytes), self.address_of_bytes(bytes));
        let held = self.new_name("held");
        let moves = [(&held, &a), (&a, &b), (&b, &held)]
            .map(|(to, from)| format!("__builtin_memmove({to}, {from}, {bytes});"));
        let local = format!("char {held}[{bytes}] __attribute__((aligned({alignment})));");
        self.line(&format!("{{ {local} {} }}", moves.join(" ")));
    }

    /// Adds a long constant to one place, and uses a relative of it in another.
    pub(super) fn related_constants(&mut self) {
        let first = self.rng.u64(..) >> self.pick(&[0, 20, 33, 48]);
        let negation = first.wrapping_neg();
        let relatives = [
            negation,
            negation,
            negation & 0xffff_ffff,
            !first,
            first ^ 0x55_0000,
        ];
        for number in [first, self.pick(&relatives)] {
            let (ty, operator) = (self.usual_integer(), self.pick(&["+=", "+=", "^=", "="]));
            let place = self.place_of(ty).lvalue;
            self.line(&format!("{place} {operator} ({ty}){number:#x}ull;"));
        }
    }

    pub(super) fn set_fields(&mut self) {
        let types = self.field_types();
        let places = self.fields(&types);
        let (zeros, chance) = (self.pick(&[100, 100, 50, 0]), self.pick(&[0, 30, 60]));
        let related = self.rng.u64(..) >> self.pick(&[0, 32, 48, 58]);
        for place in self.in_some_order(places) {
            let ty = place.ty;
            let value = match (self.percent(zeros), ty.is_integer()) {
                (true, _) => format!("({ty}){{0}}"),
                (false, true) if self.percent(60) => {
                    format!("({ty}){:#x}ull", related ^ self.rng.u64(..4))
                }
                _ => self.constant(ty),
            };
            self.line(&format!("{} = {value};", place.lvalue));
            self.obstacle(chance);
        }
    }
}
