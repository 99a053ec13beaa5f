//! Neighbouring stores become one wider access, if all write constants or all copy neighbouring
//! bytes. The loads of a copy become one too.

use super::common::bases::is_stack;
use super::common::constants::{Constants, build};
use super::common::join::consult_target;
use super::common::motion::Motion;
use super::{Rewrite, Search};
use crate::analysis::contents::{Content, KnownStore};
use crate::analysis::survey::Survey;
use crate::machine::{Access, Bank, Element, Function, Op, PerRegister};
use crate::window::{Address, CellId, Context, Kind, Miss, Node, Transaction, Value, Window};
use smallvec::SmallVec;

const WIDER_COPY: Kind = Kind {
    name: "wider-copy",
    remark: "Merged",
    message: "copied neighbouring bytes as one block",
};
const WIDER_STORE: Kind = Kind {
    name: "wider-store",
    remark: "Merged",
    message: "stored neighbouring constants as one",
};

/// The most bytes of one access.
const WIDEST: i64 = 32;

pub struct Merge;

/// A store that could be part of a wider one.
#[derive(Clone, Copy)]
struct Piece {
    /// Its first.
    cell: CellId,
    bytes: i64,
    /// Where a copy comes from. `None` for constants.
    source: Option<Address>,
}

type Positions = SmallVec<[usize; 8]>;

impl Rewrite for Merge {
    fn suits(&self, function: &Function) -> bool {
        super::is_final_aarch64(function)
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        let mut stores = survey.accesses.iter().filter(|one| one.access.is_store);
        stores.nth(1).is_some() && {
            let stores = &survey.contents().stores;
            (0..stores.len()).any(|first| may_fill_an_access(&stores[first..]))
        }
    }

    fn run(&self, search: &mut Search) {
        if search.policy().has_tagged_stack || search.spans_blocks() {
            return;
        }
        let pieces = pieces(search);
        let mut rest = &pieces[..];
        while !rest.is_empty() {
            let mut groups = groups(search, rest).into_iter().rev();
            let merged = groups.find(|(count, bytes)| {
                shapes(*bytes).any(|shape| {
                    search
                        .commit(|tx| merge(tx, &rest[..*count], shape))
                        .is_ok()
                })
            });
            rest = &rest[merged.map_or(1, |(count, _)| count)..];
        }
    }
}

/// Whether the first store and some later ones cover as many bytes as one access does.
fn may_fill_an_access(stores: &[KnownStore]) -> bool {
    let first = &stores[0];
    let (root, start) = first.address;
    let is_near = |next: &&KnownStore| {
        (next.region, next.address.0) == (first.region, root) && next.address.1 - start < WIDEST
    };
    // A bit for each number of bytes that the stores so far can cover.
    let mut covered = 1u128 << first.access.bytes();
    stores[1..]
        .iter()
        .take_while(is_near)
        .take(2 * WIDEST as usize)
        .any(|next| {
            let apart = next.address.1 - start;
            let is_alike = match (first.content, next.content) {
                (Content::Loaded(a), Content::Loaded(b)) => (a.0, a.1 + apart) == b,
                (Content::Constant(_), Content::Constant(_)) => true,
                _ => false,
            };
            let (is_next, end) = (
                is_alike && covered >> apart & 1 == 1,
                apart + next.access.bytes(),
            );
            covered |= u128::from(is_next) << end;
            is_next
                && shapes(end).any(|shape| shape.suits(matches!(first.content, Content::Loaded(_))))
        })
}

/// The registers of a merged access.
#[derive(Clone, Copy)]
struct Shape {
    element: Element,
    count: usize,
}

impl Shape {
    /// No constant is built in a vector register.
    fn suits(self, is_copy: bool) -> bool {
        is_copy || self.element.bank() == Bank::General
    }
}

/// Narrow registers first: their loads are less likely to be wider than the store that feeds them.
fn shapes(bytes: i64) -> impl Iterator<Item = Shape> {
    use Bank::{General, Vector};
    let all: &[_] = match bytes {
        2 => &[(General, 2, 1)],
        4 => &[(General, 4, 1)],
        8 => &[(General, 4, 2), (General, 8, 1)],
        16 => &[(General, 8, 2), (Vector, 16, 1)],
        32 => &[(Vector, 16, 2)],
        _ => &[],
    };
    all.iter().map(|&(bank, size, count)| Shape {
        element: Element::in_bank(bank, size),
        count,
    })
}

