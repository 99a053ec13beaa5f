// A function as a whole: its blocks, registers, loops and frame.
#include "machine_function.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace dovetail;

static DtRegisters lend(const std::vector<uint16_t> &Registers) {
  return {Registers.data(), Registers.size()};
}

static void describeBlocks(DtFunction &F) {
  auto &Lent = F.Lent;
  F.Blocks.clear(), Lent.Blocks.clear();
  Lent.Successors.clear(), Lent.LiveIns.clear();
  F.LayoutIndex.resize(F.MF.getNumBlockIDs());
  for (MachineBasicBlock &MBB : F.MF) {
    F.LayoutIndex[MBB.getNumber()] = F.Blocks.size();
    F.Blocks.push_back(&MBB);
  }
  for (MachineBasicBlock &MBB : F.MF) {
    DtBlock Block{};
    bool Returns = any_of(MBB.terminators(),
                          [](MachineInstr &MI) { return MI.isReturn(); });
    Block.flags = flagIf(Returns, DT_BLOCK_RETURNS) |
                  flagIf(MBB.isEHPad(), DT_BLOCK_LANDING_PAD) |
                  flagIf(MBB.getAlignment() > 1, DT_BLOCK_ALIGNED) |
                  flagIf(MBB.isEHPad() || MBB.hasAddressTaken() ||
                             MBB.isInlineAsmBrIndirectTarget(),
                         DT_BLOCK_ENTERED_INDIRECTLY);
    for (MachineBasicBlock *Successor : MBB.successors())
      Lent.Successors.push_back(F.indexOf(Successor)), ++Block.successor_count;
    for (const auto &LiveIn : MBB.liveins_dbg())
      Lent.LiveIns.push_back(LiveIn.PhysReg), ++Block.live_in_count;
    Lent.Blocks.push_back(Block);
  }
  // Only now have the arrays stopped moving.
  const uint32_t *Successors = Lent.Successors.data();
  const uint16_t *LiveIns = Lent.LiveIns.data();
  for (DtBlock &Block : Lent.Blocks) {
    Block.successors = Successors, Successors += Block.successor_count;
    Block.live_ins = LiveIns, LiveIns += Block.live_in_count;
  }
}

static void describeRegisters(DtFunction &F) {
  auto &Lent = F.Lent;
  Lent.CalleeSaved.clear(), Lent.Saved.clear();
  for (const MCPhysReg *Reg = F.MRI.getCalleeSavedRegs(); *Reg; ++Reg)
    Lent.CalleeSaved.push_back(*Reg);
  if (F.MFI.isCalleeSavedInfoValid())
    for (const CalleeSavedInfo &Saved : F.MFI.getCalleeSavedInfo())
      Lent.Saved.push_back(Saved.getReg());
  else if (!F.LIS)
    copy_if(Lent.CalleeSaved, std::back_inserter(Lent.Saved),
            [&](MCPhysReg Reg) { return F.MRI.isPhysRegModified(Reg); });
}

// GlobalISel leaves the machine function's own mark unset.
static bool isReentered(const MachineFunction &MF) {
  return MF.exposesReturnsTwice() ||
         MF.getFrameInfo().hasFunctionContextIndex() ||
         (MF.getTarget().Options.EnableGlobalISel &&
          MF.getFunction().callsFunctionThatReturnsTwice());
}

DtOutline dt_outline(DtFunction *F) {
  describeBlocks(*F);
  describeRegisters(*F);
  return {F->Lent.Blocks.data(),
          F->Lent.Blocks.size(),
          F->MRI.getReservedRegs().getData().data(),
          lend(F->Lent.CalleeSaved),
          lend(F->Lent.Saved),
          F->MRI.tracksLiveness(),
          F->MF.hasEHFunclets(),
          F->MF.getDataLayout().isBigEndian(),
          F->MF.getFunction().hasOptSize(),
          F->MF.getSubtarget().getTargetTriple().isOSBinFormatELF(),
          isReentered(F->MF),
          F->MF.getProperties().hasProperty(
              MachineFunctionProperties::Property::Selected)};
}

