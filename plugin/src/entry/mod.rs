//! What the shim calls. With `ffi`, which calls the shim, this is all of the `unsafe` code.

mod ir;
mod loading;
mod machine;
