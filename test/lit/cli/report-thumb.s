// Two versions of a firmware image whose figures can be counted by eye.
// RUN: echo 'SECTIONS { .text 0x8000000 : { *(.text*) *(.rodata.merged) } .rodata : { *(.rodata) } \
// RUN:   .data 0x20000000 : { *(.data) } .bss : { *(.bss) } /DISCARD/ : { *(.ARM.exidx*) } }' > link.ld
// RUN: for endian in "" eb; do for side in old new; do mkdir -p $side; \
// RUN:     clang --target=thumb${endian}v7em-none-eabi -x assembler-with-cpp -D$side -c %s -o $side/code.o; \
// RUN:     clang --target=thumb${endian}v7em-none-eabi -fuse-ld=lld -nostdlib -T link.ld -e sum $side/code.o -o $side/firmware.elf; \
// RUN:   done; \
// RUN:   dovetail report --diff {old,new}/firmware.elf | FileCheck %s --implicit-check-not=pairs --implicit-check-not=dense; \
// RUN: done

// The 8 bytes of constants that the script puts behind the code are no instructions.
// CHECK:      bytes 28 24 -4
// CHECK-NEXT: instructions 6 6 =
// CHECK-NEXT: narrow (16-bit) 4 6 +2
// CHECK-NEXT: wide (32-bit) 2 0 -2
// CHECK-NEXT: literal pools 4 4 =
// CHECK-NEXT: read-only data 12 12 =
// CHECK-NEXT: loaded (flash) 44 40 -4
// CHECK-NEXT: file size
// CHECK:      1 of 2 functions changed, in 1 linked file.
// CHECK:      16 -> 12 4 2 -> 0 sum
// CHECK:      ldr.w r8, [r0] |
// RUN: dovetail report --diff --json {old,new}/firmware.elf | grep -E '\.word +0xf000f000'

// In a folder the objects are counted, and what the firmware saves is shown beside that.
// RUN: dovetail report old new | FileCheck %s --check-prefix=FOLDER
// FOLDER:     read-only data 20 20 =
// FOLDER-NOT: flash
// FOLDER:     in 1 object file.
// FOLDER:     bytes loaded (flash) file size linked file
// FOLDER-NEXT: 28 -> 24 44 -> 40 {{.*}} firmware.elf

// Without symbols, Thumb cannot be told from data.
// RUN: llvm-strip {old,new}/firmware.elf; dovetail report {old,new}/firmware.elf | FileCheck %s --check-prefix=STRIPPED
// STRIPPED:      bytes 28 24 -4
// STRIPPED-NEXT: read-only data

  .syntax unified
  .thumb
  .globl sum
  .type sum, %function
sum:
#ifdef old
  ldr.w r8, [r0]
  add.w r0, r8, #1
#else
  ldr r2, [r0]
  adds r0, r2, #1
#endif
  ldr r1, 1f
  bx lr
  // Data that reads as a wide instruction.
1:.word 0xf000f000
  .size sum, . - sum

  .type last, %function
last:
  nop
  bx lr
  .size last, . - last

  .section .rodata.merged, "a"
  .zero 8
  .section .rodata
  .zero 12
  .data
  .word 1
  .bss
  .zero 64
