// What the workloads share. None reads a file or the clock, so each run is the
// same.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                     \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "line %d: %s is false\n", __LINE__, #condition);         \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static inline uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 32) * limit >> 32;
}

// Prints a length and an FNV-1a hash.
static inline void show(const char *label, const void *data, size_t size) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const uint8_t *)data)[i]) * 16777619u;
  // newlib has no %zu.
  printf("%s: %u bytes, hash %08x\n", label, (unsigned)size, (unsigned)hash);
}

// Words from a small vocabulary, some far commoner than others: it compresses
// about as prose does.
static inline void fill_with_text(char *text, size_t size) {
  static char words[2000][12];
  for (int word = 0; word < 2000; word++)
    for (int i = 0, length = 2 + random_below(8); i < length; i++)
      words[word][i] = 'a' + random_below(1 + random_below(26));
  for (size_t at = 0; at < size;) {
    const char *word =
        words[random_below(1 + random_below(1 + random_below(2000)))];
    while (*word && at < size)
      text[at++] = *word++;
    if (at < size)
      text[at++] = random_below(12) ? ' ' : '\n';
  }
}
