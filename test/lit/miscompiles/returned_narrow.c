// GlobalISel says that a call keeps all of x0 if its first argument is `returned`, even a narrow one.
// The callee gives back only the low half, and `dedupe` took x0 for the whole address afterwards.
// RUN: %cc -O2 -fglobal-isel -Wno-global-isel -fPIE -static-pie -fuse-ld=lld %s -o %t
// RUN: timeout 20 qemu-aarch64 %t
#include <stdint.h>

volatile unsigned seen, length = 16;
char buffer[16];

__attribute__((noinline)) void note(unsigned tag) { seen = tag; }

__attribute__((noinline)) unsigned traced(unsigned tag) {
  note(tag + 1);
  return tag;
}

__attribute__((noinline)) void clear(volatile char *bytes) { bytes[0] = 0; }

int main(void) {
  traced((unsigned)(uintptr_t)buffer);
  // Two blocks further on, LLVM computes the address anew.
  if (seen == 1)
    length = 1;
  if (length == 16)
    clear(buffer);
  return 0;
}
