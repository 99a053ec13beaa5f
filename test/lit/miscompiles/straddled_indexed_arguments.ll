; LLVM also makes one load of the end of one `byval` argument and the start of the next if both have the same
; variable index. Its memory operand then names a `getelementptr`, which was not taken for part of an argument.
; `pair-late` sank the load below a store to the second argument.
; RUN: %llc -O2 -filetype=obj %s -o %t.o
; RUN: clang --target=aarch64-linux-gnu -nostdlib -static -fuse-ld=lld %t.o -o %t
; RUN: timeout 20 qemu-aarch64 %t
target triple = "aarch64-linux-gnu"

define i64 @tested(i64 %i, i64 %j, i64 %n, ptr noalias %p, ptr byval([4 x i32]) align 8 %a, ptr byval([4 x i32]) align 8 %b) noinline nounwind optsize {
entry:
  ; The loads through %p make the two blocks a chain.
  %first = load i64, ptr %p
  %ai = getelementptr i32, ptr %a, i64 %i
  %bi = getelementptr i32, ptr %b, i64 %i
  %a3 = getelementptr i8, ptr %ai, i64 8
  %b0 = getelementptr i8, ptr %bi, i64 -4
  %low = load i32, ptr %a3
  %high = load i32, ptr %b0
  %low.wide = zext i32 %low to i64
  %high.wide = zext i32 %high to i64
  %shifted = shl i64 %high.wide, 32
  %both = or i64 %low.wide, %shifted
  %skips = icmp eq i64 %n, 0
  br i1 %skips, label %join, label %write

write:
  %at = getelementptr i32, ptr %b, i64 %j
  %word = trunc i64 %n to i32
  store i32 %word, ptr %at
  ; This keeps the second load from rising.
  store i32 0, ptr %ai
  br label %join

join:
  %rest = load i64, ptr %ai, align 4
  %sum = add i64 %both, %rest
  %p1 = getelementptr i8, ptr %p, i64 8
  %second = load i64, ptr %p1
  %factor = or i64 %first, %second
  %product = mul i64 %sum, %factor
  ret i64 %product
}

@ones = global [2 x i64] [i64 1, i64 1]
@zeros = global [4 x i32] zeroinitializer, align 8

define void @_start() nounwind {
  %found = call i64 @tested(i64 1, i64 0, i64 1, ptr @ones, ptr byval([4 x i32]) align 8 @zeros, ptr byval([4 x i32]) align 8 @zeros)
  %is.wrong = icmp ne i64 %found, 0
  %status = zext i1 %is.wrong to i64
  call void asm sideeffect "svc 0", "{x0},{x8}"(i64 %status, i64 93)
  unreachable
}
