//! Pre- and post-indexing: folding an add into an access, and taking it out again.

use super::bases::{is_stack, readdressed};
use super::motion::{Motion, techniques_of_meeting};
use super::reads::{horizon, readability};
use crate::machine::{Access, Op, Place, Stage, Update};
use crate::window::{Cell, CellId, Kind, Miss, Node, Transaction, Value, Window};

/// How many accesses are offered one add.
const HOST_LIMIT: usize = 3;

const WRITEBACK: Kind = Kind {
    name: "writeback",
    remark: "Folded",
    message: "folded an add into a load or store",
};

/// Makes the cell's writeback, if it has one, an add of its own. Returns the new address.
pub fn split_writeback(tx: &mut Transaction, cell: CellId) -> Option<Value> {
    let position = tx.position_of(cell);
    let access = tx.access_at(position);
    let Update { to, by } = access.update?;
    tx.set_access(
        position,
        Access {
            update: None,
            ..access
        },
    );
    let add = Op::Add {
        to,
        from: access.base,
        amount: by,
    };
    tx.insert(position + 1, Node::computing(add, tx[cell].step));
    Some(to)
}

/// Lets an access to the old or the new address make `sum` in place of its add, settles, and records
/// it. If the add was a cell's writeback, that cell's access may always have it back.
pub fn fold_add(tx: &mut Transaction, sum: Value, former_host: Option<CellId>) -> Result<(), Miss> {
    let defines = |(position, node): (usize, &Node)| match node.op() {
        Some(&Op::Add { to, from, amount }) if to == sum && amount != 0 => {
            Some((position, from, amount))
        }
        _ => None,
    };
    let (add, from, by) = tx
        .nodes()
        .iter()
        .enumerate()
        .find_map(defines)
        .ok_or(Miss::NoGain)?;
    if tx.function().stage != Stage::Final || tx[from].is_exit {
        return Err(Miss::Dependence);
    }
    if former_host.is_none() && is_likely_outlined(tx, from) {
        return Err(Miss::NoGain);
    }
    let indexed = |(position, node): (usize, &Node)| {
        let access = node.access().filter(|access| access.update.is_none())?;
        let indexed = Access {
            base: from,
            offset: tx[from].address.distance_to(tx[access.base].address)? + access.offset,
            update: Some(Update { to: sum, by }),
            ..*access
        };
        let had_it = former_host.is_some_and(|host| node.cells().contains(&host));
        let is_welcome = || had_it || !costs_time(tx, position, from);
        (tx.function().target.fits(indexed.shape()) && is_welcome()).then_some((position, indexed))
    };
    let mut hosts: Vec<_> = tx.nodes().iter().enumerate().filter_map(indexed).collect();
    hosts.sort_by_key(|(position, _)| position.abs_diff(add));
    let mut outcome = Err(Miss::OutOfReach);
    for (position, access) in hosts.into_iter().take(HOST_LIMIT) {
        outcome = tx.attempt(|tx| write_back(tx, position, access, add, position));
        if outcome.is_err() && may_move(tx, position, add) {
            outcome = tx.attempt(|tx| write_back(tx, position, access, add, add));
        }
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// Code that walks through the frame, as `va_start` does, is alike in many functions. The outliner
/// keeps one copy of it, unless a new dependence lets the scheduler order the copies differently.
fn is_likely_outlined(window: &Window, base: Value) -> bool {
    is_stack(window, window[base].address) && window.function().host.has_attribute("minsize")
}

/// In a loop the next iteration waits for the new address. An add has it ready at once, but a store
/// only once it has its data, and a load on an in-order core only along with its result. Any other
/// core splits the add off again, and only the accesses behind it have to wait.
fn costs_time(window: &Window, host: usize, base: Value) -> bool {
    let function = window.function();
    let (Some(Place::Reg(register)), false) = (window.home(base), window.policy().for_size) else {
        return false;
    };
    let block = window.block_of(window.step_at(host));
    let Some(effects) = window.context().loop_around(function, block) else {
        return false;
    };
    let is_in_order = function.tuning().is_in_order;
    let waits = |at: &usize| *at > host && window.nodes()[*at].access().is_some();
    if !is_in_order && window.readers(base).iter().any(waits) {
        return true;
    }
    if !window.access_at(host).is_store {
        return is_in_order;
    }
    let is_load_nearby =
        |cell: &Cell| !cell.is_store && cell.address.root == window[base].address.root;
    effects.load_inputs.contains(register) || window.original_cells().iter().any(is_load_nearby)
}

fn may_move(window: &Window, access: usize, to: usize) -> bool {
    let mut motion = Motion::new(window);
    let is_clear = if to < access {
        motion.hoist(access, to)
    } else {
        motion.sink(access, to)
    }
    .is_ok();
    // A single load takes its stated alignment along, and later rewrites rely on that.
    let keeps_its_alignment = || match (window.nodes()[access].cells(), horizon(window, to)) {
        (&[cell], horizon) if window[cell].step > horizon => {
            readability(window, cell, horizon).is_aligned(window[cell].align)
        }
        _ => true,
    };
    is_clear && keeps_its_alignment()
}

/// Puts `indexed` at `place`, for both the access at `position` and the add at `add`. Whatever reads
/// the old address after it, or the new one before it, is offset from the other.
fn write_back(
    tx: &mut Transaction,
    position: usize,
    indexed: Access<Value>,
    add: usize,
    place: usize,
) -> Result<(), Miss> {
    let (old, new) = (indexed.base, indexed.update.expect("it is indexed").to);
    let too_late = tx
        .readers(old)
        .into_iter()
        .filter(|at| *at > place)
        .map(|at| (at, old, new));
    let too_early = tx
        .readers(new)
        .into_iter()
        .filter(|at| *at < place)
        .map(|at| (at, new, old));
    for (at, gone, other) in too_late
        .chain(too_early)
        .filter(|(at, ..)| ![position, add].contains(at))
    {
        tx.set_op(
            at,
            readdressed(tx, at, gone, other).ok_or(Miss::Dependence)?,
        );
    }
    let techniques = techniques_of_meeting(tx, place.min(position), place, place.max(position));
    let step = tx.step_at(position);
    tx.replace(
        place,
        Node::accessing(indexed, tx.nodes()[position].cells(), step),
    );
    tx.remove(if place == add { position } else { add });
    let techniques = techniques | tx.settle()?;
    tx.record(step, &WRITEBACK, techniques);
    Ok(())
}
