/* Everything lies in the 4 MiB of RAM at BASE, where qemu loads it. */
ENTRY(reset)
SECTIONS {
  .vectors BASE : { LONG(BASE + 4M) KEEP(*(.vectors)) }
  .support : { *workload.o(.text .text.*) *board.o(.text .text.*) *.a:*(.text .text.*) }
  /* What is left is the library, whose instructions are counted. */
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  /* qemu is slow to write a page that holds code. */
  .data : ALIGN(4K) { *(.data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }
  end = ALIGN(8);
}
