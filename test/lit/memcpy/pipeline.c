// Where the pass runs by itself, and what turns it off.
// RUN: padded() { "$@" -Rpass=dovetail-pad -c -o %t.o %s 2>&1 | FileCheck %s --implicit-check-not=remark; }; \
// RUN: for target in thumbv6m thumbebv7m armv7a armebv7a; do padded clang %load --target=$target-none-eabi -O2 %unpadded || exit 1; done
// CHECK: pipeline.c:[[#@LINE+31]]:{{.*}} remark: padded memcpy from 19 to 20 bytes; modelled saving in code: {{[0-9]+}} bytes

// RUN: untouched() { clang "$@" -S -emit-llvm -o %t.stock %s && clang -fpass-plugin=%plugin "$@" -S -emit-llvm -o %t.ll %s && cmp %t.stock %t.ll; }; \
// RUN: untouched --target=aarch64-linux-gnu -O2 && untouched --target=arm64_32-apple-watchos -O2 && \
// RUN: untouched --target=riscv32 -O2 && untouched --target=thumbv7m-none-eabi -O0 -Xclang -disable-O0-optnone && \
// RUN: untouched --target=thumbv7m-none-eabi -O2 %unpadded -mllvm -opt-bisect-limit=0 2> %t.bisect
// RUN: grep 'NOT running pass .* dovetail-pad-memcpy' %t.bisect
// RUN: for setting in disable=pad-memcpy limit=0; do \
// RUN:   clang %load --target=thumbv7m-none-eabi -O2 %unpadded -mllvm -dovetail-$setting -S -emit-llvm -o - %s | FileCheck %s --check-prefix=PLAIN || exit 1; done
// PLAIN: i32 19, i1 false

// RUN: clang %load --target=thumbv7m-none-eabi -O2 %unpadded -mllvm -dovetail-stats -Rpass-missed=dovetail -c -o %t.o %s 2>&1 | FileCheck %s --check-prefix=STATS
// STATS-DAG: dovetail-stats: pad-memcpy memcpy 1 f
// STATS-DAG: remark: memcpy not padded: the code would be no smaller
// STATS-DAG: remark: memcpy not padded: it is too long to be inlined (over 64 bytes)

// Under LTO it runs after the link, and not before.
// RUN: for kind in full thin; do \
// RUN:   clang %load --target=thumbv7m-none-eabi -O2 %unpadded -flto=$kind -c -o %t.bc %s && \
// RUN:   llvm-dis %t.bc -o - | FileCheck %s --check-prefix=PLAIN && \
// RUN:   ld.lld %unpadded -r --load-pass-plugin=%plugin -mllvm -pass-remarks=dovetail %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=LINK || exit 1; done
// LINK: padded memcpy from 19 to 20 bytes
// LINK-NOT: padded

void use(char *);

// Only `f` gains on every architecture above.
#define FUNCTION(name, size) void name(void) { char s[size] = { [0 ... size - 1] = 'a', [1] = 'b' }; use(s); }
FUNCTION(too_long, 65)
FUNCTION(whole_words, 20)
FUNCTION(no_gain, 49)
FUNCTION(f, 19)
