#include "tools/snippet/outcome.h"

static void outcome_clear(void *pointer)
{
    struct snippet_outcome *outcome = pointer;
    g_clear_pointer(&outcome->state.instructions, g_array_unref);
    g_clear_pointer(&outcome->state.timeline, g_array_unref);
    g_free(outcome->bottleneck);
}

GArray *outcomes_of(struct snippet_set *set, bool keeps_details)
{
    GArray *outcomes =
        g_array_sized_new(false, false, sizeof(struct snippet_outcome), set->snippets->len);
    g_array_set_clear_func(outcomes, outcome_clear);
    for (unsigned i = 0; i < set->snippets->len && !set->is_interrupted; i++) {
        struct snippet *snippet = set->snippets->pdata[i];
        struct snippet_outcome outcome = {.snippet = snippet};
        struct error error;
        if (!snippet->failure && !snippet_estimate(set, snippet, &outcome.state, &error))
            snippet_fail(snippet, &error);
        if (!snippet->failure)
            outcome.bottleneck = snippet_bottleneck(set, &outcome.state);
        if (!keeps_details) {
            g_clear_pointer(&outcome.state.instructions, g_array_unref);
            g_clear_pointer(&outcome.state.timeline, g_array_unref);
        }
        g_array_append_val(outcomes, outcome);
    }
    return outcomes;
}
