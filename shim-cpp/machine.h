/* The machine passes' part of the contract: describe, answer, apply.
 * docs/architecture.md says what the shim guarantees. */
#ifndef DOVETAIL_MACHINE_H
#define DOVETAIL_MACHINE_H

/* One run of one pass over one llvm::MachineFunction. Arrays that its
 * functions return stay valid until the same function is called again. */
typedef struct DtFunction DtFunction;

/* No block, instruction, register class or frame object. */
#define DT_NONE 0xffffffffu

typedef enum {
  DT_PAIR_EARLY,
  DT_RENAME,
  DT_SLOT_ORDER,
  DT_DEDUPE,
  DT_PAIR_LATE,
  DT_DILUTE,
} DtMachinePass;

/* Returns whether the function changed. */
bool dovetail_run_machine_pass(DtMachinePass pass, DtFunction *f,
                               void *ir_function);
/* optnone, or past -opt-bisect-limit. */
bool dt_should_skip(DtFunction *f);

/* ---- The target: the same for every function of an architecture ---- */

typedef enum { DT_AARCH64, DT_ARM } DtArchitecture;

DtArchitecture dt_architecture(DtFunction *f);
bool dt_is_mach_o(DtFunction *f);

typedef struct {
  uint32_t opcodes, registers, register_classes;
} DtTargetSizes;

typedef struct {
  const uint16_t *data;
  size_t size;
} DtRegisters;

DtTargetSizes dt_target_sizes(DtFunction *f);
/* These names are static. */
DtText dt_opcode_name(DtFunction *f, uint32_t opcode);
DtText dt_register_name(DtFunction *f, uint32_t reg);
DtRegisters dt_class_members(DtFunction *f, uint32_t register_class);

/* ---- The CPU that the function is tuned for ---- */

typedef struct {
  uint32_t latency;
  double cycles_apart; /* reciprocal throughput */
  bool is_in_order;
} DtCost;

DtText dt_tune_cpu(DtFunction *f);
bool dt_has_feature(DtFunction *f, DtText name);
/* False if the scheduling model has no fixed answer. */
bool dt_opcode_cost(DtFunction *f, uint32_t opcode, DtCost *cost);

/* ---- The function ---- */

enum {
  /* Perhaps only on a condition, and then a jump may follow. */
  DT_BLOCK_RETURNS = 1 << 0,
  /* A landing pad, or a block whose address is taken. */
  DT_BLOCK_ENTERED_INDIRECTLY = 1 << 1,
  DT_BLOCK_LANDING_PAD = 1 << 2,
  DT_BLOCK_ALIGNED = 1 << 3,
};

/* Blocks are numbered in layout order. One that an edit adds comes last. */
typedef struct {
  uint32_t flags;
  uint32_t successor_count, live_in_count;
  const uint32_t *successors;
  const uint16_t *live_ins;
} DtBlock;

typedef struct {
  const DtBlock *blocks;
  size_t block_count;
  const uintptr_t *reserved; /* one bit for each register */
  DtRegisters callee_saved;
  /* By the prologue; before there is one, those that are written. */
  DtRegisters saved;
  bool tracks_liveness, has_funclets, is_big_endian, is_size_optimised, is_elf;
  bool is_reentered;     /* through setjmp or its like */
  bool uses_global_isel; /* it selected this function */
} DtOutline;

DtOutline dt_outline(DtFunction *f);

typedef struct {
  double frequency;      /* the entry's is 1 */
  uint32_t loop_header;  /* of the innermost loop around the block */
  uint32_t outer_header; /* of the loop around that one */
  bool loop_must_progress;
} DtBlockProfile;

typedef struct {
  const DtBlockProfile *data; /* one for each block */
  size_t size;
} DtProfile;

DtProfile dt_profile(DtFunction *f);

