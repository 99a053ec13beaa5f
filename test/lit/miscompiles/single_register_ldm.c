// A copy of 5 to 7 bytes becomes an `ldm` and an `stm` of one register. Only their 16-bit encodings allow
// that: the wide ones are UNPREDICTABLE. `rename` gave the scratch, or a base, a high register.
// RUN: flags=(--target=arm-linux-gnueabi -mthumb -mcpu=cortex-m4 -mfloat-abi=soft -mno-unaligned-access -Os); \
// RUN:   clang %load "${flags[@]}" -S %s -o - | FileCheck %s; \
// RUN:   clang %load "${flags[@]}" -nostdlib -static -fuse-ld=lld %s -o %t; \
// RUN:   timeout 20 qemu-arm %t
// CHECK-LABEL: tested:
// CHECK-NOT: {{(ldm|stm)\.w.*[{][a-z0-9]+[}]}}
// CHECK-LABEL: _start:
__attribute__((noinline)) void tested(char *to, char *from, volatile unsigned *v) {
  unsigned a = v[0], b = v[1], c = v[2], d = v[3], e = v[4];
  __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 7);
  v[0] = a, v[1] = b, v[2] = c, v[3] = d, v[4] = e;
  v[0] = a, v[1] = b, v[2] = c, v[3] = d, v[4] = e;
}

__attribute__((noinline)) void pause(void) { __asm__ volatile(""); }

__attribute__((noinline)) void across_a_call(char *to, char *from, volatile unsigned *v) {
  unsigned a = v[0], b = v[1], c = v[2];
  pause();
  __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 7);
  v[0] = a, v[1] = b, v[2] = c, v[0] = a, v[1] = b, v[2] = c;
  v[0] = a, v[1] = b, v[2] = c, v[0] = a, v[1] = b, v[2] = c;
}

unsigned to[2], from[2] = {42}, words[5];

void _start(void) {
  tested((char *)to, (char *)from, words);
  across_a_call((char *)to, (char *)from, words);
  register unsigned status __asm__("r0") = to[0] != 42;
  __asm__ volatile("movs r7, #1; svc 0" : : "r"(status));
}
