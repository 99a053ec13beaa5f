// What happens when a host loads the library.
#include "ir_passes.h"
#include "llvm_version.h"
#include "text.h"
#include "llvm-c/Core.h"
#include "llvm/Support/Signals.h"
#include <dlfcn.h>

using namespace llvm;
using namespace dovetail;

// It runs before the other constructors, which would misuse a foreign LLVM. The
// library binds its calls lazily, so that the loader comes this far.
[[gnu::constructor(101)]] static void refuseOtherLLVM() {
  unsigned Major, Minor, Patch;
  LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major == BuiltForLLVM)
    return;
  Dl_info Library;
  dladdr(reinterpret_cast<void *>(refuseOtherLLVM), &Library);
  dovetail_refuse_host(toText(Library.dli_fname), BuiltForLLVM, Major);
}

// build.rs has the linker export it as llvmGetPassPluginInfo.
PassPluginLibraryInfo pluginInfo() asm("dt_plugin_info");
PassPluginLibraryInfo pluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Dovetail", dovetail_version(),
          registerIRPasses};
}

// report_fatal_error would have clang print a stack and ask for a bug report.
void dt_exit() {
  sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}
