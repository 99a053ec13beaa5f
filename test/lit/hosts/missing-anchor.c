// An option that turns off the pass that one of ours follows gets one warning for the whole file.
// RUN: warns() { %cc -O2 -c %s -mllvm -dovetail-enable=dilute -mllvm "$2" 2> log; \
// RUN:   test "$(grep -c "warning: dovetail-$1 does not run, because it follows LLVM's $3," log)" = 1; \
// RUN:   %cc -O2 -c %s -mllvm -dovetail-enable=dilute -mllvm "$2" -mllvm -dovetail-disable=$1 2>&1 | not grep "dovetail-$1 "; }; \
// RUN: warns pair-late -aarch64-enable-ldst-opt=false aarch64-ldst-opt; \
// RUN: warns slot-order -disable-postra-machine-sink postra-machine-sink; \
// RUN: warns pair-early -optimize-regalloc=false machine-scheduler; \
// RUN: warns rename -disable-postra-machine-sink postra-machine-sink; \
// RUN: warns dedupe -disable-block-placement block-placement; \
// RUN: warns dilute -aarch64-enable-branch-targets=false aarch64-branch-targets

// So does an LTO link.
// RUN: for kind in full thin; do %stock_cc -O2 -flto=$kind -c %s -o lto.o; \
// RUN:   ld.lld -shared --load-pass-plugin=%plugin -mllvm -aarch64-enable-ldst-opt=false lto.o 2>&1 \
// RUN:   | grep 'warning: .*dovetail-pair-late does not run'; \
// RUN: done

// In the usual pipelines every pass finds its place, and where none is to run none is missed.
// RUN: for target in aarch64-linux-gnu arm64-apple-macos aarch64-windows-msvc thumbv7em-none-eabi \
// RUN:     thumbv6m-none-eabi armv7a-linux-gnueabihf x86_64-linux-gnu; do \
// RUN:   for level in 0 1 3 z; do clang %load --target=$target -O$level -Werror -c %s; done; \
// RUN: done
// RUN: %cc -O2 -Werror -Wno-global-isel -fglobal-isel -c %s
// RUN: %cc -O0 -Werror -mllvm -aarch64-enable-ldst-opt=false -c %s

int first(int *p) { return p[0] + p[1]; }
int second(int *p) { return p[2] - p[3]; }
