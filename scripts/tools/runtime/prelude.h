// What a generated program and its runtime agree on. It is copied to the top of
// each program.
#define TYPE(name, ...)                                                        \
  typedef __VA_ARGS__ name;                                                    \
  typedef name __attribute__((may_alias)) name##_any;                          \
  typedef name __attribute__((may_alias, aligned(4))) name##_words;            \
  typedef name __attribute__((may_alias, aligned(1))) name##_packed;
TYPE(u8, unsigned char)
TYPE(u16, unsigned short)
TYPE(u32, unsigned)
TYPE(s8, signed char)
TYPE(s16, short)
TYPE(s32, int)
TYPE(s64, long long)
TYPE(u64, unsigned long long)
#ifdef __SIZEOF_INT128__
TYPE(u128, unsigned __int128)
#endif
typedef __UINTPTR_TYPE__ address;

// AT obeys C's aliasing rules; ANY may overlap anything; WORDS is also aligned
// to four bytes only, and PACKED not at all.
#define AT(type, pointer, offset) (*(type *)((pointer) + (offset)))
#define ANY(type, pointer, offset) AT(type##_any, pointer, offset)
#define WORDS(type, pointer, offset) AT(type##_words, pointer, offset)
#define PACKED(type, pointer, offset) AT(type##_packed, pointer, offset)
#define INLINE static inline __attribute__((always_inline))

INLINE u64 fold(u64 hash, u64 value) {
  return (hash >> 61 | hash << 3) + value;
}

#ifdef INTEGER_ONLY
#define FLOAT_PARAMETERS
#else
#define FLOAT_PARAMETERS , f64 x, f32 y, u32x4 z
#endif

#if !defined(INTEGER_ONLY) || defined(GATED_FPU)
TYPE(f32, float)
TYPE(f64, double)
TYPE(u32x2, u32 __attribute__((vector_size(8))))
TYPE(u32x4, u32 __attribute__((vector_size(16))))
TYPE(f32x4, float __attribute__((vector_size(16))))

// Which NaN an operation gives is unspecified, so none is let out of an
// expression.
INLINE f32 tame_f32(f32 v) { return v == v ? v : 1; }
INLINE f64 tame_f64(f64 v) { return v == v ? v : 1; }
INLINE f32x4 tame_f32x4(f32x4 v) { return (f32x4)((u32x4)v & (u32x4)(v == v)); }

INLINE u64 bits_f32(f32 v) { return __builtin_bit_cast(u32, v); }
INLINE u64 bits_f64(f64 v) { return __builtin_bit_cast(u64, v); }
INLINE u64 bits_u32x2(u32x2 v) { return (u64)v; }
INLINE u64 bits_u32x4(u32x4 v) {
  return fold((u64)v[0] << 32 | v[1], (u64)v[2] << 32 | v[3]);
}
INLINE u64 bits_f32x4(f32x4 v) { return bits_u32x4((u32x4)v); }
#endif

#ifndef TEST_ATTRIBUTES
#define TEST_ATTRIBUTES
#endif
// Some are passed on the stack.
#define VALUE_PARAMETERS                                                       \
  u32 roomy, u64 a, u64 b, u32 c, u64 d, u64 e, u32 f FLOAT_PARAMETERS

#ifdef __cplusplus
#define restrict __restrict
extern "C" {
#endif

typedef u64 test_function(char *p, char *q, char *r, char *edge,
                          VALUE_PARAMETERS);
struct test {
  const char *name;
  test_function *function;
  // Where p, q and r point. Two in one pool lie within a few steps of each
  // other.
  int pools[3], step;
  // Unless `roomy` is set, these bytes at `edge` begin or end at an unmapped
  // page.
  int edge_bytes;
  // Unless `roomy` is set, the 16 bytes this far into `edge` have another tag.
  // Negative for none.
  int foreign_granule;
};
// Ends with a null function.
extern const struct test tests[];
// The middle of pool 0, where its pointers point, is at `global_pool +
// POOL_BEFORE`.
extern char global_pool[] __attribute__((aligned(16)));
// Nothing reads it, so the output does not depend on addresses.
extern char *kept_address;

// The runtime's functions. Each overwrites every register that it may.
#define NOTHROW __attribute__((nothrow))
NOTHROW void scramble(void);
NOTHROW __attribute__((preserve_most)) void scramble_few(void);
NOTHROW __attribute__((const)) u64 mix(u64);
NOTHROW __attribute__((pure)) u64 digest(const char *, int bytes);
NOTHROW void fill(char *, int bytes, u64 seed);
NOTHROW void note_distance(const char *, const char *);
NOTHROW char *launder(char *);
// Unmaps `edge` for the rest of the call, unless `keep` is set. Returns `keep`.
NOTHROW u32 release(char *edge, u32 keep);
// These hash their arguments into the output. `give` is not `take`, so that
// LLVM cannot merge two calls.
NOTHROW u32 take1(u32), take2(u32, u32), take3(u32, u32, u32);
NOTHROW u32 give1(u32), give2(u32, u32), give3(u32, u32, u32);
NOTHROW u32 take4(u32, u32, u32, u32), give4(u32, u32, u32, u32);
NOTHROW u32 pass_on(const char *, u32, u32, u32);
NOTHROW u64 take_wide(u32, u64), give_wide(u32, u64);
struct record {
  u32 words[6];
};
NOTHROW struct record take_record(u32, struct record);
#ifndef INTEGER_ONLY
NOTHROW f64 take_floats(f32, f64, f32);
#endif
NOTHROW u64 many(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u32, u32,
                 u64);
NOTHROW u64 variadic(int count, ...);
typedef u64 jump_buffer[22];
NOTHROW __attribute__((returns_twice)) int set_jump(jump_buffer);
NOTHROW void jump_if(jump_buffer, int condition);
void throw_if(int condition);

#ifdef __cplusplus
}

