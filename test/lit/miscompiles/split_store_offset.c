// LLVM splits this store in two, and gives both halves the memory operand of the first. A load of
// the second half's bytes crossed it.
// RUN: %cc -Os -Xclang -target-feature -Xclang +slow-misaligned-128store -static -fuse-ld=lld %s -o %t
// RUN: qemu-aarch64 %t
typedef int Vector __attribute__((vector_size(16), aligned(4), may_alias));

__attribute__((noinline)) int tested(int *p, unsigned char i, Vector v, int c) {
  int *q = p + 2 + i;
  int before = q[1];
  *(Vector *)p = v + before;
  while (c & 1) c /= 3;
  return before + q[0] + c;
}

int words[8] = {1, 2, 3, 4};
int main(void) { return tested(words, 0, (Vector){10, 20, 30, 40}, 0) != 38; }
