/* Start-up, timer and serial port of Arm's MPS2 board with the AN386 image. */
#include "meter.h"

typedef struct {
  uint32_t data, state, control, interrupts, baud_divider;
} Uart;
typedef struct {
  uint32_t control, reload, value;
} SysTick;
#define UART ((volatile Uart *)0x40004000)
#define SYSTICK ((volatile SysTick *)0xe000e010)
enum { CLOCK_HZ = 25000000, BAUD = 115200, TRANSMITTER = 1 };

extern uint32_t data_in_flash[], data_start[], data_end[], bss_end[];
int main(void);

void board_start_timer(uint32_t ticks_a_second) {
  enum { ENABLE = 1, INTERRUPT = 2, CORE_CLOCK = 4 };
  SYSTICK->reload = CLOCK_HZ / ticks_a_second - 1;
  SYSTICK->value = 0;
  SYSTICK->control = ENABLE | INTERRUPT | CORE_CLOCK;
}

void board_put(char character) {
  while (UART->state & TRANSMITTER)
    ;
  UART->data = character;
}

/* Through semihosting, which ends qemu. */
void board_stop(bool succeeded) {
  enum { EXIT = 0x18, FINISHED = 0x20026, FAILED = 0x20023 };
  register uint32_t call __asm__("r0") = EXIT, why __asm__("r1") = succeeded ? FINISHED : FAILED;
  for (;;)
    __asm__ volatile("bkpt 0xab" ::"r"(call), "r"(why));
}

void on_reset(void) {
  volatile uint32_t *word = data_start;
  for (const uint32_t *from = data_in_flash; word < data_end;)
    *word++ = *from++;
  while (word < bss_end)
    *word++ = 0;
  UART->baud_divider = CLOCK_HZ / BAUD;
  UART->control = TRANSMITTER;
  board_stop(main() == 0);
}

static void on_fault(void) { board_stop(false); }

/* The linker script puts the stack pointer before these. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    on_reset, on_fault, on_fault, [14] = on_timer};
