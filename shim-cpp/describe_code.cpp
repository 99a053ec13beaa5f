// The instructions of one block.
#include "machine_function.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

using namespace llvm;
using namespace dovetail;

LLVM_ATTRIBUTE_ALWAYS_INLINE static DtOperand
describeRegister(DtFunction &F, const MachineInstr &MI,
                 const MachineOperand &MO) {
  const MCInstrDesc &Desc = MI.getDesc();
  Register Reg = MO.getReg();
  DtOperand Out{DT_REGISTER, 0, Reg.id(), DT_NONE, {}};
  if (Reg.isVirtual()) {
    Out.kind = DT_VIRTUAL_REGISTER, Out.index = Reg.virtRegIndex();
    Out.flags = flagIf(MO.getSubReg(), DT_SUBREGISTER);
  } else if (Reg && MO.isRenamable()) {
    Out.flags = DT_RENAMABLE;
  }
  Out.flags |= flagIf(MO.isDef(), DT_DEF) | flagIf(MO.isUndef(), DT_UNDEF) |
               flagIf(MO.isTied(), DT_TIED) |
               flagIf(MO.isEarlyClobber(), DT_EARLY_CLOBBER);
  if (MO.isImplicit()) {
    auto BuiltIn = MO.isDef() ? Desc.implicit_defs() : Desc.implicit_uses();
    Out.flags |=
        DT_IMPLICIT | flagIf(is_contained(BuiltIn, Reg.id()), DT_BUILT_IN);
  }
  if (unsigned Index = MI.getOperandNo(&MO); Index < Desc.getNumOperands())
    if (int Class = operandClass(F.MF, F.TII, Desc, Index); Class >= 0)
      Out.register_class = Class;
  return Out;
}

static DtOperand describeSymbol(DtFunction &F, const MachineOperand &MO,
                                uintptr_t Identity) {
  auto [Entry, IsNew] =
      F.SymbolNumbers.try_emplace({MO.getType(), Identity}, F.Symbols.size());
  if (IsNew)
    F.Symbols.push_back(MO);
  DtOperand Out{};
  Out.kind = DT_SYMBOL, Out.index = Entry->second;
  Out.flags = MO.getTargetFlags();
  Out.payload.value = MO.isJTI() ? 0 : MO.getOffset();
  return Out;
}

static DtOperand describeOperand(DtFunction &F, const MachineInstr &MI,
                                 const MachineOperand &MO) {
  DtOperand Out{};
  switch (MO.getType()) {
  case MachineOperand::MO_Register:
    // An entry value means what the caller left there, whatever came since.
    if (!MI.isDebugEntryValue())
      return describeRegister(F, MI, MO);
    Out.kind = DT_OTHER_OPERAND;
    break;
  case MachineOperand::MO_Immediate:
    Out.kind = DT_IMMEDIATE, Out.payload.value = MO.getImm();
    break;
  case MachineOperand::MO_FrameIndex:
    Out.kind = DT_FRAME_INDEX, Out.payload.value = MO.getIndex();
    break;
  case MachineOperand::MO_ConstantPoolIndex:
    Out.kind = DT_POOL_ENTRY, Out.index = MO.getIndex();
    Out.payload.value = MO.getOffset(), Out.flags = MO.getTargetFlags();
    break;
  case MachineOperand::MO_GlobalAddress:
    return describeSymbol(F, MO, uintptr_t(MO.getGlobal()));
  case MachineOperand::MO_ExternalSymbol:
    return describeSymbol(F, MO, uintptr_t(MO.getSymbolName()));
  case MachineOperand::MO_BlockAddress:
    return describeSymbol(F, MO, uintptr_t(MO.getBlockAddress()));
  case MachineOperand::MO_JumpTableIndex:
    return describeSymbol(F, MO, MO.getIndex());
  case MachineOperand::MO_RegisterMask:
    Out.kind = DT_REGISTER_MASK, Out.payload.mask = MO.getRegMask();
    break;
  case MachineOperand::MO_MachineBasicBlock:
    Out.kind = DT_BLOCK_OPERAND, Out.index = F.indexOf(MO.getMBB());
    break;
  default:
    Out.kind = DT_OTHER_OPERAND;
  }
  return Out;
}

static bool mayBeByValue(const Value *Pointer) {
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return any_of(Objects, [](const Value *Object) {
    return isa<Argument>(Object) && cast<Argument>(Object)->hasByValAttr();
  });
}

static void describeObject(DtFunction &F, const Value *Pointer, DtMemory &Out) {
  const DataLayout &Layout = F.MF.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
  const Value *Object =
      Pointer->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  const auto *Computed = dyn_cast<Instruction>(Object);
  Out.kind = DT_IR_MEMORY;
  Out.object = reinterpret_cast<uintptr_t>(Object);
  Out.offset += uint64_t(Offset.getSExtValue());
  Out.flags |=
      flagIf(isa<Argument>(Object), DT_MEMORY_ARGUMENT) |
      flagIf(F.TakesByValue && mayBeByValue(Object), DT_MEMORY_BY_VALUE) |
      flagIf(isa<GlobalVariable>(Object), DT_MEMORY_GLOBAL) |
      flagIf(Computed && Computed->getParent()->isEntryBlock(),
             DT_MEMORY_FROM_ENTRY_BLOCK);
}

static DtMemory describeMemory(DtFunction &F, MachineMemOperand &MMO) {
  DtMemory Out{};
  Out.id = F.Memory.size();
  F.Memory.push_back(&MMO);
  Out.flags = flagIf(MMO.isStore(), DT_MEMORY_WRITTEN) |
              flagIf(MMO.isVolatile(), DT_MEMORY_VOLATILE) |
              flagIf(MMO.isAtomic(), DT_MEMORY_ATOMIC) |
              flagIf(MMO.isInvariant(), DT_MEMORY_INVARIANT) |
              flagIf(MMO.getFlags() & MachineMemOperand::MOTargetFlag1,
                     DT_MEMORY_TARGET_FLAG_1);
  Out.align = std::min<uint64_t>(MMO.getAlign().value(), 1u << 31);
  Out.offset = MMO.getOffset();
  if (LocationSize Size = MMO.getSize(); Size.hasValue() && !Size.isScalable())
    Out.size = Size.getValue().getFixedValue();

  const PseudoSourceValue *Source = MMO.getPseudoValue();
  if (const Value *Pointer = MMO.getValue()) {
    if (F.AA && Pointer->getType()->isPointerTy())
      describeObject(F, Pointer, Out);
  } else if (auto *Slot =
                 dyn_cast_or_null<FixedStackPseudoSourceValue>(Source)) {
    int Index = Slot->getFrameIndex();
    if (Index >= 0 && F.MFI.isSpillSlotObjectIndex(Index))
      Out.kind = DT_SPILL_MEMORY, Out.object = Index;
  } else if (Source && Source->isConstant(&F.MFI)) {
    Out.kind = DT_CONSTANT_MEMORY;
  }
  return Out;
}

static uint32_t describeCallee(const MachineInstr &MI) {
  const auto *Callee = MI.getNumOperands() && MI.getOperand(0).isGlobal()
                           ? dyn_cast<Function>(MI.getOperand(0).getGlobal())
                           : nullptr;
  if (!Callee)
    return 0;
  return flagIf(Callee->onlyReadsMemory(), DT_CALLEE_ONLY_READS) |
         flagIf(Callee->doesNotThrow(), DT_CALLEE_NEVER_THROWS) |
         flagIf(Callee->willReturn(), DT_CALLEE_RETURNS);
}

static uint32_t describeKind(const MachineInstr &MI) {
  return flagIf(MI.mayLoad(), DT_LOADS) | flagIf(MI.mayStore(), DT_STORES) |
         flagIf(MI.hasUnmodeledSideEffects(), DT_SIDE_EFFECTS) |
         flagIf(MI.isCall(), DT_CALL) | flagIf(MI.isReturn(), DT_RETURN) |
         flagIf(MI.isBranch(), DT_BRANCH) |
         flagIf(MI.isTerminator(), DT_TERMINATOR) |
         flagIf(MI.isPseudo(), DT_PSEUDO) |
         flagIf(MI.isMetaInstruction(), DT_META) |
         flagIf(MI.isLabel(), DT_LABEL) |
         flagIf(MI.isCFIInstruction(), DT_CFI) |
         flagIf(MI.isInlineAsm(), DT_INLINE_ASM) |
         flagIf(MI.isDebugOrPseudoInstr(), DT_DEBUG) |
         flagIf(MI.isBundled(), DT_BUNDLE);
}

// But for a bundle and for inline assembly, the opcode settles it.
static uint32_t kindOf(DtFunction &F, const MachineInstr &MI) {
  if (MI.isBundled() || MI.isInlineAsm())
    return describeKind(MI);
  uint32_t &Known = F.Buffers.OpcodeFlags[MI.getOpcode()];
  if (Known == DT_NONE)
    Known = describeKind(MI);
  return Known;
}

static uint32_t describeRole(const MachineInstr &MI, uint32_t Kind) {
  return Kind | (Kind & DT_CALL ? describeCallee(MI) : 0) |
         flagIf(MI.getFlag(MachineInstr::FrameSetup), DT_FRAME_SETUP) |
         flagIf(MI.getFlag(MachineInstr::FrameDestroy), DT_FRAME_DESTROY);
}

uint32_t dovetail::describeFlags(DtFunction &F, const MachineInstr &MI) {
  return describeRole(MI, kindOf(F, MI)) |
         flagIf(MI.getPreInstrSymbol() || MI.getPostInstrSymbol() ||
                    hasDeactivationSymbol(MI),
                DT_HAS_SYMBOL) |
         flagIf(MI.getPCSections() || MI.getCFIType(), DT_HAS_METADATA);
}

DtCode dt_describe(DtFunction *F, uint32_t Block) {
  auto &Lent = F->Lent;
  Lent.Insts.clear(), Lent.Operands.clear(), Lent.Memory.clear();
  for (MachineInstr &MI : F->Blocks[Block]->instrs()) {
    if (!MI.isBundledWithPred()) {
      Lent.Insts.push_back({F->remember(MI), MI.getOpcode(),
                            describeFlags(*F, MI), 0, MI.getNumMemOperands()});
      for (MachineMemOperand *MMO : MI.memoperands())
        Lent.Memory.push_back(describeMemory(*F, *MMO));
    }
    Lent.Insts.back().operand_count += MI.getNumOperands();
    for (const MachineOperand &MO : MI.operands())
      Lent.Operands.push_back(describeOperand(*F, MI, MO));
  }
  return {Lent.Insts.data(), Lent.Operands.data(), Lent.Memory.data(),
          Lent.Insts.size(), Lent.Operands.size(), Lent.Memory.size()};
}

DtOperands dt_copies(DtFunction *F) {
  auto &Copies = F->Lent.Copies;
  Copies.clear();
  for (const MachineBasicBlock &MBB : F->MF)
    for (const MachineInstr &MI : MBB.instrs())
      if (MI.isCopy())
        for (const MachineOperand &MO : MI.explicit_operands())
          Copies.push_back(describeRegister(*F, MI, MO));
  return {Copies.data(), Copies.size()};
}

static DtBriefOperand describeBriefly(const MachineInstr &MI, unsigned Index) {
  if (Index >= MI.getNumOperands())
    return {DT_OTHER_OPERAND, 0};
  const MachineOperand &MO = MI.getOperand(Index);
  if (MO.isReg() && MO.getReg().isVirtual())
    return {DT_VIRTUAL_REGISTER, int32_t(MO.getReg().virtRegIndex())};
  if (MO.isReg())
    return {DT_REGISTER, int32_t(MO.getReg().id())};
  if (MO.isImm())
    return {DT_IMMEDIATE, int32_t(MO.getImm())};
  if (MO.isFI())
    return {DT_FRAME_INDEX, MO.getIndex()};
  return {DT_OTHER_OPERAND, 0};
}

static DtSkimmedInst skim(DtFunction &F, const MachineInstr &MI,
                          uint32_t Kind) {
  DtSkimmedInst Out{};
  Out.opcode = MI.getOpcode();
  Out.flags = describeRole(MI, Kind);
  for (unsigned I = 0; I < std::size(Out.operands); ++I)
    Out.operands[I] = describeBriefly(MI, I);
  if (F.LIS && MI.hasOneMemOperand()) {
    DtMemory Memory = describeMemory(F, **MI.memoperands_begin());
    Out.memory_flags = Memory.flags;
    Out.object = Memory.object, Out.offset = Memory.offset;
  }
  return Out;
}

DtSkim dt_skim(DtFunction *F, uint32_t Block, const bool *Wanted) {
  std::vector<DtSkimmedInst> &Skimmed = F->Lent.Skimmed;
  Skimmed.clear();
  uint32_t Length = 0;
  for (const MachineInstr &MI : *F->Blocks[Block]) {
    uint32_t Kind = kindOf(*F, MI);
    Length += !(Kind & (DT_DEBUG | DT_CFI));
    if (Wanted[MI.getOpcode()] || Kind & DT_CALL)
      Skimmed.push_back(skim(*F, MI, Kind));
  }
  return {Skimmed.data(), Skimmed.size(), Length};
}
