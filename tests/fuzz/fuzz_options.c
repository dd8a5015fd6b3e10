/* The values of --limit and --set.
 * Instruments: views/analysis/limit.c machine/cpu/changes.c base/nearest.c */
#include "fuzz.h"
#include "machine/cpu/changes.h"
#include "views/analysis/limit.h"

#include <math.h>

static void prepare(void)
{
    fuzz_seed_text("cycles=2%");
    fuzz_seed_text("l1d_misses@ns::operator=(int)=0.5%");
    fuzz_seed_text("window=512,in_order,clock_ghz=3.5,eliminates_moves=false");
}

static void run(const char *input, size_t size)
{
    (void)size;
    struct error error;
    struct limit limit = {0};
    if (limit_parse(&limit, input, &error))
        g_assert_true(limit.metric < METRIC_COUNT && isfinite(limit.percent));
    limit_clear(&limit);

    struct changes changes = {0};
    if (!changes_read(&changes, input, &error))
        return;
    for (size_t i = 0; i < PARAMETER_TOTAL; i++) {
        double value = changes.settings[i].value;
        g_assert_true(!changes.settings[i].is_set ||
                      (value >= parameter_table[i].min && value <= parameter_table[i].max));
    }
    g_free(changes_name(&changes, "skylake"));
}

FUZZ_TARGET(prepare, run)
