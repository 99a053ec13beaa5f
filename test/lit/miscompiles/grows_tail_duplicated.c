// A block must not get so short that block placement duplicates it.
// RUN: . %root/test/lit/Inputs/pairing.sh; %stock_cc -O2 -c %s -o stock.o; %cc -O2 -c %s -o new.o; \
// RUN:   test "$(text_bytes new.o)" -le "$(text_bytes stock.o)"
struct window { int width, height; };
_Noreturn void reject(void);

void apply_defaults(struct window *w) {
  if (w->height == -1) w->height = 0;
  if (w->width == -1) w->width = 0;
  if (w->height) reject();
}
