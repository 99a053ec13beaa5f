// Each pair that is made or missed is reported at its source line, and only on request.
// RUN: %cc -O2 -c %s -o %t -Rpass=dovetail 2>&1 | FileCheck %s --check-prefix=MADE --implicit-check-not=remark:
// RUN: %cc -O2 -c %s -o %t -Rpass-missed=dovetail-pair-late 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=remark:
// RUN: %cc -O3 -c %s -o %t -Rpass-missed=dovetail 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=remark:
// RUN: %cc -O2 -c %s -o %t 2>&1 | count 0
// RUN: %cc -O2 -c %s -o %t -foptimization-record-file=%t.yaml -foptimization-record-passes=dovetail
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml

// RECORD:      --- !Passed
// RECORD-NEXT: Pass: dovetail-pair-late
// RECORD-NEXT: Name: Paired
// RECORD:      Function: renamed
// RECORD:      --- !Missed
// RECORD:      Name: NotPaired
// RECORD:      Function: aliased

// MADE: remarks.c:[[#@LINE+1]]:{{.*}} remark: paired two loads (renaming) [-Rpass=dovetail-pair-late]
float renamed(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }

// MADE: remarks.c:[[#@LINE+1]]:{{.*}} remark: paired 2 loads of literals, {{.*}} [-Rpass=dovetail-pair-early]
double literals(double x) { return x * 1.2345678912345 + 6.7891234567891; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} loads were not paired: an access between them may touch the same memory; the other is at remarks.c:[[#@LINE+1]]:68; the store at remarks.c:[[#@LINE+1]]:52 is in the way
long aliased(long *p, long *q) { long a = p[0]; *q = 1; return a * p[1]; }

void call(void);
// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} stores were not paired: a call or an ordered instruction is between them; the other is at {{.*}}; the call at remarks.c:[[#@LINE+1]]:42 is in the way
void called(long *p, long a) { p[0] = a; call(); p[1] = a; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} stores were not paired: the offset does not fit a pair
void far(long *p, long a, long b) { p[300] = a, p[301] = b; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} loads were not paired: the later load is conditional and might fault
long guarded(const long *p, long k) { return p[0] != k ? 0 : p[1] / k; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} stores were not paired: one store is conditional
void conditional(long *p, long a) { p[0] = a; if (a > 3) p[1] = a; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} stores were not paired: the pair would be slower on this CPU
__attribute__((target("cpu=ampere1"))) void slow(long *p, long a, long b) { p[0] = a, p[1] = b; }

// MISSED: remarks.c:[[#@LINE+1]]:{{.*}} loads were not paired: a volatile or atomic access is never merged; the other is at
long device(volatile long *p) { return p[0] * p[1]; }

// The pair that a chain of blocks makes is not reported as missed in its first block.
// MADE: remarks.c:[[#@LINE+1]]:{{.*}} remark: paired two
void joined(long *p, long a, long *restrict q) { p[0] = a; if (a > 3) *q /= a; p[1] = a; }
