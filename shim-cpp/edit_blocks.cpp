// Moves instructions between blocks, and adds and removes blocks.
#include "machine_function.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

void dt_move(DtFunction *F, uint32_t Inst, uint32_t Block, uint32_t Before) {
  MachineBasicBlock &MBB = *F->Blocks[Block];
  MachineInstr *MI = F->Insts[Inst];
  MBB.splice(Before == DT_NONE ? MBB.begin()
                               : MachineBasicBlock::iterator(F->Insts[Before]),
             MI->getParent(), MI);
}

void dt_absorb(DtFunction *F, uint32_t Kept, uint32_t Twin) {
  MachineInstr &MI = *F->Insts[Kept], &Other = *F->Insts[Twin];
  MI.cloneMergedMemRefs(F->MF, {&MI, &Other});
  MI.setDebugLoc(
      DILocation::getMergedLocation(MI.getDebugLoc(), Other.getDebugLoc()));
  MI.setFlags(MI.getFlags() & Other.getFlags());
  for (auto [Own, Theirs] : zip(MI.operands(), Other.operands()))
    if (Own.isReg() && Own.getReg() && !Theirs.isRenamable())
      Own.setIsRenamable(false);
  dt_erase(F, Twin);
}

void dt_split_edges(DtFunction *F, uint32_t Join, const uint32_t *Sources,
                    size_t Count) {
  MachineBasicBlock *Old = F->Blocks[Join];
  MachineBasicBlock *New = F->MF.CreateMachineBasicBlock();
  F->MF.insert(Old->getIterator(), New);
  New->addSuccessor(Old, BranchProbability::getOne());
  for (const auto &LiveIn : Old->liveins())
    New->addLiveIn(LiveIn);
  for (uint32_t Source : ArrayRef(Sources, Count))
    F->Blocks[Source]->ReplaceUsesOfBlockWith(Old, New);
  F->LayoutIndex.resize(F->MF.getNumBlockIDs());
  F->LayoutIndex[New->getNumber()] = F->Blocks.size();
  F->Blocks.push_back(New);
}

void dt_bypass(DtFunction *F, uint32_t Block) {
  MachineBasicBlock *MBB = std::exchange(F->Blocks[Block], nullptr);
  MachineBasicBlock *Source = *MBB->pred_begin(), *Next = *MBB->succ_begin();
  MachineBasicBlock *Previous = MBB->getPrevNode();
  MachineBasicBlock *FellInto =
      Previous == Source ? Next : Source->getNextNode();
  Source->ReplaceUsesOfBlockWith(MBB, Next);
  MBB->removeSuccessor(Next);
  MBB->eraseFromParent();
  Source->updateTerminator(FellInto);
  MachineBasicBlock *Taken = nullptr, *Otherwise = nullptr;
  SmallVector<MachineOperand, 4> Condition;
  if (Previous != Source &&
      !F->TII.analyzeBranch(*Previous, Taken, Otherwise, Condition) && Taken)
    Previous->updateTerminator(nullptr);
}
