// The same functions have a canary as without the pass, and a padded array is as far from it.
// RUN: canaries() { clang --target=thumbv7m-none-eabi -O2 %unpadded -S -o - %s "$@" | grep -E '^[a-z_0-9]+:|bl.*__stack_chk_fail'; }; \
// RUN: for level in -fstack-protector "-fstack-protector --param=ssp-buffer-size=12" -fstack-protector-strong -fstack-protector-all; do \
// RUN:   canaries $level > %t.stock && canaries %load -Rpass=dovetail-pad-memcpy $level > %t.padded 2> %t.log && \
// RUN:   grep -q __stack_chk_fail %t.stock && cmp %t.stock %t.padded && \
// RUN:   FileCheck %s --implicit-check-not=remark: < %t.log || exit 1; done
// CHECK-COUNT-2: remark: padded memcpy from 11 to 12
// CHECK: remark: padded memcpy from 10 to 12
// CHECK: remark: padded memcpy from 19 to 20

// RUN: layout() { clang --target=thumbv7m-none-eabi -O2 %unpadded -fstack-protector-strong -Rpass-analysis=stack-frame-layout -c -o %t.o %s "$@" 2>&1 | \
// RUN:   awk -F '[][]|SP' '/Type: Protector/ { canary = $3 } /Type: Variable/ { print canary - $3 }'; }; \
// RUN: layout > %t.stock && layout %load > %t.padded && grep -qx 20 %t.stock && cmp %t.stock %t.padded
void use(void *);

void under_the_threshold(void) { char s[] = "quince"; use(s); }
void under_a_raised_threshold(void) { char s[] = "marmalades"; use(s); }
void no_array(void) {
  struct __attribute__((packed)) { int a, b; short c; char d; } s = { 0x1111111, 0x2222222, 0x333, 4 };
  use(&s);
}
void no_characters(void) { short s[] = { 301, 302, 303, 304, 305 }; use(s); }
void over_the_threshold(void) { char s[] = "eighteen  letters!"; use(s); }
