//! Choosing base registers: one that is there, one that comes later, or a new one.

use crate::machine::{Access, Bank, Op, Place, Stage};
use crate::window::{Address, CellId, Spans, Techniques, Transaction, Value, Window};
use smallvec::SmallVec;

/// How many of the registers that hold a nearby address are tried for one pair.
const BASE_LIMIT: usize = 4;

/// Whether a pair may bring an instruction of its own, which later pairs can share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setup {
    Forbidden,
    Allowed,
    /// A new base, so many bytes above the pair, or as near there as one add gets.
    BaseAt(i64),
}

#[derive(Clone, Copy)]
enum Definition {
    Existing(Value),
    /// An add at this position moves up to the pair.
    Hoisted {
        position: usize,
        to: Value,
        from: Value,
        amount: i64,
    },
    New {
        from: Value,
        amount: i64,
    },
}

pub struct Base {
    definition: Definition,
    /// The pair's offset from it.
    pub offset: i64,
    pub available_from: usize,
    pub techniques: Techniques,
}

impl Base {
    /// The base that an access of the pair already has.
    pub fn own(value: Value, offset: i64) -> Base {
        Base {
            definition: Definition::Existing(value),
            offset,
            available_from: 0,
            techniques: Techniques::empty(),
        }
    }

    pub fn hoisted_from(&self) -> Option<usize> {
        match self.definition {
            Definition::Hoisted { position, .. } => Some(position),
            _ => None,
        }
    }

    /// Its value, and the operation to put before the pair if it needs one.
    pub fn provide(&self, tx: &mut Transaction) -> (Value, Option<Op<Value>>) {
        match self.definition {
            Definition::Existing(value) => (value, None),
            Definition::Hoisted {
                to, from, amount, ..
            } => (to, Some(Op::Add { to, from, amount })),
            Definition::New { from, amount } => {
                let (to, add) = tx.new_sum(from, amount, Bank::General.registers());
                (to, Some(add))
            }
        }
    }
}

/// The bases to try for a pair that stands behind `last_place` at the latest, best first.
pub fn bases_for(
    window: &Window,
    pair: Access<Value>,
    cells: [CellId; 2],
    last_place: usize,
    setup: Setup,
) -> SmallVec<[Base; 4]> {
    let (function, spans) = (window.function(), Spans::default());
    let target = function.target;
    let fits = |offset| target.fits(Access { offset, ..pair }.shape());
    let available_from = |value: Value| spans.available_from(window, value);
    let base = |definition, needs: Value, offset, techniques| Base {
        definition,
        offset,
        available_from: available_from(needs),
        techniques,
    };
    let existing =
        |value, offset, techniques| base(Definition::Existing(value), value, offset, techniques);

    let (address, high) = (
        window[cells[0]].address,
        window.access_at(window.position_of(cells[1])),
    );
    let own = [
        (pair.base, pair.offset),
        (high.base, high.offset - i64::from(pair.element.size)),
    ];
    let (distinct, techniques) = match pair.base == high.base {
        true => (1, Techniques::empty()),
        false if address.root == window[cells[1]].address.root => (2, Techniques::OTHER_BASE),
        false => (2, Techniques::OBJECT_BASE),
    };
    let in_reach = own[..distinct].iter().filter(|(_, offset)| fits(*offset));
    let mut bases: SmallVec<[Base; 4]> = in_reach
        .map(|(value, offset)| existing(*value, *offset, techniques))
        .collect();
    bases.sort_by_key(|base| base.available_from);
    if function.stage != Stage::Final || is_tagged_stack(window, address) {
        return bases;
    }

    let mut others = relatives(window, address, &spans);
    others.retain(|(_, offset)| fits(*offset));
    let is_in_time = |value: Value| available_from(value) <= last_place + 1;
    let earlier = others
        .iter()
        .filter(|(value, _)| is_in_time(*value) && ![pair.base, high.base].contains(value));
    bases.extend(
        earlier
            .take(BASE_LIMIT)
            .map(|(value, offset)| existing(*value, *offset, Techniques::OTHER_BASE)),
    );

    // Any other base is made from one that is live here anyway.
    for &(to, offset) in others
        .iter()
        .filter(|(value, _)| !is_in_time(*value))
        .take(BASE_LIMIT)
    {
        let position = available_from(to) - 1;
        let is_movable = matches!(window.nodes()[position].op(), Some(Op::Add { .. }));
        let source = own
            .iter()
            .find(|(from, own)| *from != to && target.add_fits(own - offset));
        if let Some(&(from, own)) = source.filter(|_| is_movable) {
            let hoisted = Definition::Hoisted {
                position,
                to,
                from,
                amount: own - offset,
            };
            bases.push(base(hoisted, from, offset, Techniques::OTHER_BASE));
        }
    }
    if setup != Setup::Forbidden && bases.is_empty() {
        let new = |(from, own): (Value, i64)| {
            // A round address also suits the pairs of other sizes that may want to share it.
            let round = [
                own - address.offset.rem_euclid(16),
                own,
                own & !0xfff,
                (own | 0xfff) + 1,
            ];
            let amounts = match setup {
                Setup::BaseAt(above) => {
                    let wanted = own + above;
                    [wanted, wanted & !0xfff, (wanted | 0xfff) + 1, wanted]
                }
                _ => round,
            };
            let amount = amounts
                .into_iter()
                .find(|amount| target.add_fits(*amount) && fits(own - amount))?;
            Some(base(
                Definition::New { from, amount },
                from,
                own - amount,
                Techniques::NEW_BASE,
            ))
        };
        let mut sources = own
            .into_iter()
            .filter(|(from, _)| !new_base_costs_time(window, *from, cells[0]));
        bases.extend(sources.find_map(new));
    }
    bases
}

