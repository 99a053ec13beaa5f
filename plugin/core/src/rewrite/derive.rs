//! A constant is derived from an earlier one in one instruction, or in none: adds of its negation
//! become subtractions.

use super::common::constants::Constants;
use super::{Rewrite, Search};
use crate::analysis::contents::Built;
use crate::analysis::survey::Survey;
use crate::machine::{Bank, Combination, Function, Op, View};
use crate::window::{Context, Kind, Miss, Transaction, Value, Window};
use smallvec::SmallVec;

const RELATED_CONSTANT: Kind = Kind {
    name: "related-constant",
    remark: "Simplified",
    message: "derived a constant from an earlier one",
};

/// How many earlier constants each is compared with.
const RELATIVE_LIMIT: usize = 8;

pub struct Derive;

/// How a constant follows from an earlier one.
#[derive(Clone, Copy)]
enum Relation {
    Equal,
    /// In their low four bytes at least. Its readers add instead of subtracting, and the reverse.
    Opposite,
    /// It combines zero with the earlier one: a negation or a complement.
    Inverse(Combination, View),
    Offset(i64),
    /// They differ in the two bytes from this one.
    Halfword(u8),
}

/// Cheapest first.
fn relations(function: &Function, earlier: Built, later: Built) -> SmallVec<[Relation; 4]> {
    let (from, to, mut found) = (earlier.bits, later.bits, SmallVec::new());
    let target = function.target;
    // No add keeps in a register what its immediate could hold.
    if from.wrapping_add(to) as u32 == 0 && !target.add_fits((to as i32).into()) {
        found.push(Relation::Opposite);
    }
    if later.length < 2 {
        return found;
    }
    found.extend((from == to).then_some(Relation::Equal));
    for how in [Combination::Subtract, Combination::OrNot] {
        let inverts = |view: &View| how.apply(0, from) & view.mask() == to;
        let view = [View::W, View::X].into_iter().find(inverts);
        found.extend(view.map(|view| Relation::Inverse(how, view)));
    }
    let amount = to.wrapping_sub(from) as i64;
    found.extend(target.add_fits(amount).then_some(Relation::Offset(amount)));
    let is_all = |byte: &u8| (from ^ to) & !(0xffff << (8 * byte)) == 0;
    found.extend((0..8).step_by(2).find(is_all).map(Relation::Halfword));
    found
}

impl Rewrite for Derive {
    fn suits(&self, function: &Function) -> bool {
        super::is_final_aarch64(function)
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        survey.constant_count > 1 && survey.has_costly_constant && {
            let constants = &survey.contents().constants;
            constants.iter().enumerate().any(|(index, later)| {
                let mut earlier = constants[..index].iter().rev().take(RELATIVE_LIMIT);
                earlier.any(|earlier| !relations(survey.function, *earlier, *later).is_empty())
            })
        }
    }

    fn run(&self, search: &mut Search) {
        let mut earlier = SmallVec::<[(Value, Built); 8]>::new();
        for (value, built) in finished_constants(search) {
            let mut relatives = earlier.iter().rev().take(RELATIVE_LIMIT);
            let is_derived = relatives.any(|&(from, known)| {
                relations(search.function(), known, built)
                    .into_iter()
                    .any(|relation| {
                        search
                            .commit(|tx| derive(tx, value, built.bits, from, relation))
                            .is_ok()
                    })
            });
            // Nothing is derived from it in turn, so no long chain of dependences forms.
            if !is_derived {
                earlier.push((value, built));
            }
        }
    }
}

/// The numbers in general registers that no longer one is made from.
fn finished_constants(window: &Window) -> SmallVec<[(Value, Built); 8]> {
    let mut finished = SmallVec::<[(Value, Built); 8]>::new();
    for (value, built, position) in Constants::of(window).iter() {
        window.visit(&window.nodes()[position], |part, _| {
            finished.retain(|one| one.0 != part)
        });
        finished.extend((built.bank == Bank::General).then_some((value, built)));
    }
    finished
}

fn derive(
    tx: &mut Transaction,
    to: Value,
    bits: u64,
    from: Value,
    relation: Relation,
) -> Result<(), Miss> {
    // Addresses are reckoned from their roots, which would no longer be what they seem.
    let mut cells = tx.original_cells().iter();
    if cells.any(|cell| [from, to].contains(&cell.address.root)) {
        return Err(Miss::Dependence);
    }
    let position = tx.users(to).next().ok_or(Miss::NoGain)?;
    let step = tx.step_at(position);
    match relation {
        Relation::Opposite => swap_signs(tx, to, from)?,
        Relation::Equal => {
            tx.remove(position);
            tx.coalesce(from, to)?;
        }
        Relation::Inverse(how, view) => {
            let left = tx.zero_register();
            tx.set_op(
                position,
                Op::Combine {
                    to,
                    left,
                    right: from,
                    how,
                    view,
                },
            );
        }
        Relation::Offset(amount) => tx.set_op(position, Op::Add { to, from, amount }),
        Relation::Halfword(byte) => {
            let (view, bits) = (View::X, (bits >> (8 * byte)) as u16);
            tx.set_op(
                position,
                Op::Insert {
                    to,
                    from,
                    view,
                    byte,
                    bits,
                },
            );
        }
    }
    let techniques = tx.settle()?;
    tx.record(step, &RELATED_CONSTANT, techniques);
    Ok(())
}

/// Gives each add or subtraction of `value` its negation instead.
fn swap_signs(tx: &mut Transaction, value: Value, negation: Value) -> Result<(), Miss> {
    let constants = Constants::of(tx);
    let [a, b] = [value, negation].map(|one| constants.get(tx, one));
    let (a, b) = a.zip(b).ok_or(Miss::Mismatch)?;
    for position in tx.readers(value) {
        let Some(&Op::Combine {
            to,
            left,
            right,
            how,
            view,
        }) = tx.nodes()[position].op()
        else {
            return Err(Miss::Mismatch);
        };
        let (left, how) = match how {
            _ if a.bits.wrapping_add(b.bits) & view.mask() != 0 => return Err(Miss::Mismatch),
            Combination::Add if right == value => (left, Combination::Subtract),
            Combination::Add => (right, Combination::Subtract),
            Combination::Subtract if right == value => (left, Combination::Add),
            _ => return Err(Miss::Mismatch),
        };
        tx.set_op(
            position,
            Op::Combine {
                to,
                left,
                right: negation,
                how,
                view,
            },
        );
    }
    Ok(())
}
