// The word that one call stores must not be read back by a wider load in the next.
// RUN: %cc -O2 -S %s -o - | FileCheck %s
struct stream { unsigned long stride; unsigned count, spare; };
unsigned long widen_counter(struct stream *s) { return ++s->count * s->stride; }
// CHECK-LABEL: widen_counter:
// CHECK-NOT:   ldp

void call(void);
// CHECK-LABEL: stored_in_another_block:
// CHECK-NOT:   ldp {{.*}}[x0]
unsigned long stored_in_another_block(struct stream *s) {
  unsigned long product = (s->count + 1) * s->stride;
  if (product > 9)
    call(), s->count = 1;
  return product;
}

// CHECK-LABEL: never_stored:
// CHECK:       ldp {{.*}}[x0]
unsigned long never_stored(struct stream *s) { return (s->count + 1) * s->stride; }
