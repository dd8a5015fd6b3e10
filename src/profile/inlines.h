/* Which inlined calls the executed code came from. docs/reference/profile-format.md describes the
 * tables. */
#ifndef TAKT_PROFILE_INLINES_H
#define TAKT_PROFILE_INLINES_H

#include "profile/profile.h"

struct inlines;
struct table_shape;

/* A function as written. All of its inlined copies in a profile point to the same one. */
struct inline_function {
    const char *name;   /* demangled */
    const char *symbol; /* mangled, where the compiler recorded that */
    const char *file;   /* where it is declared; NULL if unknown */
    unsigned line;
};

/* One inlined call. */
struct inline_frame {
    const struct inline_function *function;
    const char *call_file; /* where its caller calls it; NULL if unknown */
    unsigned call_line;
    const struct inline_frame *caller; /* NULL if that is the function that holds the address */
};

/* Empty for a profile that has none. Free it before closing the profile. */
struct inlines *inlines_read(struct profile *profile, struct error *error);
void inlines_free(struct inlines *inlines);

/* False for a profile that was written before takt recorded inlining. */
bool inlines_are_recorded(const struct profile *profile);

/* The innermost frame at the address of an executed instruction; NULL if it was not inlined. The
 * instruction's own file and line lie in that frame's function. Frames live as long as `inlines`.
 */
const struct inline_frame *inlines_at(struct inlines *inlines, const struct profile_object *object,
                                      uint64_t address);

extern const struct table_shape inline_functions_shape, inline_frames_shape, inline_ranges_shape;

#endif
