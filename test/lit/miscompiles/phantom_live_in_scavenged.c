// `rename` frees lr, but listed it as live before a pseudo-instruction that counts as reading every
// register. Frame layout relies on an unused lr for scratch, and reserves no emergency slot.
// RUN: clang %load --target=thumbv8m.main-none-eabi -mcpu=cortex-m33 -fomit-frame-pointer -O2 -S %s -o /dev/null
int space(int, int) __asm__("llvm.arm.space");

void f(volatile int *p, void *s, int m, int n) {
  volatile int far;
  volatile char big[8192];
  int x = p[20];
  far = n;
  if (n > 3) { p[0] = n; __asm__ volatile(""); }
  space(4, n);
  int a = p[0], b = p[1];
  p[1] = a, p[9] = a, p[17] = a;
  p[2] = b, p[10] = b, p[18] = b;
  p[22] = x, p[1] = m, p[2] = (int)s;
  big[m] = 1;
}
