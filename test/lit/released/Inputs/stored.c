// The source of stored.ll: work for as many passes as possible, under each kind of stored attribute.
struct span { const char *text; unsigned long length; };
struct token { int kind; struct span where; };
void note(void *), flush(void *);

#define FUNCTIONS(name, attribute)                                                                 \
  attribute float name##_pairs(const float *a, const float *b) {                                   \
    return a[0] * b[0] - a[1] * b[1];                                                              \
  }                                                                                                \
  attribute struct span name##_moves(const struct token *t) { return t->where; }                   \
  attribute void name##_repeats(long *log, int level) {                                            \
    if (level > 2) log[0] = level; else log[1] += log[2];                                          \
    note(log), flush(log), log[3] = 0;                                                             \
  }

FUNCTIONS(plain, )
FUNCTIONS(all, __attribute__((annotate("dovetail-disable"))))
FUNCTIONS(some, __attribute__((annotate("dovetail-disable=pair-early,pair-late"))))
