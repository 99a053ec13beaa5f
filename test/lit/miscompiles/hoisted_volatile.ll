; Both arms begin with one `ldr`. Branch folding hoists the invariant one and erases the volatile one,
; which then looks like a repetition of the first read.
; RUN: %llc -mtriple=aarch64-linux-gnu -mcpu=apple-m1 %s -o - | FileCheck %s
; RUN: %llc -mtriple=thumbv7m-none-eabi %s -o - | FileCheck %s

declare void @checked(i32, i32)
declare void @cached(i32, i32)

; CHECK-LABEL: one_way:
; CHECK:       ldr{{.*}}#400]
; CHECK:       ldr{{.*}}#400]
define void @one_way(ptr dereferenceable(404) align 4 %base, i32 %unused, i32 %is_device) {
  %p = getelementptr inbounds i32, ptr %base, i32 100
  %first = load i32, ptr %p
  %test = icmp eq i32 %is_device, 0
  br i1 %test, label %device, label %constant
device:
  %v = load volatile i32, ptr %p
  %v1 = add i32 %v, 1
  call void @checked(i32 %v1, i32 %first)
  call void @checked(i32 1, i32 2)
  ret void
constant:
  %w = load i32, ptr %p, !invariant.load !0
  %w1 = add i32 %w, 1
  call void @cached(i32 %w1, i32 %first)
  call void @cached(i32 3, i32 4)
  ret void
}

; CHECK-LABEL: other_way:
; CHECK:       ldr{{.*}}#400]
; CHECK:       ldr{{.*}}#400]
define void @other_way(ptr dereferenceable(404) align 4 %base, i32 %unused, i32 %is_device) {
  %p = getelementptr inbounds i32, ptr %base, i32 100
  %first = load i32, ptr %p
  %test = icmp eq i32 %is_device, 0
  br i1 %test, label %constant, label %device
device:
  %v = load volatile i32, ptr %p
  %v1 = add i32 %v, 1
  call void @checked(i32 %v1, i32 %first)
  call void @checked(i32 1, i32 2)
  ret void
constant:
  %w = load i32, ptr %p, !invariant.load !0
  %w1 = add i32 %w, 1
  call void @cached(i32 %w1, i32 %first)
  call void @cached(i32 3, i32 4)
  ret void
}

!0 = !{}
