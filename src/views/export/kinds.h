/* How each export is told from other files, so that it replaces only its own kind. */
#ifndef TAKT_VIEWS_EXPORT_KINDS_H
#define TAKT_VIEWS_EXPORT_KINDS_H

#include "base/output_file.h"
#include "profile/profile.h"

extern const struct output_kind callgrind_kind, pprof_kind, chrome_trace_kind;
extern const struct output_kind profile_page_kind, suite_page_kind;

/* Folded stacks have no room for a mark, so any lines that end in counts pass for them. */
extern const struct output_kind folded_kind;

/* Fails if the output would replace a file that the profile names: an argument, a binary or a
 * source. Relative names are tried from here, and from the folder of `profile_path`. */
bool export_spares_named_files(const struct output_file *output, struct profile *profile,
                               const char *profile_path, struct error *error);

/* Fails if it would replace a source, which a page is made from. Forcing does not change that. */
bool export_spares_sources(const struct output_file *output, struct profile *profile,
                           struct error *error);

#endif
