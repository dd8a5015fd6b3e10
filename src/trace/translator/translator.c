#include "trace/translator/translator.h"

#include "trace/agent/stream.h"
#include "trace/format/trace.h"
#include "trace/translator/exchange.h"
#include "trace/translator/links.h"
#include "trace/translator/notes.h"
#include "trace/translator/storage.h"
#include "trace/translator/translate.h"

#include <asm/prctl.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(offsetof(struct exchange, rcx) == EXCHANGE_RCX &&
                   offsetof(struct exchange, target) == EXCHANGE_TARGET &&
                   offsetof(struct exchange, exit) == EXCHANGE_EXIT &&
                   offsetof(struct exchange, state) == EXCHANGE_STATE &&
                   offsetof(struct exchange, host_stack) == EXCHANGE_HOST_STACK &&
                   offsetof(struct guest_state, rflags) == STATE_RFLAGS &&
                   offsetof(struct guest_state, xsave) == STATE_XSAVE &&
                   XSAVE_COMPONENTS == STATE_COMPONENTS,
               "switch.S has other offsets");

enum {
    NO_EXIT = 0,
    TRAP_FLAG = 0x100,
    RESUME_FLAG = 0x10000,
    TRAP_PROTECTION = 13,
    TRAP_PAGE_FAULT = 14,
    ERROR_USER_FETCH = 0x14,
};

struct exchange exchange;

static struct translator_setup setup;
static void (*watch_store)(uint64_t address, uint64_t bytes);

static struct note notes[MAX_STEPS]; /* past the last, only one that is begun has a kind */

static struct fault caught;
static uintptr_t caught_at;
static bool was_stepping;

bool translator_prepare(const struct translator_setup *wanted)
{
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("xsave")) {
        errno = ENOTSUP;
        return false;
    }
    setup = *wanted;
    for (unsigned mask = 0; mask < sizeof exchange.components; mask++)
        exchange.components[mask] = (uint8_t)(mask & setup.xcr0);
    step_prepare();
    cache_clear();
    /* New threads and processes inherit it. */
    return storage_prepare() && syscall(SYS_arch_prctl, ARCH_SET_GS, exchange.words) == 0;
}

void translator_clear_state(struct guest_state *state)
{
    *state = (struct guest_state){.rflags = PLAIN_RFLAGS};
    guest_state_clear_vectors(state);
}

static void put_words(const uint64_t *first, size_t count)
{
    stream_put_words(first, count);
    for (size_t i = 0; watch_store && i < count; i++)
        if (!(first[i] >> 62) && trace_access_site(first[i]) & 1)
            watch_store(trace_payload(first[i]), trace_access_size(first[i]));
}

static void flush(void)
{
    const uint64_t *words = exchange.words;
    size_t done = 0;
    for (struct note *note = notes; note < exchange.notes; note++) {
        put_words(words + done, note->place / sizeof *words - done);
        done = note->place / sizeof *words;
        note_resume(note);
        note_expand(note, put_words, watch_store != NULL);
        note->form.kind = NOTE_NONE;
    }
    put_words(words + done, (uint32_t)exchange.cursor / sizeof *words - done);
    exchange.cursor -= (uint32_t)exchange.cursor;
    exchange.notes = notes;
}

static void enter(struct guest_state *state, const struct copy *copy)
{
    exchange.spills[CURSOR] = state->gpr[CURSOR_HOME];
    exchange.spills[TEMP] = state->gpr[TEMP_HOME];
    state->gpr[CURSOR_HOME] = exchange.cursor;
    switch_enter(state, copy->entry);
}

static void give_back(struct guest_state *state, const struct mark *mark)
{
    if (!mark->is_cursor_saved)
        exchange.cursor = state->gpr[mark->borrowed[CURSOR]];
    for (enum role role = 0; role < ROLES; role++)
        if (mark->borrowed[role] != NO_GPR)
            state->gpr[mark->borrowed[role]] = exchange.spills[role];
}

void translator_stop_at_spins(bool stops)
{
    exchange.stops_at_spins = stops;
}

void translator_take_back(uint64_t address)
{
    stream_put_note(trace_fault_word(address));
}

bool translator_catch(const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    if (!cache_holds((uintptr_t)registers[REG_RIP]))
        return false;
    caught =
        (struct fault){*info, (uint64_t)registers[REG_TRAPNO], (uint64_t)registers[REG_ERR],
                       (uint64_t)registers[REG_CR2], (uint64_t)registers[REG_EFL] & RESUME_FLAG};
    caught_at = (uintptr_t)registers[REG_RIP];
    was_stepping = registers[REG_EFL] & TRAP_FLAG;
    registers[REG_EFL] &= ~TRAP_FLAG;
    registers[REG_RIP] = (greg_t)switch_leave;
    exchange.exit = EXIT_FAULT;
    return true;
}

/* Leaves the first `count` of the block's instructions in the trace. */
static void cut_short(const struct copy *copy, const struct mark *mark, unsigned count)
{
    exchange.cursor -= cursor_step(copy->count - count, mark->words_left + !count);
    flush();
    if (count && count < copy->count)
        translator_take_back(cache_address_of(copy, count));
}

