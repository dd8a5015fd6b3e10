/* A profile's instructions by function, and those among them that make each call. */
#ifndef TAKT_VIEWS_EXPORT_CODE_H
#define TAKT_VIEWS_EXPORT_CODE_H

#include "views/export/source.h"

struct function_code {
    GPtrArray *instructions; /* of const struct profile_row */
    GPtrArray *calls;        /* of struct placed_call, by callee */
};

struct placed_call {
    const struct call_edge *edge;
    /* The profile keeps calls by function. So this is NULL unless a single direct call or jump
     * accounts for all of them. */
    const struct profile_row *site;
};

struct export_code {
    struct function_code *functions; /* in the order of the source's */
    size_t function_count;
    struct profile_rows *rows;
};

struct export_code *export_code_read(const struct export_source *source, struct error *error);
void export_code_free(struct export_code *code);

/* The one instruction from which `caller` calls `callee`; NULL if there is none such. */
const struct profile_row *export_code_site(const struct export_code *code, size_t caller,
                                           size_t callee);

#endif
