//! A *window* is a stretch of code whose operands are values, not registers.
//!
//! It is lifted from instructions, changed through a [`Transaction`], and lowered again. An edit may
//! leave the window in any state, and then has to *settle*: dead arithmetic goes, and every value
//! must find a register. This file holds the questions that can be asked of a window.

mod allocation;
mod code;
mod context;
mod cost;
mod lift;
mod lower;
mod outcome;
mod settle;
mod spans;
mod transaction;

pub use code::{Address, Cell, CellId, Effect, Fixed, Node, OpNode, Role, Value, ValueInfo};
pub use context::{Context, Policy};
pub use lower::assemble;
pub use outcome::{Change, Kind, Miss, Techniques};
pub use spans::Spans;
pub use transaction::Transaction;

use crate::analysis::trace::{Gap, Step};
use crate::machine::{Access, BlockId, Function, Inst, Memory, Place, RegSet};
use smallvec::SmallVec;
use std::ops::Index;

/// What a cell that a rewrite has made stands for.
struct Regrouped {
    originals: SmallVec<[CellId; 4]>,
    memory: SmallVec<[Memory; 2]>,
}

pub struct Window<'a> {
    function: &'a Function<'a>,
    context: &'a Context,
    steps: &'a [Step<'a>],
    /// The registers that a value may be moved to here.
    scratch: RegSet,
    are_flags_live_after: bool,
    values: Vec<ValueInfo>,
    /// By value. `None` until a new value settles.
    homes: Vec<Option<Place>>,
    fixed: Vec<Fixed>,
    /// Those of the original code, in its order, and then one for each of `regrouped`.
    cells: Vec<Cell>,
    regrouped: Vec<Regrouped>,
    nodes: Vec<Node>,
    changes: Vec<Change>,
    undo: Vec<transaction::Undo>,
    baseline: cost::Baseline,
    /// As of the last commit.
    committed: cost::Lengths,
}

impl Index<Value> for Window<'_> {
    type Output = ValueInfo;
    fn index(&self, value: Value) -> &ValueInfo {
        &self.values[value.index()]
    }
}

impl Index<CellId> for Window<'_> {
    type Output = Cell;
    fn index(&self, cell: CellId) -> &Cell {
        &self.cells[cell.index()]
    }
}

/// A *position* counts the nodes as they are now. A *step* counts the original code.
impl<'a> Window<'a> {
    pub fn function(&self) -> &'a Function<'a> {
        self.function
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    pub fn policy(&self) -> &'a Policy {
        &self.context.policy
    }

    /// The rewrites that have been made, in order.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn inst(&self, step: usize) -> &'a Inst {
        self.steps[step].inst().expect("the step is no gap")
    }

    pub fn gap(&self, step: usize) -> Option<&'a Gap> {
        match self.steps[step] {
            Step::Gap(gap) => Some(gap),
            Step::Inst { .. } => None,
        }
    }

    pub fn spans_blocks(&self) -> bool {
        self.steps.iter().any(|step| step.inst().is_none())
    }

    pub fn block_of(&self, step: usize) -> BlockId {
        match self.steps[step] {
            Step::Inst { block, .. } => block,
            Step::Gap(gap) => gap.from,
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn fixed_at(&self, position: usize) -> Option<&Fixed> {
        match self.nodes[position] {
            Node::Fixed { index, .. } => Some(&self.fixed[index]),
            Node::Op(_) => None,
        }
    }

    pub fn access_at(&self, position: usize) -> Access<Value> {
        *self.nodes[position]
            .access()
            .expect("the node is an access")
    }

    /// The step that a node was, or whose source line it takes.
    pub fn step_at(&self, position: usize) -> usize {
        match self.nodes[position] {
            Node::Fixed { index, .. } => self.fixed[index].step,
            Node::Op(ref node) => node.step,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.values.len() as u32).map(Value)
    }

    pub fn home(&self, value: Value) -> Option<Place> {
        self.homes[value.index()]
    }

    pub fn lives_in(&self, value: Value, registers: RegSet) -> bool {
        self.home(value).is_some_and(|home| home.is_in(registers))
    }

    /// The registers that a value could be moved to, if they were free.
    pub fn alternatives(&self, value: Value) -> RegSet {
        self[value].allowed & self.scratch
    }

    /// Calls `visit` for each value that a node reads, and then for each that it writes.
    #[inline]
    pub fn visit(&self, node: &Node, mut visit: impl FnMut(Value, Role)) {
        match node {
            Node::Fixed { index, .. } => {
                for mention in &self.fixed[*index].mentions {
                    visit(mention.value, mention.role);
                }
            }
            Node::Op(node) => node.op.visit(|value, is_written| {
                visit(value, if is_written { Role::Write } else { Role::Read })
            }),
        }
    }

    /// The positions that write or read a value.
    pub fn users(&self, wanted: Value) -> impl Iterator<Item = usize> {
        let mentions = move |position: &usize| {
            let mut is_found = false;
            self.visit(&self.nodes[*position], |value, _| {
                is_found |= value == wanted
            });
            is_found
        };
        (0..self.nodes.len()).filter(mentions)
    }

    pub fn readers(&self, value: Value) -> SmallVec<[usize; 8]> {
        self.users(value)
            .skip(usize::from(!self[value].is_entry))
            .collect()
    }

    /// One more than the index of any cell.
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The accesses of the original code, in its order.
    pub fn original_cells(&self) -> &[Cell] {
        &self.cells[..self.cells.len() - self.regrouped.len()]
    }

    pub fn position_of(&self, cell: CellId) -> usize {
        let holds = |node: &Node| node.cells().contains(&cell);
        self.nodes
            .iter()
            .position(holds)
            .expect("the cell is in a node")
    }

    pub fn memory_of(&self, cell: CellId) -> &[Memory] {
        match self.regrouping(cell) {
            Some(regrouped) => &regrouped.memory,
            None => &self.inst(self[cell].step).memory,
        }
    }

    fn regrouping(&self, cell: CellId) -> Option<&Regrouped> {
        let index = cell.index().checked_sub(self.original_cells().len())?;
        Some(&self.regrouped[index])
    }

    /// The cells of the original code whose bytes a cell has.
    fn originals<'c>(&'c self, cell: &'c CellId) -> &'c [CellId] {
        self.regrouping(*cell)
            .map_or(std::slice::from_ref(cell), |regrouped| &regrouped.originals)
    }

    fn add_value(&mut self, home: Option<Place>, allowed: RegSet) -> Value {
        let value = Value(self.values.len() as u32);
        self.values.push(ValueInfo {
            address: Address {
                root: value,
                offset: 0,
            },
            allowed,
            is_entry: false,
            is_exit: false,
            is_constrained: false,
            was_read: false,
            bytes_read_by_fixed: 0,
            companion: None,
        });
        self.homes.push(home);
        value
    }

    fn add_cell(&mut self, cell: Cell) -> CellId {
        self.cells.push(cell);
        CellId(self.cells.len() as u32 - 1)
    }
}
