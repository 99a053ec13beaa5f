MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 64K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(on_reset)
SECTIONS {
  .vectors : { LONG(ORIGIN(ram) + LENGTH(ram)) KEEP(*(.vectors)) } > flash
  .text : { *(.text .text.*) } > flash
  .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > flash
  .data : { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; } > ram AT > flash
  .bss : { *(.bss .bss.*) . = ALIGN(4); bss_end = .; } > ram
  data_in_flash = LOADADDR(.data);
  /DISCARD/ : { *(.ARM.exidx*) }
}
