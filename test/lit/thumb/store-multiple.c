// A run of words takes wide strd instructions, where narrow lists through the dead base are shorter.
// RUN: . %root/test/lit/Inputs/pairing.sh; flags=(--target=thumbv7m-none-eabi -mcpu=cortex-m3 -Os -c %s); \
// RUN:   %stock_cc "${flags[@]}" -o stock.o; %cc "${flags[@]}" -o new.o; \
// RUN:   test "$(text_bytes new.o)" -le 14; test "$(text_bytes stock.o)" -gt 14
struct timer { unsigned period, owner, due, fired, missed, flags; };
void thumb_store_multiple(struct timer *t, unsigned owner, unsigned period) {
  t->period = period; t->owner = owner; t->due = 0; t->fired = 0; t->missed = 0; t->flags = 0;
}
