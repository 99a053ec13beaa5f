//! Questions and edits that rewrites are built from. An edit here may leave the window unsettled, and
//! says so if it settles.

pub mod bases;
pub mod constants;
pub mod early;
pub mod join;
pub mod motion;
pub mod reads;
pub mod unify;
pub mod writeback;
