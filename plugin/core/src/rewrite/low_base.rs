//! Accesses get 16-bit encodings through another base: a low register that holds a nearby address
//! already, or a new one that enough of them share.

use super::common::bases::{readdressed, relatives};
use super::common::writeback::fold_add;
use super::{Rewrite, Search};
use crate::analysis::neighbours::Partners;
use crate::analysis::survey::Survey;
use crate::machine::{Access, Function, Place, Stage};
use crate::window::{
    Address, CellId, Context, Kind, Miss, Node, Spans, Techniques, Transaction, Value, Window,
};
use std::cmp::Reverse;

/// How many addresses are tried as a new base for the accesses of one root.
const ADDRESS_LIMIT: usize = 3;
/// How many accesses of one root are looked at together, and how many other bases each is offered.
const ACCESS_LIMIT: usize = 24;
const BASE_LIMIT: usize = 2;

const LOW_BASE: Kind = Kind {
    name: "low-base",
    remark: "Narrowed",
    message: "gave accesses a base that 16-bit instructions can use",
};

pub struct LowBase;

/// Whether its base or its offset is all that keeps it long.
fn could_be_short(function: &Function, access: &Access<Place>) -> bool {
    let (target, compact) = (function.target, function.target.compact_registers());
    let is_short = target
        .compact_reach(access.shape(), access.base)
        .is_some_and(|reach| {
            (0..=reach).contains(&access.offset)
                && access.offset % i64::from(access.element.size) == 0
        });
    let any_base = compact.lowest().map_or(Place::SP, Place::Reg);
    !is_short
        && access.data[0].is_in(compact)
        && target.compact_reach(access.shape(), any_base).is_some()
}

impl Partners for LowBase {
    fn is_candidate(&self, function: &Function, access: &Access<Place>) -> bool {
        could_be_short(function, access)
    }

    fn are_partners(&self, _: &Function, a: &Access<Place>, b: &Access<Place>) -> bool {
        a.base == b.base
    }
}

impl Rewrite for LowBase {
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final && !function.target.compact_registers().is_empty()
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        survey
            .accesses
            .iter()
            .any(|one| could_be_short(survey.function, one.access))
    }

    fn across_blocks(&self) -> Option<&dyn Partners> {
        Some(self)
    }

    fn run(&self, search: &mut Search) {
        for long in long_accesses(search) {
            use_existing_base(search, long);
        }
        let mut longs = long_accesses(search);
        longs.sort_by_key(|long| long.address.root);
        let families = longs.chunk_by(|a, b| a.address.root == b.address.root);
        for family in families.flat_map(|family| family.chunks(ACCESS_LIMIT)) {
            let mut left = family.to_vec();
            while let Some(choice) = best_choice(search, &left)
                && search.commit(|tx| rebase(tx, &choice)).is_ok()
            {
                let still_long = long_accesses(search);
                left.retain(|long| {
                    !choice.cells.contains(&long.cell)
                        && still_long.iter().any(|other| other.cell == long.cell)
                });
            }
        }
    }
}

/// An access that another base could shorten.
#[derive(Clone, Copy)]
struct Long {
    cell: CellId,
    address: Address,
    size: i64,
    /// The largest offset of its short form.
    reach: i64,
}

impl Long {
    fn is_short_from(&self, base: Address) -> bool {
        let offset = base.distance_to(self.address);
        offset.is_some_and(|offset| (0..=self.reach).contains(&offset) && offset % self.size == 0)
    }
}

/// In the order of the code.
fn long_accesses(window: &Window) -> Vec<Long> {
    let function = window.function();
    let long = |node: &Node| {
        let access = window.access_in_registers(node.access()?);
        let any_base = Place::Reg(function.target.compact_registers().lowest()?);
        let cell = could_be_short(function, &access).then(|| node.cells()[0])?;
        Some(Long {
            cell,
            address: window[cell].address,
            size: access.element.size.into(),
            reach: function.target.compact_reach(access.shape(), any_base)?,
        })
    };
    window.nodes().iter().filter_map(long).collect()
}

fn use_existing_base(search: &mut Search, long: Long) {
    let spans = Spans::default();
    let (position, compact) = (
        search.position_of(long.cell),
        search.function().target.compact_registers(),
    );
    let mut bases = relatives(search, long.address, &spans);
    bases.retain(|(base, _)| {
        search.lives_in(*base, compact)
            && spans.available_from(search, *base) <= position
            && long.is_short_from(search[*base].address)
    });
    bases.into_iter().take(BASE_LIMIT).any(|(base, _)| {
        let edit = |tx: &mut Transaction| {
            let step = tx.step_at(position);
            move_to_base(tx, position, base)?;
            let techniques = tx.settle()?;
            tx.record(step, &LOW_BASE, techniques | Techniques::OTHER_BASE);
            Ok(())
        };
        search.commit(edit).is_ok()
    });
}

