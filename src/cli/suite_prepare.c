#include "cli/suite_prepare.h"

#include "cli/native_cpu.h"
#include "cli/run_options.h"

/* The parser would print the help, and end the suite with success. */
static bool asks_for_help(const char *word)
{
    return g_str_has_prefix(word, "-h") || g_str_has_prefix(word, "--hel");
}

static bool refuse_cpu(void *field, const struct given_option *given, struct error *error)
{
    (void)field;
    return !g_str_equal(given->flag, "--cpu") || error_set(error, "--cpu belongs in \"cpus\"");
}

/* Their values are left to each job, which reads the files that they name from its own folder. */
static bool check_run_options(char **given, struct error *error)
{
    static const struct command job = {
        .name = "run", .options = run_option_table, .operands = OPERANDS_END_OPTIONS};
    for (char **word = given; *word; word++)
        if (asks_for_help(*word))
            return error_set(error, "%s runs no program", *word);
    int count = (int)g_strv_length(given) + 1;
    g_autofree char **words = g_new0(char *, count + 1);
    words[0] = "run";
    memcpy(words + 1, given, count * sizeof *words);
    optind = 0;
    if (!cli_scan(&job, count, words, refuse_cpu, NULL, error))
        return false;
    if (optind < count || g_str_equal(words[count - 1], "--"))
        return error_set(error, "'%s' is not an option", words[MIN(optind, count - 1)]);
    return true;
}

bool suite_prepare(struct suite *suite, const char *file, struct error *error)
{
    for (size_t i = 0; i < suite->command_count; i++) {
        g_auto(GStrv) given = suite_options(suite, i);
        struct error cause;
        if (check_run_options(given, &cause))
            continue;
        error_set(error, "%s: in the options for commands[%zu], %s", file, i, cause.message);
        return error_advise(error, "give a string for each word; `takt help run` lists them");
    }
    /* `native` is this machine for every backend, and is calibrated before jobs can disturb it. */
    const char *native = "native";
    bool is_resolved = false;
    for (struct suite_job *job = suite->jobs; job < suite->jobs + suite->job_count; job++) {
        if (!job->cpu || g_ascii_strcasecmp(job->cpu, "native") != 0)
            continue;
        if (!is_resolved && !native_cpu_resolve(&native, error))
            return false;
        is_resolved = true;
        job->cpu_argument = native;
    }
    return true;
}
