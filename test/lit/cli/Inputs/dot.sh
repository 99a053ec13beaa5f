# shellcheck shell=bash
# Sourced: makes dot.c, and old.o and new.o from it, without and with Dovetail.
cflags=(--target=aarch64-linux-gnu -O2)
echo 'float dot(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }' >dot.c
clang "${cflags[@]}" -c dot.c -o old.o
dovetail wrap clang "${cflags[@]}" -c dot.c -o new.o