/* Returns whether the fault is the program's. */
static bool recover(struct guest_state *state, struct stop *stop)
{
    int number = caught.info.si_signo;
    bool is_trap = number == SIGTRAP; /* which comes after its instruction */
    const struct copy *copy = cache_copy_at(caught_at - is_trap);
    const struct mark *mark = cache_mark_at(copy, caught_at - is_trap);
    give_back(state, mark);
    state->rip = cache_address_of(copy, mark->index + is_trap);
    if (exchange.notes->form.kind == NOTE_STRING)
        note_suspend(exchange.notes, state->gpr[RSI], state->gpr[RDI]);
    exchange.notes->form.kind = NOTE_NONE;
    /* An illegal instruction stays in the trace, where the host can name it. */
    cut_short(copy, mark, mark->index + (!mark->is_check && (is_trap || number == SIGILL)));
    if (mark->is_check && !was_stepping) {
        cache_drop(copy);
        return false;
    }
    if ((uintptr_t)caught.info.si_addr == caught_at)
        caught.info.si_addr = (void *)state->rip;
    stop->reason = was_stepping ? STOP_UNSUPPORTED : STOP_FAULT;
    stop->mnemonic = "popf, to set the trap flag";
    stop->fault = caught;
    return true;
}

static void describe_failed_fetch(struct fault *fault)
{
    uint64_t address = fault->address;
    bool is_canonical = !((address + (UINT64_C(1) << 47)) >> 48);
    if (!is_canonical) {
        *fault = (struct fault){.info = {.si_signo = SIGSEGV, .si_code = SI_KERNEL},
                                .trap = TRAP_PROTECTION,
                                .resume_flag = RESUME_FLAG};
        return;
    }
    *fault = (struct fault){.trap = TRAP_PAGE_FAULT,
                            .error_code = ERROR_USER_FETCH,
                            .address = address,
                            .resume_flag = RESUME_FLAG};
    fault->info.si_signo = SIGSEGV;
    fault->info.si_code = SEGV_MAPERR;
    fault->info.si_addr = (void *)address;
}

/* Joins the branch that left by `exit` to the copy. */
static const struct copy *find_copy(const struct guest_state *state, int32_t exit,
                                    struct stop *stop)
{
    if (cache_make_room())
        exit = NO_EXIT;
    int32_t link = cache_route(state->rip, exit);
    const struct copy *copy = cache_find(state->rip);
    copy = copy ? copy : cache_revive(state->rip, setup.access_at);
    bool had_met = translate_has_met_hidden_vectors();
    copy = copy ? copy : translate(&setup, state, watch_store != NULL, stop);
    if (had_met != translate_has_met_hidden_vectors()) {
        cache_clear();
        link = NO_EXIT;
        copy = translate(&setup, state, watch_store != NULL, stop);
    }
    if (copy)
        cache_join(copy, link);
    else if (stop->reason == STOP_FETCH)
        describe_failed_fetch(&stop->fault);
    return copy;
}

/* Sets `rip`. Returns whether the thread stops. */
static bool follow_exit(struct guest_state *state, struct stop *stop)
{
    if (exchange.exit == EXIT_FAULT)
        return recover(state, stop);
    state->rip = state->gpr[TEMP_HOME];
    give_back(state, &(struct mark){.borrowed = {CURSOR_HOME, TEMP_HOME}});
    bool is_spent = links_check_budget(exchange.exit) && (int64_t)exchange.cursor >= 0;
    if (exchange.exit == EXIT_INDIRECT)
        return is_spent;
    const struct link *link = links_get(exchange.exit);
    state->rip = link->target;
    if (link->stops) {
        stop->reason = link->reason;
        stop->area = exchange.xsave_area;
        stop->gpr = link->gpr;
        stop->bytes = link->bytes;
    }
    return link->stops || is_spent;
}

void translator_run(struct guest_state *state, uint32_t budget, struct stop *stop)
{
    exchange.cursor = -cursor_step(budget, 0);
    exchange.notes = notes;
    exchange.fs_base = state->fs_base;
    exchange.gs_base = state->gs_base;
    exchange.exit = NO_EXIT;
    stop->reason = STOP_BUDGET;
    for (;;) {
        const struct copy *copy = find_copy(state, exchange.exit, stop);
        if (!copy)
            break;
        enter(state, copy);
        if (follow_exit(state, stop))
            break;
    }
    flush();
    state->fs_base = exchange.fs_base;
    state->gs_base = exchange.gs_base;
    stop->instructions = budget + (uint32_t)(exchange.cursor >> 32);
}

void translator_suspend(uint64_t address, uint64_t bytes)
{
    cache_drop_range(address, bytes, false);
}

void translator_forget(uint64_t address, uint64_t bytes)
{
    cache_drop_range(address, bytes, true);
}

void translator_watch_stores(void (*watch)(uint64_t address, uint64_t bytes))
{
    watch_store = watch;
    cache_clear();
}
