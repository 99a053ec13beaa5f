/* All that the memcpy programs need to run under qemu-arm, in either byte order
 * and on any architecture from Armv5 up. */
#include "aeabi.h"

void run_all(void);

static unsigned hash = 1;

/* In Thumb code r7 may be the frame pointer, so it is set by hand. */
__attribute__((naked, noinline)) static void
system_call(int first, const void *second, int third, int number) {
  __asm__("push {r7, lr}; movs r7, r3; svc 0; pop {r7, pc}");
}

void see(const void *object, unsigned size) {
  for (const byte *at = object; size--; ++at)
    hash = (hash ^ *at) * 16777619u;
}

void scribble(void *object, unsigned size) {
  for (byte *at = object; size--; ++at)
    *at = (hash = hash * 69069u + 1) >> 24;
}

unsigned opaque(unsigned value) { return value; }

void print_hash(void) {
  char line[9];
  for (int digit = 0; digit < 8; ++digit)
    line[digit] = 'a' + (hash >> 4 * digit & 15);
  line[8] = '\n';
  system_call(1, line, sizeof line, 4);
}

void _start(void) {
  run_all();
  system_call(0, 0, 0, 1);
}

unsigned __stack_chk_guard = 0x5a17c3e9;
void __stack_chk_fail(void) { __builtin_trap(); }
