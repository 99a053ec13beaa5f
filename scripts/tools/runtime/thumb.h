// The part of the runtime that is particular to 32-bit Arm. It keeps to what
// Thumb-1 has.
#include "aeabi.h"

#ifdef BOARD
NAKED static void semihost(int operation, const void *argument) {
  asm("bkpt 0xab\n bx lr");
}

// Reset, then the exceptions up to a hard fault, to which all faults escalate.
asm(".pushsection .vectors, \"a\"\n .word _start, fault, fault\n .popsection");

static void set_up_machine(void) {
  enum { FULL_ACCESS_TO_FPU = 15 << 20, TRAP_UNALIGNED = 1 << 3 };
  *(volatile u32 *)0xe000ed88 |= FULL_ACCESS_TO_FPU;
#ifndef __ARM_FEATURE_UNALIGNED
  *(volatile u32 *)0xe000ed14 |= TRAP_UNALIGNED;
#endif
  asm volatile("isb" ::: "memory");
}
#else
enum { SYS_WRITE = 4, SYS_EXIT = 1, SYS_MPROTECT = 125 };

NAKED static int system_call(int number, address first, address second,
                             address third) {
  asm("push {r7, lr}\n mov r7, r0\n mov r0, r1\n mov r1, r2\n mov r2, r3\n"
      "svc 0\n pop {r7, pc}");
}

static void set_up_machine(void) {}
#endif

void run_tests(void);
// Apart from `run_tests`, which may save floating-point registers at once.
void start(void) {
  set_up_machine();
  run_tests();
}

// With RWPI, variables are found from r9.
NAKED void _start(void) {
#ifdef __ARM_RWPI
  asm("ldr r0, =global_pool\n ldr r1, 1f\n subs r0, r1\n mov r9, r0\n"
      "bl start\n .ltorg\n .balign 4\n 1: .word global_pool(sbrel)");
#else
  asm("bl start");
#endif
}

// clang-format off
NAKED void scramble(void) {
  asm(".irp n,0,1,2,3\n movs r\\n, #77+\\n\n mvns r\\n, r\\n\n .endr\n mov r12, r1\n"
#ifdef __ARM_FP
      ".irp n,0,1,2,3,4,5,6,7\n vmov d\\n, r2, r3\n .endr\n"
#endif
#ifdef __ARM_NEON
      ".irp n,8,9,10,11,12,13,14,15\n vmov.i8 q\\n, #65+\\n\n .endr\n"
#endif
      "cmp r0, r1\n bx lr");
}

NAKED int set_jump(jump_buffer buffer) {
  asm("stm r0!, {r4-r7}\n"
      ".irp name,r8,r9,r10,r11,sp,lr\n mov r1, \\name\n stm r0!, {r1}\n .endr\n"
#ifdef __ARM_FP
      "vstm r0, {d8-d15}\n"
#endif
      "movs r0, #0\n bx lr");
}

NAKED static void jump(jump_buffer buffer) {
  asm("ldm r0!, {r4-r7}\n"
      ".irp name,r8,r9,r10,r11,sp,lr\n ldm r0!, {r1}\n mov \\name, r1\n .endr\n"
#ifdef __ARM_FP
      "vldm r0, {d8-d15}\n"
#endif
      "movs r0, #1\n bx lr");
}
// clang-format on

// Debian has no big-endian libgcc. The generator then leaves out division of
// 64 bits, and floating point that is not in hardware.
#ifdef __ARM_BIG_ENDIAN
#define SHIFT(name, type, op)                                                  \
  __attribute__((pcs("aapcs"))) type name(type value, int by) {                \
    return value op by;                                                        \
  }
SHIFT(__aeabi_llsl, u64, <<)
SHIFT(__aeabi_llsr, u64, >>)
SHIFT(__aeabi_lasr, s64, >>)
#endif
