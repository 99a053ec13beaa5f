// The part of the runtime that is particular to AArch64.
#ifdef BOARD
NAKED static void semihost(int operation, const void *argument) {
  asm("hlt #0xf000\n ret");
}

// Of the table, only synchronous exceptions at this level can be reached.
asm(".pushsection .text.vectors, \"ax\"\n .balign 2048\n"
    "vectors: .skip 512\n b fault\n .popsection");

static void switch_fpu(int on) {
  asm volatile("msr cpacr_el1, %0\n isb" ::"r"(on * 3ull << 20) : "memory");
}

static void set_up_machine(char *stack, int bytes) {
  asm volatile("adr x0, vectors\n msr vbar_el1, x0" ::: "x0");
#ifndef __ARM_FEATURE_UNALIGNED
  // Alignment checking.
  asm volatile("mrs x0, sctlr_el1\n orr x0, x0, #2\n msr sctlr_el1, x0" ::
                   : "x0");
#endif
  switch_fpu(1);
}
#else
enum { SYS_WRITE = 64, SYS_EXIT = 93, SYS_PRCTL = 167, SYS_MPROTECT = 226 };

static s64 system_call(u64 number, u64 first, u64 second, u64 third) {
  register u64 x8 asm("x8") = number, x0 asm("x0") = first,
                  x1 asm("x1") = second, x2 asm("x2") = third;
  asm volatile("mov x3, #0\n mov x4, #0\n svc 0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2)
               : "x3", "x4", "memory");
  return x0;
}

static void protect(char *page, int bytes, int protection);

static void set_up_machine(char *stack, int bytes) {
  // Android keeps the stack protector's value in the thread's block.
  static u64 thread_block[8];
  asm volatile("msr tpidr_el0, %0" ::"r"((u64)(address)thread_block));
#ifdef TAGS
  enum { SET_TAGGED_ADDRESSES = 55, ENABLE = 1, CHECK_AT_ONCE = 2 };
  enum { NONZERO_TAGS = 0xfffe << 3 };
  if (system_call(SYS_PRCTL, SET_TAGGED_ADDRESSES,
                  ENABLE | CHECK_AT_ONCE | NONZERO_TAGS, 0))
    __builtin_trap();
  protect(stack, bytes, WRITABLE);
#endif
}
#endif

#ifdef TAGS
static void set_tag(char *granule, u64 tag) {
  asm volatile("stg %0, [%0]" ::"r"((address)granule | tag << 56) : "memory");
}
#endif

// A stack of its own has tags, and lies where a pointer of 32 bits can reach.
enum { STACK_BYTES = 8 * PAGE };
__attribute__((aligned(16))) char stack_space[PAGE + STACK_BYTES + PAGE];
void run_tests(void);

void start(void) {
  char *stack = page_in(stack_space + 1024);
  set_up_machine(stack, STACK_BYTES);
  asm volatile("mov sp, %0\n blr %1" ::"r"((u64)(address)stack + STACK_BYTES),
               "r"((u64)(address)run_tests));
}

#ifdef BOARD
NAKED void _start(void) {
  asm("ldr x0, =stack_space + 1024\n mov sp, x0\n b start\n .ltorg");
}
#else
void _start(void) { start(); }
#endif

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
