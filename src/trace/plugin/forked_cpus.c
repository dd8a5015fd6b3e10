/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/forked_cpus.h"

#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/qemu_api.h"

#include <pthread.h>

OPTIONAL int g_hash_table_insert(void *table, void *key, void *value);

static bool is_child;

/* In that table, an entry's key is its value. The stale one serves as well as a new one. */
static int insert(void *table, void *key, void *value)
{
    return g_hash_table_insert(table, key, value) || (is_child && key == value);
}

static void after_fork_in_child(void)
{
    is_child = true;
}

bool forked_cpus_prepare(void)
{
    static const struct import imports[] = {IMPORT("g_hash_table_insert", insert), {0}};
    return imports_replace(imports) && pthread_atfork(NULL, NULL, after_fork_in_child) == 0;
}
