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

// A pass keeps these from one function to the next, so they seldom grow.
struct DtBuffers {
  struct Arrays {
    std::vector<DtBlock> Blocks;
    std::vector<uint32_t> Successors, FoundBlocks;
    std::vector<uint16_t> LiveIns, CalleeSaved, Saved;
    std::vector<DtBlockProfile> Profile;
    std::vector<DtFrameObject> Objects;
    std::vector<DtInst> Insts;
    std::vector<DtOperand> Operands;
    std::vector<DtMemory> Memory;
    std::vector<DtOperand> Copies;
    std::vector<DtSkimmedInst> Skimmed;
    std::vector<DtLiveSegment> Segments;
    std::vector<DtPlacedBlock> Placed;
    std::vector<DtPiece> Pieces;
    std::vector<DtLiteral> Literals;
  } Lent;
  std::vector<llvm::MachineBasicBlock *> Blocks; // null once erased
  std::vector<uint32_t> LayoutIndex;             // by LLVM's block number
  std::vector<llvm::MachineInstr *> Insts;
  std::vector<llvm::MachineMemOperand *> Memory;
  // What an opcode alone says of an instruction, or DT_NONE until one is seen.
  std::vector<uint32_t> OpcodeFlags;

  DtBuffers &readyFor(const llvm::MachineFunction &MF) {
    OpcodeFlags.resize(MF.getSubtarget().getInstrInfo()->getNumOpcodes(),
                       DT_NONE);
    Blocks.clear(), Insts.clear(), Memory.clear();
    return *this;
  }
};

struct DtFunction {
  DtBuffers &Buffers;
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
  const bool TakesByValue =
      MF.getFunction().getAttributes().hasAttrSomewhere(llvm::Attribute::ByVal);

  DtBuffers::Arrays &Lent = Buffers.Lent;
  std::vector<llvm::MachineBasicBlock *> &Blocks = Buffers.Blocks;
  std::vector<uint32_t> &LayoutIndex = Buffers.LayoutIndex;
  std::vector<llvm::MachineInstr *> &Insts = Buffers.Insts;
  std::vector<llvm::MachineMemOperand *> &Memory = Buffers.Memory;
  // One operand for each symbol, found by its kind and what it points to.
  llvm::SmallVector<llvm::MachineOperand, 16> Symbols{};
  llvm::SmallDenseMap<std::pair<unsigned, uintptr_t>, uint32_t, 16>
      SymbolNumbers{};
  std::optional<llvm::BatchAAResults> CachedAA{};
  std::optional<llvm::TargetSchedModel> CachedModel{};
  llvm::SetVector<llvm::Register> StaleIntervals{};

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
uint32_t describeFlags(DtFunction &F, const llvm::MachineInstr &MI);
void repairLiveIntervals(DtFunction &F);
} // namespace dovetail

#endif
