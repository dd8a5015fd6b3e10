#include "profile/why_tables.h"

#include "profile/contents.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape choice_shape = {
    .name = "cpu_choice",
    .columns = "cpu TEXT NOT NULL, changes TEXT",
};

static const struct table_shape timeline_shape = {
    .name = "timeline",
    .columns = "number INTEGER, object INTEGER, address INTEGER, dispatch INTEGER, ready INTEGER, "
               "issue INTEGER, done INTEGER, retire INTEGER",
};

/* A row for each of the timeline's, as rewritten code has several instructions at one address. */
static const struct table_shape code_shape = {.name = "timeline_code", .columns = "code BLOB"};

void cpu_choice_write(struct draft *draft, const char *cpu, const char *changes)
{
    struct table_writer *table = draft_add_table(draft, &choice_shape);
    put_text(table, cpu);
    put_text(table, changes);
}

static bool read_choice(void *context, struct table_reader *row)
{
    struct cpu_choice *choice = context;
    g_free(choice->cpu);
    g_free(choice->changes);
    choice->cpu = g_strdup(take_text(row));
    choice->changes = g_strdup(take_text(row));
    return choice->cpu != NULL;
}

bool cpu_choice_read(const struct profile *profile, struct cpu_choice *choice, struct error *error)
{
    struct cpu_choice other = {0};
    bool is_read = table_read_for_cpu(profile->archive, &choice_shape, profile->run.cpus->position,
                                      read_choice, choice, &other, error);
    g_free(other.cpu);
    g_free(other.changes);
    return is_read;
}

void timeline_steps_write(struct draft *draft, const struct timeline_step *steps, size_t count)
{
    struct table_writer *table = draft_add_table(draft, &timeline_shape);
    for (size_t i = 0; i < count; i++) {
        const struct timeline_step *step = &steps[i];
        const uint64_t values[] = {step->number, step->object, step->address, step->dispatch,
                                   step->ready,  step->issue,  step->done,    step->retire};
        for (size_t column = 0; column < G_N_ELEMENTS(values); column++)
            put_integer(table, values[column]);
    }
    table = draft_add_table(draft, &code_shape);
    for (size_t i = 0; i < count; i++)
        put_blob(table, steps[i].code, steps[i].code_size);
}

bool timeline_steps_exist(const struct profile *profile)
{
    return table_exists(profile->archive, &timeline_shape);
}

static bool read_step(void *context, struct table_reader *row)
{
    GArray *steps = context;
    struct timeline_step step = {0};
    uint64_t *const values[] = {&step.number, &step.object, &step.address, &step.dispatch,
                                &step.ready,  &step.issue,  &step.done,    &step.retire};
    for (size_t column = 0; column < G_N_ELEMENTS(values); column++)
        *values[column] = take_integer(row);
    g_array_append_val(steps, step);
    return steps->len <= TIMELINE_MAX_STEPS && step.dispatch <= step.retire &&
           step.retire <= INT64_MAX;
}

struct code_reading {
    GArray *steps;
    unsigned next;
};

static bool read_code(void *context, struct table_reader *row)
{
    struct code_reading *reading = context;
    struct unpacker code = take_blob(row);
    if (reading->next == reading->steps->len || !code.at)
        return false;
    struct timeline_step *step =
        &g_array_index(reading->steps, struct timeline_step, reading->next++);
    if ((size_t)(code.end - code.at) > sizeof step->code)
        return false;
    step->code_size = (uint8_t)(code.end - code.at);
    memcpy(step->code, code.at, step->code_size);
    return true;
}

GArray *timeline_steps_read(const struct profile *profile, struct error *error)
{
    const struct archive *archive = profile->archive;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct timeline_step));
    struct code_reading reading = {steps, 0};
    bool is_read = table_read_shape(archive, &timeline_shape, read_step, steps, error) &&
                   (!table_exists(archive, &code_shape) ||
                    table_read_shape(archive, &code_shape, read_code, &reading, error));
    return is_read ? g_steal_pointer(&steps) : NULL;
}