// Shows a variable's last value, however its scope is left.
struct Witness {
  u32 &seen;
  __attribute__((always_inline)) ~Witness() { take1(seen); }
};
#endif

// The TRASH macros force spills without a call. They leave alone the registers
// that may be reserved, or be the frame or base pointer.
#ifdef __aarch64__
#define IF_ODD "tst %w0, #1\n b.ne "
#define BUMP "add %w0, %w0, #3\n"
#define STORE_BY_ASM_u32(place, v) asm("str %w1, %0" : "=Q"(place) : "r"(v))
#define STORE_BY_ASM_u64(place, v) asm("str %x1, %0" : "=Q"(place) : "r"(v))
#define STIR_BY_ASM(v) asm("eor %w0, %w0, %w0, lsl 3" : "+r"(v))
#define ADD_BY_ASM(sum, left, right)                                           \
  asm("mov %w0, %w1\n add %w0, %w0, %w2" : "=&r"(sum) : "r"(left), "r"(right))
#define ADD_IN(v, name) asm("add " name ", " name ", #5" : "+r"(v))
#define TRASH(name) asm volatile("mov " name ", #77" ::: name)
#define TRASH_GENERAL()                                                        \
  asm volatile("mov x9, #9\n mov x20, #20" ::                                  \
                   : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8",     \
                     "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",    \
                     "x17", "x20", "x21", "x22", "x23", "x24", "x25", "x26",   \
                     "x27", "x28")
#define TRASH_FLOAT()                                                          \
  asm volatile("fmov d8, #8.0\n fmov d16, #16.0" ::                            \
                   : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8",     \
                     "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16",    \
                     "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",   \
                     "v25", "v26", "v27", "v28", "v29")
#else
#define IF_ODD "tst %0, #1\n bne "
#define BUMP "add %0, %0, #3\n"
#define STORE_BY_ASM_u32(place, v) asm("str %1, %0" : "=Q"(place) : "l"(v))
#define STIR_BY_ASM(v) asm("rev %0, %0" : "+l"(v))
#define ADD_BY_ASM(sum, left, right)                                           \
  asm("mov %0, %1\n add %0, %2" : "=&r"(sum) : "r"(left), "r"(right))
#define ADD_IN(v, name) asm("add " name ", " name : "+r"(v))
#define TRASH(name) asm volatile("mov " name ", sp" ::: name)
#define TRASH_GENERAL()                                                        \
  asm volatile("mov r2, sp\n mov r4, sp\n mov r8, sp" ::                       \
                   : "r0", "r1", "r2", "r3", "r4", "r5", "r8", "r10", "r12")
#ifdef __ARM_FP
#define TRASH_FLOAT()                                                          \
  asm volatile("vmov.f32 s1, #1.0\n vmov.f32 s17, #17.0" ::                    \
                   : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8",     \
                     "d9", "d10", "d11", "d12", "d13")
#else
#define TRASH_FLOAT TRASH_GENERAL
#endif
#endif

#define LEAVE_IF_ODD(v, label) asm goto(IF_ODD "%l[" #label "]" ::"r"(v) : "cc" : label)
#define BUMP_AND_LEAVE_IF_ODD(v, label) asm goto(BUMP IF_ODD "%l[" #label "]" : "+r"(v)::"cc" : label)
