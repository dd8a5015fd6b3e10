/* Snippets: C, assembly or bytes, turned into machine code that can be estimated or run. */
#ifndef TAKT_TOOLS_SNIPPET_SNIPPET_H
#define TAKT_TOOLS_SNIPPET_SNIPPET_H

#include "machine/llvm/disassembler.h"
#include "sim/steady_state/steady.h"

enum {
    SNIPPET_TIME_LIMIT = 20,             /* seconds, after which a running snippet is stopped */
    SNIPPET_SCRATCH_BYTES = 2 * 1048576, /* pointers start in the middle of so many zeros */
};

enum input_kind {
    INPUT_C,
    INPUT_ASSEMBLY,
    INPUT_HEX,
    INPUT_HEX_FILE,
    INPUT_FILE, /* C or assembly, by its name's ending */
};

struct snippet_input {
    enum input_kind kind;
    const char *text; /* the code, or the file's path */
};

/* What the user asked for. It must outlive the set that is made from it. */
struct snippet_request {
    const char *cpu;         /* NULL: the default of `arch` */
    const char *changes;     /* to it, as for cpu_load_changed */
    const struct arch *arch; /* NULL: that of `cpu`, or else x86-64 */
    const char *compiler;    /* NULL: gcc for the architecture */
    const char *tracer;      /* as for tracer_choose */
    GArray *inputs;          /* of struct snippet_input */
    /* Of strings. C is compiled once for each of `flag_sets`. `setups` are C, unless no input is:
     * then they are assembly. */
    GPtrArray *variables, *setups, *with_files, *flag_sets;
    bool is_looped; /* blocks of assembly or bytes are estimated as STEADY_LOOPED */
};

enum snippet_language {
    LANGUAGE_C,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_BYTES,
};

struct snippet_failure {
    bool names_input; /* the message says which input failed */
    struct error error;
    char *line;      /* the line of the user's text that is at fault, or NULL */
    unsigned column; /* in its bytes, from 1; 0 if unknown */
};

struct snippet_instruction {
    uint64_t address; /* its offset, except in C that is not straight */
    const struct decoded *decoded;
    uint64_t relocation; /* as in struct steady_code */
};

struct snippet {
    char *name; /* unique in its set */
    enum snippet_language language;
    struct snippet_failure *failure; /* if not NULL, what follows means nothing */

    GArray *code;      /* of struct snippet_instruction, by address, with no harness */
    GByteArray *bytes; /* of `code` */
    /* It is estimated from `bytes` alone. Otherwise it runs under a tracer, and `code` also holds
     * the user's functions that it calls. */
    bool is_straight;
    bool is_loop_body;                  /* its last instruction branches to its first */
    bool is_removed;                    /* it is C that the compiler made nothing of */
    const char *why_not_runnable;       /* NULL if it can have a harness */
    const struct snippet *same_code_as; /* the first with this code, if that is another */
    GPtrArray *warnings;                /* sentences */

    struct recipe *recipe; /* private */
};

struct snippet_set {
    const struct snippet_request *request;
    struct cpu *cpu;
    struct decode_cache *decoder;
    struct disassembler *disassembler;
    unsigned port_order[MAX_PORTS]; /* the ports of the decoder's tables, sorted by name */
    bool is_interrupted;            /* takt was told to stop while a snippet ran */
    GPtrArray *snippets;            /* of struct snippet, in the order of the inputs */

    struct snippet_context *snippet_context; /* private */
};

/* Reads, assembles and compiles all inputs; one that is bad becomes a snippet with a `failure`.
 * Temporary files last until the set is freed. */
struct snippet_set *snippet_set_new(const struct snippet_request *request, struct error *error);
void snippet_set_free(struct snippet_set *set);

/* An instruction as assembly, which lives until the next call. */
const char *snippet_text(const struct snippet_set *set, const struct decoded *decoded,
                         uint64_t address);

/* Two digits for each byte, to be freed with g_free. */
char *snippet_hex(const GByteArray *bytes);

/* Gives the snippet a failure, unless it has one. Returns false. */
bool snippet_fail(struct snippet *snippet, const struct error *error);

/* What one execution costs on the set's CPU; clear `state` with steady_state_clear. It may add
 * to the snippet's warnings, but an error does not become its failure. */
bool snippet_estimate(struct snippet_set *set, struct snippet *snippet, struct steady_state *state,
                      struct error *error);

/* What limits it, as a phrase that names the chain or the ports; to be freed with g_free. */
char *snippet_bottleneck(const struct snippet_set *set, const struct steady_state *state);

/* The entry of a harness. It sets the variables or registers up, at a cost that does not depend on
 * `iterations`, and then runs its loop so many times, at least once. It keeps the registers that
 * the ABI asks for, whatever the snippet clobbers. */
#define SNIPPET_ENTRY "takt_run"
typedef void snippet_entry(uint64_t iterations);

/* Whether a harness can hold more than one copy: all can but C that is not straight. */
static inline bool snippet_is_repeatable(const struct snippet *snippet)
{
    return snippet->is_straight || snippet->language != LANGUAGE_C;
}

/* Builds a shared object, for dlopen, whose loop holds `copies` of the snippet's machine code, back
 * to back; with 0 it is the matching empty harness. Returns its path, which lives as long as the
 * set. For assembly and bytes, every integer register starts as a pointer to scratch memory, and
 * the loop counts in memory, which takes some 6 cycles each time unless the copies take longer. */
const char *snippet_harness(struct snippet_set *set, const struct snippet *snippet, unsigned copies,
                            struct error *error);

#endif
