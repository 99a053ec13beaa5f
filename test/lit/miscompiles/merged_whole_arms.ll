; Where tail merging has not joined two arms that are wholly alike, if-conversion keeps one and leaves
; no IT block. The read that is volatile on the other path must stay.
; RUN: %llc -mtriple=thumbv7em-none-eabi %s -o - | FileCheck %s

; Tail merging stops at inline assembly.
; CHECK-LABEL:   assembly:
; CHECK-COUNT-2: ldr{{.*}} #400]
; CHECK-NOT:     #400]
define i32 @assembly(ptr %p, i32 %mode) minsize optsize nounwind {
  %address = getelementptr i8, ptr %p, i32 400
  %first = load i32, ptr %address
  %is_device = icmp eq i32 %mode, 0
  br i1 %is_device, label %device, label %plain
device:
  %a = load volatile i32, ptr %address
  %b = call i32 asm "udiv $0, $1, $2", "=r,r,r"(i32 %a, i32 %first)
  ret i32 %b
plain:
  %c = load i32, ptr %address
  %d = call i32 asm "udiv $0, $1, $2", "=r,r,r"(i32 %c, i32 %first)
  ret i32 %d
}

; When it aims at speed, it leaves short arms that lie apart.
; CHECK-LABEL:   apart:
; CHECK-COUNT-2: ldr{{.*}} #400]
; CHECK-NOT:     #400]
define i32 @apart(ptr %p, i32 %choice, i32 %mode) nounwind {
  %reads = icmp eq i32 %choice, 0
  br i1 %reads, label %fork, label %rest
fork:
  %address = getelementptr i8, ptr %p, i32 400
  %first = load i32, ptr %address
  %is_device = icmp eq i32 %mode, 0
  br i1 %is_device, label %device, label %plain
device:
  %a = load volatile i32, ptr %address
  br label %join
rest:
  %is_five = icmp eq i32 %choice, 5
  br i1 %is_five, label %five, label %other
five:
  %b = call i32 @callee(i32 1)
  br label %join
plain:
  %c = load i32, ptr %address
  br label %join
other:
  %d = call i32 @callee(i32 2)
  %e = add i32 %d, 3
  br label %join
join:
  %second = phi i32 [%a, %device], [%b, %five], [%c, %plain], [%e, %other]
  %divisor = phi i32 [%first, %device], [%choice, %five], [%first, %plain], [%mode, %other]
  %once = udiv i32 %second, %divisor
  %twice = udiv i32 %once, %divisor
  %thrice = udiv i32 %twice, %divisor
  ret i32 %thrice
}

declare i32 @callee(i32)
