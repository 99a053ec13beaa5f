//! A stretch of code over values, and the transactions that change it.

use super::report::{Means, Miss, Rewrite, RewriteKind};
use super::rules::Rules;
use super::trace::{Gap, Step};
use crate::machine::{Access, BlockId, Element, Function, Inst, Op, Place, RegSet, View};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// What one definition puts in a register, or what a register holds when the window starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An address as a distance from a value that is not itself a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub root: Value,
    pub offset: i64,
}

impl Address {
    pub fn plus(self, bytes: i64) -> Address {
        Address {
            offset: self.offset + bytes,
            ..self
        }
    }

    pub fn distance_to(self, other: Address) -> Option<i64> {
        (self.root == other.root).then(|| other.offset - self.offset)
    }
}

#[derive(Clone, Copy)]
pub struct ValueInfo {
    pub address: Address,
    /// The registers that it may move to. Empty if it is pinned to its home.
    pub allowed: RegSet,
    pub is_entry: bool,
    pub is_exit: bool,
    /// Some operand needs it in this very register, whatever a later pass might like.
    pub is_constrained: bool,
    /// A definition that nothing reads is there on purpose, so it stays.
    pub was_read: bool,
    /// The most that an instruction which cannot be rebuilt reads of it. `u8::MAX` for all of it.
    pub bytes_read_by_fixed: u8,
    /// The wider view that its definition also names.
    pub companion: Option<View>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    /// Written before the instruction's inputs are read.
    EarlyWrite,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub value: Value,
    pub role: Role,
    /// The operand to change if the value moves.
    pub operand: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    /// As its memory operands say.
    Memory,
    PureCall,
    Barrier,
    Gap,
}

/// A gap, or an instruction that stays where it is.
pub struct Fixed {
    pub step: usize,
    pub effect: Effect,
    pub is_terminator: bool,
    pub mentions: SmallVec<[Mention; 4]>,
    /// The registers in which no value can be carried past it.
    pub clobbers: RegSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellId(pub u32);

/// One register's worth of an access in the original code. Rewrites regroup cells, but never
/// add or drop one.
#[derive(Clone, Copy)]
pub struct Cell {
    pub step: usize,
    pub half: u8,
    pub is_store: bool,
    pub element: Element,
    pub address: Address,
    /// How many barriers come before it.
    pub region: u32,
}

#[derive(Clone, Copy)]
pub struct OpNode {
    pub op: Op<Value>,
    /// The step that it was, or whose source line it takes.
    pub step: usize,
    pub is_in_place: bool,
    pub cells: [Option<CellId>; 2],
}

#[derive(Clone, Copy)]
pub enum Node {
    Fixed(usize),
    Op(OpNode),
}

impl Node {
    pub fn built(op: Op<Value>, step: usize) -> Node {
        Node::Op(OpNode {
            op,
            step,
            is_in_place: false,
            cells: [None; 2],
        })
    }

    pub fn op(&self) -> Option<&Op<Value>> {
        match self {
            Node::Op(node) => Some(&node.op),
            Node::Fixed(_) => None,
        }
    }

    pub fn access(&self) -> Option<&Access<Value>> {
        match self.op() {
            Some(Op::Access(access)) => Some(access),
            _ => None,
        }
    }

    pub fn cells(&self) -> [Option<CellId>; 2] {
        match self {
            Node::Op(node) => node.cells,
            Node::Fixed(_) => [None; 2],
        }
    }
}

/// All that a rewrite can change.
#[derive(Clone, Default)]
pub struct Code {
    pub nodes: Vec<Node>,
    /// By value. `None` until a new value settles.
    pub homes: Vec<Option<Place>>,
}

pub struct Window<'a> {
    pub function: &'a Function<'a>,
    pub rules: &'a Rules,
    pub steps: &'a [Step<'a>],
    pub scratch: RegSet,
    pub values: Vec<ValueInfo>,
    pub fixed: Vec<Fixed>,
    pub cells: Vec<Cell>,
    pub code: Code,
    pub log: Vec<Rewrite>,
    /// What `lengths` gave before the first rewrite.
    pub first_lengths: SmallVec<[usize; 4]>,
    /// By cell: why it last failed to pair with the one above it.
    pub misses: Vec<Option<Miss>>,
}

impl Index<Value> for Window<'_> {
    type Output = ValueInfo;
    fn index(&self, value: Value) -> &ValueInfo {
        &self.values[value.index()]
    }
}

impl IndexMut<Value> for Window<'_> {
    fn index_mut(&mut self, value: Value) -> &mut ValueInfo {
        &mut self.values[value.index()]
    }
}

impl Index<CellId> for Window<'_> {
    type Output = Cell;
    fn index(&self, cell: CellId) -> &Cell {
        &self.cells[cell.0 as usize]
    }
}

