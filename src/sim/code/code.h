/* The code that a program ran: its objects, and its blocks by their number in the trace. */
#ifndef TAKT_SIM_CODE_CODE_H
#define TAKT_SIM_CODE_CODE_H

#include "base/arena.h"
#include "profile/costs.h"
#include "sim/decode/decoded.h"
#include "symbols/object.h"
#include "trace/format/sink.h"

#include <glib.h>

enum region_kind {
    REGION_ADDRESSES, /* `first` and `last` are the executable's own */
    REGION_OFFSETS,   /* they are added to the symbol's start and end, modulo 2^64 */
    REGION_FUNCTION,  /* the symbol is also among the selected functions */
    REGION_MARKED,
};

struct region_request {
    enum region_kind kind;
    char *name;
    char *symbol, *file; /* each may be NULL */
    uint64_t first, last;
    char *manifest; /* the file that asked for it; may be NULL */
};

/* What a user asked to count: the functions and the regions. With none, it is everything. */
struct selection {
    const char *const *functions; /* ends in NULL */
    bool only_main;
    const struct region_request *regions;
    size_t region_count;
};

static inline bool selection_is_all(const struct selection *selection)
{
    return !selection->functions[0] && !selection->region_count && !selection->only_main;
}

struct code_object {
    unsigned number;
    char *path;             /* NULL for generated code */
    struct object *symbols; /* NULL if there is no readable ELF file */
    bool is_main;
    bool runs_threads;   /* it is the C library or an OpenMP runtime */
    GHashTable *entries; /* a selected function's address, to its place in the selection plus 1 */
    GHashTable *stubs;   /* likewise, for the PLT stubs that lead to one */
    GArray *bounds;      /* of struct bound, by address */
};

/* A function, or all of an object's code that lies in none. */
struct code_routine {
    const struct code_object *object;
    const struct function *function;
};

struct timed_instruction {
    uint8_t uops;
    bool is_unmodelled;
};

/* What the function that a block starts does with threads. */
enum code_role {
    ROLE_NONE,
    ROLE_THREAD,       /* starts one */
    ROLE_PARALLEL,     /* runs an OpenMP parallel region to its end */
    ROLE_TASK,         /* makes OpenMP tasks */
    ROLE_GO_THREAD,    /* is the first of a thread of Go's scheduler */
    ROLE_GO_STATEMENT, /* starts a goroutine */
};

struct code_block {
    uint64_t address, end;

    /* Known only when calls are followed. */
    uint64_t target;  /* of a direct branch at its end, or 0 */
    uint32_t routine; /* numbered from 1 */
    unsigned enters;  /* the place, plus 1, of the selected function that it starts */
    uint8_t flow;
    bool is_entry, is_stub, ends_signal, is_predicated;
    bool parks;              /* it starts a function by which Go's scheduler takes over */
    bool saves;              /* it is part of setjmp, or the like */
    bool switches;           /* it may set the stack pointer to another stack */
    uint16_t switches_after; /* so many instructions */
    bool leaves;   /* it may change the stack, even if the next block is of the same routine */
    bool is_named; /* its function has a symbol */
    uint8_t role;

    uint64_t object_address, file_offset;
    struct code_object *object;
    const struct function *function; /* known only when calls are followed */
    unsigned count;
    const struct block_cuts *cuts; /* NULL unless a region begins or ends in it */
    uint16_t harness_bytes; /* that followed it in the trace, if they end in the loop's branch */

    /* An engine sets these before the block first runs. */
    const void *prepared;
    struct timed_instruction *timed;

    struct context_account *recent; /* the driver's: where it last counted the block in a region */
    const struct decoded *instructions[];
};

struct code {
    struct decode_cache *decoder;
    const struct selection *selection;
    const char *main_path, *sysroot;
    GPtrArray *objects, *blocks;
    bool follows_calls, ignores_regions;
    /* Blocks lose the instructions from the first up to the second: the loop around a snippet. */
    uint64_t harness_start, harness_end;
    GArray *routines; /* of struct code_routine, by number less 1 */
    GHashTable *routine_numbers;
    bool *is_indirect; /* for each selected function, whether it is a GNU indirect one */
    struct region_map *regions;
    bool has_cuts; /* in any block so far */
    struct code_object *latest_object;
    struct object *expected; /* opened before any of its code has run; or NULL */
    struct arena arena;
};

/* All the arguments must outlive it. */
void code_init(struct code *code, struct decode_cache *decoder, const struct selection *selection,
               const char *main_path, const char *sysroot);
void code_clear(struct code *code);

/* Counts a further executable as the main one. */
void code_add_main(struct code *code, const char *path);

struct code_block *code_define(struct code *code, const struct trace_block *traced);

/* The same for generated code that is decoded already. */
struct code_block *code_define_decoded(struct code *code, uint64_t address,
                                       const struct decoded *const *instructions, unsigned count);

/* Some of a block's instructions, as a block that has no number. */
struct code_block *code_slice(struct code *code, const struct code_block *block, unsigned first,
                              unsigned count);

/* Whether the block is of the C library or of an OpenMP runtime, and so none of a worker's share.
 */
bool code_is_thread_runtime(const struct code_block *block);

static inline const struct instruction *code_block_last(const struct code_block *block)
{
    return &block->instructions[block->count - 1]->instruction;
}

/* Whether the jump, call or return that ends `from` had a condition, and was not taken. */
static inline bool code_block_falls_through(const struct code_block *from,
                                            const struct code_block *to)
{
    return from->is_predicated && to->address == from->end;
}

/* QEMU 7.2 enters a repeated string instruction anew for each element. `previous` may be NULL. */
static inline bool code_block_repeats(const struct code_block *previous,
                                      const struct code_block *block)
{
    return previous && previous->end == block->end && block->count == 1 && previous->count &&
           code_block_last(previous)->repeat;
}

#endif
