#include "trace/live/tracer.h"

#include "trace/live/child.h"
#include "trace/live/invocation.h"
#include "trace/live/origin.h"
#include "trace/live/receiver.h"
#include "trace/live/relay.h"
#include "trace/live/signals.h"
#include "trace/live/sysroot.h"
#include "trace/source/system_call_rules.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/wait.h>

struct run {
    const struct tracer_options *options;
    struct tracer_result *result;
    const char *sysroot; /* empty if none is needed */
    struct receiver *receiver;
    void *tool; /* the launcher's */
    struct process_tree *process_tree;
    int streams[3]; /* the program's; stderr is -1 if takt's own is closed */
    int log;        /* the tracer's stderr until the program starts */
};

static struct stack_limit stack_limit_for(const struct tracer_options *options)
{
    /* The C library makes its threads' stacks that large, which would move later mappings. */
    struct rlimit limit = {STACK_USUAL_BYTES, RLIM_INFINITY};
    if (!options->is_hermetic)
        getrlimit(RLIMIT_STACK, &limit);
    return (struct stack_limit){limit.rlim_cur, limit.rlim_max};
}

static struct control_settings settings_for(const struct run *run)
{
    const struct arch_syscalls *syscalls = &run->options->program->arch->syscalls;
    const struct run_origin *shared = run->options->is_hermetic ? NULL : run->options->origin;
    return (struct control_settings){
        .wants_accesses = run->options->wants_accesses,
        .wants_results = run->options->results.locate != NULL,
        .wants_system_calls = run->options->wants_system_calls,
        .is_hermetic = run->options->is_hermetic,
        .has_origin = shared || run->options->is_hermetic,
        .cores = run->options->cores ? run->options->cores : run->options->is_hermetic,
        .origin = shared ? *shared : origin_fixed(),
        .stack_limit = stack_limit_for(run->options),
        .stack_bytes = invocation_stack_bytes(run->options),
        .program_stderr = run->streams[STDERR_FILENO],
        .elf_machine = run->options->program->arch->elf_machine,
        .word_bytes = run->options->program->arch->word_bytes,
        .is_big_endian = run->options->program->arch->is_big_endian,
        .mmap = syscalls->mmap,
        .munmap = syscalls->munmap,
        .mremap = syscalls->mremap,
        .execve = syscalls->execve,
        .execveat = syscalls->execveat,
        .rules = system_call_rules(run->options->program->arch),
    };
}

static struct child *start_tracer(const struct run *run, struct error *error)
{
    struct tracer_command words = invocation_command(run->tool, run->options, run->sysroot,
                                                     receiver_control_segment(run->receiver));
    struct child_command command = {
        .arguments = words.arguments,
        .environment = words.environment,
        .streams = {run->streams[STDIN_FILENO], run->streams[STDOUT_FILENO], run->log},
        .inherited = run->streams[STDERR_FILENO],
        .resets_signals = run->options->is_hermetic,
    };
    struct child *child = child_start(&command, error);
    tracer_command_clear(&words);
    return child;
}

static bool has_enough(const struct run *run)
{
    return run->options->has_enough && *run->options->has_enough;
}

/* Traced descendants are awaited, unless the program was killed or the user has asked to stop. */
static bool receive_until_end(const struct run *run, struct child *child, struct error *error)
{
    int status = 0;
    while (!has_enough(run)) {
        bool has_ended = child_has_ended(child, &status);
        if (!receiver_poll(run->receiver, error))
            return false;
        if (!has_ended)
            signals_forward(child_pid(child));
        else if (WIFSIGNALED(status) || signals_were_interrupted() ||
                 receiver_is_idle(run->receiver) || !child_has_descendants(child))
            break;
        receiver_wait(run->receiver);
    }
    struct tracer_result *result = run->result;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
    result->interrupted = signals_were_interrupted();
    return true;
}

