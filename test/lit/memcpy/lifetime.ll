; Up to LLVM 21 a lifetime marker has a size, and the back end may move an access beyond it past the marker.
; ONLY-LLVM: 19, 20, 21
; RUN: %opt -passes=dovetail-pad-memcpy,verify -S %s | FileCheck %s
target triple = "thumbv7m-none-eabi"

declare void @use(ptr, ptr)

; CHECK:      lifetime.start.p0(i64 20, ptr %from)
; CHECK-NEXT: lifetime.start.p0(i64 19, ptr %other)
; CHECK:      lifetime.start.p0(i64 -1, ptr %to)
; CHECK-NEXT: memcpy{{.*}} i32 20,
; CHECK-NEXT: lifetime.end.p0(i64 20, ptr %from)
; CHECK:      lifetime.end.p0(i64 20, ptr %to)
define void @f() {
  %from = alloca [19 x i8]
  %to = alloca [19 x i8]
  %other = alloca [19 x i8]
  call void @llvm.lifetime.start.p0(i64 19, ptr %from)
  call void @llvm.lifetime.start.p0(i64 19, ptr %other)
  call void @use(ptr %from, ptr %other)
  call void @llvm.lifetime.start.p0(i64 -1, ptr %to)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 19, i1 false)
  call void @llvm.lifetime.end.p0(i64 19, ptr %from)
  call void @use(ptr %to, ptr %other)
  call void @llvm.lifetime.end.p0(i64 19, ptr %to)
  ret void
}
