// `address-reuse` gives a word load the base of the store before it. At -O3 LLVM's second load/store
// optimiser then makes it a move that does not name the X register, and copy propagation drops that move.
// RUN: clang %load --target=aarch64-linux-gnu -O3 -nostdlib -static -fuse-ld=lld %s -o %t; \
// RUN:   timeout 20 qemu-aarch64 %t
typedef unsigned long u64;
volatile unsigned sink;

__attribute__((noinline)) u64 second(unsigned a, u64 b) { sink = a; return b; }

__attribute__((noinline)) u64 tested(int c, u64 v, unsigned *p, unsigned *q) {
  unsigned *r, a;
  if (c)
    a = v, p[2] = v, r = p + 5;
  else
    a = 3, q[7] = c, q[9] = 5, r = q;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return second(a, r[-3]);
}

unsigned words[32];

void _start(void) {
  register u64 status __asm__("x0") = tested(1, 0x500000007, words, words + 8) != 7;
  __asm__ volatile("mov x8, #93; svc 0" : : "r"(status));
}
