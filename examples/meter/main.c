/* Meters one second of a household, and prints every tenth cycle. */
#include "meter.h"

int main(void) {
  static Accounts accounts;
  board_start_timer(CYCLES_A_SECOND * SAMPLES_A_CYCLE);
  while (accounts.cycles < CYCLES_A_SECOND) {
    Reading reading;
    analyse(mains_next_cycle(), &reading);
    mains_release_cycle();
    if (accounts.cycles % 10 == 5)
      print_reading(&accounts, &reading);
    account_for(&accounts, &reading);
  }
  print_accounts(&accounts);
  return 0;
}
