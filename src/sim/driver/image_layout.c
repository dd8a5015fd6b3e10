#include "sim/driver/image_layout.h"

#include "sim/kernel/address_space.h"
#include "sim/kernel/mappings.h"

struct loaded_object {
    struct object *symbols;
    uint64_t bias; /* an address in the image, less the file's own */
};

struct image_layout {
    GArray *objects; /* of struct loaded_object */
    GTree *stacks;   /* of mappings */
};

struct image_layout *image_layout_new(const struct image_layout *parent)
{
    struct image_layout *layout = g_new(struct image_layout, 1);
    layout->objects = parent ? g_array_copy(parent->objects)
                             : g_array_new(false, false, sizeof(struct loaded_object));
    layout->stacks = parent ? mappings_copy(parent->stacks) : mappings_new();
    return layout;
}

void image_layout_free(void *pointer)
{
    struct image_layout *layout = pointer;
    g_array_unref(layout->objects);
    g_tree_unref(layout->stacks);
    g_free(layout);
}

void image_layout_add_code(struct image_layout *layout, const struct code_block *block)
{
    struct loaded_object loaded = {block->object->symbols, block->address - block->object_address};
    for (unsigned i = 0; i < layout->objects->len; i++) {
        const struct loaded_object *known =
            &g_array_index(layout->objects, struct loaded_object, i);
        if (known->symbols == loaded.symbols && known->bias == loaded.bias)
            return;
    }
    if (loaded.symbols)
        g_array_append_val(layout->objects, loaded);
}

/* An unmapped stack is kept, since the names are wanted only at the end. */
void image_layout_follow(struct image_layout *layout, const struct system_call *call)
{
    if (call->class != CALL_MAP || call->flags & CALL_FAILED)
        return;
    struct page_range pages = pages_of(call->address, call->bytes);
    mappings_remove(layout->stacks, pages);
    if (call->flags & CALL_NOT_HUGE && pages.first < pages.end)
        mappings_add(layout->stacks, (struct mapping){pages, 0});
}

struct data_place image_layout_find(const struct image_layout *layout, uint64_t address)
{
    if (!layout)
        return (struct data_place){.memory = MEMORY_UNKNOWN};
    for (unsigned i = layout->objects->len; i--;) {
        const struct loaded_object *loaded =
            &g_array_index(layout->objects, struct loaded_object, i);
        if (object_holds_data(loaded->symbols, address - loaded->bias))
            return (struct data_place){MEMORY_STATIC, loaded->symbols, address - loaded->bias};
    }
    uint64_t page = pages_of(address, 1).first;
    const struct mapping *stack = mappings_from(layout->stacks, page);
    return (struct data_place){.memory = stack && stack->pages.first <= page ? MEMORY_STACK
                                                                             : MEMORY_HEAP};
}
