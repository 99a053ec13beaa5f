//! A function as the shim describes it. Planners and the checker share these facts, and
//! nothing else.

mod flow;
mod frame;
mod function;
mod inst;
mod isa;
mod memory;
mod op;
mod reg;
mod skim;
mod touch;

pub use flow::Fork;
pub use frame::{Frame, FrameLink, FrameObject, ObjectFlags};
pub use function::{
    Block, BlockId, BlockOutline, BlockProfile, Cost, DebugUse, Function, Host, Literal,
    LiveSegment, Outline, RegisterUse, Stage, Storage,
};
pub use inst::{Inst, InstFlags, InstId, Operand, RegFlags, RegOperand, SymbolId};
pub use isa::{Isa, Opcode, OpcodeTable};
pub use memory::{Memory, MemoryFlags, MemoryId, Object};
pub use op::{
    Access, AccessShape, Combination, Element, Op, PerRegister, Place, PoolOp, REGISTER_LIMIT,
    Update,
};
pub use reg::{Bank, Loc, LocMap, Reg, RegSet, View};
pub use skim::{Skim, SkimmedInst};
pub use touch::{Move, Touch, Width};
