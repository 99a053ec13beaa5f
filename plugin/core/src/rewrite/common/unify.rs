//! Making two accesses of different kinds alike, so that one pair can do both.

use super::bases::Setup;
use super::constants::store_from_other_bank;
use super::reads::may_read;
use crate::machine::{Access, Bank, Element, Object, Op, Place, Stage, View};
use crate::window::{CellId, Miss, Node, Techniques, Transaction, Value, Window};

/// Gives both cells the element that their distance calls for.
pub fn unify(
    tx: &mut Transaction,
    cells: [CellId; 2],
    distance: i64,
    setup: Setup,
) -> Result<Techniques, Miss> {
    let elements =
        |window: &Window| cells.map(|cell| window.access_at(window.position_of(cell)).element);
    let [low, high] = elements(tx);
    if low == high && i64::from(low.size) == distance {
        return Ok(Techniques::empty());
    }
    if tx.function().stage != Stage::Final {
        return Err(Miss::Mismatch);
    }
    let mut techniques = Techniques::empty();
    if i64::from(low.size.min(high.size)) < distance {
        widen(tx, cells)?;
        techniques |= Techniques::WIDENING;
    }
    let [low, high] = elements(tx);
    if low.bank() != high.bank() {
        match_banks(tx, cells, setup)?;
        techniques |= Techniques::MIXED_BANKS;
    }
    let [low, high] = elements(tx);
    // A load that was widened for another pair is too wide for a nearer neighbour.
    if [low, high]
        .iter()
        .any(|element| i64::from(element.size) != distance)
    {
        return Err(Miss::Mismatch);
    }
    if low != high {
        let (plain, signed) = if low.sign_extends {
            (cells[1], low)
        } else {
            (cells[0], high)
        };
        load_more(tx, tx.position_of(plain), signed)?;
        techniques |= Techniques::SIGN_EXTENSION;
    }
    Ok(techniques)
}

/// Whether nothing looks at more than the low four bytes of a value.
pub fn is_read_narrowly(window: &Window, value: Value) -> bool {
    let is_narrow = |node: &Node| match node.op() {
        Some(Op::Access(access)) => {
            access.base != value
                && (!access.is_store || access.element.size <= 4 || !access.data.contains(&value))
        }
        Some(Op::Copy { from, view, .. } | Op::Insert { from, view, .. }) => {
            *from != value || view.bytes() == Some(4)
        }
        Some(Op::Combine {
            left, right, view, ..
        }) => ![*left, *right].contains(&value) || view.bytes() == Some(4),
        Some(Op::Add { from, .. } | Op::Relabel { from, .. }) => *from != value,
        Some(Op::SignExtend { .. } | Op::Constant { .. }) | None => true,
    };
    window[value].bytes_read_by_fixed <= 4 && window.nodes().iter().all(is_narrow)
}

/// Lets a load of four bytes fill the rest of its register with something other than zero.
fn load_more(tx: &mut Transaction, position: usize, element: Element) -> Result<(), Miss> {
    let access = tx.access_at(position);
    if access.is_store || access.element.sign_extends || !is_read_narrowly(tx, access.data[0]) {
        return Err(Miss::Mismatch);
    }
    tx.set_access(position, Access { element, ..access });
    Ok(())
}

/// Loads eight bytes where four are wanted.
fn widen(tx: &mut Transaction, cells: [CellId; 2]) -> Result<(), Miss> {
    let may_ever_read =
        |cell: &CellId| tx[*cell].element.size == 8 || may_read(tx, *cell, 8, tx.step_count());
    if tx.function().outline.is_big_endian || !cells.iter().all(may_ever_read) {
        return Err(Miss::Mismatch);
    }
    for cell in cells {
        let position = tx.position_of(cell);
        let element = tx.access_at(position).element;
        if element.size < 8 {
            load_more(tx, position, Element::in_bank(element.bank(), 8))?;
            if !tx.policy().for_size && may_be_freshly_stored(tx, cell) {
                return Err(Miss::Forwarding);
            }
        }
    }
    Ok(())
}

