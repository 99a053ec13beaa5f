/* Stock LLVM leaves two of these four loads unpaired. */
float probe(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }
