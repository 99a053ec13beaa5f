// `msr nzcv` does not say that it writes the flags, and `dedupe` kept a comparison's result across it.
// RUN: %cc -O2 -static -fuse-ld=lld %s -o %t
// RUN: timeout 20 qemu-aarch64 %t

__attribute__((noinline)) long choose(long a, long b, volatile long *p) {
  *p = a < b;
  __builtin_arm_wsr64("nzcv", *p);
  if (*p) {
    *p = 0;
    return a > b ? 3 : a;
  }
  return 0;
}

volatile long one = 1, two = 2, word;

int main(void) { return choose(one, two, &word) != 1; }
