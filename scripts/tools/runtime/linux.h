// Output and page protection under qemu's emulation of Linux.
static void print(const char *text) {
  system_call(SYS_WRITE, 1, (address)text, strlen(text));
}

static void leave(void) { system_call(SYS_EXIT, 0, 0, 0); }

static void protect(char *page, int bytes, int protection) {
#ifdef TAGS
  enum { TAGGED = 0x20 };
  protection |= TAGGED;
#endif
  if (system_call(SYS_MPROTECT, (address)page, bytes, protection))
    __builtin_trap();
}
