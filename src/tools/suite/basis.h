/* A result's "basis": the "inputs" and "written" of journal.h, and the digest of the job's
 * "variables". A job that got variables may have made paths or files of their values, so all of its
 * basis is sealed. It has no "inputs" if they are not known. */
#ifndef TAKT_TOOLS_SUITE_BASIS_H
#define TAKT_TOOLS_SUITE_BASIS_H

#include "tools/suite/stamps.h"

#include <stdbool.h>

/* What a basis is judged against. */
struct present {
    struct stamps *stamps;
    const char *key; /* of seal.h */
    bool is_remote;  /* this is a worker that SSH or Slurm started */
};

void basis_add_variables(json_t *basis, const json_t *definition, const struct present *present);

void basis_store(json_t *result, json_t *basis, const char *key);
/* A new reference, or NULL. */
json_t *basis_load(const json_t *result, const char *key);

/* Whether the file `name` of a job's folder tells of a success, with this definition and with
 * inputs and variables as they now are. */
bool basis_holds(const char *folder, const char *name, const json_t *definition,
                 const struct present *present);

#endif