enum {
  DT_OBJECT_SPILL = 1 << 0,
  DT_OBJECT_DEAD = 1 << 1,
  DT_OBJECT_VARIABLE_SIZE = 1 << 2,
  DT_OBJECT_FROM_ALLOCA = 1 << 3,
  DT_OBJECT_IN_LOCAL_BLOCK = 1 << 4,
  /* Scalable, or known to a garbage collector. */
  DT_OBJECT_SPECIAL = 1 << 5,
};

typedef struct {
  uint64_t size, align;
  uint32_t flags;
} DtFrameObject;

typedef struct {
  const DtFrameObject *objects; /* by frame index, from 0 */
  size_t object_count;
  uint64_t outgoing_arguments_size, local_block_size;
  uint32_t protector;
  bool has_frame_pointer, is_realigned, has_stack_map;
} DtFrame;

DtFrame dt_frame(DtFunction *f);
/* Sets the entry of each frame object that an instruction names. Debug
 * instructions and those that only store do not count. */
void dt_mark_named_objects(DtFunction *f, bool *is_named);

/* ---- Instructions ---- */

typedef enum {
  DT_REGISTER,
  DT_VIRTUAL_REGISTER,
  DT_IMMEDIATE,
  DT_FRAME_INDEX,
  DT_POOL_ENTRY,
  DT_SYMBOL,
  DT_REGISTER_MASK,
  DT_BLOCK_OPERAND,
  DT_OTHER_OPERAND,
} DtOperandKind;

enum {
  DT_DEF = 1 << 0,
  DT_IMPLICIT = 1 << 1,
  DT_UNDEF = 1 << 2,
  DT_TIED = 1 << 3,
  DT_EARLY_CLOBBER = 1 << 4,
  DT_RENAMABLE = 1 << 5,
  /* An implicit operand that the opcode itself demands. */
  DT_BUILT_IN = 1 << 6,
  DT_SUBREGISTER = 1 << 7,
};

typedef union {
  int64_t value; /* an immediate, a frame index or an offset */
  const uint32_t *mask;
} DtPayload;

typedef struct {
  DtOperandKind kind;
  uint32_t flags; /* for a pool entry or a symbol, LLVM's target flags */
  uint32_t index; /* a register, a pool entry, a symbol or a block */
  uint32_t register_class;
  DtPayload payload;
} DtOperand;

typedef enum {
  DT_UNKNOWN_MEMORY,
  DT_IR_MEMORY,
  DT_SPILL_MEMORY,
  DT_CONSTANT_MEMORY,
} DtMemoryKind;

enum {
  DT_MEMORY_WRITTEN = 1 << 0,
  DT_MEMORY_VOLATILE = 1 << 1,
  DT_MEMORY_INVARIANT = 1 << 2,
  DT_MEMORY_TARGET_FLAG_1 = 1 << 3,
  DT_MEMORY_ATOMIC = 1 << 4,
  /* What the object is: an argument, a global variable, or the result of an
   * instruction of the entry block. */
  DT_MEMORY_ARGUMENT = 1 << 5,
  DT_MEMORY_GLOBAL = 1 << 6,
  DT_MEMORY_FROM_ENTRY_BLOCK = 1 << 7,
  /* The address may lie in an argument that the caller copied to the stack. */
  DT_MEMORY_BY_VALUE = 1 << 8,
};

/* llvm::MachineMemOperand, with constant offsets stripped from its pointer. A
 * pass that asks no alias question gets no DT_IR_MEMORY. */
typedef struct {
  uint32_t id;
  DtMemoryKind kind;
  uint32_t flags;
  uint32_t align;
  uint64_t object; /* an IR value's identity, or a frame index */
  int64_t offset;
  uint64_t size; /* 0 if unknown or scalable */
} DtMemory;

