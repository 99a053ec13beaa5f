// The Arm run-time ABI's functions for memory.
typedef unsigned char byte;

void __aeabi_memcpy(volatile byte *to, const byte *from, unsigned size) {
  while (size--)
    *to++ = *from++;
}

void __aeabi_memmove(volatile byte *to, const byte *from, unsigned size) {
  if (to < from)
    __aeabi_memcpy(to, from, size);
  else
    while (size--)
      to[size] = from[size];
}

void __aeabi_memset(volatile byte *to, unsigned size, int value) {
  while (size--)
    *to++ = value;
}

void __aeabi_memclr(byte *to, unsigned size) { __aeabi_memset(to, size, 0); }

#define ALIGNED_FORMS(name)                                                    \
  __typeof__(name) name##4 __attribute__((alias(#name)));                      \
  __typeof__(name) name##8 __attribute__((alias(#name)))
ALIGNED_FORMS(__aeabi_memcpy);
ALIGNED_FORMS(__aeabi_memmove);
ALIGNED_FORMS(__aeabi_memset);
ALIGNED_FORMS(__aeabi_memclr);
