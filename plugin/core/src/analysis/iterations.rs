//! Memory operands that speak of another iteration.
//!
//! An operand names an address by one iteration's values. Once its access has moved to another block
//! of a loop, LLVM's scheduler may compare it with those of the next, and take them for one.

use crate::machine::{BlockId, Function, Memory, Object};

impl Function<'_> {
    /// Whether it may mislead after a move into or out of `block`. After tail duplication an
    /// iteration can begin in any block of a loop, and LLVM may not see the loop at all.
    pub fn is_outdated_by_moving(&self, memory: &Memory, block: BlockId) -> bool {
        !matches!(memory.object, Object::SpillSlot(_) | Object::Constant)
            && self.is_on_a_cycle.get_or_init(|| blocks_on_cycles(self))[block.index()]
    }
}

/// By block. Kosaraju's method finds the strongly connected components.
fn blocks_on_cycles(function: &Function) -> Vec<bool> {
    let mut is_on_a_cycle = vec![false; function.outline.blocks.len()];
    let mut component = vec![None; is_on_a_cycle.len()];
    let mut pending = Vec::new();
    for root in function.reverse_postorder() {
        if component[root.index()].is_none() {
            component[root.index()] = Some(root);
            pending.push(root);
        }
        while let Some(block) = pending.pop() {
            for &earlier in function.predecessors(block) {
                if component[earlier.index()].is_none() {
                    component[earlier.index()] = Some(root);
                    pending.push(earlier);
                }
                is_on_a_cycle[block.index()] |= component[earlier.index()] == Some(root);
            }
        }
    }
    is_on_a_cycle
}
