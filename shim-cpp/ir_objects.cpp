// What the IR passes need and LLVM's C API lacks.
#include "llvm_version.h"
#include "text.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;
using namespace dovetail;

void dt_features(void *Handle, const DtText *Names, bool *Present,
                 size_t Count) {
  auto *F = static_cast<Function *>(Handle);
  Triple TargetTriple(F->getParent()->getTargetTriple());
  std::string Problem;
  const Target *Backend =
      TargetRegistry::lookupTarget(forRegistry(TargetTriple), Problem);
  if (!Backend)
    return dt_error(F, toText(Problem));
  std::unique_ptr<MCSubtargetInfo> Subtarget(Backend->createMCSubtargetInfo(
      forRegistry(TargetTriple),
      F->getFnAttribute("target-cpu").getValueAsString(),
      F->getFnAttribute("target-features").getValueAsString()));
  for (const SubtargetFeatureKV &Feature : Subtarget->getAllProcessorFeatures())
    for (size_t Index = 0; Index < Count; ++Index)
      if (fromText(Names[Index]) == nameOf(Feature))
        Present[Index] = Subtarget->hasFeature(Feature.Value);
}

static GlobalVariable *asVariable(void *Handle) {
  return dyn_cast<GlobalVariable>(static_cast<Value *>(Handle));
}

DtConstant dt_describe_constant(void *Handle) {
  GlobalVariable *Global = asVariable(Handle);
  if (!Global)
    return {};
  return {Global->isConstant() && Global->hasDefinitiveInitializer(),
          Global->hasSection() || Global->hasImplicitSection(),
          Global->canIncreaseAlignment()};
}

void *dt_constant_bytes(void *Handle) {
  GlobalVariable *Global = asVariable(Handle);
  return Global ? ReadByteArrayFromGlobal(Global, 0) : nullptr;
}

void dt_set_allocated_type(void *Alloca, void *NewType) {
  static_cast<AllocaInst *>(Alloca)->setAllocatedType(
      static_cast<Type *>(NewType));
}

void dt_add_metadata(void *Global, uint32_t Kind, void *Node) {
  asVariable(Global)->addMetadata(Kind, *static_cast<MDNode *>(Node));
}
