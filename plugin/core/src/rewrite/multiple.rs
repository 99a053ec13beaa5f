//! A run of words goes through `ldm` or `stm`, whose 16-bit forms walk their base along the run.
//!
//! A list wants its registers in rising order, so a run is cut into groups for which renaming can
//! bring that about. A group of one saves nothing, but takes the base on to the next.

use super::common::bases::readdressed;
use super::common::join::split;
use super::common::motion::Motion;
use super::{Rewrite, Search};
use crate::analysis::survey::Survey;
use crate::machine::{
    Access, Function, Loc, PerRegister, Place, REGISTER_LIMIT, RegSet, Stage, Update,
};
use crate::window::{
    CellId, Context, Kind, Miss, Node, Spans, Techniques, Transaction, Value, Window,
};
use std::cell::LazyCell;

/// The most groups of one walk.
const GROUP_LIMIT: usize = 4;
/// How many choices of registers are tried for a group.
const ORDER_LIMIT: usize = 3;
/// A shorter run cannot repay a base of its own.
const NEW_BASE_WORDS: usize = 3;
/// The size of the shortest list.
const LIST_BYTES: u32 = 2;

const MULTIPLE: Kind = Kind {
    name: "multiple",
    remark: "Paired",
    message: "made a load or store multiple",
};

pub struct Multiple;

/// Whether its registers could be in a list.
fn is_of_words<R: Copy + Default>(function: &Function, access: &Access<R>) -> bool {
    let list = Access {
        is_list: true,
        offset: 0,
        update: None,
        ..*access
    }
    .with_data(&[R::default(); 2]);
    !access.is_list && function.target.fits(list.shape())
}

impl Rewrite for Multiple {
    /// A list takes a cycle more than single accesses that follow each other.
    fn suits(&self, function: &Function) -> bool {
        function.stage == Stage::Final
            && function.outline.is_size_optimised
            && !function.target.compact_registers().is_empty()
    }

