// C++ exceptions without a C++ library. The programs have only destructors and
// `catch (...)`, which ask for no type. So libgcc's unwinder and its
// personality routine for C can enter every landing pad.
#include <unwind.h>

_Unwind_Exception exception;

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions,
                                 _Unwind_Exception_Class class,
                                 _Unwind_Exception *thrown,
                                 struct _Unwind_Context *context, void *data) {
  return _URC_NO_REASON;
}

void throw_if(int condition) {
  scramble();
  if (condition) {
    _Unwind_ForcedUnwind(&exception, go_on, 0);
    __builtin_trap();
  }
}

void *__cxa_begin_catch(void *thrown) {
  scramble();
  return thrown;
}

void __cxa_end_catch(void) { scramble(); }
void abort(void) { __builtin_trap(); }
void _ZSt9terminatev(void) { abort(); }

#ifdef __arm__
NAKED void __gxx_personality_v0(void) { asm("b __gcc_personality_v0"); }

NAKED void __cxa_end_cleanup(void) {
  asm("ldr r0, =exception\n b _Unwind_Resume\n .ltorg");
}
#else
NAKED void __gxx_personality_v0(void) { asm("bti c\n b __gcc_personality_v0"); }

// What the unwinder asks of the C library: chiefly, where the tables are.
int _dl_find_object(void *code, address found[5]) {
  enum { HEADERS = 32, HEADER_BYTES = 56, ADDRESS = 16 };
  enum { PT_GNU_EH_FRAME = 0x6474e550 };
  extern char __ehdr_start[];
  char *header = __ehdr_start + ANY(u64, __ehdr_start, HEADERS);
  while (ANY(u32, header, 0) != PT_GNU_EH_FRAME)
    header += HEADER_BYTES;
  found[4] = ANY(u64, header, ADDRESS);
  return 0;
}

char *strchr(const char *text, int wanted) {
  while (*text && *text != wanted)
    text++;
  return *text == wanted ? (char *)text : 0;
}

// Only for tables that are registered at run time, and there are none.
void malloc(void) __attribute__((alias("abort")));
void free(void) __attribute__((alias("abort")));
#endif
