#include "base/temporary.h"
#include "cli/diff_options.h"
#include "cli/native_cpu.h"
#include "cli/run_options.h"
#include "machine/cpu/changes.h"
#include "machine/cpu/list.h"
#include "trace/command/command_source.h"
#include "trace/live/origin.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct comparison {
    struct run_options run;
    struct diff_options diff;
    struct run_origin origin; /* that all the runs share */
    bool is_what_if, shows_output;
    const char *keep_in;
    GPtrArray *commands; /* each an argv */
    GPtrArray *labels;   /* for each profile: its command, or after the first its what-if */
    GPtrArray *profiles;
    char **cpus; /* from --cpu: one for all the commands, or one for each; NULL without it */
};

static bool split_cpus(struct comparison *comparison, unsigned needed, struct error *error)
{
    const char *list = comparison->run.estimate.cpu;
    if (!list)
        return true;
    comparison->cpus = cpu_list_split(list, error);
    if (!comparison->cpus)
        return false;
    unsigned count = g_strv_length(comparison->cpus);
    if (count > 1 && count != needed) {
        error_set_kind(error, ERROR_USAGE, "--cpu lists %u CPUs for %u command%s", count, needed,
                       needed == 1 ? "" : "s");
        return error_advise(error, "give one CPU for all, or one for each command; `takt run` "
                                   "times one command on several");
    }
    comparison->diff.terms.do_cpus_differ |= count > 1;
    return true;
}

static const char *cpu_of(const struct comparison *comparison, unsigned command)
{
    return comparison->cpus ? comparison->cpus[comparison->cpus[1] ? command : 0] : NULL;
}

static bool resolve_cpus(struct comparison *comparison, struct error *error)
{
    for (char **cpu = comparison->cpus; cpu && *cpu; cpu++) {
        g_autofree char *typed = *cpu;
        const char *name = typed;
        bool is_resolved = native_cpu_resolve(&name, error);
        *cpu = g_strdup(name);
        if (!is_resolved)
            return false;
    }
    return true;
}

static struct estimate_options options_of(const struct comparison *comparison, unsigned command)
{
    struct estimate_options options = comparison->run.estimate;
    options.cpu = cpu_of(comparison, command);
    return options;
}

static bool add_command(struct comparison *comparison, const char *text, struct error *error)
{
    char **words;
    g_autoptr(GError) failure = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, &failure))
        return cli_usage_error(&command_compare, error, "cannot read the command '%s': %s", text,
                               failure->message);
    g_ptr_array_add(comparison->commands, words);
    static const char *const operators[] = {"|", "||", "&&", "<", ">", ">>", "2>", "2>&1", NULL};
    for (char **word = words; *word; word++) {
        g_autofree char *unquoted = g_strconcat(" ", *word, NULL);
        bool is_operator = g_strv_contains(operators, *word) || strspn(*word, "<>");
        if (is_operator && strstr(text, unquoted)) {
            error_set_kind(error, ERROR_USAGE, "'%s' uses '%s', but no shell runs it", text, *word);
            return error_advise(error, "quote it if it is an argument; or `takt run -o` each "
                                       "command, and `takt diff` the profiles");
        }
    }
    return native_cpu_check_program(cpu_of(comparison, comparison->commands->len - 1), words[0],
                                    error);
}

static bool add_what_if(void *field, const struct given_option *given, struct error *error)
{
    (void)error;
    struct comparison *comparison = field;
    const char *changes = given->value;
    static const char *const perfect[] = {"perfect_predictor", "perfect_data_cache",
                                          "perfect_instruction_cache"};
    comparison->is_what_if = comparison->diff.terms.do_cpus_differ = true;
    if (g_ascii_strcasecmp(changes, "perfect") != 0)
        g_ptr_array_add(comparison->labels, (char *)changes);
    else
        for (size_t i = 0; i < G_N_ELEMENTS(perfect); i++)
            g_ptr_array_add(comparison->labels, (char *)perfect[i]);
    return true;
}

static bool check_what_ifs(struct comparison *comparison, struct error *error)
{
    struct estimate_options *options = &comparison->run.estimate;
    options->what_ifs = (const char *const *)comparison->labels->pdata + comparison->commands->len;
    options->what_if_count = comparison->labels->len - comparison->commands->len;
    for (size_t i = 0; i < options->what_if_count; i++)
        if (!changes_read(&(struct changes){0}, options->what_ifs[i], error))
            return false;
    return true;
}

/* `profile` may be NULL. */
static bool check_commands(const struct comparison *comparison, const char *profile,
                           struct error *error)
{
    for (unsigned i = 0; i < comparison->commands->len; i++) {
        struct estimate_options options = options_of(comparison, i);
        if (!estimate_check(
                command_source_open(&options.source, comparison->commands->pdata[i], error),
                &options, profile, error))
            return false;
    }
    return true;
}

/* The one command of a what-if saves all the profiles. */
static bool run_command(struct comparison *comparison, unsigned index, struct error *error)
{
    struct estimate_options options = options_of(comparison, index);
    struct estimate_result result;
    if (!estimate_source(
            command_source_open(&options.source, comparison->commands->pdata[index], error),
            &options, (const char *const *)comparison->profiles->pdata + index, &result, error))
        return false;
    if (!comparison->diff.terms.unshared && !options.what_if_count)
        comparison->diff.terms.unshared = result.unshared;
    return !result.interrupted || error_set(error, "interrupted, so there is nothing to compare");
}

static char *profile_path(const char *folder, unsigned index)
{
    return g_strdup_printf("%s/%u.profile", folder, index + 1);
}

