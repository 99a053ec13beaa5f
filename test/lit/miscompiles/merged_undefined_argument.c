// Both arms end in one call, and one leaves an argument undefined. If-conversion keeps that arm's call,
// with its `implicit undef $r2`, but the other path passes `x` there.
// RUN: clang --target=thumbv7m-none-eabi %load -mllvm -verify-machineinstrs -Os -S %s -o - \
// RUN:   | FileCheck %s

struct option { int tag, value; };
int take(unsigned char *, struct option);

#define PASS_ON                                 \
  if (c) return take(p, (struct option){1, x}); \
  struct option none;                           \
  none.tag = 0;                                 \
  return take(p + 1, none)

// CHECK-LABEL: new_base:
// CHECK-NOT:   r2
// CHECK:       b take
int new_base(unsigned char *p, int c, int x) {
  p[200] = c, p[202] = c, p[204] = c, p[206] = c;
  PASS_ON;
}

// CHECK-LABEL: walked_base:
// CHECK-NOT:   {{r2!|ldr r2}}
// CHECK:       b take
int walked_base(unsigned char *p, int c, int x) {
  int *q = (int *)x;
  ((int *)p)[1] = q[0] + q[1] * q[2];
  PASS_ON;
}

// CHECK-LABEL: forwarded:
// CHECK:       {{movs r2, #0|mov r2, r3}}
// CHECK:       b take
int forwarded(unsigned char *p, int c, int x, int y) {
  if (y == 0) {
    p[1] = x = 0;
    __asm__ volatile("");
  }
  PASS_ON;
}
