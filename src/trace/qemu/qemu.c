#include "trace/qemu/qemu.h"

#include "trace/format/api_argument.h"
#include "trace/format/watched.h"
#include "trace/qemu/qemu_cpu.h"
#include "trace/qemu/qemu_variables.h"

#include <glib.h>
#include <sys/personality.h>

#define PLUGIN_NAME "takt-plugin.so"
#define SETUP_ADVICE "`takt setup %s` builds a QEMU with plugins; or give one to --qemu"
/* A second arena of QEMU's would appear at any moment, and move the program's later mappings. */
#define ARENAS "MALLOC_ARENA_MAX"
/* As -E, but out of sight of `ps`. */
#define GUEST_VARIABLES "QEMU_SET_ENV"

/* -E, which sets a variable for the program alone, splits its argument at commas. */
static bool fits_option(const char *variable)
{
    return strchr(variable, '=') && !strchr(variable, ',');
}

/* These would act on QEMU's own loader. */
static bool is_for_loader(const char *variable)
{
    return g_str_has_prefix(variable, "LD_") && fits_option(variable);
}

static bool is_hidden_from_qemu(const char *variable)
{
    g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
    return qemu_variables_contain(name) || is_for_loader(variable) ||
           (strcmp(name, ARENAS) == 0 && fits_option(variable));
}

char **qemu_environment(char *const *environment)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_autoptr(GString) passed = g_string_new(NULL);
    for (char *const *variable = environment; *variable; variable++) {
        if (is_for_loader(*variable))
            g_string_append_printf(passed, "%s%s", passed->len ? "," : GUEST_VARIABLES "=",
                                   *variable);
        else if (!is_hidden_from_qemu(*variable))
            g_strv_builder_add(kept, *variable);
    }
    if (passed->len)
        g_strv_builder_add(kept, passed->str);
    return g_environ_setenv(g_strv_builder_end(kept), ARENAS, "1", false);
}

static bool find_emulator(struct qemu *qemu, const struct arch *arch, const char *requested,
                          struct error *error)
{
    qemu->path = g_find_program_in_path(requested ? requested : arch->qemu);
    if (qemu->path)
        return true;
    if (requested) {
        error_set(error, "cannot run the QEMU %s: there is no such executable file", requested);
        return error_advise(error, "give --qemu the path of %s", arch->qemu);
    }
    error_set(error, "%s, the QEMU that runs %s programs, is not in PATH", arch->qemu, arch->name);
    return error_advise(error, "install it (`apt install qemu-user`), or give its path to --qemu");
}

/* Returns what QEMU prints for an option. */
static char *ask(const struct qemu *qemu, char *option, struct error *error)
{
    char *arguments[] = {qemu->path, option, NULL};
    char *answer = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_sync(NULL, arguments, qemu->environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                      &answer, NULL, NULL, &failure))
        error_set(error, "cannot run the QEMU %s: %s", qemu->path, failure->message);
    return answer;
}

static bool ask_version(struct qemu *qemu, const struct arch *arch, struct error *error)
{
    g_autofree char *banner = ask(qemu, "--version", error);
    if (!banner)
        return false;
    const char *version = strstr(banner, " version ");
    if (!g_str_has_prefix(banner, "qemu-") || !version) {
        error_set(error, "%s is not a user-mode QEMU, to judge by its --version", qemu->path);
        return error_advise(error, "give --qemu the path of %s", arch->qemu);
    }
    version += strlen(" version ");
    qemu->version = g_strndup(version, strspn(version, "0123456789."));
    qemu->release = qemu_release_of(qemu->version);
    if (qemu->release >= QEMU_OLDEST)
        return true;
    error_set(error, "%s is QEMU %s, and takt needs 7.2 or later", qemu->path, qemu->version);
    return error_advise(error, "give --qemu a later one, with plugins");
}

int qemu_release_of(const char *version)
{
    char *end;
    int major = (int)strtol(version, &end, 10);
    return QEMU_RELEASE(major, *end ? (int)strtol(end + 1, NULL, 10) : 0);
}

char *qemu_cache_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "takt", "qemu", NULL);
}

/* One that no longer starts, as after an upgrade of the system, is passed over. */
static bool find_in_cache(struct qemu *qemu, const struct arch *arch)
{
    g_autofree char *folder = qemu_cache_folder();
    struct error ignored;
    qemu->path = g_build_filename(folder, arch->qemu, NULL);
    if (g_file_test(qemu->path, G_FILE_TEST_IS_EXECUTABLE) && ask_version(qemu, arch, &ignored))
        return true;
    g_clear_pointer(&qemu->path, g_free);
    g_clear_pointer(&qemu->version, g_free);
    return false;
}

char *qemu_find_plugin(struct error *error)
{
    return launcher_find_file(PLUGIN_NAME, "QEMU plugin", error);
}

static bool lacks_plugins(const struct qemu *qemu, const struct arch *arch, struct error *error)
{
    error_set(error, "%s (%s) was built without plugin support", qemu->path, qemu->version);
    return error_advise(error, SETUP_ADVICE, arch->name);
}

bool qemu_check_plugins(const struct qemu *qemu, const struct arch *arch, struct error *error)
{
    g_autofree char *usage = ask(qemu, "-h", error);
    return usage && (strstr(usage, "\n-plugin ") || lacks_plugins(qemu, arch, error));
}

static void stop_randomization(struct qemu *qemu)
{
    int current = personality(0xffffffff);
    if (qemu->release >= QEMU_RELEASE(8, 0) && !(current & ADDR_NO_RANDOMIZE))
        qemu->former_personality = personality(current | ADDR_NO_RANDOMIZE);
}

