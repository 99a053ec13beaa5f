//! What `scripts/bench` and `scripts/difftest` share. docs/benchmarking.md gives the method.
#![forbid(unsafe_code)]

pub mod board;
pub mod cache;
pub mod compile;
pub mod corpus;
pub mod elf;
pub mod parallel;
pub mod process;
pub mod report;
pub mod rewrites;
pub mod toolchain;
pub mod workload;
