// Instrumented code comes out as stock's to the byte, and so reports what stock's reports.
// RUN: cc() { clang --target=armv7a-linux-gnueabihf -O2 %unpadded -g -c %s "$@"; }; \
// RUN: for sanitizer in address kernel-address safe-stack; do \
// RUN:   cc -Xclang -fsanitize=$sanitizer -o %t.stock.o && cc %load -Xclang -fsanitize=$sanitizer -o %t.o && \
// RUN:   cmp %t.stock.o %t.o || exit 1; done

// UBSan's checks are in place before the pass runs, and keep the declared size.
// RUN: clang %load --target=armv7a-linux-gnueabihf -O2 %unpadded -fsanitize=local-bounds -fsanitize-trap=all -S -emit-llvm -o - %s | FileCheck %s
// CHECK: alloca <{ [19 x i8], i8 }>
// CHECK: icmp {{ugt i32 %.*, 18|ult i32 %.*, 19}}
int pick(unsigned index) {
  char s[] = "eighteen  letters!";
  __asm__ volatile("" : : "r"(s) : "memory");
  return s[index];
}
