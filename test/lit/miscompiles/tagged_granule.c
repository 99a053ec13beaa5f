// Under MTE, the bytes between two accesses may have another tag. This pool hands out its middle
// slot, and reads that slot only while it owns it.
// RUN: %cc -march=armv8.5-a+memtag -O2 -static -fuse-ld=lld %s -o %t; qemu-aarch64 -cpu max %t
#include <arm_acle.h>
#include <sys/mman.h>
#include <sys/prctl.h>

__attribute__((noinline)) long f(int owns_middle, long *pool) {
  long a = pool[1] * pool[4];
  if (owns_middle)
    return a / pool[2];
  return a;
}

int main(void) {
  if (prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0, 0, 0))
    return 77;
  long *volatile pool = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_MTE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pool[1] = 6, pool[4] = 7;
  __arm_mte_set_tag((void *)((unsigned long)(pool + 2) | 5ul << 56));
  volatile int owns_middle = 0;
  return f(owns_middle, pool) != 42;
}
