// How a machine pass gets into LLVM's pipelines.
#ifndef DOVETAIL_PIPELINE_H
#define DOVETAIL_PIPELINE_H

#include "llvm/Pass.h"
#include "llvm/PassRegistry.h"

namespace llvm {
class Triple;
}

namespace dovetail {
// The name of the pass to run after, or null on a target without the pass.
using AnchorFinder = const char *(const llvm::Triple &);

void addToPipelines(const char *Name, const void *ID, llvm::Pass *(*Create)(),
                    AnchorFinder *AnchorOn);
void noteCreated(const void *ID);

// Makes a pass known by name, and runs it wherever code is optimised.
template <typename MachinePass>
void addToPipelines(const char *Name, AnchorFinder *AnchorOn) {
  auto Create = []() -> llvm::Pass * {
    noteCreated(&MachinePass::ID);
    return new MachinePass;
  };
  addToPipelines(Name, &MachinePass::ID, Create, AnchorOn);
}
} // namespace dovetail

#endif
