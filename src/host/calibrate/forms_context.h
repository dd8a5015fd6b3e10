/* What the files that make forms share. */
#ifndef TAKT_HOST_CALIBRATE_FORMS_CONTEXT_H
#define TAKT_HOST_CALIBRATE_FORMS_CONTEXT_H

#include "host/calibrate/forms.h"
#include "machine/llvm/assembler.h"
#include "machine/llvm/forms.h"

struct form_context {
    struct decode_cache *decoder;
    struct opcode_table *opcodes;
    struct assembler *assembler;
    GHashTable *assembled; /* GBytes, by their text */
    struct forms *forms;
    struct error *error;
    bool has_failed;
};

/* Appends AT&T assembly. */
void form_assemble(struct form_context *context, GByteArray *code, const char *format, ...)
    PRINTF_LIKE(3);

/* A new form in the list, whose setup gives the registers their usual values. */
struct opcode_form *form_add(struct form_context *context, const char *opcode);
void form_add_member(struct opcode_form *form, const struct decoded *example);

/* The way from a result in register 8 to the address in rsi. */
void form_close_address(struct form_context *context, GByteArray *link, bool is_vector,
                        bool is_vex);

void forms_generate(struct form_context *context);
void forms_add_written(struct form_context *context);

#endif