impl<'a> Window<'a> {
    pub fn new_value(&mut self, home: Option<Place>, allowed: RegSet) -> Value {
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
            was_read: home.is_none(),
            bytes_read_by_fixed: 0,
            companion: None,
        });
        self.code.homes.push(home);
        value
    }

    pub fn home(&self, value: Value) -> Option<Place> {
        self.code.homes[value.index()]
    }

    pub fn inst(&self, step: usize) -> &'a Inst {
        self.steps[step].inst().expect("the step is no gap")
    }

    pub fn block_of(&self, step: usize) -> BlockId {
        match self.steps[step] {
            Step::Inst { block, .. } => block,
            Step::Gap(gap) => gap.from,
        }
    }

    pub fn gap(&self, step: usize) -> Option<&'a Gap> {
        match self.steps[step] {
            Step::Gap(gap) => Some(gap),
            Step::Inst { .. } => None,
        }
    }

    pub fn position_of(&self, cell: CellId) -> usize {
        let holds = |node: &Node| node.cells().contains(&Some(cell));
        self.code
            .nodes
            .iter()
            .position(holds)
            .expect("every cell is in a node")
    }

    pub fn op_node(&mut self, position: usize) -> &mut OpNode {
        match &mut self.code.nodes[position] {
            Node::Op(node) => node,
            Node::Fixed(_) => unreachable!("a fixed instruction cannot be rebuilt"),
        }
    }

    pub fn access_at(&self, position: usize) -> Access<Value> {
        *self.code.nodes[position]
            .access()
            .expect("the node is an access")
    }

    pub fn set_access(&mut self, position: usize, access: Access<Value>) {
        self.op_node(position).op = Op::Access(access);
    }

    /// Calls `visit` for each value that a node reads, and then for each that it writes.
    pub fn visit(&self, node: &Node, mut visit: impl FnMut(Value, Role)) {
        match node {
            Node::Fixed(index) => self.fixed[*index]
                .mentions
                .iter()
                .for_each(|mention| visit(mention.value, mention.role)),
            Node::Op(node) => node.op.visit(|value, is_written| {
                visit(value, if is_written { Role::Write } else { Role::Read })
            }),
        }
    }

    pub fn mentions(&self, node: &Node, wanted: Value) -> bool {
        let mut is_found = false;
        self.visit(node, |value, _| is_found |= value == wanted);
        is_found
    }

    pub fn record(&mut self, step: usize, kind: RewriteKind, means: Means) {
        self.log.push(Rewrite {
            at: self.inst(step).id,
            kind,
            means,
        });
    }

    /// Makes a change, and takes all of it back if it fails.
    pub fn tentatively<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, Miss>,
    ) -> Result<T, Miss> {
        let (code, logged) = (self.code.clone(), self.log.len());
        let result = change(self);
        if result.is_err() {
            self.values.truncate(code.homes.len());
            self.log.truncate(logged);
            self.code = code;
        }
        result
    }

    /// Makes a change if it shortens the code and is then approved. Unless size is all that counts,
    /// no path out of a trace may get longer.
    pub fn if_shorter(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<(), Miss>,
        approve: impl FnOnce() -> Result<(), Miss>,
    ) -> Result<(), Miss> {
        let before = self.lengths();
        self.tentatively(|window| {
            change(window)?;
            let after = window.lengths();
            let spares_exits =
                window.rules.for_size || after.iter().zip(&before).all(|(new, old)| new <= old);
            if after.last() < before.last()
                && spares_exits
                && !window.invites_duplication(&before, &after)
            {
                approve()
            } else {
                Err(Miss::NoGain)
            }
        })
    }

    /// Whether a block that joins paths and parts them again gets so short that block placement will
    /// copy it into its predecessors, which costs more than the rewrite saves.
    fn invites_duplication(&self, before: &[usize], after: &[usize]) -> bool {
        let function = self.function;
        let ends = (0..self.steps.len()).filter(|step| self.gap(*step).is_some());
        let blocks = ends
            .chain([self.steps.len() - 1])
            .map(|step| self.block_of(step));
        !self.rules.for_size
            && blocks.enumerate().any(|(index, block)| {
                let own = |lengths: &[usize]| {
                    lengths[index] - index.checked_sub(1).map_or(0, |earlier| lengths[earlier])
                };
                let length =
                    |lengths| function.skim(block).length + own(lengths) - own(&self.first_lengths);
                function.successors(block).len() > 1
                    && (length(after)..length(before))
                        .contains(&function.host.tail_duplication_limit())
                    && function.predecessors(block).len() > 1
            })
    }

    /// The instructions up to each gap, and up to the end.
    pub fn lengths(&self) -> SmallVec<[usize; 4]> {
        let mut lengths = SmallVec::new();
        let mut length = 0;
        for node in &self.code.nodes {
            match node {
                Node::Fixed(index) if self.fixed[*index].effect == Effect::Gap => {
                    lengths.push(length)
                }
                Node::Op(OpNode {
                    op: Op::Relabel { .. },
                    ..
                }) => {}
                _ => length += 1,
            }
        }
        lengths.push(length);
        lengths
    }
}