pub fn is_stack(window: &Window, address: Address) -> bool {
    window.lives_in(address.root, window.function().stack_registers)
}

pub fn is_tagged_stack(window: &Window, address: Address) -> bool {
    window.policy().has_tagged_stack && is_stack(window, address)
}

/// In a loop that changes the old base, the add lengthens every iteration's way to memory.
fn new_base_costs_time(window: &Window, from: Value, cell: CellId) -> bool {
    let function = window.function();
    let is_changed_in_loop = || match window.home(from) {
        // No loop walks through memory with SP or FP, and asking would describe all of it.
        Some(Place::Reg(base)) if !function.outline.reserved.contains(base) => (window.context())
            .loop_around(function, window.block_of(window[cell].step))
            .is_some_and(|effects| effects.writes.contains(base)),
        _ => false,
    };
    !window.policy().for_size && (function.tuning().stalls_on_new_base || is_changed_in_loop())
}

/// The values from which `address` is a known distance, each with that distance. Those that stay in
/// their register longest come first.
pub fn relatives(window: &Window, address: Address, spans: &Spans) -> SmallVec<[(Value, i64); 8]> {
    let related = |value: Value| Some((value, window[value].address.distance_to(address)?));
    let existing = window
        .values()
        .filter_map(related)
        .filter(|(value, _)| spans.exists(window, *value));
    let mut found: SmallVec<[_; 8]> = existing.collect();
    found.sort_by_key(|(value, _)| std::cmp::Reverse(spans.of(window, *value).needed_until()));
    found
}

/// The node at `position` with `new` in place of its base `old`, if that can be encoded.
pub fn readdressed(window: &Window, position: usize, old: Value, new: Value) -> Option<Op<Value>> {
    let function = window.function();
    let shift = window[new].address.distance_to(window[old].address)?;
    let add = |to, amount| {
        function.target.add_fits(amount).then_some(Op::Add {
            to,
            from: new,
            amount,
        })
    };
    match *window.nodes()[position].op()? {
        Op::Access(access)
            if access.base == old && access.update.is_none() && !access.data.contains(&old) =>
        {
            let moved = Access {
                base: new,
                offset: access.offset + shift,
                ..access
            };
            function
                .target
                .fits(moved.shape())
                .then_some(Op::Access(moved))
        }
        Op::Add { to, amount, .. } => add(to, amount + shift),
        Op::Copy { to, view, .. } if view == function.address_view => match shift {
            0 if window.home(new) != Some(Place::SP) => Some(Op::Copy {
                to,
                from: new,
                view,
            }),
            _ => add(to, shift),
        },
        _ => None,
    }
}
