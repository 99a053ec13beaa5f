// C++ exceptions on Windows, where cleanups and handlers are functions of their
// own, and a handler returns the address at which to go on. The programs catch
// each exception in the function that throws it, so no frame is unwound.
extern char __ImageBase[];
#define IMAGE(type, offset) ((const type *)(__ImageBase + (offset)))

struct function_entry {
  u32 start, unwind_data;
};
struct function_info {
  u32 magic, states, cleanups, try_count, tries, range_count, ranges;
};
struct cleanup {
  s32 next_state, funclet;
};
struct try_block {
  s32 first_state, last_state, last_catch_state, handler_count, handlers;
};
struct handler {
  u32 flags, type, object, funclet, frame;
};
struct range {
  s32 start, state;
};

static const struct function_info *info;
static const struct try_block *catcher;
static int state;

static const struct function_info *info_of(u32 code) {
  enum { PE_HEADER = 0x3c, FUNCTION_TABLE = 160 };
  const u32 *table = IMAGE(u32, *IMAGE(u32, PE_HEADER) + FUNCTION_TABLE);
  const struct function_entry *entry =
      IMAGE(struct function_entry, table[0] + table[1]) - 1;
  while (entry->start > code)
    entry--;
  const u32 *data = IMAGE(u32, entry->unwind_data);
  u32 header = *data++, epilogues = header >> 22 & 31, codes = header >> 27;
  if (!epilogues && !codes)
    epilogues = *data & 0xffff, codes = *data++ >> 16 & 0xff;
  int lists_epilogues = !(header >> 21 & 1);
  // Then comes the personality routine, and then its argument.
  data += lists_epilogues * epilogues + codes;
  return IMAGE(struct function_info, data[1]);
}

void begin_throw(const char *return_address) {
  s32 call = return_address - 4 - __ImageBase;
  info = info_of(call);
  for (u32 i = 0; i < info->range_count; i++)
    if (IMAGE(struct range, info->ranges)[i].start <= call)
      state = IMAGE(struct range, info->ranges)[i].state;
  for (u32 i = 0; i < info->try_count; i++) {
    const struct try_block *block = IMAGE(struct try_block, info->tries) + i;
    if (block->first_state <= state && state <= block->last_state &&
        (!catcher || block->first_state > catcher->first_state))
      catcher = block;
  }
}

// The cleanups, then the handler, then null.
const void *next_funclet(void) {
  if (!catcher)
    return 0;
  while (state >= catcher->first_state) {
    struct cleanup cleanup = IMAGE(struct cleanup, info->cleanups)[state];
    state = cleanup.next_state;
    if (cleanup.funclet)
      return IMAGE(void, cleanup.funclet);
  }
  u32 handler = IMAGE(struct handler, catcher->handlers)->funclet;
  catcher = 0;
  return IMAGE(void, handler);
}

// A funclet finds its parent's frame through the callee-saved registers.
NAKED void throw_if(int condition) {
  asm("cbnz w0, 1f\n b scramble\n"
      "1: sub sp, sp, #16\n mov x0, x30\n bl begin_throw\n"
      "2: bl next_funclet\n cbz x0, 3f\n blr x0\n str x0, [sp]\n b 2b\n"
      "3: bl scramble\n ldr x30, [sp], #16\n ret");
}

void __CxxFrameHandler3(void) { __builtin_trap(); }
void __std_terminate(void) { __builtin_trap(); }
