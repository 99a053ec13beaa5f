// With homogeneous epilogues a call restores the saved registers, and before LLVM 22 it does not say so.
// `dedupe` took x19 for the loop's last count after that call, though it was the caller's again.
// RUN: clang %load --target=aarch64-linux-gnu -Oz -fno-asynchronous-unwind-tables -fno-unwind-tables \
// RUN:   -mllvm -homogeneous-prolog-epilog -nostdlib -static -fuse-ld=lld %s -o %t
// RUN: timeout 20 qemu-aarch64 %t
volatile long seen, wanted = 1;
long count;

__attribute__((noinline)) void note(long i, long a, long b) { seen = i + a + b; }

__attribute__((noinline)) void tested(long a, long b) {
  if (!wanted)
    return;
  for (long i = 0; i != 10; i++)
    note(i, a, b);
  if (seen)
    count = 10;
}

void _start(void) {
  tested(1, 2);
  register long status __asm__("x0") = count != 10;
  __asm__ volatile("mov x8, #93; svc 0" : : "r"(status));
}
