// The first process of a small kernel. Its children write files, and send them
// back through pipes. Then each dies of writing to a read-only page.
#include "workload.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

static char text[300000], received[sizeof text];

static void child(int to) {
  int file = open("/file", O_RDWR | O_CREAT | O_TRUNC, 0600);
  REQUIRE(write(file, text, sizeof text) == sizeof text);
  char *mapped = mmap(NULL, sizeof text, PROT_READ, MAP_SHARED, file, 0);
  REQUIRE(mapped != MAP_FAILED && !unlink("/file"));
  REQUIRE(write(to, mapped, sizeof text) == sizeof text);
  *mapped = 0;
  exit(1);
}

int main(void) {
  for (int round = 0; round < 20; round++) {
    int ends[2], status;
    fill_with_text(text, sizeof text);
    REQUIRE(!pipe(ends));
    if (fork() == 0)
      child(ends[1]);
    close(ends[1]);
    for (ssize_t at = 0, got; at < sizeof text; at += got)
      REQUIRE((got = read(ends[0], received + at, sizeof text - at)) > 0);
    REQUIRE(!memcmp(text, received, sizeof text) && !close(ends[0]));
    REQUIRE(wait(&status) > 0 && WTERMSIG(status) == SIGSEGV);
  }
  puts("init: all is well");
  fflush(stdout);
  sleep(1);
  reboot(RB_POWER_OFF);
}
