// Variables keep their names, their declared types and a location, and -g changes no code.
// RUN: cc() { clang --target=thumbv7m-none-eabi -O2 %unpadded -c %s "$@"; }; \
// RUN: outline() { llvm-dwarfdump --verify "$1" > /dev/null && llvm-dwarfdump "$1" | grep -oE 'DW_TAG_[a-z_]+|DW_AT_location|DW_OP_(fbreg|breg13|addr)|DW_AT_(name|count|decl_line).*|"(const )?char\[.*'; }; \
// RUN: cc -g -o %t.stock.o && cc %load -g -Rpass=dovetail -o %t.o 2> %t.log && cc %load -o %t.plain.o && \
// RUN: outline %t.stock.o > %t.stock && outline %t.o > %t.padded && diff %t.stock %t.padded
// RUN: FileCheck %s --check-prefix=PADDED < %t.log
// RUN: FileCheck %s < %t.padded
// RUN: cmp <(llvm-objcopy -O binary -j .text %t.o -) <(llvm-objcopy -O binary -j .text %t.plain.o -)
// PADDED-COUNT-4: remark: padded
// CHECK: DW_AT_location
// CHECK: DW_OP_{{fbreg|breg13}}
// CHECK-NEXT: "stored"
// CHECK: "char[11]"

// The store that replaces a copy takes over its source line and its link to the variable.
// RUN: clang %load --target=thumbv7m-none-eabi -O2 %unpadded -g -S -emit-llvm -o - %s | FileCheck %s --check-prefix=IR
// IR: store i96 {{.*}} !dbg !{{[0-9]+}}, !DIAssignID [[LINK:![0-9]+]]
// IR-NEXT: #dbg_assign({{.*}}, [[LINK]], ptr
void use(void *);

struct settings { char bytes[19]; };
static const struct settings defaults = { "eighteen  letters?" };

void f(void) { char stored[] = "marmalades"; use(stored); }
void g(void) { char copied[] = "eighteen  letters!"; use(copied); }
void h(void) { struct settings from_static = defaults; use(&from_static); }
void i(void) { char cleared[19] = { 0 }; use(cleared); }