/// A load of eight bytes that is wider than a store still in flight has to wait for it.
pub fn may_be_freshly_stored(window: &Window, cell: CellId) -> bool {
    let (function, context, load) = (window.function(), window.context(), &window[cell]);
    let is_near = |distance: i64| (-15..8).contains(&distance);
    let mut stores = window
        .original_cells()
        .iter()
        .filter(|other| other.is_store);
    matches!(function.target.decode(window.inst(load.step)), Some(Op::Access(old)) if context.may_be_fed_narrowly(function, &old))
        || stores.any(|store| load.address.distance_to(store.address).is_some_and(is_near))
        || window
            .memory_of(cell)
            .iter()
            .any(|memory| matches!(memory.object, Object::SpillSlot(_)))
        || context
            .loop_around(function, window.block_of(load.step))
            .is_some_and(|effects| effects.has_stores)
}

fn match_banks(tx: &mut Transaction, cells: [CellId; 2], setup: Setup) -> Result<(), Miss> {
    let mut positions = cells.map(|cell| tx.position_of(cell));
    positions.sort_by_key(|position| tx.access_at(*position).element.bank() == Bank::General);
    let [vector, general] = positions;
    if store_zero_register(tx, vector)
        || change_bank(tx, vector)
        || store_from_other_bank(tx, vector)
    {
        Ok(())
    } else if !tx.function().features().may_add_vector_code {
        Err(Miss::Mismatch)
    } else if change_bank(tx, general) || store_from_other_bank(tx, general) {
        Ok(())
    } else {
        store_vector_zero(tx, general, vector.min(general), setup)
    }
}

/// Gives the single access at `position` a value of the other bank.
fn transfer_instead(tx: &mut Transaction, position: usize, value: Value) {
    let access = tx.access_at(position);
    let element = Element::in_bank(other_bank(access.element), access.element.size);
    tx.set_access(
        position,
        Access {
            element,
            ..access.with_data(&[value])
        },
    );
}

fn other_bank(element: Element) -> Bank {
    match element.bank() {
        Bank::General => Bank::Vector,
        Bank::Vector => Bank::General,
    }
}

/// Moves a value that is only loaded and stored into the other bank.
fn change_bank(tx: &mut Transaction, position: usize) -> bool {
    let Access { data, element, .. } = tx.access_at(position);
    let (users, info) = (tx.users(data[0]).collect::<Vec<_>>(), &tx[data[0]]);
    let only_moves_it = |at: &usize| {
        let other = tx.nodes()[*at].access();
        other.is_some_and(|other| {
            other.element == element && other.data == data && other.base != data[0]
        })
    };
    if info.is_entry || info.is_exit || element.sign_extends || !users.iter().all(only_moves_it) {
        return false;
    }
    let value = tx.new_value(other_bank(element).registers());
    users
        .into_iter()
        .for_each(|at| transfer_instead(tx, at, value));
    true
}

fn vector_zeros<'w>(
    window: &'w Window,
    before: usize,
) -> impl DoubleEndedIterator<Item = Value> + 'w {
    window.nodes()[..before]
        .iter()
        .filter_map(|node| match *node.op()? {
            Op::Constant { to, bits: 0, view } if view.bank() == Bank::Vector => Some(to),
            _ => None,
        })
}

fn store_zero_register(tx: &mut Transaction, position: usize) -> bool {
    let store = tx.access_at(position);
    let stores_zero =
        store.is_store && vector_zeros(tx, position).any(|zero| zero == store.data[0]);
    if stores_zero {
        let zero = tx.zero_register();
        transfer_instead(tx, position, zero);
    }
    stores_zero
}

fn store_vector_zero(
    tx: &mut Transaction,
    position: usize,
    earliest: usize,
    setup: Setup,
) -> Result<(), Miss> {
    let stored = tx.access_at(position).data[0];
    if tx.home(stored) != Some(Place::Zero) || !tx.function().features().has_vector_arithmetic {
        return Err(Miss::Mismatch);
    }
    let existing = vector_zeros(tx, position).next_back();
    match (existing, setup) {
        (Some(zero), _) => transfer_instead(tx, position, zero),
        (None, Setup::Forbidden) => return Err(Miss::NeedsZero),
        (None, Setup::Allowed | Setup::BaseAt(_)) => {
            let to = tx.new_value(Bank::Vector.registers());
            transfer_instead(tx, position, to);
            let view = View::whole(Bank::Vector);
            tx.insert(
                earliest,
                Node::computing(Op::Constant { to, bits: 0, view }, tx.step_at(earliest)),
            );
        }
    }
    Ok(())
}