/* Before the first run, as any profile may be any command's input. */
static bool check_kept_profiles(const struct comparison *comparison, struct error *error)
{
    if (!comparison->keep_in || !g_file_test(comparison->keep_in, G_FILE_TEST_IS_DIR))
        return true;
    for (unsigned i = 0; i < comparison->labels->len; i++) {
        g_autofree char *profile = profile_path(comparison->keep_in, i);
        if (!check_commands(comparison, profile, error))
            return false;
    }
    return true;
}

static bool parse(int argc, char **argv, struct comparison *comparison, struct error *error)
{
    if (!cli_parse(&command_compare, argc, argv, comparison, error))
        return false;
    if (comparison->is_what_if && argc - optind != 1)
        return cli_usage_error(&command_compare, error, "--what-if takes one command, in quotes");
    if (!comparison->is_what_if && argc - optind < 2)
        return cli_usage_error(&command_compare, error, "compare takes two or more commands");
    if (!split_cpus(comparison, (unsigned)(argc - optind), error))
        return false;
    for (int i = optind; i < argc; i++) {
        g_ptr_array_insert(comparison->labels, i - optind, argv[i]);
        if (!add_command(comparison, argv[i], error))
            return false;
    }
    return check_what_ifs(comparison, error) && resolve_cpus(comparison, error) &&
           check_commands(comparison, NULL, error) && check_kept_profiles(comparison, error);
}

static bool run_each(struct comparison *comparison, const char *folder, struct error *error)
{
    if (!origin_fresh(&comparison->origin, error))
        return false;
    comparison->run.estimate.source.origin = &comparison->origin;
    comparison->diff.terms.shares_origin = true;
    /* Each command must get the same input, and stdout is the comparison's. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return error_set(error, "cannot open /dev/null: %s", strerror(errno));
    struct stat input;
    off_t start = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)
                      ? lseek(STDIN_FILENO, 0, SEEK_CUR)
                      : -1;
    comparison->run.estimate.source.input = start < 0 ? nothing : STDIN_FILENO;
    comparison->run.estimate.source.output = comparison->shows_output ? STDERR_FILENO : nothing;
    for (unsigned i = 0; i < comparison->labels->len; i++)
        g_ptr_array_add(comparison->profiles, profile_path(folder, i));
    bool is_done = true;
    for (unsigned i = 0; is_done && i < comparison->commands->len; i++) {
        if (start >= 0)
            lseek(STDIN_FILENO, start, SEEK_SET);
        is_done = run_command(comparison, i, error);
    }
    close(nothing);
    return is_done;
}

static bool make_folder(const char *folder, struct error *error)
{
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           error_set(error, "cannot make the folder %s: %s", folder, strerror(errno));
}

static int compare_commands(struct comparison *comparison)
{
    struct error error;
    char *temporary = comparison->keep_in ? NULL : temporary_folder_new(&error);
    const char *folder = comparison->keep_in ? comparison->keep_in : temporary;
    if (!folder || !make_folder(folder, &error))
        return cli_fail(&error);
    GPtrArray *profiles = comparison->profiles;
    int status =
        run_each(comparison, folder, &error)
            ? diff_options_print(&comparison->diff, (const char *const *)profiles->pdata,
                                 (const char *const *)comparison->labels->pdata, profiles->len)
            : cli_fail(&error);
    temporary_remove(temporary);
    return status;
}

static int compare(int argc, char **argv)
{
    struct comparison comparison = {.commands =
                                        g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                                    .labels = g_ptr_array_new(),
                                    .profiles = g_ptr_array_new_with_free_func(g_free)};
    run_options_init(&comparison.run);
    diff_options_init(&comparison.diff);
    struct error error;
    int status =
        parse(argc, argv, &comparison, &error) ? compare_commands(&comparison) : cli_fail(&error);
    run_options_clear(&comparison.run);
    diff_options_clear(&comparison.diff);
    g_ptr_array_unref(comparison.commands);
    g_ptr_array_unref(comparison.labels);
    g_ptr_array_unref(comparison.profiles);
    g_strfreev(comparison.cpus);
    return status;
}

#define OPTIONS struct comparison
static const struct command_option option_table[] = {
    {"output", "DIR", STORES(keep_in), .letter = 'o',
     .help = "keep the profiles there, as 1.profile, 2.profile and so on"},
    {"what-if", "KEY=VALUE[,KEY=VALUE]...", .set = add_what_if,
     .help = "also time the one command on a CPU so changed; may be repeated. `perfect` tries a "
             "perfect predictor, data and instruction cache"},
    {"show-output", NULL, STORES(shows_output), .help = "send the commands' stdout to stderr"},
    GROUP(run_option_table, run),
    GROUP(diff_option_table, diff),
    GROUP(output_option_table, diff.output),
    {0},
};

const struct command command_compare = {
    .name = "compare",
    .summary = "run several commands, and say how their cycles differ",
    .usage = "takt compare [OPTION]... 'COMMAND A' 'COMMAND B'...\n"
             "takt compare [OPTION]... --what-if KEY=VALUE... 'COMMAND'",
    .description =
        "Runs each command as `takt run` does, and compares each with the first as `takt diff`\n"
        "does. A command is split into words as a shell would, but no shell runs it. Each reads\n"
        "takt's stdin anew if that is a file, and else nothing. Their stdout is dropped.\n"
        "With `--cpu A,B` each command has a CPU of its own, and their times are compared.\n"
        "All get the same random bytes, from a new seed, and the same clock, which starts at the\n"
        "real time and follows their instructions. So keep no key that they make.\n",
    .options = option_table,
    .run = compare,
};
