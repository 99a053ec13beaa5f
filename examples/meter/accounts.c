/* Energy in and out, peak demand, and sags of the voltage. */
#include "meter.h"

enum { SAG_BEGINS = 2070, SAG_ENDS = 2120 };
#define KEPT_SAGS (sizeof((Accounts *)0)->sags / sizeof(Sag))

static void watch_voltage(Accounts *accounts, uint32_t voltage) {
  bool was_sagging = accounts->is_sagging;
  accounts->is_sagging = voltage < (was_sagging ? SAG_ENDS : SAG_BEGINS);
  if (!accounts->is_sagging)
    return;
  if (!was_sagging)
    accounts->sags[accounts->sag_count++ % KEPT_SAGS] = (Sag){accounts->cycles, 0, voltage};
  Sag *sag = &accounts->sags[(accounts->sag_count - 1) % KEPT_SAGS];
  sag->cycles++;
  if (voltage < sag->lowest_voltage)
    sag->lowest_voltage = voltage;
}

void account_for(Accounts *accounts, const Reading *reading) {
  int32_t energy = accounts->remainder + reading->power;
  int32_t joules = energy / CYCLES_A_SECOND;
  accounts->remainder = energy % CYCLES_A_SECOND;
  if (joules > 0)
    accounts->joules_in += joules;
  else
    accounts->joules_out -= joules;
  accounts->average_power += (reading->power - accounts->average_power) / 4;
  if (accounts->average_power > (int32_t)accounts->peak_power) {
    accounts->peak_power = accounts->average_power;
    accounts->peak_cycle = accounts->cycles;
  }
  watch_voltage(accounts, reading->voltage);
  accounts->cycles++;
}

void print_reading(const Accounts *accounts, const Reading *reading) {
  print("cycle %u: %1 V, %2 A, %d W, %d var, %u VA, distortion %u%%\n", accounts->cycles,
        reading->voltage, reading->current, reading->power, reading->reactive_power,
        reading->apparent_power, reading->distortion_percent);
}

void print_accounts(const Accounts *accounts) {
  print("%u J in, %u J out; demand peaked at %u W in cycle %u\n", accounts->joules_in,
        accounts->joules_out, accounts->peak_power, accounts->peak_cycle);
  for (uint32_t i = 0; i < accounts->sag_count && i < KEPT_SAGS; i++) {
    const Sag *sag = &accounts->sags[i];
    print("sag to %1 V for %u cycle%s from cycle %u\n", sag->lowest_voltage, sag->cycles,
          sag->cycles == 1 ? "" : "s", sag->first_cycle);
  }
}
