// An alignment that holds only behind a branch does not let a load be widened above it.
// RUN: for align in -mno-strict-align -mstrict-align; do \
// RUN:   %cc -O2 $align -static -fuse-ld=lld %s -o %t; qemu-aarch64 %t; done
#include <stdint.h>
#include <sys/mman.h>

__attribute__((noinline)) int f(int n, int p[static 3]) {
  int a = p[0] * n;
  if (((uintptr_t)p & 7) == 0)
    return a / ((int *)__builtin_assume_aligned(p, 8))[2];
  return a;
}

int main(void) {
  char *map = mmap(0, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(map + (1 << 16), 1 << 16, PROT_NONE);
  int *volatile p = (int *)(map + (1 << 16)) - 3;
  p[0] = 7;
  return f(6, p) != 42;
}
