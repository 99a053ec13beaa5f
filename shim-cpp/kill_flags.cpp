// Marks last uses and dead definitions anew. LLVM's own function for this walks
// every alias of each register, which for a vector register is dozens.
#include "machine_function.h"
#include "llvm/CodeGen/MachineInstrBundle.h"

using namespace llvm;

namespace {
class LiveUnits {
  const TargetRegisterInfo &TRI;
  BitVector Live;

public:
  LiveUnits(const TargetRegisterInfo &TRI)
      : TRI(TRI), Live(TRI.getNumRegUnits()) {}

  void set(MCRegister Reg, bool IsLive) {
    for (MCRegUnit Unit : TRI.regunits(Reg))
      Live[unsigned(Unit)] = IsLive;
  }

  bool holdsAnyOf(MCRegister Reg) const {
    for (MCRegUnit Unit : TRI.regunits(Reg))
      if (Live[unsigned(Unit)])
        return true;
    return false;
  }

  void keepOnly(const MachineOperand &Mask) {
    for (unsigned Unit : Live.set_bits())
      for (MCRegUnitRootIterator Root(MCRegUnit(Unit), &TRI); Root.isValid();
           ++Root)
        if (Mask.clobbersPhysReg(*Root))
          Live.reset(Unit);
  }
};
} // namespace

static LiveUnits liveAfter(DtFunction &F, const MachineBasicBlock &MBB) {
  LiveUnits Live(F.TRI);
  for (const MachineBasicBlock *Next : MBB.successors())
    for (const auto &Entry : Next->liveins())
      Live.set(Entry.PhysReg, true);
  // A return does not name the registers that the caller gets back.
  if (MBB.isReturnBlock() && F.MFI.isCalleeSavedInfoValid())
    for (const CalleeSavedInfo &Saved : F.MFI.getCalleeSavedInfo())
      if (Saved.isRestored())
        Live.set(Saved.getReg(), true);
  return Live;
}

// A missing mark is always safe. So none goes on a bundle's members, which may
// read each other's results, or on what a return defines: it may be
// conditional.
void dt_recompute_kill_flags(DtFunction *F, uint32_t Block) {
  LiveUnits Live = liveAfter(*F, *F->Blocks[Block]);
  auto IsLast = [&](const MachineOperand &MO) {
    return !Live.holdsAnyOf(MO.getReg()) && !F->MRI.isReserved(MO.getReg()) &&
           !MO.getParent()->isBundledWithPred();
  };
  SmallVector<MachineOperand *, 8> Defs, Uses, Masks;
  for (MachineInstr &MI : reverse(*F->Blocks[Block])) {
    if (MI.isDebugInstr())
      continue;
    Defs.clear(), Uses.clear(), Masks.clear();
    for (MachineOperand &MO : mi_bundle_ops(MI))
      if (MO.isRegMask())
        Masks.push_back(&MO);
      else if (MO.isReg() && MO.getReg().isPhysical() && !MO.isDebug())
        (MO.isDef() ? Defs : Uses).push_back(&MO);

    for (MachineOperand *MO : Defs)
      MO->setIsDead(IsLast(*MO) && !MI.isReturn());
    for (MachineOperand *MO : Defs)
      Live.set(MO->getReg(), false);
    for (MachineOperand *MO : Masks)
      Live.keepOnly(*MO);
    // Only a register's first use. An expansion may overwrite a killed operand
    // while an earlier one still names that register.
    for (MachineOperand *MO : Uses) {
      MO->setIsKill(MO->readsReg() && IsLast(*MO));
      if (MO->readsReg())
        Live.set(MO->getReg(), true);
    }
  }
}
