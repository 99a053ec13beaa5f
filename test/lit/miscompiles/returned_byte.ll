; GlobalISel says that a call keeps all of x0 if its first argument is `returned`, even a narrow one.
; The callee gives back only that byte, and `dedupe` took w0 for the whole constant afterwards.
; RUN: %llc -mtriple=aarch64-linux-gnu -global-isel -filetype=obj %s -o %t.o
; RUN: clang --target=aarch64-linux-gnu -static -fuse-ld=lld %t.o -o %t
; RUN: timeout 20 qemu-aarch64 %t
define i32 @id(i32 %x) noinline { ret i32 %x }
define i8 @narrow(i8 returned %c) noinline {
  %wide = sext i8 %c to i32
  %same = call i32 @id(i32 %wide)
  %back = trunc i32 %same to i8
  ret i8 %back
}
define i32 @is_wrong(i32 %x) noinline {
  %wrong = icmp ne i32 %x, 255
  %status = zext i1 %wrong to i32
  ret i32 %status
}
define i32 @main() {
  call i8 @narrow(i8 255)
  %status = call i32 @is_wrong(i32 255)
  ret i32 %status
}
