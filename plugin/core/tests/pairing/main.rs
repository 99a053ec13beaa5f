//! The pairing planner and the checker, on code that LLVM never sees.

mod arithmetic;
mod assembly;
mod byte_ranges;
mod facts;
mod frames_and_pools;
mod host;
mod idioms;
mod interpreter;
mod mutations;
mod properties;