    fn screen(&self, _: &Context, survey: &Survey) -> bool {
        let mut words = survey
            .accesses
            .iter()
            .filter(|one| is_of_words(survey.function, one.access));
        words
            .clone()
            .any(|one| !one.access.is_single() || one.access.update.is_some())
            || words.nth(1).is_some() && survey.has_run()
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn run(&self, search: &mut Search) {
        for position in (0..search.nodes().len()).rev() {
            if let Some(list) = post_indexed_as_list(search, position) {
                let _ = search.commit(|tx| {
                    tx.set_access(position, list);
                    let (step, techniques) = (tx.step_at(position), tx.settle()?);
                    tx.record(step, &MULTIPLE, techniques);
                    Ok(())
                });
            }
        }
        for run in runs(search) {
            let mut rest = &run[..];
            while rest.len() > 1 {
                rest = &rest[walk_if_shorter(search, rest).max(1)..];
            }
        }
    }
}

fn is_aligned(window: &Window, access: &Access<Value>, cell: CellId) -> bool {
    let list = Access {
        is_list: true,
        ..*access
    };
    window[cell].align >= window.function().target.required_alignment(list.shape())
}

fn post_indexed_as_list(window: &Window, position: usize) -> Option<Access<Value>> {
    let node = window.nodes().get(position)?;
    let access = node
        .access()
        .filter(|access| access.update.is_some() && !access.is_list)?;
    let list = Access {
        is_list: true,
        ..*access
    };
    (window.function().target.fits(list.shape()) && is_aligned(window, access, node.cells()[0]))
        .then_some(list)
}

/// Words of one direction at rising addresses without a hole, and with no barrier among them.
fn runs(window: &Window) -> Vec<Vec<CellId>> {
    let mut words = Vec::new();
    for node in window.nodes() {
        if let Some(access) = node
            .access()
            .filter(|access| access.update.is_none() && is_of_words(window.function(), access))
        {
            words.extend(
                node.cells()
                    .iter()
                    .copied()
                    .filter(|cell| is_aligned(window, access, *cell)),
            );
        }
    }
    let key = |cell: &CellId| {
        let cell = &window[*cell];
        (
            (cell.region, cell.is_store, cell.address.root),
            cell.address.offset,
        )
    };
    words.sort_by_key(key);
    words.dedup_by_key(|cell| key(cell));
    let follows = |low: &CellId, high: &CellId| {
        key(high)
            == (
                key(low).0,
                key(low).1 + i64::from(window[*low].element.size),
            )
    };
    words
        .chunk_by(follows)
        .filter(|run| run.len() > 1)
        .map(Vec::from)
        .collect()
}

/// Makes the best walk from the first of these words, and returns how many of them it took.
fn walk_if_shorter(search: &mut Search, run: &[CellId]) -> usize {
    let access = search.access_at(search.position_of(run[0]));
    let starts_at_base = search[access.base].address == search[run[0]].address;
    let (mut best, mut fewest_bytes) = (None, search.committed_bytes());
    let share = |cell: &CellId| {
        let position = search.position_of(*cell);
        search.size_at(position, false) / search.access_at(position).data.len() as u32
    };
    let within_reach = run.iter().take(GROUP_LIMIT * REGISTER_LIMIT);
    let shares: Vec<_> = within_reach.map(share).collect();
    // What one more list would save, if it took all the words that are left.
    let hope = |taken: usize| {
        shares[taken..]
            .iter()
            .sum::<u32>()
            .saturating_sub(LIST_BYTES)
    };
    let is_possible = [starts_at_base, run.len() >= NEW_BASE_WORDS];
    for has_new_base in [false, true] {
        if !is_possible[usize::from(has_new_base)] {
            continue;
        }
        let mut note = |groups, words, bytes| {
            if bytes < fewest_bytes {
                (best, fewest_bytes) = (Some((has_new_base, groups, words)), bytes);
            }
            bytes < fewest_bytes + hope(words)
        };
        let _ = search.probe(|tx| walk(tx, run, has_new_base, GROUP_LIMIT, &mut note));
    }
    let Some((has_new_base, groups, words)) = best else {
        return 0;
    };
    let outcome = search.commit(|tx| walk(tx, run, has_new_base, groups, &mut |_, _, _| true));
    outcome.map_or(0, |()| words)
}

/// Makes up to `limit` groups, each as long as it can be. After each, `note` is given how many groups
/// and words there are so far, and the bytes of the window, and says whether to go on.
fn walk(
    tx: &mut Transaction,
    run: &[CellId],
    has_new_base: bool,
    limit: usize,
    note: &mut dyn FnMut(usize, usize, u32) -> bool,
) -> Result<(), Miss> {
    let own = tx.access_at(tx.position_of(run[0])).base;
    let mut pointer = if has_new_base {
        Pointer::NewFrom(own)
    } else {
        Pointer::At(own)
    };
    let (mut taken, mut techniques) = (0, Techniques::empty());
    for groups in 1..=limit {
        let lengths = (1..=REGISTER_LIMIT.min(run.len() - taken)).rev();
        let mut forms = lengths.flat_map(|length| [(length, true), (length, false)]);
        let made = forms.find_map(|(length, walks_on)| {
            let group = &run[taken..taken + length];
            Some((
                length,
                tx.attempt(|tx| make_list(tx, group, pointer, walks_on))
                    .ok()?,
            ))
        });
        let Some((length, (next, used))) = made else {
            break;
        };
        (taken, techniques) = (taken + length, techniques | used);
        let goes_on = note(groups, taken, tx.bytes());
        let Some(next) = next.filter(|_| goes_on) else {
            break;
        };
        pointer = Pointer::At(next);
    }
    tx.record(tx[run[0]].step, &MULTIPLE, techniques);
    if taken > 0 {
        Ok(())
    } else {
        Err(Miss::NoRegister)
    }
}

/// Where a group gets the address of its first word.
#[derive(Clone, Copy)]
enum Pointer {
    At(Value),
    NewFrom(Value),
}

/// Settles. With `walks_on` the list writes back, and its new base is returned.
fn make_list(
    tx: &mut Transaction,
    group: &[CellId],
    pointer: Pointer,
    walks_on: bool,
) -> Result<(Option<Value>, Techniques), Miss> {
    let (Pointer::At(source) | Pointer::NewFrom(source)) = pointer;
    let (target, compact) = (
        tx.function().target,
        tx.function().target.compact_registers(),
    );
    let can_walk = matches!(pointer, Pointer::NewFrom(_))
        || !tx[source].is_exit && tx.lives_in(source, compact);
    if if walks_on {
        !can_walk
    } else {
        group.len() == 1
    } {
        return Err(Miss::NoGain);
    }
    let data: PerRegister<_> = group.iter().map(|cell| value_of(tx, *cell)).collect();
    let among = if walks_on { compact } else { RegSet::ALL };
    let orders = rising_registers(tx, &data, source, among);
    if orders.is_empty() {
        return Err(Miss::NoRegister);
    }

    let mut place = gather(tx, group, source)?;
    let (first, step) = (tx.access_at(place), tx.step_at(place));
    group.iter().for_each(|_| _ = tx.remove(place));
    let (mut base, mut techniques) = (source, Techniques::empty());
    if let Pointer::NewFrom(from) = pointer {
        let amount = tx[from]
            .address
            .distance_to(tx[group[0]].address)
            .filter(|amount| target.add_fits(*amount));
        let (sum, add) = tx.new_sum(from, amount.ok_or(Miss::OutOfReach)?, compact);
        if let Some(Place::Reg(register)) = tx.home(from) {
            // It is cheapest in the register of the old base, should that be free.
            let _ = tx.suggest(sum, register);
        }
        tx.insert(place, Node::computing(add, step));
        (base, place, techniques) = (sum, place + 1, Techniques::NEW_BASE);
    }
    let mut list = Access {
        is_list: true,
        ..Access::new(first.is_store, first.element, &data, base, 0)
    };
    let next = walks_on.then(|| tx.new_sum(base, list.bytes(), compact).0);
    list.update = next.map(|to| Update {
        to,
        by: list.bytes(),
    });
    tx.insert(place, Node::accessing(list, group, step));
    if let Some(next) = next {
        for position in tx
            .readers(base)
            .into_iter()
            .filter(|position| *position > place)
        {
            tx.set_op(
                position,
                readdressed(tx, position, base, next).ok_or(Miss::Dependence)?,
            );
        }
    }

    let settle_in = |order: &PerRegister<Loc>| {
        let is_renamed = data
            .iter()
            .zip(order)
            .any(|(value, register)| tx.home(*value) != Some(Place::Reg(*register)));
        let settled = tx.attempt(|tx| {
            data.iter()
                .zip(order)
                .try_for_each(|(value, register)| tx.pin(*value, *register))?;
            tx.settle()
        });
        settled.ok().map(|used| {
            if is_renamed {
                used | Techniques::RENAMING
            } else {
                used
            }
        })
    };
    let used = orders.iter().find_map(settle_in).ok_or(Miss::NoRegister)?;
    Ok((next, techniques | used))
}

fn value_of(window: &Window, cell: CellId) -> Value {
    let node = &window.nodes()[window.position_of(cell)];
    let index = node.cells().iter().position(|other| *other == cell);
    node.access().expect("it has cells").data[index.expect("it has this one")]
}

/// Makes singles of the cells and brings them together where `source` is available: loads as early as
/// they are, and stores as late. Returns the position of the first.
fn gather(tx: &mut Transaction, cells: &[CellId], source: Value) -> Result<usize, Miss> {
    for cell in cells {
        let position = tx.position_of(*cell);
        let access = tx.access_at(position);
        let fits = |index| {
            tx.function().target.fits(
                Access {
                    offset: access.offset_of(index),
                    ..access.with_data(&[source])
                }
                .shape(),
            )
        };
        if !access.is_single() {
            (0..access.data.len())
                .all(fits)
                .then_some(())
                .ok_or(Miss::OutOfReach)?;
            split(tx, position);
        }
    }
    let positions = |window: &Window| {
        cells
            .iter()
            .map(|cell| window.position_of(*cell))
            .collect::<PerRegister<_>>()
    };
    let available = Spans::default().available_from(tx, source);
    let (earliest, latest) = (
        positions(tx).into_iter().min(),
        positions(tx).into_iter().max(),
    );
    let wanted = if tx[cells[0]].is_store {
        latest.map(|at| at + 1)
    } else {
        earliest
    };
    // The gathered ones stand at `start..end`.
    let mut start = wanted.unwrap_or(0).max(available);
    let mut end = start;
    for cell in cells {
        let position = tx.position_of(*cell);
        let mut motion = Motion::new(tx);
        let is_above = position < start;
        let mut crossed = if is_above {
            position + 1..start
        } else {
            end..position
        };
        crossed
            .try_for_each(|over| motion.cross(position, over))
            .map_err(|obstacle| obstacle.reason)?;
        let node = tx.remove(position);
        (start, end) = if is_above {
            (start - 1, end)
        } else {
            (start, end + 1)
        };
        tx.insert(end - 1, node);
    }
    Ok(start)
}

/// Rising registers for the values, those choices first that rename fewest.
fn rising_registers(
    window: &Window,
    values: &[Value],
    base: Value,
    among: RegSet,
) -> Vec<PerRegister<Loc>> {
    let spans = LazyCell::new(|| window.spans());
    let ignored: Vec<_> = values.iter().copied().chain([base]).collect();
    let mut orders = vec![(0, PerRegister::<Loc>::new())];
    for (index, &value) in values.iter().enumerate() {
        let (Some(Place::Reg(home)), false) =
            (window.home(value), values[..index].contains(&value))
        else {
            return Vec::new();
        };
        // A value that moves to a high register makes its other instructions long.
        let mut others = window.alternatives(value) & window.function().target.compact_registers();
        if !others.is_empty() && !orders.is_empty() {
            others -= window.closed_to(value, &spans, &ignored);
        }
        let choices = (others | RegSet::of(home)) & among;
        let extend = |(renamed, order): (u32, PerRegister<Loc>)| {
            let higher =
                choices.filter(move |register| order.last().is_none_or(|last| last < register));
            higher.map(move |register| {
                (
                    renamed + u32::from(register != home),
                    order.into_iter().chain([register]).collect(),
                )
            })
        };
        orders = orders.into_iter().flat_map(extend).collect();
    }
    orders.sort_by_key(|(renamed, _)| *renamed);
    orders
        .into_iter()
        .map(|(_, order)| order)
        .take(ORDER_LIMIT)
        .collect()
}
