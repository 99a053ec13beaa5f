// The part of the runtime that is particular to AArch64.
enum { SYS_WRITE = 64, SYS_EXIT = 93, SYS_MPROTECT = 226 };

static s64 system_call(u64 number, u64 first, u64 second, u64 third) {
  register u64 x8 asm("x8") = number, x0 asm("x0") = first,
                  x1 asm("x1") = second, x2 asm("x2") = third;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

void run_tests(void);
void _start(void) { run_tests(); }

// clang-format off
NAKED void scramble(void) {
  asm("bti c\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n mov x\\n, #-77-\\n\n .endr\n"
#ifndef INTEGER_ONLY
      ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n movi v\\n\\().16b, #65+\\n\n .endr\n"
      ".irp n,8,9,10,11,12,13,14,15\n mov v\\n\\().d[1], x0\n .endr\n"
#endif
      "cmp x0, x1\n ret");
}

#ifdef INTEGER_ONLY
#define EACH_SAVED_FLOAT(op)
#else
#define EACH_SAVED_FLOAT(op) ".irp n,8,9,10,11,12,13,14,15\n" op " d\\n, [x0], #8\n .endr\n"
#endif
#define EACH_SAVED(op) \
  ".irp n,19,20,21,22,23,24,25,26,27,28,29,30,1\n" op " x\\n, [x0], #8\n .endr\n" EACH_SAVED_FLOAT(op)
// clang-format on

NAKED int set_jump(jump_buffer buffer) {
  asm("bti c\n mov x1, sp\n" EACH_SAVED("str") "mov w0, #0\n ret");
}

NAKED static void jump(jump_buffer buffer) {
  asm(EACH_SAVED("ldr") "mov sp, x1\n mov w0, #1\n ret");
}
