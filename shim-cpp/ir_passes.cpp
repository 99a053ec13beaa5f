// Puts the IR passes into the pass manager, and emits their remarks.
#include "ir_passes.h"
#include "llvm_version.h"
#include "text.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace dovetail;

namespace {
struct RecordSettings : PassInfoMixin<RecordSettings> {
  static StringRef name() { return "dovetail-record-settings"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (Function &F : M)
      if (!F.isDeclaration())
        dovetail_record_settings(&F);
    return PreservedAnalyses::all();
  }
};

struct RecordOptOuts : PassInfoMixin<RecordOptOuts> {
  static StringRef name() { return "dovetail-record-opt-outs"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (M.getNamedGlobal("llvm.global.annotations"))
      for (Function &F : M)
        dovetail_record_opt_out(&F);
    return PreservedAnalyses::all();
  }
};

constexpr char PadMemcpyName[] = "dovetail-pad-memcpy";

struct PadMemcpy : PassInfoMixin<PadMemcpy> {
  static StringRef name() { return PadMemcpyName; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    Triple Target(M.getTargetTriple());
    DtIrModule Described{
        &M,
        &Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
        toText(Triple::getArchTypeName(Target.getArch())), Target.isOSDarwin(),
        M.getPICLevel() != PICLevel::NotPIC};
    return dovetail_pad_memcpy(&Described) ? PreservedAnalyses::none()
                                           : PreservedAnalyses::all();
  }
};

void addPadMemcpy(ModulePassManager &Passes, OptimizationLevel Level) {
  if (Level != OptimizationLevel::O0)
    Passes.addPass(PadMemcpy());
}
} // namespace

void dovetail::registerIRPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(RecordOptOuts());
      });
  onOptimizerLast(Builder, [](ModulePassManager &Passes,
                              OptimizationLevel Level, bool IsBeforeLink) {
    // Before an LTO link, inlining may yet bring a size check to a padded slot.
    if (IsBeforeLink)
      Passes.addPass(RecordSettings());
    else
      addPadMemcpy(Passes, Level);
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(addPadMemcpy);
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == PadMemcpyName)
          Passes.addPass(PadMemcpy());
        return Name == PadMemcpyName;
      });
  // This is how -print-after and its like find the pass.
  if (auto *Callbacks = Builder.getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(PadMemcpyName, PadMemcpyName);
}

void dt_ir_remark(const DtIrModule *Described, void *At, bool Passed,
                  DtText Name, const DtRemarkPart *Parts, size_t Count) {
  auto *I = static_cast<Instruction *>(At);
  auto Emit = [&](DiagnosticInfoOptimizationBase &&Remark) {
    for (const DtRemarkPart &Part : ArrayRef(Parts, Count))
      Remark.insert(ore::NV(fromText(Part.key), fromText(Part.text)));
    static_cast<FunctionAnalysisManager *>(Described->function_analysis_manager)
        ->getResult<OptimizationRemarkEmitterAnalysis>(*I->getFunction())
        .emit(Remark);
  };
  if (Passed)
    Emit(OptimizationRemark(PadMemcpyName, fromText(Name), I));
  else
    Emit(OptimizationRemarkMissed(PadMemcpyName, fromText(Name), I));
}
