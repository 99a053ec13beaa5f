// Both arms begin with one `ldr`. If-conversion keeps the aligned arm's, with its memory operand, but
// an `ldm` would fault on the other path.
// RUN: clang --target=thumbv7m-none-eabi -mcpu=cortex-m3 %load -mllvm -verify-machineinstrs -Os -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=ldm

typedef unsigned __attribute__((aligned(1))) unaligned;

// CHECK: ldr {{r[0-9]+}}, [{{r[0-9]+}}], #4
unsigned mixed(char *p, int n) {
  unsigned sum = 0;
  for (; n; n--, p += 4) {
    if (sum & 1)
      sum ^= *(unaligned *)p;
    else
      sum += **(char **)p;
  }
  return sum;
}
