// Under -Oz, LLVM writes back the base of an `ldm` if it is killed, even if that is lr and nothing has
// saved it. Stock code pushes lr along with r4. `rename` made the push needless, so the function
// returned 12 bytes late.
// RUN: flags=(--target=arm-linux-gnueabi -mthumb -mcpu=cortex-a7 -mfloat-abi=soft -Oz -fomit-frame-pointer); \
// RUN:   clang %load "${flags[@]}" -nostdlib -static -fuse-ld=lld %s -o %t; \
// RUN:   timeout 20 qemu-arm %t
__attribute__((noinline, used)) unsigned tested(unsigned a) {
  const unsigned *p = __builtin_return_address(0);
  unsigned x = p[0], y = p[2], z = p[1];
  return (x + (z ^ y)) * (y ^ (z | (y - a)));
}

// The call is in A32, so that the return address is aligned. It exits with 1 if it returns late.
__asm__(".text; .arm; .balign 4; .globl _start; .type _start, %function; _start:\n"
        "blx tested\n"
        "mov r0, #0; mov r7, #1; svc 0\n"
        "mov r0, #1; mov r7, #1; svc 0\n"
        ".thumb");
