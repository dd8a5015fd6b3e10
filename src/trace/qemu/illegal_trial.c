#include "trace/qemu/illegal_trial.h"

#include "machine/cpu/guest.h"
#include "machine/cpu/shipped.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/qemu_cpu.h"
#include "trace/qemu/trial_image.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    MAX_SECONDS = 5,
};

enum outcome {
    FAILED,
    ILLEGAL,
    RAN,
};

struct trial {
    const struct arch *arch;
    struct qemu *qemu;
    char *path;
};

/* Copies of it fill the file's last page. So a run that gets past them ends in a fault, as does
 * one whose operands are bad, and SIGILL has only one meaning. */
static bool write_program(int file, const struct program *like, const struct encoding *instruction)
{
    static const uint8_t to_thumb[] = {0x03, 0xf0, 0x4f, 0xe2}; /* sub pc, pc, #3 */
    g_autoptr(GByteArray) code = g_byte_array_new();
    if (instruction->mode)
        g_byte_array_append(code, to_thumb, sizeof to_thumb);
    for (unsigned i = 0; i < PAGE_BYTES && (TRIAL_CODE_OFFSET + code->len) % PAGE_BYTES; i++)
        g_byte_array_append(code, instruction->bytes, instruction->size);
    struct error ignored;
    return trial_image_write(file, like, &(struct assembly){.bytes = code->data, .size = code->len},
                             &ignored);
}

static void confine(void *unused)
{
    (void)unused;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    alarm(MAX_SECONDS);
}

static enum outcome try_on(const struct trial *trial, const char *guest_cpu)
{
    g_autoptr(GString) plugin = qemu_plugin_option(trial->qemu);
    g_autofree char *cpu = qemu_cpu_option(guest_cpu, trial->arch, trial->qemu->release, plugin);
    qemu_end_plugin_option(trial->qemu, plugin);
    char *arguments[] = {trial->qemu->path, "-plugin", plugin->str, "-cpu", cpu, trial->path, NULL};
    int status;
    if (!g_spawn_sync(NULL, arguments, trial->qemu->environment,
                      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, confine, NULL, NULL,
                      NULL, &status, NULL) ||
        !WIFSIGNALED(status))
        return FAILED;
    return WTERMSIG(status) == SIGILL ? ILLEGAL : RAN;
}

/* An extension that is only hidden still runs, on a CPU that does not have it. */
static bool hides_extensions(const char *option)
{
    const char *hidden = strstr(option, GUEST_HIDE_ITEM);
    return hidden && !g_str_equal(hidden, GUEST_HIDE_ITEM "mte");
}

/* Guests that differ only in their identity are tried once. */
static bool runs_on(const struct trial *trial, const struct processor *processor, GHashTable *tried)
{
    struct cpu cpu = {.arch = trial->arch};
    struct error ignored;
    if (!guest_choose(processor, &cpu, &ignored))
        return false;
    g_autofree char *option = cpu.guest_cpu;
    g_auto(GStrv) features = cpu.guest_features;
    g_autofree char *list = g_strjoinv(" ", features);
    return !hides_extensions(option) &&
           g_hash_table_add(tried,
                            g_strdup_printf("%.*s %s", (int)strcspn(option, ","), option, list)) &&
           try_on(trial, option) == RAN;
}

/* Those that takt describes come first. */
static const char *find_cpu(const struct trial *trial, const struct processors *processors)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct processor *processor;
    for (int wants_shipped = true; wants_shipped >= false; wants_shipped--)
        for (size_t i = 0; (processor = processors_at(processors, i)); i++)
            if ((shipped_find(processor->name) != NULL) == wants_shipped &&
                runs_on(trial, processor, tried))
                return processor->name;
    return NULL;
}

static char *try_all(const struct trial *trial)
{
    struct error ignored;
    struct processors *processors = processors_open(trial->arch, &ignored);
    if (!processors)
        return NULL;
    const char *cpu = find_cpu(trial, processors);
    processors_close(processors);
    if (cpu)
        return g_strdup_printf(", which the CPU that it was shown lacks; choose a --cpu that has "
                               "it, such as %s, or rebuild without it",
                               cpu);
    if (try_on(trial, "max") == RAN)
        return g_strdup(", which takt shows on no --cpu; rebuild without it, or give --guest-cpu "
                        "max, which also shows what the modelled CPU lacks");
    return g_strdup(", which QEMU runs on no --cpu: it is a trap, or an extension to rebuild "
                    "without");
}

char *illegal_advise(const struct tracer_options *run, const struct encoding *instruction)
{
    int file = run->guest_cpu ? memfd_create("illegal-trial", MFD_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    struct error ignored;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    const struct arch *arch = run->program->arch;
    struct trial trial = {arch, qemu_find(arch, run->qemu, &ignored), path};
    char *advice = NULL;
    if (trial.qemu && write_program(file, run->program, instruction) &&
        try_on(&trial, run->guest_cpu) == ILLEGAL)
        advice = try_all(&trial);
    qemu_free(trial.qemu);
    close(file);
    return advice;
}
