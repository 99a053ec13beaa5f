//! An add or a move goes, because the accesses through it can use another register, or because one
//! of them can do the add as its writeback.

use super::common::bases::{readdressed, relatives};
use super::common::writeback::fold_add;
use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{Function, Op, Stage};
use crate::window::{Context, Kind, Miss, Node, Spans, Transaction, Value, Window};

const ADDRESS_REUSE: Kind = Kind {
    name: "address-reuse",
    remark: "Folded",
    message: "reused an address that is already in a register",
};

pub struct AddFold;

impl Rewrite for AddFold {
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        let mut accesses = survey.accesses.iter();
        accesses
            .any(|one| one.has_computed_base || survey.stepped.binary_search(&one.address).is_ok())
    }

    fn run(&self, search: &mut Search) {
        for sum in candidates(search) {
            let is_only_an_address = search[sum].bytes_read_by_fixed == 0 && search[sum].was_read;
            let is_dropped =
                is_only_an_address && search.commit(|tx| reuse_address(tx, sum)).is_ok();
            if !is_dropped {
                let _ = search.commit(|tx| fold_add(tx, sum, None));
            }
        }
    }
}

/// The values that adds and moves make, where some access has the same root.
fn candidates(window: &Window) -> Vec<Value> {
    let sum = |node: &Node| match *node.op()? {
        Op::Add { to, .. } => Some(to),
        Op::Copy { to, view, .. } if view == window.function().address_view => Some(to),
        _ => None,
    };
    let is_address = |value: &Value| {
        let mut cells = window.original_cells().iter();
        cells.any(|cell| cell.address.root == window[*value].address.root)
    };
    window
        .nodes()
        .iter()
        .filter_map(sum)
        .filter(is_address)
        .collect()
}

/// Drops the add or move that makes `address`, by giving each of its readers another base.
fn reuse_address(tx: &mut Transaction, address: Value) -> Result<(), Miss> {
    let readers = tx.readers(address);
    if !readers.iter().any(|at| tx.nodes()[*at].access().is_some()) {
        return Err(Miss::NoGain);
    }
    let spans = Spans::default();
    let relatives = relatives(tx, tx[address].address, &spans);
    for position in readers {
        let mut others = (relatives.iter().map(|(other, _)| *other))
            .filter(|other| *other != address && spans.available_from(tx, *other) <= position);
        let op = others.find_map(|other| readdressed(tx, position, address, other));
        tx.set_op(position, op.ok_or(Miss::OutOfReach)?);
    }
    let step = tx.step_at(spans.available_from(tx, address) - 1);
    let techniques = tx.settle()?;
    tx.record(step, &ADDRESS_REUSE, techniques);
    Ok(())
}
