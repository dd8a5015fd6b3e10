#include "base/memory_limit.h"
#include "base/temporary.h"
#include "tools/doctor/doctor.h"

#include "tools/doctor/self_test.h"
#include "trace/command/choice.h"
#include "trace/live/sysroot.h"
#include "trace/native/native_launcher.h"
#include "trace/qemu/qemu.h"

#include <inttypes.h>

struct visit {
    GArray *checks;
    const struct arch *arch;
    const struct launcher *launcher;
    const char *qemu; /* as requested */
    char *folder;     /* temporary, for the self-test */
    struct error error;
};

static bool is_in_use(const struct arch *arch)
{
    g_autofree char *name = self_test_compiler(arch);
    g_autofree char *compiler = g_find_program_in_path(name);
    g_autofree char *folder = qemu_cache_folder();
    g_autofree char *cached = g_build_filename(folder, arch->qemu, NULL);
    return compiler || g_file_test(cached, G_FILE_TEST_EXISTS);
}

void doctor_add_usual_archs(GPtrArray *archs)
{
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        if (*arch == arch_of_host() || is_in_use(*arch))
            g_ptr_array_add(archs, (void *)*arch);
}

/* Adds a check that failed with the visit's error, and the command that fixes it. Returns false. */
PRINTF_LIKE(3) static bool fail(struct visit *visit, const char *name, const char *remedy, ...)
{
    struct check *check =
        check_add(visit->checks, visit->arch, name, CHECK_FAILED, "%s", visit->error.message);
    va_list arguments;
    va_start(arguments, remedy);
    g_vsnprintf(check->remedy, sizeof check->remedy, remedy, arguments);
    va_end(arguments);
    if (memory_limit_is_set() && error_is_out_of_memory(&visit->error))
        g_strlcpy(check->remedy, "takt doctor    # with a higher ulimit -v and -d",
                  sizeof check->remedy);
    return false;
}

static void skip(struct visit *visit, const char *name, const char *needed)
{
    check_add(visit->checks, visit->arch, name, CHECK_SKIPPED, "needs %s", needed);
}

static void note_release(struct visit *visit, const struct qemu *qemu)
{
    bool is_tested = qemu->release <= QEMU_NEWEST_TESTED;
    check_add(visit->checks, visit->arch, "qemu", is_tested ? CHECK_OK : CHECK_WARNING,
              "%s is QEMU %s%s", qemu->path, qemu->version,
              is_tested ? "" : ", with which takt is untested");
}

static bool check_qemu(struct visit *visit)
{
    const struct arch *arch = visit->arch;
    g_autofree char *plugin = qemu_find_plugin(&visit->error);
    struct qemu *qemu = plugin ? qemu_find(arch, visit->qemu, &visit->error) : NULL;
    if (!qemu) {
        if (plugin)
            fail(visit, "qemu", "takt setup %s", arch->name);
        else
            fail(visit, "qemu", "make install");
        skip(visit, "plugins", "a QEMU");
        return false;
    }
    note_release(visit, qemu);
    bool has_plugins = qemu_check_plugins(qemu, arch, &visit->error);
    qemu_free(qemu);
    if (!has_plugins)
        return fail(visit, "plugins", "takt setup %s", arch->name);
    check_add(visit->checks, arch, "plugins", CHECK_OK, "it has plugins, and takt's is %s", plugin);
    return true;
}

static bool check_runtime(struct visit *visit)
{
    g_autofree char *runtime = native_find_runtime(&visit->error);
    if (!runtime)
        return fail(visit, "runtime", "make install");
    check_add(visit->checks, visit->arch, "runtime", CHECK_OK, "the native tracer is %s", runtime);
    return true;
}

/* For a tracer that is there, but does not work. */
static bool fail_tracer(struct visit *visit, const char *name)
{
    return visit->launcher == &native_launcher
               ? fail(visit, name, "takt setup && export " TRACER_VARIABLE "=" TRACER_QEMU)
               : fail(visit, name, "takt setup --force %s", visit->arch->name);
}

