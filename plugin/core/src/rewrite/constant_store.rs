//! A constant that is only stored is not built in full: zero comes from the zero register, and a
//! number with equal halves is one half, stored twice by a pair.

use super::common::bases::is_stack;
use super::common::constants::{Constants, build};
use super::common::join::consult_target;
use super::{Rewrite, Search};
use crate::analysis::contents::{Built, Content};
use crate::analysis::survey::Survey;
use crate::machine::{Access, Bank, Element, Function, View};
use crate::window::{Context, Kind, Miss, Node, Transaction, Value};

const CONSTANT_STORE: Kind = Kind {
    name: "constant-store",
    remark: "Simplified",
    message: "stored a constant without building all of it",
};

pub struct ConstantStore;

fn is_candidate(built: Built) -> bool {
    match built.bank {
        Bank::Vector => built.bits == 0,
        Bank::General => built.length > 1 && built.has_equal_halves(),
    }
}

impl Rewrite for ConstantStore {
    fn suits(&self, function: &Function) -> bool {
        super::is_final_aarch64(function)
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        survey.has_costly_constant
            && survey.accesses.iter().any(|one| one.access.is_store)
            && survey.contents().stores.iter().any(|store| {
                matches!(store.content, Content::Constant(built) if is_candidate(built))
                    && store.access.bytes() <= 16
            })
    }

    fn run(&self, search: &mut Search) {
        for (value, built, _) in Constants::of(search).iter() {
            if is_candidate(built)
                && !search[value].is_exit
                && search[value].bytes_read_by_fixed == 0
            {
                let _ = search.commit(|tx| store_for_less(tx, value, built));
            }
        }
    }
}

fn store_for_less(tx: &mut Transaction, value: Value, built: Built) -> Result<(), Miss> {
    let made_at = tx.users(value).next().ok_or(Miss::NoGain)?;
    let step = tx.step_at(made_at);
    let data = build(tx, made_at, step, built.bits >> 32, View::W);
    let readers = tx.readers(value);
    if readers.is_empty() {
        return Err(Miss::NoGain);
    }
    for position in readers {
        let old = *tx.nodes()[position].access().ok_or(Miss::Mismatch)?;
        if old.base == value || old.data.iter().any(|other| *other != value) {
            return Err(Miss::Mismatch);
        }
        let widest = if built.bits == 0 { 8 } else { 4 };
        let is_halved = old.element.size > widest;
        let count = old.data.len() << u8::from(is_halved);
        let store = Access {
            element: Element::in_bank(Bank::General, old.element.size.min(widest)),
            ..old.with_data(&[data; 4][..count])
        };
        if !tx.function().target.fits(store.shape()) {
            return Err(Miss::OutOfReach);
        }
        match is_halved {
            true => halve(tx, position, store, built)?,
            false => tx.set_access(position, store),
        }
    }
    let techniques = tx.settle()?;
    tx.record(step, &CONSTANT_STORE, techniques);
    Ok(())
}

/// Puts a pair in the place of the single store at `position`.
fn halve(
    tx: &mut Transaction,
    position: usize,
    pair: Access<Value>,
    built: Built,
) -> Result<(), Miss> {
    let (whole, size) = (tx.nodes()[position].cells()[0], pair.element.size);
    let start = tx[whole].address;
    let cells =
        [0, size].map(|offset| tx.regroup(&[whole], start.plus(offset.into()), pair.element));
    let is_misaligned = tx[whole].align < size.into() && tx.function().features().needs_alignment;
    if is_misaligned || tx.policy().has_tagged_stack {
        return Err(Miss::Misaligned);
    }
    // A number on the stack is soon loaded whole. LLVM itself halves zeros anywhere.
    if built.bits != 0 && !tx.policy().for_size && is_stack(tx, start) {
        return Err(Miss::Forwarding);
    }
    consult_target(tx, cells, &pair)?;
    let step = tx.step_at(position);
    tx.replace(position, Node::accessing(pair, &cells, step));
    Ok(())
}
