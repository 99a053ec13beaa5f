// _FORTIFY_SOURCE still knows the declared size of a padded slot, with and without LTO.
// REQUIRES: arm-linux-gnueabihf-gcc, qemu-arm
// RUN: cc() { clang --target=armv7a-linux-gnueabihf -O2 %unpadded -D_FORTIFY_SOURCE=2 "$@"; }; \
// RUN: unpadded=%unpadded; for lto in -fno-lto -flto=full -flto=thin; do \
// RUN:   { cc %load $lto -Rpass=dovetail -c %s -o %t.main.o && cc %load $lto -DLIBRARY -c %s -o %t.library.o && \
// RUN:     cc $lto ${unpadded:+-Wl,$unpadded} -static -fuse-ld=lld -Xlinker --load-pass-plugin=%plugin -Wl,-mllvm,-pass-remarks=dovetail %t.main.o %t.library.o -o %t; } > %t.log 2>&1 && \
// RUN:   grep 'padded memcpy from 19 to 20' %t.log && \
// RUN:   qemu-arm %t 123456789012345678 | FileCheck %s --check-prefix=FITS && \
// RUN:   (ulimit -c 0; ! qemu-arm %t 1234567890123456789) 2>&1 | FileCheck %s --check-prefix=OVERFLOW || exit 1; done
// FITS: eighteen  letters! 19
// FITS: 123456789012345678
// OVERFLOW: buffer overflow detected
#include <stdio.h>
#include <string.h>

void show(char *text, unsigned size);

#ifdef LIBRARY
void show(char *text, unsigned size) { printf("%s %u\n", text, size); }
#else
int main(int argc, char **argv) {
  char s[] = "eighteen  letters!";
  show(s, __builtin_object_size(s, 0));
  strcpy(s, argv[1]);
  show(s, 0);
}
#endif
