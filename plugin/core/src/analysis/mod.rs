//! Facts about a function that take work to find. Nothing here changes code or decides anything.

mod aliasing;
pub mod contents;
pub mod forwarding;
mod frame_link;
mod iterations;
pub mod liveness;
pub mod loops;
pub mod merged_arms;
pub mod neighbours;
pub mod pressure;
pub mod readability;
pub mod survey;
pub mod trace;
