// GlobalISel merges neighbouring stores of constants, and keeps the type of one of them for the whole.
// `pair-late` took the store for no writer of the other field, and hoisted a load of that above it.
// RUN: clang %load --target=aarch64-linux-gnu -Os -fglobal-isel -Wno-global-isel -fno-slp-vectorize \
// RUN:   -nostdlib -static -fuse-ld=lld %s -o %t
// RUN: timeout 20 qemu-aarch64 %t
struct Words {
  int a, b, c;
} words;

__attribute__((noinline)) int tested(struct Words *s, struct Words *t, int writes) {
  int c = t->c;
  if (writes) {
    s->a = 1;
    s->b = 2;
  }
  return c * t->b + writes;
}

void _start(void) {
  words.c = 1;
  register long status __asm__("x0") = tested(&words, &words, 1) != 3;
  __asm__ volatile("mov x8, #93; svc 0" : : "r"(status));
}
