#include "trace/qemu/register_probe.h"

#include "machine/llvm/assembler.h"
#include "profile/values.h"
#include "trace/format/trace.h"
#include "trace/qemu/qemu.h"
#include "trace/qemu/trial_image.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TLB_BYTES = 10240, /* that QEMU 10 has before the registers, and 7.2 has not */
};

struct gathering {
    GPtrArray *results;
    GByteArray *current; /* NULL between results */
    struct locator *locator;
};

static void define_block(void *context, const struct trace_block *block)
{
    (void)context, (void)block;
}

static void *start_thread(void *context)
{
    return context;
}

static void consume(void *context, void *thread, const uint64_t *words, size_t count)
{
    (void)thread;
    struct gathering *gathering = context;
    for (size_t i = 0; i < count; i++) {
        if (!trace_is_result(words[i])) {
            gathering->current = NULL;
            continue;
        }
        if (!gathering->current) {
            gathering->current = g_byte_array_new();
            g_ptr_array_add(gathering->results, gathering->current);
        }
        uint32_t piece = (uint32_t)words[i];
        g_byte_array_append(gathering->current, (const uint8_t *)&piece, sizeof piece);
    }
}

static void end_thread(void *context, void *thread)
{
    (void)context, (void)thread;
}

static bool build(int file, const struct program *like, const char *text, struct error *error)
{
    struct assembler *assembler = assembler_new(like->arch, error);
    if (!assembler)
        return false;
    struct assembly code;
    bool is_built = assembler_assemble(assembler, text, &code, error) &&
                    trial_image_write(file, like, &code, error);
    assembler_free(assembler);
    return is_built;
}

static bool trace(int file, const struct tracer_options *like, struct result_locator locator,
                  struct gathering *gathering, struct error *error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    struct program program = {.path = path, .arch = like->program->arch};
    struct tracer_options options = {.launcher = like->launcher,
                                     .program = &program,
                                     .arguments = (char *[]){path, NULL},
                                     .qemu = like->qemu,
                                     .guest_cpu = program.arch->guest_cpu ? like->guest_cpu : "max",
                                     .input = like->input,
                                     .output = like->output,
                                     .results = locator};
    struct trace_sink sink = {.context = gathering,
                              .define_block = define_block,
                              .start_thread = start_thread,
                              .consume = consume,
                              .end_thread = end_thread};
    struct tracer_result result;
    if (!tracer_run(&options, &sink, &result, error))
        return false;
    if (qemu_release_of(result.qemu_version) >= QEMU_RELEASE(8, 2))
        gathering->locator->ends_block = program.arch->results->reads_clock;
    return !result.interrupted || error_set(error, "stopped before the program began");
}

/* Runs a few lines of assembly under the QEMU of `like`. Returns a GByteArray for each result, in
 * order, and sets `ends_block` from that QEMU's release. */
static GPtrArray *run_trial(struct locator *locator, const struct tracer_options *like,
                            const char *assembly, struct result_locator places, struct error *error)
{
    int file = memfd_create("values-trial", MFD_CLOEXEC);
    if (file < 0) {
        error_set(error, "cannot write the test of --values: %s", strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    struct gathering gathering = {.results = results, .locator = locator};
    bool has_run =
        build(file, like->program, assembly, error) && trace(file, like, places, &gathering, error);
    close(file);
    return has_run ? g_steal_pointer(&results) : NULL;
}

static struct result_place locate_whole_state(void *context, const uint8_t *instruction,
                                              unsigned size)
{
    (void)instruction, (void)size;
    return (struct result_place){.bytes = *(const uint16_t *)context, .register_count = 1};
}

static const uint8_t *find_mark(const GByteArray *state, unsigned number, size_t bytes)
{
    const uint64_t mark = RESULT_MARK + number;
    return memmem(state->data, state->len, &mark, bytes);
}

static bool find_bank(struct locator *locator, const GByteArray *state, unsigned bank)
{
    const uint8_t *first = find_mark(state, 2 * bank, sizeof(uint32_t));
    const uint8_t *second = find_mark(state, 2 * bank + 1, sizeof(uint32_t));
    if (!first || !second || second < first)
        return false;
    locator->banks[bank] =
        (struct register_bank){(uint32_t)(first - state->data), (uint32_t)(second - first)};
    return true;
}

static bool find_banks(struct locator *locator, const GPtrArray *states)
{
    for (unsigned i = states->len; i--;) {
        const GByteArray *state = states->pdata[i];
        if (!find_bank(locator, state, BANK_INTEGER) || !find_bank(locator, state, BANK_VECTOR))
            continue;
        find_bank(locator, state, BANK_SPECIAL);
        if (locator->arch->results->has_zero_register)
            locator->banks[BANK_INTEGER].first -= locator->banks[BANK_INTEGER].stride;
        locator->pairs_floats =
            locator->arch->results->may_pair_floats && !find_mark(state, 2, sizeof(uint64_t));
        return true;
    }
    return false;
}

/* Looks further only if it must, as that may be past the end of a smaller state. */
static bool probe(struct locator *locator, const struct tracer_options *tracing,
                  struct error *error)
{
    const struct arch_results *results = locator->arch->results;
    for (unsigned further = 0; further <= TLB_BYTES; further += TLB_BYTES) {
        uint16_t bytes = (uint16_t)(results->state_bytes + further);
        g_autoptr(GPtrArray) states =
            run_trial(locator, tracing, results->probe,
                      (struct result_locator){locate_whole_state, &bytes}, error);
        if (!states)
            return false;
        locator->uses_names = !find_banks(locator, states);
        if (!locator->uses_names || !states->len)
            break;
    }
    return true;
}

static bool are_as_known(const struct locator *locator, const GPtrArray *results)
{
    g_autoptr(GString) found = g_string_new(NULL), expected = g_string_new(NULL);
    for (unsigned i = 0; i < results->len; i++) {
        const GByteArray *result = results->pdata[i];
        value_append_hex(found, result->data, result->len);
        g_string_append_c(found, ' ');
    }
    for (const char *known = locator->arch->results->self_test_results; *known;) {
        size_t digits = strcspn(known, " ");
        if (!locator->uses_names || digits / 2 <= MAX_NAMED_BYTES)
            g_string_append_len(expected, known, (gssize)digits + 1);
        known += digits + 1;
    }
    return g_string_equal(found, expected);
}

bool register_probe_run(struct locator *locator, const struct tracer_options *tracing,
                        struct error *error)
{
    const struct arch *arch = locator->arch;
    if (!probe(locator, tracing, error))
        return false;
    g_autoptr(GPtrArray) results =
        run_trial(locator, tracing, arch->results->self_test, locator_for_tracer(locator), error);
    if (!results)
        return false;
    if (are_as_known(locator, results))
        return true;
    error_set(error, "--values cannot trust this QEMU: a test program's results %s",
              results->len ? "came out wrong" : "could not be read");
    return error_advise(error, "`takt setup --force %s` builds one that shows its registers",
                        arch->name);
}
