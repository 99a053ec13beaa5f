#![no_std]
#![no_main]
#![cfg_attr(wants_nightly, feature(never_type))]
#![allow(unexpected_cfgs)]

#[repr(C)]
pub struct Decoder([u64; 300], u64, u64, u64, u64);

/// The fields are beyond the reach of `stp`, so stock LLVM stores them one by one.
#[macros::unchanged]
#[no_mangle]
pub extern "C" fn _start(decoder: &mut Decoder, a: u64, b: u64, c: u64, d: u64) {
    decoder.1 = a;
    decoder.2 = b;
    decoder.3 = c;
    decoder.4 = d;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
