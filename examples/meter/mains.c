/* The timer interrupt. The board has no converter, so it samples a simulated household. */
#include "meter.h"
#include <stdatomic.h>

typedef struct {
  uint16_t first_cycle, last_cycle;
  int16_t amplitude, lag, third_harmonic, voltage_drop;
} Appliance;

static const Appliance appliances[] = {
    {0, 999, 60, 0, 35, 0},      /* electronics */
    {8, 24, 1230, 0, 0, 30},     /* a kettle */
    {14, 17, 2600, 11, 0, 420},  /* a motor that starts */
    {17, 38, 540, 6, 20, 15},    /* and runs */
    {32, 999, -1500, 0, 0, -40}, /* solar panels */
};

static Cycle buffers[2];
static atomic_uint filled, released;

static int32_t noise(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return (int32_t)state >> 29;
}

/* Time stands still while both buffers are full, so the results do not depend on the CPU's speed.
 */
void on_timer(void) {
  static uint32_t sample;
  uint32_t cycle = filled;
  if (cycle - released == 2)
    return;
  int32_t peak = 3253, current = 0;
  for (unsigned i = 0; i < sizeof appliances / sizeof *appliances; i++) {
    const Appliance *appliance = &appliances[i];
    if (cycle < appliance->first_cycle || cycle >= appliance->last_cycle)
      continue;
    peak -= appliance->voltage_drop;
    current += appliance->amplitude * sine(sample - appliance->lag);
    current += appliance->third_harmonic * sine(3 * sample);
  }
  buffers[cycle % 2].voltage[sample] = peak * sine(sample) / SINE_ONE + noise();
  buffers[cycle % 2].current[sample] = current / SINE_ONE + noise();
  sample = (sample + 1) % SAMPLES_A_CYCLE;
  if (sample == 0)
    filled = cycle + 1;
}

const Cycle *mains_next_cycle(void) {
  while (filled == released)
    __asm__ volatile("wfi");
  return &buffers[released % 2];
}

void mains_release_cycle(void) { released++; }
