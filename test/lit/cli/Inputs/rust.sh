# shellcheck shell=bash
# Sourced: chooses a stable rustc that has libraries for Arm.
unset RUSTC_BOOTSTRAP RUSTFLAGS CARGO_ENCODED_RUSTFLAGS RUSTC_WRAPPER CARGO_TARGET_DIR
RUSTC=$("$(dirname "${BASH_SOURCE[0]}")"/../../../../scripts/rust-targets)
export RUSTC PATH=${RUSTC%/*}:$PATH CARGO_BUILD_JOBS=1 CARGO_TERM_COLOR=never
# What crate/ is built for and with.
# shellcheck disable=SC2034 # The tests use them.
target=aarch64-unknown-linux-gnu flags="-Cpanic=abort -Clinker=ld.lld"

# expect_pairs N FILE
expect_pairs() {
  test "$(llvm-objdump -d "$2" | grep -cw stp)" = "$1"
}
