/* One self-contained page for a profile, or for what changed between two. See docs/guide/export.md.
 */
#ifndef TAKT_VIEWS_EXPORT_HTML_H
#define TAKT_VIEWS_EXPORT_HTML_H

#include "profile/profile.h"

#include <stdio.h>

/* Fails only if a profile is damaged, and then writes nothing. The caller checks `out` for errors.
 */
bool export_html(FILE *out, struct profile *profile, struct profile *base_or_null,
                 struct error *error);

#endif