fn move_to_base(tx: &mut Transaction, position: usize, base: Value) -> Result<(), Miss> {
    let op = readdressed(tx, position, tx.access_at(position).base, base);
    tx.set_op(position, op.ok_or(Miss::OutOfReach)?);
    Ok(())
}

/// A new base, and the accesses that get it.
struct Choice {
    address: Address,
    cells: Vec<CellId>,
    /// It takes over the old base's register, and with it all that still reads the old base.
    replaces_old: bool,
}

/// The addresses from which most of the accesses are short.
fn promising_addresses(window: &Window, longs: &[Long]) -> Vec<Address> {
    // A copy of a high register is the cheapest base of all, so those come first.
    let old_bases = longs
        .iter()
        .map(|long| window[window.access_at(window.position_of(long.cell)).base].address);
    let words = longs
        .iter()
        .map(|long| long.address.plus(-long.address.offset.rem_euclid(4)));
    let mut addresses = Vec::new();
    for address in old_bases
        .chain(words)
        .chain(longs.iter().map(|long| long.address))
    {
        let served: Vec<_> = longs
            .iter()
            .map(|long| long.is_short_from(address))
            .collect();
        if addresses.iter().all(|(_, other)| *other != served) {
            addresses.push((address, served));
        }
    }
    let count = |served: &[bool]| served.iter().filter(|is_served| **is_served).count();
    addresses.retain(|(_, served)| count(served) > 1);
    addresses.sort_by_key(|(_, served)| Reverse(count(served)));
    addresses
        .into_iter()
        .map(|(address, _)| address)
        .take(ADDRESS_LIMIT)
        .collect()
}

/// A base needs a free register from its first access to its last, so shorter stretches are tried
/// where the whole is too long.
fn best_choice(search: &mut Search, longs: &[Long]) -> Option<Choice> {
    let (mut best, mut fewest_bytes) = (None, search.committed_bytes());
    for address in promising_addresses(search, longs) {
        let served = longs.iter().filter(|long| long.is_short_from(address));
        let served: Vec<_> = served.map(|long| long.cell).collect();
        let mut settles = |cells: &[CellId], replaces_old| {
            let choice = Choice {
                address,
                cells: cells.into(),
                replaces_old,
            };
            let bytes = search.probe(|tx| rebase(tx, &choice).map(|()| tx.bytes()));
            if let Some(bytes) = bytes.ok().filter(|bytes| *bytes < fewest_bytes) {
                (best, fewest_bytes) = (Some(choice), bytes);
            }
            bytes.is_ok()
        };
        (0..served.len() - 1).any(|first| settles(&served[first..], true));
        if settles(&served, false) {
            continue;
        }
        let (mut first, mut last) = (0, 1);
        while last < served.len() {
            match first == last || settles(&served[first..=last], false) {
                true => last += 1,
                false => first += 1,
            }
        }
    }
    best
}

fn rebase(tx: &mut Transaction, choice: &Choice) -> Result<(), Miss> {
    let (target, first) = (tx.function().target, tx.position_of(choice.cells[0]));
    let (old, step) = (tx.access_at(first).base, tx.step_at(first));
    let amount = tx[old]
        .address
        .distance_to(choice.address)
        .filter(|amount| target.add_fits(*amount));
    let (base, add) = tx.new_sum(
        old,
        amount.ok_or(Miss::OutOfReach)?,
        target.compact_registers(),
    );
    for cell in &choice.cells {
        move_to_base(tx, tx.position_of(*cell), base)?;
    }
    if choice.replaces_old {
        let (Some(Place::Reg(register)), false) = (tx.home(old), tx[old].is_exit) else {
            return Err(Miss::Dependence);
        };
        for position in tx
            .readers(old)
            .into_iter()
            .filter(|position| *position > first)
        {
            tx.set_op(
                position,
                readdressed(tx, position, old, base).ok_or(Miss::Dependence)?,
            );
        }
        tx.suggest(base, register)?;
    }
    tx.insert(first, Node::computing(add, step));
    let techniques = tx.settle()?;
    tx.record(step, &LOW_BASE, techniques | Techniques::NEW_BASE);
    // As a pre-index the add costs no instruction, and perhaps no more bytes.
    if choice.replaces_old {
        let fold = |tx: &mut Transaction| fold_add(tx, base, None);
        let _ = if tx.policy().for_size {
            tx.if_smaller(fold)
        } else {
            tx.attempt(fold)
        };
    }
    Ok(())
}
