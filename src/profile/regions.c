#include "profile/regions.h"

#include "profile/row_builder.h"
#include "profile/table_reader.h"
#include "profile/table_writer.h"

static const struct table_shape regions_shape = {
    .name = "regions",
    .columns = "id INTEGER PRIMARY KEY, name TEXT NOT NULL, entries INTEGER NOT NULL, "
               "is_selected INTEGER NOT NULL",
};

static const struct table_shape costs_shape = {
    .name = "region_costs",
    .columns = "region INTEGER NOT NULL REFERENCES regions, cpu INTEGER NOT NULL REFERENCES cpus",
    .has_costs = true,
};

void regions_write(struct draft *draft, const struct recorded_region *region, size_t number)
{
    struct table_writer *table = draft_add_table(draft, &regions_shape);
    put_integer(table, number + 1);
    put_text(table, region->name);
    put_integer(table, region->entries);
    put_integer(table, region->is_selected);
}

void regions_write_costs(struct draft *draft, size_t number, size_t cpu, const struct costs *costs,
                         metric_set modelled)
{
    struct table_writer *table = draft_add_table(draft, &costs_shape);
    put_integer(table, number + 1);
    put_integer(table, cpu + 1);
    put_costs(table, costs, modelled, true);
}

static bool read_selected(void *context, struct table_reader *row)
{
    struct profile *profile = context;
    take_integer(row);
    const char *name = take_text(row);
    take_integer(row);
    profile->run.region_count++;
    if (take_integer(row) && name)
        g_ptr_array_add(profile->selected_regions, g_string_chunk_insert(profile->text, name));
    return name != NULL;
}

bool read_selected_regions(struct profile *profile, struct error *error)
{
    if (table_exists(profile->archive, &regions_shape) &&
        !table_read_shape(profile->archive, &regions_shape, read_selected, profile, error))
        return false;
    g_ptr_array_add(profile->selected_regions, NULL);
    profile->run.selected_regions = (const char *const *)profile->selected_regions->pdata;
    return true;
}

static bool read_region(void *context, struct table_reader *stored)
{
    struct row_builder *builder = context;
    struct profile_row *row = row_builder_add(builder);
    uint64_t id = take_integer(stored);
    const char *name = take_text(stored);
    row->id = row_builder_text(builder, "r%u", builder->rows->len);
    row->name = name ? row_builder_text(builder, "%s", name) : NULL;
    row->entries = take_integer(stored);
    row->is_selected = take_integer(stored);
    return name && id == builder->rows->len;
}

static bool read_costs(void *context, struct table_reader *row)
{
    struct row_builder *builder = context;
    const struct profile_cpu *chosen = &builder->profile->run.cpus[builder->cpu];
    size_t index;
    struct costs costs;
    if (!take_index(row, builder->rows->len, &index))
        return false;
    uint64_t cpu = take_integer(row) - 1;
    take_costs(row, &costs);
    if (cpu == chosen->position)
        row_builder_at(builder, index)->costs = costs;
    return true;
}

bool read_region_rows(struct row_builder *builder, struct error *error)
{
    const struct archive *archive = builder->profile->archive;
    return !table_exists(archive, &regions_shape) ||
           (table_read_shape(archive, &regions_shape, read_region, builder, error) &&
            table_read_shape(archive, &costs_shape, read_costs, builder, error));
}