static DtProfile describeProfile(DtFunction *F, const MachineLoopInfo &Loops,
                                 const MachineBlockFrequencyInfo &Frequencies) {
  F->Lent.Profile.clear();
  for (MachineBasicBlock *MBB : F->Blocks) {
    if (!MBB) {
      F->Lent.Profile.push_back({0, DT_NONE, DT_NONE, false});
      continue;
    }
    DtBlockProfile Profile{Frequencies.getBlockFreqRelativeToEntryBlock(MBB),
                           DT_NONE, DT_NONE, false};
    if (MachineLoop *Loop = Loops.getLoopFor(MBB)) {
      Profile.loop_header = F->indexOf(Loop->getHeader());
      if (MachineLoop *Outer = Loop->getParentLoop())
        Profile.outer_header = F->indexOf(Outer->getHeader());
      Profile.loop_must_progress =
          Loop->getHeader() == MBB &&
          (F->MF.getFunction().mustProgress() ||
           findOptionMDForLoopID(Loop->getLoopID(), "llvm.loop.mustprogress"));
    }
    F->Lent.Profile.push_back(Profile);
  }
  return {F->Lent.Profile.data(), F->Lent.Profile.size()};
}

DtProfile dt_profile(DtFunction *F) {
  if (F->Loops)
    return describeProfile(F, *F->Loops, *F->Frequencies);
  MachineDominatorTree Dominators(F->MF);
  MachineLoopInfo Loops(Dominators);
  MachineBlockFrequencyInfo Frequencies;
  Frequencies.calculate(F->MF, F->Probabilities, Loops);
  return describeProfile(F, Loops, Frequencies);
}

DtFrame dt_frame(DtFunction *F) {
  MachineFrameInfo &MFI = F->MFI;
  bool HasLocalBlock = MFI.getUseLocalStackAllocationBlock();
  F->Lent.Objects.clear();
  for (int I = 0; I < MFI.getObjectIndexEnd(); ++I)
    F->Lent.Objects.push_back(
        {uint64_t(MFI.getObjectSize(I)), MFI.getObjectAlign(I).value(),
         flagIf(MFI.isSpillSlotObjectIndex(I), DT_OBJECT_SPILL) |
             flagIf(MFI.isDeadObjectIndex(I), DT_OBJECT_DEAD) |
             flagIf(MFI.isVariableSizedObjectIndex(I),
                    DT_OBJECT_VARIABLE_SIZE) |
             flagIf(MFI.getObjectAllocation(I), DT_OBJECT_FROM_ALLOCA) |
             flagIf(HasLocalBlock && MFI.isObjectPreAllocated(I),
                    DT_OBJECT_IN_LOCAL_BLOCK) |
             flagIf(MFI.getStackID(I) != TargetStackID::Default ||
                        MFI.isStatepointSpillSlotObjectIndex(I),
                    DT_OBJECT_SPECIAL)});
  return {F->Lent.Objects.data(),
          F->Lent.Objects.size(),
          MFI.getMaxCallFrameSize(),
          HasLocalBlock ? uint64_t(MFI.getLocalFrameSize()) : 0,
          uint32_t(MFI.getStackProtectorIndex()),
          F->MF.getSubtarget().getFrameLowering()->hasFP(F->MF),
          F->TRI.hasStackRealignment(F->MF),
          MFI.hasStackMap() || MFI.hasPatchPoint() ||
              F->MF.getFunction().hasGC()};
}

void dt_mark_named_objects(DtFunction *F, bool *IsNamed) {
  for (const MachineBasicBlock &MBB : F->MF)
    for (const MachineInstr &MI : MBB.instrs())
      for (const MachineOperand &MO : MI.operands())
        if (MO.isFI() && MO.getIndex() >= 0 && !MI.isDebugInstr() &&
            (MI.mayLoad() || !MI.mayStore()))
          IsNamed[MO.getIndex()] = true;
}
