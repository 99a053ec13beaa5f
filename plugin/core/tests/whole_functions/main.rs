//! The planners and checkers of `rename` and `dedupe`, on code that LLVM never sees.

// These three also hold what only the pairing tests need.
#[allow(dead_code)]
#[path = "../pairing/assembly.rs"]
mod assembly;
#[allow(dead_code)]
#[path = "../pairing/host.rs"]
mod host;
#[allow(dead_code)]
#[path = "../pairing/interpreter.rs"]
mod interpreter;

mod code;
mod execution;
mod generator;
mod refusals;
mod removals;
mod renamings;
mod steps;
mod trial;
