// A local that nothing reads takes no room, unless a table or a tag may name it. LLVM 23
// removes these itself.
// ONLY-LLVM: 19, 20, 21, 22
// RUN: removed() { %cc -O2 -S %s -o code.s -mllvm -dovetail-stats "$@" 2>&1 | awk '$3 == "unused-local" { printf "%%s ", $5 }'; }; \
// RUN:   test "$(removed -fstack-protector-strong)" = "swap only_stored beside_a_used_one "; \
// RUN:   test "$(removed -march=armv8.5-a+memtag -fsanitize=memtag-stack --target=aarch64-linux-android)" = ""; \
// RUN:   test "$(removed -mllvm -dovetail-disable=slot-order)" = ""; \
// RUN:   test "$(removed)" = "swap only_stored beside_a_used_one "; not grep -w sp <(sed -n '/^swap:/,/^beside_a_used_one:/p' code.s)

// The debugger is not sent to the place that it would have had.
// RUN: %cc -O2 -g -c %s -o debug.o; llvm-dwarfdump --verify debug.o; \
// RUN:   llvm-dwarfdump --name=kept debug.o > kept; grep DW_TAG_variable kept; not grep -E 'DW_OP_(fbreg|breg31)' kept

// The function can still be written as MIR, and read back.
// RUN: %cc -O2 -S -emit-llvm %s -o code.ll; %llc -stop-before=prologepilog code.ll -o code.mir; \
// RUN:   %llc -start-before=prologepilog code.mir -o resumed.s; not grep -w sp <(sed -n '/^swap:/,/End function/p' resumed.s)

struct range { double low, high; };
int use(struct range *);

void swap(struct range *a, struct range *b) { struct range kept = *a; *a = *b, *b = kept; }

int only_stored(struct range *a, struct range *b) {
  struct range stored = *a;
  *a = *b, *b = stored;
  return use(a);
}

void beside_a_used_one(struct range *a, struct range *b) {
  struct range shown;
  if (use(&shown)) {
    struct range other = *a;
    *a = *b, *b = other;
  }
}

void is_volatile(double x) { volatile double seen = x; }

void escapes(struct range *a) { struct range shown = *a; use(&shown); }

// The frame would still be realigned.
struct __attribute__((aligned(32))) aligned { long a[4]; };
void swap_aligned(struct aligned *a, struct aligned *b) { struct aligned held = *a; *a = *b, *b = held; }
