// A qemu plugin that counts the instructions and NOPs executed in the program's
// own code. Each argument is `nop=ENCODING`, or on a board `from=ADDRESS` and
// `to=ADDRESS`, which say where that code is. Debian ships no header, so
// version 1 of the API is declared here.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block;
struct instruction;
enum { INLINE_ADD_U64, MAX_ENCODINGS = 8 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t,
                                           void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int, void *,
                                              uint64_t);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *),
                                    void *);
size_t qemu_plugin_tb_n_insns(const struct block *);
uint64_t qemu_plugin_tb_vaddr(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t);
const void *qemu_plugin_insn_data(const struct instruction *);
uint64_t qemu_plugin_start_code(void);
uint64_t qemu_plugin_end_code(void);

int qemu_plugin_version = 1;
static uint64_t instructions, nops, from, to;
static uint32_t encodings[MAX_ENCODINGS];
static int encoding_count;

static void translated(uint64_t id, struct block *block) {
  uint64_t address = qemu_plugin_tb_vaddr(block);
  if (!to)
    from = qemu_plugin_start_code(), to = qemu_plugin_end_code();
  if (address < from || address >= to)
    return;
  size_t length = qemu_plugin_tb_n_insns(block), nops_here = 0;
  for (size_t i = 0; i < length; i++) {
    const void *bytes =
        qemu_plugin_insn_data(qemu_plugin_tb_get_insn(block, i));
    for (int n = 0; n < encoding_count; n++)
      nops_here += memcmp(bytes, &encodings[n], sizeof encodings[n]) == 0;
  }
  qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD_U64, &instructions,
                                           length);
  if (nops_here)
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD_U64, &nops,
                                             nops_here);
}

static void finished(uint64_t id, void *unused) {
  fprintf(stderr,
          "executed instructions: %" PRIu64 "\nexecuted nops: %" PRIu64 "\n",
          instructions, nops);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  for (int i = 0; i < argc; i++) {
    if (sscanf(argv[i], "from=%" SCNx64, &from) ||
        sscanf(argv[i], "to=%" SCNx64, &to))
      continue;
    if (encoding_count == MAX_ENCODINGS ||
        sscanf(argv[i], "nop=%" SCNx32, &encodings[encoding_count++]) != 1)
      return -1;
  }
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, finished, NULL);
  return 0;
}
