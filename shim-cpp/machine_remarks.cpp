// Optimisation remarks from the machine passes.
#include "machine_function.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace dovetail;

DtSourceLocation dt_source_location(DtFunction *F, uint32_t Inst) {
  const DILocation *Where = F->Insts[Inst]->getDebugLoc();
  if (!Where)
    return {};
  return {toText(Where->getFilename()), Where->getLine(), Where->getColumn()};
}

bool dt_wants_remarks(DtFunction *F) {
  return MachineOptimizationRemarkEmitter(F->MF, nullptr)
      .allowExtraAnalysis(F->PassName);
}

template <typename Remark>
static void emit(DtFunction &F, uint32_t Inst, StringRef Name, StringRef Text) {
  const MachineInstr *MI = Inst == DT_NONE ? nullptr : F.Insts[Inst];
  DiagnosticLocation Where =
      MI && MI->getDebugLoc() && MI->getDebugLoc().getLine()
          ? DiagnosticLocation(MI->getDebugLoc())
          : DiagnosticLocation(F.MF.getFunction().getSubprogram());
  Remark Said(F.PassName, Name, Where, MI ? MI->getParent() : &F.MF.front());
  Said << Text;
  MachineOptimizationRemarkEmitter(F.MF, nullptr).emit(Said);
}

void dt_remark(DtFunction *F, uint32_t Inst, bool Made, DtText Name,
               DtText Message) {
  auto *Emit = Made ? emit<MachineOptimizationRemark>
                    : emit<MachineOptimizationRemarkMissed>;
  Emit(*F, Inst, fromText(Name), fromText(Message));
}
