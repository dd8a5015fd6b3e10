#include "tools/suite/settle.h"

#include "tools/suite/basis.h"
#include "tools/suite/folder.h"
#include "tools/suite/inputs.h"

static char several; /* the writer of what more than one job wrote */

static bool is_of_run(const json_t *result, const struct suite_plan *plan)
{
    return g_strcmp0(json_string_value(json_object_get(result, "run")), plan->run) == 0;
}

/* A job is known by its folder's interned name. */
static void add_written(GHashTable *written, const json_t *basis, const char *folder)
{
    const json_t *places = json_object_get(basis, "written");
    for (size_t i = 0; i < json_array_size(places); i++) {
        const char *escaped = json_string_value(json_array_get(places, i));
        char *place = g_strcompress(escaped ? escaped : "");
        g_hash_table_insert(
            written, place,
            g_hash_table_contains(written, place) ? &several : (char *)g_intern_string(folder));
    }
}

static void settle_job(const struct suite_plan *plan, const char *folder, struct stamps *stamps,
                       GHashTable *written)
{
    json_auto_t *result = folder_read(folder, JOB_RESULT);
    json_auto_t *basis = basis_load(result, plan->key);
    if (!inputs_settle(json_object_get(basis, "inputs"), stamps, written,
                       is_of_run(result, plan) ? g_intern_string(folder) : NULL))
        return;
    basis_store(result, basis, plan->key);
    struct error ignored; /* the job then only runs again */
    folder_write(folder, JOB_RESULT, result, &ignored);
}

size_t suite_settle(const struct suite *suite, const struct suite_plan *plan)
{
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < plan->pending->len; i++) {
        json_auto_t *result = folder_read(plan->pending->pdata[i], JOB_RESULT);
        json_auto_t *basis = is_of_run(result, plan) ? basis_load(result, plan->key) : NULL;
        add_written(written, basis, plan->pending->pdata[i]);
        kept += result && !is_of_run(result, plan);
    }
    struct stamps *stamps = stamps_new(suite->directory);
    for (size_t i = 0; g_hash_table_size(written) && i < suite->job_count; i++) {
        g_autofree char *folder =
            g_build_filename(plan->directory, JOBS_FOLDER, suite->jobs[i].key, NULL);
        settle_job(plan, folder, stamps, written);
    }
    stamps_free(stamps);
    return kept;
}
