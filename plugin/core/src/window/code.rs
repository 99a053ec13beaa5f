//! What a window is made of.

use crate::machine::{Access, Element, Op, PerRegister, RegSet, View};
use smallvec::SmallVec;

/// What one definition puts in a register, or what a register holds when the window starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub(super) u32);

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

/// A gap, or an instruction that is not understood. At most its registers change.
pub struct Fixed {
    pub step: usize,
    pub effect: Effect,
    pub is_terminator: bool,
    pub mentions: SmallVec<[Mention; 4]>,
    /// The registers in which no value can be carried past it.
    pub clobbers: RegSet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellId(pub(super) u32);

impl CellId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The bytes that one register of an access transfers. A rewrite may give a cell another place or
/// partner, and `Transaction::regroup` cuts the same bytes into other cells.
#[derive(Clone, Copy)]
pub struct Cell {
    pub step: usize,
    /// Which register of that step's instruction it was.
    pub register: u8,
    pub is_store: bool,
    pub element: Element,
    pub address: Address,
    /// What is known of it once the access has run.
    pub align: u32,
    /// How many barriers come before it.
    pub region: u32,
}

#[derive(Clone, Copy)]
pub struct OpNode {
    pub op: Op<Value>,
    /// The step that it was, or whose source line it takes.
    pub step: usize,
    pub cells: PerRegister<CellId>,
    pub(super) history: History,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum History {
    Untouched,
    /// It stands where its step did.
    Edited,
    /// It is new, or in a new place.
    Placed,
}

#[derive(Clone, Copy)]
pub enum Node {
    /// Ask `Window::fixed_at`.
    Fixed {
        index: usize,
        has_moved: bool,
    },
    Op(OpNode),
}

impl Node {
    /// A new operation that is no access.
    pub fn computing(op: Op<Value>, step: usize) -> Node {
        Node::Op(OpNode {
            op,
            step,
            cells: PerRegister::new(),
            history: History::Placed,
        })
    }

    /// A new access, with a cell for each of its registers.
    pub fn accessing(access: Access<Value>, cells: &[CellId], step: usize) -> Node {
        Node::Op(OpNode {
            op: Op::Access(access),
            step,
            cells: cells.iter().copied().collect(),
            history: History::Placed,
        })
    }

    pub fn op(&self) -> Option<&Op<Value>> {
        match self {
            Node::Op(node) => Some(&node.op),
            Node::Fixed { .. } => None,
        }
    }

    pub fn access(&self) -> Option<&Access<Value>> {
        match self.op() {
            Some(Op::Access(access)) => Some(access),
            _ => None,
        }
    }

    pub fn cells(&self) -> &[CellId] {
        match self {
            Node::Op(node) => &node.cells,
            Node::Fixed { .. } => &[],
        }
    }
}
