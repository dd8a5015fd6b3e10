/* Where a program image had its objects and its stacks, by which an address of data is named. */
#ifndef TAKT_SIM_DRIVER_IMAGE_LAYOUT_H
#define TAKT_SIM_DRIVER_IMAGE_LAYOUT_H

#include "profile/contention.h"
#include "sim/code/code.h"
#include "trace/format/system_call.h"

struct image_layout;

/* `parent` is that of the image which it was forked from, or NULL. */
struct image_layout *image_layout_new(const struct image_layout *parent);
void image_layout_free(void *pointer);

/* A block that has run in the image tells where its object lies. */
void image_layout_add_code(struct image_layout *layout, const struct code_block *block);
void image_layout_follow(struct image_layout *layout, const struct system_call *call);

struct data_place {
    enum memory_kind memory;
    struct object *object; /* of static data, with its address there */
    uint64_t address;
};

/* By the latest mapping of the address. `layout` may be NULL. */
struct data_place image_layout_find(const struct image_layout *layout, uint64_t address);

#endif
