// Other inputs of each reported kind get shorter too.
// RUN: . %root/test/lit/Inputs/pairing.sh; %stock_cc -O2 -S %s -o stock.s; %cc -O2 -S %s -o new.s; \
// RUN:   each_function shorter stock.s new.s

// They compute what stock does, and debug information changes no instruction.
// RUN: . %root/test/lit/Inputs/pairing.sh; for level in -O2 -O3 -Oz; do \
// RUN:   %stock_cc $level "${link[@]}" %s %S/Inputs/call-kinds.c -o stock; \
// RUN:   %cc $level "${link[@]}" %s %S/Inputs/call-kinds.c -o new; runs_like_stock stock new; \
// RUN:   %cc $level -S %s -o plain.s; %cc $level -g -S %s -o debug.s; each_function same plain.s debug.s; done

// No vector register appears where none may be used.
// RUN: for flag in -mno-implicit-float -mgeneral-regs-only; do \
// RUN:   %cc -O2 $flag -DINTEGER_ONLY -S %s -o integer.s; not grep -E '\s[qdsv][0-9]+[,.]' integer.s; done

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

void take_words(int, int), take_longs(long, long, long);
void move_words(int *p) { take_words(p[3], p[4]); }
void move_longs(long *p, long *q) { take_longs(q[0], q[1], p[0]); }

long count_odd(long *out, long *in, long used, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] & 1) out[used++] = in[i];
  return used;
}
int count_down(int *out, int *in, int top, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] < 0) out[top--] = i;
  return top;
}

struct wide { u64 p, q; int r; short s, t; u64 u; };
void copy_wide(struct wide *restrict to, struct wide *restrict from) {
  to->p = from->p, to->q = from->q, to->r = from->r, to->s = from->s, to->t = from->t, to->u = from->u;
}
struct ragged { u8 k, l; short m; int n; long o; short p, q; int r; };
void copy_ragged(struct ragged *restrict to, struct ragged *restrict from) {
  to->k = from->k, to->l = from->l, to->m = from->m, to->n = from->n;
  to->o = from->o, to->p = from->p, to->q = from->q, to->r = from->r;
}

struct entry { u64 key; int hash; short size; u8 kind, flags; long age; };
void copy_each(struct entry *restrict to, struct entry *restrict from, int n) {
  for (int i = 0; i < n; i++) {
    to[i].key = from[i].key, to[i].hash = from[i].hash, to[i].size = from[i].size;
    to[i].kind = from[i].kind, to[i].flags = from[i].flags;
  }
}

void opposite(long *a, long *b) { *a += 0x123456789ab, *b -= 0x123456789ab; }
void opposite_short(long *a, long *b) { *a += 50001, *b -= 50001; }
void negated(long *a, long *b) { *a = 86400123, *b = -86400123; }
void complement(u32 *a, u32 *b) { *a ^= 0x12345678, *b &= ~0x12345678; }
void equal_words(u64 *p) { p[3] = 0x1234567812345678; }

void base_for_longs(long *p, long *q, long a, long b) { p[300] = a, p[301] = b, p[400] = b, p[401] = a; }
void base_at_a_page(int *p, int *q, int a, int b) { p[2000] = a, p[2001] = b, p[2100] = b, p[2101] = a; }

#ifndef INTEGER_ONLY
#if __clang_major__ < 23 // From then on, stock makes no frame either.
struct triple { long a, b, c; };
void swap_triples(struct triple *a, struct triple *b) { struct triple kept = *a; *a = *b, *b = kept; }
#endif

void zero_words(int *p) { p[0] = p[1] = p[5] = p[6] = p[9] = p[10] = 0; }
void zero_two_objects(int *p, int *q) { p[300] = p[301] = 0, q[0] = q[1] = 0; }

void beside_a_float(float *p, float *q, float x) { p[0] = x, p[1] = 1; }
void beside_a_double(double *p, double *q, double x) { p[0] = -0.5, p[1] = x; }
struct counted { float value; int count; };
void count_beside_a_float(struct counted *p, void *q, float x) { p->value = x, p->count = 7; }
#endif
