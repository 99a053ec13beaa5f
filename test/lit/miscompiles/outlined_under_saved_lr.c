// `rename` puts a value in lr within a block that returns. LLVM's outliner looked for lr only at the
// start of that block. It outlined `add r7, sp, #4`, and then pushed lr around the call.
// Every version must run it right, but only LLVM 22 is known to give it that shape.
// RUN: flags=(--target=arm-linux-gnueabihf -mthumb -mcpu=cortex-m4 -Oz -fomit-frame-pointer -mllvm -verify-machineinstrs); \
// RUN:   for disabled in dilute dedupe,pair-late; do \
// RUN:     [ %llvm -ne 22 ] || clang %load -mllvm -dovetail-disable=$disabled "${flags[@]}" -S %s -o - | FileCheck %s; \
// RUN:     clang %load -mllvm -dovetail-disable=$disabled "${flags[@]}" -static -fuse-ld=lld %s -o %t; \
// RUN:     timeout 20 qemu-arm %t; done
// CHECK: ldr.w lr, [
volatile int words[140];
int *volatile seen;

__attribute__((noinline)) void see(int *local) { seen = local; }

#define DEFINE(n) \
  __attribute__((noinline)) void tested##n(volatile int *q) { \
    int local[40]; \
    if (q[7]) see(local); \
    int c = q[n + 12], d = q[n + 9], b = q[n + 8], far = q[n + 100], e = q[n + 11], a = q[n + 10]; \
    q[n + 120] = q[n + 110]; \
    q[0] = (int)&local[4], q[1] = (int)&local[5], q[2] = (int)&local[6]; \
    q[3] = (int)&local[7], q[4] = (int)&local[8], q[5] = (int)&local[9]; \
    q[n + 130] = far, q[n + 11] = e, q[n + 9] = d, q[n + 10] = a, q[n + 8] = b, q[n + 12] = c; \
  }
DEFINE(1) DEFINE(2) DEFINE(3) DEFINE(4)

int main(void) {
  words[7] = 1;
  tested1(words);
  return words[0] != (int)seen + 16;
}
