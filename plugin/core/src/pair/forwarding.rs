//! The narrow stores of a function. A wider load of their bytes has to wait until they reach the
//! cache, and a store anywhere in the function may feed a load of its next call.

use crate::machine::{Access, Function, Glimpse, Loc, Place};
use std::cell::OnceCell;

/// Registers say nothing from one block to the next, so a store is known by its offset alone, and
/// by whether it goes to the stack. They are those of the code as it was before the first edit.
#[derive(Default)]
pub struct NarrowStores(OnceCell<Vec<(bool, i64)>>);

fn is_stack(base: Place) -> bool {
    matches!(base, Place::Reg(Loc::SP | Loc::FP))
}

impl NarrowStores {
    pub fn survey(&self, function: &Function) -> &[(bool, i64)] {
        self.0.get_or_init(|| {
            let glimpses = function
                .block_ids()
                .flat_map(|block| &function.skim(block).glimpses);
            let mut stores = Vec::new();
            for store in glimpses.filter_map(Glimpse::access) {
                if store.is_store && store.element.size < 8 {
                    let offsets = (store.offset..).step_by(store.element.size.into());
                    stores.extend(
                        store
                            .data()
                            .zip(offsets)
                            .map(|(_, at)| (is_stack(store.base), at)),
                    );
                }
            }
            stores.sort_unstable();
            stores
        })
    }

    /// Whether one may write to the eight bytes at the load's address.
    pub fn may_feed(&self, function: &Function, load: &Access<Place>) -> bool {
        let (stores, is_stack) = (self.survey(function), is_stack(load.base));
        let first = stores.partition_point(|store| *store < (is_stack, load.offset));
        stores
            .get(first)
            .is_some_and(|store| *store < (is_stack, load.offset + 8))
    }
}
