// Calls each test of a generated program many times, and prints a hash of all
// that it did. It needs no C library, so it links fast and runs big-endian too.
// POOL_BEFORE, POOL_AFTER and EDGE_ROOM come from the generator.
#include "prelude.h"

__SIZE_TYPE__ strlen(const char *text) {
  return *text ? 1 + strlen(text + 1) : 0;
}

enum { PAGE = 65536, INACCESSIBLE = 0, WRITABLE = 3 };

// Not every object format can align a variable to a page.
static char *page_in(char *space) { return space + -(address)space % PAGE; }

#define NAKED __attribute__((naked, noinline))
#ifdef __aarch64__
#include "aarch64.h"
#else
#include "thumb.h"
#endif
#ifdef BOARD
#include "board.h"
#else
#include "linux.h"
#endif
#if defined(EXCEPTIONS) && defined(_WIN32)
#include "funclets.h"
#elif defined(EXCEPTIONS)
#include "exceptions.h"
#endif

enum { CALLS = 24, PROBE_CALLS = 6, POOLS = 3, SPREAD = 32 };
enum { POOL_BYTES = POOL_BEFORE + SPREAD + POOL_AFTER };

char global_pool[POOLS * POOL_BYTES];
char *kept_address;
// Three pages, of which only the middle one is mapped.
static char (*fenced)[PAGE];
static u64 hash, random_state;
address __stack_chk_guard = 0x5eed5e00;

static u64 stir(u64 v) {
  v = (v ^ v >> 31) * 0x9e3779b97f4a7c15 + 1;
  return v ^ v >> 29;
}
static u64 next_random(void) { return stir(stir(++random_state)); }
static void note(u64 value) { hash = stir(hash ^ value); }

// Mostly words that are of moderate size as a double and as two floats, so that
// sums lose nothing.
static u64 plausible(u64 bits) {
  return bits & 0x700 ? (bits & 0x80ffffff83ffffff) | 0x4000000040000000 : bits;
}

void jump_if(jump_buffer buffer, int condition) {
  scramble();
  if (condition)
    jump(buffer);
}

__attribute__((preserve_most)) void scramble_few(void) { scramble(); }

u64 mix(u64 value) {
  scramble();
  return stir(value);
}

u64 digest(const char *bytes, int count) {
  u64 sum = 0;
  scramble();
  for (int i = 0; i < count; i++)
    sum = sum * 0x100000001b3 + (u8)bytes[i];
  return sum;
}

void fill(char *bytes, int count, u64 seed) {
  for (int i = 0; i < count; i++)
    bytes[i] = plausible(stir(seed + i / 8)) >> i % 8 * 8;
  scramble();
}

void note_distance(const char *to, const char *from) {
  note(to - from);
  scramble();
}

char *launder(char *pointer) {
  scramble();
  return pointer;
}

u32 release(char *edge, u32 keep) {
  if (!keep)
    protect(fenced[1], PAGE, INACCESSIBLE);
  scramble();
  return keep;
}

u32 take4(u32 a, u32 b, u32 c, u32 d) {
  note((u64)a << 32 | b);
  note((u64)c << 32 | d);
  scramble();
  return hash;
}
u32 take3(u32 a, u32 b, u32 c) { return take4(a, b, c, 3); }
u32 take2(u32 a, u32 b) { return take4(a, b, 2, 2); }
u32 take1(u32 a) { return take4(a, 1, 1, 1); }
u32 give4(u32 a, u32 b, u32 c, u32 d) { return take4(~a, b, c, d); }
u32 give3(u32 a, u32 b, u32 c) { return take3(~a, b, c); }
u32 give2(u32 a, u32 b) { return take2(~a, b); }
u32 give1(u32 a) { return take1(~a); }
u32 pass_on(const char *p, u32 a, u32 b, u32 c) { return take4(*p, a, b, c); }
u64 take_wide(u32 a, u64 b) { return stir(take3(a, b, b >> 32)); }
u64 give_wide(u32 a, u64 b) { return take_wide(~a, b); }

struct record take_record(u32 first, struct record record) {
  for (int i = 0; i < 6; i++)
    record.words[i] = take2(first, record.words[i]);
  return record;
}

#ifndef INTEGER_ONLY
f64 take_floats(f32 a, f64 b, f32 c) {
  return take4(bits_f32(a), bits_f64(b), bits_f64(b) >> 32, bits_f32(c)) % 99;
}
#endif

u64 variadic(int count, ...) {
  __builtin_va_list values;
  __builtin_va_start(values, count);
  while (count--)
    note(__builtin_va_arg(values, u64));
  __builtin_va_end(values);
  scramble();
  return hash;
}

u64 many(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h, u64 i, u64 j,
         u32 k, u32 l, u64 m) {
  return variadic(13, a, b, c, d, e, f, g, h, i, j, (u64)k, (u64)l, m);
}

