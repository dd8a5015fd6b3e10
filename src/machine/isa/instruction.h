/* What an instruction does, in terms that hold for every architecture and every CPU. */
#ifndef TAKT_MACHINE_ISA_INSTRUCTION_H
#define TAKT_MACHINE_ISA_INSTRUCTION_H

#include "machine/isa/registers.h"

enum flow {
    FLOW_NEXT,
    FLOW_CONDITIONAL,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
};

/* Work that a renamer may do by itself. */
enum idiom {
    IDIOM_NONE,
    IDIOM_NOP,
    IDIOM_ZERO,
    IDIOM_MOVE,
    IDIOM_VECTOR_MOVE,
    IDIOM_SMALL_ADD, /* of a constant, to a whole register */
};

/* The part that it can play in a fused pair. */
enum fusion {
    FUSION_NONE,
    FUSION_COMPARE,
    FUSION_ARITHMETIC,
    FUSION_BRANCH,
    FUSION_AES_ROUND,
    FUSION_AES_MIX,
    FUSION_PAGE, /* of an address */
    FUSION_OFFSET,
    FUSION_LOW_HALF, /* of a constant */
    FUSION_HIGH_HALF,
};

enum ordering {
    ORDERING_NONE,
    ORDERING_ATOMIC,    /* waits for all that came before */
    ORDERING_SERIALISE, /* also holds back all that comes after */
};

enum repeat {
    REPEAT_NONE,
    REPEAT_BY_LINE,    /* copies or fills, a cache line at a time */
    REPEAT_BY_ELEMENT, /* searches */
};

/* Whose entry in the scheduling tables gives the cost of its computation. */
enum costing {
    COSTING_OWN,
    COSTING_TWIN,     /* that of `twin`, which does the same to registers */
    COSTING_TRANSFER, /* its own, but it computes nothing that its loads or stores wait for */
    COSTING_FREE,     /* none: it only moves data */
};

/* Which releases of QEMU do not report the memory that it touches. */
enum hiding {
    HIDDEN_BY_NONE = false,
    HIDDEN_BY_ALL = true,
    HIDDEN_BY_OLD,
    HIDDEN_BY_NEW,
    HIDDEN_BY_8, /* none reports it, and only 8.x keeps the plugin from working it out */
};

/* Operations whose destination some cores wait for, though they overwrite all of it. */
enum false_dependence {
    FALSE_DEPENDENCE_NONE,
    FALSE_DEPENDENCE_POPCNT,
    FALSE_DEPENDENCE_LZCNT,
    FALSE_DEPENDENCE_COMPRESS,
};

/* What it does to the bits of x86's vector registers above the first 128. */
enum upper_halves {
    UPPER_UNTOUCHED,
    UPPER_KEPT, /* by an SSE instruction that writes the rest */
    UPPER_DIRTIED,
    UPPER_CLEANED,
};

/* What an access asks of the caches. */
enum cache_hint {
    HINT_NONE,  /* so a prefetch is to the L1 */
    HINT_TO_L2, /* of a prefetch */
    HINT_TO_L3,
    HINT_FLUSH,        /* it is written like a prefetch, but takes its line out */
    HINT_CLEAN,        /* the same, but the line stays as it is */
    HINT_NON_TEMPORAL, /* of a store */
    HINT_WHOLE_LINE,   /* a store of all of a line, which need not be read first */
};

enum {
    WIDE_BYTES = 64, /* of a zmm register */
    MAX_ELEMENTS = 16,
};

/* base + index * scale + displacement: an address, or the result of an addition. */
struct sum {
    uint8_t base, index, scale;
    bool is_relative; /* to the instruction's end */
    int32_t displacement;
};

struct instruction {
    const char *opcode;  /* LLVM's name; NULL if LLVM cannot decode it */
    const char *variant; /* a suffix that tells apart operands of different cost, or NULL */
    uint8_t size;
    uint8_t opcode_offset;                                  /* after its prefixes */
    uint8_t flow, idiom, fusion, ordering, repeat, costing; /* the enums above */
    bool is_syscall;
    bool has_delay_slot;  /* the next instruction runs before this branch takes effect */
    bool is_predicated;   /* it may do nothing: a call or return may then go on to the next */
    uint8_t governs;      /* how many that follow take their condition from it */
    uint8_t delayed_flow; /* of the branch whose slot it fills, if that is in another block */
    bool loads, stores;
    bool is_prefetch, is_shift, is_float_add;
    uint8_t cache_hint;
    bool reads_high_byte, reads_two_flags;
    bool moves_on_compound;          /* a conditional move whose condition combines flags */
    bool extends_sign, extends_zero; /* of what it loads, from less than a word for the latter */
    uint8_t hides_address;           /* an enum hiding */
    bool accesses_vector;            /* its data goes to or from vector registers */
    bool is_masked;                  /* a mask register chooses the elements that it accesses */
    bool is_vector, is_wide;         /* it names an x86 vector register; one of 512 bits */
    bool is_plain_access;            /* of the kinds that Intel's cores rename */
    bool is_word_access;             /* it moves or updates 4 or 8 bytes, as they are */
    bool names_stack;                /* its address is the stack pointer and an offset */
    bool is_indexed;                 /* its address adds two registers */
    bool splits_if_indexed;  /* then its load takes a rename slot of its own, on some CPUs */
    bool changes_length;     /* a prefix shortens its immediate, which stalls some decoders */
    bool steps_stack;        /* a stack engine updates the stack pointer for it */
    bool uses_stack_pointer; /* other than through the stack engine */
    bool computes_sum;       /* its first result is `sum` */
    bool steps_pointers;     /* a lone string instruction: its addresses do not wait for its data */
    uint8_t false_dependence, upper_halves; /* the enums above */
    uint8_t elements;                       /* of a gather or scatter */
    uint8_t access_bytes;
    uint8_t operand_bytes; /* of a vector load or a wide or masked store, exactly; 0 if LLVM does
                              not say */
    uint8_t extra_slots;
    uint16_t address_form; /* equal for equal address operands; 0 if they cannot be renamed */

    struct sum sum;
    int16_t base_step; /* that it adds to the sum's base, as a push does */
    struct register_set address, reads, writes;
    uint8_t written_back;          /* the address register that it updates */
    uint8_t late_read, late_delay; /* an accumulator, and how long after issue LLVM needs it */
    char twin[32]; /* under any other costing, it stands in where LLVM has no entry of its own */
};

static inline bool flow_is_call(enum flow flow)
{
    return flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL;
}

/* How a block ends, given the instruction that decides it. */
static inline enum flow flow_of_block(const struct instruction *branch, bool is_last)
{
    if (branch->delayed_flow)
        return (enum flow)branch->delayed_flow;
    return is_last && branch->has_delay_slot ? FLOW_NEXT : (enum flow)branch->flow;
}

#endif