enum {
  DT_LOADS = 1 << 0,
  DT_STORES = 1 << 1,
  DT_SIDE_EFFECTS = 1 << 2,
  DT_CALL = 1 << 3,
  DT_RETURN = 1 << 4,
  DT_BRANCH = 1 << 5,
  DT_TERMINATOR = 1 << 6,
  DT_PSEUDO = 1 << 7,
  DT_META = 1 << 8, /* emits no code */
  DT_LABEL = 1 << 9,
  DT_CFI = 1 << 10,
  DT_FRAME_SETUP = 1 << 11,
  DT_FRAME_DESTROY = 1 << 12,
  DT_BUNDLE = 1 << 13,
  DT_INLINE_ASM = 1 << 14,
  DT_DEBUG = 1 << 15,
  DT_HAS_SYMBOL = 1 << 24,   /* before it, after it, or to deactivate it */
  DT_HAS_METADATA = 1 << 25, /* PC sections, or a KCFI type */
  /* The attributes of a direct call's callee. */
  DT_CALLEE_ONLY_READS = 1 << 26,
  DT_CALLEE_NEVER_THROWS = 1 << 27,
  DT_CALLEE_RETURNS = 1 << 28,
};

/* A bundle is one instruction, with the operands of all its members. */
typedef struct {
  uint32_t id, opcode, flags;
  uint32_t operand_count, memory_count;
} DtInst;

/* Operands and memory are packed in the instructions' order. */
typedef struct {
  const DtInst *insts;
  const DtOperand *operands;
  const DtMemory *memory;
  size_t inst_count, operand_count, memory_count;
} DtCode;

DtCode dt_describe(DtFunction *f, uint32_t block);

typedef struct {
  DtOperandKind kind;
  int32_t value; /* a register, an immediate or a frame index */
} DtBriefOperand;

/* An instruction in brief, for a fraction of the cost of describing it. */
typedef struct {
  uint32_t opcode;
  uint32_t flags;             /* without DT_HAS_SYMBOL and DT_HAS_METADATA */
  DtBriefOperand operands[5]; /* the first ones; DT_OTHER_OPERAND fills up */
  /* Before register allocation, as in its only DtMemory. */
  uint32_t memory_flags;
  uint64_t object;
  int64_t offset;
} DtSkimmedInst;

typedef struct {
  const DtSkimmedInst *data;
  size_t size;
  uint32_t length; /* of the block, debug and unwind information aside */
} DtSkim;

/* Lists the calls, and each instruction for whose opcode `wanted` is true. */
DtSkim dt_skim(DtFunction *f, uint32_t block, const bool *wanted);

/* ---- Questions ---- */

typedef struct {
  const DtOperand *data;
  size_t size;
} DtOperands;

/* The destination and then the source of each COPY in the function. */
DtOperands dt_copies(DtFunction *f);

typedef struct {
  const uint32_t *data;
  size_t size;
} DtBlockList;

/* Where a register is written other than by a call. */
DtBlockList dt_blocks_writing(DtFunction *f, uint32_t reg);
/* Where an operand is undefined, or a load is invariant and dereferenceable.
 * Returns, literals and the GOT do not count. */
DtBlockList dt_marked_blocks(DtFunction *f);
/* Both must be DT_IR_MEMORY. The answer holds even if they are of different
 * loop iterations, so it makes no use of noalias scopes. */
bool dt_may_alias(DtFunction *f, uint32_t a, uint32_t b, bool use_types);

typedef enum {
  DT_UNKNOWN_STORAGE,
  DT_LOCAL_STORAGE, /* a local of fixed size */
  DT_GLOBAL_STORAGE,
  DT_ARGUMENT_STORAGE, /* as it was when the function was entered */
} DtStorage;

/* What LLVM knows to hold `size` bytes at this DT_IR_MEMORY, so aligned. */
DtStorage dt_storage(DtFunction *f, uint32_t memory, uint64_t size,
                     uint32_t align);
/* The length up to which block placement copies a block to its predecessors. */
uint32_t dt_tail_duplication_limit(DtFunction *f);
bool dt_is_at_o3(DtFunction *f);
/* Whether the function's IR has one. */
bool dt_has_volatile_access(DtFunction *f);
/* In bits, of the integers that inline assembly takes or gives. */
uint32_t dt_widest_assembly_operand(DtFunction *f);

/* Before register allocation: a stretch in which a virtual register is live. */
typedef struct {
  uint32_t start, end, register_class;
} DtLiveSegment;

