// Off by default, and on other targets, at -O0, past a limit and past -opt-bisect-limit.
// RUN: . %S/Inputs/common.sh; has_nops() { %cc -S %s -o nops.s "$@" || exit; grep -q '^\snop' nops.s; }; \
// RUN:   no_nops() { ! has_nops "$@"; }; \
// RUN:   has_nops "${dilute[@]}" -mcpu=cortex-a72; \
// RUN:   no_nops -O2 -mcpu=cortex-a72; \
// RUN:   no_nops "${harsh[@]}" -O0; \
// RUN:   no_nops "${harsh[@]}" --target=armv7a-linux-gnueabihf; \
// RUN:   no_nops "${harsh[@]}" -mllvm -opt-bisect-limit=0; \
// RUN:   no_nops "${harsh[@]}" -mllvm -dovetail-limit=0

// The tuning CPU gives the rule, and either setting overrides its half.
// RUN: . %S/Inputs/common.sh; %stock_cc -O2 -c %s -o stock.o; \
// RUN:   %cc "${dilute[@]}" -mcpu=cortex-a53 -mtune=cortex-a72 -c %s -o new.o; \
// RUN:   diluted stock.o new.o 16 2; test "$(dense new.o 16 1)" -gt 0; \
// RUN:   %cc "${dilute[@]}" -mcpu=cortex-a72 -mllvm -dovetail-dilute-max-branches=1 -c %s -o new.o; \
// RUN:   diluted stock.o new.o 16 1; \
// RUN:   %cc "${dilute[@]}" -mcpu=cortex-a72 -mllvm -dovetail-dilute-granularity=64 -c %s -o new.o; \
// RUN:   diluted stock.o new.o 256 2

// A core with no rule is left alone, with one warning for both functions.
// RUN: . %S/Inputs/common.sh; for cpu in cortex-a53 cortex-a715; do \
// RUN:   %cc "${dilute[@]}" -mcpu=$cpu -S %s -o $cpu.s; not grep '^\snop' $cpu.s; \
// RUN:   done 2>&1 | FileCheck %s --check-prefix=NO-RULE --implicit-check-not=warning:
// NO-RULE: warning: dovetail-dilute does nothing: there is no rule for the CPU 'cortex-a53'
// NO-RULE-SAME: -dovetail-dilute-granularity=8 and -dovetail-dilute-max-branches=4
// NO-RULE: warning: dovetail-dilute does nothing: the guide for 'cortex-a715' advises against it

// RUN: . %S/Inputs/common.sh; \
// RUN:   for setting in granularity={1,65,x,6} max-branches={0,4} window=round; do \
// RUN:     not %cc "${dilute[@]}" -mcpu=cortex-a72 -mllvm -dovetail-dilute-$setting -c %s; \
// RUN:   done 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: dovetail-dilute-granularity{{.*}} '1' is not a whole number from 2 to 64
// BAD: dovetail-dilute-granularity{{.*}} '65' is not a whole number from 2 to 64
// BAD: dovetail-dilute-granularity{{.*}} 'x' is not a whole number from 2 to 64
// BAD: error: -dovetail-dilute-granularity: 6 is not a power of two from 2 to 64
// BAD: dovetail-dilute-max-branches{{.*}} '0' is not a whole number from 1 to 63
// BAD: error: -dovetail-dilute-max-branches: 4 is not from 1 to 3
// BAD: dovetail-dilute-window{{.*}} 'round' is neither aligned nor sliding

// A sliding window can have any size.
// RUN: . %S/Inputs/common.sh; %cc "${harsh[@]}" "${sliding[@]}" \
// RUN:   -mllvm -dovetail-dilute-granularity=3 -S %s -o - | FileCheck %s --check-prefix=THREE
// THREE: bl g
// THREE-NEXT: nop
// THREE-NEXT: nop
// THREE-NEXT: bl g

// The settings of the compilation hold at an LTO link.
// RUN: . %S/Inputs/common.sh; %cc "${harsh[@]}" -flto -c %s -o lto.o; \
// RUN:   ld.lld --load-pass-plugin=%plugin -r lto.o -o linked.o; diluted stock.o linked.o 16 1

void g(void);
void first(void) { g(), g(), g(), g(), g(), g(), g(), g(); }
void second(void) { g(), g(), g(), g(), g(), g(), g(); }
