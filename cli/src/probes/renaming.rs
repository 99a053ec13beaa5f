#![no_std]

/// Stock LLVM keeps values in r12 and lr here, which only 32-bit instructions reach.
#[no_mangle]
pub fn mix(sum: &mut [u32; 999], a: &[u32; 999], b: &[u32; 999], mut carry: u32) {
    for ((sum, x), y) in sum.iter_mut().zip(a).zip(b) {
        *sum = (x ^ y).wrapping_add(carry);
        carry = (x & y) >> 1;
    }
}
