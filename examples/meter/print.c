#include "meter.h"
#include <stdarg.h>

static void print_number(uint32_t number, int decimals) {
  char digits[10];
  int count = 0;
  do
    digits[count++] = '0' + number % 10;
  while ((number /= 10) || count <= decimals);
  while (count--) {
    board_put(digits[count]);
    if (count == decimals && decimals)
      board_put('.');
  }
}

void print(const char *format, ...) {
  va_list values;
  va_start(values, format);
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      board_put(*format);
    } else if (*format == 's') {
      for (const char *text = va_arg(values, const char *); *text; text++)
        board_put(*text);
    } else {
      uint32_t number = va_arg(values, uint32_t);
      if (*format == 'd' && (int32_t)number < 0) {
        board_put('-');
        number = -number;
      }
      print_number(number, *format == '1' || *format == '2' ? *format - '0' : 0);
    }
  }
  va_end(values);
}
