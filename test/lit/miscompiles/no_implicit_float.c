// An integer must not pass through a vector register on a path without FP code.
// RUN: %cc --target=aarch64-none-elf -O2 -mno-implicit-float -nostdlib -fuse-ld=lld -Wl,-Ttext=0x40100000 %s -o %t
// RUN: timeout 60 qemu-system-aarch64 -M virt -cpu max -nic none -display none -semihosting -kernel %t
struct S { long id; double d; };

__attribute__((noinline)) void f(struct S p[restrict static 1], long *id, double *square, int fpu_is_on) {
  *id = p->id;
  if (fpu_is_on)
    *square = p->d * p->d;
}

_Alignas(16) char stack[4096];
struct S s = {42};
long id, exit_block[2] = {0x20026};
double square;
volatile int fpu_is_on;

int test(void) {
  f(&s, &id, &square, fpu_is_on);
  return id != 42;
}

// The FPU is off after reset. Exits with test's result, or with the class of an exception.
__asm__(".text; .globl _start; _start: ldr x0, =stack + 4096; mov sp, x0; adr x0, 2f; msr vbar_el1, x0\n"
        "isb; bl test\n"
        "1: ldr x1, =exit_block; str x0, [x1, #8]; mov w0, #0x18; hlt #0xf000\n"
        ".balign 2048; 2: .skip 512; mrs x0, esr_el1; lsr x0, x0, #26; b 1b");
