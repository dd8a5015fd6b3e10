#include "sim/schedule/log.h"

#include "sim/model/counters.h"

enum {
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
};

static void put_number(GString *log, uint64_t number)
{
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        g_string_append_c(log, (char)(number | MORE_DIGITS));
    g_string_append_c(log, (char)number);
}

static uint64_t take_number(const GString *log, size_t *at)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += DIGIT_BITS) {
        uint8_t digit = (uint8_t)log->str[(*at)++];
        number |= (uint64_t)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS)
            return number;
    }
}

static void free_thread(void *data)
{
    struct schedule_thread *thread = data;
    g_string_free(thread->steps, true);
    g_string_free(thread->entries, true);
    g_free(thread);
}

struct schedule *schedule_new(void)
{
    struct schedule schedule = {g_ptr_array_new_with_free_func(free_thread),
                                g_array_new(false, false, sizeof(struct count_facts))};
    return g_memdup2(&schedule, sizeof schedule);
}

void schedule_free(struct schedule *schedule)
{
    if (!schedule)
        return;
    g_ptr_array_unref(schedule->threads);
    g_array_unref(schedule->counts);
    g_free(schedule);
}

static struct count_facts *facts_of(const struct schedule *schedule, uint32_t count)
{
    return &g_array_index(schedule->counts, struct count_facts, count);
}

uint32_t schedule_add_count(struct schedule *schedule)
{
    struct count_facts facts = {.owner = NO_THREAD, .far_end = schedule->counts->len};
    g_array_append_val(schedule->counts, facts);
    return facts.far_end;
}

uint32_t schedule_add_stream(struct schedule *schedule, uint64_t capacity)
{
    uint32_t stream = schedule_add_count(schedule);
    schedule_add_count(schedule);
    facts_of(schedule, stream)->capacity = capacity;
    return stream;
}

void schedule_cross_streams(struct schedule *schedule, uint32_t first, uint32_t second)
{
    facts_of(schedule, first)->far_end = second;
    facts_of(schedule, second)->far_end = first;
}

struct schedule_thread *schedule_add_thread(struct schedule *schedule)
{
    struct schedule_thread *thread = g_new(struct schedule_thread, 1);
    *thread = (struct schedule_thread){.schedule = schedule,
                                       .number = schedule->threads->len,
                                       .own_count = schedule_add_count(schedule),
                                       .steps = g_string_new(NULL),
                                       .entries = g_string_new(NULL),
                                       .followed.thread = NO_THREAD};
    facts_of(schedule, thread->own_count)->owner = thread->number;
    g_ptr_array_add(schedule->threads, thread);
    return thread;
}

uint32_t schedule_own_count(const struct schedule_thread *thread)
{
    return thread->own_count;
}

static bool has_count(enum step_kind kind)
{
    return kind != STEP_SLEEP && kind != STEP_FINISH;
}

static bool has_length(enum step_kind kind)
{
    return kind == STEP_SLEEP || kind == STEP_NAP;
}

void schedule_add_step(struct schedule_thread *thread, struct step step)
{
    put_number(thread->steps, step.kind << 1 | step.wakes);
    if (has_count(step.kind)) {
        put_number(thread->steps, step.count);
        put_number(thread->steps, step.amount);
    }
    if (has_length(step.kind))
        put_number(thread->steps, step.nanoseconds);
    if (step.kind == STEP_ADVANCE || step.kind == STEP_WRITE || step.kind == STEP_READ)
        facts_of(thread->schedule, step.count + (step.kind == STEP_READ))->total += step.amount;
    /* The program may have enlarged it. */
    if (step.kind == STEP_READ) {
        struct count_facts *stream = facts_of(thread->schedule, step.count);
        stream->capacity = MAX(stream->capacity, step.amount);
    }
}

static struct step take_step(const GString *steps, size_t *at)
{
    uint64_t head = take_number(steps, at);
    struct step step = {.kind = (enum step_kind)(head >> 1), .wakes = head & 1};
    if (has_count(step.kind)) {
        step.count = (uint32_t)take_number(steps, at);
        step.amount = take_number(steps, at);
    }
    if (has_length(step.kind))
        step.nanoseconds = take_number(steps, at);
    return step;
}

static uint64_t cycles_at(const struct schedule_thread *thread, uint64_t ticks)
{
    return MAX(ticks / TICKS_PER_CYCLE + thread->kernel_cycles, thread->logged_cycles);
}

static void put_entry(struct schedule_thread *thread, enum entry_kind kind, uint64_t cycles)
{
    put_number(thread->entries, (cycles - thread->logged_cycles) * ENTRY_KIND_COUNT + kind);
    thread->logged_cycles = cycles;
    thread->entry_count++;
}

static void put_point(struct schedule_thread *thread, struct schedule_point point)
{
    put_number(thread->entries, point.thread);
    put_number(thread->entries, point.position);
}

void schedule_reach(struct schedule_thread *thread, uint64_t ticks)
{
    put_entry(thread, ENTRY_STEP, cycles_at(thread, ticks));
}

void schedule_charge_kernel(struct schedule_thread *thread, uint64_t cycles)
{
    thread->kernel_cycles += cycles;
}

void schedule_skip(struct schedule_thread *thread, uint64_t ticks)
{
    thread->skipped_ticks += ticks;
}

void schedule_set_polling(struct schedule_thread *thread)
{
    thread->polls = true;
}

void schedule_set_busy(struct schedule_thread *thread, uint64_t cycles)
{
    thread->busy_cycles = cycles;
}

struct schedule_point schedule_here(const struct schedule_thread *thread, uint64_t ticks)
{
    return (struct schedule_point){
        cycles_at(thread, ticks + thread->skipped_ticks) + thread->entry_count, thread->number};
}

void schedule_follow(struct schedule_thread *thread, uint64_t ticks, struct schedule_point source)
{
    bool is_implied =
        source.thread == thread->followed.thread && source.position <= thread->followed.position;
    if (is_implied || source.thread == thread->number)
        return;
    thread->followed = source;
    put_entry(thread, ENTRY_FOLLOW, cycles_at(thread, ticks + thread->skipped_ticks));
    put_point(thread, source);
}

void schedule_spin(struct schedule_thread *thread, uint64_t ticks, uint64_t spun,
                   struct schedule_point source)
{
    if (source.thread == thread->number)
        return;
    uint64_t end = cycles_at(thread, ticks + thread->skipped_ticks);
    uint64_t cycles = MIN(spun / TICKS_PER_CYCLE, end - thread->logged_cycles);
    put_entry(thread, ENTRY_SPIN, end - cycles);
    put_point(thread, source);
    put_number(thread->entries, cycles);
    thread->logged_cycles = end;
}

bool log_read(struct log_reader *reader, struct entry *entry)
{
    const GString *entries = reader->thread->entries;
    if (reader->entries == entries->len)
        return false;
    uint64_t head = take_number(entries, &reader->entries);
    *entry = (struct entry){.kind = head % ENTRY_KIND_COUNT, .work = head / ENTRY_KIND_COUNT};
    if (entry->kind == ENTRY_STEP) {
        entry->step = take_step(reader->thread->steps, &reader->steps);
        return true;
    }
    entry->source.thread = (uint32_t)take_number(entries, &reader->entries);
    entry->source.position = take_number(entries, &reader->entries);
    if (entry->kind == ENTRY_SPIN)
        entry->spun = take_number(entries, &reader->entries);
    return true;
}
