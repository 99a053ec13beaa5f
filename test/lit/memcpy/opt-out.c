// An annotation turns the pass off for its function alone: in clang, in opt and after an LTO link.
// RUN: clang %load --target=thumbv7m-none-eabi -O2 %unpadded -mllvm -dovetail-stats -c -o %t.o %s 2>&1 | sort | FileCheck %s --implicit-check-not=pad-memcpy
// RUN: clang --target=thumbv7m-none-eabi -O2 %unpadded -emit-llvm -c -o %t.bc %s
// RUN: %opt -passes=dovetail-pad-memcpy -dovetail-stats -disable-output %t.bc 2>&1 | sort | FileCheck %s --implicit-check-not=pad-memcpy

// The link honours it even if the plugin was not there when compiling.
// RUN: for kind in full thin; do for load in "" -fpass-plugin=%plugin; do \
// RUN:   clang ${load:+"$load"} --target=thumbv7m-none-eabi -O2 %unpadded -flto=$kind -c -o %t.bc %s && \
// RUN:   ld.lld %unpadded -r --load-pass-plugin=%plugin -mllvm -load=%plugin -mllvm -dovetail-stats %t.bc -o %t.o 2>&1 \
// RUN:   | sort | FileCheck %s --implicit-check-not=pad-memcpy || exit 1; done; done
// CHECK: dovetail-stats: pad-memcpy memcpy 1 others_named
// CHECK: dovetail-stats: pad-memcpy memcpy 1 plain

// Without clang's pipeline, a misspelt name is still one error.
// RUN: clang --target=thumbv7m-none-eabi -O2 %unpadded -DNAME='"memcpy"' -emit-llvm -c -o %t.bc %s
// RUN: not %opt -passes=dovetail-pad-memcpy,dovetail-pad-memcpy -disable-output %t.bc 2>&1 | FileCheck %s --check-prefix=ERROR --implicit-check-not=error:
// ERROR: error: in 'named': annotate("dovetail-disable=dilute,memcpy"): 'memcpy' is no pass

#ifndef NAME
#define NAME "pad-memcpy"
#endif
#define BODY { char s[] = "eighteen  letters!"; use(s); }
void use(char *);

__attribute__((annotate("dovetail-disable"))) void all(void);
void all(void) BODY
__attribute__((annotate("dovetail-disable=dilute," NAME))) void named(void) BODY
__attribute__((annotate("dovetail-disable=pair-late,slot-order"))) void others_named(void) BODY
void plain(void) BODY

// This has the shape of an annotation, and is none.
const struct { void (*function)(void); const char *text; } lookalikes[] = { { plain, "dovetail-disable" } };
