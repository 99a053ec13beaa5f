// Names, register classes, features and costs.
#include "machine_function.h"

using namespace llvm;
using namespace dovetail;

DtArchitecture dt_architecture(DtFunction *F) {
  return F->MF.getSubtarget().getTargetTriple().isAArch64() ? DT_AARCH64
                                                            : DT_ARM;
}

bool dt_is_mach_o(DtFunction *F) {
  return F->MF.getSubtarget().getTargetTriple().isOSBinFormatMachO();
}

DtTargetSizes dt_target_sizes(DtFunction *F) {
  return {F->TII.getNumOpcodes(), F->TRI.getNumRegs(),
          F->TRI.getNumRegClasses()};
}

DtText dt_opcode_name(DtFunction *F, uint32_t Opcode) {
  return toText(F->TII.getName(Opcode));
}

DtText dt_register_name(DtFunction *F, uint32_t Reg) {
  return toText(F->TRI.getName(Reg));
}

DtRegisters dt_class_members(DtFunction *F, uint32_t Class) {
  ArrayRef<MCPhysReg> Members = F->TRI.getRegClass(Class)->getRegisters();
  return {Members.data(), Members.size()};
}

DtText dt_tune_cpu(DtFunction *F) {
  return toText(F->MF.getSubtarget().getTuneCPU());
}

bool dt_has_feature(DtFunction *F, DtText Name) {
  const TargetSubtargetInfo &CPU = F->MF.getSubtarget();
  ArrayRef<SubtargetFeatureKV> Features = CPU.getAllProcessorFeatures();
  const auto *Found = lower_bound(Features, fromText(Name));
  return Found != Features.end() && nameOf(*Found) == fromText(Name) &&
         CPU.hasFeature(Found->Value);
}

// LLVM must read its own tables: their layout depends on LLVM_ENABLE_DUMP,
// which Debian's build sets and rustc's does not.
bool dt_opcode_cost(DtFunction *F, uint32_t Opcode, DtCost *Cost) {
  if (!F->CachedModel)
    F->CachedModel.emplace().init(&F->MF.getSubtarget());
  const TargetSchedModel &Model = *F->CachedModel;
  // It is 0 for an opcode whose cost is unknown or depends on its operands.
  double CyclesApart = Model.computeReciprocalThroughput(Opcode);
  if (!Model.hasInstrSchedModel() || CyclesApart == 0)
    return false;
  *Cost = {Model.computeInstrLatency(Opcode), CyclesApart,
           !Model.getMCSchedModel()->isOutOfOrder()};
  return true;
}
