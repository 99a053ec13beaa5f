// `rename` keeps the callee's address in lr, past a conditional return. LLVM's outliner took lr for
// dead there, and overwrote it with a call.
// RUN: flags=(--target=arm-linux-gnueabihf -mthumb -mcpu=cortex-m4 -Oz -mllvm -verify-machineinstrs); \
// RUN:   for disabled in dilute dedupe,pair-late; do \
// RUN:     clang %load -mllvm -dovetail-disable=$disabled "${flags[@]}" -S %s -o - | FileCheck %s; \
// RUN:     clang %load -mllvm -dovetail-disable=$disabled "${flags[@]}" -static -fuse-ld=lld %s -o %t; \
// RUN:     timeout 20 qemu-arm %t; done
// ONLY-LLVM: 22
// CHECK: popgt
// CHECK: blx lr
typedef void Callee(int, int, int, int);
volatile int calls, words[128];

__attribute__((noinline)) void count(void) { calls++; }
static void callee(int a, int b, int c, int d) { calls += 100; }

#define DEFINE(n) \
  __attribute__((noinline)) void tested##n(volatile int *q) { \
    count(); \
    Callee *call = (Callee *)q[100 + n]; \
    int a = q[n + 8], b = q[n + 9], c = q[n + 10], d = q[n + 11], e = q[n + 12]; \
    q[0] = 1000, q[1] = 2000, q[2] = 3000, q[3] = 4000; \
    if (q[5] > n) return; \
    call(n, 2, 3, 4); \
    q[1] = a, q[2] = b, q[4] = d, q[3] = c, q[5] = e, q[6] = n; \
    count(); \
  }
DEFINE(1) DEFINE(2) DEFINE(3)

int main(void) {
  words[101] = (int)callee;
  tested1(words);
  return calls != 102;
}
