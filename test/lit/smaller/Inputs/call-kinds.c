// Calls each function of kinds.c on fresh memory, and prints what it did.
int printf(const char *, ...);

static _Alignas(32) unsigned char first[9000], second[9000];

void take_words(int a, int b) { printf("%d %d\n", a, b); }
void take_longs(long a, long b, long c) { printf("%ld %ld %ld\n", a, b, c); }

static void show_and_refill(const char *call, long result) {
  unsigned long hash = result;
  for (unsigned i = 0; i < sizeof first; i++) {
    hash = (hash * 31 + first[i]) * 31 + second[i];
    first[i] = i * 37 + 1, second[i] = i * i / 3 + 128;
  }
  printf("%s %lx\n", call, hash);
}
#define TRY(call) show_and_refill(#call, (call, 0))
#define SHOW(call) show_and_refill(#call, call)

void move_words(void *);
void move_longs(void *, void *);
long count_odd(void *, void *, long, long);
int count_down(void *, void *, int, int);
void copy_wide(void *, void *);
void copy_ragged(void *, void *);
void copy_each(void *, void *, int);
void opposite(void *, void *);
void opposite_short(void *, void *);
void negated(void *, void *);
void complement(void *, void *);
void equal_words(void *);
void base_for_longs(void *, void *, long, long);
void base_at_a_page(void *, void *, int, int);
void swap_triples(void *, void *);
void zero_words(void *);
void zero_two_objects(void *, void *);
void beside_a_float(void *, void *, float);
void beside_a_double(void *, void *, double);
void count_beside_a_float(void *, void *, float);

int main(void) {
  SHOW(0);
  TRY(move_words(first));
  TRY(move_longs(first, second));
  SHOW(count_odd(first, second, 40, 30));
  SHOW(count_down(first, second, 40, 30));
  TRY(copy_wide(first, second));
  TRY(copy_ragged(first, second));
  TRY(copy_each(first, second, 40));
  TRY(opposite(first, second));
  TRY(opposite_short(first, second));
  TRY(negated(first, second));
  TRY(complement(first, second));
  TRY(equal_words(first));
  TRY(base_for_longs(first, second, 40, 30));
  TRY(base_at_a_page(first, second, 40, 30));
#if __clang_major__ < 23
  TRY(swap_triples(first, second));
#endif
  TRY(zero_words(first));
  TRY(zero_two_objects(first, second));
  TRY(beside_a_float(first, second, 2.25));
  TRY(beside_a_double(first, second, 2.25));
  TRY(count_beside_a_float(first, second, 2.25));
}
