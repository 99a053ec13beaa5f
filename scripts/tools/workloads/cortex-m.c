// Starts a workload on one of qemu's MPS2 boards, with newlib's semihosting for
// its output. A timer interrupts it throughout, and its handler overwrites the
// stack below the interrupted code, as any real handler would.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR REGISTER(0xe000ed88)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)

int main(void);
void initialise_monitor_handles(void);
static volatile uint32_t ticks;

static void tick(void) {
  volatile uint32_t junk[32];
  for (int i = 0; i < 32; i++)
    junk[i] = 0xdead0000 + ticks;
  ticks += junk[0] != 0;
}

static void fault(void) {
  fputs("the processor faulted\n", stderr);
  _exit(1);
}

__attribute__((noinline, noreturn)) static void run(void) {
  initialise_monitor_handles();
  SYSTICK_RELOAD = 10000;
  SYSTICK_CONTROL = 7;
  int status = main();
  if (!ticks) {
    fputs("no interrupt came\n", stderr);
    status = 1;
  }
  fflush(stdout);
  _exit(status);
}

void reset(void) {
  CPACR |= 15 << 20;
  __asm__ volatile("isb" ::: "memory");
  run();
}

// newlib's `exit` calls this, which the start files would otherwise define.
void _fini(void) {}

// The linker script puts the stack pointer before these.
__attribute__((section(".vectors"),
               used)) static void (*const vectors[15])(void) = {
    reset, fault, fault, [14] = tick};
