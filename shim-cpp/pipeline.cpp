// Inserts the machine passes behind their anchors, and notices when a pipeline
// leaves an anchor out.
#include "pipeline.h"
#include "llvm_version.h"
#include "text.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace dovetail;

namespace {
struct KnownPass {
  const char *Name;
  const void *ID;
  AnchorFinder *AnchorOn;
};

std::vector<KnownPass> &knownPasses() {
  static std::vector<KnownPass> Passes;
  return Passes;
}

struct Insertion {
  const void *ID;
  const char *Name, *Anchor;
};

// LLVM creates an inserted pass when it adds the anchor. What is still listed
// when the thread goes on to run its pipeline has found none.
thread_local std::vector<Insertion> Awaited;

struct ReportMissingAnchors : ImmutablePass {
  static inline char ID = 0;
  ReportMissingAnchors() : ImmutablePass(ID) {}

  bool doInitialization(Module &M) override {
    for (const Insertion &Lost : std::exchange(Awaited, {}))
      for (Function &F : M)
        if (!F.isDeclaration() && !F.hasOptNone())
          dovetail_lacks_anchor(&F, toText(Lost.Name), toText(Lost.Anchor));
    return false;
  }
};

RegisterPass<ReportMissingAnchors> Named("dovetail-anchors", "dovetail-anchors",
                                         false, true);

Pass *insertPasses(TargetPassConfig &Config) {
  const TargetMachine &TM = Config.getTM<TargetMachine>();
  Awaited.clear();
  for (const KnownPass &Known : knownPasses()) {
    const char *Anchor = Known.AnchorOn(TM.getTargetTriple());
    if (!Anchor || TM.getOptLevel() == CodeGenOptLevel::None)
      continue;
    if (auto *Info =
            PassRegistry::getPassRegistry()->getPassInfo(StringRef(Anchor)))
      Config.insertPass(Info->getTypeInfo(), Known.ID);
    // -start-after and its like drop passes on purpose.
    if (!TargetPassConfig::hasLimitedCodeGenPipeline())
      Awaited.push_back({Known.ID, Known.Name, Anchor});
  }
  return new ReportMissingAnchors;
}

const bool PipelinesWatched = (onCodeGenPipeline<insertPasses>(), true);
} // namespace

void dovetail::addToPipelines(const char *Name, const void *ID,
                              Pass *(*Create)(), AnchorFinder *AnchorOn) {
  PassRegistry::getPassRegistry()->registerPass(
      *new PassInfo(Name, Name, ID, Create, false, false), /*ShouldFree=*/true);
  knownPasses().push_back({Name, ID, AnchorOn});
}

void dovetail::noteCreated(const void *ID) {
  erase_if(Awaited, [&](const Insertion &One) { return One.ID == ID; });
}