/// An access without writeback that transfers the bytes of its cells, and no extra ones.
fn plain_access<'w>(window: &Window, node: &'w Node) -> Option<&'w Access<Value>> {
    let access = node.access().filter(|access| access.update.is_none())?;
    let is_exact = |cell: &CellId| window[*cell].element.size == access.element.size;
    node.cells().iter().all(is_exact).then_some(access)
}

/// By region and address.
fn pieces(window: &Window) -> Vec<Piece> {
    let cells = window.original_cells().iter();
    if cells.filter(|cell| cell.is_store).count() < 2 {
        return Vec::new();
    }
    let constants = Constants::of(window);
    let mut loaded_from = vec![None; window.values().count()];
    let mut pieces = Vec::new();
    for node in window.nodes() {
        let Some(access) = plain_access(window, node) else {
            continue;
        };
        if !access.is_store {
            for (data, cell) in access.data.iter().zip(node.cells()) {
                loaded_from[data.index()] = Some(*cell).filter(|_| !window[*data].is_exit);
            }
            continue;
        }
        let origin = |index: usize| {
            let load = &window[loaded_from[access.data[index].index()]?];
            let start = load.address.plus(access.offset - access.offset_of(index));
            (load.element.size == access.element.size).then_some(start)
        };
        let source = origin(0);
        let is_known = match source {
            Some(_) => (1..access.data.len()).all(|index| origin(index) == source),
            None => (access.data.iter()).all(|data| constants.get(window, *data).is_some()),
        };
        let (cell, bytes) = (node.cells()[0], access.bytes());
        pieces.extend(is_known.then_some(Piece {
            cell,
            bytes,
            source,
        }));
    }
    pieces.sort_by_key(|piece| {
        let cell = &window[piece.cell];
        (cell.region, cell.address.root, cell.address.offset)
    });
    pieces
}

/// Each number of pieces from the first on that follow each other, with their bytes.
fn groups(window: &Window, pieces: &[Piece]) -> SmallVec<[(usize, i64); 8]> {
    let (first, mut groups) = (pieces[0], SmallVec::new());
    let (start, mut bytes) = (&window[first.cell], first.bytes);
    for (next, count) in pieces[1..].iter().zip(2..) {
        let cell = &window[next.cell];
        if (cell.region, cell.address) != (start.region, start.address.plus(bytes))
            || next.source != first.source.map(|source| source.plus(bytes))
            || bytes >= WIDEST
        {
            break;
        }
        bytes += next.bytes;
        groups.push((count, bytes));
    }
    groups
}

fn merge(tx: &mut Transaction, pieces: &[Piece], shape: Shape) -> Result<(), Miss> {
    let (function, source) = (tx.function(), pieces[0].source);
    let needs_vectors = shape.element.bank() == Bank::Vector;
    if !shape.suits(source.is_some()) || needs_vectors && !function.features().may_add_vector_code {
        return Err(Miss::Mismatch);
    }
    let mut stores: Positions = pieces
        .iter()
        .map(|piece| tx.position_of(piece.cell))
        .collect();
    stores.sort_unstable();
    let (start, step) = (tx[pieces[0].cell].address, tx.step_at(stores[0]));
    let kind = match source {
        Some(source) => merge_copies(tx, &stores, [source, start], shape).map(|()| &WIDER_COPY),
        None => merge_constants(tx, &stores, start, shape).map(|()| &WIDER_STORE),
    }?;
    let techniques = tx.settle()?;
    tx.record(step, kind, techniques);
    Ok(())
}

