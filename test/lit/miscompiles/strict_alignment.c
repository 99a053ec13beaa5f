// A load must stay below the test that makes it aligned.
// RUN: %cc --target=aarch64-none-elf -O2 -mstrict-align -nostdlib -fuse-ld=lld -Wl,-Ttext=0x40100000 %s -o %t
// RUN: timeout 60 qemu-system-aarch64 -M virt -cpu max -nic none -display none -semihosting -kernel %t
typedef long __attribute__((may_alias)) word;

__attribute__((noinline)) long f(int n, char p[restrict static 8], long q[restrict static 2],
                                 char **restrict next, int aligned) {
  long a = q[0] * n;
  *next = p + 8;
  if (aligned)
    return a / (*(word *)p + q[1]);
  return a;
}

_Alignas(16) char bytes[32], stack[4096];
long q[2] = {7, 1}, exit_block[2] = {0x20026};
char *next, *volatile p = bytes + 1;

int test(void) { return f(6, p, q, &next, (unsigned long)p % 8 == 0) != 42; }

// Turns alignment checking on, and exits with test's result, or with the fault status of an abort.
__asm__(".text; .globl _start; _start: ldr x0, =stack + 4096; mov sp, x0; adr x0, 2f; msr vbar_el1, x0\n"
        "mrs x0, sctlr_el1; orr x0, x0, #2; msr sctlr_el1, x0; isb; bl test\n"
        "1: ldr x1, =exit_block; str x0, [x1, #8]; mov w0, #0x18; hlt #0xf000\n"
        ".balign 2048; 2: .skip 512; mrs x0, esr_el1; and x0, x0, #63; b 1b");
