// Tail duplication leaves `dispatch` one predecessor, so a chain of blocks runs into the next iteration.
// Its load was paired into `divide`, still naming `p + 8`, and the scheduler lifted the pair above the
// store to `p + 40`, which is the same word.
// RUN: for level in -O2 -O3 -Os; do %cc $level -static -fuse-ld=lld %s -o %t; qemu-aarch64 %t; done
struct __attribute__((aligned(16))) step { long limit; long long op; struct step *next; };

__attribute__((noinline)) long tested(struct step *p, long x, long y) {
  static void *const handlers[] = {&&stop, &&divide, &&add};
  struct step *last = p, *next;
  goto add;
stop:
  return x + last->limit;
add:
  x += 100;
  p++;
  goto dispatch;
divide:
  next = p->next;
  p[1].op = x /= y;
  last = p;
  p = next;
  y = p->limit;
  if (x < 0) return y * x;
dispatch:
  goto *handlers[p->op];
}

// The division writes 2, for `add`, over the next step's 0, for `stop`.
struct step steps[4] = {{0}, {0, 1, steps + 2}};
int main(void) { return tested(steps, 0, 50) != 102; }
