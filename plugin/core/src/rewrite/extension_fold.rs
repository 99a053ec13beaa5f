//! A pair of word loads extends their signs itself, where each half is either sign-extended
//! afterwards or read narrowly.

use super::common::unify::is_read_narrowly;
use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{Access, Bank, Element, Function, Op, Stage};
use crate::window::{CellId, Context, Kind, Miss, Node, Transaction, Value, Window};
use smallvec::{SmallVec, smallvec};

const EXTENSION_FOLD: Kind = Kind {
    name: "extension-fold",
    remark: "Folded",
    message: "folded a sign extension into a pair",
};

pub struct ExtensionFold;

fn is_word_pair<R: Copy + Default>(access: &Access<R>) -> bool {
    !access.is_store
        && access.data.len() == 2
        && access.element == Element::in_bank(Bank::General, 4)
}

impl Rewrite for ExtensionFold {
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final && function.address_view.bytes() == Some(8)
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        survey.has_sign_extension && survey.accesses.iter().any(|one| is_word_pair(one.access))
    }

    fn run(&self, search: &mut Search) {
        let nodes = search.nodes().iter();
        if nodes
            .clone()
            .any(|node| matches!(node.op(), Some(Op::SignExtend { .. })))
        {
            let first_cell = |node: &Node| is_word_pair(node.access()?).then(|| node.cells()[0]);
            for cell in nodes.filter_map(first_cell).collect::<Vec<_>>() {
                let _ = search.commit(|tx| fold_extensions(tx, cell));
            }
        }
    }
}

fn fold_extensions(tx: &mut Transaction, cell: CellId) -> Result<(), Miss> {
    let (function, position) = (tx.function(), tx.position_of(cell));
    let element = Element::signed(4, function.address_view);
    if !function
        .tuning()
        .welcomes_pair(function, false, element, tx[cell].align)
    {
        return Err(Miss::CpuPolicy);
    }
    let mut pair = Access {
        element,
        ..tx.access_at(position)
    };
    for half in &mut pair.data {
        match sole_extension(tx, *half) {
            Some((extended, positions)) => {
                *half = extended;
                positions.into_iter().rev().for_each(|at| _ = tx.remove(at));
            }
            None if is_read_narrowly(tx, *half) => {}
            None => return Err(Miss::Mismatch),
        }
    }
    tx.set_access(position, pair);
    let techniques = tx.settle()?;
    tx.record(tx[cell].step, &EXTENSION_FOLD, techniques);
    Ok(())
}

/// If a loaded value is only sign-extended: the result, and the positions that lead to it.
fn sole_extension(window: &Window, loaded: Value) -> Option<(Value, SmallVec<[usize; 2]>)> {
    let sole_reader = |value: Value| match window.readers(value)[..] {
        [at] if !window[value].is_exit => Some((at, *window.nodes()[at].op()?)),
        _ => None,
    };
    match sole_reader(loaded)? {
        (at, Op::SignExtend { to, .. }) => Some((to, smallvec![at])),
        (label, Op::Relabel { to, .. }) => match sole_reader(to)? {
            (at, Op::SignExtend { to, .. }) => Some((to, smallvec![label, at])),
            _ => None,
        },
        _ => None,
    }
}
