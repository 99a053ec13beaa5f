//! The addresses that a block uses, from its skim. A rewrite's screen reads it, so that most blocks
//! are never described.

use super::contents::Contents;
use super::neighbours::reach;
use crate::machine::{Access, Bank, BlockId, Function, Loc, Op, Place, SkimmedInst};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::OnceCell;

/// What an address is reckoned from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Entry(Loc),
    /// What the skimmed instruction with this index loads.
    Loaded(usize),
    Object(u64),
}

pub type Address = (Root, i64);

#[derive(Clone, Copy)]
pub struct SurveyedAccess<'a> {
    pub access: &'a Access<Place>,
    pub address: Address,
    /// How many barriers come before it.
    pub region: u32,
    /// An add or a move made its base.
    pub has_computed_base: bool,
}

/// Writes that the skim leaves out only relate more addresses.
pub struct Survey<'a> {
    pub function: &'a Function<'a>,
    pub block: BlockId,
    /// In the order of the code. One with a known object comes twice, once under each root.
    pub accesses: SmallVec<[SurveyedAccess<'a>; 16]>,
    /// The address before and after each add to a register that is not reserved, sorted.
    pub stepped: SmallVec<[Address; 8]>,
    pub has_sign_extension: bool,
    pub constant_count: u32,
    /// It is in a vector register, takes several instructions, or is beyond an add's immediate.
    pub has_costly_constant: bool,
    /// By register: its address, and whether an add or a move made it.
    addresses: FxHashMap<Loc, (Address, bool)>,
    has_run: OnceCell<bool>,
    contents: OnceCell<Contents<'a>>,
}

impl<'a> Survey<'a> {
    pub fn of(function: &'a Function, block: BlockId) -> Self {
        let mut survey = Survey {
            function,
            block,
            accesses: SmallVec::new(),
            stepped: SmallVec::new(),
            has_sign_extension: false,
            addresses: FxHashMap::default(),
            has_run: OnceCell::new(),
            constant_count: 0,
            has_costly_constant: false,
            contents: OnceCell::new(),
        };
        let mut region = 0;
        for (index, inst) in function.skim(block).insts.iter().enumerate() {
            let SkimmedInst::Op { op, object } = inst else {
                region += 1;
                continue;
            };
            match *op {
                Op::Access(ref access) => survey.note_access(access, *object, index, region),
                Op::Add { to, from, amount } => {
                    if let Some((root, after)) = survey.note_sum(to, from, amount)
                        && !from.is_in(function.outline.reserved)
                    {
                        survey
                            .stepped
                            .extend([(root, after - amount), (root, after)]);
                    }
                }
                Op::Copy { to, from, view } if view == function.address_view => {
                    survey.note_sum(to, from, 0);
                }
                Op::Constant { bits, view, .. } => {
                    survey.constant_count += 1;
                    survey.has_costly_constant |= view.bank() == Bank::Vector
                        || !function.target.add_fits((bits as i32).into());
                }
                Op::Insert { .. } | Op::Combine { .. } => survey.has_costly_constant = true,
                Op::SignExtend { .. } => survey.has_sign_extension = true,
                _ => {}
            }
        }
        survey.stepped.sort_unstable();
        survey
    }

    pub fn contents(&self) -> &Contents<'a> {
        self.contents.get_or_init(|| Contents::of(self))
    }

    fn address_in(&self, place: Place) -> Option<(Address, bool)> {
        let Place::Reg(loc) = place else { return None };
        let known = self.addresses.get(&loc).copied();
        Some(known.unwrap_or(((Root::Entry(loc), 0), false)))
    }

    fn set(&mut self, place: Place, address: Address, is_computed: bool) {
        if let Place::Reg(loc) = place {
            self.addresses.insert(loc, (address, is_computed));
        }
    }

    fn note_sum(&mut self, to: Place, from: Place, amount: i64) -> Option<Address> {
        let ((root, offset), _) = self.address_in(from)?;
        self.set(to, (root, offset + amount), true);
        Some((root, offset + amount))
    }

    fn note_access(
        &mut self,
        access: &'a Access<Place>,
        object: Option<(u64, i64)>,
        index: usize,
        region: u32,
    ) {
        let Some(((root, offset), has_computed_base)) = self.address_in(access.base) else {
            return;
        };
        let by_object = object.map(|(object, offset)| (Root::Object(object), offset));
        for address in by_object
            .into_iter()
            .chain([(root, offset + access.offset)])
        {
            self.accesses.push(SurveyedAccess {
                access,
                address,
                region,
                has_computed_base,
            });
        }
        if let Some(update) = access.update {
            self.set(update.to, (root, offset + update.by), false);
        }
        if !access.is_store
            && Some(access.element.size) == self.function.address_view.bytes()
            && access.element.view == self.function.address_view
        {
            for data in access.data {
                self.set(data, (Root::Loaded(index), 0), false);
            }
        }
    }

    /// Whether two singles are neighbours, or have only pairs between them. The skim does not tell
    /// how far the frame pointer is from SP, so any access through the one may lie beside the other's.
    pub fn has_run(&self) -> bool {
        *self
            .has_run
            .get_or_init(|| self.mixes_stack_registers() || self.has_run_of(|_, _| true))
    }

    fn mixes_stack_registers(&self) -> bool {
        let stack = self.function.stack_registers;
        let mut regions = self.accesses.chunk_by(|a, b| a.region == b.region);
        regions.any(|region| {
            let mut bases = [None; 2];
            region.iter().any(|one| match one.address.0 {
                Root::Entry(base) if stack.contains(base) => {
                    *bases[usize::from(one.access.is_store)].get_or_insert(base) != base
                }
                _ => false,
            })
        })
    }

    /// Whether two singles that `are_wanted` are neighbours, or have only pairs between them.
    pub fn has_run_of(
        &self,
        are_wanted: impl Fn(&SurveyedAccess, &SurveyedAccess) -> bool,
    ) -> bool {
        let pairable = self
            .accesses
            .iter()
            .filter(|one| one.access.element.has_pairs());
        let mut pairable: SmallVec<[_; 16]> = pairable.collect();
        let group = |one: &SurveyedAccess| (one.region, one.access.is_store, one.address.0);
        pairable.sort_unstable_by_key(|one| (group(one), one.address.1));
        let mut run_end = i64::MIN;
        let touch = |low: &&SurveyedAccess, high: &&SurveyedAccess| {
            run_end = run_end.max(
                low.address
                    .1
                    .saturating_add(reach(self.function, low.access)),
            );
            let is_in_run = group(low) == group(high) && high.address.1 <= run_end;
            if !is_in_run {
                run_end = i64::MIN;
            }
            is_in_run
        };
        pairable.chunk_by(touch).any(|run| {
            let singles = run.iter().filter(|one| one.access.is_single());
            (singles.clone().zip(singles.skip(1)))
                .any(|(low, high)| low.address != high.address && are_wanted(low, high))
        })
    }
}