fn merge_copies(
    tx: &mut Transaction,
    stores: &[usize],
    [from, to]: [Address; 2],
    shape: Shape,
) -> Result<(), Miss> {
    let copied = data_of(tx, stores);
    let mut loads = Positions::new();
    for value in &copied {
        let users: Positions = tx.users(*value).collect();
        let [load, store] = users[..] else {
            return Err(Miss::NoGain);
        };
        if tx.access_at(store).base == *value
            || !(tx.access_at(load).data.iter()).all(|half| copied.contains(half))
        {
            return Err(Miss::NoGain);
        }
        loads.push(load);
    }
    loads.sort_unstable();
    loads.dedup();
    let places = [gather(tx, &loads)?, gather(tx, stores)?];
    if !tx.policy().for_size && may_stall(tx, &loads, stores, from, shape) {
        return Err(Miss::Forwarding);
    }
    let registers = shape.element.bank().registers();
    let data: PerRegister<_> = (0..shape.count).map(|_| tx.new_value(registers)).collect();
    let load = merged(tx, &loads, places[0], from, shape.element, &data)?;
    let store = merged(tx, stores, places[1], to, shape.element, &data)?;
    substitute(
        tx,
        &[&loads, stores].concat(),
        &[(places[0], load), (places[1], store)],
    );
    Ok(())
}

fn merge_constants(
    tx: &mut Transaction,
    stores: &[usize],
    start: Address,
    shape: Shape,
) -> Result<(), Miss> {
    let (constants, is_big_endian) = (Constants::of(tx), tx.function().outline.is_big_endian);
    // Which byte of a register of this size is at an offset in memory.
    let shift = |offset: usize, size: usize| {
        8 * if is_big_endian {
            size - 1 - offset
        } else {
            offset
        }
    };
    let (size, mut numbers) = (usize::from(shape.element.size), [0; 2]);
    for at in stores {
        for (data, cell) in tx.access_at(*at).data.iter().zip(tx.nodes()[*at].cells()) {
            let bits = u128::from(constants.get(tx, *data).ok_or(Miss::Mismatch)?.bits);
            let first = (tx[*cell].address.offset - start.offset) as usize;
            let own_size = usize::from(tx[*cell].element.size);
            for (offset, at) in (0..own_size).zip(first..) {
                let byte = (bits >> shift(offset, own_size)) as u8;
                numbers[at / size] |= u64::from(byte) << shift(at % size, size);
            }
        }
    }
    let (place, stored) = (gather(tx, stores)?, data_of(tx, stores));
    let (step, length, mut data) = (tx.step_at(place), tx.nodes().len(), PerRegister::new());
    for &bits in &numbers[..shape.count] {
        let made = constants.iter().rfind(|(value, built, at)| {
            (built.bits, built.bank) == (bits, Bank::General)
                && *at < place
                && stored.contains(value)
        });
        let repeated = data.first().copied().filter(|_| bits == numbers[0]);
        let known = repeated
            .or(made.map(|(value, ..)| value))
            .filter(|_| bits != 0);
        data.push(known.unwrap_or_else(|| build(tx, place, step, bits, shape.element.view)));
    }
    let shifted = |at: usize| {
        at + if at < place {
            0
        } else {
            tx.nodes().len() - length
        }
    };
    let (stores, place): (Positions, _) = (
        stores.iter().copied().map(shifted).collect(),
        shifted(place),
    );
    let store = merged(tx, &stores, place, start, shape.element, &data)?;
    substitute(tx, &stores, &[(place, store)]);
    Ok(())
}

fn data_of(window: &Window, positions: &[usize]) -> SmallVec<[Value; 8]> {
    let data = |at: &usize| window.access_at(*at).data;
    positions.iter().flat_map(data).collect()
}

/// The one of some accesses to which all the others can move. Loads go up and stores go down if they
/// can.
fn gather(window: &Window, positions: &[usize]) -> Result<usize, Miss> {
    let (first, last) = (positions[0], positions[positions.len() - 1]);
    let mut motion = Motion::new(window);
    let mut meet_at = |place: usize| {
        let reach = |at: &usize| match *at > place {
            true => motion.hoist(*at, place),
            false => motion.sink(*at, place),
        };
        let outcome = positions.iter().try_for_each(reach);
        outcome.map(|()| place).map_err(|obstacle| obstacle.reason)
    };
    let (best, other) = match window.access_at(first).is_store {
        true => (last, first),
        false => (first, last),
    };
    meet_at(best).or_else(|_| meet_at(other))
}