typedef struct {
  const DtLiveSegment *data;
  size_t size;
} DtLiveSegments;

DtLiveSegments dt_live_segments(DtFunction *f);
/* In the units of the segments; inserting an instruction can change it. */
uint32_t dt_position(DtFunction *f, uint32_t inst);

typedef struct {
  uint32_t mentions; /* its operands, debug ones aside */
  bool is_copied, is_tied, spans_blocks;
} DtRegisterUse;

DtRegisterUse dt_register_use(DtFunction *f, uint32_t virtual_register);

/* ---- The literal pool ---- */

typedef struct {
  DtText bytes; /* in the host's order; empty unless it is plain data */
  uint32_t mentions;
} DtLiteral;

typedef struct {
  const DtLiteral *data;
  size_t size;
} DtLiterals;

uint32_t dt_literal_count(DtFunction *f);
DtLiterals dt_literals(DtFunction *f);

/* ---- Edits ---- */

typedef struct {
  uint32_t opcode;
  uint32_t located_at; /* the instruction whose source location it takes */
  const DtOperand *operands;
  const uint32_t *memory;
  size_t operand_count, memory_count;
} DtNewInst;

/* `after` is an instruction, or DT_NONE for the start of the block. */
uint32_t dt_insert(DtFunction *f, uint32_t block, uint32_t after,
                   const DtNewInst *inst);
void dt_erase(DtFunction *f, uint32_t inst);
/* One of its memory operands, which is not atomic, loses its object, type and
 * alignment. It may become volatile besides. */
void dt_forget_address(DtFunction *f, uint32_t inst, uint32_t memory,
                       bool make_volatile);
void dt_drop_memory_operands(DtFunction *f, uint32_t inst);
void dt_set_register(DtFunction *f, uint32_t inst, uint32_t operand,
                     const DtOperand *reg);
/* `before` is an instruction, or DT_NONE for the start of the block. */
void dt_move(DtFunction *f, uint32_t inst, uint32_t block, uint32_t before);
/* Erases `twin`. `kept` has the same operands, and is left with only the
 * source location, memory operands and marks that hold for both. */
void dt_absorb(DtFunction *f, uint32_t kept, uint32_t twin);
/* Adds an empty block that falls into `join`, and sends `sources` there. */
void dt_split_edges(DtFunction *f, uint32_t join, const uint32_t *sources,
                    size_t count);
/* Erases a block of one predecessor and one successor, and connects those.
 * The predecessor's and the previous block's branches are built anew. */
void dt_bypass(DtFunction *f, uint32_t block);
void dt_set_live_in(DtFunction *f, uint32_t block, uint32_t reg, bool live);
/* Gives each return that loads, in a bundle too, an undefined implicit read.
 * Says whether there was one. */
bool dt_add_read_to_pops(DtFunction *f, uint32_t block, uint32_t reg);
/* After register allocation, once a block's edits are complete. */
void dt_recompute_kill_flags(DtFunction *f, uint32_t block);
/* Frame object i becomes object new_index[i], for every object. */
void dt_renumber_frame(DtFunction *f, const uint32_t *new_index);
/* The object gets no place, and debug information forgets where it was. */
void dt_remove_frame_object(DtFunction *f, uint32_t object);
/* Gives a pool entry new contents. */
void dt_set_literal(DtFunction *f, uint32_t entry, DtText bytes,
                    uint32_t align);
/* Removes entries that nothing mentions, given in rising order. Later ones
 * move down. */
void dt_remove_literals(DtFunction *f, const uint32_t *entries, size_t count);

/* ---- Remarks ---- */

typedef struct {
  DtText file;
  uint32_t line, column; /* 0 if there is none */
} DtSourceLocation;

DtSourceLocation dt_source_location(DtFunction *f, uint32_t inst);
bool dt_wants_remarks(DtFunction *f);
/* `inst` may be DT_NONE, for the function as a whole. */
void dt_remark(DtFunction *f, uint32_t inst, bool made, DtText name,
               DtText message);

#endif
