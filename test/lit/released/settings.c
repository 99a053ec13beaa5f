// Each setting and pass name of the first release is still taken, and still has its effect.
// RUN: stats() { %cc -O2 -S %S/../pairing/Inputs/every-pass.c %s -mllvm -dovetail-stats "$@" 2> log; \
// RUN:   awk '$1 == "dovetail-stats:" && NF == 5 && $4 > 0 { print $2 }' log | sort -u > passes; }; \
// RUN: dilute=(-mcpu=cortex-a72 -mllvm -dovetail-enable=dilute,pair-early); \
// RUN: for pass in pair-early slot-order pair-late dilute; do \
// RUN:   stats "${dilute[@]}"; grep -x $pass passes; \
// RUN:   stats "${dilute[@]}" -mllvm -dovetail-disable=$pass; not grep -x $pass passes; \
// RUN: done; \
// RUN: stats -mcpu=cortex-a72; not grep -x dilute passes; \
// RUN: stats --target=thumbv7m-none-eabi; grep -x pad-memcpy passes; \
// RUN: stats --target=thumbv7m-none-eabi -mllvm -dovetail-disable=pad-memcpy; not grep -x pad-memcpy passes; \
// RUN: for off in stats=false stats=0 limit=0; do stats -mllvm -dovetail-$off; not test -s passes; done; \
// RUN: stats -mllvm -dovetail-limit=1; grep "^dovetail: rewrite 1, the last, is by .* in '" log; \
// RUN: for setting in strict={true,false,1,0} alias-check-limit={0,4294967295}; do stats -mllvm -dovetail-$setting; done

// RUN: nops() { %cc -O2 -S %s -o - -mllvm -dovetail-enable=dilute $(printf -- '-mllvm -dovetail-dilute-%%s ' "$@") | grep -c '^\snop'; }; \
// RUN: usual=$(nops granularity=4 max-branches=2 window=aligned); \
// RUN: test "$(nops granularity=8 max-branches=2)" -gt $usual; test "$(nops granularity=4 max-branches=1)" -gt $usual; \
// RUN: test "$(nops granularity=4 max-branches=2 window=sliding)" -gt $usual

// The passes keep their names in llc, opt and remarks.
// RUN: %stock_cc -O2 -S -emit-llvm %s -o in.ll; for pass in pair-early slot-order pair-late dilute; do \
// RUN:   %llc in.ll -print-after=dovetail-$pass -o out.s 2>&1 | grep "IR Dump After .*dovetail-$pass"; \
// RUN: done
// RUN: clang --target=thumbv7m-none-eabi -O2 -S -emit-llvm %s -o - | %opt -passes=dovetail-pad-memcpy -S | grep 'memcpy.* i32 20,'
// RUN: %cc -O2 -c %S/../pairing/Inputs/every-pass.c -Rpass=dovetail 2> remarks; \
// RUN: for pass in pair-early slot-order pair-late; do grep -F "[-Rpass=dovetail-$pass]" remarks; done

void g(void), use(char *);
void crowded(void) { g(), g(), g(), g(), g(), g(), g(), g(), g(), g(), g(), g(); }
void copies(void) { char s[] = "eighteen  letters!"; use(s); }
