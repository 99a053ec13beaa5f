// DOVETAIL_SETTINGS reaches the plugin in every host. Stock's code has one pair here, and ours two.
// RUN: %stock_cc -O2 -S -emit-llvm %s -o plain.ll; %stock_cc -O2 -flto -c %s -o plain.o
// RUN: pairs() { test "$(DOVETAIL_SETTINGS=$2 "${@:3}" | grep -cw ldp)" = $1; }; \
// RUN: link() { ld.lld -shared --load-pass-plugin=%plugin --lto-emit-asm "$1" -o linked && cat linked*.s; }; \
// RUN: for off in limit=0 --limit=0 $' strict\n-dovetail-limit=0\t' 'limit=9 limit=0'; do \
// RUN:   pairs 1 "$off" %cc -O2 -S %s -o -; pairs 1 "$off" %llc plain.ll -o -; pairs 1 "$off" link plain.o; \
// RUN: done; \
// RUN: pairs 2 '' %cc -O2 -S %s -o -; pairs 2 ' ' %llc plain.ll -o -; pairs 2 strict link plain.o; \
// RUN: pairs 2 limit=0 %cc -O2 -S %s -o - -mllvm -dovetail-limit=9; \
// RUN: DOVETAIL_SETTINGS=limit=0 %cc -O2 -flto -c %s -o held.o; pairs 1 '' link held.o

// A mistake is one error that names the variable, and nothing is written.
// RUN: DOVETAIL_SETTINGS='strict limit=many' not %cc -O2 -c %s -o out.o 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: DOVETAIL_SETTINGS=strickt not %cc -O2 -c %s -o out.o 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: ls | not grep out
// VALUE: dovetail: error: in DOVETAIL_SETTINGS: -dovetail-limit: 'many' is not a whole number
// NAME: dovetail: error: in DOVETAIL_SETTINGS: -dovetail-strickt: no such setting
// NAME-NOT: backtrace

float cmul(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }
