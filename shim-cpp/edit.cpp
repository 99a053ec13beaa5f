// Applies edits that Rust has planned and checked.
#include "machine_function.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/PseudoSourceValueManager.h"
#include "llvm/CodeGen/TargetFrameLowering.h"

using namespace llvm;
using namespace dovetail;

static Register registerOf(const DtOperand &Operand) {
  return Operand.kind == DT_VIRTUAL_REGISTER
             ? Register::index2VirtReg(Operand.index)
             : Register(Operand.index);
}

static MachineOperand build(DtFunction &F, const DtOperand &Operand) {
  if (Operand.kind == DT_SYMBOL) {
    MachineOperand MO = F.Symbols[Operand.index];
    if (!MO.isJTI())
      MO.setOffset(Operand.payload.value);
    MO.clearParent();
    MO.setTargetFlags(Operand.flags);
    return MO;
  }
  if (Operand.kind == DT_FRAME_INDEX)
    return MachineOperand::CreateFI(Operand.payload.value);
  if (Operand.kind == DT_IMMEDIATE)
    return MachineOperand::CreateImm(Operand.payload.value);
  if (Operand.kind == DT_POOL_ENTRY)
    return MachineOperand::CreateCPI(Operand.index, Operand.payload.value,
                                     Operand.flags);
  MachineOperand MO = MachineOperand::CreateReg(
      registerOf(Operand), Operand.flags & DT_DEF, Operand.flags & DT_IMPLICIT);
  MO.setIsUndef(Operand.flags & DT_UNDEF);
  if (Operand.flags & DT_RENAMABLE)
    MO.setIsRenamable();
  return MO;
}

static void noteStaleIntervals(DtFunction &F, const MachineInstr &MI) {
  for (const MachineOperand &MO : MI.operands())
    if (MO.isReg() && MO.getReg().isVirtual())
      F.StaleIntervals.insert(MO.getReg());
}

void dovetail::repairLiveIntervals(DtFunction &F) {
  for (Register Reg : F.StaleIntervals) {
    F.MRI.clearKillFlags(Reg);
    F.LIS->removeInterval(Reg);
    F.LIS->createAndComputeVirtRegInterval(Reg);
  }
}

uint32_t dt_insert(DtFunction *F, uint32_t Block, uint32_t After,
                   const DtNewInst *New) {
  MachineBasicBlock &MBB = *F->Blocks[Block];
  MachineInstrBuilder MI = BuildMI(
      MBB,
      After == DT_NONE
          ? MBB.begin()
          : std::next(MachineBasicBlock::iterator(F->Insts[After])),
      New->located_at == DT_NONE ? DebugLoc()
                                 : F->Insts[New->located_at]->getDebugLoc(),
      F->TII.get(New->opcode));
  for (const DtOperand &Operand : ArrayRef(New->operands, New->operand_count))
    MI.add(build(*F, Operand));
  for (uint32_t Memory : ArrayRef(New->memory, New->memory_count))
    MI.addMemOperand(F->Memory[Memory]);
  if (F->LIS) {
    F->LIS->InsertMachineInstrInMaps(*MI);
    noteStaleIntervals(*F, *MI);
  }
  return F->remember(*MI);
}

void dt_erase(DtFunction *F, uint32_t Inst) {
  MachineInstr *MI = std::exchange(F->Insts[Inst], nullptr);
  if (F->LIS) {
    noteStaleIntervals(*F, *MI);
    F->LIS->RemoveMachineInstrFromMaps(*MI);
  }
  MI->eraseFromParent();
}

void dt_forget_address(DtFunction *F, uint32_t Inst, uint32_t Memory,
                       bool MakeVolatile) {
  MachineInstr &MI = *F->Insts[Inst];
  MachineMemOperand *Old = F->Memory[Memory];
  auto Promises =
      MachineMemOperand::MOInvariant | MachineMemOperand::MODereferenceable;
  auto Flags = Old->getFlags() & ~Promises;
  if (MakeVolatile)
    Flags |= MachineMemOperand::MOVolatile;
  MachineMemOperand *New =
      F->MF.getMachineMemOperand(MachinePointerInfo(Old->getAddrSpace()), Flags,
                                 Old->getMemoryType(), Align(1));
  SmallVector<MachineMemOperand *, 2> All(MI.memoperands());
  std::replace(All.begin(), All.end(), Old, New);
  MI.setMemRefs(F->MF, All);
}

void dt_drop_memory_operands(DtFunction *F, uint32_t Inst) {
  F->Insts[Inst]->dropMemRefs(F->MF);
}

void dt_set_register(DtFunction *F, uint32_t Inst, uint32_t Operand,
                     const DtOperand *Reg) {
  MachineOperand &MO = F->Insts[Inst]->getOperand(Operand);
  MO.setReg(registerOf(*Reg));
  if (Reg->flags & DT_RENAMABLE)
    MO.setIsRenamable();
}

