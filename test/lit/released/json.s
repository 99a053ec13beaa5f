// Inputs/*.json are what the first release printed. Each of their values is still in its place; there
// may be more, and notes may be worded anew.
// REQUIRES: jq
// RUN: for side in old new; do mkdir $side; clang --target=aarch64-linux-gnu -x assembler-with-cpp -D$side -c %s -o $side/code.o; \
// RUN:   llvm-ar rc $side.a $side/code.o; ld.lld -shared $side/code.o -o $side.so; done
// RUN: echo 'float cmul(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }' > cmul.c
// RUN: values() { jq -c --stream 'select(length == 2 and .[0][-1] != "message")' "$@"; }; \
// RUN: holds() { values > now; values %S/Inputs/$1.json > then; test -s then; not grep -vxFf now then; }; \
// RUN: dovetail report --json --diff old new | holds objects; \
// RUN: dovetail report --json --top 1 --cpu cortex-a510 old.a new.a | holds archives; \
// RUN: dovetail report --json --top 0 old.so new.so | holds linked; \
// RUN: dovetail compare --json clang --target=aarch64-linux-gnu -O2 -c cmul.c | holds compare; \
// RUN: dovetail ev6 --json %S/Inputs/loops.s | holds ev6

  .p2align 5
  .type crowded, %function
crowded:
  cbz x0, 1f
  tbz x0, #3, 1f
  blr x1
1:ret
  .size crowded, . - crowded

  .type _Z3sumPKl, %function
_Z3sumPKl:
#ifdef old
  ldr x1, [x0]
  ldr x2, [x0, #8]
#else
  ldp x1, x2, [x0]
#endif
  add x0, x1, x2
  ret
  .size _Z3sumPKl, . - _Z3sumPKl

#ifdef old
  .type gone, %function
gone:
  ret
  .size gone, . - gone
#endif
