// More live values than low registers, values that trade places, and work that arms repeat.
int printf(const char *, ...);

#ifndef ANNOTATION
#define ANNOTATION used
#endif

__attribute__((noinline)) unsigned mix(unsigned a, unsigned b, unsigned c) {
  printf("%u %u %u\n", a, b, c);
  return a * 31 + (b ^ c);
}

__attribute__((noinline, ANNOTATION)) unsigned busy(unsigned *p, unsigned count, unsigned key) {
  unsigned a = p[0], b = p[1], c = p[2], d = key, e = count;
  while (count--) {
    switch (a % 4) {
    case 0: b = mix(70000, b, key) + c; break;
    case 1: c = mix(70000, c + d, 5) ^ e; break;
    case 2: if (!b) return 0; d += mix(b, 0, a); break;
    default: if (mix(e, e, 0) == 3) return 3;
    }
    unsigned first = a;
    a = b + (c >> 3), b = c, c = d * 5 + e, d = e, e = first;
    p[3] += a, p[4] ^= b, p[5] -= c;
  }
  return a > b ? mix(c, 1, p[3]) + 1 : mix(d, 1, p[4]) * e;
}

__attribute__((noinline)) unsigned trade(const unsigned *p, unsigned a, unsigned b, unsigned c) {
  unsigned x = p[0] + a, y = p[1] * b;
  return x > c ? mix(y, x, a) : mix(b, y + x, x) + 1;
}

int main(void) {
  unsigned words[6] = {1, 2, 3, 4, 5, 6};
  for (volatile unsigned key = 0; key < 9; key++)
    printf("%u\n", trade(words, busy(words, key, key * key) % 99, key, 48));
}
