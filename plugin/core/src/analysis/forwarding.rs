//! The narrow stores of a function. A wider load of their bytes has to wait until they reach the
//! cache, and a store anywhere in the function may feed a load of its next call.

use crate::machine::{Access, Function, Place};
use std::cell::OnceCell;
use std::ops::Range;

/// Registers say nothing from one block to the next, so a store is known by its offset alone, and
/// by whether it goes to the stack. They are those of the code as it was before the first edit.
#[derive(Default)]
pub struct NarrowStores(OnceCell<Vec<(bool, i64, u8)>>);

impl NarrowStores {
    pub fn collect(&self, function: &Function) -> &[(bool, i64, u8)] {
        self.0.get_or_init(|| {
            let accesses = function
                .block_ids()
                .flat_map(|block| function.skim(block).accesses());
            let mut stores = Vec::new();
            for store in accesses.filter(|access| access.is_store && access.element.size < 16) {
                let is_stack = store.base.is_in(function.stack_registers);
                stores.extend(
                    (0..store.data.len())
                        .map(|index| (is_stack, store.offset_of(index), store.element.size)),
                );
            }
            stores.sort_unstable();
            stores
        })
    }

    /// Whether one may write to the eight bytes at the load's address.
    pub fn may_feed(&self, function: &Function, load: &Access<Place>) -> bool {
        let is_stack = load.base.is_in(function.stack_registers);
        self.count(function, is_stack, 8, load.offset..load.offset + 8) > 0
    }

    /// How many start at one of these offsets and are narrower than `size`.
    pub fn count(
        &self,
        function: &Function,
        is_stack: bool,
        size: u8,
        offsets: Range<i64>,
    ) -> usize {
        let stores = self.collect(function);
        let rank = |offset, size| stores.partition_point(|store| *store < (is_stack, offset, size));
        offsets
            .map(|offset| rank(offset, size) - rank(offset, 0))
            .sum()
    }
}
