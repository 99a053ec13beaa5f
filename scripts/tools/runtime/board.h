// The same as linux.h on a bare board, through semihosting. No page is
// protected there, but faults that Linux would hide are taken.
enum { WRITE_STRING = 0x04, EXIT_WITH_STATUS = 0x20, FINISHED = 0x20026 };

static void print(const char *text) { semihost(WRITE_STRING, text); }

static void stop(address status) {
  address block[] = {FINISHED, status};
  semihost(EXIT_WITH_STATUS, block);
}

static void leave(void) { stop(0); }
static void protect(char *page, int bytes, int protection) {}

void fault(void) { stop(70); }
