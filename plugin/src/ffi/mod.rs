//! The FFI edge. It calls the shim, and nothing of the passes.

mod annotations;
pub mod ir;
pub mod ir_pass;
pub mod machine;
pub mod objects;

#[allow(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    clippy::undocumented_unsafe_blocks
)]
pub mod shim {
    include!(concat!(env!("OUT_DIR"), "/shim.rs"));
}

use std::borrow::Cow;

impl From<&str> for shim::DtText {
    fn from(text: &str) -> Self {
        shim::DtText {
            data: text.as_ptr().cast(),
            size: text.len(),
        }
    }
}

impl shim::DtText {
    /// # Safety
    /// The bytes must stay valid for `'a`.
    pub unsafe fn read<'a>(self) -> Cow<'a, str> {
        // SAFETY: the caller vouches for the bytes.
        String::from_utf8_lossy(unsafe { slice(self.data.cast(), self.size) })
    }

    /// For the thousands of names that every compilation reads.
    ///
    /// # Safety
    /// The bytes must be ASCII, and stay valid for `'a`.
    unsafe fn read_ascii<'a>(self) -> &'a str {
        // SAFETY: the caller vouches for the bytes.
        unsafe { str::from_utf8_unchecked(slice(self.data.cast(), self.size)) }
    }
}

/// Like `from_raw_parts`, but C++ may pass null for an empty array.
///
/// # Safety
/// `count` elements at `data` must stay valid for `'a`.
unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller vouches for the elements.
    unsafe { std::slice::from_raw_parts(data, count) }
}
