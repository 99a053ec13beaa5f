// The machine passes: where each runs, and what it needs from LLVM.
#include "machine_function.h"
#include "pipeline.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {
struct Placement {
  // The pass to run after, on each architecture.
  const char *Name, *OnAArch64, *OnArm;
};

// In the order of DtMachinePass.
constexpr Placement Placements[] = {
    {"dovetail-pair-early", "machine-scheduler", nullptr},
    {"dovetail-rename", "postra-machine-sink", "postra-machine-sink"},
    {"dovetail-slot-order", "postra-machine-sink", nullptr},
    {"dovetail-dedupe", "block-placement", "block-placement"},
    {"dovetail-pair-late", "aarch64-ldst-opt", "block-placement"},
    {"dovetail-dilute", "aarch64-branch-targets", nullptr},
};

template <DtMachinePass Which> struct MachinePass : MachineFunctionPass {
  static inline char ID = 0;
  static constexpr Placement Place = Placements[Which];
  static constexpr bool IsEarly = Which == DT_PAIR_EARLY;
  static constexpr bool AsksAliases =
      IsEarly || Which == DT_SLOT_ORDER || Which == DT_PAIR_LATE;
  // Shrink wrapping comes next and needs the same analyses, so they are free.
  static constexpr bool GetsProfile = Which == DT_SLOT_ORDER;

  DtBuffers Buffers;

  MachinePass() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<MachineBranchProbabilityInfoWrapperPass>();
    if (AsksAliases)
      AU.addRequired<AAResultsWrapperPass>();
    if (Which != DT_DILUTE && Which != DT_DEDUPE)
      AU.setPreservesCFG();
    if (GetsProfile) {
      AU.addRequired<MachineLoopInfoWrapperPass>();
      AU.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    }
    if (IsEarly) {
      AU.addRequired<LiveIntervalsWrapperPass>();
      AU.addPreserved<LiveIntervalsWrapperPass>();
      AU.addPreserved<SlotIndexesWrapperPass>();
    }
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!anchorOn(MF.getTarget().getTargetTriple()))
      return false;
    auto ShouldSkip = [&] { return skipFunction(MF.getFunction()); };
    DtFunction F{
        Buffers.readyFor(MF),
        MF,
        Place.Name,
        ShouldSkip,
        getAnalysis<MachineBranchProbabilityInfoWrapperPass>().getMBPI(),
        AsksAliases ? &getAnalysis<AAResultsWrapperPass>().getAAResults()
                    : nullptr,
        IsEarly ? &getAnalysis<LiveIntervalsWrapperPass>().getLIS() : nullptr,
        GetsProfile ? &getAnalysis<MachineLoopInfoWrapperPass>().getLI()
                    : nullptr,
        GetsProfile
            ? &getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI()
            : nullptr};
    bool Changed = dovetail_run_machine_pass(Which, &F, &MF.getFunction());
    dovetail::repairLiveIntervals(F);
    return Changed;
  }

  static const char *anchorOn(const Triple &Target) {
    if (Target.isARM() || Target.isThumb())
      return Place.OnArm;
    return Target.isAArch64() ? Place.OnAArch64 : nullptr;
  }
};

// Passes that follow the same anchor run in this order.
template <size_t... Which> bool registerPasses(std::index_sequence<Which...>) {
  (dovetail::addToPipelines<MachinePass<DtMachinePass(Which)>>(
       Placements[Which].Name, MachinePass<DtMachinePass(Which)>::anchorOn),
   ...);
  return true;
}

const bool PassesRegistered =
    registerPasses(std::make_index_sequence<std::size(Placements)>());
} // namespace

bool dt_should_skip(DtFunction *F) { return F->ShouldSkip(); }
