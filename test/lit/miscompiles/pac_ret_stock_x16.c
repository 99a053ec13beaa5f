// With pac-ret+pc, stock LLVM keeps a value in x16 here, and is right only as long as its scheduler
// leaves the epilogue below the last use. One more pair moved the epilogue up.
// Stock LLVM 19 and 20 get it wrong themselves.
// ONLY-LLVM: 21, 22, 23
// RUN: %cc -O3 -fomit-frame-pointer -mbranch-protection=pac-ret+leaf+b-key+pc+bti -static -fuse-ld=lld %s -o %t
// RUN: qemu-aarch64 %t
#define FORMULA \
  (((((p[7] + v) ^ (p[8] ^ v)) + (p[6] * (v | 1))) + ((p[4] + v) ^ (p[10] ^ v))) + \
   ((p[3] ^ v) ^ ((p[5] + v) + ((p[11] - v) + (p[9] ^ v)))))

__attribute__((noinline)) unsigned tested(unsigned *p, unsigned v) { return FORMULA; }
__attribute__((noinline, optnone)) unsigned reference(unsigned *p, unsigned v) { return FORMULA; }

unsigned table[12] = {11, 12, 13, 14, 15, 16, 170, 18, 19, 20, 21, 22};
int main(void) { return tested(table, 5) != reference(table, 5); }
