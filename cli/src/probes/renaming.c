/* Stock LLVM keeps values in r12 and lr here, which only 32-bit instructions reach. */
void probe(unsigned *sum, const unsigned *a, const unsigned *b, unsigned n) {
  unsigned carry = 0;
  while (n--) {
    unsigned x = *a++, y = *b++;
    *sum++ = (x ^ y) + carry;
    carry = (x & y) >> 1;
  }
}
