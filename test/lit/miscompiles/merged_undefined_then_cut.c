// If-conversion keeps the call with `implicit undef $r2`, though the other arm passes `x` there. Tail merging
// then joins it with a third call: the mark goes, and `$r2 = IMPLICIT_DEF` stands where `x` is still needed.
// RUN: clang --target=thumbv7m-none-eabi %load -mllvm -verify-machineinstrs -Os -S %s -o - \
// RUN:   | FileCheck %s

struct option { int tag, value; };
int take(unsigned char *, struct option);

// CHECK-LABEL: forwarded:
// CHECK:       {{movs r2, #0|mov r2, r3}}
int forwarded(unsigned char *p, int c, int x, int y) {
  if (y == 7) {
    for (; *p; p++) __asm__ volatile("");
    return take(p, (struct option){c, x});
  }
  if (__builtin_expect(y == 0, 1)) {
    p[1] = x = 0;
    __asm__ volatile("");
  }
  if (c) return take(p, (struct option){1, x});
  struct option none;
  none.tag = 0;
  return take(p + 1, none);
}
