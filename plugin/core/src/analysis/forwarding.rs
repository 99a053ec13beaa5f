//! The narrow stores of a function. A wider load of their bytes has to wait until they reach the
//! cache, and a store anywhere in the function may feed a load of its next call.

use crate::machine::{Access, Function, Place};
use std::cell::OnceCell;

/// Registers say nothing from one block to the next, so a store is known by its offset alone, and
/// by whether it goes to the stack. They are those of the code as it was before the first edit.
#[derive(Default)]
pub struct NarrowStores(OnceCell<Vec<(bool, i64)>>);

impl NarrowStores {
    pub fn collect(&self, function: &Function) -> &[(bool, i64)] {
        self.0.get_or_init(|| {
            let accesses = function
                .block_ids()
                .flat_map(|block| function.skim(block).accesses());
            let mut stores = Vec::new();
            for store in accesses.filter(|access| access.is_store && access.element.size < 8) {
                let is_stack = store.base.is_in(function.stack_registers);
                stores
                    .extend((0..store.data.len()).map(|index| (is_stack, store.offset_of(index))));
            }
            stores.sort_unstable();
            stores
        })
    }

    /// Whether one may write to the eight bytes at the load's address.
    pub fn may_feed(&self, function: &Function, load: &Access<Place>) -> bool {
        let (stores, is_stack) = (
            self.collect(function),
            load.base.is_in(function.stack_registers),
        );
        let first = stores.partition_point(|store| *store < (is_stack, load.offset));
        stores
            .get(first)
            .is_some_and(|store| *store < (is_stack, load.offset + 8))
    }
}
