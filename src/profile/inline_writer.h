/* Writes what inlines.h and sources.h read. */
#ifndef TAKT_PROFILE_INLINE_WRITER_H
#define TAKT_PROFILE_INLINE_WRITER_H

#include "profile/recording.h"

void write_inlines_and_sources(struct draft *draft, const struct recorded_object *objects,
                               size_t count);

#endif