void *memmove(void *to, const void *from, __SIZE_TYPE__ count) {
  for (__SIZE_TYPE__ i = 0; i < count; i++) {
    __SIZE_TYPE__ at = to < from ? i : count - 1 - i;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, __SIZE_TYPE__ count) {
  return memmove(to, from, count);
}

void *memset(void *to, int byte, __SIZE_TYPE__ count) {
  while (count--)
    ((char *)to)[count] = byte;
  return to;
}

void __stack_chk_fail(void) { __builtin_trap(); }

// What LLVM's code calls on these systems.
#ifdef __APPLE__
void bzero(void *to, __SIZE_TYPE__ count) { memset(to, 0, count); }
#elif defined(_WIN32)
address __security_cookie = 0x5eed5e00;
NAKED void __security_check_cookie(address cookie) {
  asm("adrp x16, __security_cookie\n ldr x16, [x16, :lo12:__security_cookie]\n"
      "cmp x0, x16\n b.ne __stack_chk_fail\n ret");
}
NAKED void __chkstk(void) { asm("mov x16, #16\n mov x17, #17\n ret"); }
#endif

// Hashes memory and gives it new contents, so that a later store cannot hide a
// wrong one.
static void note_and_renew(char *memory, int bytes) {
  u64 sum = hash, noise = next_random();
  for (int at = 0; at < bytes; at += 8) {
    sum = stir(sum ^ PACKED(u64, memory, at));
    PACKED(u64, memory, at) = plausible(noise = stir(noise));
  }
  hash = sum;
}

static void note_memory(void) {
  note_and_renew(global_pool, sizeof global_pool);
  note_and_renew(fenced[1], 256);
  note_and_renew(fenced[2] - 256, 256);
}

#define GENERAL(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
#if defined(__ARM_FP) && !defined(INTEGER_ONLY)
#define FLOAT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#else
#define FLOAT(X)
#endif
#ifdef INTEGER_ONLY
#define FLOAT_ARGUMENTS
#else
#define FLOAT_ARGUMENTS , (u8)v[6] / 7.0, (u8)v[7] / 3.0f, PACKED(u32x4, v, 8)
#endif

// Takes away what a call may use only if `roomy` is set.
static void restrict_machine(const struct test *test, char *edge) {
#ifdef TAGS
  if (test->foreign_granule >= 0)
    set_tag(edge + test->foreign_granule, 5);
#endif
#ifdef GATED_FPU
  switch_fpu(0);
#endif
}

static void free_machine(const struct test *test, char *edge) {
#ifdef TAGS
  if (test->foreign_granule >= 0)
    set_tag(edge + test->foreign_granule, 0);
#endif
#ifdef GATED_FPU
  switch_fpu(1);
#endif
  protect(fenced[1], PAGE, WRITABLE);
}

static void call(const struct test *test, int round) {
  char *pointers[3];
  for (int i = 0; i < 3; i++)
    pointers[i] = global_pool + test->pools[i] * POOL_BYTES + POOL_BEFORE +
                  (u16)next_random() % (SPREAD / test->step + 1) * test->step;
  u32 roomy = round % 3 == 0;
  char *edge = roomy            ? fenced[1] + EDGE_ROOM
               : round % 3 == 1 ? fenced[1]
                                : fenced[2] - test->edge_bytes;
  u64 v[10];
  fill((char *)v, sizeof v, next_random());
  // Values that live across the call fill the callee-saved registers, so damage
  // to one shows.
#define HOLD_GENERAL(n)                                                        \
  address general##n = v[n];                                                   \
  asm volatile("" : "+r"(general##n));
#define HOLD_FLOAT(n)                                                          \
  f64 float##n = n;                                                            \
  asm volatile("" : "+w"(float##n));
  if (!roomy)
    restrict_machine(test, edge);
  GENERAL(HOLD_GENERAL)
  FLOAT(HOLD_FLOAT);
  u64 result =
      test->function(pointers[0], pointers[1], pointers[2], edge, roomy, v[0],
                     v[1], v[2], v[3], v[4], v[5] FLOAT_ARGUMENTS);
#define NOTE_GENERAL(n) note(general##n);
#define NOTE_FLOAT(n) note(bits_f64(float##n));
  GENERAL(NOTE_GENERAL) FLOAT(NOTE_FLOAT) note(result);
  free_machine(test, edge);
}

__attribute__((noinline)) void run_tests(void) {
  static char space[4 * PAGE];
  fenced = (char (*)[PAGE])page_in(space);
  protect(fenced[0], 3 * PAGE, INACCESSIBLE);
  protect(fenced[1], PAGE, WRITABLE);
  note_memory();
  for (const struct test *test = tests; test->function; test++) {
    hash = 0;
    int calls = test->name[0] == 'p' ? PROBE_CALLS : CALLS;
    for (int round = 0; round < calls; round++) {
      call(test, round);
      note_memory();
    }
    char line[] = " 0123456789abcdef\n";
    for (int digit = 0; digit < 16; digit++)
      line[1 + digit] = "0123456789abcdef"[hash >> 4 * digit & 15];
    print(test->name);
    print(line);
  }
  leave();
}
