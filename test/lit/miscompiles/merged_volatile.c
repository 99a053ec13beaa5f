// Both arms begin with one `ldr`. If-conversion keeps the one that is not volatile, which then looks
// like a repetition of the first read.
// RUN: clang --target=thumbv7m-none-eabi -mcpu=cortex-m3 %load -mllvm -verify-machineinstrs -Os -S %s -o - \
// RUN:   | FileCheck %s

// CHECK:      ldr{{.*}}lsl #2]
// CHECK-NEXT: ldr{{.*}}lsl #2]
// CHECK:      ite
unsigned reread(char *p, unsigned i, int is_device) {
  unsigned first = *(unsigned *)(p + 4 * i), address = (unsigned)p + 4 * i, second;
  if (is_device)
    second = *(volatile unsigned *)address + first;
  else
    second = *(unsigned *)address ^ first;
  return second * first;
}
