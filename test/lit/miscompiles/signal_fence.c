// A fence that emits no instruction still ends what is known of memory.
// RUN: %cc -O2 -S %s -o - | FileCheck %s
// RUN: %cc --target=thumbv7m-none-eabi -O2 -S %s -o - | FileCheck %s

// CHECK:      ldr
// CHECK-NEXT: MEMBARRIER
// CHECK-NEXT: ldr
int twice(int *p) {
  int before = *p;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return before + *p;
}
