//! `libdovetail.so`: connects the planners of `dovetail-core` to the LLVM that loads it.
#![deny(unsafe_code)]

mod anchor;
mod carried;
#[allow(unsafe_code)]
mod entry;
#[allow(unsafe_code)]
mod ffi;
mod guard;
mod memcpy;
mod opt_out;
mod passes;
mod settings;
mod tally;
