#include "profile/times.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

/* So that a time and a wait add up to a count that JSON can hold. */
static const uint64_t MAX_NANOSECONDS = INT64_MAX / 2;

static const struct table_shape shape = {
    .name = "waits",
    .columns = "nanoseconds INTEGER NOT NULL, is_one_thread INTEGER NOT NULL",
};

static const struct table_shape elapsed_shape = {
    .name = "elapsed",
    .columns = "nanoseconds INTEGER NOT NULL",
};

static const struct table_shape cores_shape = {.name = "cores",
                                               .columns = "count INTEGER NOT NULL"};

void times_write(struct draft *draft, const struct recording *recording)
{
    if (recording->cores)
        put_integer(draft_add_table(draft, &cores_shape), recording->cores);
    if (!metric_set_has(recording->modelled, METRIC_KERNEL_CYCLES))
        return;
    struct table_writer *table = draft_add_table(draft, &shape);
    put_integer(table, MIN(recording->waited, MAX_NANOSECONDS));
    put_integer(table, recording->is_one_thread);
    if (!recording->has_elapsed)
        return;
    table = draft_add_table(draft, &elapsed_shape);
    for (size_t i = 0; i < recording->cpu_count; i++)
        put_integer(table, MIN(recording->cpus[i].elapsed, MAX_NANOSECONDS));
}

uint64_t profile_nanoseconds(const struct profile_cpu *cpu, uint64_t cycles)
{
    if (!(cpu->clock_ghz > 0))
        return 0;
    double rounded = (double)cycles / cpu->clock_ghz + 0.5;
    return rounded < (double)MAX_NANOSECONDS ? (uint64_t)rounded : MAX_NANOSECONDS;
}

void times_complete(const struct profile_run *run, const struct profile_cpu *cpu,
                    uint64_t cycles_before, struct costs *costs)
{
    uint64_t cycles = costs->metrics[METRIC_CYCLES];
    if (!metric_set_has(run->modelled, METRIC_KERNEL_CYCLES))
        costs->metrics[METRIC_USER_CYCLES] = cycles;
    costs->metrics[METRIC_TIME] =
        profile_nanoseconds(cpu, cycles_before + cycles) - profile_nanoseconds(cpu, cycles_before);
}

static bool read_waits(void *context, struct table_reader *row)
{
    struct profile_run *run = context;
    run->waited = take_integer(row);
    run->is_concurrent = !take_integer(row);
    if (!run->is_concurrent)
        run->modelled |= 1U << METRIC_ELAPSED;
    return run->waited <= MAX_NANOSECONDS;
}

static bool read_cores(void *context, struct table_reader *row)
{
    uint64_t count = take_integer(row);
    ((struct profile_run *)context)->cores = (unsigned)count;
    return count <= UINT_MAX;
}

static bool read_elapsed(void *times, struct table_reader *row)
{
    uint64_t nanoseconds = take_integer(row);
    g_array_append_val(times, nanoseconds);
    return nanoseconds <= MAX_NANOSECONDS;
}

static bool read_if_there(struct profile *profile, const struct table_shape *table,
                          bool (*read)(void *, struct table_reader *), void *context,
                          struct error *error)
{
    return !table_exists(profile->archive, table) ||
           table_read_shape(profile->archive, table, read, context, error);
}

bool times_read(struct profile *profile, struct error *error)
{
    struct profile_run *run = &profile->run;
    if (!read_if_there(profile, &cores_shape, read_cores, run, error))
        return false;
    if (!metric_set_has(run->modelled, METRIC_CYCLES))
        return true;
    run->modelled |= 1U << METRIC_USER_CYCLES | 1U << METRIC_TIME;
    g_autoptr(GArray) elapsed = g_array_new(false, false, sizeof(uint64_t));
    if (!read_if_there(profile, &shape, read_waits, run, error) ||
        !read_if_there(profile, &elapsed_shape, read_elapsed, elapsed, error))
        return false;
    if (elapsed->len && elapsed->len != profile->cpus->len)
        return archive_damaged(profile->archive, error, "it has not one elapsed time for each CPU");
    if (elapsed->len)
        run->modelled |= 1U << METRIC_ELAPSED;
    for (guint i = 0; i < profile->cpus->len; i++) {
        struct profile_cpu *cpu = &g_array_index(profile->cpus, struct profile_cpu, i);
        if (!(cpu->clock_ghz > 0))
            run->modelled &= ~TIME_METRICS;
        times_complete(run, cpu, 0, &cpu->totals);
        if (metric_set_has(run->modelled, METRIC_ELAPSED))
            cpu->totals.metrics[METRIC_ELAPSED] =
                elapsed->len ? g_array_index(elapsed, uint64_t, i)
                             : cpu->totals.metrics[METRIC_TIME] + run->waited;
    }
    return true;
}
