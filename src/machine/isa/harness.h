/* What a snippet's harness needs to know of an architecture. */
#ifndef TAKT_MACHINE_ISA_HARNESS_H
#define TAKT_MACHINE_ISA_HARNESS_H

struct arch_harness {
    const char *macro;    /* that its compilers define */
    const char *baseline; /* the flag for its oldest instruction set */

    /* For C. */
    const char *vector_header;
    const char *vector_words;  /* a regular expression for text that needs that header */
    const char *definitions;   /* of takt_vector_operand, takt_real_bytes and takt_vector_bytes */
    const char *register_loop; /* inline assembly that counts %0 down, and goes to %l[takt_top] */
    const char *memory_loop;   /* the same, for a count in memory */
    const char *memory_start, *memory_operands; /* what the loop in memory needs first, and reads */
    const char *loop_clobbers;
    const char *counter; /* a register that calls preserve */

    /* Assembly around a block: the entry, with takt_middle for its scratch memory; the count down
     * to takt_top; and the return. */
    const char *entry, *loop, *exit;
    const char *second_mode; /* the directive that selects it, or NULL */
};

extern const struct arch_harness harness_of_x86_64, harness_of_aarch64;

#endif
