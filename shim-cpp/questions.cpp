// What is too costly to describe in advance.
#include "machine_function.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

DtBlockList dt_blocks_writing(DtFunction *F, uint32_t Reg) {
  std::vector<uint32_t> &Writers = F->Lent.FoundBlocks;
  Writers.clear();
  for (MCRegAliasIterator Alias(Reg, &F->TRI, true); Alias.isValid(); ++Alias)
    for (const MachineInstr &MI : F->MRI.def_instructions(*Alias))
      if (!MI.isCall())
        Writers.push_back(F->indexOf(MI.getParent()));
  return {Writers.data(), Writers.size()};
}

DtBlockList dt_marked_blocks(DtFunction *F) {
  auto IsInvariant = [](const MachineMemOperand *MMO) {
    return MMO->isInvariant() && MMO->isDereferenceable() &&
           !MMO->getPseudoValue();
  };
  auto IsUndefined = [](const MachineOperand &MO) {
    return MO.isReg() && MO.isUndef();
  };
  auto HasOne = [&](const MachineInstr &MI) {
    return any_of(MI.memoperands(), IsInvariant) ||
           (any_of(MI.operands(), IsUndefined) && !MI.isReturn());
  };
  std::vector<uint32_t> &Found = F->Lent.FoundBlocks;
  Found.clear();
  for (const MachineBasicBlock &MBB : F->MF)
    if (any_of(MBB.instrs(), HasOne))
      Found.push_back(F->indexOf(&MBB));
  return {Found.data(), Found.size()};
}

// A location starts at its pointer, so it also covers the operand's offset.
static MemoryLocation locate(const MachineMemOperand &MMO, bool UseTypes) {
  LocationSize Size = MMO.getSize();
  bool IsKnown = MMO.getOffset() >= 0 && Size.hasValue() &&
                 !Size.isScalable() && !Size.isZero();
  AAMDNodes Types;
  Types.TBAA = UseTypes ? MMO.getAAInfo().TBAA : nullptr;
  return MemoryLocation(
      MMO.getValue(),
      IsKnown ? LocationSize::upperBound(MMO.getOffset() +
                                         Size.getValue().getFixedValue())
              : LocationSize::beforeOrAfterPointer(),
      Types);
}

bool dt_may_alias(DtFunction *F, uint32_t A, uint32_t B, bool UseTypes) {
  if (!F->CachedAA)
    F->CachedAA.emplace(*F->AA).enableCrossIterationMode();
  return F->CachedAA->alias(locate(*F->Memory[A], UseTypes),
                            locate(*F->Memory[B], UseTypes)) !=
         AliasResult::NoAlias;
}

DtStorage dt_storage(DtFunction *F, uint32_t Memory, uint64_t Size,
                     uint32_t Alignment) {
  const MachineMemOperand &MMO = *F->Memory[Memory];
  const DataLayout &Layout = F->MF.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(MMO.getValue()->getType()),
               MMO.getOffset(), true);
  const Value *Object =
      MMO.getValue()->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  if (Offset.isNegative() || Offset.urem(Alignment) ||
      !dovetail::wasDereferenceable(Object, Align(Alignment), Offset + Size,
                                    Layout))
    return DT_UNKNOWN_STORAGE;
  if (auto *Local = dyn_cast<AllocaInst>(Object);
      Local && Local->isStaticAlloca())
    return DT_LOCAL_STORAGE;
  if (isa<GlobalVariable>(Object))
    return DT_GLOBAL_STORAGE;
  return isa<Argument>(Object) ? DT_ARGUMENT_STORAGE : DT_UNKNOWN_STORAGE;
}

bool dt_has_volatile_access(DtFunction *F) {
  return any_of(instructions(F->MF.getFunction()),
                [](const Instruction &I) { return I.isVolatile(); });
}

static uint32_t widestInteger(const Type *Whole) {
  uint32_t Bits = Whole->isIntegerTy() ? Whole->getIntegerBitWidth() : 0;
  for (const Type *Part : Whole->subtypes())
    Bits = std::max(Bits, widestInteger(Part));
  return Bits;
}

uint32_t dt_widest_assembly_operand(DtFunction *F) {
  uint32_t Bits = 0;
  if (F->MF.hasInlineAsm())
    for (const Instruction &I : instructions(F->MF.getFunction()))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isInlineAsm())
        Bits = std::max(Bits, widestInteger(Call->getFunctionType()));
  return Bits;
}

uint32_t dt_tail_duplication_limit(DtFunction *F) {
  return F->TII.getTailDuplicateSize(F->MF.getTarget().getOptLevel());
}

bool dt_is_at_o3(DtFunction *F) {
  return F->MF.getTarget().getOptLevel() == CodeGenOptLevel::Aggressive;
}

static uint32_t slotNumber(DtFunction &F, SlotIndex Index) {
  return F.LIS->getSlotIndexes()->getZeroIndex().distance(Index);
}

DtLiveSegments dt_live_segments(DtFunction *F) {
  std::vector<DtLiveSegment> &Segments = F->Lent.Segments;
  Segments.clear();
  for (unsigned I = 0; I < F->MRI.getNumVirtRegs(); ++I)
    if (Register Reg = Register::index2VirtReg(I); F->LIS->hasInterval(Reg))
      for (const LiveRange::Segment &Live : F->LIS->getInterval(Reg))
        Segments.push_back({slotNumber(*F, Live.start),
                            slotNumber(*F, Live.end),
                            F->MRI.getRegClass(Reg)->getID()});
  return {Segments.data(), Segments.size()};
}

uint32_t dt_position(DtFunction *F, uint32_t Inst) {
  return slotNumber(*F, F->LIS->getInstructionIndex(*F->Insts[Inst]));
}

DtRegisterUse dt_register_use(DtFunction *F, uint32_t Index) {
  Register Reg = Register::index2VirtReg(Index);
  DtRegisterUse Use{};
  Use.spans_blocks = !F->LIS->intervalIsInOneMBB(F->LIS->getInterval(Reg));
  for (const MachineOperand &MO : F->MRI.reg_nodbg_operands(Reg)) {
    ++Use.mentions;
    Use.is_copied |= MO.getParent()->isCopyLike();
    Use.is_tied |= MO.isTied();
  }
  return Use;
}
