// On a Cortex-M3, LLVM splits an `ldrd` whose first result is its base, and does not look whether the
// offset fits an `ldr`. `rename` gave the two one register, so -400 was encoded as -144.
// RUN: flags=(--target=arm-linux-gnueabi -mthumb -mcpu=cortex-m3 -mfloat-abi=soft -Os -fomit-frame-pointer); \
// RUN:   clang %load "${flags[@]}" -nostdlib -static -fuse-ld=lld %s -o %t; \
// RUN:   timeout 20 qemu-arm %t
//
// Where the offset fits, the split still reads a volatile object's high word first.
// RUN: clang %load --target=thumbv7m-none-eabi -mcpu=cortex-m3 -Os -fomit-frame-pointer -DINDEX=1 -S %s -o - | FileCheck %s
// CHECK-LABEL: tested:
// CHECK: ldrd
#ifndef INDEX
#define INDEX -50
#endif
typedef unsigned long long u64;
volatile u64 words[64];
volatile unsigned sink;

__attribute__((noinline)) void one(unsigned a) { sink = a; }
__attribute__((noinline)) void two(unsigned a, unsigned b) { sink = a + b; }

__attribute__((noinline)) unsigned tested(volatile u64 *p, unsigned a, unsigned b, unsigned c) {
  a *= c + 1;
  one(b);
  u64 both = p[INDEX];
  unsigned low = both, high = both >> 32;
  one(a);
  one(high);
  two(b, b);
  return (low & (c + 3)) + high;
}

void _start(void) {
  words[10] = 0x500000007;
  register unsigned status __asm__("r0") = tested(words + 60, 1, 2, 4) != 12;
  __asm__ volatile("movs r7, #1; svc 0" : : "r"(status));
}