bool dt_add_read_to_pops(DtFunction *F, uint32_t Block, uint32_t Reg) {
  bool Changed = false;
  for (MachineInstr &MI : F->Blocks[Block]->instrs())
    if (!MI.isBundle() && MI.getDesc().isReturn() && MI.getDesc().mayLoad()) {
      MachineOperand Use = MachineOperand::CreateReg(Reg, false, true);
      Use.setIsUndef();
      MI.addOperand(F->MF, Use);
      Changed = true;
    }
  return Changed;
}

// Lists a tuple's other members in its place.
static void takeOutOfTuples(DtFunction &F, MachineBasicBlock &MBB,
                            MCRegister Reg) {
  SmallVector<MachineBasicBlock::RegisterMaskPair, 2> Tuples;
  for (const auto &Entry : MBB.liveins())
    if (F.TRI.regsOverlap(Reg, Entry.PhysReg) &&
        !F.TRI.isSubRegisterEq(Reg, Entry.PhysReg))
      Tuples.push_back(Entry);
  for (auto [Tuple, Lanes] : Tuples) {
    MBB.removeLiveIn(Tuple);
    for (MCSubRegIndexIterator Part(Tuple, &F.TRI); Part.isValid(); ++Part)
      if (!F.TRI.regsOverlap(Part.getSubReg(), Reg) &&
          F.MRI.isAllocatable(Part.getSubReg()) &&
          (F.TRI.getSubRegIndexLaneMask(Part.getSubRegIndex()) & Lanes).any())
        MBB.addLiveIn(Part.getSubReg());
  }
}

void dt_set_live_in(DtFunction *F, uint32_t Block, uint32_t Reg, bool Live) {
  MachineBasicBlock &MBB = *F->Blocks[Block];
  if (!Live)
    takeOutOfTuples(*F, MBB, Reg);
  for (MCRegister Part : F->TRI.subregs_inclusive(Reg))
    while (MBB.isLiveIn(Part))
      MBB.removeLiveIn(Part);
  if (Live)
    MBB.addLiveIn(Reg);
  MBB.sortUniqueLiveIns();
}

static void renumberUses(DtFunction &F, MachineInstr &MI,
                         const uint32_t *NewIndex) {
  for (MachineOperand &MO : MI.operands())
    if (MO.isFI() && MO.getIndex() >= 0)
      MO.setIndex(NewIndex[MO.getIndex()]);

  // Instructions can share a memory operand, so each gets a new one.
  SmallVector<MachineMemOperand *, 2> Memory(MI.memoperands());
  for (MachineMemOperand *&MMO : Memory)
    if (auto *Slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(
            MMO->getPseudoValue()))
      if (int Old = Slot->getFrameIndex();
          Old >= 0 && int(NewIndex[Old]) != Old) {
        MMO = F.MF.getMachineMemOperand(MMO, MMO->getFlags());
        MMO->setValue(F.MF.getPSVManager().getFixedStack(NewIndex[Old]));
      }
  if (MI.memoperands() != ArrayRef(Memory))
    MI.setMemRefs(F.MF, Memory);
}

void dt_renumber_frame(DtFunction *F, const uint32_t *NewIndex) {
  MachineFrameInfo &MFI = F->MFI;
  std::vector<std::pair<int64_t, Align>> Shapes;
  for (int I = 0; I < MFI.getObjectIndexEnd(); ++I)
    Shapes.emplace_back(MFI.getObjectSize(I), MFI.getObjectAlign(I));
  for (auto [Old, Shape] : enumerate(Shapes))
    if (NewIndex[Old] != Old) {
      MFI.setObjectSize(NewIndex[Old], Shape.first);
      MFI.setObjectAlignment(NewIndex[Old], Shape.second);
    }
  for (MachineBasicBlock &MBB : F->MF)
    for (MachineInstr &MI : MBB.instrs())
      renumberUses(*F, MI, NewIndex);
}

void dt_remove_frame_object(DtFunction *F, uint32_t Object) {
  // The list of the local block may name it, and MIR cannot be printed if that
  // names a dead object.
  F->MFI.setStackID(Object, TargetStackID::NoAlloc);
  erase_if(F->MF.getVariableDbgInfo(), [&](const auto &Variable) {
    return Variable.inStackSlot() && Variable.getStackSlot() == int(Object);
  });
  for (MachineBasicBlock &MBB : F->MF)
    for (MachineInstr &MI : MBB.instrs())
      for (MachineOperand &MO : MI.operands())
        if (MO.isFI() && MO.getIndex() == int(Object))
          MO.ChangeToRegister(Register(), /*isDef=*/false);
}
