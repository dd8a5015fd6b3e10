/* An instruction as LLVM's disassembler gives it, before an architecture's file interprets it. */
#ifndef TAKT_MACHINE_ISA_RAW_H
#define TAKT_MACHINE_ISA_RAW_H

#include "base/glob.h"
#include "machine/isa/registers.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    RAW_MAX_OPERANDS = 24
};

/* How bytes are to be read, on an architecture that has two instruction sets. */
enum instruction_mode {
    MODE_USUAL,
    MODE_SECOND,   /* Thumb */
    MODE_GOVERNED, /* the same, under the condition of an earlier instruction */
};

struct raw_operand {
    bool is_register, is_written, is_implicit;
    bool is_memory;     /* part of an address, where LLVM says so */
    uint8_t read_delay; /* cycles after issue by which a source must be ready */
    const char *register_class;
    struct register_name name;
    int64_t immediate;
};

struct raw_instruction {
    const char *opcode;     /* LLVM's name for it: "ADD64rm" */
    struct glob_memo *memo; /* for raw_is; may be NULL */
    const uint8_t *bytes;
    unsigned size, mode;
    bool has_delay_slot;
    bool may_load, may_store;
    bool is_call, is_return, is_branch, is_conditional, is_indirect;
    bool breaks_dependency; /* its result is the same whatever its sources hold */
    unsigned operand_count;
    struct raw_operand operands[RAW_MAX_OPERANDS]; /* explicit ones first, in LLVM's order */
};

/* The patterns must be constants. */
static inline bool raw_is(const struct raw_instruction *raw, const char *patterns)
{
    return raw->memo ? glob_memo_matches_any(raw->memo, patterns, raw->opcode)
                     : glob_matches_any(patterns, raw->opcode);
}

#endif
