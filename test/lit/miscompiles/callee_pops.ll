; A `tailcc` callee pops its arguments, and GlobalISel's call does not say that it writes sp. `dedupe` took
; a copy of sp from before the call for its value afterwards.
; No machine verifier: stock GlobalISel nests the frames of the `memcpy` calls, which it rejects.
; RUN: %llc -verify-machineinstrs=0 -mtriple=aarch64-linux-gnu -global-isel -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: clang --target=aarch64-linux-gnu -static -fuse-ld=lld %t.o -o %t
; RUN: timeout 20 qemu-aarch64 %t
@data = global [400 x i8] zeroinitializer, align 8
@seen = global ptr null

define tailcc void @pops(ptr byval([400 x i8]) align 8 %a, ptr byval([400 x i8]) align 8 %b, ptr byval([400 x i8]) align 8 %c) noinline {
  ret void
}

define void @see(ptr %p) noinline {
  store volatile ptr %p, ptr @seen
  ret void
}

define i64 @moved_by(i64 %n, ptr %p) noinline {
  %area = alloca i8, i64 %n
  call void @see(ptr %area)
  call tailcc void @pops(ptr byval([400 x i8]) align 8 %p, ptr byval([400 x i8]) align 8 %p, ptr byval([400 x i8]) align 8 %p)
  %after = call ptr @llvm.stacksave()
  %seen = load volatile ptr, ptr @seen
  %a = ptrtoint ptr %seen to i64
  %b = ptrtoint ptr %after to i64
  %distance = sub i64 %a, %b
  ret i64 %distance
}

define i32 @main() {
  %distance = call i64 @moved_by(i64 16, ptr @data)
  %wrong = icmp ne i64 %distance, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
