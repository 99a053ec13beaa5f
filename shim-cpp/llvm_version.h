// Every difference between the supported LLVMs. No other file tests the
// version. docs/hosts.md says what the differences mean for users.
#ifndef DOVETAIL_LLVM_VERSION_H
#define DOVETAIL_LLVM_VERSION_H

#include "llvm/Config/llvm-config.h"

#define LLVM_SINCE(Major) (LLVM_VERSION_MAJOR >= (Major))

#include "llvm/Analysis/Loads.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_SINCE(21)
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#endif
#if LLVM_SINCE(22)
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

// The loader resolves data and virtual functions before any of our code runs.
// These are missing from some version. Were they not weak, the wrong LLVM would
// complain of a symbol before plugin.cpp could name the two versions.
asm(".weak _ZN4llvm17OptimizationLevel2O0E\n"
    ".weak "
    "_ZN4llvm19MachineFunctionPass11printIRUnitERNS_11raw_ostreamERNS_"
    "8FunctionE\n"
    ".weak _ZN4llvm32RegisterTargetPassConfigCallbackD1Ev\n"
    ".weak _ZN4llvm4Pass26getAdjustedAnalysisPointerEPKv\n"
    ".weak _ZTVN4llvm17SimpleCaptureInfoE\n"
    ".weak _ZTVN4llvm21DiagnosticInfoGenericE\n"
    ".weak _ZTVN4llvm21SimpleCaptureAnalysisE");

namespace dovetail {
constexpr unsigned BuiltForLLVM = LLVM_VERSION_MAJOR;

#if LLVM_SINCE(20)
using PlainDiagnostic = llvm::DiagnosticInfoGeneric;
#else
using PlainDiagnostic = llvm::DiagnosticInfoInlineAsm;
#endif

inline llvm::StringRef nameOf(const llvm::SubtargetFeatureKV &Feature) {
#if LLVM_SINCE(23)
  return Feature.key();
#else
  return Feature.Key;
#endif
}

// The form in which TargetRegistry takes a triple.
#if LLVM_SINCE(22)
inline const llvm::Triple &forRegistry(const llvm::Triple &T) { return T; }
#else
inline const std::string &forRegistry(const llvm::Triple &T) { return T.str(); }
#endif

inline std::optional<uint64_t> entryCount(const llvm::Function &F) {
#if LLVM_SINCE(23)
  return F.getEntryCount();
#else
  if (auto Calls = F.getEntryCount())
    return Calls->getCount();
  return std::nullopt;
#endif
}

// Whether Object had these bytes when the function began. It may be freed
// since: that is for the caller to rule out.
inline bool wasDereferenceable(const llvm::Value *Object, llvm::Align Alignment,
                               const llvm::APInt &Size,
                               const llvm::DataLayout &Layout) {
#if LLVM_SINCE(23)
  return isDereferenceableAndAlignedPointer(Object, Alignment, Size, Layout,
                                            /*IgnoreFree=*/true);
#else
  return isDereferenceableAndAlignedPointer(Object, Alignment, Size, Layout);
#endif
}

// The number of an operand's register class. Negative if it has none.
inline int operandClass([[maybe_unused]] const llvm::MachineFunction &MF,
                        const llvm::TargetInstrInfo &TII,
                        const llvm::MCInstrDesc &Desc, unsigned Operand) {
#if LLVM_SINCE(22)
  return TII.getOpRegClassID(Desc.operands()[Operand]);
#else
  const llvm::TargetRegisterClass *Class =
      TII.getRegClass(Desc, Operand, MF.getSubtarget().getRegisterInfo(), MF);
  return Class ? int(Class->getID()) : -1;
#endif
}

inline bool
hasDeactivationSymbol([[maybe_unused]] const llvm::MachineInstr &MI) {
#if LLVM_SINCE(22)
  return MI.getDeactivationSymbol();
#else
  return false;
#endif
}

// Calls Add(Passes, Level, IsBeforeLink) at the end of each optimisation
// pipeline but that of a full LTO link.
template <typename Adder>
void onOptimizerLast(llvm::PassBuilder &Builder, Adder Add) {
  using namespace llvm;
#if LLVM_SINCE(20)
  Builder.registerOptimizerLastEPCallback([Add](ModulePassManager &Passes,
                                                OptimizationLevel Level,
                                                ThinOrFullLTOPhase Phase) {
    Add(Passes, Level,
        Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
            Phase == ThinOrFullLTOPhase::FullLTOPreLink);
  });
#else
  // The phase is not told, but shows: only a pipeline with a link to follow
  // keeps the bodies of available_externally functions.
  Builder.registerOptimizerLastEPCallback(
      [Add](ModulePassManager &Passes, OptimizationLevel Level) {
        std::string SoFar;
        raw_string_ostream Stream(SoFar);
        Passes.printPipeline(Stream, [](StringRef Class) { return Class; });
        Add(Passes, Level,
            !StringRef(SoFar).contains("EliminateAvailableExternallyPass"));
      });
#endif
}

// Calls Extend(Config) for each code generator, before it has a machine pass.
// The pass that Extend returns joins the pipeline.
using PipelineExtender = llvm::Pass *(llvm::TargetPassConfig &);
template <PipelineExtender Extend> void onCodeGenPipeline() {
  using namespace llvm;
#if LLVM_SINCE(21)
  static RegisterTargetPassConfigCallback Callback(
      [](TargetMachine &, PassManagerBase &Passes, TargetPassConfig *Config) {
        Passes.add(Extend(*Config));
      });
#else
  // There is no callback. But every pipeline asks the registry for gc-lowering
  // early on, so a stand-in for that pass gets to see the pipeline being built.
  static PassInfo::NormalCtor_t CreateOriginal;
  static char ID;
  struct StandIn : ImmutablePass {
    StandIn() : ImmutablePass(ID) {}
    void preparePassManager(PMStack &Stack) override {
      PMTopLevelManager &Passes = *Stack.top()->getTopLevelManager();
      if (Pass *Config = Passes.findAnalysisPass(&TargetPassConfig::ID))
        Passes.schedulePass(Extend(*static_cast<TargetPassConfig *>(Config)));
      Passes.schedulePass(CreateOriginal());
    }
  };
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  static PassInfo Named("dovetail-stand-in", "dovetail-stand-in", &ID, nullptr,
                        false, true);
  Registry.registerPass(Named);
  initializeLowerIntrinsicsPass(Registry);
  auto *Info = const_cast<PassInfo *>(Registry.getPassInfo(&GCLoweringID));
  CreateOriginal = Info->getNormalCtor();
  Info->setNormalCtor([]() -> Pass * { return new StandIn; });
#endif
}
} // namespace dovetail

#undef LLVM_SINCE

#endif
