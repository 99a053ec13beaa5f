//! Dovetail's decisions: the planners, the checker and the CPU tables. Nothing here touches LLVM.
#![forbid(unsafe_code)]

pub mod analysis;
pub mod check;
pub mod dedupe;
pub mod dilute;
pub mod ev6;
pub mod machine;
pub mod memcpy;
pub mod pair;
pub mod plan;
pub mod rename;
pub mod rewrite;
pub mod settings;
pub mod slots;
pub mod target;
pub mod window;

/// What every setting and pass name starts with.
const PREFIX: &str = "dovetail-";
