// An unknown pseudo-instruction counts as reading every register. `rename` put such registers on
// live-in lists though nothing had written them, and if-conversion then added reads of them.
// RUN: for call in 'secure(s)' '__builtin_longjmp(s, 1)'; do \
// RUN:   clang %load --target=thumbv8m.main-none-eabi -mcpu=cortex-m33 -mcmse -fomit-frame-pointer -O2 \
// RUN:     -mllvm -verify-machineinstrs "-DLEAVE=$call" -S %s -o /dev/null; done
typedef void __attribute__((cmse_nonsecure_call)) Callee(void);
#define secure(s) ((Callee *)s)()

void f(volatile int *p, void *s, int m, int n) {
  if (n > 3) p[0] = p[1];
  if (m) { LEAVE; return; }
  int a = p[0], b = p[1], c = p[2];
  p[1] = a, p[9] = a, p[17] = a;
  p[2] = b, p[10] = b, p[18] = b;
  p[3] = c, p[11] = c, p[19] = c;
  p[0] = n, p[1] = m, p[2] = (int)s;
}
