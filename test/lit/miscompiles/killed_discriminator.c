// LLVM blends a discriminator in place if its register is killed, and does not look whether that
// register also holds the pointer. Stock code kills only a register's first use in an instruction.
// The shim killed every use, so a pointer that is signed with its own address lost its top bytes.
// ONLY-LLVM: 22, 23
// RUN: %cc -march=armv8.3-a -Xclang -fptrauth-intrinsics -O2 -ffreestanding -nostdlib -static -fuse-ld=lld %s -o %t; \
// RUN:   timeout 20 qemu-aarch64 -cpu max %t
#include <ptrauth.h>
#define SIGNED(p) ptrauth_sign_unauthenticated(p, 2, ptrauth_blend_discriminator(p, 42))

// The division gives `dedupe` a move to remove.
__attribute__((noinline)) long tested(long a, long b, void *p, void **out) {
  while (b) {
    long rest = a % b;
    a = b, b = rest;
    *out = SIGNED(p);
  }
  return a;
}

__attribute__((noinline)) void *expected(void *p) { return SIGNED(p); }

void *head;
volatile long twelve = 12, eight = 8;

void _start(void) {
  void *volatile address = &head;
  tested(twelve, eight, address, &head);
  long differs = head != expected(address);
  register long status __asm__("x0") = differs;
  __asm__ volatile("mov x8, #93; svc 0" : : "r"(status));
}
