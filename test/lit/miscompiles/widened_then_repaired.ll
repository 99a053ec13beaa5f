; Re-pairing took a widened pair apart, and joined an 8-byte half with a load 4 bytes away. The
; checker refused that plan, which is an error under -dovetail-strict.
; RUN: %llc -global-isel -global-isel-abort=0 -relocation-model=pic %s -o - | FileCheck %s
; ONLY-LLVM: 22
; CHECK: ldp
target triple = "aarch64-unknown-linux-gnu"

@global_pool = external global [0 x i8], align 16

define hidden i64 @test1() #0 {
  call void @note_distance(ptr noundef nonnull getelementptr inbounds nuw (i8, ptr @global_pool, i64 1280)) #2
  %1 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1276), align 4
  %2 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1284), align 4
  %3 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1288), align 8
  %4 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1292), align 4
  %5 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1300), align 4
  %6 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1304), align 8
  %7 = load i32, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1308), align 4
  %8 = add i32 %7, %2
  %9 = or i32 0, 1
  %10 = mul i32 %8, %9
  store i32 %10, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1292), align 4
  %11 = add i32 %2, %1
  %12 = sub i32 %11, 0
  store i32 %12, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1308), align 4
  %13 = xor i32 %6, %2
  %14 = or i32 %4, 1
  %15 = mul i32 %13, %14
  store i32 %15, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1300), align 4
  %16 = xor i32 %3, %2
  %17 = or i32 %5, 1
  %18 = mul i32 %17, %16
  store i32 %18, ptr getelementptr inbounds nuw (i8, ptr @global_pool, i64 1284), align 4
  ret i64 0
}

declare void @note_distance(ptr noundef) local_unnamed_addr #1

attributes #0 = { minsize nounwind optsize uwtable "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="cortex-a53" "target-features"="+aes,+crc,+fp-armv8,+neon,+perfmon,+sha2,+v8a,-fmv,-outline-atomics" }
attributes #1 = { minsize nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="cortex-a53" "target-features"="+aes,+crc,+fp-armv8,+neon,+perfmon,+sha2,+v8a,-fmv,-outline-atomics" }
attributes #2 = { minsize nounwind optsize }
