#![no_std]

#[repr(C)]
pub struct Decoder([u64; 300], u64, u64, u64, u64);

/// The fields are beyond the reach of `stp`, so stock LLVM stores them one by one.
#[no_mangle]
pub extern "C" fn reset(decoder: &mut Decoder, a: u64, b: u64, c: u64, d: u64) {
    decoder.1 = a;
    decoder.2 = b;
    decoder.3 = c;
    decoder.4 = d;
}
