// Unless it is asked for, pair-early pairs only in loops of one block, and not under -Os or -Oz.
// RUN: . %root/test/lit/Inputs/pairing.sh; with() { rewrites %cc -S -mllvm -dovetail-stats %s -o %t "$@"; }; \
// RUN:   { with -O2; with -Oz; with -O2 -mllvm -dovetail-enable=pair-early; } | FileCheck %s
// CHECK-NOT:  pair-early:straight
// CHECK:      pair-early:looping {{.*}}end
// CHECK-NOT:  pair-early
// CHECK:      end
// CHECK-NEXT: pair-early:straight pair-early:looping

long straight(long *p, long n, long k) {
  p[0] = n * k;
  p[1] = (p[0] ^ k) * n;
  return p[1] ? p[1] / k : 0;
}

long looping(long *p, long n, long k) {
  long last;
#pragma clang loop unroll(disable)
  do {
    p[0] = n * k;
    p[1] = last = (p[0] ^ k) * n;
    p += k;
  } while (--n);
  return last ? last / k : 0;
}
