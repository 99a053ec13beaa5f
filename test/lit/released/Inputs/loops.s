# A loop to pad, and one with a call, which is skipped.
	.set noreorder
	.set volatile
	.set noat
	.set nomacro
	.arch ev6
	.text

	.align 4
	.globl select_fold
	.ent select_fold
select_fold:
	.frame $30,0,$26,0
	.prologue 0
	mov $31,$0
	.align 4
$L2:
	ldq $1,0($16)
	lda $16,8($16)
	cmpeq $17,$16,$2
	lda $3,1($0)
	xor $0,$1,$0
	cmovlbc $1,$3,$0
	beq $2,$L2
	ret $31,($26),1
	.end select_fold

	.ent calls
calls:
$L9:
	bsr $26,select_fold
	bne $0,$L9
	ret $31,($26),1
	.end calls