bool qemu_randomizes_addresses(const struct qemu *qemu)
{
    int current = personality(0xffffffff);
    return qemu->release >= QEMU_RELEASE(8, 0) && (current == -1 || !(current & ADDR_NO_RANDOMIZE));
}

struct qemu *qemu_find(const struct arch *arch, const char *requested, struct error *error)
{
    struct qemu *qemu = g_new0(struct qemu, 1);
    qemu->former_personality = -1;
    watched_note(requested ? WATCH_PROGRAM : WATCH_QEMU, requested ? requested : arch->qemu);
    qemu->environment = g_environ_unsetenv(qemu_environment(environ), GUEST_VARIABLES);
    bool is_found = (!requested && find_in_cache(qemu, arch)) ||
                    (find_emulator(qemu, arch, requested, error) && ask_version(qemu, arch, error));
    qemu->plugin = is_found ? qemu_find_plugin(error) : NULL;
    if (!qemu->plugin) {
        qemu_free(qemu);
        return NULL;
    }
    watched_note(WATCH_CONTENTS, qemu->plugin);
    stop_randomization(qemu);
    return qemu;
}

void qemu_free(struct qemu *qemu)
{
    if (!qemu)
        return;
    if (qemu->former_personality != -1)
        personality(qemu->former_personality);
    g_free(qemu->path);
    g_free(qemu->version);
    g_free(qemu->plugin);
    g_strfreev(qemu->environment);
    g_free(qemu);
}

/* The oldest version of the plugin API that it accepts. The plugin asks which one it really has. */
static int api_to_claim(const struct qemu *qemu)
{
    if (qemu->release >= QEMU_RELEASE(11, 1))
        return 7;
    return qemu->release >= QEMU_RELEASE(9, 0) ? 2 : 1;
}

GString *qemu_plugin_option(const struct qemu *qemu)
{
    GString *plugin = g_string_new(qemu->plugin);
    g_string_replace(plugin, ",", ",,", 0);
    return g_string_prepend(plugin, "file=");
}

void qemu_end_plugin_option(const struct qemu *qemu, GString *plugin)
{
    g_string_append_printf(plugin, "," API_ARGUMENT "%d", api_to_claim(qemu));
}

char **qemu_arguments(const struct qemu *qemu, const struct tracer_options *options,
                      const struct invocation *invocation)
{
    g_autoptr(GString) plugin = qemu_plugin_option(qemu);
    for (char *const *argument = invocation->agent_arguments; *argument; argument++) {
        g_autoptr(GString) escaped = g_string_new(*argument);
        g_string_replace(escaped, ",", ",,", 0);
        g_string_append_printf(plugin, ",%s", escaped->str);
    }
    g_autofree char *cpu =
        options->guest_cpu
            ? qemu_cpu_option(options->guest_cpu, options->program->arch, qemu->release, plugin)
            : NULL;
    qemu_end_plugin_option(qemu, plugin);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, qemu->path, STACK_OPTION, invocation->stack_bytes, "-plugin",
                            plugin->str, NULL);
    /* With any seed, QEMU takes its random bytes from the plugin. */
    if (options->is_hermetic || options->origin)
        g_strv_builder_add_many(words, "-seed", "1", NULL);
    g_strv_builder_add_many(words, "-L", invocation->sysroot[0] ? invocation->sysroot : "/", NULL);
    /* Within a block, QEMU keeps registers in the host's, and drops results that nothing reads. */
    if (options->results.locate)
        g_strv_builder_add(words, qemu->release >= QEMU_RELEASE(8, 1) ? "-one-insn-per-tb"
                                                                      : "-singlestep");
    if (cpu)
        g_strv_builder_add_many(words, "-cpu", cpu, NULL);
    g_strv_builder_add_many(words, "-U", ARENAS, "-U", GUEST_VARIABLES, NULL);
    char *const *environment = invocation->environment;
    /* A shell script that wraps QEMU would add it. */
    if (options->is_hermetic && !g_environ_getenv((char **)environment, "PWD"))
        g_strv_builder_add_many(words, "-U", "PWD", NULL);
    for (char *const *variable = environment; *variable; variable++)
        if (is_hidden_from_qemu(*variable) && fits_option(*variable) && !is_for_loader(*variable))
            g_strv_builder_add_many(words, "-E", *variable, NULL);
    if (invocation->padding)
        g_strv_builder_add_many(words, "-E", invocation->padding, NULL);
    g_strv_builder_add_many(words, "-0", invocation->arguments[0], invocation->path, NULL);
    for (char *const *argument = invocation->arguments + 1; *argument; argument++)
        g_strv_builder_add(words, *argument);
    return g_strv_builder_end(words);
}

bool qemu_explain_failure(const struct qemu *qemu, const struct tracer_options *options, int log,
                          bool plugin_loaded, struct error *error)
{
    g_autofree char *reason = launcher_last_words(log);
    if (strstr(reason, "unknown option 'plugin'"))
        return lacks_plugins(qemu, options->program->arch, error);
    if (!plugin_loaded) {
        error_set(error, "%s (%s) did not load takt's plugin: %s", qemu->path, qemu->version,
                  reason);
        return error_advise(error, SETUP_ADVICE, options->program->arch->name);
    }
    if (strstr(reason, options->program->path) || strstr(reason, HERMETIC_PROGRAM_ALIAS))
        return error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN, "QEMU cannot load the program: %s",
                              reason);
    error_set(error, "QEMU could not start %s on the guest CPU '%s': %s", options->program->path,
              options->guest_cpu ? options->guest_cpu : "default", reason);
    return error_advise(error, "`%s -cpu help` lists what --guest-cpu takes", qemu->path);
}
