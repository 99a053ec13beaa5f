// Sizes and alignments, and the edits that add padding.
#include "machine_function.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;
using namespace dovetail;

static DtPiece describePiece(DtFunction &F, MachineInstr &MI) {
  DtPiece Piece{reinterpret_cast<uintptr_t>(&MI),
                F.remember(MI),
                MI.getOpcode(),
                describeFlags(F, MI),
                F.TII.getInstSizeInBytes(MI),
                DT_NONE,
                0,
                MI.isInsideBundle(),
                MI.isBarrier()};
  for (const MachineOperand &MO : MI.operands())
    if (MO.isMBB() && MI.isBranch() &&
        MI.getParent()->isSuccessor(MO.getMBB())) {
      auto Taken =
          F.Probabilities.getEdgeProbability(MI.getParent(), MO.getMBB());
      Piece.target = F.indexOf(MO.getMBB());
      Piece.taken = double(Taken.getNumerator()) / Taken.getDenominator();
    }
  return Piece;
}

// What AsmPrinter puts between a function's alignment and its first block.
static uint32_t prefixSize(const Function &IR) {
  if (IR.hasPrefixData() || IR.hasPrologueData())
    return DT_NONE;
  return 4 * IR.getFnAttributeAsParsedInteger("patchable-function-prefix") +
         4 * IR.hasMetadata(LLVMContext::MD_kcfi_type) +
         8 * IR.hasMetadata(LLVMContext::MD_func_sanitize);
}

DtLayout dt_layout(DtFunction *F) {
  auto &Lent = F->Lent;
  Lent.Placed.clear(), Lent.Pieces.clear();
  for (MachineBasicBlock *MBB : F->Blocks) {
    Lent.Placed.push_back(
        {reinterpret_cast<uintptr_t>(MBB), MBB->getAlignment().value(),
         MBB->getMaxBytesForAlignment(), MBB->size(), MBB->isBeginSection(),
         MBB->isEHFuncletEntry(), MBB->isEHPad()});
    for (MachineInstr &MI : MBB->instrs())
      Lent.Pieces.push_back(describePiece(*F, MI));
  }
  const Function &IR = F->MF.getFunction();
  auto Emitted = [&](Align Wanted) {
    return AsmPrinter::getGVAlignment(&IR, IR.getDataLayout(), Wanted).value();
  };
  ProfileSummaryInfo Summary(*IR.getParent());
  auto Calls = entryCount(IR);
  return {Lent.Placed.data(),
          Lent.Pieces.data(),
          Lent.Placed.size(),
          Lent.Pieces.size(),
          Emitted(F->MF.getAlignment()),
          Emitted(Align(Value::MaximumAlignment)),
          prefixSize(IR),
          Calls.value_or(0),
          Summary.getOrCompColdCountThreshold(),
          Calls && Summary.hasProfileSummary(),
          F->MF.isOutlined(),
          F->MF.hasWinCFI()};
}

static MachineBasicBlock::iterator positionOf(DtFunction &F, const DtNops &N) {
  return N.before == DT_NONE ? F.Blocks[N.block]->end() : F.Insts[N.before];
}

static void addNops(DtFunction &F, const DtNops &N, MachineBasicBlock &MBB,
                    MachineBasicBlock::iterator Before) {
  DebugLoc Where = N.located_at == DT_NONE
                       ? DebugLoc()
                       : F.Insts[N.located_at]->getDebugLoc();
  for (uint32_t I = 0; I < N.count; ++I) {
    auto Nop = BuildMI(MBB, Before, Where, F.TII.get(N.opcode));
    if (Nop->getDesc().getNumOperands())
      Nop.addImm(0);
  }
}

static MachineBasicBlock &addBlockBehind(MachineBasicBlock &Old) {
  MachineBasicBlock *New = Old.getParent()->CreateMachineBasicBlock();
  Old.getParent()->insert(std::next(Old.getIterator()), New);
  New->setSectionID(Old.getSectionID());
  New->setIsEndSection(Old.isEndSection());
  Old.setIsEndSection(false);
  return *New;
}

static bool branchesTo(MachineBasicBlock &From, MachineBasicBlock *To) {
  return any_of(From.terminators(), [&](const MachineInstr &MI) {
    return any_of(MI.operands(), [&](const MachineOperand &MO) {
      return MO.isMBB() && MO.getMBB() == To;
    });
  });
}

void dt_pad_inside(DtFunction *F, const DtNops *N) {
  addNops(*F, *N, *F->Blocks[N->block], positionOf(*F, *N));
}

void dt_pad_fall_through(DtFunction *F, const DtNops *N) {
  MachineBasicBlock &Old = *F->Blocks[N->block];
  MachineBasicBlock *FallsInto =
      Old.getLastNonDebugInstr()->isBarrier() ? nullptr : Old.getNextNode();
  MachineBasicBlock &New = addBlockBehind(Old);
  New.splice(New.end(), &Old, positionOf(*F, *N), Old.end());
  addNops(*F, *N, New, New.begin());
  auto Moved = BranchProbability::getZero();
  for (MachineBasicBlock *Successor : to_vector(Old.successors())) {
    if (Successor != FallsInto && !branchesTo(New, Successor))
      continue;
    auto Probability = F->Probabilities.getEdgeProbability(&Old, Successor);
    New.addSuccessor(Successor, Probability);
    if (!branchesTo(Old, Successor))
      Old.removeSuccessor(Successor), Moved += Probability;
  }
  Old.addSuccessor(&New, Moved);
  New.normalizeSuccProbs();
  LivePhysRegs Live;
  if (F->MRI.tracksLiveness())
    computeAndAddLiveIns(Live, New);
}

void dt_pad_filler(DtFunction *F, const DtNops *N) {
  MachineBasicBlock &Old = *F->Blocks[N->block];
  MachineBasicBlock &New = addBlockBehind(Old);
  addNops(*F, *N, New, New.end());
  // CFIFixup takes an unreachable block to have no frame, and would then give
  // the next block wrong unwind rules. So the filler is a successor, of the one
  // kind that the verifier allows without a branch or an exception.
  New.setIsInlineAsmBrIndirectTarget();
  Old.addSuccessor(&New, BranchProbability::getZero());
}

void dt_align_function(DtFunction *F, uint64_t Alignment) {
  F->MF.ensureAlignment(Align(Alignment));
}
