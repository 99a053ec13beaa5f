#![no_std]
#![no_main]

use stations::{summarise, Station};

#[no_mangle]
extern "C" fn _start(text: &&str) -> i32 {
    let mut table = [Station::default(); 64];
    let first = summarise(text, &mut table).and_then(<[_]>::first);
    first.map_or(0, |station| station.highest - station.lowest)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
