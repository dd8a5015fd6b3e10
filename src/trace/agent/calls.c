/* SPDX-License-Identifier: MIT */
#include "trace/agent/calls.h"

#include "trace/agent/hermetic_clock.h"
#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/calls/describe.h"
#include "trace/calls/descriptors.h"
#include "trace/calls/links.h"
#include "trace/calls/memory.h"
#include "trace/format/system_call_limits.h"

#include <errno.h>
#include <pthread.h>

enum {
    TRACER_RESTART = 512, /* either's error for a call that is to be made again, after a signal */
    MAX_LOADED = 128,
};

static uintptr_t guest_base;
static bool has_started;
static struct system_call loaded[MAX_LOADED];
static size_t loaded_count;

/* Held from a call that changes memory until its record is sent, so that tickets have the order in
 * which the calls acted. */
static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;

static THREAD_LOCAL struct call call;
static THREAD_LOCAL bool is_unsent, holds_memory_lock;

void calls_note_loaded(int descriptor, uint64_t offset, uintptr_t address)
{
    static uint64_t latest_file;
    struct system_call file = {0};
    if (has_started || !host.settings.wants_system_calls)
        return;
    descriptor_describe(descriptor, &file);
    if (file.file_id != latest_file)
        loaded_count += memory_describe_elf(&host.settings.rules, descriptor, offset, address,
                                            loaded + loaded_count, MAX_LOADED - loaded_count);
    latest_file = file.file_id;
}

void calls_note_own_page(uintptr_t address, uint64_t bytes)
{
    if (loaded_count < MAX_LOADED)
        loaded[loaded_count++] =
            (struct system_call){.class = CALL_MAP,
                                 .flags = CALL_BY_LOADER | CALL_WRITABLE | CALL_POPULATED,
                                 .address = address,
                                 .bytes = bytes};
}

static void send_mapping(struct system_call map)
{
    map.address -= guest_base;
    if (map.bytes && !system_call_flaw(&map))
        stream_put_call(&map, false);
}

void calls_start(uintptr_t base, uintptr_t stack_top, uint64_t stack_bytes)
{
    guest_base = base;
    has_started = true;
    if (!host.settings.wants_system_calls)
        return;
    stream_put_call(&(struct system_call){.class = CALL_START}, false);
    for (size_t i = 0; i < loaded_count; i++)
        send_mapping(loaded[i]);
    send_mapping((struct system_call){.class = CALL_MAP,
                                      .flags = CALL_BY_LOADER | CALL_WRITABLE | CALL_NOT_HUGE,
                                      .address = stack_top - stack_bytes,
                                      .bytes = stack_bytes});
}

static void send(void)
{
    is_unsent = false;
    stream_put_call(&call.record, holds_memory_lock && !call.error);
}

void calls_enter(int64_t number, const uint64_t arguments[6])
{
    if (!host.settings.wants_system_calls)
        return;
    int former_errno = errno;
    call.rules = &host.settings.rules;
    call.guest_base = guest_base;
    describe_entry(&call, number, arguments);
    is_unsent = true;
    enum call_class class = call.record.class;
    if (class == CALL_THREAD)
        stream_expect_thread();
    holds_memory_lock = call_changes_memory(&call);
    if (holds_memory_lock)
        pthread_mutex_lock(&memory_lock);
    else if (class == CALL_EXEC)
        stream_set_last_call(&call.record);
    /* The tracer may lack clone3, and then the program calls clone as well. */
    else if (class >= CALL_FORK && class <= CALL_EXIT && call.rule.form != FORM_CLONE3)
        send();
    errno = former_errno;
}

static void send_links(int64_t result)
{
    struct system_call links[MAX_LINKS];
    for (unsigned i = 0, count = links_describe(&call, result, links); i < count; i++)
        stream_put_call(&links[i], false);
}

void calls_leave(int64_t result)
{
    if (!is_unsent) {
        if (call.record.class == CALL_FORK || call.record.class == CALL_VFORK)
            send_links(result);
        return;
    }
    int former_errno = errno;
    if (call.record.class == CALL_EXEC)
        stream_set_last_call(NULL);
    if (clock_shares_deadline())
        call.timeout = 0;
    if (result != -TRACER_RESTART) {
        describe_return(&call, result);
        send();
        send_links(result);
    }
    if (holds_memory_lock)
        pthread_mutex_unlock(&memory_lock);
    is_unsent = holds_memory_lock = false;
    errno = former_errno;
}

bool calls_hold_memory(void)
{
    return holds_memory_lock;
}

uint64_t calls_guest_address(uintptr_t address)
{
    return trace_payload(address - guest_base);
}

void calls_before_fork(void)
{
    if (is_unsent)
        send();
}

void calls_after_fork_in_child(void)
{
    pthread_mutex_init(&memory_lock, NULL);
}
