//! What a block's registers hold, as far as its skim tells: constants, and what has been loaded.
//! Writes that the skim leaves out only make more seem known.

use super::survey::{Address, Survey};
use crate::machine::{Access, Bank, LocMap, Op, Place, SkimmedInst};
use smallvec::SmallVec;

/// A constant, and how many instructions it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Built {
    pub bits: u64,
    pub length: u8,
    pub bank: Bank,
}

impl Built {
    pub const ZERO: Built = Built {
        bits: 0,
        length: 0,
        bank: Bank::General,
    };

    /// What an operation makes, if it is a step in building a constant.
    pub fn by<R: Copy + Default>(op: &Op<R>, known: impl Fn(R) -> Option<Built>) -> Option<Built> {
        let next = |from: Built, bits| Built {
            bits,
            length: from.length.saturating_add(1),
            ..from
        };
        match *op {
            Op::Constant { bits, view, .. } => Some(Built {
                bits,
                length: 1,
                bank: view.bank(),
            }),
            Op::Insert {
                from,
                view,
                byte,
                bits,
                ..
            } => {
                let (from, shift) = (known(from)?, 8 * byte);
                let bits = from.bits & !(0xffff << shift) | u64::from(bits) << shift;
                Some(next(from, bits & view.mask()))
            }
            Op::Combine {
                left,
                right,
                how,
                view,
                ..
            } if how.builds_constants() => {
                let (left, right) = (known(left)?, known(right)?);
                Some(next(left, how.apply(left.bits, right.bits) & view.mask()))
            }
            _ => None,
        }
    }

    pub fn has_equal_halves(self) -> bool {
        self.bits >> 32 == self.bits & 0xffff_ffff
    }
}

#[derive(Clone, Copy)]
pub enum Content {
    Unknown,
    Constant(Built),
    Loaded(Address),
}

/// A store of registers about which something is known.
pub struct KnownStore<'a> {
    pub access: &'a Access<Place>,
    pub address: Address,
    pub region: u32,
    /// Of its first register.
    pub content: Content,
}

#[derive(Default)]
pub struct Contents<'a> {
    /// By region and address.
    pub stores: SmallVec<[KnownStore<'a>; 8]>,
    /// Those in general registers, in the order in which they are finished.
    pub constants: SmallVec<[Built; 8]>,
}

impl<'a> Contents<'a> {
    pub fn of(survey: &Survey<'a>) -> Self {
        let (mut contents, mut held) = (Contents::default(), LocMap::<Content>::default());
        let mut accesses = survey.accesses.iter();
        for inst in &survey.function.skim(survey.block).insts {
            let SkimmedInst::Op { op, .. } = inst else {
                continue;
            };
            let content_of = |place| match place {
                Place::Reg(loc) => held.get(loc).unwrap_or(Content::Unknown),
                _ => Content::Constant(Built::ZERO),
            };
            if let Op::Access(access) = op {
                let Some(one) = accesses.next() else { break };
                let (root, offset) = one.address;
                if !access.is_store {
                    for (data, index) in access.data.iter().zip(0..) {
                        if let Place::Reg(loc) = *data {
                            let offset = offset + index * i64::from(access.element.size);
                            held.insert(loc, Content::Loaded((root, offset)));
                        }
                    }
                } else if !access
                    .data
                    .iter()
                    .any(|data| matches!(content_of(*data), Content::Unknown))
                {
                    contents.stores.push(KnownStore {
                        access: one.access,
                        address: one.address,
                        region: one.region,
                        content: content_of(access.data[0]),
                    });
                }
            } else if let Some(Place::Reg(to)) = op.result() {
                let constant = |place| match content_of(place) {
                    Content::Constant(built) => Some(built),
                    _ => None,
                };
                let built = Built::by(op, constant);
                if let Some(built) = built.filter(|built| built.bank == Bank::General) {
                    let unfinished = constant(Place::Reg(to)).filter(|_| built.length > 1);
                    let mut earlier = contents.constants.iter();
                    if let Some(index) =
                        unfinished.and_then(|old| earlier.rposition(|one| *one == old))
                    {
                        contents.constants.remove(index);
                    }
                    contents.constants.push(built);
                }
                held.insert(to, built.map_or(Content::Unknown, Content::Constant));
            }
        }
        contents
            .stores
            .sort_unstable_by_key(|store| (store.region, store.address));
        contents
    }
}