static bool conclude(const struct run *run, struct error *error)
{
    struct tracer_result *result = run->result;
    result->had_enough = has_enough(run);
    if (result->had_enough)
        result->signal = result->exit_status = 0;
    else /* the kernel's word, which the program cannot have written over */
        tree_process(run->process_tree, 0)->ending =
            result->signal ? (struct ending){ENDING_SIGNAL, result->signal}
                           : (struct ending){ENDING_EXIT, result->exit_status};
    result->shortfalls = *receiver_shortfalls(run->receiver);
    result->leaks = receiver_leaks(run->receiver);
    result->damaged = receiver_is_damaged(run->receiver);
    const struct launcher *launcher = run->options->launcher;
    struct run_remains remains = {receiver_doorbell(run->receiver), receiver_control(run->receiver),
                                  result->signal, run->log};
    if (!launcher_check_memory(launcher->title, &remains, error) ||
        !launcher->conclude(run->tool, run->options, &remains, result, error))
        return false;
    result->varies = leaks_vary(result->leaks) || result->interrupted;
    if (result->damaged)
        return true;
    int attach_errno = receiver_doorbell(run->receiver)->attach_errno;
    if (attach_errno != 0)
        return error_set(error, "a thread of %s could not reach the trace's shared memory: %s",
                         run->options->program->path, strerror(attach_errno));
    return true;
}

static bool trace(const struct run *run, struct error *error)
{
    struct child *child = start_tracer(run, error);
    if (!child)
        return false;
    bool has_ended = receive_until_end(run, child, error);
    run->process_tree->was_killed =
        !has_ended || run->result->signal || run->result->interrupted || has_enough(run);
    if (run->process_tree->was_killed)
        child_kill_all(child);
    child_free(child);
    receiver_finish(run->receiver);
    return has_ended && conclude(run, error);
}

static struct exec_plan plan_exec(void *context, struct command_text *text, const char *own_path,
                                  int control_segment)
{
    const struct run *run = context;
    return exec_plan_make(run->tool, run->options, text, own_path, control_segment);
}

static bool find_tool_and_trace(struct run *run, const struct trace_sink *sink, struct error *error)
{
    const struct launcher *launcher = run->options->launcher;
    struct control_settings settings = settings_for(run);
    if (launcher->describe_processor &&
        !launcher->describe_processor(&settings.cpuid, run->options->guest_cpu, error))
        return false;
    run->receiver = receiver_new(settings, sink, run->process_tree, error);
    if (!run->receiver)
        return false;
    receiver_set_launcher(run->receiver, run->options->launcher);
    receiver_set_locator(run->receiver, run->options->results);
    receiver_follow_execs(run->receiver, (struct exec_planner){plan_exec, run},
                          run->options->program->path);
    signals_catch(receiver_doorbell(run->receiver));
    run->tool = run->options->launcher->open(run->options, error);
    bool traced = run->tool && trace(run, error);
    signals_restore();
    if (!receiver_control(run->receiver)->program_started || (traced && !run->result->interrupted))
        signals_raise_interruption();
    run->options->launcher->close(run->tool);
    receiver_free(run->receiver);
    return traced;
}

static bool relay_and_trace(struct run *run, const struct trace_sink *sink, struct error *error)
{
    if (!run->options->is_hermetic)
        return find_tool_and_trace(run, sink, error);
    struct relay *relay = relay_start(run->streams, error);
    if (!relay)
        return false;
    bool traced = find_tool_and_trace(run, sink, error);
    int failure = relay_finish(relay);
    if (traced && failure)
        return error_set(error, "cannot write the program's output: %s", strerror(failure));
    return traced;
}

bool tracer_run(const struct tracer_options *options, const struct trace_sink *sink,
                struct tracer_result *result, struct error *error)
{
    *result = (struct tracer_result){0};
    char sysroot[PATH_MAX];
    if (!sysroot_choose(options->program, options->sysroot, sysroot, error))
        return false;

    struct process_tree *own_process_tree =
        options->process_tree ? NULL : process_tree_new(options->arguments);
    int own_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct run run = {.options = options,
                      .result = result,
                      .sysroot = sysroot,
                      .process_tree = own_process_tree ? own_process_tree : options->process_tree,
                      .streams = {options->input, options->output, own_stderr}};
    run.log = memfd_create("tracer-log", MFD_CLOEXEC);
    bool traced = run.log >= 0 ? relay_and_trace(&run, sink, error)
                               : error_set(error, "cannot start %s: %s", options->launcher->title,
                                           strerror(errno));
    if (run.log >= 0)
        close(run.log);
    if (own_stderr >= 0)
        close(own_stderr);
    process_tree_free(own_process_tree);
    return traced;
}
