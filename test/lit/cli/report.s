// Two versions of a file whose figures can be counted by eye.
// RUN: mkdir old new; for side in old new; do \
// RUN:   clang --target=aarch64-linux-gnu -x assembler-with-cpp -D$side -c %s -o $side/code.o; \
// RUN:   (cd $side; llvm-ar rc lib.a code.o; llvm-ar rcT thin.a code.o; ld.lld -shared -Bsymbolic code.o -o lib.so; echo text > notes); \
// RUN: done
// RUN: for file in code.o lib.a thin.a lib.so ""; do dovetail report --diff {old,new}/$file | FileCheck %s; done
// CHECK:      bytes 64 60 -4 -6.25%
// CHECK-NEXT: instructions 15 14 -1 -6.67%
// CHECK-NEXT: pairs 1 2 +1 +100.00%
// CHECK-NEXT: literal pools 4 4 =
// CHECK:      1 of 2 functions changed, in 1
// CHECK:      32 -> 28 7 -> 6 0 -> 1 {{.*}}sum(long const*)
// CHECK:      sum(long const*):
// CHECK-NEXT: cbz x0, .L1 cbz x0, .L1
// CHECK-NEXT: ldr x1, [x0] | ldp x1, x2, [x0]
// CHECK-NEXT: ldr x2, [x0, #0x8] <
// CHECK-NEXT: add x0, x1, x2 add x0, x1, x2
// CHECK-NEXT: bl crowded bl crowded
// CHECK-NOT:  {{[|<>]}}

// RUN: dovetail report --cpu cortex-a72 old new | grep -E '^dense regions +1 +1 +='
// RUN: dovetail report --cpu cortex-a510 old new | grep 'more than 1 conditional branch, as on cortex-a510'
// RUN: not dovetail report --cpu cortex-a715 old new 2>&1 | grep 'the cores with a rule are cortex-a57'

// RUN: dovetail report --json old new | tr -d ' \n' | FileCheck %s --check-prefix=JSON
// JSON:      {"counted":"objects","files":1,
// JSON-SAME: "density_rule":{"cpu":"cortex-a72","region_bytes":16,"max_branches":2,"conditional_only":false},
// JSON-SAME: "old":{"bytes":64,"instructions":15,"pairs":1,
// JSON-SAME: "total_functions":2,"changed_functions":1,"functions":[{"name":"sum(longconst*)","symbol":"_Z3sumPKl","file":"code.o",
// JSON-SAME: "new":{"bytes":28,"instructions":6,"pairs":1,
// JSON-SAME: "notes":[]}

// The gate has a status of its own, and the report is printed all the same.
// RUN: for limit in 4 6.7%% 100; do dovetail report --max-growth $limit new old; done
// RUN: for limit in 0 -4 -6.25%%; do dovetail report --max-growth $limit old new; done
// RUN: for case in '3 new old' '6.6%% new old' '-5 old new' '-6.3%% old new'; do \
// RUN:   status=0; dovetail report --json --max-growth $case > out 2> messages || status=$?; \
// RUN:   test $status = 3; grep counted out; grep 'past the limit' messages; \
// RUN: done
// RUN: dovetail report --max-growth 1k old new || status=$?; test $status = 2

// What is left out is said, and what cannot be compared is an error.
// RUN: llvm-objcopy --prefix-symbols=x new/code.o new/extra.o; head -c 100 new/code.o > new/cut.o
// RUN: dovetail report old new | FileCheck %s --check-prefix=NOTES
// NOTES: note: cannot read new/cut.o
// NOTES: note: left out, as only one build has them: 1, such as extra.o
// RUN: not dovetail report old/code.o new/cut.o 2>&1 | grep 'error: cannot read new/cut.o'
// RUN: not dovetail report old/notes new/notes 2>&1 | grep 'old/notes: it is no object file'
// RUN: not dovetail report old gone 2>&1 | grep 'cannot read gone: No such file'
// RUN: not dovetail report old/code.o <(clang --target=armv7a -c -x c /dev/null -o -) 2>&1 | grep 'for different processors'
// RUN: not dovetail report old/code.o new/lib.so 2>&1 | grep 'no file of the same name and kind'
// RUN: echo 'int x;' | clang -flto -c -x c - -o ir.o; not dovetail report ir.o ir.o 2>&1 | grep 'holds only IR'
// RUN: llvm-objcopy --strip-sections old/lib.so bare.so; not dovetail report bare.so bare.so 2>&1 | grep 'it has no section headers'
// RUN: truncate -s 6G disk.img; ulimit -v 4000000; not dovetail report disk.img new/code.o 2>&1 | grep 'it is no object file'
// RUN: dovetail report absent absent 2> /dev/full || status=$?; test $status = 1

// What a linker puts between the functions can hide their gain.
// RUN: echo '.skip 4096' | clang --target=aarch64-linux-gnu -c -x assembler - -o stub.o; ld.lld -shared -Bsymbolic new/code.o stub.o -o stub.so
// RUN: dovetail report old/lib.so stub.so | grep 'note: the functions changed by -4 bytes. The other +4096 are padding'

// A thin archive may name its members by absolute paths.
// RUN: for side in old new; do llvm-ar rcT $side.a "$PWD/$side/code.o"; done; dovetail report old.a new.a | grep '32 -> 28'

  .p2align 5
  .globl crowded
  .type crowded, %function
crowded:
  stp x29, x30, [sp, #-16]!
  cbz x0, 1f
  tbz x0, #3, 1f
  blr x1
  b.eq 1f
  nop
  nop
1:ret
  .size crowded, . - crowded

  .type _Z3sumPKl, %function
_Z3sumPKl:
  cbz x0, 1f
#ifdef old
  ldr x1, [x0]
  ldr x2, [x0, #8]
#else
  ldp x1, x2, [x0]
#endif
  add x0, x1, x2
  bl crowded
  nop
1:ret
  // Data that reads as `ldp x1, x2, [x0]`.
  .word 0xa9400801
  .size _Z3sumPKl, . - _Z3sumPKl
