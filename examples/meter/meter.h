/* A mains electricity meter for a Cortex-M4. A timer interrupt takes the samples, and the main loop
 * analyses each cycle, keeps accounts and writes them to a serial port. */
#include <stdbool.h>
#include <stdint.h>

enum { SAMPLES_A_CYCLE = 64, CYCLES_A_SECOND = 50, HARMONICS = 7, SINE_ONE = 1 << 14 };

/* In tenths of a volt, and in hundredths of an ampere. */
typedef struct {
  int16_t voltage[SAMPLES_A_CYCLE], current[SAMPLES_A_CYCLE];
} Cycle;

typedef struct {
  int32_t real, imaginary;
} Complex;

typedef struct {
  uint32_t voltage, current, apparent_power, distortion_percent;
  int32_t power, reactive_power;
  uint32_t harmonics[HARMONICS];
} Reading;

typedef struct {
  uint32_t first_cycle, cycles, lowest_voltage;
} Sag;

typedef struct {
  uint32_t cycles, joules_in, joules_out, peak_power, peak_cycle, sag_count;
  int32_t remainder, average_power;
  bool is_sagging;
  Sag sags[4];
} Accounts;

/* board.c */
void board_start_timer(uint32_t ticks_a_second);
void board_put(char);
_Noreturn void board_stop(bool succeeded);

/* mains.c */
void on_timer(void);
const Cycle *mains_next_cycle(void);
void mains_release_cycle(void);

/* analysis.c */
int32_t sine(uint32_t sample);
void analyse(const Cycle *, Reading *);

/* accounts.c */
void account_for(Accounts *, const Reading *);
void print_reading(const Accounts *, const Reading *);
void print_accounts(const Accounts *);

/* print.c. It knows %s, %u, %d, and %1 and %2 for tenths and hundredths. */
void print(const char *format, ...);
