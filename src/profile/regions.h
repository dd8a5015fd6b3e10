/* The optional tables of a run with regions. docs/reference/profile-format.md describes them. */
#ifndef TAKT_PROFILE_REGIONS_H
#define TAKT_PROFILE_REGIONS_H

#include "base/error.h"
#include "profile/costs.h"

#include <stddef.h>

struct draft;
struct profile;
struct row_builder;

struct recorded_region {
    const char *name;
    uint64_t entries; /* how often a thread went in from outside it */
    bool is_selected;
};

/* Regions are numbered from 0, in the order of writing. `cpu` is a position in the file. */
void regions_write(struct draft *draft, const struct recorded_region *region, size_t number);
void regions_write_costs(struct draft *draft, size_t number, size_t cpu, const struct costs *costs,
                         metric_set modelled);

/* For the reader. */
bool read_selected_regions(struct profile *profile, struct error *error);
bool read_region_rows(struct row_builder *builder, struct error *error);

#endif
