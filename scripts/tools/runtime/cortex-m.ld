/* For qemu's mps3-an547, which loads each section where it belongs. */
ENTRY(_start)
SECTIONS {
  .vectors 0 : { LONG(0x20080000) KEEP(*(.vectors)) }
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .ARM.extab : { *(.ARM.extab*) }
  .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; }
  .data 0x01000000 : { *(.data .data.*) }
  .got : { *(.got .got.*) }
  .bss : { *(.bss .bss.*) }
}
