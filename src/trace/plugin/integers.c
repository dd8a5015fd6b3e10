/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/integers.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/plugin/patch.h"
#include "trace/plugin/qemu_registers.h"

#include <dlfcn.h>
#include <endian.h>
#include <link.h>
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

/* The end of TCGHelperInfo, of 7.2's tcg/tcg-internal.h. */
struct helper {
    const char *name;
    unsigned flags;
};

/* QEMU's own image comes first. Its table of helpers has no symbol, but a hook's is the entry that
 * points at this name. */
static int find_hook_helper(struct dl_phdr_info *image, size_t size, void *found)
{
    (void)size;
    static const char wanted[] = "plugin_vcpu_udata_cb";
    const char *name = NULL;
    for (unsigned i = 0; i < image->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF's tables hold integers. */
        const char *start = (const char *)(image->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD)
            continue;
        if (!name)
            name = memmem(start, segment->p_filesz, wanted, sizeof wanted);
        else if (segment->p_flags & PF_W && !*(void **)found)
            *(void **)found = memmem(start, segment->p_filesz, (const void *)&name, sizeof name);
    }
    return 1;
}

/* The compiler reads a helper's flags anew for each block. */
static bool let_hooks_read_globals(void)
{
    const unsigned no_read_globals = 1;
    struct helper *helper = NULL;
    dl_iterate_phdr(find_hook_helper, (void *)&helper);
    if (!helper)
        return false;
    unsigned flags = helper->flags & ~no_read_globals;
    return patch_data(&helper->flags, &flags, sizeof flags);
}

bool integers_store_before_hooks(void)
{
    static bool has_tried, stores;
    if (!has_tried)
        stores = qemu_plugin_get_registers || let_hooks_read_globals();
    has_tried = true;
    return stores;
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
