#include "views/analysis/inlined_code.h"

#include "symbols/names.h"

#include <glib.h>

bool frame_is_within(const struct inline_frame *frame, const char *name)
{
    for (; frame; frame = frame->caller)
        if (name_means(name, frame->function->symbol))
            return true;
    return false;
}

const struct inline_frame *frame_in_common(const struct inline_frame *a,
                                           const struct inline_frame *b)
{
    for (; a; a = a->caller)
        for (const struct inline_frame *link = b; link; link = link->caller)
            if (link == a)
                return a;
    return NULL;
}

char *inlined_host(struct profile *profile, const char *name)
{
    struct error ignored;
    struct inlines *inlines = inlines_read(profile, &ignored);
    struct profile_rows *code =
        inlines ? profile_read_rows(profile, 0, PROFILE_BY_INSTRUCTION, &ignored) : NULL;
    const struct profile_row *busiest = NULL;
    for (size_t i = 0; code && i < code->count; i++) {
        const struct profile_row *row = &code->rows[i];
        if ((!busiest || row->costs.metrics[METRIC_INSTRUCTIONS] >
                             busiest->costs.metrics[METRIC_INSTRUCTIONS]) &&
            frame_is_within(inlines_at(inlines, row->object, row->address), name))
            busiest = row;
    }
    char *host = busiest ? g_strdup(busiest->function->name) : NULL;
    g_clear_pointer(&code, profile_rows_free);
    inlines_free(inlines);
    return host;
}
