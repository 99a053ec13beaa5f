// LLVM stores the eight registers of this operand with the first word's memory operand on each, so
// no alias question about such a function has a true answer.
// RUN: %cc -march=armv8.7-a+ls64 -Os -mllvm -dovetail-stats -c %s -o %t 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=with_line
typedef struct { unsigned long long words[8]; } Line;

static inline int sum(int *p, int c) {
  int first = p[0];
  while (c & 1) c /= 3;
  return first + p[1] + c;
}

int with_line(int *p, int c, Line *line, void *device) {
  __asm__ volatile("ld64b %0, [%1]" : "=r"(*line) : "r"(device));
  return sum(p, c);
}

// CHECK: pair-late load-pair 1 with_word
int with_word(int *p, int c, long *word, void *device) {
  __asm__ volatile("ldr %0, [%1]" : "=r"(*word) : "r"(device));
  return sum(p, c);
}