/// The access that does the work of those at `positions`, for the place of one of them.
fn merged(
    tx: &mut Transaction,
    positions: &[usize],
    place: usize,
    start: Address,
    element: Element,
    data: &[Value],
) -> Result<Node, Miss> {
    let (function, size) = (tx.function(), i64::from(element.size));
    let through_base_of = |at: &usize| {
        let old = tx.access_at(*at);
        let offset = tx[old.base].address.distance_to(start)?;
        let access = Access::new(old.is_store, element, data, old.base, offset);
        function.target.fits(access.shape()).then_some(access)
    };
    let access = [place].iter().chain(positions).find_map(through_base_of);
    let access = access.ok_or(Miss::OutOfReach)?;
    let parts = positions.iter().flat_map(|at| tx.nodes()[*at].cells());
    let parts: SmallVec<[CellId; 8]> = parts.copied().collect();
    let mut cells = PerRegister::new();
    for address in (0..data.len() as i64).map(|index| start.plus(index * size)) {
        let overlaps = |part: &CellId| {
            let apart = tx[*part].address.offset - address.offset;
            apart < size && -apart < tx[*part].element.size.into()
        };
        let own: SmallVec<[CellId; 8]> = parts.iter().copied().filter(overlaps).collect();
        let cell = tx.regroup(&own, address, element);
        if i64::from(tx[cell].align) < size {
            if function.features().needs_alignment {
                return Err(Miss::Misaligned);
            }
            if access.is_store
                && size == 16
                && function.tuning().splits_misaligned_stores
                && !tx.policy().for_size
            {
                return Err(Miss::CpuPolicy);
            }
        }
        cells.push(cell);
    }
    if let [low, high] = cells[..] {
        consult_target(tx, [low, high], &access)?;
    }
    Ok(Node::accessing(access, &cells, tx.step_at(place)))
}

/// Removes the nodes at `positions`, and puts each new one in the place of one of them.
fn substitute(tx: &mut Transaction, positions: &[usize], new: &[(usize, Node)]) {
    let mut positions = Positions::from_slice(positions);
    positions.sort_unstable();
    for position in positions.into_iter().rev() {
        tx.remove(position);
        if let Some((_, node)) = new.iter().find(|(place, _)| *place == position) {
            tx.insert(position, *node);
        }
    }
}

/// Whether the merged load may have to wait for narrower stores that are still in flight. What is on
/// the stack is nearly always fresh, and a loop may feed itself.
fn may_stall(
    window: &Window,
    loads: &[usize],
    stores: &[usize],
    from: Address,
    shape: Shape,
) -> bool {
    let (function, context, size) = (window.function(), window.context(), shape.element.size);
    let bytes = i64::from(size) * shape.count as i64;
    let is_as_it_was = |at: &usize| {
        let load = window.access_at(*at);
        let apart = window[load.base].address.offset + load.offset - from.offset;
        load.element.size == size && apart % i64::from(size) == 0
    };
    if loads.iter().all(is_as_it_was) {
        return false;
    }
    let first = window.access_at(loads[0]);
    let offset = from.offset - window[first.base].address.offset;
    let range = offset..offset + bytes;
    // The copy's own stores get as wide as its load.
    let own = stores.iter().flat_map(|at| window.nodes()[*at].cells());
    let own = own.filter(|cell| {
        let cell = &window[**cell];
        matches!(function.target.decode(window.inst(cell.step)), Some(Op::Access(old))
            if old.element.size < size
                && !old.base.is_in(function.stack_registers)
                && range.contains(&old.offset_of(cell.register.into())))
    });
    let is_stored_here = window.original_cells().iter().any(|cell| {
        let apart = from.distance_to(cell.address);
        cell.is_store
            && cell.step < window.step_at(loads[loads.len() - 1])
            && apart.is_some_and(|apart| (0..bytes).contains(&apart))
    });
    is_stack(window, from)
        || is_stored_here
        || context.stores_narrower_than(function, size, range.clone()) > own.count()
        || may_be_fed_by_its_loop(window, loads)
}

fn may_be_fed_by_its_loop(window: &Window, loads: &[usize]) -> bool {
    let block = window.block_of(window.step_at(loads[0]));
    let Some(effects) = window.context().loop_around(window.function(), block) else {
        return false;
    };
    let mut motion = Motion::new(window);
    let mut cells = loads.iter().flat_map(|at| window.nodes()[*at].cells());
    (effects.single_stores.as_ref())
        .is_none_or(|stores| cells.any(|cell| motion.avoids(*cell, stores).is_err()))
}
