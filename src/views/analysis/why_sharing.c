#include "views/analysis/why_sharing.h"

#include "symbols/names.h"
#include "views/analysis/inlined_code.h"

#include <string.h>

/* Of the misses; the other kind is then not worth a remedy. */
static const double CLEAR_SHARE = 0.8;

enum sharing contention_sharing(const struct contention *contention)
{
    double share = (double)contention->false_misses / (double)contention->misses;
    return share >= CLEAR_SHARE       ? SHARING_FALSE
           : share <= 1 - CLEAR_SHARE ? SHARING_TRUE
                                      : SHARING_MIXED;
}

const struct profile_row *why_row_of_access(const struct why *why, const struct line_access *access)
{
    for (size_t i = 0; access->object && i < why->instructions->count; i++) {
        const struct profile_row *row = &why->instructions->rows[i];
        if (row->address == access->address &&
            row->object == &why->run->objects[access->object - 1] &&
            memcmp(row->code, access->code, access->code_size) == 0)
            return row;
    }
    return NULL;
}

static bool takes_part(const struct why *why, const GArray *accesses, const char *function)
{
    for (unsigned i = 0; i < accesses->len; i++) {
        const struct profile_row *row =
            why_row_of_access(why, &g_array_index(accesses, struct line_access, i));
        if (row && (name_selects(function, row->function->name, row->function->symbol) ||
                    frame_is_within(inlines_at(why->inlines, row->object, row->address), function)))
            return true;
    }
    return false;
}

GArray *why_sharing(const struct why *why, const char *function, struct error *error)
{
    GArray *contentions = contentions_read(why->profile, error);
    for (unsigned i = contentions && function ? contentions->len : 0; i--;)
        if (!takes_part(why, g_array_index(contentions, struct contention, i).accesses, function))
            g_array_remove_index(contentions, i);
    return contentions;
}
