//! The pairing planner and the checker, on code that LLVM never sees.

mod assembly;
mod byte_ranges;
mod facts;
mod frames_and_pools;
mod host;
mod interpreter;
mod mutations;
mod properties;
