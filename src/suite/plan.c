#include "suite/plan.h"

#include "model/tally.h"
#include "record/hermetic.h"
#include "suite/folder.h"
#include "suite/stamps.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct planner {
    const struct suite *suite;
    struct stamps *stamps;
    json_t *environment;
};

/* The variables that a hermetic run passes on. SSH would lose them. Null for one that is unset. */
static json_t *kept_environment(struct error *error)
{
    g_auto(GStrv) kept = hermetic_kept_names();
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, HERMETIC_KEEP);
    g_strv_builder_addv(all, (const char **)kept);
    g_auto(GStrv) names = g_strv_builder_end(all);
    json_auto_t *environment = json_object();
    for (char **name = names; *name; name++) {
        if (!**name || strchr(*name, '='))
            continue;
        const char *value = g_getenv(*name);
        if (json_object_set_new(environment, *name, value ? json_string(value) : json_null())) {
            error_set(error, "a suite needs the value of $%s to be UTF-8", *name);
            return NULL;
        }
    }
    return json_incref(environment);
}

static json_t *define(struct planner *planner, const struct suite_job *job)
{
    json_t *definition = suite_define(planner->suite, job);
    const char *name = json_string_value(json_array_get(json_object_get(definition, "command"), 0));
    g_autofree char *found = strchr(name, '/') ? NULL : g_find_program_in_path(name);
    json_object_update_new(definition, json_pack("{ss? sO ss si}", "program_in_path",
                                                 found ? stamp_of(planner->stamps, found) : NULL,
                                                 "environment", planner->environment, "takt",
                                                 TAKT_VERSION, "model_version", MODEL_VERSION));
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

static bool plan_job(struct planner *planner, const struct suite_job *job, struct suite_plan *plan,
                     struct error *error)
{
    g_autofree char *folder = g_build_filename(plan->directory, JOBS_FOLDER, job->key, NULL);
    json_auto_t *definition = define(planner, job);
    if (stamps_find_finished(planner->stamps, folder, definition))
        return true;
    if (!check_files(planner, job, json_object_get(definition, "files"), error))
        return false;
    json_auto_t *order = json_pack("{sO}", "definition", definition);
    json_object_set_new(order, "host", json_string(g_get_host_name()));
    json_object_set_new(order, "path", json_string(g_getenv("PATH")));
    folder_remove(folder, JOB_RESULT);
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
    };
    plan->lock = create(directory, error) ? folder_lock(directory, false, error) : -1;
    json_auto_t *environment = plan->lock >= 0 ? kept_environment(error) : NULL;
    struct planner planner = {suite, stamps_new(suite->directory), environment};
    bool is_sound = environment != NULL;
    for (size_t i = 0; is_sound && i < suite->job_count; i++)
        is_sound = plan_job(&planner, &suite->jobs[i], plan, error);
    stamps_free(planner.stamps);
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
    g_free(plan);
}
