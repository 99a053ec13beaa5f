; RUN: . %S/Inputs/common.sh; %llc "${options[@]}" -mcpu=cortex-a72 -pass-remarks=dovetail \
; RUN:   -pass-remarks-missed=dovetail %s -o - 2>remarks.txt | grep -v prefalign | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < remarks.txt

; Code in a section of its own keeps its padding there.
; RUN: . %S/Inputs/common.sh; %llc "${options[@]}" -mcpu=cortex-a72 -enable-split-machine-functions \
; RUN:   %s -o - | FileCheck %s --check-prefix=SPLIT
; SPLIT-LABEL: partly_cold:
; SPLIT: nop
; SPLIT: partly_cold.cold:
; SPLIT-NOT: nop

target triple = "aarch64-linux-gnu"

declare void @g()

; REMARK: 'small' is not diluted: it is optimised for size (optsize)
define void @small() optsize nounwind {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret void
}

; REMARK: 'smallest' is not diluted: it is optimised for size (minsize)
define void @smallest() minsize nounwind {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret void
}

; REMARK: 'bare' is not diluted: it is naked
define void @bare() naked nounwind {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  unreachable
}

; REMARK: 'rare' is not diluted: it is cold
define void @rare() cold nounwind {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret void
}

; REMARK: 'never_ran' is not diluted: the profile says it is cold
define void @never_ran() nounwind !prof !0 {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret void
}

define void @at_level_zero() noinline optnone nounwind {
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret void
}

; REMARK: 1 block(s) of 'partly_cold' are not diluted: the profile says they are cold
; REMARK: spread branches with {{[12]}} NOP(s)
; CHECK-NOT: nop
; CHECK: partly_cold:
; CHECK: nop
; CHECK: %seldom
; CHECK-NOT: nop
define i32 @partly_cold(i64 %n) nounwind !prof !1 {
  %rare = icmp eq i64 %n, 0
  br i1 %rare, label %seldom, label %often, !prof !2
often:
  call void @g() call void @g() call void @g() call void @g() call void @g()
  ret i32 1
seldom:
  call void @g() call void @g() call void @g() call void @g() call void @g() call void @g()
  unreachable
}

!llvm.module.flags = !{!3}
!0 = !{!"function_entry_count", i64 0}
!1 = !{!"function_entry_count", i64 9000}
!2 = !{!"branch_weights", i32 0, i32 9000}
!3 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 9000},
  !{!"MaxCount", i64 9000}, !{!"MaxInternalCount", i64 9000}, !{!"MaxFunctionCount", i64 9000},
  !{!"NumCounts", i64 3}, !{!"NumFunctions", i64 2},
  !{!"DetailedSummary", !{!{i32 10000, i64 9000, i32 1}, !{i32 999999, i64 5, i32 3}}}}}
