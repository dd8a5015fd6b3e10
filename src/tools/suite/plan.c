#include "tools/suite/plan.h"

#include "sim/model/counters.h"
#include "tools/suite/basis.h"
#include "tools/suite/folder.h"
#include "tools/suite/seal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct planner {
    const struct suite *suite;
    struct present present;
};

static json_t *define(const struct planner *planner, const struct suite_job *job)
{
    json_t *definition = suite_define(planner->suite, job);
    json_object_update_new(
        definition, json_pack("{ss si}", "takt", TAKT_VERSION, "model_version", MODEL_VERSION));
    return definition;
}

/* A misspelt one would be watched in vain. */
static bool check_files(const struct planner *planner, const struct suite_job *job,
                        const json_t *files, struct error *error)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        g_autofree char *path = g_build_filename(
            g_path_is_absolute(name) ? "/" : planner->suite->directory, name, NULL);
        if (access(path, R_OK) != 0)
            return error_set(error, "commands[%zu].files[%zu]: cannot read '%s': %s", job->command,
                             i, name, strerror(errno));
    }
    return true;
}

static bool create(const char *folder, struct error *error)
{
    if (g_mkdir_with_parents(folder, 0777) == 0)
        return true;
    error_set(error, "cannot create '%s': %s", folder, strerror(errno));
    return error_advise(error, "choose another folder with -o");
}

/* A result that does not hold here may still on the host that made it, with its own libraries and
 * variables. Until a worker finds so, it is no result. */
static void set_aside(const char *folder)
{
    json_auto_t *result = folder_read(folder, JOB_RESULT);
    if (json_object_get(result, "basis"))
        folder_rename(folder, JOB_RESULT, JOB_EARLIER);
    folder_remove(folder, JOB_RESULT);
}

static bool plan_job(const struct planner *planner, const struct suite_job *job,
                     struct suite_plan *plan, struct error *error)
{
    g_autofree char *folder = g_build_filename(plan->directory, JOBS_FOLDER, job->key, NULL);
    json_auto_t *definition = define(planner, job);
    if (basis_holds(folder, JOB_RESULT, definition, &planner->present))
        return true;
    if (!check_files(planner, job, json_object_get(definition, "files"), error))
        return false;
    json_auto_t *order = json_pack("{sO ss}", "definition", definition, "run", plan->run);
    set_aside(folder);
    if (!create(folder, error) || !folder_write(folder, JOB_ORDER, order, error))
        return false;
    g_ptr_array_add(plan->pending, g_steal_pointer(&folder));
    return true;
}

struct suite_plan *suite_plan_new(const struct suite *suite, const char *directory,
                                  struct error *error)
{
    struct suite_plan *plan = g_new(struct suite_plan, 1);
    g_autofree char *here = g_get_current_dir();
    *plan = (struct suite_plan){
        .directory = g_path_is_absolute(directory) ? g_strdup(directory)
                                                   : g_build_filename(here, directory, NULL),
        .pending = g_ptr_array_new_with_free_func(g_free),
        .run = g_uuid_string_random(),
        .key = seal_key(),
    };
    plan->lock = create(directory, error) ? folder_lock(directory, false, error) : -1;
    struct planner planner = {suite, {stamps_new(suite->directory), plan->key, false}};
    bool is_sound = plan->lock >= 0;
    for (size_t i = 0; is_sound && i < suite->job_count; i++)
        is_sound = plan_job(&planner, &suite->jobs[i], plan, error);
    stamps_free(planner.present.stamps);
    if (!is_sound)
        g_clear_pointer(&plan, suite_plan_free);
    return plan;
}

void suite_plan_free(struct suite_plan *plan)
{
    if (!plan)
        return;
    if (plan->lock >= 0)
        close(plan->lock);
    g_ptr_array_unref(plan->pending);
    g_free(plan->directory);
    g_free(plan->run);
    g_free(plan->key);
    g_free(plan);
}
