// A reference is dereferenceable only until a call may have freed its object.
// RUN: %cc -O2 -static -fuse-ld=lld %s -o %t; qemu-aarch64 %t
#include <stdlib.h>

struct Node { long x, references; };

__attribute__((noinline)) bool unref(Node *n) {
  if (--n->references)
    return true;
  free(n);
  return false;
}

__attribute__((noinline)) long f(Node &n, long (&q)[2], unsigned long *__restrict log) {
  bool alive = unref(&n);
  long a = q[0] * q[0];
  *log = (unsigned long)&n + 8;
  if (alive)
    return a / (n.x + q[1]);
  return a;
}

int main() {
  Node *volatile n = (Node *)malloc(1 << 20); // so large that free() unmaps it
  n->references = 1;
  long q[2] = {3, 1};
  unsigned long log;
  return f(*n, q, &log) != 9;
}
