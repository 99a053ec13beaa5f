// -dovetail-exact-reads stops speculation and widening, but not in the function's own frame.
// RUN: %cc -O2 -S %s -o %t -mllvm -dovetail-stats 2>&1 | grep -E 'speculation|widening' | FileCheck %s
// RUN: %cc -O2 -S %s -o %t -mllvm -dovetail-stats -mllvm -dovetail-exact-reads 2>&1 | \
// RUN:   grep -E 'speculation|widening' | FileCheck %s --check-prefix=EXACT --implicit-check-not=dovetail-stats
struct mixed { unsigned long wide; unsigned narrow; };
void fill(long *);

// CHECK: speculation 1 guarded
long guarded(const long p[static 2], long k) { return p[0] != k ? 0 : p[1] / k; }

// CHECK: widening 1 widened
unsigned long widened(struct mixed *m) { return (m->narrow + 1) * m->wide; }

// EXACT: dovetail-stats: pair-late speculation 1 local
long local(long k) {
  long p[2];
  fill(p);
  return p[0] != k ? 0 : p[1] / k;
}
