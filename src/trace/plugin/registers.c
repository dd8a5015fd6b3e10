/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/registers.h"

#include "trace/agent/stream.h"
#include "trace/plugin/qemu_registers.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

static bool has_name(const struct place_register *wanted, const char *name)
{
    return strncmp(wanted->names[0], name, PLACE_NAME_BYTES) == 0 ||
           strncmp(wanted->names[1], name, PLACE_NAME_BYTES) == 0;
}

struct register_source registers_find(const struct result_place *place, unsigned part)
{
    const struct place_register *wanted = &place->registers[part];
    struct register_source source = {.kind = wanted->names[0][0] ? SOURCE_MISSING : SOURCE_STATE,
                                     .offset = wanted->offset,
                                     .bytes = place->bytes,
                                     .is_big_endian = place->is_big_endian};
    if (source.kind == SOURCE_STATE || !qemu_plugin_get_registers)
        return source;
    struct array *all = qemu_plugin_get_registers();
    for (size_t i = 0; i < all->length && source.kind == SOURCE_MISSING; i++) {
        struct descriptor descriptor;
        memcpy(&descriptor, all->data + i * g_array_get_element_size(all), sizeof descriptor);
        if (has_name(wanted, descriptor.name)) {
            source.kind = SOURCE_HANDLE;
            source.handle = descriptor.handle;
        }
    }
    g_array_unref(all);
    return source;
}

/* The state is up to date between blocks. */
static const uint8_t *read_state(uint32_t offset)
{
    static THREAD_LOCAL const uint8_t *const *state;
    if (!state)
        state = dlsym(RTLD_DEFAULT, "thread_cpu");
    return state ? *state + offset : NULL;
}

static void reverse(uint8_t *first, uint8_t *last)
{
    for (; first < last; first++, last--) {
        uint8_t byte = *first;
        *first = *last;
        *last = byte;
    }
}

static const uint8_t *read_handle(const struct register_source *source)
{
    static THREAD_LOCAL struct array *buffer;
    if (!buffer)
        buffer = g_byte_array_new();
    buffer->length = 0;
    qemu_plugin_read_register(source->handle, buffer);
    if (!buffer->length || buffer->length < source->offset + source->bytes)
        return NULL;
    if (source->is_big_endian)
        reverse(buffer->data, buffer->data + buffer->length - 1);
    return buffer->data + source->offset;
}

const uint8_t *registers_read(const struct register_source *source)
{
    if (source->kind == SOURCE_STATE)
        return read_state(source->offset);
    return source->kind == SOURCE_HANDLE ? read_handle(source) : NULL;
}
