/* Power and harmonics of one cycle, in fixed point. */
#include "meter.h"

enum { N = SAMPLES_A_CYCLE, LOG_N = 6 };

int32_t sine(uint32_t sample) {
  static const int16_t quarter[N / 4 + 1] = {0,     1606,  3196,  4756,  6270,  7723,
                                             9102,  10394, 11585, 12665, 13623, 14449,
                                             15137, 15679, 16069, 16305, 16384};
  uint32_t within = sample % (N / 2);
  int32_t height = quarter[within <= N / 4 ? within : N / 2 - within];
  return sample & N / 2 ? -height : height;
}

static uint32_t square_root(uint64_t square) {
  uint32_t root = 0;
  for (uint32_t bit = 1u << 31; bit; bit >>= 1)
    if ((uint64_t)(root | bit) * (root | bit) <= square)
      root |= bit;
  return root;
}

static Complex multiply(Complex a, Complex b) {
  return (Complex){((int64_t)a.real * b.real - (int64_t)a.imaginary * b.imaginary) >> 14,
                   ((int64_t)a.real * b.imaginary + (int64_t)a.imaginary * b.real) >> 14};
}

static uint64_t norm(Complex z) {
  return (int64_t)z.real * z.real + (int64_t)z.imaginary * z.imaginary;
}

static void transform(const int16_t samples[N], Complex bins[N]) {
  for (uint32_t i = 0; i < N; i++)
    bins[__builtin_bitreverse32(i) >> (32 - LOG_N)] = (Complex){samples[i], 0};
  for (uint32_t half = 1; half < N; half *= 2)
    for (uint32_t k = 0; k < half; k++) {
      uint32_t angle = k * N / (2 * half);
      Complex twiddle = {sine(angle + N / 4), -sine(angle)};
      for (uint32_t i = k; i < N; i += 2 * half) {
        Complex even = bins[i], odd = multiply(bins[i + half], twiddle);
        bins[i] = (Complex){even.real + odd.real, even.imaginary + odd.imaginary};
        bins[i + half] = (Complex){even.real - odd.real, even.imaginary - odd.imaginary};
      }
    }
}

static int32_t mean_product(const int16_t a[N], const int16_t b[N], uint32_t delay) {
  int64_t sum = 0;
  for (uint32_t i = 0; i < N; i++)
    sum += a[(i - delay) % N] * b[i];
  return sum >> LOG_N;
}

void analyse(const Cycle *cycle, Reading *reading) {
  reading->voltage = square_root(mean_product(cycle->voltage, cycle->voltage, 0));
  reading->current = square_root(mean_product(cycle->current, cycle->current, 0));
  reading->apparent_power = reading->voltage * reading->current / 1000;
  reading->power = mean_product(cycle->voltage, cycle->current, 0) / 1000;
  reading->reactive_power = mean_product(cycle->voltage, cycle->current, N / 4) / 1000;

  Complex bins[N];
  transform(cycle->current, bins);
  uint64_t overtones = 0;
  for (int i = 0; i < HARMONICS; i++) {
    uint64_t square = norm(bins[i + 1]) * 2 / (N * N);
    reading->harmonics[i] = square_root(square);
    overtones += i > 0 ? square : 0;
  }
  uint32_t fundamental = reading->harmonics[0];
  reading->distortion_percent = fundamental ? 100 * square_root(overtones) / fundamental : 0;
}
