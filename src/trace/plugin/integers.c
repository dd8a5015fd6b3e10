/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/integers.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/plugin/qemu_registers.h"

#include <dlfcn.h>
#include <endian.h>
#include <string.h>

enum {
    MAX_INTEGERS = 34
};

static void *handles[MAX_INTEGERS];
static int (*read_by_stub)(void *cpu, struct array *buffer, int number);

/* QEMU lists the registers in GDB's order. */
static void find_handles(void)
{
    struct array *all = qemu_plugin_get_registers();
    for (size_t i = 0; i < all->length && i < MAX_INTEGERS; i++)
        memcpy(&handles[i], all->data + i * g_array_get_element_size(all), sizeof *handles);
    g_array_unref(all);
}

bool integers_prepare(const char *stub)
{
    static bool is_prepared;
    if (!is_prepared && qemu_plugin_get_registers)
        find_handles();
    else if (!is_prepared && dlsym(RTLD_DEFAULT, "thread_cpu"))
        *(void **)&read_by_stub = dlsym(RTLD_DEFAULT, stub);
    is_prepared = true;
    return qemu_plugin_get_registers || read_by_stub;
}

uint64_t integers_read(unsigned number)
{
    static THREAD_LOCAL struct array *buffer;
    static THREAD_LOCAL void *const *cpu;
    if (!buffer) {
        buffer = g_byte_array_new();
        cpu = read_by_stub ? dlsym(RTLD_DEFAULT, "thread_cpu") : NULL;
    }
    buffer->length = 0;
    if (cpu)
        read_by_stub(*cpu, buffer, (int)number);
    else
        qemu_plugin_read_register(handles[number], buffer);
    uint64_t value = 0;
    if (buffer->length == sizeof value)
        memcpy(&value, buffer->data, sizeof value);
    return host.settings.is_big_endian ? be64toh(value) : le64toh(value);
}
