/* Where a trace comes from: a tracer, a file, a caller or a synthetic loop. Each kind has a
 * function that opens it, and embeds this as its first member. */
#ifndef TAKT_TRACE_SOURCE_SOURCE_H
#define TAKT_TRACE_SOURCE_SOURCE_H

#include "base/output_file.h"
#include "machine/isa/arch.h"
#include "trace/format/hermetic.h"
#include "trace/format/shortfalls.h"
#include "trace/format/sink.h"
#include "trace/format/tracer_names.h"
#include "trace/source/process_tree.h"

struct decode_cache;
struct encoding;
struct joiner;

enum source_capability {
    SOURCE_LIVE = 1 << 0,   /* it runs the program, so its trace is worth saving */
    SOURCE_TRACED = 1 << 1, /* the user may choose the tracer and its guest CPU */
    SOURCE_HERMETIC = 1 << 2,
    SOURCE_VALUES = 1 << 3,
    SOURCE_SYSTEM_CALLS = 1 << 4, /* it tells the sink of them, so the kernel can be modelled */
};

/* NULL, or 0, leaves each to its default. */
struct source_options {
    const char *tracer, *guest_cpu, *qemu, *sysroot;
    bool keeps_values, keeps_exec_arguments, is_hermetic;
    unsigned cores;                  /* that the program is to see */
    int input, output;               /* the program's stdin and stdout */
    const struct run_origin *origin; /* of clocks and random bytes that several runs share */
};

/* Known before the run, and owned by the source. Lists end in NULL; any but `arch` may be NULL. */
struct trace_setting {
    const struct arch *arch;
    char **command, **guest_features;
    char **hidden_features;    /* that the program was to be shown, but that cannot run here */
    char **hermetic_variables; /* NAME or NAME=VALUE, if the run is hermetic. Names are saved */
    char *program, *sysroot, *guest_cpu;
    const char *tracer; /* that made the trace, even if it is replayed; never freed */
    unsigned cores;     /* that the program saw and its threads share; 0 gives each its own */
    bool is_static;     /* the program is known to load no library */
};

/* How the run ended. */
struct tracer_result {
    int exit_status;              /* as a shell gives it: 128 + N after signal N */
    int signal;                   /* that ended the program, or 0 */
    bool interrupted;             /* takt itself was told to stop, and passed that on */
    bool had_enough;              /* it was ended for that, and its status is 0 */
    bool damaged;                 /* the program wrote over its trace */
    bool varies;                  /* it took something from outside that differs from run to run */
    uint32_t leaks;               /* a bit for each hermetic_leak; a replay has none */
    struct shortfalls shortfalls; /* of all its processes */
    char qemu_version[32];        /* "7.2.22"; empty if the tracer was another */
};

/* What the tracer that made the trace cannot do. All zeros if nothing is known. */
struct tracer_limits {
    const char *tracer;
    unsigned hidden_accesses; /* a bit for each `enum hiding` whose addresses it does not report */
    bool lacks_avx512;
};

/* Where the trace is to go. */
struct trace_request {
    struct trace_sink sink;
    const GPtrArray *cpus; /* the program is shown the features that they share */
    bool are_cpus_named, has_native_cpu;
    struct decode_cache *decoder;
    bool wants_accesses, wants_system_calls;
    const bool *has_enough; /* the run is ended once the sink sets it */
};

struct trace_source {
    /* May be NULL. Completes the setting, and may put a filter in front of the request's sink.
     * It delivers nothing, as the analyses are not yet listening. */
    bool (*prepare)(struct trace_source *source, struct trace_request *request,
                    struct error *error);

    /* Delivers the trace. Every thread has ended afterwards, even if this fails. A program that
     * fails or crashes is a result, and no error. */
    bool (*run)(struct trace_source *source, const struct trace_request *request,
                struct error *error);

    /* May be NULL. Frees what the kind of source adds to this struct. */
    void (*close)(struct trace_source *source);

    /* May be NULL. Refuses an output that would replace something that the source reads. */
    bool (*check_output)(const struct trace_source *source, const struct output_file *output,
                         struct error *error);

    /* May be NULL. How to get past an instruction that gave SIGILL: a clause, for g_free. */
    char *(*advise_on_illegal)(const struct trace_source *source, const struct encoding *encoding);

    unsigned capabilities;
    struct trace_setting setting;
    struct joiner *values; /* once it is prepared, if it keeps them */

    /* These are filled in by `run`. */
    struct tracer_result result;
    struct tracer_limits limits;
    struct process_tree *process_tree;
    GPtrArray *warnings;
    const char *unshared; /* what the program did that can differ despite a shared origin */
};

/* Takes over the setting of a source that came from g_new0. */
void trace_source_init(struct trace_source *source, struct trace_setting setting);
void trace_source_close(struct trace_source *source);

#endif
