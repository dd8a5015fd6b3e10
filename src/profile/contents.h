/* What an open profile holds in memory. Private to the reader. */
#ifndef TAKT_PROFILE_CONTENTS_H
#define TAKT_PROFILE_CONTENTS_H

#include "profile/archive.h"
#include "profile/profile.h"

enum run_list {
    LIST_COMMAND,
    LIST_GUEST_FEATURES,
    LIST_HIDDEN_FEATURES,
    LIST_LACKING_FEATURES,
    LIST_SELECTED_FUNCTIONS,
    LIST_WARNINGS,
    LIST_ACCURACY,
    LIST_TRACERS,
    LIST_COUNT
};

struct stored_function {
    struct profile_function function;
    const struct profile_object *object;
    const char *file;
    unsigned line;
};

/* A thing's index in its array is its id in the file, less one. */
struct profile {
    struct archive *archive;
    struct profile_run run;
    GStringChunk *text;
    GPtrArray *lists[LIST_COUNT];
    GPtrArray *selected_regions, *doubted_regions;
    GArray *cpus;      /* of struct profile_cpu */
    GArray *details;   /* of struct stall_detail, CPU by CPU */
    GArray *objects;   /* of struct profile_object */
    GPtrArray *files;  /* of paths */
    GArray *functions; /* of struct stored_function */
};

/* Gives NULL for the id 0. Returns false if there is no such file. */
bool profile_file(const struct profile *profile, uint64_t id, const char **path);

/* A function's name is demangled when first asked for, as that takes longer than reading it. */
const struct stored_function *profile_function(struct profile *profile, size_t index);

/* A set of the stored functions, keyed by object and address. */
GHashTable *profile_index_functions(const struct profile *profile);

#endif
