// Under -fembed-bitcode the driver keeps the plugin from the step that makes the code. Whichever
// way it is spelt, the wrapper either warns or gets its two pairs.
// RUN: wrapped() { dovetail wrap clang --target=aarch64-linux-gnu -O2 -S %s -o out.s "$@" 2> log; }; \
// RUN: warns() { wrapped "$@"; grep 'dovetail: warning: under -fembed-bitcode' log; test "$(grep -cw ldp out.s)" = 1; }; \
// RUN: works() { wrapped "$@"; not test -s log; test "$(grep -cw ldp out.s)" = 2; }; \
// RUN: warns -fembed-bitcode; warns -fembed-bitcode=all; warns -fembed-bitcode=off -fembed-bitcode=bitcode; \
// RUN: works -fembed-bitcode -fembed-bitcode=off; works -fembed-bitcode-marker; works -save-temps; \
// RUN: works -Xclang -fembed-bitcode=all; grep -F .llvmbc out.s
// RUN: dovetail compare clang --target=aarch64-linux-gnu -O2 -fembed-bitcode -c %s | grep 'note: under -fembed-bitcode'

float cmul(const float *a, const float *b) { return a[0] * b[0] - a[1] * b[1]; }
