// One function for each kind of work: early, literals, slot order and late.
void pause_here(void);

// The second value is live in another block, so it could not be renamed after allocation.
long early(long *p, long n, long k) {
  long last;
#pragma clang loop unroll(disable)
  do {
    p[0] = n * k;
    p[1] = last = (p[0] ^ k) * n;
    p += k;
  } while (--n);
  return last ? last / k : 0;
}

double literals(double x) { return x * 1.2345678912345 + 6.7891234567891; }

typedef float v4 __attribute__((vector_size(16)));

// The values are spilled in one order and reloaded in another.
void slots(volatile v4 *out, const volatile v4 *in) {
  v4 a = *in; pause_here();
  v4 b = *in; pause_here();
  v4 c = *in; pause_here();
  v4 d = *in; pause_here();
  v4 e = *in; pause_here();
  v4 f = *in; pause_here();
  *out = a * d; pause_here();
  *out = b * e; pause_here();
  *out = c * f;
}

void late(long *p, long a, long b, long c, long d) { p[300] = a, p[301] = b, p[302] = c, p[303] = d; }
