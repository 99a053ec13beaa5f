// The state behind the opaque DtFunction: numbers for what Rust refers to, and
// the arrays that it borrows.
#ifndef DOVETAIL_MACHINE_FUNCTION_H
#define DOVETAIL_MACHINE_FUNCTION_H

#include "llvm_version.h"
#include "text.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DataLayout.h"

namespace llvm {
class LiveIntervals;
class MachineBlockFrequencyInfo;
class MachineBranchProbabilityInfo;
class MachineLoopInfo;
} // namespace llvm

struct DtFunction {
  llvm::MachineFunction &MF;
  const char *PassName;
  llvm::function_ref<bool()> ShouldSkip;
  const llvm::MachineBranchProbabilityInfo &Probabilities;
  llvm::AAResults *AA;      // null in a pass that asks no alias question
  llvm::LiveIntervals *LIS; // null after register allocation
  // Null where LLVM would not compute them anyway.
  const llvm::MachineLoopInfo *Loops;
  const llvm::MachineBlockFrequencyInfo *Frequencies;

  const llvm::TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  const llvm::TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  llvm::MachineRegisterInfo &MRI = MF.getRegInfo();
  llvm::MachineFrameInfo &MFI = MF.getFrameInfo();

  std::vector<llvm::MachineBasicBlock *> Blocks{}; // null once erased
  std::vector<uint32_t> LayoutIndex{};             // by LLVM's block number
  std::vector<llvm::MachineInstr *> Insts{};
  std::vector<llvm::MachineMemOperand *> Memory{};
  // One operand for each symbol, found by its kind and what it points to.
  std::vector<llvm::MachineOperand> Symbols{};
  llvm::DenseMap<std::pair<unsigned, uintptr_t>, uint32_t> SymbolNumbers{};
  std::optional<llvm::BatchAAResults> CachedAA{};
  std::optional<llvm::TargetSchedModel> CachedModel{};
  llvm::SetVector<llvm::Register> StaleIntervals{};

  struct {
    std::vector<DtBlock> Blocks;
    std::vector<uint32_t> Successors, Writers;
    std::vector<uint16_t> LiveIns, Reserved, CalleeSaved, Saved;
    std::vector<DtBlockProfile> Profile;
    std::vector<DtFrameObject> Objects;
    std::vector<DtInst> Insts;
    std::vector<DtOperand> Operands;
    std::vector<DtMemory> Memory;
    std::vector<DtSkimmedInst> Skimmed;
    std::vector<DtLiveSegment> Segments;
    std::vector<DtPlacedBlock> Placed;
    std::vector<DtPiece> Pieces;
    std::vector<DtLiteral> Literals;
  } Lent{};

  uint32_t indexOf(const llvm::MachineBasicBlock *MBB) const {
    return MBB ? LayoutIndex[MBB->getNumber()] : DT_NONE;
  }
  uint32_t remember(llvm::MachineInstr &MI) {
    Insts.push_back(&MI);
    return Insts.size() - 1;
  }
};

namespace dovetail {
inline uint32_t flagIf(bool Condition, uint32_t Flag) {
  return Condition ? Flag : 0;
}
uint32_t describeFlags(const llvm::MachineInstr &MI);
void repairLiveIntervals(DtFunction &F);
} // namespace dovetail

#endif