static struct program *check_compiler(struct visit *visit)
{
    const struct arch *arch = visit->arch;
    visit->folder = temporary_folder_new(&visit->error);
    struct program *self_test =
        visit->folder ? self_test_build(arch, visit->folder, &visit->error) : NULL;
    g_autofree char *compiler = self_test_compiler(arch);
    g_autofree char *triple = g_strdelimit(g_strdup(arch->gnu_triple), "_", '-');
    if (self_test)
        check_add(visit->checks, arch, "compiler", CHECK_OK, "%s builds a C program", compiler);
    else if (arch == arch_of_host())
        fail(visit, "compiler", "sudo apt-get install gcc libc6-dev");
    else
        fail(visit, "compiler", "sudo apt-get install gcc-%s libc6-dev-%s-cross", triple,
             arch->debian_name);
    return self_test;
}

static bool check_sysroot(struct visit *visit, const struct program *self_test)
{
    if (!self_test) {
        skip(visit, "sysroot", "a compiler");
        return false;
    }
    char sysroot[PATH_MAX];
    if (!sysroot_choose(self_test, NULL, sysroot, &visit->error))
        return fail(visit, "sysroot", "sudo apt-get install libc6-%s-cross",
                    visit->arch->debian_name);
    check_add(visit->checks, visit->arch, "sysroot", CHECK_OK, "the loader is under %s",
              *sysroot ? sysroot : "/");
    return true;
}

static bool check_counts(struct visit *visit, const struct program *self_test,
                         struct self_test_run *run, struct self_test_run *longer)
{
    struct error *error = &visit->error;
    if (self_test_run(self_test, visit->launcher, visit->qemu, false, run, error) &&
        self_test_run(self_test, visit->launcher, visit->qemu, true, longer, error)) {
        int64_t counted = (int64_t)(longer->instructions - run->instructions);
        error_set(error, "%d known instructions count as %" PRId64, SELF_TEST_EXTRA_INSTRUCTIONS,
                  counted);
        if (counted == SELF_TEST_EXTRA_INSTRUCTIONS) {
            check_add(visit->checks, visit->arch, "counts", CHECK_OK, "%s", error->message);
            return true;
        }
    }
    return fail_tracer(visit, "counts");
}

static void check_repeats(struct visit *visit, const struct program *self_test,
                          const struct self_test_run *first, struct self_test_run *again)
{
    if (!self_test_run(self_test, visit->launcher, visit->qemu, false, again, &visit->error))
        fail_tracer(visit, "repeats");
    else if (again->address_digest == first->address_digest)
        check_add(visit->checks, visit->arch, "repeats", CHECK_OK,
                  "two runs touch the same addresses");
    else
        check_add(visit->checks, visit->arch, "repeats", CHECK_WARNING,
                  "addresses differ between runs, so cycles will vary a little; in a container, "
                  "allow personality(ADDR_NO_RANDOMIZE), or use QEMU 7.2");
}

bool doctor_check_arch(GArray *checks, const struct arch *arch, const struct launcher *launcher,
                       const char *qemu)
{
    struct visit visit = {.checks = checks, .arch = arch, .launcher = launcher, .qemu = qemu};
    struct self_test_run runs[3] = {0};
    bool has_tracer = launcher == &native_launcher ? check_runtime(&visit) : check_qemu(&visit);
    struct program *self_test = check_compiler(&visit);
    bool can_run = check_sysroot(&visit, self_test) && has_tracer;
    if (!can_run)
        skip(&visit, "counts", "the checks above");
    if (can_run && check_counts(&visit, self_test, &runs[0], &runs[1]))
        check_repeats(&visit, self_test, &runs[0], &runs[2]);
    else
        skip(&visit, "repeats", "the checks above");
    program_free(self_test);
    temporary_remove(visit.folder);
    return !runs[0].interrupted && !runs[1].interrupted && !runs[2].interrupted;
}
