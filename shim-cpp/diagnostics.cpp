// Warnings and errors, through the host's own diagnostic handler.
#include "llvm_version.h"
#include "text.h"

using namespace llvm;
using namespace dovetail;

static void diagnose(void *F, DtText Message, DiagnosticSeverity Severity) {
  static_cast<Function *>(F)->getContext().diagnose(
      PlainDiagnostic(fromText(Message), Severity));
}

void dt_warn(void *F, DtText Message) { diagnose(F, Message, DS_Warning); }
void dt_error(void *F, DtText Message) { diagnose(F, Message, DS_Error); }
