/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/process.h"

#include "plugin/host.h"
#include "plugin/mappings.h"
#include "plugin/stream.h"

#include <pthread.h>

static THREAD_LOCAL struct {
    uint64_t address, length, new_length; /* the arguments, if it maps memory */
    bool has_forked;
} call;

/* Counted beforehand, as the parent may be gone before the child first runs. */
static void count_fork(void)
{
    if (!host.control)
        return;
    call.has_forked = true;
    atomic_fetch_add(&host.control->forks, 1);
}

static void stop_tracing(void)
{
    host_forget();
    stream_forget();
}

bool process_prepare(int control_segment)
{
    if (!host_connect(control_segment) || !stream_prepare() ||
        pthread_atfork(count_fork, NULL, stop_tracing) != 0)
        return false;
    atomic_store(&host.control->plugin_loaded, 1);
    return true;
}

static void start(void)
{
    int program_stderr = host.settings.program_stderr;
    if (program_stderr >= 0) {
        dup2(program_stderr, STDERR_FILENO);
        close(program_stderr);
    } else {
        close(STDERR_FILENO);
    }
    atomic_store(&host.control->program_started, 1);
}

uint64_t process_announce_block(union code_record *record, uintptr_t host_address)
{
    static uint64_t block_count;
    static uint32_t last_mapping = CODE_NO_MAPPING;

    if (block_count == 0)
        start();
    struct code_block *block = &record->block;
    mappings_locate(block, host_address);
    host_send_code(record);
    /* The host should open a new file before the program can delete it. */
    if (block->mapping != CODE_NO_MAPPING &&
        (last_mapping == CODE_NO_MAPPING || block->mapping > last_mapping)) {
        last_mapping = block->mapping;
        control_wake_host(host.control);
    }
    return block_count++;
}

static bool is_exec(int64_t number)
{
    return number == host.settings.execve || number == host.settings.execveat;
}

void process_enter_syscall(int64_t number, const uint64_t arguments[5])
{
    if (!host.control)
        return;
    call.address = arguments[0];
    call.length = arguments[1];
    call.new_length = arguments[2];
    call.has_forked = false;
    if (is_exec(number))
        atomic_fetch_add(&host.control->unreturned_execs, 1);
}

void process_leave_syscall(int64_t number, int64_t result)
{
    if (!host.control)
        return;
    if (is_exec(number)) {
        atomic_fetch_sub(&host.control->unreturned_execs, 1);
    } else if (result < 0) {
        if (call.has_forked)
            atomic_fetch_sub(&host.control->forks, 1);
    } else if (number == host.settings.mmap) {
        mappings_invalidate(result, call.length);
    } else if (number == host.settings.munmap) {
        mappings_invalidate(call.address, call.length);
    } else if (number == host.settings.mremap) {
        mappings_invalidate(call.address, call.length);
        mappings_invalidate(result, call.new_length);
    }
}
