// Each rewrite of pair-late on Thumb-2 happens, makes the code smaller, and computes what stock does.
// RUN: . %root/test/lit/Inputs/pairing.sh; only=(-mllvm -dovetail-disable=rename,dedupe); \
// RUN:   %cc "${only[@]}" --target=thumbv7em-none-eabi -Os -c %s -o new.o -mllvm -dovetail-stats 2> stats; \
// RUN:   for line in 'low-base [0-9]+ far_bytes' 'multiple [0-9]+ set_three' 'multiple [0-9]+ sum_words' \
// RUN:     'flag-free [0-9]+ sum_words'; do grep -E "pair-late $line" stats; done; \
// RUN:   %stock_cc --target=thumbv7em-none-eabi -Os -c %s -o stock.o; \
// RUN:   test "$(text_bytes new.o)" -lt "$(text_bytes stock.o)"
// RUN: for level in -O2 -Os -Oz; do flags=(--target=arm-linux-gnueabihf -mthumb -march=armv7-a $level -static -fuse-ld=lld %s); \
// RUN:   clang "${flags[@]}" -o stock; clang %load -mllvm -dovetail-disable=rename,dedupe "${flags[@]}" -o new; \
// RUN:   qemu-arm stock > stock.out; qemu-arm new | diff stock.out -; test -s stock.out; not cmp -s stock new; done

// Unless size is all that counts, it adds no instruction.
// RUN: . %root/test/lit/Inputs/pairing.sh; flags=(--target=thumbv7em-none-eabi -O2 -S %s); \
// RUN:   %stock_cc "${flags[@]}" -o stock.s; %cc -mllvm -dovetail-disable=rename,dedupe "${flags[@]}" -o new.s; \
// RUN:   not cmp -s stock.s new.s; \
// RUN:   paste <(functions stock.s | cut -d' ' -f2) <(functions new.s | cut -d' ' -f2) | awk '$2 > $1 { exit 1 } END { exit NR < 5 }'

// Debug information changes no instruction, and Thumb-1 and A32 stay as they are.
// RUN: code() { "$@" -Os -c %s -o code.o; llvm-objcopy -O binary -j .text code.o -; }; \
// RUN:   cmp <(mkdir a; cd a; code %cc --target=thumbv7em-none-eabi) <(mkdir b; cd b; code %cc --target=thumbv7em-none-eabi -g)
// RUN: for target in thumbv6m-none-eabi thumbv8m.base-none-eabi armv7a-none-eabi; do \
// RUN:   %cc --target=$target -Os -c %s -o other.o -mllvm -dovetail-stats 2> stats; not grep pair-late stats; done

int printf(const char *, ...);
#define TESTED __attribute__((noinline))

struct device { char name[200]; unsigned char state, mode, speed, flags, more[300]; int low, high; };

TESTED void far_bytes(struct device *d, int k) {
  d->state += k, d->mode ^= k, d->speed -= k, d->flags |= k;
}

TESTED void set_three(unsigned *p, unsigned a, unsigned b, unsigned c) { p[0] = c + 1, p[1] = a + 2, p[2] = b + 3; }

TESTED unsigned sum_words(const unsigned *p, const unsigned *end) {
  unsigned sum = 0;
  do sum = sum * 3 ^ *p++;
  while (p != end);
  return sum;
}

TESTED int clamp(int a, int b, int *out) {
  *out = a < b;
  return a < b ? 7 : 100;
}

TESTED int far_pair(const struct device *d, int k, unsigned *restrict out) {
  k = (d->low ^ k) * k;
  out[0] = k;
  k = k * k + 77;
  out[2] = k;
  return k / d->high;
}

int main(void) {
  static struct device d = {"", 1, 2, 3, 4, "", 5, 6};
  unsigned words[4] = {9, 9, 9, 9}, spare[3];
  for (volatile int k = 3; k < 9; k += 2) {
    int less, clamped = clamp(k, 6, &less);
    far_bytes(&d, k);
    set_three(words, k, 2 * k, d.mode);
    printf("%d %d %d %d %u %d %d %d\n", d.state, d.mode, d.speed, d.flags, sum_words(words, words + 4), clamped, less,
           far_pair(&d, k, spare));
  }
}
