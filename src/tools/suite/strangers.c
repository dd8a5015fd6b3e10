#include "tools/suite/strangers.h"

#include "base/output_file.h"
#include "tools/suite/folder.h"

static bool is_order_or_result(const GString *head)
{
    return head->str[0] == '{' && output_head_has(head, "\n  \"definition\": {");
}

static bool is_never_known(const GString *head)
{
    (void)head;
    return false;
}

static bool may_replace(const char *folder, const char *name, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct output_kind kind = {"a file from `takt suite`", is_never_known};
    return output_file_may_replace(&(struct output_file){path, &kind, false}, error);
}

/* A program's output may be anything, so a job's files are known by the order or the result beside
 * them. Either is enough, as the other may be damaged. */
static bool spares_in_job(const char *folder, struct error *error)
{
    static const struct output_kind record = {.recognises = is_order_or_result};
    g_autofree char *order = g_build_filename(folder, JOB_ORDER, NULL);
    g_autofree char *result = g_build_filename(folder, JOB_RESULT, NULL);
    if (output_kind_is_at(&record, order) || output_kind_is_at(&record, result))
        return true;
    static const char *const names[] = {JOB_ORDER,   JOB_RESULT, JOB_EARLIER,
                                        JOB_PROFILE, JOB_STDOUT, JOB_STDERR};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!may_replace(folder, names[i], error))
            return false;
    return true;
}

bool suite_spares_strangers(const struct suite *suite, const char *directory, struct error *error)
{
    for (size_t i = 0; i < suite->job_count; i++) {
        g_autofree char *folder =
            g_build_filename(directory, JOBS_FOLDER, suite->jobs[i].key, NULL);
        if (!spares_in_job(folder, error))
            return false;
    }
    return true;
}
