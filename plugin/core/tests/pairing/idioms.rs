//! Random code that invites wider accesses, cheaper constants and folded moves, or nearly does.

use crate::assembly::*;
use crate::host::{LIVE_OUT, USABLE};
use dovetail_core::machine::*;
use proptest::prelude::*;
use proptest::sample::select;

/// The first register that is dead at the end.
const FREE: u32 = LIVE_OUT;

fn data() -> impl Strategy<Value = u32> {
    POINTERS..USABLE - 2
}

fn view() -> impl Strategy<Value = View> {
    select(vec![View::W, View::X])
}

/// Each field's element and offset, in any order.
fn fields() -> impl Strategy<Value = Vec<(Element, i64)>> {
    let layouts: Vec<&[u8]> = vec![
        &[1, 1],
        &[2, 1, 1],
        &[4, 2, 2],
        &[2, 2, 4],
        &[8, 4, 4],
        &[4, 8, 4],
        &[8, 4, 2],
        &[8, 8, 8, 8],
    ];
    let lay_out = |(sizes, mut end): (&[u8], i64)| {
        let field = |size: &u8| {
            end += i64::from(*size);
            (
                Element::in_bank(Bank::General, *size),
                end - i64::from(*size),
            )
        };
        sizes.iter().map(field).collect::<Vec<_>>()
    };
    (select(layouts), select(vec![0, 8]))
        .prop_map(lay_out)
        .prop_shuffle()
}

fn long_constant(to: u32, bits: u64) -> Vec<Inst> {
    let halfwords = [2, 4, 6].map(|byte| (byte, (bits >> (8 * byte)) as u16));
    let rest = halfwords.into_iter().filter(|(_, bits)| *bits != 0);
    [constant(to, bits & 0xffff, View::X)]
        .into_iter()
        .chain(rest.map(|(byte, bits)| insert(to, byte, bits)))
        .collect()
}

pub fn copied_fields() -> impl Strategy<Value = Vec<Inst>> {
    let choices = (fields(), 0..POINTERS, 0..POINTERS, any::<bool>());
    choices.prop_map(|(fields, from, to, loads_first)| {
        let copy = |((element, offset), data)| {
            [
                access(false, element, data, from, offset),
                access(true, element, data, to, offset),
            ]
        };
        let mut code: Vec<_> = fields.into_iter().zip(FREE..).flat_map(copy).collect();
        code.sort_by_key(|inst| loads_first && inst.is(InstFlags::STORES));
        code
    })
}

pub fn constant_fields() -> impl Strategy<Value = Vec<Inst>> {
    let numbers = prop::array::uniform4(select(vec![0, 0, 1, 0x8001, 0xffff]));
    (fields(), numbers, 0..POINTERS).prop_map(|(fields, numbers, base)| {
        let set = |((element, offset), bits)| {
            [
                constant(FREE, bits, View::W),
                access(true, element, FREE, base, offset),
            ]
        };
        fields.into_iter().zip(numbers).flat_map(set).collect()
    })
}

/// A constant that would be cheaper in halves or in the other bank, at times beside another store.
pub fn stored_constant() -> impl Strategy<Value = Vec<Inst>> {
    let ways = vec![
        (long_constant(FREE, 0x0007_0009_0007_0009), Element::X),
        (long_constant(FREE, 0x0007_0009_0007_0009), Element::W),
        (long_constant(FREE, 0x0007_0009_0008_0009), Element::X),
        (vec![constant(FREE, 2f64.to_bits(), View::X)], Element::X),
        (vec![constant(FREE, 7, View::W)], Element::W),
        (vec![constant(FREE, 0, View::Q)], Element::D),
        (vec![constant(FREE, 0, View::Q)], Element::Q),
        (vec![constant(FREE, 2f64.to_bits(), View::D)], Element::D),
    ];
    let neighbour = prop::option::of(select(vec![Element::S, Element::D, Element::X]));
    (select(ways), neighbour, 0..POINTERS).prop_map(|((mut code, element), neighbour, base)| {
        code.push(access(true, element, FREE, base, 0));
        code.extend(neighbour.map(|other| access(true, other, 3, base, element.size.into())));
        code
    })
}

pub fn related_constants() -> impl Strategy<Value = Vec<Inst>> {
    let first = select(vec![0x1234_5678u64, 0xc351, 0xfedc_0000_ba98]);
    let how = || select(vec![Combination::Add, Combination::Subtract]);
    let choices = (
        first,
        0..7usize,
        how(),
        how(),
        view(),
        any::<bool>(),
        FREE..FREE + 2,
    );
    choices.prop_map(|(first, relation, one, other, view, is_on_left, to)| {
        let negation = first.wrapping_neg();
        let related = [
            first,
            negation,
            negation & 0xffff_ffff,
            !first,
            first + 5,
            first ^ 0x77_0000,
            first * 3,
        ];
        let (left, right) = if is_on_left { (to, 4) } else { (4, to) };
        [
            long_constant(FREE, first),
            vec![combine(one, View::X, 3, x(3), FREE)],
            long_constant(to, related[relation]),
            vec![combine(other, view, 4, x(left), right)],
        ]
        .concat()
    })
}

/// A value is made and then moved, while its destination may still be in use.
pub fn moved_result() -> impl Strategy<Value = Vec<Inst>> {
    let choices = (data(), 0..POINTERS, 0..5usize, 0..4usize, view());
    choices.prop_map(|(to, base, definition, between, view)| {
        let definitions = [
            opaque(FREE, to, 4),
            narrow_opaque(FREE, to, 4),
            load(FREE, base, 0),
            access(false, Element::W, FREE, base, 0),
            combine(Combination::Add, View::W, FREE, x(to), 5),
        ];
        let obstacles = [store(to, 0, 0), opaque(6, to, 6), opaque(6, to, FREE)];
        let code = [definitions.get(definition), obstacles.get(between)];
        let code = code.into_iter().flatten().cloned();
        code.chain([copy(view, to, FREE)]).collect()
    })
}
