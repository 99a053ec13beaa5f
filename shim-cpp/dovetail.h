/* The whole contract between the C++ shim and Rust. The shim defines the dt_
 * functions, and Rust the dovetail_ functions. */
#ifndef DOVETAIL_H
#define DOVETAIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed bytes, not terminated. */
typedef struct {
  const char *data;
  size_t size;
} DtText;

/* ---- Loading ---- */

/* Removes the host's unfinished files, and ends the process with a failure. */
void dt_exit(void);

const char *dovetail_version(void);
/* The host is another LLVM than the library was built for. */
void dovetail_refuse_host(DtText library, uint32_t built_for, uint32_t host);
/* A machine pass will not see this llvm::Function: the pipeline lacks the pass
 * that it follows. */
void dovetail_lacks_anchor(void *function, DtText pass, DtText anchor);

/* ---- Settings ---- */

/* Adds an option to LLVM's command line. An empty value_name makes a switch. */
void dt_register_option(DtText name, DtText value_name, DtText help);
/* Reports a problem with the option that is being parsed. */
void dt_option_error(void *option, DtText problem);

void dovetail_register_options(void);
bool dovetail_set_option(void *option, DtText name, DtText value);

/* ---- IR passes: each pointer is the LLVM object of its name ---- */

typedef struct {
  void *module;
  void *function_analysis_manager;
  DtText architecture;
  bool is_darwin, is_position_independent;
} DtIrModule;

typedef struct {
  /* Constant, with an initialiser that no linker or loader replaces. */
  bool is_final;
  /* By attribute or by pragma. */
  bool has_section;
  bool can_realign;
} DtConstant;

/* A piece of a remark's text, and its key in an optimisation record. */
typedef struct {
  DtText key, text;
} DtRemarkPart;

/* Sets present[i] if the function's subtarget has the feature names[i]. */
void dt_features(void *function, const DtText *names, bool *present,
                 size_t count);
DtConstant dt_describe_constant(void *global);
/* The initialiser as a constant array of bytes, or null. */
void *dt_constant_bytes(void *global);
void dt_set_allocated_type(void *alloca_inst, void *type);
void dt_add_metadata(void *global, uint32_t kind, void *node);
void dt_ir_remark(const DtIrModule *module, void *instruction, bool passed,
                  DtText name, const DtRemarkPart *parts, size_t count);

void dovetail_record_opt_out(void *function);
void dovetail_record_settings(void *function);
/* Returns whether the module changed. */
bool dovetail_pad_memcpy(const DtIrModule *module);

/* ---- Diagnostics: `function` is an llvm::Function ---- */

void dt_warn(void *function, DtText message);
/* Fails the compilation. It returns in hosts that collect errors. */
void dt_error(void *function, DtText message);

#include "machine.h"
/* It builds on the machine passes' types. */
#include "layout.h"

#ifdef __cplusplus
}
#endif

#endif
