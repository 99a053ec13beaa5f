//! The constants of a window, and making new ones.

use crate::analysis::contents::Built;
use crate::machine::{Access, Bank, Element, Function, InstId, Op, Place, View};
use crate::window::{Node, Transaction, Value, Window};
use smallvec::SmallVec;

/// In the order in which they are made, each with its position.
pub struct Constants(SmallVec<[(Value, Built, usize); 8]>);

impl Constants {
    pub fn of(window: &Window) -> Constants {
        let mut constants = Constants(SmallVec::new());
        for (position, node) in window.nodes().iter().enumerate() {
            if let Some(op) = node.op()
                && let Some(to) = op.result()
                && let Some(built) = Built::by(op, |value| constants.get(window, value))
            {
                constants.0.push((to, built, position));
            }
        }
        constants
    }

    pub fn get(&self, window: &Window, value: Value) -> Option<Built> {
        match window.home(value) {
            Some(Place::Zero) => Some(Built::ZERO),
            _ => self.iter().rfind(|one| one.0 == value).map(|one| one.1),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, Built, usize)> {
        self.0.iter().copied()
    }
}

/// Whether one instruction makes it.
pub fn fits(function: &Function, bits: u64, view: View) -> bool {
    let to = Place::default();
    (function.target)
        .encode(&Op::Constant { to, bits, view }, InstId(0))
        .is_some()
}

/// Puts a constant in a general register, with instructions that go in front of `position`.
pub fn build(tx: &mut Transaction, position: usize, step: usize, bits: u64, view: View) -> Value {
    if bits == 0 {
        return tx.zero_register();
    }
    let halfword = |bits: u64, byte: u8| (bits >> (8 * byte)) as u16;
    let bytes = (0..view.bytes().unwrap_or(0)).step_by(2);
    let differing = |from: u64| {
        let differs = move |byte: &u8| halfword(from, *byte) != halfword(bits, *byte);
        bytes.clone().filter(differs)
    };
    let with_one_halfword = |filler: u64| {
        let mask = differing(filler)
            .next()
            .map_or(0, |byte| 0xffff << (8 * byte));
        filler & !mask | bits & mask
    };
    let starts = [bits, with_one_halfword(0), with_one_halfword(view.mask())];
    let start = (starts.into_iter())
        .filter(|start| fits(tx.function(), *start, view))
        .min_by_key(|start| differing(*start).count())
        .expect("one halfword among zeros fits");
    let mut to = tx.new_value(Bank::General.registers());
    tx.insert(
        position,
        Node::computing(
            Op::Constant {
                to,
                bits: start,
                view,
            },
            step,
        ),
    );
    for (byte, position) in differing(start).zip(position + 1..) {
        let from = std::mem::replace(&mut to, tx.new_value(Bank::General.registers()));
        let bits = halfword(bits, byte);
        tx.insert(
            position,
            Node::computing(
                Op::Insert {
                    to,
                    from,
                    view,
                    byte,
                    bits,
                },
                step,
            ),
        );
    }
    to
}

/// Makes the constant that the single store at `position` writes in the other bank, if one
/// instruction can and the old one then goes. No node changes its position.
pub fn store_from_other_bank(tx: &mut Transaction, position: usize) -> bool {
    let (store, function) = (tx.access_at(position), tx.function());
    let (value, features) = (store.data[0], function.features());
    let found = Constants::of(tx).iter().find(|one| one.0 == value);
    let Some((_, Built { bits, bank, .. }, made_at)) = found else {
        return false;
    };
    let other = match bank {
        Bank::Vector => Bank::General,
        Bank::General if features.may_add_vector_code && features.has_vector_arithmetic => {
            Bank::Vector
        }
        Bank::General => return false,
    };
    let element = Element::in_bank(other, store.element.size);
    let bits = bits & element.view.mask();
    // Of a word that is stored, it does not matter what the next lane holds.
    let in_both_lanes = (element.view == View::S).then_some((bits | bits << 32, View::D));
    let mut ways = [(bits, element.view)].into_iter().chain(in_both_lanes);
    let Some((bits, view)) = ways.find(|(bits, view)| fits(function, *bits, *view)) else {
        return false;
    };
    let readers = tx.readers(value);
    let only_stores_it = |at: &usize| {
        let access = tx.nodes()[*at].access();
        access.is_some_and(|one| {
            (one.element, one.data) == (store.element, store.data) && one.base != value
        })
    };
    if tx[value].is_exit || !readers.iter().all(only_stores_it) {
        return false;
    }
    let to = tx.new_value(other.registers());
    tx.set_op(made_at, Op::Constant { to, bits, view });
    for at in readers {
        let store = tx.access_at(at).with_data(&[to]);
        tx.set_access(at, Access { element, ..store });
    }
    true
}
