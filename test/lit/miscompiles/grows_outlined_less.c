// Sequences that the outliner shares must stay equal.
// RUN: . %root/test/lit/Inputs/pairing.sh; %stock_cc -Oz -c %s -o stock.o; %cc -Oz -c %s -o new.o; \
// RUN:   test "$(text_bytes new.o)" -le "$(text_bytes stock.o)"
#include <stdarg.h>
long count; double scale;
void forward(int, va_list);

void log_id(int level, ...) {
  va_list ap;
  va_start(ap, level);
  count = va_arg(ap, long);
  forward(level, ap);
  va_end(ap);
}

void log_weight(int level, ...) {
  va_list ap;
  va_start(ap, level);
  scale = va_arg(ap, double);
  forward(level, ap);
  va_end(ap);
}
